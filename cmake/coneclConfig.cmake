# find_package(conecl) defines conecl::conecl. conecl::engine is its other name, as in the sources.
include(${CMAKE_CURRENT_LIST_DIR}/coneclTargets.cmake)
if(NOT TARGET conecl::engine)
  add_library(conecl::engine INTERFACE IMPORTED)
  set_target_properties(conecl::engine PROPERTIES INTERFACE_LINK_LIBRARIES conecl::conecl)
endif()
