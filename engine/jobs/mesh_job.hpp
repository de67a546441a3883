#pragma once

#include <conecl/surface.hpp>
#include <conecl/volume_io.hpp>

namespace conecl {

/// A surface, the steps that follow it, in this order, and where it goes.
struct MeshJob {
  SurfaceOptions surface;
  std::optional<ComponentOptions> components;
  std::optional<SmoothOptions> smoothing;
  std::optional<SimplifyOptions> simplifying;
  std::filesystem::path output;  ///< Empty keeps the mesh in memory only.
};

struct MeshResult {
  Surface surface;
  MeshMeasures measures;
  std::optional<std::size_t> removed_components;
  std::optional<double> simplify_error;
};

/// By the enumerators' names. The error for an unknown name suggests the right one.
NormalMethod parse_normal_method(std::string_view name);
Smoothing parse_smoothing(std::string_view name);

/// simplify, and tells how far it got. Throws Error if no triangle is left.
double simplify_and_report(Mesh& mesh, const SimplifyOptions& options, const Observer& observer);

/// Throws Error unless the output can be written, and is none of the inputs.
void check_output(const MeshJob& job, const std::vector<std::filesystem::path>& inputs);

/// Takes a fresh surface through the job's steps and writes it.
MeshResult finish_mesh(const Device& device, Surface surface, const MeshJob& job,
                       const Observer& observer);

/// From a volume on disk to a mesh.
MeshResult mesh_volume(const Device& device, const std::filesystem::path& volume,
                       const std::optional<BareRaw>& raw, const MeshJob& job,
                       const Observer& observer);

}  // namespace conecl
