cmake_minimum_required(VERSION 3.18)
project(ubot_mujoco LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Name MuJoCo's folder in CMAKE_PREFIX_PATH, as ./build does.
find_path(MUJOCO_INCLUDE_DIR mujoco/mujoco.h REQUIRED)
find_library(MUJOCO_LIBRARY mujoco REQUIRED)
set(UBOT_INCLUDE_DIR "${PROJECT_SOURCE_DIR}/../../../ubot-physics-api/ffi/include"
    CACHE PATH "The folder that holds ubot_physics.h and ubot_physics.hpp")

add_library(ubot_mujoco MODULE
  src/articulations.cpp src/backend.cpp src/bvh.cpp src/extensions.cpp src/height_field.cpp
  src/input.cpp src/model.cpp src/model_joints.cpp src/options.cpp src/patch.cpp src/rays.cpp
  src/solver.cpp src/tree.cpp)
target_compile_features(ubot_mujoco PRIVATE cxx_std_17)
target_compile_options(ubot_mujoco PRIVATE -Wall -Wextra -pedantic)
target_include_directories(ubot_mujoco PRIVATE "${UBOT_INCLUDE_DIR}")
target_include_directories(ubot_mujoco SYSTEM PRIVATE "${MUJOCO_INCLUDE_DIR}")
target_link_libraries(ubot_mujoco PRIVATE "${MUJOCO_LIBRARY}")
# Only the entry point is exported. As one unit, the headers are parsed once and calls are inlined.
set_target_properties(ubot_mujoco PROPERTIES
  CXX_VISIBILITY_PRESET hidden UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
