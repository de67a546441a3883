# conecl_build_by_folder(TARGET) compiles the files of each folder as one translation unit. Most of
# a file's time goes to system headers, so a whole build is several times faster. In return, the
# local names of a folder's files must differ.
function(conecl_build_by_folder target)
  if(NOT CONECL_BUILD_BY_FOLDER)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # A name may hide one of another file, and an included source is no header.
  target_compile_options(${target} PRIVATE -Wno-shadow
    "$<$<CXX_COMPILER_ID:GNU>:-Wshadow=local;-Wno-subobject-linkage>")
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE OUTPUT_VARIABLE path)
    cmake_path(RELATIVE_PATH path BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    cmake_path(GET path PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# conecl_add_layer(NAME FOLDER...) builds the .cpp files of the folders into conecl_NAME.
# Public headers are included as <conecl/x.hpp>, private ones by their path from the project root.
function(conecl_add_layer name)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "${left_out}")
  add_library(conecl_${name} STATIC ${sources})
  conecl_build_by_folder(conecl_${name})
  add_library(conecl::${name} ALIAS conecl_${name})
  target_compile_features(conecl_${name} PUBLIC cxx_std_20)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(conecl_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/include)
  endif()
  target_include_directories(conecl_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(conecl_${name} PRIVATE fmt::fmt Threads::Threads)
endfunction()
