// One world. It keeps the bodies itself and compiles a model of them at the first step after a
// change: to compile at every added body takes minutes for a thousand of them.
#pragma once

#include <map>
#include <optional>

#include "model.h"
#include "patch.h"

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

  private:
    struct OwnBody {
        Collider collider;
        MassProperties mass;
        double radius;  // Of a sphere about its centre of mass that holds it.
        Motion center;
        Motion origin;
        std::optional<Motion> origin_a_step_ago;  // Empty until it has been stepped.
        int joint;
    };

    struct SceneBody {
        Collider collider;
        Motion motion;                            // At the start of the step.
        std::optional<UbotKinematicTrack> track;  // In the host's frame. Empty if it is static.
        std::optional<Patches> patches;           // Empty if the model holds it whole.
        std::optional<int> joint;
    };

    void add_scene_body(const UbotSceneBody& body, double sim_time, UbotSceneReport& report);
    void move_kinematic_bodies(double end_time);
    void move_patches();
    void compile();

    UbotVec3 gravity_;
    double step_seconds_;
    int substeps_;
    // Ordered, so that the same calls give the same model (DET-1).
    std::map<UbotBodyHandle, OwnBody> bodies_;
    std::map<UbotSceneId, SceneBody> scene_;
    UbotBodyHandle next_handle_ = 0;
    std::unique_ptr<Model> model_;  // Empty after a change.
};
