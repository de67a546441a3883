// The steps of CGLS, SIRT and SART between their projections. docs/solvers.md has the equations.

#include "vectors.cl"

// Sums the squares of the result.
VECTOR_KERNEL(combine, (y, x, of_y, of_x, constant_term), OUT y, IN x, float of_y, float of_x,
              float constant_term) {
  FOR_EACH_VALUE {
    const float value = of_y * y[at] + of_x * x[at] + constant_term;
    y[at] = value;
    sum += value * value;
  }
  END_BAND;
}

// `taper` has one row for each view.
#define TAPER taper[(long)(plane - part.first_held) * part.columns + column]

// The two sums whose ratio is the step along `change` that leaves the least residual.
VECTOR_KERNEL(search_line, (residual, change, taper), IN residual, IN change, IN taper) {
  FOR_EACH_VALUE {
    sum += TAPER * change[at] * residual[at];
    other_sum += TAPER * change[at] * change[at];
  }
  END_BAND;
}

// Takes that step, and leaves the weighted residual in place of the change.
VECTOR_KERNEL(step_residual, (residual, change, taper, step), OUT residual, OUT change, IN taper,
              float step) {
  FOR_EACH_VALUE {
    const float left = residual[at] - step * change[at];
    residual[at] = left;
    change[at] = TAPER * left;
    sum += TAPER * left * left;
  }
  END_BAND;
}

// From projections to their weighted residual. Sums the squares of the plain one.
VECTOR_KERNEL(weigh_residual, (projected, measured, weights), OUT projected, IN measured,
              IN weights) {
  FOR_EACH_VALUE {
    const float left = measured[at] - projected[at];
    projected[at] = weights[at] * left;
    sum += left * left;
  }
  END_BAND;
}

// The floor keeps a ray that grazes a corner, or a voxel that is hardly seen, from blowing up.
VECTOR_KERNEL(add_ratio, (y, above, below, floor), OUT y, IN above, IN below, float floor) {
  FOR_EACH_VALUE y[at] += above[at] / (below[at] < floor ? floor : below[at]);
  END_BAND;
}

VECTOR_KERNEL(keep_larger, (y, x), OUT y, IN x) {
  FOR_EACH_VALUE y[at] = y[at] > x[at] ? y[at] : x[at];
  END_BAND;
}
