// What the host sends, checked, copied and mirrored into MuJoCo's right-handed frame.
// Everything past this file is right-handed, until Solver::state mirrors it back.
#pragma once

#include <optional>
#include <stdexcept>
#include <vector>

#include "ubot_physics.h"

// Input that this backend does not take. It becomes UBOT_ERROR.
struct Refusal : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Shape {
    uint32_t kind;
    UbotPose pose;
    UbotVec3 size;               // As mjsGeom::size.
    std::vector<double> points;  // Three numbers each.
    std::vector<int> triangles;  // Three indices each.
};

// What own bodies and scene bodies have in common.
struct Collider {
    uint64_t component;
    std::vector<Shape> shapes;
    double friction;

    bool has(uint32_t shape_kind) const;
};

// A frame and its velocities, in world axes.
struct Motion {
    UbotPose pose;
    UbotVec3 linear_velocity;
    UbotVec3 angular_velocity;

    // The motion of another frame of the same body, given in this one.
    Motion of_frame(UbotPose local) const;
    Motion mirrored() const;
};

struct HandOver {
    Collider collider;
    double mass;
    std::optional<UbotInertia> inertia;
    Motion origin;
};

// These throw a Refusal for input that is not legal (CALL-11). MuJoCo needs that: it takes one
// number that is not finite as a reason to give up on every body.
HandOver read_body(const UbotBodyDesc& body);
Collider read_collider(const UbotSceneBody& body);
UbotPose read_pose(UbotPose pose);

UbotPose compose(UbotPose outer, UbotPose inner);
UbotPose inverse(UbotPose pose);
