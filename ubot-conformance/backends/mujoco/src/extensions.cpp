// The solver's side of the extensions, but for those in articulations.cpp.
#include <algorithm>

#include "rays.h"
#include "solver.h"

namespace {

UbotBodyRef to_c(BodyKey body) {
    auto [kind, id] = body;
    if (kind == UBOT_BODY_OWN) return {kind, UbotBodyHandle(id), 0};
    return {kind, 0, id};
}

}  // namespace

UbotSolver::OwnBody& UbotSolver::own_body(UbotBodyHandle handle) {
    auto found = bodies_.find(handle);
    if (found == bodies_.end()) throw Refusal("no body has the handle " + std::to_string(handle));
    return found->second;
}

void UbotSolver::set_wrench(UbotBodyHandle handle, const UbotWrench& wrench) {
    own_body(handle).state.wrench = read_wrench(wrench);
}

void UbotSolver::set_body_state(UbotBodyHandle handle, const UbotBodyState& given) {
    OwnBody& body = own_body(handle);
    require(!body.link_of, "a link's state is set only with its model's");
    OwnBodyState& state = body.state;
    state.origin = read_motion(given.pose, given.linear_velocity, given.angular_velocity);
    state.center = state.origin.of_frame(body.mass.frame);
    // The jump is no acceleration.
    if (state.origin_a_step_ago) state.origin_a_step_ago = state.origin;
    if (model_) model_->set_motion(body.index, state.center);
}

void UbotSolver::cast_rays(UbotArray rays, UbotArray ignore, UbotRayHitSink& hits) const {
    struct Target {
        BodyKey body;
        const Collider* collider;
        UbotPose pose;
    };
    std::vector<UbotRay> mirrored(rays.count);
    for (size_t i = 0; i < rays.count; i++) mirrored[i] = read_ray(*UBOT_AT(UbotRay, rays, i));
    std::set<UbotBodyHandle> ignored;
    for (size_t i = 0; i < ignore.count; i++) ignored.insert(*UBOT_AT(UbotBodyHandle, ignore, i));

    std::vector<Target> targets;
    for (const auto& [handle, body] : bodies_) {
        if (ignored.count(handle)) continue;
        targets.push_back({{UBOT_BODY_OWN, handle}, &body.collider, body.state.origin.pose});
    }
    Components bound = bound_components();
    for (const auto& [id, body] : scene_) {
        if (bound.count(body.collider.component)) continue;
        targets.push_back({{UBOT_BODY_SCENE, id}, &body.collider, body.end_pose});
    }

    for (size_t i = 0; i < mirrored.size(); i++) {
        UbotRay ray = mirrored[i];
        std::optional<UbotRayHit> nearest;
        for (const Target& target : targets) {
            auto hit = cast_ray(ray, *target.collider, target.pose);
            if (!hit) continue;
            ray.max_distance = hit->distance;
            nearest = UbotRayHit{sizeof(UbotRayHit), to_c(target.body), hit->distance,
                                 ubot_right_handed_vector(hit->normal)};
        }
        if (nearest) hits.add(&hits, i, &*nearest);
    }
}

// A contact keeps the point and normal of its last substep, and sums the impulses of all.
void UbotSolver::gather_contacts() {
    for (const ModelContact& found : model_->contacts()) {
        auto [body, other] = std::pair(model_bodies_[found.body], model_bodies_[found.other]);
        double sign = 1.0;
        if (body.first != UBOT_BODY_OWN) std::swap(body, other), sign = -1.0;
        Contact& contact = contacts_[found.feature];
        contact = {body, other, found.point, ubot_scale(found.normal, sign),
                   ubot_add(contact.force, ubot_scale(found.force, sign / substeps_))};
    }
}

void UbotSolver::contacts(UbotContactSink& out) const {
    for (const auto& [feature, found] : contacts_) {
        // Geoms of two own bodies come in either order, and a pair is listed from one side.
        bool flip = found.other.first == UBOT_BODY_OWN && found.other < found.body;
        double sign = flip ? -1.0 : 1.0;
        UbotContact contact{};
        contact.struct_size = sizeof contact;
        contact.body = to_c(flip ? found.other : found.body).handle;
        contact.other = to_c(flip ? found.body : found.other);
        contact.point = ubot_right_handed_vector(found.point);
        contact.normal = ubot_right_handed_vector(ubot_scale(found.normal, sign));
        contact.has_force = 1;
        contact.force = ubot_right_handed_vector(ubot_scale(found.force, sign));
        out.add(&out, &contact);
    }
}

void UbotSolver::set_pair_collides(UbotBodyHandle handle, UbotBodyRef other, bool collides) {
    own_body(handle);
    BodyKey first{UBOT_BODY_OWN, handle}, second{other.kind, other.scene_id};
    if (other.kind == UBOT_BODY_OWN) {
        own_body(other.handle);
        second.second = other.handle;
    } else if (other.kind != UBOT_BODY_SCENE || !scene_.count(other.scene_id)) {
        throw Refusal("the pair's other body is not in the scene");
    }
    if (first == second) throw Refusal("a pair must be two different bodies");
    BodyPair pair = std::minmax(first, second);
    bool changed = collides ? disabled_pairs_.erase(pair) : disabled_pairs_.insert(pair).second;
    // Exclusions are a part of the compiled model.
    if (changed) model_.reset();
}

std::unique_ptr<UbotSnapshot> UbotSolver::save() const {
    auto saved = std::make_unique<UbotSnapshot>();
    saved->solver = serial_;
    saved->generation = generation_;
    for (const auto& [handle, body] : bodies_) saved->bodies.push_back(body.state);
    for (const auto& [handle, it] : articulations_) saved->articulations.push_back(it.state);
    for (const auto& [id, body] : scene_) saved->patches.push_back(body.patches);
    saved->disabled_pairs = disabled_pairs_;
    saved->model = model_;
    if (model_) saved->model_state = model_->state();
    return saved;
}

// With the same bodies, every model has the same joints and bodies in the same order.
void UbotSolver::restore(const UbotSnapshot& saved) {
    if (saved.solver != serial_) throw Refusal("the snapshot was saved by another solver");
    if (saved.generation != generation_) {
        throw Refusal(
            "a body or constraint has been added or removed since the snapshot was saved");
    }
    auto state = saved.bodies.begin();
    for (auto& [handle, body] : bodies_) {
        bool has_stepped = body.state.origin_a_step_ago.has_value();
        body.state = *state++;
        // A body that has been stepped keeps having a state (CALL-3).
        if (has_stepped && !body.state.origin_a_step_ago) {
            body.state.origin_a_step_ago = body.state.origin;
        }
    }
    auto articulation = saved.articulations.begin();
    for (auto& [handle, it] : articulations_) it.state = *articulation++;
    auto patches = saved.patches.begin();
    for (auto& [id, body] : scene_) body.patches = *patches++;
    disabled_pairs_ = saved.disabled_pairs;
    model_ = saved.model;
    if (model_) model_->set_state(saved.model_state);
}
