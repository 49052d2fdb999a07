#include "options.h"

#include "input.h"

namespace {

// MuJoCo's contacts are springs, which need a short step. A longer one is split into these.
constexpr double kLongestSubstep = 0.002;

// The index of the setting's value among `names`.
std::optional<int> choice(UbotArray settings, const char* key,
                          std::initializer_list<const char*> names) {
    const char* value = ubot_setting(settings, key);
    if (!value) return std::nullopt;
    std::string listed;
    for (const char* const& name : names) {
        if (strcmp(name, value) == 0) return int(&name - names.begin());
        listed += (listed.empty() ? "" : ", ") + std::string(name);
    }
    throw ubot::Refusal(std::string("the setting ") + key + " is \"" + value +
                        "\", but must be one of " + listed);
}

std::optional<int> count(UbotArray settings, const char* key, int least) {
    std::optional<double> number = ubot::setting_number(settings, key, least, 1e5);
    if (!number) return std::nullopt;
    if (*number == std::floor(*number)) return int(*number);
    throw ubot::Refusal(std::string("the setting ") + key + " must be a whole number");
}

}  // namespace

Options::Options() {
    mj_defaultOption(&engine);
    engine.integrator = mjINT_IMPLICITFAST;
    engine.cone = mjCONE_ELLIPTIC;
    // A reset would put every body back at the origin without a word.
    engine.disableflags |= mjDSBL_AUTORESET;
    // The model has none.
    engine.disableflags |= mjDSBL_SENSOR;
}

Options::Options(const UbotWorldDesc& world) : Options() {
    UbotArray settings = world.settings;
    step_seconds = ubot::requested_step(world).value_or(step_seconds);
    substeps =
        count(settings, "substeps", 1).value_or(int(std::ceil(step_seconds / kLongestSubstep)));
    engine.timestep = step_seconds / substeps;
    store(ubot_right_handed_vector(world.gravity), engine.gravity);

    // Each list is in the order of MuJoCo's enum.
    if (auto chosen = choice(settings, "integrator",
                             {"euler", "rk4", "implicit", "implicitfast", "discrete"})) {
        engine.integrator = integrator_with_joints = *chosen;
    }
    engine.solver = choice(settings, "solver", {"pgs", "cg", "newton"}).value_or(engine.solver);
    engine.cone = choice(settings, "cone", {"pyramidal", "elliptic"}).value_or(engine.cone);
    engine.jacobian =
        choice(settings, "jacobian", {"dense", "sparse", "auto"}).value_or(engine.jacobian);
    engine.iterations = count(settings, "iterations", 1).value_or(engine.iterations);
    engine.ls_iterations = count(settings, "ls_iterations", 1).value_or(engine.ls_iterations);
    engine.noslip_iterations = count(settings, "noslip_iterations", 0).value_or(0);
    engine.tolerance =
        ubot::setting_number(settings, "tolerance", 0.0, 1.0).value_or(engine.tolerance);
    engine.impratio =
        ubot::setting_number(settings, "impratio", 1e-3, 1e6).value_or(engine.impratio);
    for (auto [key, flag] : {std::pair{"island", mjDSBL_ISLAND},
                             {"midphase", mjDSBL_MIDPHASE},
                             {"multiccd", mjDSBL_MULTICCD}}) {
        if (choice(settings, key, {"false", "true"}) == 0) engine.disableflags |= flag;
    }
    max_dofs = size_t(count(settings, "max_dofs", 6).value_or(int(max_dofs)));
    contact_seconds =
        ubot::setting_number(settings, "contact_seconds", 1e-6, 1.0).value_or(contact_seconds);
    contact_damping =
        ubot::setting_number(settings, "contact_damping", 0.01, 100.0).value_or(contact_damping);
    profile = count(settings, "profile", 1);
}
