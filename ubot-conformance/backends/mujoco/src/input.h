// What the host sends, copied and mirrored into MuJoCo's right-handed frame. The wrapper has found
// it legal; these functions throw a Refusal for what is legal but beyond MuJoCo.
#pragma once

#include "bvh.h"
#include "ubot_physics.hpp"

using ubot::compose;
using ubot::identity_pose;
using ubot::inverse;
using ubot::Motion;
using ubot::Refusal;

// MuJoCo has a quaternion's w first.
inline void store(UbotQuat q, double* out) {
    out[0] = q.w, out[1] = q.x, out[2] = q.y, out[3] = q.z;
}
inline void store(UbotVec3 v, double* out) { out[0] = v.x, out[1] = v.y, out[2] = v.z; }

inline double length(UbotVec3 v) { return std::sqrt(ubot_dot(v, v)); }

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
    // Over many shapes, built when a ray first needs it.
    mutable std::shared_ptr<const Bvh> bvh = nullptr;

    // Of a sphere about `center` that holds every shape.
    double radius_about(UbotVec3 center) const;
};

// A body's mass, in the principal axes that MuJoCo works in.
struct MassProperties {
    double mass;
    UbotPose frame;  // The centre of mass and the principal axes, in the body's frame.
    UbotVec3 moments;
};

Collider read_collider(const UbotBodyDesc& body);
Collider read_collider(const UbotSceneBody& body);
Collider read_collider(const UbotLink& link);
MassProperties read_mass(const UbotMassProperties& mass);
Motion read_motion(const Motion& motion);

// Throws a Refusal with the message `otherwise`.
inline void require(bool holds, const char* otherwise) {
    if (!holds) throw Refusal(otherwise);
}
// MuJoCo gives up on every body when one number passes 1e10.
inline bool in_range(UbotVec3 v) { return ubot_dot(v, v) <= 1e18; }
