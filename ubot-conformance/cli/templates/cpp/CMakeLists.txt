cmake_minimum_required(VERSION 3.16)
project({{name}} LANGUAGES CXX)

# CMake's own default is not optimised. For a debugger, configure with -DCMAKE_BUILD_TYPE=Debug.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

add_library(backend MODULE src/backend.cpp)
target_compile_features(backend PRIVATE cxx_std_17)
target_include_directories(backend PRIVATE include)
set_target_properties(backend PROPERTIES
  OUTPUT_NAME {{name}}
  CXX_VISIBILITY_PRESET hidden)
# Link your engine here: target_link_libraries(backend PRIVATE ...). A static library must have been
# built with CMAKE_POSITION_INDEPENDENT_CODE.

# `ctest` runs the conformance suite, with the program that it finds on the PATH.
enable_testing()
add_test(NAME conformance COMMAND ubot-conformance run $<TARGET_FILE:backend>)
