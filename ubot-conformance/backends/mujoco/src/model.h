// All that speaks to MuJoCo: a model is described, compiled and then stepped.
#pragma once

#include <mujoco/mujoco.h>

#include <memory>

#include "input.h"

// A body's mass, in the principal axes that MuJoCo works in.
struct MassProperties {
    double mass;
    UbotPose frame;  // The centre of mass and the principal axes, in the body's frame.
    UbotVec3 moments;
};

// Asks MuJoCo about one body alone, so that a body that it cannot compile is refused now and does
// not fail the whole model later. Both throw a Refusal with MuJoCo's own message.
MassProperties weigh(const HandOver& body);
void try_out(const Collider& scene_body);

// A compiled model cannot get or lose a body, so the solver makes a new one after a change.
class Model {
  public:
    Model(UbotVec3 gravity, double timestep);

    // The first two give the index of the body's free joint. An own body's joint is at its
    // MassProperties::frame, and a kinematic body's at its origin.
    int add_own(const Collider& collider, const MassProperties& mass);
    int add_kinematic(const Collider& collider);
    void add_static(const Collider& collider, UbotPose pose);
    void compile();

    void set_motion(int joint, const Motion& motion);
    Motion motion(int joint) const;
    void step();

  private:
    friend MassProperties weigh(const HandOver& body);

    mjsBody* add_body(const Collider& collider, UbotPose shapes_frame, bool own);
    void add_geom(mjsBody* body, const Shape& shape, UbotPose pose, double friction, bool own);

    std::unique_ptr<mjSpec, decltype(&mj_deleteSpec)> spec_{mj_makeSpec(), mj_deleteSpec};
    std::unique_ptr<mjModel, decltype(&mj_deleteModel)> model_{nullptr, mj_deleteModel};
    std::unique_ptr<mjData, decltype(&mj_deleteData)> data_{nullptr, mj_deleteData};
    std::vector<mjsJoint*> kinematic_joints_;
    double greatest_inertia_ = 0.0;
    int joints_ = 0;
    int hulls_ = 0;
};

// MuJoCo ends the process at an error and writes warnings to a file. After this call an error
// throws, and Model::step finds the warnings.
void take_over_mujoco_log();
