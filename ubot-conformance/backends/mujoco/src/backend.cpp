// MuJoCo as a backend: the table, and the border at which exceptions become statuses.
// Read on in solver.cpp. docs/c-backends.md lists the other files.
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

UbotStatus set_wrench(UbotSolver* solver, UbotBodyHandle body, const UbotWrench* wrench,
                      UbotError* error) {
    return guarded(error, [&] { solver->set_wrench(body, *wrench); });
}

UbotStatus set_body_state(UbotSolver* solver, UbotBodyHandle body, const UbotBodyState* state,
                          UbotError* error) {
    return guarded(error, [&] { solver->set_body_state(body, *state); });
}

UbotStatus cast_rays(UbotSolver* solver, UbotArray rays, UbotArray ignore, UbotRayHitSink* hits,
                     UbotError* error) {
    return guarded(error, [&] { solver->cast_rays(rays, ignore, *hits); });
}

UbotStatus contacts(UbotSolver* solver, UbotContactSink* out, UbotError* error) {
    return guarded(error, [&] { solver->contacts(*out); });
}

UbotStatus set_pair_collides(UbotSolver* solver, UbotBodyHandle body, const UbotBodyRef* other,
                             uint32_t collides, UbotError* error) {
    return guarded(error, [&] { solver->set_pair_collides(body, *other, collides != 0); });
}

UbotStatus save(UbotSolver* solver, UbotSnapshot** snapshot, UbotError* error) {
    return guarded(error, [&] { *snapshot = solver->save().release(); });
}

UbotStatus restore(UbotSolver* solver, const UbotSnapshot* snapshot, UbotError* error) {
    return guarded(error, [&] { solver->restore(*snapshot); });
}

void destroy_snapshot(UbotSnapshot* snapshot) { delete snapshot; }

UbotStatus add_model(UbotSolver* solver, const UbotModelDesc* model, UbotModelHandle* handle,
                     UbotBodyHandle* links, UbotError* error) {
    return guarded(error, [&] { *handle = solver->add_model(*model, links); });
}

UbotStatus remove_model(UbotSolver* solver, UbotModelHandle model, UbotError* error) {
    return guarded(error, [&] { solver->remove_model(model); });
}

UbotStatus set_drives(UbotSolver* solver, UbotModelHandle model, UbotArray drives,
                      UbotError* error) {
    return guarded(error, [&] { solver->set_drives(model, drives); });
}

UbotStatus set_model_state(UbotSolver* solver, UbotModelHandle model, const UbotModelState* state,
                           UbotError* error) {
    return guarded(error, [&] { solver->set_model_state(model, *state); });
}

UbotStatus joint_states(const UbotSolver* solver, UbotModelHandle model, UbotJointStateSink* out,
                        UbotError*) {
    return solver->joint_states(model, *out) ? UBOT_OK : UBOT_NO_STATE;
}

UbotStatus add_constraint(UbotSolver* solver, const UbotConstraintDesc* constraint,
                          UbotConstraintHandle* handle, UbotError* error) {
    return guarded(error, [&] { *handle = solver->add_constraint(*constraint); });
}

UbotStatus remove_constraint(UbotSolver* solver, UbotConstraintHandle constraint,
                             UbotError* error) {
    return guarded(error, [&] { solver->remove_constraint(constraint); });
}

const void* get_extension(void*, const char* name) {
    static const UbotBodyInputs inputs{sizeof inputs, set_wrench, set_body_state};
    static const UbotRays rays{sizeof rays, cast_rays};
    static const UbotContactReports reports{sizeof reports, UBOT_CONTACT_FORCES, contacts};
    static const UbotPairFilter filter{sizeof filter, set_pair_collides};
    static const UbotSnapshots snapshots{sizeof snapshots, save, restore, destroy_snapshot};
    constexpr uint64_t flags = UBOT_MODELS_WIDE_RANGES | UBOT_MODELS_JOINT_FRICTION |
                               UBOT_MODELS_JOINT_ARMATURE | UBOT_MODELS_MIMIC |
                               UBOT_MODELS_SELF_COLLISION;
    static const UbotModels models{sizeof models, flags,           add_model,   remove_model,
                                   set_drives,    set_model_state, joint_states};
    static const UbotConstraints constraints{sizeof constraints, add_constraint, remove_constraint};
    if (strcmp(name, UBOT_EXT_BODY_INPUTS) == 0) return &inputs;
    if (strcmp(name, UBOT_EXT_RAYS) == 0) return &rays;
    if (strcmp(name, UBOT_EXT_CONTACT_REPORTS) == 0) return &reports;
    if (strcmp(name, UBOT_EXT_PAIR_FILTER) == 0) return &filter;
    if (strcmp(name, UBOT_EXT_SNAPSHOTS) == 0) return &snapshots;
    if (strcmp(name, UBOT_EXT_MODELS) == 0) return &models;
    if (strcmp(name, UBOT_EXT_CONSTRAINTS) == 0) return &constraints;
    return nullptr;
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
                           UBOT_CAP_ACCELERATIONS | UBOT_CAP_DETERMINISTIC |
                           UBOT_CAP_ARTICULATIONS | UBOT_CAP_MAXIMAL_COORDINATE_JOINTS;
    backend.create_solver = create_solver;
    backend.destroy_solver = destroy_solver;
    backend.add_body = add_body;
    backend.remove_body = remove_body;
    backend.step_seconds = step_seconds;
    backend.step = step;
    backend.body_state = body_state;
    backend.update_scene = update_scene;
    backend.get_extension = get_extension;
    return backend;
}

}  // namespace

const UbotBackend* ubot_physics_backend(uint32_t) {
    static const UbotBackend backend = make_backend();
    return &backend;
}
