// Sums that reduce a stream of views to something small enough for the host.

typedef struct {
  int columns;  // Of the output.
  int rows;
  int input_columns;
  int input_rows;
  int column_step;  // Input pixels from one output pixel to the next.
  int row_step;
  int taps;
  int tap_stride;  // 1 sums along a row, input_columns down a column.
} Sums;

// One pass of a separable filter that also subsamples the image.
__kernel void window_sums(__global const float* restrict input, Sums sums,
                          __global const float* restrict weights, __global float* restrict output,
                          int first_output_view) {
  const int u = get_global_id(0), v = get_global_id(1);
  const size_t view = get_global_id(2);
  if (u >= sums.columns) return;
  input += (view * sums.input_rows + v * sums.row_step) * sums.input_columns + u * sums.column_step;
  float sum = 0.0f;
  for (int tap = 0; tap < sums.taps; ++tap) sum += weights[tap] * input[tap * sums.tap_stride];
  output[((first_output_view + view) * sums.rows + v) * sums.columns + u] = sum;
}
