#include "solver.h"

#include <algorithm>
#include <atomic>

namespace {

// MuJoCo's contacts are springs, which need a short step. A longer one is split into these.
constexpr double kLongestSubstep = 0.002;
// How long a body can go on at its speed before it needs a new patch of a large mesh.
constexpr double kPatchSeconds = 0.05;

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
    HandOver taken = read_body(body);
    MassProperties mass = weigh(taken);
    Motion center = taken.origin.of_frame(mass.frame);
    double radius = 0.0;
    for (const Shape& shape : taken.collider.shapes) {
        radius =
            std::max(radius, distance(shape.pose.position, mass.frame.position) + shape.radius);
    }
    while (bodies_.count(next_handle_)) next_handle_++;
    OwnBodyState state{center, taken.origin, {}, {}};
    bodies_.emplace(next_handle_, OwnBody{std::move(taken.collider), mass, radius, state, 0});
    bodies_changed();
    return next_handle_++;
}

void UbotSolver::remove_body(UbotBodyHandle handle) {
    if (bodies_.erase(handle)) forget({UBOT_BODY_OWN, handle});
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
std::set<uint64_t> UbotSolver::bound_components() const {
    std::set<uint64_t> bound;
    for (const auto& [handle, body] : bodies_) bound.insert(body.collider.component);
    return bound;
}

void UbotSolver::step(double end_time) {
    move_kinematic_bodies(end_time);
    move_patches();
    if (!model_) compile();
    for (const auto& [id, body] : scene_) {
        if (body.joint) model_->set_motion(*body.joint, body.motion);
    }
    contacts_.clear();
    for (int i = 0; i < substeps_; i++) {
        apply_wrenches();
        model_->step();
        gather_contacts();
    }
    for (auto& [handle, body] : bodies_) {
        OwnBodyState& state = body.state;
        state.center = model_->motion(body.joint);
        state.origin_a_step_ago = state.origin;
        state.origin = state.center.of_frame(inverse(body.mass.frame));
    }
}

// MuJoCo applies a force at the centre of mass, whose offset turns with the body (INPUT-1).
void UbotSolver::apply_wrenches() {
    for (const auto& [handle, body] : bodies_) {
        auto [force, torque] = body.state.wrench;
        UbotQuat rotation = model_->motion(body.joint).pose.rotation;
        UbotVec3 to_origin = ubot_rotate(rotation, inverse(body.mass.frame).position);
        model_->set_wrench(body.joint, force, ubot_add(torque, ubot_cross(to_origin, force)));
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
    for (auto& [handle, body] : bodies_) {
        body.joint = model->add_own(body.collider, body.mass);
        model_bodies_.push_back({UBOT_BODY_OWN, handle});
    }
    std::set<uint64_t> bound = bound_components();
    for (auto& [id, body] : scene_) {
        body.joint.reset();
        if (bound.count(body.collider.component)) continue;
        model_bodies_.push_back({UBOT_BODY_SCENE, id});
        Collider collider = body.patches ? body.patches->take(body.collider) : body.collider;
        if (body.track) {
            body.joint = model->add_kinematic(collider);
        } else {
            model->add_static(collider, body.motion.pose);
        }
    }
    for (const auto& [body, other] : disabled_pairs_) {
        // The keys are in ascending order.
        auto begin = model_bodies_.begin(), end = model_bodies_.end();
        auto index = [&](BodyKey key) { return size_t(std::lower_bound(begin, end, key) - begin); };
        if (std::binary_search(begin, end, other)) model->exclude(index(body), index(other));
    }
    model->compile();
    for (const auto& [handle, body] : bodies_) model->set_motion(body.joint, body.state.center);
    model_ = std::move(model);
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
