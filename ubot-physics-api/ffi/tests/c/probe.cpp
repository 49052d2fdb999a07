// A backend that shows what the headers make of its input. It takes nothing: each refusal of legal
// input begins with "legal", and then has the mass properties.
#include "ubot_physics.hpp"

namespace {

[[noreturn]] void show(const UbotMassProperties& properties) {
    double numbers[20];
    static_assert(sizeof numbers == sizeof properties);
    memcpy(numbers, &properties, sizeof numbers);
    std::string text = "legal";
    for (double number : numbers) {
        char word[32];
        snprintf(word, sizeof word, " %.17g", number);
        text += word;
    }
    throw ubot::Refusal(text);
}

class Probe final : public ubot::Solver, public ubot::Models {
  public:
    explicit Probe(const UbotWorldDesc& world)
        : older_host_(ubot_setting(world.settings, "older_host")) {
        if (ubot_setting(world.settings, "throw")) throw std::out_of_range("in the constructor");
    }

  private:
    UbotBodyHandle add_body(const UbotBodyDesc& given) override {
        UbotBodyDesc body = given;
        if (older_host_) {
            body.struct_size = offsetof(UbotBodyDesc, mass_properties);
            memset(&body.mass_properties, 0xFF, sizeof body.mass_properties);
        }
        UbotMassProperties properties = ubot::mass_properties(body);
        if (!older_host_ && !body.mass_properties) throw std::logic_error("the host sent none");
        show(properties);
    }

    ubot::AddedModel add_model(const UbotModelDesc& model) override {
        UbotLink link = ubot::links(model)[0];
        if (!link.mass_properties) throw std::logic_error("the host sent none");
        if (older_host_) link.mass_properties = nullptr;
        show(ubot::mass_properties(link));
    }

    void remove_body(UbotBodyHandle) override { throw 7; }
    double step_seconds() const override { return 0.01; }
    void step(const UbotStepInfo&) override { throw std::runtime_error("100%s broken"); }
    std::optional<ubot::BodyState> body_state(UbotBodyHandle) const override {
        throw ubot::Refusal("reading cannot refuse");
    }
    void remove_model(UbotModelHandle) override {}
    void set_drives(UbotModelHandle, ubot::Range<UbotDrive>) override {}
    void set_model_state(UbotModelHandle, const UbotModelState&) override {}
    bool joint_states(UbotModelHandle, ubot::JointStateSink&) const override { return true; }

    bool older_host_;
};

}  // namespace

const UbotBackend* ubot_physics_backend(uint32_t) {
    ubot::BackendInfo info("probe", UBOT_CAP_RIGID_BODIES);
    info.own_extension = [](const char* name) -> const void* {
        static const auto step_seconds = +[](UbotSolver* solver) {
            return static_cast<ubot::Solver&>(ubot::solver_cast<Probe>(solver)).step_seconds();
        };
        return strcmp(name, "probe.step_seconds") == 0 ? &step_seconds : nullptr;
    };
    return ubot::backend<Probe>(info);
}
