// Adds a group of views to `total`, each with its own weight.
__kernel void add_views(__global const float* restrict images, int pixels, int views,
                        __global const float* restrict weights, int first_view,
                        __global float* restrict total) {
  const int pixel = get_global_id(0);
  if (pixel >= pixels) return;
  float sum = 0.0f;
  for (int view = 0; view < views; ++view) {
    sum += weights[first_view + view] * images[(size_t)view * pixels + pixel];
  }
  total[pixel] += sum;
}
