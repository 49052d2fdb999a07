// MuJoCo's model and data: a model is described, compiled and then stepped.
#pragma once

#include <mujoco/mujoco.h>

#include <array>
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

mjtGeom geom_type(const Shape& shape);
// The outward planes of a hull's faces, in the shape's frame.
std::vector<Plane> hull_faces(const Shape& hull);

// Follows a contact from substep to substep: its two geoms, and its index among their contacts.
using ContactFeature = std::array<int, 3>;

struct ModelContact {
    ContactFeature feature;
    size_t body, other;  // Bodies are numbered from 0, in the order in which they were added.
    UbotVec3 point;
    UbotVec3 normal;  // From `other` to `body`.
    UbotVec3 force;   // On `body`.
};

// A compiled model cannot get or lose a body, so the solver makes a new one after a change.
class Model {
  public:
    Model(UbotVec3 gravity, double timestep);

    // The first two give the index of the body's free joint. An own body's joint is at its
    // MassProperties::frame, and a kinematic body's at its origin.
    int add_own(const Collider& collider, const MassProperties& mass);
    int add_kinematic(const Collider& collider);
    void add_static(const Collider& collider, UbotPose pose);
    // Bodies are numbered as in ModelContact.
    void exclude(size_t body, size_t other);
    void compile();

    void set_motion(int joint, const Motion& motion);
    Motion motion(int joint) const;
    // The force acts at the centre of mass. Both parts are in world axes.
    void set_wrench(int joint, UbotVec3 force, UbotVec3 torque);
    void step();
    // Those that carried a load in the last step.
    std::vector<ModelContact> contacts() const;

    // All that the next step depends on, the solver's warm start included.
    std::vector<double> state() const;
    void set_state(const std::vector<double>& state);

  private:
    friend MassProperties weigh(const HandOver& body);
    friend std::vector<Plane> hull_faces(const Shape& hull);

    mjsBody* add_body(const Collider& collider, UbotPose shapes_frame, bool own);
    void add_geom(mjsBody* body, const Shape& shape, UbotPose pose, double friction, bool own);

    std::unique_ptr<mjSpec, decltype(&mj_deleteSpec)> spec_{mj_makeSpec(), mj_deleteSpec};
    std::unique_ptr<mjModel, decltype(&mj_deleteModel)> model_{nullptr, mj_deleteModel};
    std::unique_ptr<mjData, decltype(&mj_deleteData)> data_{nullptr, mj_deleteData};
    std::vector<mjsJoint*> kinematic_joints_;
    double greatest_inertia_ = 0.0;
    int bodies_ = 0;
    int joints_ = 0;
    int hulls_ = 0;
};

// MuJoCo ends the process at an error and writes warnings to a file. After this call an error
// throws, and Model::step finds the warnings.
void take_over_mujoco_log();
