// A backend whose bodies fly freely under gravity. Put your engine in the place of Body.
// Names such as CALL-3 are rules of the contract: `ubot-conformance explain CALL-3`.
#include "ubot_physics.hpp"

namespace {

class Body {
  public:
    // Give your engine the mass, the principal frame and the moments of ubot::mass_properties, and
    // do not let it compute its own from the shapes (UNIT-5). Each of ubot::shapes(desc) has its
    // local_pose in the frame of the body's origin.
    explicit Body(const UbotBodyDesc& desc) {
        UbotMassProperties mass = ubot::mass_properties(desc);
        frame_ = ubot::principal_frame(mass);
        moments_ = mass.principal_moments;
        // The host speaks of the body's origin, but it is the centre of mass that falls (UNIT-3).
        center_ = ubot::initial_motion(desc).of_frame(frame_);
    }

    void advance(UbotVec3 gravity, double seconds) {
        center_.pose.position += (center_.linear_velocity + gravity * (seconds / 2)) * seconds;
        center_.linear_velocity += gravity * seconds;

        // The angular momentum is constant. The body turns at the spin of the step's middle.
        UbotQuat& rotation = center_.pose.rotation;
        UbotVec3& spin = center_.angular_velocity;
        UbotVec3 momentum = scale_along(rotation, moments_, spin);
        UbotVec3 inverse{1 / moments_.x, 1 / moments_.y, 1 / moments_.z};
        UbotQuat middle = ubot_quat_turn(rotation, spin * (seconds / 2));
        rotation = ubot_quat_turn(rotation, scale_along(middle, inverse, momentum) * seconds);
        spin = scale_along(rotation, inverse, momentum);
    }

    ubot::Motion origin() const { return center_.of_frame(ubot::inverse(frame_)); }

  private:
    // R diag(factors) R^T v
    static UbotVec3 scale_along(UbotQuat axes, UbotVec3 factors, UbotVec3 v) {
        v = ubot_rotate(ubot_quat_inverse(axes), v);
        return ubot_rotate(axes, {factors.x * v.x, factors.y * v.y, factors.z * v.z});
    }

    UbotPose frame_;
    UbotVec3 moments_;
    ubot::Motion center_;
};

// To offer an extension, also derive from its class, such as ubot::BodyInputs. For the scene,
// override update_scene and keep a ubot::SceneTable. To refuse a call, throw ubot::Refusal.
class Solver final : public ubot::Solver {
  public:
    explicit Solver(const UbotWorldDesc& world)
        : gravity_(world.gravity), seconds_(ubot::requested_step(world).value_or(0.01)) {}

    UbotBodyHandle add_body(const UbotBodyDesc& desc) override {
        return bodies_.add(desc, [&](UbotBodyHandle) { return Body(desc); });
    }

    void remove_body(UbotBodyHandle handle) override { bodies_.remove(handle); }

    double step_seconds() const override { return seconds_; }

    // The step's end time never sets its length (CALL-5).
    void step(const UbotStepInfo&) override {
        for (auto [handle, body] : bodies_) body.advance(gravity_, seconds_);
        bodies_.record_step([](const Body& body) { return body.origin(); });
    }

    std::optional<ubot::BodyState> body_state(UbotBodyHandle handle) const override {
        return bodies_.state(handle);
    }

  private:
    UbotVec3 gravity_;
    double seconds_;
    ubot::BodyTable<Body> bodies_{seconds_};
};

}  // namespace

const UbotBackend* ubot_physics_backend(uint32_t) {
    // The suite checks what is declared here.
    ubot::BackendInfo info("{{name}}",
                           UBOT_CAP_RIGID_BODIES | UBOT_CAP_ACCELERATIONS | UBOT_CAP_DETERMINISTIC);
    // Remove this flag if your engine has globals: the host then makes one call at a time.
    info.flags = UBOT_BACKEND_THREAD_SAFE;
    return ubot::backend<Solver>(info);
}
