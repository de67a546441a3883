find_package(meshoptimizer CONFIG REQUIRED)

conecl_add_layer(reconstruction .)
target_link_libraries(conecl_reconstruction
  PUBLIC conecl_host
  PRIVATE conecl_opencl meshoptimizer::meshoptimizer)
set_source_files_properties(features/compare.cpp PROPERTIES
  COMPILE_DEFINITIONS CONECL_SURF=$<BOOL:${CONECL_SURF}>)
