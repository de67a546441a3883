#pragma once

#include <array>
#include <conecl/device.hpp>
#include <conecl/export.hpp>
#include <conecl/image.hpp>
#include <conecl/observer.hpp>
#include <cstdint>
#include <optional>
#include <vector>

namespace conecl {

/// Triangles with shared vertices, in world millimetres.
struct Mesh {
  using Point = std::array<float, 3>;
  using Triangle = std::array<std::uint32_t, 3>;  ///< Anticlockwise as seen from outside.

  std::vector<Point> vertices;
  std::vector<Point> normals;  ///< A unit vector for each vertex, or none at all.
  std::vector<Triangle> triangles;

  friend bool operator==(const Mesh&, const Mesh&) = default;
};

/// Throws Error for an index with no vertex, a position that is not finite, or a wrong count of
/// normals. Every function that takes a mesh checks this first.
CONECL_API void validate(const Mesh& mesh);

struct MeshMeasures {
  double area = 0;    ///< Square millimetres.
  double volume = 0;  ///< Cubic millimetres; negative if inside out, and meaningless unless closed.
  bool closed = false;  ///< Each edge lies between two triangles that run along it opposite ways.
  std::size_t zero_area_triangles = 0;
};

CONECL_API MeshMeasures measure(const Mesh& mesh);

enum class Smoothing {
  taubin,     ///< Keeps the volume.
  laplacian,  ///< Smooths more, and shrinks.
};

struct SmoothOptions {
  Smoothing method = Smoothing::taubin;
  int iterations = 10;
  /// The share of the way to its neighbours' mean that a vertex moves: up to 1, or 0.65 for Taubin.
  double strength = 0.5;
};

CONECL_API void validate(const SmoothOptions& options);

/// Moves the vertices, except those on the rim of an open surface. Normals, if there are any, are
/// made anew from the triangles. Like the steps below, it leaves a valid mesh if it is cancelled.
CONECL_API void smooth(const Device& device, Mesh& mesh, const SmoothOptions& options = {},
                       const Observer& observer = {});

/// Simplifying stops at whichever limit comes first. At least one must be set.
struct SimplifyOptions {
  std::optional<std::size_t> triangles;
  std::optional<double> error;  ///< Millimetres.
};

CONECL_API void validate(const SimplifyOptions& options);

/// Collapses edges. A closed mesh stays closed. Returns the error reached, in millimetres, as
/// meshoptimizer estimates it: a mean distance over the worst patch, not a strict bound.
CONECL_API double simplify(Mesh& mesh, const SimplifyOptions& options,
                           const Observer& observer = {});

/// A component is a connected sheet, so the wall of a cavity is one of its own.
struct ComponentOptions {
  std::size_t min_triangles = 0;
  std::optional<std::size_t> keep_largest;  ///< How many may stay, by their count of triangles.
};

/// Returns how many components were removed. What stays keeps its order.
CONECL_API std::size_t remove_small_components(Mesh& mesh, const ComponentOptions& options,
                                               const Observer& observer = {});

struct RenderOptions {
  int size = 800;             ///< Pixels a side.
  double azimuth_deg = 30;    ///< Where the eye is about z, counted as a scan's source is.
  double elevation_deg = 25;  ///< Above the xy plane.

  friend bool operator==(const RenderOptions&, const RenderOptions&) = default;
};

/// A shaded 8-bit picture in parallel projection, z up, that the mesh just fills.
CONECL_API Image render(const Mesh& mesh, const RenderOptions& options = {});

}  // namespace conecl
