// One world. It keeps the bodies itself and compiles a model of them at the first step after a
// change: to compile at every added body takes minutes for a thousand of them.
#pragma once

#include <set>

#include "model.h"
#include "patch.h"
#include "profile.h"

// What changes of an articulation. Each vector has an element for each joint.
struct ArticulationState {
    TreeState now, before;  // At the end and at the start of the last step.
    std::vector<Drive> drives;
    std::vector<double> efforts;  // The drives', averaged over the last step.
};

// A model of the contract. A Model is MuJoCo's whole world.
struct Articulation {
    std::vector<UbotBodyHandle> links;
    std::vector<UbotJoint> joints;
    bool fixed_base;
    bool self_collision;
    ArticulationState state;
    UbotPose root_origin;  // In the frame of the root's centre of mass.
    size_t root_index;     // The root's number in the model. The other links follow it.
    // The motions of the links' origins, computed when they are first read. Empty until then.
    mutable std::vector<Motion> links_now, links_before;

    const Motion& link_now(size_t link) const;
    const Motion& link_before(size_t link) const;
    void state_changed() { links_now.clear(), links_before.clear(); }
};

class Solver final : public ubot::Solver,
                     public ubot::BodyInputs,
                     public ubot::Rays,
                     public ubot::ContactReports,
                     public ubot::PairFilter,
                     public ubot::Snapshots,
                     public ubot::Models,
                     public ubot::Constraints {
  public:
    explicit Solver(const UbotWorldDesc& world);

    UbotBodyHandle add_body(const UbotBodyDesc& body) override;
    void remove_body(UbotBodyHandle handle) override;
    void update_scene(const UbotSceneUpdate& update, ubot::SceneReport& report) override;
    double step_seconds() const override { return options_.step_seconds; }
    void step(const UbotStepInfo& step) override;
    std::optional<ubot::BodyState> body_state(UbotBodyHandle handle) const override;

    // In extensions.cpp.
    void set_wrench(UbotBodyHandle handle, const UbotWrench& wrench) override;
    void set_body_state(UbotBodyHandle handle, const Motion& origin) override;
    void cast_rays(ubot::Range<UbotRay> rays, ubot::Range<UbotBodyHandle> ignore,
                   ubot::RayHitSink& hits) override;
    void contacts(ubot::ContactSink& out) override;
    void set_pair_collides(UbotBodyHandle handle, UbotBodyRef other, bool collides) override;
    std::any save() override;
    void restore(const std::any& snapshot) override;

    // In articulations.cpp.
    ubot::AddedModel add_model(const UbotModelDesc& desc) override;
    void remove_model(UbotModelHandle handle) override;
    void set_drives(UbotModelHandle handle, ubot::Range<UbotDrive> drives) override;
    void set_model_state(UbotModelHandle handle, const UbotModelState& state) override;
    bool joint_states(UbotModelHandle handle, ubot::JointStateSink& out) const override;
    UbotConstraintHandle add_constraint(const UbotConstraintDesc& desc) override;
    void remove_constraint(UbotConstraintHandle handle) override;

  private:
    using Components = std::set<std::optional<uint64_t>>;
    // The lesser comes first.
    using BodyPair = std::pair<UbotBodyRef, UbotBodyRef>;
    struct Snapshot;

    struct OwnBody {
        OwnBody(Collider shapes, const MassProperties& properties);
        // A fixed root counts like a free one.
        size_t dofs() const { return link == 0 ? 6 : 1; }

        const Articulation* link_of = nullptr;
        size_t link = 0;
        size_t index = 0;  // Its number in the model.
        Collider collider;
        MassProperties mass;
        UbotPose origin;  // In the frame of its centre of mass.
        double radius;    // Of its bounding sphere about the centre of mass.
    };

    struct SceneBody {
        Collider collider;
        bool is_kinematic;
        Motion motion;                     // At the start of the last step.
        UbotPose end_pose;                 // At its end.
        std::optional<HeightField> field;  // What the model may hold in place of the shapes.
        std::optional<size_t> index;       // Its number in the model, if it is there.
    };

    struct Contact {
        UbotBodyRef body;  // The lesser, and so an own body.
        UbotBodyRef other;
        UbotVec3 point;
        UbotVec3 normal;  // From `other` to `body`.
        UbotVec3 force;   // On `body`, averaged over the step.
    };

    void require_room_for(size_t dofs) const;
    void admit(const OwnBody& body);
    SceneBody add_scene_body(const UbotSceneBody& body, ubot::SceneReport& report);
    void discard_model();
    void forget(UbotBodyRef removed);
    Components bound_components() const;
    Motion origin_of(UbotBodyHandle handle) const;
    bool uses_field(const SceneBody& body) const;
    void move_patches();
    void compile();
    void substep();
    void apply_wrenches();
    void gather_contacts();

    void write_state(const Articulation& articulation);
    void write_drives(const Articulation& articulation);
    void read_state(Articulation& articulation);
    void add_to_model(Model& model, Articulation& articulation);
    void add_to_model(Model& model, const UbotConstraintDesc& constraint);

    Options options_;
    std::optional<Profile> profile_;
    // All are ordered, so that the same calls give the same model (DET-1). The table's motions and
    // wrenches are in the host's frame, and it has no motion of a link.
    ubot::BodyTable<OwnBody> bodies_{options_.step_seconds};
    ubot::SceneTable<SceneBody> scene_{options_.step_seconds};
    size_t dofs_ = 0;
    double largest_radius_ = 0.0;  // Of any own body so far.
    size_t kinematic_count_ = 0;
    std::map<UbotSceneId, Patches> patches_;  // Of the scene bodies that have many shapes.
    std::map<UbotModelHandle, Articulation> articulations_;
    std::map<UbotConstraintHandle, UbotConstraintDesc> constraints_;
    std::set<BodyPair> disabled_pairs_;
    std::map<ContactFeature, Contact> contacts_;  // Of the last step.
    bool contacts_pending_ = false;  // Those of the last substep are still only in the model.
    UbotModelHandle next_model_ = 0;
    UbotConstraintHandle next_constraint_ = 0;
    std::shared_ptr<Model> model_;           // Empty after a change.
    std::vector<UbotBodyRef> model_bodies_;  // By their number in the model.
    std::vector<const SceneBody*> model_kinematics_;
};
