#include "tree.h"

namespace {

constexpr size_t kMostLinks = 1000;

bool is_amount(double value) { return value >= 0.0 && std::isfinite(value); }

// Positions, ranges and efforts keep their signs, since the axis is mirrored like the velocity.
Joint read_joint(const UbotJoint& given, size_t index, size_t count) {
    bool is_hinge = given.kind == UBOT_JOINT_HINGE;
    require(is_hinge || given.kind == UBOT_JOINT_SLIDE, "a joint is of an unknown kind");
    require(given.parent <= index, "a joint's parent does not come before its child");
    require(std::abs(length(given.axis) - 1.0) < 1.1e-6, "a joint's axis is no unit vector");
    require(is_amount(given.damping) && is_amount(given.friction) && is_amount(given.armature),
            "a joint's damping, friction or armature is negative or not finite");
    UbotVec3 axis =
        is_hinge ? ubot_right_handed_angular(given.axis) : ubot_right_handed_vector(given.axis);
    Joint joint{is_hinge, given.parent,  read_pose(given.origin), axis,           {},
                {},       given.damping, given.friction,          given.armature, {}};
    if (given.has_range) {
        require(is_amount(given.upper - given.lower), "a joint's range is reversed or not finite");
        joint.range = {given.lower, given.upper};
    }
    if (given.has_max_effort) {
        require(is_amount(given.max_effort) && given.max_effort > 0.0,
                "a joint's max_effort is not a positive number");
        joint.max_effort = given.max_effort;
    }
    if (given.has_mimic) {
        require(given.mimic_leader < count && given.mimic_leader != index &&
                    std::isfinite(given.mimic_multiplier) && std::isfinite(given.mimic_offset),
                "a mimic joint has no other joint as its leader, or is not finite");
        joint.mimic = Mimic{given.mimic_leader, given.mimic_multiplier, given.mimic_offset};
    }
    return joint;
}

}  // namespace

Motion Joint::child_motion(const Motion& of_parent, JointMotion own) const {
    UbotVec3 travel = ubot_scale(axis, own.position);
    UbotPose moved = kIdentity;
    if (is_hinge) {
        moved.rotation = ubot_quat_turn(moved.rotation, travel);
    } else {
        moved.position = travel;
    }
    Motion child = of_parent.of_frame(compose(origin, moved));
    UbotVec3& velocity = is_hinge ? child.angular_velocity : child.linear_velocity;
    velocity = ubot_add(velocity, ubot_rotate(child.pose.rotation, ubot_scale(axis, own.velocity)));
    return child;
}

Tree read_tree(const UbotModelDesc& desc) {
    require(desc.base == UBOT_BASE_FIXED || desc.base == UBOT_BASE_FLOATING,
            "the base is of an unknown kind");
    require(desc.links.count == desc.joints.count + 1 && desc.links.count <= kMostLinks,
            "a model needs 1 to 1,000 links, and one joint fewer");
    Tree tree{{}, {}, desc.base == UBOT_BASE_FIXED, desc.self_collision != 0};
    for (size_t i = 0; i < desc.links.count; i++) {
        const UbotLink& link = *UBOT_AT(UbotLink, desc.links, i);
        tree.links.push_back(
            {read_collider(link), read_mass(link.mass), read_inertia(link.inertia)});
    }
    for (size_t i = 0; i < desc.joints.count; i++) {
        tree.joints.push_back(
            read_joint(*UBOT_AT(UbotJoint, desc.joints, i), i, desc.joints.count));
    }
    return tree;
}

TreeState read_tree_state(const UbotModelState& state, size_t joints) {
    require(state.positions.count == joints && state.velocities.count == joints,
            "the state does not have one position and velocity for each joint");
    TreeState read{read_motion(state.pose, state.linear_velocity, state.angular_velocity), {}};
    for (size_t i = 0; i < joints; i++) {
        JointMotion joint{*UBOT_AT(double, state.positions, i),
                          *UBOT_AT(double, state.velocities, i)};
        require(in_range({joint.position, joint.velocity, 0.0}),
                "a joint's state is not finite or is too large");
        read.joints.push_back(joint);
    }
    return read;
}

std::vector<Drive> read_drives(UbotArray drives, size_t joints) {
    require(drives.count == joints, "there is not one drive for each joint");
    std::vector<Drive> read;
    for (size_t i = 0; i < joints; i++) {
        const UbotDrive& drive = *UBOT_AT(UbotDrive, drives, i);
        double bias =
            drive.effort + drive.stiffness * drive.position + drive.damping * drive.velocity;
        require(std::isfinite(bias) && is_amount(drive.stiffness) && is_amount(drive.damping),
                "a drive is not finite, or has a negative gain");
        read.push_back({bias, drive.stiffness, drive.damping});
    }
    return read;
}

Constraint read_constraint(const UbotConstraintDesc& desc) {
    require(desc.kind == UBOT_CONSTRAINT_WELD || desc.kind == UBOT_CONSTRAINT_BALL ||
                desc.kind == UBOT_CONSTRAINT_HINGE,
            "the constraint is of an unknown kind");
    require(!desc.has_other || desc.other != desc.body,
            "a constraint must join two different bodies");
    return {desc.kind,
            desc.body,
            read_pose(desc.frame),
            desc.has_other ? std::optional(desc.other) : std::nullopt,
            read_pose(desc.other_frame),
            desc.collide != 0};
}
