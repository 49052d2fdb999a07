// The input of `models`, mirrored like that in input.h, and a tree's forward kinematics.
#pragma once

#include "input.h"

struct JointMotion {
    double position;
    double velocity;
};

struct TreeState {
    Motion base;  // Of the root link's origin.
    std::vector<JointMotion> joints;
};

// A drive as an affine actuator: effort = bias - stiffness q - damping v.
struct Drive {
    double bias, stiffness, damping;
};

// Its name is null.
UbotJoint read_joint(const UbotJoint& joint);
TreeState read_tree_state(const UbotModelState& state, bool fixed_base);

inline Drive read_drive(const UbotDrive& drive) {
    double bias = drive.effort + drive.stiffness * drive.position + drive.damping * drive.velocity;
    return {bias, drive.stiffness, drive.damping};
}

// Replaces `links` by the motion of each link's origin.
void forward_kinematics(const std::vector<UbotJoint>& joints, const TreeState& state,
                        std::vector<Motion>& links);
