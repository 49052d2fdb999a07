#include "model.h"

#include <algorithm>
#include <string>

namespace {

// A mocap body has no velocity, so it pushes but does not carry. A kinematic body is instead a free
// body with this many times the inertia of any own body, put back on its path at every step.
constexpr double kKinematicInertiaRatio = 1e6;
// The thickness of a height field below its lowest point, in metres.
constexpr double kHeightFieldBase = 0.05;
// Room for contacts, in bytes. Pages that are not touched cost nothing.
constexpr mjtSize kLeastMemory = 64 << 20;
constexpr mjtSize kMemoryPerOwnBody = 8 << 20;
constexpr mjtSize kMostMemory = 1 << 30;

UbotQuat load_quat(const double* q) { return {q[1], q[2], q[3], q[0]}; }
UbotVec3 load_vec3(const double* v) { return {v[0], v[1], v[2]}; }

}  // namespace

void take_over_mujoco_log() {
    mju_setLogHandler([](const mjLogMessage* message) {
        if (message->level == mjLOG_ERROR) throw std::runtime_error(message->subject);
    });
}

void try_out(const Collider& collider) {
    // Primitives always compile, and so do the pyramids of a mesh.
    Collider hulls{};
    std::copy_if(collider.shapes.begin(), collider.shapes.end(), std::back_inserter(hulls.shapes),
                 [](const Shape& shape) { return shape.kind == UBOT_SHAPE_CONVEX; });
    if (hulls.shapes.empty()) return;
    Model alone{Options()};
    alone.add_static(hulls, identity_pose);
    alone.compile();
}

mjtGeom geom_type(const Shape& shape) {
    switch (shape.kind) {
        case UBOT_SHAPE_SPHERE:
            return mjGEOM_SPHERE;
        case UBOT_SHAPE_BOX:
            return mjGEOM_BOX;
        case UBOT_SHAPE_CYLINDER:
            return mjGEOM_CYLINDER;
        case UBOT_SHAPE_CAPSULE:
            return mjGEOM_CAPSULE;
        default:
            return mjGEOM_MESH;
    }
}

std::vector<Plane> hull_faces(const Shape& hull) {
    Collider collider{std::nullopt, {hull}, 0.0};
    collider.shapes[0].pose = identity_pose;
    Model alone{Options()};
    alone.add_static(collider, identity_pose);
    alone.compile();
    // The compiler moves a mesh's vertices into its principal frame, and the geom with them.
    const mjModel& model = *alone.model_;
    UbotPose frame{load_vec3(model.geom_pos), load_quat(model.geom_quat)};
    std::vector<Plane> faces;
    for (int i = 0; i < model.mesh_polynum[0]; i++) {
        const float* corner = model.mesh_vert + 3 * model.mesh_polyvert[model.mesh_polyvertadr[i]];
        UbotVec3 normal = load_vec3(model.mesh_polynormal + 3 * i);
        double offset = ubot_dot(normal, {corner[0], corner[1], corner[2]});
        normal = ubot_rotate(frame.rotation, normal);
        faces.push_back({normal, offset + ubot_dot(normal, frame.position)});
    }
    return faces;
}

Model::Model(const Options& options) : options_(options) {
    spec_->compiler.usethread = false;
    spec_->compiler.degree = false;
    spec_->memory = kLeastMemory;
    spec_->option = options.engine;
}

// Each group's type is another 15 of the 30 upper bits, and its affinity is the rest. No such set
// contains another, and there are 155 million. Masks act in the broad phase, and exclusions later.
CollisionMask Model::new_group() {
    int type = int(next_group_ << 1);
    // Gosper's hack: the next number with as many bits.
    unsigned lowest = next_group_ & -next_group_, carried = next_group_ + lowest;
    next_group_ = carried | ((next_group_ ^ carried) >> 2) / lowest;
    return {type, kOwnMask.affinity & ~type};
}

size_t Model::add_own(const Collider& collider, const MassProperties& mass, CollisionMask mask) {
    // MuJoCo integrates the joint's position, which moves in a straight line only at the centre.
    mjsBody* body = add_body(world(), collider, mass.frame, mask);
    mjs_addFreeJoint(body);
    set_mass(body, mass);
    return bodies_.size() - 1;
}

void Model::set_mass(mjsBody* body, const MassProperties& mass) {
    body->explicitinertial = true;
    body->mass = mass.mass;
    store(identity_pose.position, body->ipos);
    // A flat plate is on the edge of the triangle inequality, and rounding must not tip it over.
    auto [a, b, c] = mass.moments;
    store(UbotVec3{std::min(a, b + c), std::min(b, a + c), std::min(c, a + b)}, body->inertia);
    greatest_inertia_ = std::max({greatest_inertia_, mass.mass, a, b, c});
    spec_->memory = std::min(spec_->memory + kMemoryPerOwnBody, kMostMemory);
}

size_t Model::add_kinematic(const Collider& collider) {
    mjsBody* body = add_body(world(), collider, identity_pose, kSceneMask);
    kinematic_joints_.push_back(mjs_addFreeJoint(body));
    // Its inertia is all in the joint's armature, on which gravity does not pull.
    body->explicitinertial = true;
    body->mass = 1e-9;
    store(identity_pose.position, body->ipos);
    store(UbotVec3{1e-9, 1e-9, 1e-9}, body->inertia);
    return bodies_.size() - 1;
}

size_t Model::add_static(const Collider& collider, UbotPose pose) {
    mjsBody* body = add_body(world(), collider, identity_pose, kSceneMask);
    store(pose.position, body->pos);
    store(pose.rotation, body->quat);
    return bodies_.size() - 1;
}

size_t Model::add_height_field(const HeightField& field, double friction, UbotPose pose) {
    size_t index = add_static({}, pose);
    mjsHField* asset = mjs_addHField(spec_.get());
    store(field.size, asset->size);
    asset->size[3] = kHeightFieldBase;
    asset->nrow = field.rows;
    asset->ncol = field.columns;
    mjs_setFloat(asset->userdata, field.heights.data(), int(field.heights.size()));
    set_name(asset->element, assets_);
    mjsGeom* geom = add_geom(bodies_[index].spec, field.pose, friction, kSceneMask);
    geom->type = mjGEOM_HFIELD;
    mjs_setString(geom->hfieldname, std::to_string(assets_++).c_str());
    return index;
}

// Not mjs_setName, which searches all other names each time.
void Model::set_name(mjsElement* element, size_t number) {
    mjs_setString(mjs_getName(element), std::to_string(number).c_str());
}

mjsBody* Model::add_body(mjsBody* parent, const Collider& collider, UbotPose frame,
                         CollisionMask mask) {
    mjsBody* body = mjs_addBody(parent, nullptr);
    set_name(body->element, bodies_.size());
    bodies_.push_back({body, frame, 0, 0, nullptr, nullptr});
    for (const Shape& shape : collider.shapes) {
        set_shape(add_geom(body, compose(inverse(frame), shape.pose), collider.friction, mask),
                  shape);
    }
    return body;
}

mjsGeom* Model::add_geom(mjsBody* body, UbotPose pose, double friction, CollisionMask mask) {
    mjsGeom* geom = mjs_addGeom(body, nullptr);
    store(pose.position, geom->pos);
    store(pose.rotation, geom->quat);
    geom->contype = mask.type;
    geom->conaffinity = mask.affinity;
    // A pair takes the greater of both numbers. One dimension is a contact without friction.
    geom->condim = friction > 0.0 ? 3 : 1;
    geom->friction[0] = friction;
    geom->solref[0] = options_.contact_seconds;
    geom->solref[1] = options_.contact_damping;
    return geom;
}

void Model::set_shape(mjsGeom* geom, const Shape& shape) {
    store(shape.size, geom->size);
    geom->type = geom_type(shape);
    if (geom->type == mjGEOM_MESH) {
        // What MuJoCo calls a mesh collides as the hull of its points.
        mjsMesh* hull = mjs_addMesh(spec_.get(), nullptr);
        mjs_setFloat(hull->uservert, shape.points.data(), int(shape.points.size()));
        hull->inertia = mjMESH_INERTIA_CONVEX;
        set_name(hull->element, assets_);
        mjs_setString(geom->meshname, std::to_string(assets_++).c_str());
    }
}

void Model::exclude(size_t body, size_t other) {
    if (!excluded_.insert(std::minmax(body, other)).second) return;
    mjsExclude* exclusion = mjs_addExclude(spec_.get());
    mjs_setString(exclusion->bodyname1, std::to_string(body).c_str());
    mjs_setString(exclusion->bodyname2, std::to_string(other).c_str());
}

void Model::compile() {
    for (mjsJoint* joint : kinematic_joints_) {
        joint->armature = kKinematicInertiaRatio * std::max(greatest_inertia_, 1.0);
    }
    // MuJoCo measures its solver's error against the model's inertia, the armatures included.
    if (!kinematic_joints_.empty()) spec_->option.tolerance /= kKinematicInertiaRatio;
    // The broad phase reserves an int for every pair of bodies.
    spec_->memory += mjtSize(sizeof(int) * bodies_.size() * bodies_.size());
    model_.reset(mj_compile(spec_.get(), nullptr));
    if (!model_) throw Refusal(std::string("MuJoCo: ") + mjs_getError(spec_.get()));
    data_.reset(mj_makeData(model_.get()));
    number_by_id_.resize(size_t(model_->nbody));
    for (size_t number = 0; number < bodies_.size(); number++) {
        Body& body = bodies_[number];
        body.id = mjs_getId(body.spec->element);
        number_by_id_[size_t(body.id)] = number;
        if (int joint = model_->body_jntadr[body.id]; joint >= 0) {
            body.position = data_->qpos + model_->jnt_qposadr[joint];
            body.velocity = data_->qvel + model_->jnt_dofadr[joint];
        }
    }
}

// A free joint has its linear velocity in world axes, but its angular velocity in the body's.
void Model::set_motion(size_t body, const Motion& motion) {
    if (int mocap = model_->body_mocapid[bodies_[body].id]; mocap >= 0) {
        store(motion.pose.position, data_->mocap_pos + 3 * mocap);
        store(motion.pose.rotation, data_->mocap_quat + 4 * mocap);
        return;
    }
    double *position = bodies_[body].position, *velocity = bodies_[body].velocity;
    UbotQuat to_body = ubot_quat_inverse(motion.pose.rotation);
    store(motion.pose.position, position);
    store(motion.pose.rotation, position + 3);
    store(motion.linear_velocity, velocity);
    store(ubot_rotate(to_body, motion.angular_velocity), velocity + 3);
}

// From qpos, since xpos and the like are a step old after mj_step.
Motion Model::motion(size_t body) const {
    const double *position = bodies_[body].position, *velocity = bodies_[body].velocity;
    UbotQuat rotation = load_quat(position + 3);
    return {{load_vec3(position), rotation},
            load_vec3(velocity),
            ubot_rotate(rotation, load_vec3(velocity + 3))};
}

void Model::set_wrench(size_t body, UbotVec3 force, UbotVec3 torque) {
    double* applied = data_->xfrc_applied + 6 * bodies_[body].id;
    store(force, applied);
    store(torque, applied + 3);
}

void Model::step() {
    mj_step(model_.get(), data_.get());
    for (int kind = 0; kind < mjNWARNING; kind++) {
        const mjWarningStat& warning = data_->warning[kind];
        if (warning.number > 0) {
            throw Refusal(std::string("MuJoCo: ") +
                          mju_warningText(kind, size_t(warning.lastinfo)));
        }
    }
}

std::vector<ModelContact> Model::contacts() const {
    std::vector<ModelContact> contacts;
    contacts.reserve(size_t(data_->ncon));
    ContactFeature feature{-1, -1, 0};
    for (int i = 0; i < data_->ncon; i++) {
        const mjContact& contact = data_->contact[i];
        // The contacts of two geoms are adjacent.
        bool same_geoms = feature[0] == contact.geom[0] && feature[1] == contact.geom[1];
        feature = {contact.geom[0], contact.geom[1], same_geoms ? feature[2] + 1 : 0};
        // The rows of `frame` are the normal and two tangents. The force is on the second geom.
        double local[6], force[3];
        mj_contactForce(model_.get(), data_.get(), i, local);
        if (!(local[0] > 0.0)) continue;
        mju_mulMatTVec3(force, contact.frame, local);
        auto body = [&](int side) {
            return number_by_id_[size_t(model_->geom_bodyid[contact.geom[side]])];
        };
        contacts.push_back({feature, body(1), body(0), load_vec3(contact.pos),
                            load_vec3(contact.frame), load_vec3(force)});
    }
    return contacts;
}

std::vector<double> Model::state() const {
    std::vector<double> state(size_t(mj_stateSize(model_.get(), mjSTATE_INTEGRATION)));
    mj_getState(model_.get(), data_.get(), state.data(), mjSTATE_INTEGRATION);
    return state;
}

void Model::set_state(const std::vector<double>& state) {
    mj_setState(model_.get(), data_.get(), state.data(), mjSTATE_INTEGRATION);
}
