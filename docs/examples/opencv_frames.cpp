// Finds the edges in the middle of OpenCV frames. No pixel is converted or repacked on the way.

#include <conecl/frames.hpp>
#include <iostream>
#include <opencv2/core.hpp>

namespace {

// A region of a cv::Mat has gaps between its rows, which the stride tells.
template <typename View = conecl::ImageView>
View view_of(const cv::Mat& bytes) {
  return {
      bytes.data, {bytes.cols, bytes.rows, bytes.channels(), conecl::PixelType::uint8}, bytes.step};
}

// Stands in for a camera: a bright square that moves to the right.
void grab(int time, cv::Mat& frame) {
  frame.setTo(cv::Scalar(40, 30, 20));
  frame(cv::Rect(200 + 10 * time, 200, 50, 50)).setTo(cv::Scalar(90, 220, 250));
}

}  // namespace

int main() try {
  cv::Mat frame(480, 640, CV_8UC3);
  const cv::Mat middle = frame(cv::Rect(160, 120, 320, 240));
  const cv::Mat edges(middle.size(), CV_8UC1);

  const conecl::Device device;
  const conecl::FilterChain chain("grey:order=bgr sobel:threshold=100");
  conecl::FrameFilter filter(device, chain, view_of(middle).format);
  for (int time = 0; time < 3; ++time) {
    grab(time, frame);
    filter.apply(view_of(middle), view_of<conecl::MutableImageView>(edges));
    std::cout << "frame " << time << ": " << cv::countNonZero(edges) << " edge pixels\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
