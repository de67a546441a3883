find_package(OpenMP REQUIRED COMPONENTS CXX)

conecl_add_layer(bench rabbit fdk filter mesh lines compare)
target_link_libraries(conecl_bench PUBLIC conecl_engine PRIVATE conecl_opencl OpenMP::OpenMP_CXX)

# Loaded by the RabbitCT runner. It exports the five RCT functions and nothing else.
add_library(conecl_rabbitct MODULE module/rabbitct_module.cpp)
target_include_directories(conecl_rabbitct PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(conecl_rabbitct PRIVATE conecl_bench conecl_opencl fmt::fmt)
set_target_properties(conecl_rabbitct PROPERTIES CXX_VISIBILITY_PRESET hidden)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # The host's thread pool outlives the runner's dlclose, so the code must stay.
  target_link_options(conecl_rabbitct PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
endif()
