# A user's project, for test_install.c. It gets qtrace from a git URL if it is given one.
cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)

if(QTRACE_URL)
  include(FetchContent)
  FetchContent_Declare(qtrace GIT_REPOSITORY "${QTRACE_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(qtrace)
else()
  find_package(qtrace 1 REQUIRED)
endif()

add_executable(in_c ../../../samples/my_simulator.c)
target_link_libraries(in_c PRIVATE qtrace::qtrace)
add_executable(in_cxx simulator.cpp)
target_link_libraries(in_cxx PRIVATE qtrace::qtrace_static)
