# A module that the command loads under mpirun, from lib/conecl beside its bin.
find_package(MPI COMPONENTS C)
if(NOT MPI_C_FOUND)
  return()
endif()

add_library(conecl_mpi MODULE mpi_ranks.cpp)
target_include_directories(conecl_mpi PRIVATE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/host/include)
target_compile_definitions(conecl_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(conecl_mpi PRIVATE MPI::MPI_C)
set_target_properties(conecl_mpi PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/conecl
  INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(conecl conecl_mpi)
if(CONECL_INSTALL)
  install(TARGETS conecl_mpi LIBRARY DESTINATION lib/conecl COMPONENT mpi)
endif()
