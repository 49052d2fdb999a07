// The input of `models` and `constraints`, validated and mirrored like that in input.h.
#pragma once

#include <array>

#include "input.h"

struct Link {
    Collider collider;
    double mass;
    UbotInertia inertia;
};

struct JointMotion {
    double position;
    double velocity;
};

struct Mimic {
    size_t leader;
    double multiplier;
    double offset;
};

struct Joint {
    bool is_hinge;
    size_t parent;
    UbotPose origin;
    UbotVec3 axis;
    std::optional<std::array<double, 2>> range;
    std::optional<double> max_effort;
    double damping, friction, armature;
    std::optional<Mimic> mimic;

    Motion child_motion(const Motion& of_parent, JointMotion own) const;
};

struct Tree {
    std::vector<Link> links;
    std::vector<Joint> joints;
    bool fixed_base;
    bool self_collision;
};

struct TreeState {
    Motion base;
    std::vector<JointMotion> joints;
};

// A drive as an affine actuator: effort = bias - stiffness q - damping v.
struct Drive {
    double bias, stiffness, damping;
};

struct Constraint {
    uint32_t kind;
    UbotBodyHandle body;
    UbotPose frame;
    std::optional<UbotBodyHandle> other;
    UbotPose other_frame;
    bool collide;
};

// These throw a Refusal for input that is not legal (EXT-3).
Tree read_tree(const UbotModelDesc& desc);
TreeState read_tree_state(const UbotModelState& state, size_t joints);
std::vector<Drive> read_drives(UbotArray drives, size_t joints);
Constraint read_constraint(const UbotConstraintDesc& desc);
