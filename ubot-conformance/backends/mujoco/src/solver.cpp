#include "solver.h"

#include <algorithm>
#include <atomic>

namespace {

// MuJoCo's contacts are springs, which need a short step. A longer one is split into these.
constexpr double kLongestSubstep = 0.002;
// How long a body can go on at its speed before it needs a new patch of a large mesh.
constexpr double kPatchSeconds = 0.05;

// Compiling and stepping grow faster than the number of bodies. Past these a step takes seconds.
constexpr size_t kMostOwnBodies = 2048;
constexpr size_t kMostSceneBodies = 8192;
constexpr size_t kMostKinematicBodies = 2048;

std::atomic<uint64_t> next_serial{0};

}  // namespace

UbotSolver::UbotSolver(UbotVec3 gravity, double step_seconds)
    : gravity_(ubot_right_handed_vector(gravity)),
      step_seconds_(step_seconds),
      substeps_(int(std::ceil(step_seconds / kLongestSubstep))),
      serial_(next_serial++) {
    if (!ubot_is_finite(gravity)) throw Refusal("the gravity is not finite");
}

UbotBodyHandle UbotSolver::add_body(const UbotBodyDesc& body) {
    require_room_for(1);
    HandOver taken = read_body(body);
    MassProperties mass = weigh(taken);
    UbotBodyHandle handle = insert_body(std::move(taken.collider), mass, std::nullopt);
    bodies_.at(handle).state = {taken.origin.of_frame(mass.frame), taken.origin, {}, {}};
    return handle;
}

void UbotSolver::require_room_for(size_t bodies) const {
    if (bodies_.size() + bodies <= kMostOwnBodies) return;
    throw Refusal("the world is full: it holds at most " + std::to_string(kMostOwnBodies) +
                  " bodies and links");
}

UbotBodyHandle UbotSolver::insert_body(Collider collider, const MassProperties& mass,
                                       std::optional<UbotModelHandle> link_of) {
    double radius = 0.0;
    for (const Shape& shape : collider.shapes) {
        radius =
            std::max(radius, distance(shape.pose.position, mass.frame.position) + shape.radius);
    }
    // The lowest handle that is free.
    UbotBodyHandle handle = 0;
    for (auto it = bodies_.begin(); it != bodies_.end() && it->first == handle; ++it) handle++;
    bodies_.emplace(handle, OwnBody{std::move(collider), mass, radius, {}, link_of, false, 0});
    bodies_changed();
    return handle;
}

void UbotSolver::remove_body(UbotBodyHandle handle) {
    if (!bodies_.count(handle)) return;
    require(!bodies_.at(handle).link_of, "a link is removed only with its model");
    erase_body(handle);
}

void UbotSolver::erase_body(UbotBodyHandle handle) {
    bodies_.erase(handle);
    forget({UBOT_BODY_OWN, handle});
    for (auto it = constraints_.begin(); it != constraints_.end();) {
        bool holds_it = it->second.body == handle || it->second.other == handle;
        it = holds_it ? constraints_.erase(it) : ++it;
    }
    for (auto& [id, body] : scene_) {
        if (body.patches) body.patches->forget(handle);
    }
}

void UbotSolver::update_scene(const UbotSceneUpdate& update, UbotSceneReport& report) {
    if (!std::isfinite(update.sim_time)) throw Refusal("the update's time is not finite");
    for (size_t i = 0; i < update.removed.count; i++) {
        UbotSceneId id = *UBOT_AT(UbotSceneId, update.removed, i);
        if (scene_.erase(id)) forget({UBOT_BODY_SCENE, id});
    }
    for (size_t i = 0; i < update.added.count; i++) {
        const UbotSceneBody& body = *UBOT_AT(UbotSceneBody, update.added, i);
        try {
            add_scene_body(body, update.sim_time, report);
        } catch (const Refusal& refusal) {
            report.skip(&report, body.id, refusal.what());
        }
    }
    for (size_t i = 0; i < update.kinematic_poses.count; i++) {
        const UbotKinematicPose* pose = UBOT_AT(UbotKinematicPose, update.kinematic_poses, i);
        auto found = scene_.find(pose->id);
        if (found != scene_.end() && found->second.track) {
            ubot_track_update(&*found->second.track, pose, update.sim_time);
        }
    }
}

void UbotSolver::add_scene_body(const UbotSceneBody& body, double sim_time,
                                UbotSceneReport& report) {
    require(scene_.size() < kMostSceneBodies, "the scene has too many bodies for MuJoCo");
    if (body.kind == UBOT_SCENE_KINEMATIC && scene_.size() >= kMostKinematicBodies) {
        auto is_kinematic = [](const auto& entry) { return entry.second.track.has_value(); };
        require(size_t(std::count_if(scene_.begin(), scene_.end(), is_kinematic)) <
                    kMostKinematicBodies,
                "the scene has too many kinematic bodies for MuJoCo");
    }
    UbotPose pose = read_pose(body.pose);
    SceneBody added{read_collider(body), {pose, {}, {}}, pose, {}, {}, {}};
    try_out(added.collider);
    if (body.kind == UBOT_SCENE_KINEMATIC) {
        added.track = ubot_track_start(body.pose, sim_time, step_seconds_);
    }
    if (added.collider.shapes.size() > Patches::kMostShapes) {
        added.patches.emplace();
        report.approximate(&report, body.id,
                           "it is thinned where many triangles are near one body");
    }
    if (body.material->restitution > 0.0) {
        report.approximate(&report, body.id, "MuJoCo has no coefficient of restitution");
    }
    scene_.insert_or_assign(body.id, std::move(added));
    bodies_changed();
}

void UbotSolver::bodies_changed() {
    model_.reset();
    generation_++;
}

// Nothing that was set for a removed body passes to a later one (EXT-2).
void UbotSolver::forget(BodyKey removed) {
    for (auto it = disabled_pairs_.begin(); it != disabled_pairs_.end();) {
        it = it->first == removed || it->second == removed ? disabled_pairs_.erase(it) : ++it;
    }
    for (auto it = contacts_.begin(); it != contacts_.end();) {
        bool names_it = it->second.body == removed || it->second.other == removed;
        it = names_it ? contacts_.erase(it) : ++it;
    }
    bodies_changed();
}

// A component that was just bound is still in the scene, and that copy is left out (SCENE-4).
UbotSolver::Components UbotSolver::bound_components() const {
    Components bound;
    for (const auto& [handle, body] : bodies_) bound.insert(body.collider.component);
    return bound;
}

void UbotSolver::step(double end_time) {
    move_kinematic_bodies(end_time);
    move_patches();
    if (!model_) compile();
    for (const auto& [id, body] : scene_) {
        if (body.track && body.index) model_->set_motion(*body.index, body.motion);
    }
    for (auto& [handle, body] : bodies_) body.state.origin_a_step_ago = body.state.origin;
    for (auto& [handle, articulation] : articulations_) begin_step(articulation);
    contacts_.clear();
    for (int i = 0; i < substeps_; i++) {
        apply_wrenches();
        model_->step();
        read_motions();
        gather_contacts();
    }
}

void UbotSolver::read_motions() {
    for (auto& [handle, body] : bodies_) {
        if (body.has_parent) continue;
        body.state.center = model_->motion(body.index);
        body.state.origin = body.state.center.of_frame(inverse(body.mass.frame));
    }
    for (auto& [handle, articulation] : articulations_) read_state(articulation);
}

// MuJoCo applies a force at the centre of mass, whose offset turns with the body (INPUT-1).
void UbotSolver::apply_wrenches() {
    for (const auto& [handle, body] : bodies_) {
        auto [force, torque] = body.state.wrench;
        UbotQuat rotation = body.state.center.pose.rotation;
        UbotVec3 to_origin = ubot_rotate(rotation, inverse(body.mass.frame).position);
        model_->set_wrench(body.index, force, ubot_add(torque, ubot_cross(to_origin, force)));
    }
}

void UbotSolver::move_kinematic_bodies(double end_time) {
    for (auto& [id, body] : scene_) {
        if (!body.track) continue;
        UbotKinematicMotion path = ubot_track_step(&*body.track, end_time);
        body.motion = Motion{path.start, path.linear_velocity, path.angular_velocity}.mirrored();
        body.end_pose = ubot_right_handed_pose(path.end);
    }
}

void UbotSolver::move_patches() {
    for (auto& [id, ground] : scene_) {
        if (!ground.patches) continue;
        for (const auto& [handle, body] : bodies_) {
            UbotPose local = compose(inverse(ground.motion.pose), body.state.center.pose);
            UbotVec3 ground_velocity = ground.motion.of_frame(local).linear_velocity;
            double speed = distance(body.state.center.linear_velocity, ground_velocity) +
                           length(gravity_) * step_seconds_;
            Reach reach{local.position, body.radius + speed * step_seconds_};
            double spare = 0.25 * body.radius + speed * kPatchSeconds;
            if (ground.patches->follow(ground.collider, handle, reach, spare)) model_.reset();
        }
    }
}

void UbotSolver::compile() {
    auto model = std::make_shared<Model>(gravity_, step_seconds_ / substeps_);
    model_bodies_.clear();
    // The scene comes first. MuJoCo factors from the last joint to the first, and a kinematic floor
    // at the end would make the factor dense in all that rests on it.
    Components bound = bound_components();
    for (auto& [id, body] : scene_) {
        body.index.reset();
        if (bound.count(body.collider.component)) continue;
        Collider collider = body.patches ? body.patches->take(body.collider) : body.collider;
        body.index = body.track ? model->add_kinematic(collider)
                                : model->add_static(collider, body.motion.pose);
        model_bodies_.push_back({UBOT_BODY_SCENE, id});
    }
    for (auto& [handle, body] : bodies_) {
        if (body.link_of) continue;
        body.index = model->add_own(body.collider, body.mass);
        model_bodies_.push_back({UBOT_BODY_OWN, handle});
    }
    for (const auto& [handle, articulation] : articulations_) add_to_model(*model, articulation);
    for (const auto& [handle, constraint] : constraints_) add_to_model(*model, constraint);
    auto index = [&](BodyKey key) -> std::optional<size_t> {
        if (key.first == UBOT_BODY_OWN) return bodies_.at(UbotBodyHandle(key.second)).index;
        return scene_.at(key.second).index;
    };
    for (const auto& [body, other] : disabled_pairs_) {
        if (index(other)) model->exclude(*index(body), *index(other));
    }
    model->compile();
    model_ = std::move(model);
    for (const auto& [handle, body] : bodies_) {
        if (!body.link_of) model_->set_motion(body.index, body.state.center);
    }
    for (const auto& [handle, articulation] : articulations_) write_state(articulation);
}

bool UbotSolver::state(UbotBodyHandle handle, UbotBodyState& state) const {
    auto found = bodies_.find(handle);
    if (found == bodies_.end() || !found->second.state.origin_a_step_ago) return false;
    Motion now = found->second.state.origin.mirrored();
    Motion before = found->second.state.origin_a_step_ago->mirrored();
    auto rate = [&](UbotVec3 from, UbotVec3 to) {
        return ubot_scale(ubot_subtract(to, from), 1.0 / step_seconds_);
    };
    state.pose = now.pose;
    state.linear_velocity = now.linear_velocity;
    state.angular_velocity = now.angular_velocity;
    // Not MuJoCo's qacc, which is that of the centre of mass in the last substep (UNIT-6).
    state.has_linear_acceleration = state.has_angular_acceleration = 1;
    state.linear_acceleration = rate(before.linear_velocity, now.linear_velocity);
    state.angular_acceleration = rate(before.angular_velocity, now.angular_velocity);
    return true;
}
