// The solver's side of `models` and `constraints`. A model of the contract is called an
// articulation here, since a Model is MuJoCo's whole world.
#include <algorithm>

#include "solver.h"

Articulation& UbotSolver::articulation(UbotModelHandle handle) {
    auto found = articulations_.find(handle);
    if (found == articulations_.end()) {
        throw Refusal("no model has the handle " + std::to_string(handle));
    }
    return found->second;
}

UbotModelHandle UbotSolver::add_model(const UbotModelDesc& desc, UbotBodyHandle* link_handles) {
    // All that can fail comes first, so that a refusal changes nothing (MODEL-1).
    Tree tree = read_tree(desc);
    require_room_for(tree.links.size());
    TreeState start = read_tree_state(*desc.state, tree.joints.size());
    std::vector<MassProperties> masses;
    for (const Link& link : tree.links) {
        try_out(link.collider);
        masses.push_back(diagonalise(link.mass, link.inertia));
    }

    while (articulations_.count(next_model_)) next_model_++;
    Articulation added{{}, tree.joints, tree.fixed_base, tree.self_collision, {}};
    for (size_t i = 0; i < tree.links.size(); i++) {
        link_handles[i] = insert_body(std::move(tree.links[i].collider), masses[i], next_model_);
        bodies_.at(link_handles[i]).has_parent = i > 0;
        added.links.push_back(link_handles[i]);
    }
    added.state.drives.resize(tree.joints.size());
    added.state.efforts.resize(tree.joints.size());
    place(articulations_[next_model_] = std::move(added), start);
    return next_model_++;
}

void UbotSolver::remove_model(UbotModelHandle handle) {
    for (UbotBodyHandle link : articulation(handle).links) erase_body(link);
    articulations_.erase(handle);
}

void UbotSolver::set_drives(UbotModelHandle handle, UbotArray drives) {
    Articulation& driven = articulation(handle);
    driven.state.drives = read_drives(drives, driven.joints.size());
}

void UbotSolver::set_model_state(UbotModelHandle handle, const UbotModelState& state) {
    Articulation& moved = articulation(handle);
    place(moved, read_tree_state(state, moved.joints.size()));
}

bool UbotSolver::joint_states(UbotModelHandle handle, UbotJointStateSink& out) const {
    auto found = articulations_.find(handle);
    if (found == articulations_.end()) return false;
    const Articulation& read = found->second;
    if (!bodies_.at(read.links[0]).state.origin_a_step_ago) return false;
    for (size_t i = 0; i < read.joints.size(); i++) {
        auto [position, velocity] = read.state.joints[i];
        UbotJointState state{sizeof state, position, velocity, 1, read.state.efforts[i]};
        out.add(&out, &state);
    }
    return true;
}

void UbotSolver::place(Articulation& articulation, TreeState state) {
    if (articulation.fixed_base) state.base = {state.base.pose, {}, {}};
    articulation.state.joints = state.joints;
    OwnBody& root = bodies_.at(articulation.links[0]);
    root.state.origin = state.base;
    root.state.center = state.base.of_frame(root.mass.frame);
    update_links(articulation);
    for (UbotBodyHandle link : articulation.links) {
        OwnBodyState& placed = bodies_.at(link).state;
        // The jump is no acceleration.
        if (placed.origin_a_step_ago) placed.origin_a_step_ago = placed.origin;
    }
    if (model_) write_state(articulation);
}

// Forward kinematics from the root. MuJoCo's own is a substep old after mj_step (MODEL-3).
void UbotSolver::update_links(const Articulation& articulation) {
    for (size_t i = 0; i < articulation.joints.size(); i++) {
        const Joint& joint = articulation.joints[i];
        const Motion& parent = bodies_.at(articulation.links[joint.parent]).state.origin;
        OwnBody& child = bodies_.at(articulation.links[i + 1]);
        child.state.origin = joint.child_motion(parent, articulation.state.joints[i]);
        child.state.center = child.state.origin.of_frame(child.mass.frame);
    }
}

void UbotSolver::write_state(const Articulation& articulation) {
    const OwnBody& root = bodies_.at(articulation.links[0]);
    model_->set_motion(root.index, root.state.center);
    for (size_t i = 0; i < articulation.joints.size(); i++) {
        model_->set_joint(bodies_.at(articulation.links[i + 1]).index,
                          articulation.state.joints[i]);
    }
}

void UbotSolver::begin_step(Articulation& articulation) {
    for (size_t i = 0; i < articulation.joints.size(); i++) {
        model_->set_drive(bodies_.at(articulation.links[i + 1]).index,
                          articulation.state.drives[i]);
        articulation.state.efforts[i] = 0.0;
    }
}

// After each substep, once the root's motion has been read.
void UbotSolver::read_state(Articulation& articulation) {
    for (size_t i = 0; i < articulation.joints.size(); i++) {
        size_t child = bodies_.at(articulation.links[i + 1]).index;
        articulation.state.joints[i] = model_->joint(child);
        articulation.state.efforts[i] += model_->drive_effort(child) / substeps_;
    }
    update_links(articulation);
}

void UbotSolver::add_to_model(Model& model, const Articulation& articulation) {
    auto link = [&](size_t index) -> OwnBody& { return bodies_.at(articulation.links[index]); };
    auto record = [&](size_t index, size_t in_model) {
        link(index).index = in_model;
        model_bodies_.push_back({UBOT_BODY_OWN, articulation.links[index]});
    };
    record(0, articulation.fixed_base ? model.add_fixed_root(link(0).collider, link(0).mass)
                                      : model.add_own(link(0).collider, link(0).mass));
    for (size_t i = 0; i < articulation.joints.size(); i++) {
        const Joint& joint = articulation.joints[i];
        const OwnBody &parent = link(joint.parent), &child = link(i + 1);
        record(i + 1, model.add_link(parent.index, joint, child.collider, child.mass));
    }
    for (size_t i = 0; i < articulation.joints.size(); i++) {
        const Joint& joint = articulation.joints[i];
        if (auto mimic = joint.mimic) {
            model.add_mimic(link(i + 1).index, link(mimic->leader + 1).index, *mimic);
        }
        // MuJoCo's own parent filter does not cover the child of a fixed base.
        if (link(i + 1).collider.shapes.empty()) continue;
        for (size_t other = 0; other <= i; other++) {
            bool collides = articulation.self_collision && other != joint.parent;
            if (collides || link(other).collider.shapes.empty()) continue;
            model.exclude(link(i + 1).index, link(other).index);
        }
    }
}

UbotConstraintHandle UbotSolver::add_constraint(const UbotConstraintDesc& desc) {
    Constraint added = read_constraint(desc);
    own_body(added.body);
    if (added.other) own_body(*added.other);
    while (constraints_.count(next_constraint_)) next_constraint_++;
    constraints_[next_constraint_] = added;
    bodies_changed();
    return next_constraint_++;
}

void UbotSolver::remove_constraint(UbotConstraintHandle handle) {
    if (!constraints_.erase(handle)) {
        throw Refusal("no constraint has the handle " + std::to_string(handle));
    }
    bodies_changed();
}

void UbotSolver::add_to_model(Model& model, const Constraint& constraint) {
    Anchor anchor{bodies_.at(constraint.body).index, constraint.frame};
    Anchor other{std::nullopt, constraint.other_frame};
    if (constraint.other) other.body = bodies_.at(*constraint.other).index;
    model.add_constraint(constraint.kind, anchor, other);
    if (other.body && !constraint.collide) model.exclude(*anchor.body, *other.body);
}
