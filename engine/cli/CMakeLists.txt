find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(conecl ${sources})
target_include_directories(conecl PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(conecl PRIVATE
  conecl_engine conecl_bench CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
