conecl_add_layer(engine io jobs)
target_link_libraries(conecl_engine
  PUBLIC conecl_reconstruction
  PRIVATE tomlplusplus::tomlplusplus)
