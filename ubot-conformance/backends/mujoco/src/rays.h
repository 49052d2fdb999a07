// Ray casts against a collider. They do not use the compiled model, which is missing after a change
// and holds only patches of a large mesh.
#pragma once

#include <optional>

#include "input.h"

struct Intersection {
    double distance;
    UbotVec3 normal;
};

// The nearest hit on a collider at `pose`. It tests the bounding sphere of every shape.
std::optional<Intersection> cast_ray(const UbotRay& ray, const Collider& collider, UbotPose pose);
