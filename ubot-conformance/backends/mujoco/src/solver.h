// One world. It keeps the bodies itself and compiles a model of them at the first step after a
// change: to compile at every added body takes minutes for a thousand of them.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "model.h"
#include "patch.h"

// A UbotBodyRef that can be ordered: its kind, and its handle or scene id.
using BodyKey = std::pair<uint32_t, uint64_t>;
// The lesser key comes first.
using BodyPair = std::pair<BodyKey, BodyKey>;

// What changes of an own body.
struct OwnBodyState {
    Motion center;
    Motion origin;
    std::optional<Motion> origin_a_step_ago;  // Empty until it has been stepped.
    UbotWrench wrench;
};

// What changes of an articulation, besides its links' states. Each has an element for each joint.
struct ArticulationState {
    std::vector<JointMotion> joints;
    std::vector<Drive> drives;
    std::vector<double> efforts;  // The drives', averaged over the last step.
};

struct Articulation {
    std::vector<UbotBodyHandle> links;
    std::vector<Joint> joints;
    bool fixed_base;
    bool self_collision;
    ArticulationState state;
};

struct UbotSnapshot {
    uint64_t solver;
    uint64_t generation;
    std::vector<OwnBodyState> bodies;
    std::vector<ArticulationState> articulations;
    std::vector<std::optional<Patches>> patches;
    std::set<BodyPair> disabled_pairs;
    // The model itself, since the solver may compile another before the restore.
    std::shared_ptr<Model> model;
    std::vector<double> model_state;
};

struct UbotSolver {
  public:
    UbotSolver(UbotVec3 gravity, double step_seconds);

    UbotBodyHandle add_body(const UbotBodyDesc& body);
    void remove_body(UbotBodyHandle handle);
    void update_scene(const UbotSceneUpdate& update, UbotSceneReport& report);
    double step_seconds() const { return step_seconds_; }
    void step(double end_time);
    // False if the body has none.
    bool state(UbotBodyHandle handle, UbotBodyState& state) const;

    // In extensions.cpp.
    void set_wrench(UbotBodyHandle handle, const UbotWrench& wrench);
    void set_body_state(UbotBodyHandle handle, const UbotBodyState& state);
    void cast_rays(UbotArray rays, UbotArray ignore, UbotRayHitSink& hits) const;
    void contacts(UbotContactSink& out) const;
    void set_pair_collides(UbotBodyHandle handle, UbotBodyRef other, bool collides);
    std::unique_ptr<UbotSnapshot> save() const;
    void restore(const UbotSnapshot& snapshot);

    // In articulations.cpp.
    UbotModelHandle add_model(const UbotModelDesc& desc, UbotBodyHandle* link_handles);
    void remove_model(UbotModelHandle handle);
    void set_drives(UbotModelHandle handle, UbotArray drives);
    void set_model_state(UbotModelHandle handle, const UbotModelState& state);
    bool joint_states(UbotModelHandle handle, UbotJointStateSink& out) const;
    UbotConstraintHandle add_constraint(const UbotConstraintDesc& desc);
    void remove_constraint(UbotConstraintHandle handle);

  private:
    using Components = std::set<std::optional<uint64_t>>;

    struct OwnBody {
        Collider collider;
        MassProperties mass;
        double radius;  // Of its bounding sphere about the centre of mass.
        OwnBodyState state;
        std::optional<UbotModelHandle> link_of;
        bool has_parent;
        size_t index;  // Its number in the model.
    };

    struct SceneBody {
        Collider collider;
        Motion motion;                            // At the start of the last step.
        UbotPose end_pose;                        // At its end.
        std::optional<UbotKinematicTrack> track;  // In the host's frame. Empty if it is static.
        std::optional<Patches> patches;           // Empty if the model holds it whole.
        std::optional<size_t> index;              // Its number in the model, if it is there.
    };

    struct Contact {
        BodyKey body;  // An own body.
        BodyKey other;
        UbotVec3 point;
        UbotVec3 normal;  // From `other` to `body`.
        UbotVec3 force;   // On `body`, averaged over the step.
    };

    OwnBody& own_body(UbotBodyHandle handle);
    void require_room_for(size_t bodies) const;
    UbotBodyHandle insert_body(Collider collider, const MassProperties& mass,
                               std::optional<UbotModelHandle> link_of);
    void erase_body(UbotBodyHandle handle);
    void add_scene_body(const UbotSceneBody& body, double sim_time, UbotSceneReport& report);
    void bodies_changed();
    void forget(BodyKey removed);
    Components bound_components() const;
    void move_kinematic_bodies(double end_time);
    void move_patches();
    void compile();
    void apply_wrenches();
    void read_motions();
    void gather_contacts();

    Articulation& articulation(UbotModelHandle handle);
    void place(Articulation& articulation, TreeState state);
    void update_links(const Articulation& articulation);
    void write_state(const Articulation& articulation);
    void begin_step(Articulation& articulation);
    void read_state(Articulation& articulation);
    void add_to_model(Model& model, const Articulation& articulation);
    void add_to_model(Model& model, const Constraint& constraint);

    UbotVec3 gravity_;
    double step_seconds_;
    int substeps_;
    uint64_t serial_;          // Unlike its address, no later solver has it.
    uint64_t generation_ = 0;  // Counts the bodies, scene bodies and constraints that came or went.
    // Ordered, so that the same calls give the same model (DET-1).
    std::map<UbotBodyHandle, OwnBody> bodies_;
    std::map<UbotSceneId, SceneBody> scene_;
    std::map<UbotModelHandle, Articulation> articulations_;
    std::map<UbotConstraintHandle, Constraint> constraints_;
    std::set<BodyPair> disabled_pairs_;
    std::map<ContactFeature, Contact> contacts_;  // Of the last step.
    UbotModelHandle next_model_ = 0;
    UbotConstraintHandle next_constraint_ = 0;
    std::shared_ptr<Model> model_;       // Empty after a change.
    std::vector<BodyKey> model_bodies_;  // By their number in the model.
};
