#pragma once

#include <cstddef>

/// What the RabbitCT runner shares with a module. The order and types of the fields are the
/// runner's; a version 1 runner's struct ends after `buffers`.
struct RabbitCtGlobalData {
  unsigned size;  ///< Voxels a side.
  unsigned columns;
  unsigned rows;
  double* matrix;  ///< Of the current view, 3x4, column by column.
  float* image;
  float voxel;        ///< Millimetres.
  float first_voxel;  ///< The centre of voxel 0 on each axis, millimetres.
  float* volume;
  unsigned buffer_count;
  float** buffers;
  unsigned views;
  unsigned view_number;
  double** matrix_buffers;
  unsigned available_views;
  unsigned first_view_of_subset;
};

static_assert(sizeof(void*) != 8 || sizeof(RabbitCtGlobalData) == 88);
