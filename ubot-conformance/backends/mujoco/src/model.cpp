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

constexpr UbotPose kIdentity = {{0.0, 0.0, 0.0}, {0.0, 0.0, 0.0, 1.0}};

// MuJoCo has a quaternion's w first.
void store(UbotQuat q, double* out) { out[0] = q.w, out[1] = q.x, out[2] = q.y, out[3] = q.z; }
void store(UbotVec3 v, double* out) { out[0] = v.x, out[1] = v.y, out[2] = v.z; }
UbotQuat load_quat(const double* q) { return {q[1], q[2], q[3], q[0]}; }
UbotVec3 load_vec3(const double* v) { return {v[0], v[1], v[2]}; }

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

}  // namespace

void take_over_mujoco_log() {
    mju_setLogHandler([](const mjLogMessage* message) {
        if (message->level == mjLOG_ERROR) throw std::runtime_error(message->subject);
    });
}

MassProperties weigh(const HandOver& body) {
    Model alone({}, kContactSeconds);
    mjs_addFreeJoint(alone.add_body(body.collider, kIdentity, true));
    alone.compile();
    if (body.inertia) return diagonalise(body.mass, *body.inertia);
    // Body 0 is the world. MuJoCo gave every shape the same density, as UNIT-5 asks.
    const mjModel& model = *alone.model_;
    return {body.mass,
            {load_vec3(model.body_ipos + 3), load_quat(model.body_iquat + 4)},
            ubot_scale(load_vec3(model.body_inertia + 3), body.mass / model.body_mass[1])};
}

void try_out(const Collider& scene_body) {
    // Primitives always compile, and so do the pyramids of a mesh.
    Collider hulls{};
    std::copy_if(scene_body.shapes.begin(), scene_body.shapes.end(),
                 std::back_inserter(hulls.shapes),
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
        case UBOT_SHAPE_CAPSULE:
            return mjGEOM_CAPSULE;
        default:
            return mjGEOM_MESH;
    }
}

std::vector<Plane> hull_faces(const Shape& hull) {
    Collider collider{0, {hull}, 0.0};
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
    spec_->memory = kLeastMemory;
    mjOption& option = spec_->option;
    option.timestep = timestep;
    store(gravity, option.gravity);
    option.integrator = mjINT_IMPLICITFAST;
    option.cone = mjCONE_ELLIPTIC;
    // A reset would put every body back at the origin without a word.
    option.disableflags |= mjDSBL_AUTORESET;
}

int Model::add_own(const Collider& collider, const MassProperties& mass) {
    // MuJoCo integrates the joint's position, which moves in a straight line only at the centre.
    mjsBody* body = add_body(collider, inverse(mass.frame), true);
    mjs_addFreeJoint(body);
    body->explicitinertial = true;
    body->mass = mass.mass;
    store(kIdentity.position, body->ipos);
    // A flat plate is on the edge of the triangle inequality, and rounding must not tip it over.
    auto [a, b, c] = mass.moments;
    store(UbotVec3{std::min(a, b + c), std::min(b, a + c), std::min(c, a + b)}, body->inertia);
    greatest_inertia_ = std::max({greatest_inertia_, mass.mass, a, b, c});
    spec_->memory = std::min(spec_->memory + kMemoryPerOwnBody, kMostMemory);
    return joints_++;
}

int Model::add_kinematic(const Collider& collider) {
    mjsBody* body = add_body(collider, kIdentity, false);
    kinematic_joints_.push_back(mjs_addFreeJoint(body));
    // Its inertia is all in the joint's armature, on which gravity does not pull.
    body->explicitinertial = true;
    body->mass = 1e-9;
    store(kIdentity.position, body->ipos);
    store(UbotVec3{1e-9, 1e-9, 1e-9}, body->inertia);
    return joints_++;
}

void Model::add_static(const Collider& collider, UbotPose pose) {
    mjsBody* body = add_body(collider, kIdentity, false);
    store(pose.position, body->pos);
    store(pose.rotation, body->quat);
}

mjsBody* Model::add_body(const Collider& collider, UbotPose shapes_frame, bool own) {
    mjsBody* body = mjs_addBody(mjs_findBody(spec_.get(), "world"), nullptr);
    mjs_setString(mjs_getName(body->element), std::to_string(bodies_++).c_str());
    for (const Shape& shape : collider.shapes) {
        add_geom(body, shape, compose(shapes_frame, shape.pose), collider.friction, own);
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
        // Not mjs_setName, which searches all other names each time.
        std::string name = std::to_string(hulls_++);
        mjs_setString(mjs_getName(hull->element), name.c_str());
        mjs_setString(geom->meshname, name.c_str());
    }
}

void Model::exclude(size_t body, size_t other) {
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
    model_.reset(mj_compile(spec_.get(), nullptr));
    if (!model_) throw Refusal(std::string("MuJoCo: ") + mjs_getError(spec_.get()));
    data_.reset(mj_makeData(model_.get()));
}

// A free joint has its linear velocity in world axes, but its angular velocity in the body's.
void Model::set_motion(int joint, const Motion& motion) {
    double *position = data_->qpos + 7 * joint, *velocity = data_->qvel + 6 * joint;
    UbotQuat to_body = ubot_quat_inverse(motion.pose.rotation);
    store(motion.pose.position, position);
    store(motion.pose.rotation, position + 3);
    store(motion.linear_velocity, velocity);
    store(ubot_rotate(to_body, motion.angular_velocity), velocity + 3);
}

// From qpos, since xpos and the like are a step old after mj_step.
Motion Model::motion(int joint) const {
    const double *position = data_->qpos + 7 * joint, *velocity = data_->qvel + 6 * joint;
    UbotQuat rotation = load_quat(position + 3);
    return {{load_vec3(position), rotation},
            load_vec3(velocity),
            ubot_rotate(rotation, load_vec3(velocity + 3))};
}

void Model::set_wrench(int joint, UbotVec3 force, UbotVec3 torque) {
    double* applied = data_->xfrc_applied + 6 * model_->jnt_bodyid[joint];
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
        // Body 0 is the world.
        auto body = [&](int side) { return size_t(model_->geom_bodyid[contact.geom[side]] - 1); };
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
