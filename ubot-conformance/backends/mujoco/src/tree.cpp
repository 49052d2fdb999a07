#include "tree.h"

// Positions, ranges and efforts keep their signs, since the axis is mirrored like the velocity.
UbotJoint read_joint(const UbotJoint& given) {
    UbotJoint joint = given;
    joint.name = nullptr;
    joint.origin = ubot_right_handed_pose(given.origin);
    joint.axis = given.kind == UBOT_JOINT_HINGE ? ubot_right_handed_angular(given.axis)
                                                : ubot_right_handed_vector(given.axis);
    return joint;
}

TreeState read_tree_state(const UbotModelState& state, bool fixed_base) {
    TreeState read{read_motion({state.pose, state.linear_velocity, state.angular_velocity}), {}};
    if (fixed_base) read.base = {read.base.pose};
    for (size_t i = 0; i < state.positions.count; i++) {
        JointMotion joint{ubot::positions(state)[i], ubot::velocities(state)[i]};
        require(in_range({joint.position, joint.velocity, 0.0}),
                "a joint's state is too large for MuJoCo");
        read.joints.push_back(joint);
    }
    return read;
}

void forward_kinematics(const std::vector<UbotJoint>& joints, const TreeState& state,
                        std::vector<Motion>& links) {
    links.assign(1, state.base);
    for (size_t i = 0; i < joints.size(); i++) {
        const UbotJoint& joint = joints[i];
        bool is_hinge = joint.kind == UBOT_JOINT_HINGE;
        UbotVec3 travel = joint.axis * state.joints[i].position;
        UbotPose moved = identity_pose;
        if (is_hinge) {
            moved.rotation = ubot_quat_turn(moved.rotation, travel);
        } else {
            moved.position = travel;
        }
        Motion child = links[joint.parent].of_frame(compose(joint.origin, moved));
        UbotVec3& velocity = is_hinge ? child.angular_velocity : child.linear_velocity;
        velocity += ubot_rotate(child.pose.rotation, joint.axis * state.joints[i].velocity);
        links.push_back(child);
    }
}
