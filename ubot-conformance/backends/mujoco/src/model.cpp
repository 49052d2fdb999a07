#include "model.h"

#include <algorithm>
#include <string>

namespace {

// A contact's time constant, in seconds, and its damping ratio. At the defaults, 0.02 and 1, a ball
// rebounds with a fifth of its speed, which is all that SCENE-7 allows.
constexpr double kContactSeconds = 0.008;
constexpr double kContactDamping = 3.0;
// A mocap body has no velocity, so it pushes but does not carry. A kinematic body is instead a free
// body with this many times the inertia of any own body, put back on its path at every step.
constexpr double kKinematicInertiaRatio = 1e6;
// Room for contacts, in bytes. Pages that are not touched cost nothing.
constexpr mjtSize kLeastMemory = 64 << 20;
constexpr mjtSize kMemoryPerOwnBody = 8 << 20;
constexpr mjtSize kMostMemory = 1 << 30;

UbotQuat load_quat(const double* q) { return {q[1], q[2], q[3], q[0]}; }
UbotVec3 load_vec3(const double* v) { return {v[0], v[1], v[2]}; }

}  // namespace

MassProperties diagonalise(double mass, const UbotInertia& inertia) {
    // mju_eig3 stops at an absolute error, so it gets a tensor of size one.
    double trace = inertia.tensor[0] + inertia.tensor[4] + inertia.tensor[8];
    double tensor[9], moments[3], axes[9], quat[4];
    mju_scl(tensor, inertia.tensor, 1.0 / trace, 9);
    mju_eig3(moments, axes, quat, tensor);  // In falling order.
    bool finite = std::isfinite(mju_norm(tensor, 9));
    if (!(finite && trace > 0.0 && moments[2] > 0.0 && moments[0] < 0.5 + 1e-6)) {
        throw Refusal("no rigid body has this inertia tensor");
    }
    return {mass, {inertia.center_of_mass, load_quat(quat)}, ubot_scale(load_vec3(moments), trace)};
}

void take_over_mujoco_log() {
    mju_setLogHandler([](const mjLogMessage* message) {
        if (message->level == mjLOG_ERROR) throw std::runtime_error(message->subject);
    });
}

MassProperties weigh(const HandOver& body) {
    Model alone({}, kContactSeconds);
    mjs_addFreeJoint(alone.add_body(alone.world(), body.collider, kIdentity, true));
    alone.compile();
    if (body.inertia) return diagonalise(body.mass, *body.inertia);
    // Body 0 is the world. MuJoCo gave every shape the same density, as UNIT-5 asks.
    const mjModel& model = *alone.model_;
    return {body.mass,
            {load_vec3(model.body_ipos + 3), load_quat(model.body_iquat + 4)},
            ubot_scale(load_vec3(model.body_inertia + 3), body.mass / model.body_mass[1])};
}

void try_out(const Collider& collider) {
    // Primitives always compile, and so do the pyramids of a mesh.
    Collider hulls{};
    std::copy_if(collider.shapes.begin(), collider.shapes.end(), std::back_inserter(hulls.shapes),
                 [](const Shape& shape) { return shape.kind == UBOT_SHAPE_CONVEX; });
    if (hulls.shapes.empty()) return;
    Model alone({}, kContactSeconds);
    alone.add_static(hulls, kIdentity);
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
    collider.shapes[0].pose = kIdentity;
    Model alone({}, kContactSeconds);
    alone.add_static(collider, kIdentity);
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

Model::Model(UbotVec3 gravity, double timestep) {
    spec_->compiler.usethread = false;
    spec_->compiler.degree = false;
    spec_->memory = kLeastMemory;
    mjOption& option = spec_->option;
    option.timestep = timestep;
    store(gravity, option.gravity);
    option.integrator = mjINT_IMPLICITFAST;
    option.cone = mjCONE_ELLIPTIC;
    // A reset would put every body back at the origin without a word.
    option.disableflags |= mjDSBL_AUTORESET;
}

size_t Model::add_own(const Collider& collider, const MassProperties& mass) {
    // MuJoCo integrates the joint's position, which moves in a straight line only at the centre.
    mjsBody* body = add_body(world(), collider, mass.frame, true);
    mjs_addFreeJoint(body);
    set_mass(body, mass);
    return bodies_.size() - 1;
}

void Model::set_mass(mjsBody* body, const MassProperties& mass) {
    body->explicitinertial = true;
    body->mass = mass.mass;
    store(kIdentity.position, body->ipos);
    // A flat plate is on the edge of the triangle inequality, and rounding must not tip it over.
    auto [a, b, c] = mass.moments;
    store(UbotVec3{std::min(a, b + c), std::min(b, a + c), std::min(c, a + b)}, body->inertia);
    greatest_inertia_ = std::max({greatest_inertia_, mass.mass, a, b, c});
    spec_->memory = std::min(spec_->memory + kMemoryPerOwnBody, kMostMemory);
}

size_t Model::add_kinematic(const Collider& collider) {
    mjsBody* body = add_body(world(), collider, kIdentity, false);
    kinematic_joints_.push_back(mjs_addFreeJoint(body));
    // Its inertia is all in the joint's armature, on which gravity does not pull.
    body->explicitinertial = true;
    body->mass = 1e-9;
    store(kIdentity.position, body->ipos);
    store(UbotVec3{1e-9, 1e-9, 1e-9}, body->inertia);
    return bodies_.size() - 1;
}

size_t Model::add_static(const Collider& collider, UbotPose pose) {
    mjsBody* body = add_body(world(), collider, kIdentity, false);
    store(pose.position, body->pos);
    store(pose.rotation, body->quat);
    return bodies_.size() - 1;
}

// Not mjs_setName, which searches all other names each time.
void Model::set_name(mjsElement* element, size_t number) {
    mjs_setString(mjs_getName(element), std::to_string(number).c_str());
}

mjsBody* Model::add_body(mjsBody* parent, const Collider& collider, UbotPose frame, bool own) {
    mjsBody* body = mjs_addBody(parent, nullptr);
    set_name(body->element, bodies_.size());
    bodies_.push_back({body, frame, 0, 0});
    for (const Shape& shape : collider.shapes) {
        add_geom(body, shape, compose(inverse(frame), shape.pose), collider.friction, own);
    }
    return body;
}

void Model::add_geom(mjsBody* body, const Shape& shape, UbotPose pose, double friction, bool own) {
    mjsGeom* geom = mjs_addGeom(body, nullptr);
    store(pose.position, geom->pos);
    store(pose.rotation, geom->quat);
    store(shape.size, geom->size);
    // Two geoms collide if either has an affinity, so scene bodies pass through each other.
    geom->conaffinity = own ? 1 : 0;
    // A pair takes the greater of both numbers. One dimension is a contact without friction.
    geom->condim = friction > 0.0 ? 3 : 1;
    geom->friction[0] = friction;
    geom->solref[0] = kContactSeconds;
    geom->solref[1] = kContactDamping;
    geom->type = geom_type(shape);
    if (geom->type == mjGEOM_MESH) {
        // What MuJoCo calls a mesh collides as the hull of its points.
        mjsMesh* hull = mjs_addMesh(spec_.get(), nullptr);
        mjs_setFloat(hull->uservert, shape.points.data(), int(shape.points.size()));
        hull->inertia = mjMESH_INERTIA_CONVEX;
        set_name(hull->element, hulls_);
        mjs_setString(geom->meshname, std::to_string(hulls_++).c_str());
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
        bodies_[number].id = mjs_getId(bodies_[number].spec->element);
        number_by_id_[size_t(bodies_[number].id)] = number;
    }
}

double* Model::position_of(size_t body) const {
    return data_->qpos + model_->jnt_qposadr[model_->body_jntadr[bodies_[body].id]];
}

double* Model::velocity_of(size_t body) const {
    return data_->qvel + model_->body_dofadr[bodies_[body].id];
}

// A free joint has its linear velocity in world axes, but its angular velocity in the body's.
void Model::set_motion(size_t body, const Motion& motion) {
    if (int mocap = model_->body_mocapid[bodies_[body].id]; mocap >= 0) {
        store(motion.pose.position, data_->mocap_pos + 3 * mocap);
        store(motion.pose.rotation, data_->mocap_quat + 4 * mocap);
        return;
    }
    double *position = position_of(body), *velocity = velocity_of(body);
    UbotQuat to_body = ubot_quat_inverse(motion.pose.rotation);
    store(motion.pose.position, position);
    store(motion.pose.rotation, position + 3);
    store(motion.linear_velocity, velocity);
    store(ubot_rotate(to_body, motion.angular_velocity), velocity + 3);
}

// From qpos, since xpos and the like are a step old after mj_step.
Motion Model::motion(size_t body) const {
    if (int mocap = model_->body_mocapid[bodies_[body].id]; mocap >= 0) {
        return {{load_vec3(data_->mocap_pos + 3 * mocap), load_quat(data_->mocap_quat + 4 * mocap)},
                {},
                {}};
    }
    const double *position = position_of(body), *velocity = velocity_of(body);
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
