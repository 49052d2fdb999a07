// Terrain as MuJoCo's own users give it. A height field compiles at once, whatever its size.
#pragma once

#include "ubot_physics.hpp"

struct HeightField {
    UbotPose pose;  // Of the middle of its lowest level, right-handed, in the body's frame.
    UbotVec3 size;  // Half its extent along X and along Y, and its height.
    double cell;    // The shorter side of a cell.
    int rows, columns;
    std::vector<float> heights;  // Row by row, above the lowest.
};

// The mesh, if it is a whole regular grid over its XY that faces up, with parallel diagonals.
std::optional<HeightField> as_height_field(const UbotShape& mesh);
