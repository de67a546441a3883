// Total-variation denoising: the u with the least |u - source|^2 / 2 + weight TV(u). An iteration
// is update_flux and then update_values, both in place. A work-group takes one row. values.cl has
// the other defines.
//
//   CHANNELS  1, 3, 4   Values in a pixel, each denoised by itself
//   DEEP      0, 1      1 for a volume in 3-D. With 0, flux_z is not used
//   GROUP     1 .. 128  Work-items along a row: 1 with LANES above 1
//   MARGIN    4 and up  Floats before and after `values` and the fluxes, which are read and dropped
//
// The flux is the dual variable, a vector no longer than the weight. Its part along an axis lies
// between a pixel and the next, and is 0 at the last.
//
// Rudin, Osher and Fatemi, "Nonlinear total variation based noise removal algorithms", Physica D
// 60, 1992. Zhu and Chan, "An efficient primal-dual hybrid gradient algorithm for total variation
// image restoration", UCLA CAM report 08-34, 2008.

#define SOURCE_CHANNELS 1
#define TARGET_CHANNELS 1
#include "filters/values.cl"

#define ROW_KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))

// Matches VariationSweep. A launch starts at the source's slice `first_slice`.
typedef struct {
  int columns, rows, slices, first_slice;
  float slopes[3];  // What a difference along each axis counts.
  float weight;
  float rate;   // The step of the flux.
  float share;  // That of the values.
} Sweep;

INLINE int own_row(Sweep sweep) { return (uint)get_group_id(0) % sweep.rows; }
INLINE int own_slice(Sweep sweep) { return sweep.first_slice + (uint)get_group_id(0) / sweep.rows; }
INLINE size_t own_start(Sweep sweep) {
  return ((size_t)sweep.first_slice * sweep.rows + get_group_id(0)) * sweep.columns;
}

// A row's last vector is moved back to end with the row, so its lanes before `next` are done.
#define FOR_EACH_VECTOR(x, next, sweep)                                                \
  _Pragma("unroll 1") for (int next = get_local_id(0) * LANES, x;                      \
                           x = min(next, sweep.columns - LANES), next < sweep.columns; \
                           next += GROUP * LANES)

INLINE floatL read_state(const __global float* state, size_t place) {
  return ((const __global UnalignedValues*)(state + (MARGIN + place)))->vector;
}
INLINE void write_state(floatL value, __global float* state, size_t place) {
  ((__global UnalignedValues*)(state + (MARGIN + place)))->vector = value;
}

// Nothing flows to or from NaN and infinity, so they do not spread.
INLINE floatL finite(floatL x) { return fabs(x) < INFINITY ? x : 0; }

ROW_KERNEL void start_variation(const __global Source* source, __global float* values,
                                __global float* flux_x, __global float* flux_y,
                                __global float* flux_z, Sweep sweep) {
  const size_t start = own_start(sweep);
  FOR_EACH_VECTOR(x, next, sweep) {
    write_state(load_values(source + start + x), values, start + x);
    write_state(0, flux_x, start + x);
    write_state(0, flux_y, start + x);
    if (DEEP) write_state(0, flux_z, start + x);
  }
}

ROW_KERNEL void update_flux(const __global float* values, __global float* flux_x,
                            __global float* flux_y, __global float* flux_z, Sweep sweep) {
  const size_t start = own_start(sweep), area = (size_t)sweep.columns * sweep.rows;
  const size_t below = own_row(sweep) + 1 < sweep.rows ? sweep.columns : 0;
  const size_t behind = own_slice(sweep) + 1 < sweep.slices ? area : 0;
  FOR_EACH_VECTOR(x, next, sweep) {
    const size_t i = start + x;
    const intL column = x + LANE_NUMBERS;
    const floatL here = read_state(values, i);
    const floatL right =
        column + CHANNELS < sweep.columns ? read_state(values, i + CHANNELS) : here;
    const floatL rises[3] = {right - here, read_state(values, i + below) - here,
                             DEEP ? read_state(values, i + behind) - here : 0};
    const floatL old[3] = {read_state(flux_x, i), read_state(flux_y, i),
                           DEEP ? read_state(flux_z, i) : 0};
    floatL flux[3] = {0}, square = 0;
    UNROLLED for (int axis = 0; axis < 2 + DEEP; ++axis) {
      flux[axis] = old[axis] + sweep.rate * sweep.slopes[axis] * finite(rises[axis]);
      square += flux[axis] * flux[axis];
    }
    const floatL shrink = sweep.weight / most(sqrt(square), sweep.weight);
    write_state(column < next ? old[0] : flux[0] * shrink, flux_x, i);
    write_state(column < next ? old[1] : flux[1] * shrink, flux_y, i);
    if (DEEP) write_state(column < next ? old[2] : flux[2] * shrink, flux_z, i);
  }
}

// The last iteration writes the target instead, whose first slice is the launch's.
ROW_KERNEL void update_values(const __global Source* source, __global float* values,
                              const __global float* flux_x, const __global float* flux_y,
                              const __global float* flux_z, Sweep sweep, __global Target* target,
                              int is_last) {
  const size_t start = own_start(sweep), area = (size_t)sweep.columns * sweep.rows;
  const bool has_above = own_row(sweep) > 0, has_before = own_slice(sweep) > 0;
  FOR_EACH_VECTOR(x, next, sweep) {
    const size_t i = start + x;
    const intL column = x + LANE_NUMBERS;
    const floatL left = column >= CHANNELS ? read_state(flux_x, i - CHANNELS) : 0;
    const floatL above = has_above ? read_state(flux_y, i - sweep.columns) : 0;
    floatL divergence = sweep.slopes[0] * (read_state(flux_x, i) - left);
    divergence += sweep.slopes[1] * (read_state(flux_y, i) - above);
    if (DEEP) {
      const floatL before = has_before ? read_state(flux_z, i - area) : 0;
      divergence += sweep.slopes[2] * (read_state(flux_z, i) - before);
    }
    const floatL old = read_state(values, i);
    const floatL value = old + sweep.share * finite(load_values(source + i) - old + divergence);
    if (is_last) {
      store_values(value, target + get_group_id(0) * sweep.columns + x);
    } else {
      write_state(column < next ? old : value, values, i);
    }
  }
}
