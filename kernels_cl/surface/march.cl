// The kernels of Marching Cubes, in the order that they run. They are one program because each
// program costs a driver's compiler a fixed time.

// clang-format off
#include "surface/classify.cl"
#include "surface/cells.cl"
#include "surface/vertices.cl"
// clang-format on
