#include "reconstruction/ct/preprocess/repairs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reconstruction/ct/preprocess/checks/view_profiles.hpp"

namespace conecl::ct {

void Repairs::add(const Repairs& other) {
  views.resize(std::max(views.size(), other.views.size()));
  for (std::size_t i = 0; i < other.views.size(); ++i) {
    views[i].from_neighbours += other.views[i].from_neighbours;
    views[i].bridged += other.views[i].bridged;
    views[i].starved += other.views[i].starved;
  }
  pixels_per_view += other.pixels_per_view;
}

void Repairs::forget(Range counted) {
  std::fill_n(views.begin() + counted.first, counted.count, InView{});
}

std::uint64_t Repairs::total() const {
  std::uint64_t sum = 0;
  for (const InView& view : views) sum += view.from_neighbours + view.bridged + view.starved;
  return sum;
}

std::vector<int> Repairs::blank_views() const {
  std::vector<int> blank;
  for (int view = 0; view < std::ssize(views); ++view) {
    if (views[view].bridged > pixels_per_view / 2) blank.push_back(view);
  }
  return blank;
}

void Repairs::report(const ProjectionSource& source, const Observer& observer) const {
  if (total() == 0) return;
  const auto percent = [&](std::uint64_t count) {
    return 100.0 * count / pixels_per_view / views.size();
  };
  // Whether that is refused was settled before the work, since these rows may be a dead border.
  if (percent(total()) > 50) observer.warn(mostly_invalid(percent(total()) / 100));

  std::uint64_t starved = 0;
  std::uint64_t bridged = 0;
  for (const InView& view : views) {
    starved += view.starved;
    if (view.bridged <= pixels_per_view / 2) bridged += view.bridged;
  }
  if (starved > 0) {
    const std::string message = fmt::format(
        "{} starved pixels, {:.3g} % of all, were no brighter than dark and were given one count",
        starved, percent(starved));
    if (percent(starved) < 0.01) {
      observer.note(message);
    } else {
      observer.warn(message +
                    ". Dense parts come out too low, with streaks; more voltage or exposure helps, "
                    "or crop_px if they are a collimator's shadow");
    }
  }

  const std::uint64_t dead = total() - starved;
  if (dead == 0) return;
  observer.note(
      fmt::format("repaired {} dead or non-finite pixels, {:.3g} % of all", dead, percent(dead)));
  const std::vector<int> blank = blank_views();
  if (blank.size() < views.size()) warn_of_views(source, blank, "mostly blank", observer);
  if (bridged > 0) {
    observer.warn(
        fmt::format("{} pixels lie in wide dead or black patches, which were bridged from their "
                    "sides. A dead border is better cropped with crop_px",
                    bridged));
  } else if (percent(dead) > 1 && blank.empty()) {
    observer.warn(
        "so many repaired pixels suggest a wrong kind, air, flat or dark, unless the detector has "
        "gaps");
  }
}

std::string mostly_invalid(double share) {
  return fmt::format(
      "{:.0f} % of the pixels are no brighter than dark, or not finite, or lie where flat is no "
      "brighter than dark. Check kind, and whether flat and dark are swapped; crop_px leaves out a "
      "dead border",
      100 * share);
}

}  // namespace conecl::ct
