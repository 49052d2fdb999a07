#include "solver.h"

#include <algorithm>
#include <set>

namespace {

// MuJoCo's contacts are springs, which need a short step. A longer one is split into these.
constexpr double kLongestSubstep = 0.002;
// How long a body can go on at its speed before it needs a new patch of a large mesh.
constexpr double kPatchSeconds = 0.05;

}  // namespace

UbotSolver::UbotSolver(UbotVec3 gravity, double step_seconds)
    : gravity_(ubot_right_handed_vector(gravity)),
      step_seconds_(step_seconds),
      substeps_(int(std::ceil(step_seconds / kLongestSubstep))) {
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
    bodies_.emplace(next_handle_,
                    OwnBody{std::move(taken.collider), mass, radius, center, taken.origin, {}, 0});
    model_.reset();
    return next_handle_++;
}

void UbotSolver::remove_body(UbotBodyHandle handle) {
    if (bodies_.erase(handle)) model_.reset();
    for (auto& [id, body] : scene_) {
        if (body.patches) body.patches->forget(handle);
    }
}

void UbotSolver::update_scene(const UbotSceneUpdate& update, UbotSceneReport& report) {
    if (!std::isfinite(update.sim_time)) throw Refusal("the update's time is not finite");
    for (size_t i = 0; i < update.removed.count; i++) {
        if (scene_.erase(*UBOT_AT(UbotSceneId, update.removed, i))) model_.reset();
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
    SceneBody added{read_collider(body), {read_pose(body.pose), {}, {}}, {}, {}, {}};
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
    model_.reset();
}

void UbotSolver::step(double end_time) {
    move_kinematic_bodies(end_time);
    move_patches();
    if (!model_) compile();
    for (const auto& [id, body] : scene_) {
        if (body.joint) model_->set_motion(*body.joint, body.motion);
    }
    for (int i = 0; i < substeps_; i++) model_->step();
    for (auto& [handle, body] : bodies_) {
        body.center = model_->motion(body.joint);
        body.origin_a_step_ago = body.origin;
        body.origin = body.center.of_frame(inverse(body.mass.frame));
    }
}

void UbotSolver::move_kinematic_bodies(double end_time) {
    for (auto& [id, body] : scene_) {
        if (!body.track) continue;
        UbotKinematicMotion path = ubot_track_step(&*body.track, end_time);
        body.motion = Motion{path.start, path.linear_velocity, path.angular_velocity}.mirrored();
    }
}

void UbotSolver::move_patches() {
    for (auto& [id, ground] : scene_) {
        if (!ground.patches) continue;
        for (const auto& [handle, body] : bodies_) {
            UbotPose local = compose(inverse(ground.motion.pose), body.center.pose);
            UbotVec3 ground_velocity = ground.motion.of_frame(local).linear_velocity;
            double speed = distance(body.center.linear_velocity, ground_velocity) +
                           length(gravity_) * step_seconds_;
            Reach reach{local.position, body.radius + speed * step_seconds_};
            double spare = 0.25 * body.radius + speed * kPatchSeconds;
            if (ground.patches->follow(ground.collider, handle, reach, spare)) model_.reset();
        }
    }
}

void UbotSolver::compile() {
    auto model = std::make_unique<Model>(gravity_, step_seconds_ / substeps_);
    std::set<uint64_t> bound;
    for (auto& [handle, body] : bodies_) {
        body.joint = model->add_own(body.collider, body.mass);
        bound.insert(body.collider.component);
    }
    for (auto& [id, body] : scene_) {
        body.joint.reset();
        // A component that was just bound must not collide with its own double (SCENE-4).
        if (bound.count(body.collider.component)) continue;
        Collider collider = body.patches ? body.patches->take(body.collider) : body.collider;
        if (body.track) {
            body.joint = model->add_kinematic(collider);
        } else {
            model->add_static(collider, body.motion.pose);
        }
    }
    model->compile();
    for (const auto& [handle, body] : bodies_) model->set_motion(body.joint, body.center);
    model_ = std::move(model);
}

bool UbotSolver::state(UbotBodyHandle handle, UbotBodyState& state) const {
    auto found = bodies_.find(handle);
    if (found == bodies_.end() || !found->second.origin_a_step_ago) return false;
    Motion now = found->second.origin.mirrored();
    Motion before = found->second.origin_a_step_ago->mirrored();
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
