find_package(meshoptimizer CONFIG REQUIRED)

conecl_add_layer(reconstruction .)
target_link_libraries(conecl_reconstruction
  PUBLIC conecl_host
  PRIVATE conecl_opencl meshoptimizer::meshoptimizer)
