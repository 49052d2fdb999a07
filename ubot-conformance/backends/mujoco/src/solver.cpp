#include "solver.h"

namespace {

// How long a body can go on at its speed before it needs a new patch of a large mesh.
constexpr double kPatchSeconds = 0.05;

// Compiling and stepping grow faster than the number of bodies. Past these a step takes seconds.
constexpr size_t kMostSceneBodies = 8192;
constexpr size_t kMostKinematicBodies = 2048;

template <typename Container, typename Predicate>
void remove_where(Container& items, Predicate matches) {
    for (auto it = items.begin(); it != items.end();) it = matches(*it) ? items.erase(it) : ++it;
}

}  // namespace

Solver::Solver(const UbotWorldDesc& world) : options_(world) {
    if (options_.profile) profile_.emplace(*options_.profile);
}

Solver::OwnBody::OwnBody(Collider shapes, const MassProperties& properties)
    : collider(std::move(shapes)),
      mass(properties),
      origin(inverse(mass.frame)),
      radius(collider.radius_about(mass.frame.position)) {
    try_out(collider);
}

UbotBodyHandle Solver::add_body(const UbotBodyDesc& body) {
    require_room_for(6);
    read_motion(ubot::initial_motion(body));
    OwnBody added(read_collider(body), read_mass(ubot::mass_properties(body)));
    admit(added);
    return bodies_.add(body, [&](UbotBodyHandle) { return std::move(added); });
}

void Solver::require_room_for(size_t dofs) const {
    if (dofs_ + dofs <= options_.max_dofs) return;
    throw Refusal("the world is full: the setting max_dofs allows " +
                  std::to_string(options_.max_dofs) + " degrees of freedom");
}

void Solver::admit(const OwnBody& body) {
    dofs_ += body.dofs();
    largest_radius_ = std::max(largest_radius_, body.radius);
    discard_model();
}

void Solver::remove_body(UbotBodyHandle handle) {
    dofs_ -= bodies_.remove(handle).dofs();
    forget(ubot::own_body(handle));
}

void Solver::update_scene(const UbotSceneUpdate& update, ubot::SceneReport& report) {
    auto add = [&](const UbotSceneBody& body) { return add_scene_body(body, report); };
    scene_.update(update, report, add, [&](UbotSceneId id, const SceneBody& body) {
        kinematic_count_ -= body.is_kinematic;
        patches_.erase(id);
        forget(ubot::scene_body(id));
    });
}

Solver::SceneBody Solver::add_scene_body(const UbotSceneBody& body, ubot::SceneReport& report) {
    bool is_kinematic = body.kind == UBOT_SCENE_KINEMATIC;
    require(scene_.size() < kMostSceneBodies, "the scene has too many bodies for MuJoCo");
    require(kinematic_count_ + is_kinematic <= kMostKinematicBodies,
            "the scene has too many kinematic bodies for MuJoCo");
    UbotPose pose = ubot_right_handed_pose(body.pose);
    SceneBody added{read_collider(body), is_kinematic, {pose}, pose, {}, {}};
    try_out(added.collider);
    bool is_large = added.collider.shapes.size() > Patches::kMostShapes;
    if (is_large && !is_kinematic && body.shapes.count == 1) {
        added.field = as_height_field(ubot::shapes(body)[0]);
    }
    if (is_large) {
        patches_[body.id];
        report.approximate(body.id, added.field
                                        ? "it is a height field, solid down to its lowest point, "
                                          "or else is thinned under large bodies"
                                        : "it is thinned where many triangles are near one body");
    }
    if (body.material->restitution > 0.0) {
        report.approximate(body.id, "MuJoCo has no coefficient of restitution");
    }
    kinematic_count_ += is_kinematic;
    discard_model();
    return added;
}

void Solver::discard_model() {
    gather_contacts();
    model_.reset();
}

// Nothing that was set for a removed body passes to a later one (EXT-2).
void Solver::forget(UbotBodyRef gone) {
    discard_model();
    remove_where(disabled_pairs_, [&](auto& it) { return it.first == gone || it.second == gone; });
    remove_where(contacts_,
                 [&](auto& it) { return it.second.body == gone || it.second.other == gone; });
    if (gone.kind != UBOT_BODY_OWN) return;
    remove_where(constraints_, [&](auto& it) {
        return it.second.body == gone.handle ||
               (it.second.has_other && it.second.other == gone.handle);
    });
    for (auto& [id, patches] : patches_) patches.forget(gone.handle);
}

// A component that was just bound is still in the scene, and that copy is left out (SCENE-4).
Solver::Components Solver::bound_components() const {
    Components bound;
    for (auto [handle, body] : bodies_) bound.insert(body.collider.component);
    return bound;
}

void Solver::step(const UbotStepInfo& step) {
    contacts_.clear();
    contacts_pending_ = false;
    scene_.step(step, [](SceneBody& body, const UbotKinematicMotion& path) {
        body.motion =
            Motion{path.start, path.linear_velocity, path.angular_velocity}.right_handed();
        body.end_pose = ubot_right_handed_pose(path.end);
    });
    move_patches();
    if (!model_) compile();
    for (const SceneBody* body : model_kinematics_) model_->set_motion(*body->index, body->motion);
    for (auto& [handle, articulation] : articulations_) {
        ArticulationState& state = articulation.state;
        state.before = state.now;
        std::fill(state.efforts.begin(), state.efforts.end(), 0.0);
    }
    for (int i = 0; i < options_.substeps; i++) substep();
    if (profile_) profile_->end_step();
    bodies_.record_step([&](const OwnBody& body) -> std::optional<Motion> {
        if (body.link_of) return std::nullopt;
        return model_->motion(body.index).of_frame(body.origin).right_handed();
    });
}

void Solver::substep() {
    gather_contacts();
    apply_wrenches();
    if (profile_) {
        profile_->time([&] { model_->step(); });
    } else {
        model_->step();
    }
    contacts_pending_ = true;
    for (auto& [handle, articulation] : articulations_) read_state(articulation);
}

std::optional<ubot::BodyState> Solver::body_state(UbotBodyHandle handle) const {
    // Its accelerations are not MuJoCo's qacc, which is that of the centre of mass (UNIT-6).
    if (!bodies_.has_stepped(handle) || !bodies_.at(handle).link_of) return bodies_.state(handle);
    const OwnBody& body = bodies_.at(handle);
    return ubot::BodyState::after_step(body.link_of->link_before(body.link).right_handed(),
                                       body.link_of->link_now(body.link).right_handed(),
                                       options_.step_seconds);
}

Motion Solver::origin_of(UbotBodyHandle handle) const {
    const OwnBody& body = bodies_.at(handle);
    return body.link_of ? body.link_of->link_now(body.link) : bodies_.motion(handle).right_handed();
}

// MuJoCo stops at 50 contacts between a geom and a height field, which is five cells by five.
bool Solver::uses_field(const SceneBody& body) const {
    return body.field && largest_radius_ <= 2.0 * body.field->cell;
}

void Solver::move_patches() {
    double seconds = options_.step_seconds;
    for (auto& [id, patches] : patches_) {
        const SceneBody& ground = scene_.at(id);
        if (uses_field(ground)) continue;
        for (auto [handle, body] : bodies_) {
            if (body.collider.shapes.empty()) continue;
            Motion center = origin_of(handle).of_frame(body.mass.frame);
            UbotPose local = compose(inverse(ground.motion.pose), center.pose);
            double speed =
                length(center.linear_velocity - ground.motion.of_frame(local).linear_velocity) +
                mju_norm3(options_.engine.gravity) * seconds;
            Reach reach{local.position, body.radius + speed * seconds};
            double spare = 0.25 * body.radius + speed * kPatchSeconds;
            if (patches.follow(ground.collider, handle, reach, spare)) discard_model();
        }
    }
}

void Solver::compile() {
    auto model = std::make_shared<Model>(options_);
    model_bodies_.clear();
    model_kinematics_.clear();
    // The scene comes first. MuJoCo factors from the last joint to the first, and a kinematic floor
    // at the end would make the factor dense in all that rests on it.
    Components bound = bound_components();
    for (auto& [id, body] : scene_) {
        body.index.reset();
        if (bound.count(body.collider.component)) continue;
        std::optional<Collider> part;
        if (patches_.count(id) && !uses_field(body)) part = patches_.at(id).take(body.collider);
        const Collider& collider = part ? *part : body.collider;
        body.index = uses_field(body)
                         ? model->add_height_field(*body.field, collider.friction, body.motion.pose)
                     : body.is_kinematic ? model->add_kinematic(collider)
                                         : model->add_static(collider, body.motion.pose);
        if (body.is_kinematic) model_kinematics_.push_back(&body);
        model_bodies_.push_back(ubot::scene_body(id));
    }
    for (auto [handle, body] : bodies_) {
        if (body.link_of) continue;
        body.index = model->add_own(body.collider, body.mass, kOwnMask);
        model_bodies_.push_back(ubot::own_body(handle));
    }
    for (auto& [handle, articulation] : articulations_) add_to_model(*model, articulation);
    for (const auto& [handle, constraint] : constraints_) add_to_model(*model, constraint);
    for (const auto& [body, other] : disabled_pairs_) {
        std::optional<size_t> index = other.kind == UBOT_BODY_OWN ? bodies_.at(other.handle).index
                                                                  : scene_.at(other.scene_id).index;
        if (index) model->exclude(bodies_.at(body.handle).index, *index);
    }
    model->compile();
    model_ = std::move(model);
    for (auto [handle, body] : bodies_) {
        if (!body.link_of)
            model_->set_motion(body.index, origin_of(handle).of_frame(body.mass.frame));
    }
    for (const auto& [handle, articulation] : articulations_) {
        write_state(articulation);
        write_drives(articulation);
    }
}
