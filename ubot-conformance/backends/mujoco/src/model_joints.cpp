// The part of Model that has joints, drives and equality constraints.
#include <algorithm>

#include "model.h"

namespace {

// The impedance of limits, dry friction and equalities. At MuJoCo's default, 0.9 to 0.95, they
// yield visibly under load. It allows no more than this.
constexpr double kImpedance = 0.9999;
// A hinge constraint is two ball joints on its axis, this far from its origin, in metres.
constexpr double kHingeHalfLength = 0.25;

// As stiff as is stable: critically damped, with a time constant of two steps.
void stiffen(double* solref, double* solimp, double timestep) {
    solref[0] = 2.0 * timestep;
    solref[1] = 1.0;
    solimp[0] = solimp[1] = kImpedance;
}

}  // namespace

size_t Model::add_fixed_root(const Collider& collider, const MassProperties& mass,
                             CollisionMask mask) {
    // A mocap body's pose is a part of the state, so set_model_state needs no new model.
    // With no affinity it passes through the scene and other fixed roots.
    add_body(world(), collider, mass.frame, {mask.type, 0})->mocap = true;
    return bodies_.size() - 1;
}

size_t Model::add_link(size_t parent, const UbotJoint& joint, const Collider& collider,
                       const MassProperties& mass, CollisionMask mask) {
    UbotPose pose = compose(inverse(bodies_[parent].frame), compose(joint.origin, mass.frame));
    mjsBody* body = add_body(bodies_[parent].spec, collider, mass.frame, mask);
    size_t index = bodies_.size() - 1;
    store(pose.position, body->pos);
    store(pose.rotation, body->quat);
    set_mass(body, mass);

    mjsJoint* added = mjs_addJoint(body, nullptr);
    set_name(added->element, index);
    added->type = joint.kind == UBOT_JOINT_HINGE ? mjJNT_HINGE : mjJNT_SLIDE;
    UbotPose origin = inverse(mass.frame);
    store(origin.position, added->pos);
    store(ubot_rotate(origin.rotation, joint.axis), added->axis);
    added->damping[0] = joint.damping;
    added->frictionloss = joint.friction;
    added->armature = joint.armature;
    stiffen(added->solref_friction, added->solimp_friction, spec_->option.timestep);
    stiffen(added->solref_limit, added->solimp_limit, spec_->option.timestep);
    if (joint.has_range) {
        added->limited = mjLIMITED_TRUE;
        // MuJoCo refuses an empty range.
        added->range[0] = joint.lower;
        added->range[1] = std::max(joint.upper, std::nextafter(joint.lower, HUGE_VAL));
    }

    mjsActuator* drive = mjs_addActuator(spec_.get(), nullptr);
    bodies_[index].actuator = actuators_++;
    drive->trntype = mjTRN_JOINT;
    mjs_setString(drive->target, std::to_string(index).c_str());
    drive->biastype = mjBIAS_AFFINE;
    if (joint.has_max_effort) {
        drive->forcelimited = mjLIMITED_TRUE;
        drive->forcerange[0] = -joint.max_effort;
        drive->forcerange[1] = joint.max_effort;
    }
    spec_->option.integrator = options_.integrator_with_joints;
    return index;
}

mjsEquality* Model::add_equality(mjtEq type, mjtObj objects, size_t first, size_t second) {
    mjsEquality* equality = mjs_addEquality(spec_.get(), nullptr);
    equality->type = type;
    equality->objtype = objects;
    mjs_setString(equality->name1, std::to_string(first).c_str());
    mjs_setString(equality->name2, std::to_string(second).c_str());
    stiffen(equality->solref, equality->solimp, spec_->option.timestep);
    return equality;
}

void Model::add_mimic(size_t follower, size_t leader, const UbotJoint& joint) {
    // The first five numbers are a polynomial in the leader's position.
    mjsEquality* equality = add_equality(mjEQ_JOINT, mjOBJ_JOINT, follower, leader);
    equality->data[0] = joint.mimic_offset;
    equality->data[1] = joint.mimic_multiplier;
}

size_t Model::add_site(const Anchor& anchor, double along_z) {
    UbotPose pose = compose(anchor.frame, {{0.0, 0.0, along_z}, identity_pose.rotation});
    if (anchor.body) pose = compose(inverse(bodies_[*anchor.body].frame), pose);
    mjsSite* site = mjs_addSite(anchor.body ? bodies_[*anchor.body].spec : world(), nullptr);
    store(pose.position, site->pos);
    store(pose.rotation, site->quat);
    set_name(site->element, sites_);
    return sites_++;
}

void Model::add_constraint(uint32_t kind, const Anchor& anchor, const Anchor& other) {
    auto join = [&](mjtEq type, double along_z) {
        size_t first = add_site(anchor, along_z), second = add_site(other, along_z);
        add_equality(type, mjOBJ_SITE, first, second);
    };
    if (kind == UBOT_CONSTRAINT_HINGE) {
        join(mjEQ_CONNECT, -kHingeHalfLength);
        join(mjEQ_CONNECT, kHingeHalfLength);
    } else {
        join(kind == UBOT_CONSTRAINT_WELD ? mjEQ_WELD : mjEQ_CONNECT, 0.0);
    }
}

void Model::set_joint(size_t body, JointMotion motion) {
    *bodies_[body].position = motion.position;
    *bodies_[body].velocity = motion.velocity;
}

JointMotion Model::joint(size_t body) const {
    return {*bodies_[body].position, *bodies_[body].velocity};
}

void Model::set_drive(size_t body, const Drive& drive) {
    double* bias = model_->actuator_biasprm + mjNBIAS * bodies_[body].actuator;
    bias[0] = drive.bias;
    bias[1] = -drive.stiffness;
    bias[2] = -drive.damping;
}

// MuJoCo reports the effort at the step's start. Below the cap, the discrete integrator applies
// that at its end.
double Model::drive_effort(size_t body) const {
    int actuator = bodies_[body].actuator;
    double at_start = data_->actuator_force[actuator];
    if (model_->opt.integrator != mjINT_DISCRETE) return at_start;
    bool limited = model_->actuator_forcelimited[actuator];
    if (limited && std::abs(at_start) >= model_->actuator_forcerange[2 * actuator + 1])
        return at_start;
    const double* bias = model_->actuator_biasprm + mjNBIAS * actuator;
    return bias[0] + bias[1] * *bodies_[body].position + bias[2] * *bodies_[body].velocity;
}
