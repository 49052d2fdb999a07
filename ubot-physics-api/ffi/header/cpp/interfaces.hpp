// ---- The classes to derive from. ----

namespace ubot {

// Names the scene bodies that are not simulated as given (SCENE-10).
class SceneReport {
  public:
    explicit SceneReport(UbotSceneReport& report) : report_(report) {}
    // The body is left out.
    void skip(UbotSceneId id, const std::string& why) { report_.skip(&report_, id, why.c_str()); }
    // The body collides, but not exactly as given.
    void approximate(UbotSceneId id, const std::string& why) {
        report_.approximate(&report_, id, why.c_str());
    }

  private:
    UbotSceneReport& report_;
};

// One world's simulation. It is constructed from a `const UbotWorldDesc&`, and is never copied or
// moved. UbotBackend gives each method's duties.
class Solver {
  public:
    Solver() = default;
    Solver(const Solver&) = delete;
    Solver& operator=(const Solver&) = delete;
    virtual ~Solver() = default;

    virtual UbotBodyHandle add_body(const UbotBodyDesc& body) = 0;
    virtual void remove_body(UbotBodyHandle body) = 0;
    // Asked once, after the constructor.
    virtual double step_seconds() const = 0;
    virtual void step(const UbotStepInfo& step) = 0;
    // Empty before the first step, and for a handle of no live body (CALL-3).
    virtual std::optional<BodyState> body_state(UbotBodyHandle body) const = 0;
    // Override it if you declare one of the two scene capabilities.
    virtual void update_scene(const UbotSceneUpdate& update, SceneReport& report) {
        for (const UbotSceneBody& body : added(update)) {
            report.skip(body.id, "the backend does not override update_scene");
        }
    }
};

// Each class below is an extension, which a solver offers by deriving from it in public. The C
// table of the same name gives the duties. Throw a Refusal for a handle that you do not know.

class BodyInputs {
  public:
    virtual ~BodyInputs() = default;
    virtual void set_wrench(UbotBodyHandle body, const UbotWrench& wrench) = 0;
    virtual void set_body_state(UbotBodyHandle body, const Motion& origin) = 0;
};

class RayHitSink {
  public:
    explicit RayHitSink(UbotRayHitSink& sink) : sink_(sink) {}
    // Reports the nearest hit of the ray at `index`. A ray with no call has missed.
    void add(size_t index, UbotBodyRef body, double distance, UbotVec3 normal) {
        UbotRayHit hit{sizeof hit, body, distance, normal};
        sink_.add(&sink_, index, &hit);
    }

  private:
    UbotRayHitSink& sink_;
};

class Rays {
  public:
    virtual ~Rays() = default;
    virtual void cast_rays(Range<UbotRay> rays, Range<UbotBodyHandle> ignore, RayHitSink& hits) = 0;
};

class ContactSink {
  public:
    explicit ContactSink(UbotContactSink& sink) : sink_(sink) {}
    // The normal points from `other` to `body`, and the force acts on `body`.
    void add(UbotBodyHandle body, UbotBodyRef other, UbotVec3 point, UbotVec3 normal,
             std::optional<UbotVec3> force = {}) {
        UbotContact contact{sizeof contact, body,   force.has_value(),         other,
                            point,          normal, force.value_or(UbotVec3{})};
        sink_.add(&sink_, &contact);
    }

  private:
    UbotContactSink& sink_;
};

// Its flags are BackendInfo::contact_flags.
class ContactReports {
  public:
    virtual ~ContactReports() = default;
    virtual void contacts(ContactSink& out) = 0;
};

class PairFilter {
  public:
    virtual ~PairFilter() = default;
    virtual void set_pair_collides(UbotBodyHandle body, UbotBodyRef other, bool collides) = 0;
};

// `restore` gets only what this solver has saved since a body, model, constraint or scene body
// last came or went: the wrapper refuses the rest (SNAPSHOT-2). A snapshot may outlive its solver.
class Snapshots {
  public:
    virtual ~Snapshots() = default;
    virtual std::any save() = 0;
    virtual void restore(const std::any& snapshot) = 0;
};

struct AddedModel {
    UbotModelHandle handle = 0;
    std::vector<UbotBodyHandle> links = {};  // In the model's order.
};

class JointStateSink {
  public:
    explicit JointStateSink(UbotJointStateSink& sink) : sink_(sink) {}
    // Reports the next joint, in the model's order.
    void add(double position, double velocity, std::optional<double> effort = {}) {
        UbotJointState state{sizeof state, position, velocity, effort.has_value(),
                             effort.value_or(0.0)};
        sink_.add(&sink_, &state);
    }

  private:
    UbotJointStateSink& sink_;
};

// Its flags are BackendInfo::model_flags. The wrapper passes only the handles of live models, and
// drives and states that have one item for each joint.
class Models {
  public:
    virtual ~Models() = default;
    virtual AddedModel add_model(const UbotModelDesc& model) = 0;
    virtual void remove_model(UbotModelHandle model) = 0;
    virtual void set_drives(UbotModelHandle model, Range<UbotDrive> drives) = 0;
    virtual void set_model_state(UbotModelHandle model, const UbotModelState& state) = 0;
    // Returns false before the model's first step (JOINT-1).
    virtual bool joint_states(UbotModelHandle model, JointStateSink& out) const = 0;
};

class Constraints {
  public:
    virtual ~Constraints() = default;
    virtual UbotConstraintHandle add_constraint(const UbotConstraintDesc& constraint) = 0;
    virtual void remove_constraint(UbotConstraintHandle constraint) = 0;
};

}  // namespace ubot
