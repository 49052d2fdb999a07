// What the host sends, checked, copied and mirrored into MuJoCo's right-handed frame.
// Everything past this file is right-handed, until the solver mirrors its results back.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

#include "ubot_physics.h"

// Input that this backend does not take. It becomes UBOT_ERROR.
struct Refusal : std::runtime_error {
    using std::runtime_error::runtime_error;
};

constexpr UbotPose kIdentity = {{0.0, 0.0, 0.0}, {0.0, 0.0, 0.0, 1.0}};

// The points p with dot(normal, p) = offset.
struct Plane {
    UbotVec3 normal;
    double offset;
};

// A primitive or a hull. A mesh gives one hull per triangle, which keeps the mesh's kind.
struct Shape {
    uint32_t kind;
    UbotPose pose;
    UbotVec3 size;              // As mjsGeom::size.
    double radius;              // Of its bounding sphere about its position.
    std::vector<float> points;  // Of a hull, three numbers each.
    // Of a hull, found when a ray first needs them.
    mutable std::shared_ptr<const std::vector<Plane>> faces = nullptr;
};

// What own bodies and scene bodies have in common.
struct Collider {
    std::optional<uint64_t> component;  // A link has none.
    std::vector<Shape> shapes;
    double friction;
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
Collider read_collider(const UbotLink& link);
double read_mass(double mass);
UbotInertia read_inertia(const UbotInertia& inertia);
UbotPose read_pose(UbotPose pose);
Motion read_motion(UbotPose pose, UbotVec3 linear_velocity, UbotVec3 angular_velocity);
UbotWrench read_wrench(const UbotWrench& wrench);
UbotRay read_ray(const UbotRay& ray);

// Throws a Refusal with the message `otherwise`.
void require(bool holds, const char* otherwise);
bool in_range(UbotVec3 v);

double length(UbotVec3 v);
double distance(UbotVec3 a, UbotVec3 b);
UbotPose compose(UbotPose outer, UbotPose inner);
UbotPose inverse(UbotPose pose);
