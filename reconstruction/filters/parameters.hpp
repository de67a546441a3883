#pragma once

#include <array>
#include <conecl/filter.hpp>
#include <map>

namespace conecl::filters {

/// A window's reach from its middle along x, y and z.
struct Reach {
  std::array<int, 3> along{};
  bool names_z = false;  ///< The user gave a third value, so a picture cannot take it.

  std::array<int, 3> in(bool is_3d) const { return {along[0], along[1], is_3d ? along[2] : 0}; }
};

/// The text after a step's colon, such as "low=0,10,10,high=30,255,255". Every accessor throws
/// Error for a value that is missing or out of range, and says what is allowed.
class StepParameters {
 public:
  /// Throws Error for a key that the kind does not have. Every kind also has "repeat".
  StepParameters(std::string_view text, const FilterKindInfo& kind,
                 const FilterChain::ReadFile& read_file);

  bool has(std::string_view key) const { return values_.contains(key); }
  double number(std::string_view key, double lowest, double highest) const;
  int integer(std::string_view key, int lowest, int highest) const;
  std::vector<double> numbers(std::string_view key, double lowest, double highest) const;
  /// One number for all axes, or x and y with `flat` for z, or all three.
  std::array<double, 3> per_axis(std::string_view key, double lowest, double highest,
                                 double flat) const;
  /// The same for whole numbers from 1.
  std::array<int, 3> sides(std::string_view key, int widest) const;
  /// The reach of a window whose sides are the value. They must be odd.
  Reach reach(std::string_view key, int widest) const;
  /// The value of `noise`, a standard deviation.
  double noise() const;
  bool names_z(std::string_view key) const { return has(key) && words(key).size() == 3; }
  /// The index of the value among the choices.
  std::size_t choice(std::string_view key, std::span<const std::string_view> choices) const;
  std::string text(std::string_view key) const;
  /// The content of the file that the value names.
  std::string file(std::string_view key) const;

 private:
  const std::vector<std::string>& words(std::string_view key) const;

  std::map<std::string, std::vector<std::string>, std::less<>> values_;
  const FilterChain::ReadFile& read_file_;
};

/// The limit for a parameter that has none of its own: what a float can hold.
inline constexpr double any_value = 3e38;

}  // namespace conecl::filters
