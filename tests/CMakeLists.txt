find_package(doctest REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp reference/*.cpp)
add_library(conecl_test_support STATIC ${support_sources})
target_include_directories(conecl_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(conecl_test_support PUBLIC
  conecl_reconstruction conecl_opencl doctest::doctest fmt::fmt)
target_compile_definitions(conecl_test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# Tests keep their compiled kernels in the build tree and never see the user's config.
set(test_environment
  XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache
  XDG_CONFIG_HOME=${CMAKE_CURRENT_BINARY_DIR}/config)

# conecl_add_suite(FOLDER LIBRARY...) builds FOLDER_tests. Each of its files is one CTest test.
# A file named *_data_test.cpp needs CONECL_TEST_DATA and reports itself skipped without it.
function(conecl_add_suite folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE conecl_test_support ${ARGN})
  list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
  foreach(source IN LISTS sources)
    get_filename_component(stem ${source} NAME_WE)
    string(REGEX REPLACE "_test$" "" name ${folder}.${stem})
    add_test(NAME ${name} COMMAND ${folder}_tests --source-file=*/${stem}.cpp)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}" SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

conecl_add_suite(engine conecl_engine)
