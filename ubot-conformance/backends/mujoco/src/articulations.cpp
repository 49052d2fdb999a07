// The solver's side of `models` and `constraints`.
#include "solver.h"

// MuJoCo's own forward kinematics is a substep old after mj_step (MODEL-3).
const Motion& Articulation::link_now(size_t link) const {
    if (links_now.empty()) forward_kinematics(joints, state.now, links_now);
    return links_now[link];
}

const Motion& Articulation::link_before(size_t link) const {
    if (links_before.empty()) forward_kinematics(joints, state.before, links_before);
    return links_before[link];
}

ubot::AddedModel Solver::add_model(const UbotModelDesc& desc) {
    // All that can fail comes first, so that a refusal changes nothing (MODEL-1).
    require_room_for(6 + desc.joints.count);
    TreeState start = read_tree_state(*desc.state, desc.base == UBOT_BASE_FIXED);
    std::vector<OwnBody> links;
    for (const UbotLink& link : ubot::links(desc)) {
        links.emplace_back(read_collider(link), read_mass(ubot::mass_properties(link)));
    }

    while (articulations_.count(next_model_)) next_model_++;
    Articulation& added = articulations_[next_model_];
    for (const UbotJoint& joint : ubot::joints(desc)) added.joints.push_back(read_joint(joint));
    added.fixed_base = desc.base == UBOT_BASE_FIXED;
    added.self_collision = desc.self_collision != 0;
    added.state = {start, start, std::vector<Drive>(added.joints.size()),
                   std::vector<double>(added.joints.size())};
    added.root_origin = links[0].origin;
    for (OwnBody& link : links) {
        link.link_of = &added;
        link.link = added.links.size();
        admit(link);
        added.links.push_back(
            bodies_.add_link({}, [&](UbotBodyHandle) { return std::move(link); }));
    }
    return {next_model_++, added.links};
}

void Solver::remove_model(UbotModelHandle handle) {
    for (UbotBodyHandle link : articulations_.at(handle).links) {
        dofs_ -= bodies_.remove_link(link).dofs();
        forget(ubot::own_body(link));
    }
    articulations_.erase(handle);
}

void Solver::set_drives(UbotModelHandle handle, ubot::Range<UbotDrive> drives) {
    for (const UbotDrive& drive : drives) {
        require(std::isfinite(read_drive(drive).bias), "a drive's effort overflows");
    }
    Articulation& driven = articulations_.at(handle);
    for (size_t i = 0; i < drives.size(); i++) driven.state.drives[i] = read_drive(drives[i]);
    if (model_) write_drives(driven);
}

void Solver::set_model_state(UbotModelHandle handle, const UbotModelState& state) {
    Articulation& moved = articulations_.at(handle);
    // The jump is no acceleration.
    moved.state.before = moved.state.now = read_tree_state(state, moved.fixed_base);
    moved.state_changed();
    if (model_) write_state(moved);
}

bool Solver::joint_states(UbotModelHandle handle, ubot::JointStateSink& out) const {
    const Articulation& read = articulations_.at(handle);
    if (!bodies_.has_stepped(read.links[0])) return false;
    for (size_t i = 0; i < read.joints.size(); i++) {
        auto [position, velocity] = read.state.now.joints[i];
        out.add(position, velocity, read.state.efforts[i]);
    }
    return true;
}

void Solver::write_state(const Articulation& articulation) {
    const TreeState& state = articulation.state.now;
    size_t root = articulation.root_index;
    model_->set_motion(root, state.base.of_frame(bodies_.at(articulation.links[0]).mass.frame));
    for (size_t i = 0; i < state.joints.size(); i++)
        model_->set_joint(root + 1 + i, state.joints[i]);
}

void Solver::write_drives(const Articulation& articulation) {
    const std::vector<Drive>& drives = articulation.state.drives;
    for (size_t i = 0; i < drives.size(); i++) {
        model_->set_drive(articulation.root_index + 1 + i, drives[i]);
    }
}

// After each substep.
void Solver::read_state(Articulation& articulation) {
    ArticulationState& state = articulation.state;
    size_t root = articulation.root_index;
    double share = 1.0 / options_.substeps;
    if (!articulation.fixed_base)
        state.now.base = model_->motion(root).of_frame(articulation.root_origin);
    for (size_t i = 0; i < articulation.joints.size(); i++) {
        state.now.joints[i] = model_->joint(root + 1 + i);
        state.efforts[i] += share * model_->drive_effort(root + 1 + i);
    }
    articulation.state_changed();
}

void Solver::add_to_model(Model& model, Articulation& articulation) {
    auto link = [&](size_t index) -> OwnBody& { return bodies_.at(articulation.links[index]); };
    CollisionMask mask = articulation.self_collision ? kOwnMask : model.new_group();
    size_t root = articulation.fixed_base
                      ? model.add_fixed_root(link(0).collider, link(0).mass, mask)
                      : model.add_own(link(0).collider, link(0).mass, mask);
    articulation.root_index = root;
    for (size_t i = 0; i < articulation.links.size(); i++) {
        link(i).index = root + i;
        model_bodies_.push_back(ubot::own_body(articulation.links[i]));
    }
    for (size_t child = 1; child < articulation.links.size(); child++) {
        const UbotJoint& joint = articulation.joints[child - 1];
        model.add_link(root + joint.parent, joint, link(child).collider, link(child).mass, mask);
        if (joint.has_mimic) model.add_mimic(root + child, root + 1 + joint.mimic_leader, joint);
        // MuJoCo's own parent filter does not cover the child of a fixed base.
        if (articulation.self_collision && joint.parent == 0) model.exclude(root + child, root);
    }
}

UbotConstraintHandle Solver::add_constraint(const UbotConstraintDesc& desc) {
    // `at` refuses an unknown body.
    bodies_.at(desc.body);
    if (desc.has_other) bodies_.at(desc.other);
    discard_model();
    while (constraints_.count(next_constraint_)) next_constraint_++;
    constraints_[next_constraint_] = desc;
    return next_constraint_++;
}

void Solver::remove_constraint(UbotConstraintHandle handle) {
    if (!constraints_.erase(handle)) {
        throw Refusal("no constraint has the handle " + std::to_string(handle));
    }
    discard_model();
}

void Solver::add_to_model(Model& model, const UbotConstraintDesc& constraint) {
    Anchor anchor{bodies_.at(constraint.body).index, ubot_right_handed_pose(constraint.frame)};
    Anchor other{std::nullopt, ubot_right_handed_pose(constraint.other_frame)};
    if (constraint.has_other) other.body = bodies_.at(constraint.other).index;
    model.add_constraint(constraint.kind, anchor, other);
    if (other.body && !constraint.collide) model.exclude(*anchor.body, *other.body);
}
