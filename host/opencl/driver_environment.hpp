#pragma once

namespace conecl::ocl {

/// Sets the variables that drivers need as they start; the first query for devices calls it. Adding
/// a variable is unsafe while another thread reads one, so call it before starting such a thread.
void prepare_driver_environment();

}  // namespace conecl::ocl
