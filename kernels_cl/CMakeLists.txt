file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS *.cl)
set(embedder ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=${embedded}
    -DLEFT_OUT=${left_out} -P ${embedder}
  DEPENDS ${kernel_files} ${embedder}
  COMMENT "Embedding OpenCL kernels"
  VERBATIM)
add_library(conecl_kernels_cl STATIC ${embedded})
target_include_directories(conecl_kernels_cl PRIVATE ${PROJECT_SOURCE_DIR})
