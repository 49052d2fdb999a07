// MuJoCo's model and data: a model is described, compiled and then stepped.
#pragma once

#include <mujoco/mujoco.h>

#include <array>
#include <memory>
#include <set>
#include <string>

#include "height_field.h"
#include "options.h"
#include "tree.h"

// Asks MuJoCo about one body alone, so that a body that it cannot compile is refused now and does
// not fail the whole model later. It throws a Refusal with MuJoCo's own message.
void try_out(const Collider& collider);

mjtGeom geom_type(const Shape& shape);
// The outward planes of a hull's faces, in the shape's frame.
std::vector<Plane> hull_faces(const Shape& hull);

// Follows a contact from substep to substep: its two geoms, and its index among their contacts.
using ContactFeature = std::array<int, 3>;

struct ModelContact {
    ContactFeature feature;
    size_t body, other;
    UbotVec3 point;
    UbotVec3 normal;  // From `other` to `body`.
    UbotVec3 force;   // On `body`.
};

// A frame on a body, relative to its origin, or else in the world.
struct Anchor {
    std::optional<size_t> body;
    UbotPose frame;
};

// Two geoms collide if the type of either shares a bit with the affinity of the other.
struct CollisionMask {
    int type, affinity;
};
constexpr CollisionMask kOwnMask{0x7FFFFFFF, 0x7FFFFFFF};
// Scene bodies pass through each other.
constexpr CollisionMask kSceneMask{1, 0};

// A compiled model cannot get or lose a body, so the solver makes a new one after a change.
// Bodies are numbered from 0, in the order in which they are added, and a joint by its child.
class Model {
  public:
    explicit Model(const Options& options);

    // A mask for bodies that collide with all but each other.
    CollisionMask new_group();

    // These return the body's number. The Motion of an own body or a link is that of its
    // MassProperties::frame, and a kinematic body's is that of its origin.
    size_t add_own(const Collider& collider, const MassProperties& mass, CollisionMask mask);
    size_t add_kinematic(const Collider& collider);
    size_t add_static(const Collider& collider, UbotPose pose);
    size_t add_height_field(const HeightField& field, double friction, UbotPose pose);
    size_t add_fixed_root(const Collider& collider, const MassProperties& mass, CollisionMask mask);
    size_t add_link(size_t parent, const UbotJoint& joint, const Collider& collider,
                    const MassProperties& mass, CollisionMask mask);

    void add_mimic(size_t follower, size_t leader, const UbotJoint& joint);
    void add_constraint(uint32_t kind, const Anchor& anchor, const Anchor& other);
    void exclude(size_t body, size_t other);
    void compile();

    // For a body that has no parent.
    void set_motion(size_t body, const Motion& motion);
    // For one that is also free.
    Motion motion(size_t body) const;
    // For a body that has a parent.
    void set_joint(size_t body, JointMotion motion);
    JointMotion joint(size_t body) const;
    void set_drive(size_t body, const Drive& drive);
    double drive_effort(size_t body) const;
    // The force acts at the centre of mass. Both parts are in world axes.
    void set_wrench(size_t body, UbotVec3 force, UbotVec3 torque);
    void step();
    // Those that carried a load in the last step.
    std::vector<ModelContact> contacts() const;

    // All that the next step depends on but the drives. The solver's warm start is included.
    std::vector<double> state() const;
    void set_state(const std::vector<double>& state);

  private:
    friend std::vector<Plane> hull_faces(const Shape& hull);

    struct Body {
        mjsBody* spec;
        UbotPose frame;  // MuJoCo's frame of the body, relative to the contract's origin.
        int id;          // In the compiled model, which orders bodies depth first.
        int actuator;
        double *position, *velocity;  // Its joint's part of qpos and of qvel.
    };

    static void set_name(mjsElement* element, size_t number);
    mjsBody* world() { return mjs_findBody(spec_.get(), "world"); }
    mjsBody* add_body(mjsBody* parent, const Collider& collider, UbotPose frame,
                      CollisionMask mask);
    mjsGeom* add_geom(mjsBody* body, UbotPose pose, double friction, CollisionMask mask);
    void set_shape(mjsGeom* geom, const Shape& shape);
    void set_mass(mjsBody* body, const MassProperties& mass);
    size_t add_site(const Anchor& anchor, double along_z);
    mjsEquality* add_equality(mjtEq type, mjtObj objects, size_t first, size_t second);

    Options options_;
    std::unique_ptr<mjSpec, decltype(&mj_deleteSpec)> spec_{mj_makeSpec(), mj_deleteSpec};
    std::unique_ptr<mjModel, decltype(&mj_deleteModel)> model_{nullptr, mj_deleteModel};
    std::unique_ptr<mjData, decltype(&mj_deleteData)> data_{nullptr, mj_deleteData};
    std::vector<Body> bodies_;
    std::vector<size_t> number_by_id_;
    std::set<std::pair<size_t, size_t>> excluded_;
    std::vector<mjsJoint*> kinematic_joints_;
    double greatest_inertia_ = 0.0;
    unsigned next_group_ = 0x7FFF;
    size_t assets_ = 0;
    size_t sites_ = 0;
    int actuators_ = 0;
};

// MuJoCo ends the process at an error and writes warnings to a file. After this call an error
// throws, and Model::step finds the warnings.
void take_over_mujoco_log();
