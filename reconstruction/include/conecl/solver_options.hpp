#pragma once

#include <conecl/export.hpp>
#include <conecl/volume.hpp>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

namespace conecl {

/// How a volume is computed. docs/iterative.md says which suits what.
enum class Method {
  fdk,    ///< Filtered backprojection, for any beam.
  cgls,   ///< Least squares by conjugate gradients.
  sirt,   ///< Least squares by small steps, which stays smooth for longer.
  sart,   ///< SIRT with ordered subsets.
  tv,     ///< Weighted least squares with a total-variation penalty, and no negative voxel.
  metal,  ///< Short for fdk with the correction for metal.
};

/// Names as the command line and the scan file spell them. The parser's error suggests one.
CONECL_API std::string_view to_string(Method method);
CONECL_API Method parse_method(std::string_view name);

/// Where a solver stands after a pass over all views.
struct Iteration {
  int number = 0;  ///< From 1.
  int count = 0;
  double residual = 0;  ///< The norm of the misfit over that of the line integrals.
  /// Fetches the volume so far, before any filter. It works only during the callback.
  std::function<Volume()> volume;
};

/// The method and its settings. What is not set is found from the data.
struct SolverOptions {
  Method method = Method::fdk;
  std::optional<int> iterations;
  std::optional<int> subsets;      ///< For sart and tv.
  std::optional<double> strength;  ///< Of tv's penalty, as a multiple of the automatic one.
  bool metal = false;              ///< Finds metal, and replaces or discounts the rays through it.
  std::optional<double> metal_threshold;  ///< In 1/mm. Setting it implies `metal`.
  /// Empty, or the first guess for each voxel, in the units of the result.
  std::span<const float> start;
  /// Runs on the calling thread. Returning false makes this iteration the last.
  std::function<bool(const Iteration&)> on_iteration;

  bool iterates() const { return method != Method::fdk && method != Method::metal; }
  bool corrects_metal() const { return metal || metal_threshold || method == Method::metal; }
  /// Whether it is plain filtered backprojection, which holds neither the scan nor the volume.
  bool streams() const { return !iterates() && !corrects_metal(); }
};

/// What a method did with the settings that apply to it.
struct SolverReport {
  Method method = Method::fdk;
  std::optional<int> iterations;
  std::optional<int> subsets;
  std::optional<double> penalty;  ///< The weight of the total variation, which has no unit.
  std::optional<double> residual;
  std::optional<double> metal_threshold;  ///< If there was metal.
  int resumed_iterations = 0;
  double iteration_seconds = 0;  ///< Of all iterations in this run.
};

}  // namespace conecl
