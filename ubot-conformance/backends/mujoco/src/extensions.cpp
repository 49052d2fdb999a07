// The solver's side of the extensions, but for those in articulations.cpp.
#include <algorithm>

#include "rays.h"
#include "solver.h"

void Solver::set_wrench(UbotBodyHandle handle, const UbotWrench& wrench) {
    const OwnBody& body = bodies_.set_wrench(handle, wrench);
    // MuJoCo keeps the old one, and a wrench of zero is not applied again.
    if (model_) model_->set_wrench(body.index, {}, {});
}

// MuJoCo applies a force at the centre of mass, whose offset turns with the body (INPUT-1).
void Solver::apply_wrenches() {
    for (const auto& [handle, wrench] : bodies_.wrenches()) {
        const OwnBody& body = bodies_.at(handle);
        UbotVec3 to_origin =
            body.link_of
                ? ubot_rotate(origin_of(handle).pose.rotation, -body.mass.frame.position)
                : ubot_rotate(model_->motion(body.index).pose.rotation, body.origin.position);
        UbotVec3 force = ubot_right_handed_vector(wrench.force);
        model_->set_wrench(body.index, force,
                           ubot_right_handed_angular(wrench.torque) + ubot_cross(to_origin, force));
    }
}

void Solver::set_body_state(UbotBodyHandle handle, const Motion& origin) {
    Motion mirrored = read_motion(origin);
    const OwnBody& body = bodies_.set_state(handle, origin);
    if (model_) model_->set_motion(body.index, mirrored.of_frame(body.mass.frame));
}

void Solver::cast_rays(ubot::Range<UbotRay> rays, ubot::Range<UbotBodyHandle> ignore,
                       ubot::RayHitSink& hits) {
    std::set<UbotBodyHandle> ignored(ignore.begin(), ignore.end());
    std::vector<RayTarget> targets;
    for (auto [handle, body] : bodies_) {
        if (ignored.count(handle)) continue;
        targets.push_back({ubot::own_body(handle), &body.collider, origin_of(handle).pose});
    }
    Components bound = bound_components();
    for (const auto& [id, body] : scene_) {
        if (bound.count(body.collider.component)) continue;
        targets.push_back({ubot::scene_body(id), &body.collider, body.end_pose});
    }
    cast_rays_at(targets, rays, hits);
}

// A contact keeps the point and normal of its last substep, and sums the impulses of all. Those of
// the last substep stay in the model until they are read, or the model goes.
void Solver::gather_contacts() {
    if (!std::exchange(contacts_pending_, false)) return;
    // They come in nearly the same order in every substep.
    auto next = contacts_.begin();
    for (const ModelContact& found : model_->contacts()) {
        // A pair is listed from one side.
        auto [body, other] = std::minmax(model_bodies_[found.body], model_bodies_[found.other]);
        double sign = body == model_bodies_[found.body] ? 1.0 : -1.0;
        next = contacts_.try_emplace(next, found.feature);
        Contact& contact = next++->second;
        contact = {body, other, found.point, found.normal * sign,
                   contact.force + found.force * (sign / options_.substeps)};
    }
}

void Solver::contacts(ubot::ContactSink& out) {
    gather_contacts();
    for (const auto& [feature, it] : contacts_) {
        out.add(it.body.handle, it.other, ubot_right_handed_vector(it.point),
                ubot_right_handed_vector(it.normal), ubot_right_handed_vector(it.force));
    }
}

void Solver::set_pair_collides(UbotBodyHandle handle, UbotBodyRef other, bool collides) {
    // `at` refuses an unknown body.
    bodies_.at(handle);
    other.kind == UBOT_BODY_OWN ? void(bodies_.at(other.handle)) : void(scene_.at(other.scene_id));
    UbotBodyRef body = ubot::own_body(handle);
    BodyPair pair = std::minmax(body, other);
    bool changed = collides ? disabled_pairs_.erase(pair) : disabled_pairs_.insert(pair).second;
    // Exclusions are a part of the compiled model.
    if (changed) discard_model();
}

struct Solver::Snapshot {
    ubot::BodyTable<OwnBody>::Saved bodies;
    std::vector<ArticulationState> articulations;
    std::map<UbotSceneId, Patches> patches;
    std::set<BodyPair> disabled_pairs;
    // The model itself, since the solver may compile another before the restore.
    std::shared_ptr<Model> model;
    std::vector<double> model_state;
};

std::any Solver::save() {
    Snapshot saved{bodies_.save(), {}, patches_, disabled_pairs_, model_, {}};
    for (const auto& [handle, it] : articulations_) saved.articulations.push_back(it.state);
    if (model_) saved.model_state = model_->state();
    return saved;
}

// With the same bodies, every model has the same joints and bodies in the same order.
void Solver::restore(const std::any& snapshot) {
    const auto& saved = std::any_cast<const Snapshot&>(snapshot);
    discard_model();
    bodies_.restore(saved.bodies);
    patches_ = saved.patches;
    disabled_pairs_ = saved.disabled_pairs;
    model_ = saved.model;
    if (model_) model_->set_state(saved.model_state);
    auto state = saved.articulations.begin();
    for (auto& [handle, articulation] : articulations_) {
        articulation.state = *state++;
        articulation.state_changed();
        if (model_) write_drives(articulation);
    }
}
