# A user's project. It finds an installed conecl, or with CONECL_SOURCES builds it as its own part.
cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES CXX)

if(CONECL_SOURCES)
  add_subdirectory(${CONECL_SOURCES} conecl)
else()
  find_package(conecl 0.1 REQUIRED)
endif()

add_executable(outside ball.cpp)
# Two names for one library; both must work either way.
target_link_libraries(outside PRIVATE conecl::conecl conecl::engine)
