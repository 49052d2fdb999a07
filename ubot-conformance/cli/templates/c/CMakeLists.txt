cmake_minimum_required(VERSION 3.16)
project({{name}} LANGUAGES C)

# CMake's own default is not optimised. For a debugger, configure with -DCMAKE_BUILD_TYPE=Debug.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

add_library(backend MODULE src/backend.c)
target_include_directories(backend PRIVATE include)
target_link_libraries(backend PRIVATE $<$<PLATFORM_ID:Linux>:m>)
set_target_properties(backend PROPERTIES
  OUTPUT_NAME {{name}}
  C_STANDARD 99
  C_VISIBILITY_PRESET hidden)

# `ctest` runs the conformance suite, with the program that it finds on the PATH.
enable_testing()
add_test(NAME conformance COMMAND ubot-conformance run $<TARGET_FILE:backend>)
