// MuJoCo as a backend: the table, and the border at which exceptions become statuses.
// Read on in solver.cpp (the contract), model.cpp (MuJoCo), input.cpp (checks and the mirror)
// and patch.cpp (large meshes).
#include "solver.h"

namespace {

// MuJoCo's own default.
constexpr double kDefaultStepSeconds = 0.002;

template <typename Call>
UbotStatus guarded(UbotError* error, Call call) noexcept {
    try {
        call();
        return UBOT_OK;
    } catch (const Refusal& refusal) {
        return ubot_fail(error, "%s", refusal.what());
    } catch (const std::exception& exception) {
        ubot_fail(error, "%s", exception.what());
        return UBOT_FAULT;
    }
}

UbotStatus create_solver(void*, const UbotWorldDesc* world, UbotSolver** solver, UbotError* error) {
    double step = kDefaultStepSeconds;
    UbotStatus status =
        ubot_setting_number(world->settings, "step_seconds", 1e-4, 100, &step, error);
    if (status != UBOT_OK) return status;
    return guarded(error, [&] { *solver = new UbotSolver(world->gravity, step); });
}

void destroy_solver(UbotSolver* solver) { delete solver; }

UbotStatus add_body(UbotSolver* solver, const UbotBodyDesc* body, UbotBodyHandle* handle,
                    UbotError* error) {
    return guarded(error, [&] { *handle = solver->add_body(*body); });
}

UbotStatus remove_body(UbotSolver* solver, UbotBodyHandle handle, UbotError* error) {
    return guarded(error, [&] { solver->remove_body(handle); });
}

double step_seconds(const UbotSolver* solver) { return solver->step_seconds(); }

UbotStatus step(UbotSolver* solver, const UbotStepInfo* step, UbotError* error) {
    return guarded(error, [&] { solver->step(step->end_time); });
}

UbotStatus body_state(const UbotSolver* solver, UbotBodyHandle handle, UbotBodyState* state,
                      UbotError*) {
    return solver->state(handle, *state) ? UBOT_OK : UBOT_NO_STATE;
}

UbotStatus update_scene(UbotSolver* solver, const UbotSceneUpdate* update, UbotSceneReport* report,
                        UbotError* error) {
    return guarded(error, [&] { solver->update_scene(*update, *report); });
}

UbotBackend make_backend() {
    take_over_mujoco_log();
    UbotBackend backend{};
    backend.struct_size = sizeof backend;
    backend.abi_version = UBOT_ABI_VERSION;
    backend.flags = UBOT_BACKEND_THREAD_SAFE;
    backend.name = "mujoco";
    backend.contract_major = 0;
    backend.contract_minor = 1;
    backend.capabilities = UBOT_CAP_RIGID_BODIES | UBOT_CAP_CONTACTS |
                           UBOT_CAP_STATIC_SCENE_GEOMETRY | UBOT_CAP_KINEMATIC_FOREIGN_BODIES |
                           UBOT_CAP_ACCELERATIONS | UBOT_CAP_DETERMINISTIC;
    backend.create_solver = create_solver;
    backend.destroy_solver = destroy_solver;
    backend.add_body = add_body;
    backend.remove_body = remove_body;
    backend.step_seconds = step_seconds;
    backend.step = step;
    backend.body_state = body_state;
    backend.update_scene = update_scene;
    return backend;
}

}  // namespace

const UbotBackend* ubot_physics_backend(uint32_t) {
    static const UbotBackend backend = make_backend();
    return &backend;
}
