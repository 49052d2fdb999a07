/* A backend whose bodies fly freely under gravity. Put your engine in its place.
 * Names such as CALL-3 are rules of the contract: `ubot-conformance explain CALL-3`. */
#include "ubot_physics.h"

typedef struct Body {
    int live, stepped;
    UbotVec3 local_center; /* The centre of mass in the body's frame. */
    UbotVec3 center, center_velocity;
    UbotQuat rotation;
    UbotVec3 angular_velocity;
} Body;

struct UbotSolver {
    UbotVec3 gravity;
    double step_seconds;
    Body *bodies; /* A handle is an index, so a removed body leaves its slot empty (CALL-2). */
    uint32_t slots;
};

static UbotStatus create_solver(void *context, const UbotWorldDesc *world, UbotSolver **solver,
                                UbotError *error) {
    (void)context;
    UbotSolver made = {.gravity = world->gravity, .step_seconds = 0.01};
    if (ubot_validate_world(world, error) != UBOT_OK) return UBOT_ERROR;
    UbotStatus status =
        ubot_setting_number(world->settings, "step_seconds", 1e-4, 100, &made.step_seconds, error);
    if (status != UBOT_OK) return status;
    *solver = malloc(sizeof made);
    if (*solver == NULL) return ubot_fail(error, "out of memory");
    **solver = made;
    return UBOT_OK;
}

static void destroy_solver(UbotSolver *solver) {
    free(solver->bodies);
    free(solver);
}

static UbotStatus add_body(UbotSolver *solver, const UbotBodyDesc *desc, UbotBodyHandle *handle,
                           UbotError *error) {
    if (ubot_validate_body(desc, error) != UBOT_OK) return UBOT_ERROR;
    /* Give your engine the mass, the centre of mass and the tensor, or its principal axes and
     * moments, and do not let it compute its own from the shapes (UNIT-5). */
    UbotMassProperties mass;
    if (ubot_body_mass_properties(desc, &mass, error) != UBOT_OK) return UBOT_ERROR;
    /* The hand-over transform is in centimetres, and all else in metres (UNIT-1). */
    UbotPose pose = ubot_transform_to_pose(desc->transform);
    Body body = {.live = 1, .rotation = pose.rotation, .angular_velocity = desc->angular_velocity};
    body.local_center = mass.inertia.center_of_mass;
    /* The host speaks of the body's origin, but it is the centre of mass that falls (UNIT-3). */
    UbotVec3 offset = ubot_rotate(pose.rotation, body.local_center);
    body.center = ubot_add(pose.position, offset);
    body.center_velocity = ubot_velocity_at(desc->linear_velocity, body.angular_velocity, offset);

    uint32_t slot = 0;
    while (slot < solver->slots && solver->bodies[slot].live) slot++;
    if (slot == solver->slots) {
        Body *grown = realloc(solver->bodies, (slot + (size_t)1) * sizeof body);
        if (grown == NULL) return ubot_fail(error, "out of memory");
        solver->bodies = grown;
        solver->slots++;
    }
    solver->bodies[slot] = body;
    *handle = slot;
    return UBOT_OK;
}

static UbotStatus remove_body(UbotSolver *solver, UbotBodyHandle handle, UbotError *error) {
    (void)error;
    if (handle < solver->slots) solver->bodies[handle] = (Body){.live = 0};
    return UBOT_OK;
}

static double step_seconds(const UbotSolver *solver) { return solver->step_seconds; }

static UbotStatus step(UbotSolver *solver, const UbotStepInfo *info, UbotError *error) {
    /* The end time in `info` never sets the step's length (CALL-5). */
    (void)info, (void)error;
    double seconds = solver->step_seconds;
    UbotVec3 half_gain = ubot_scale(solver->gravity, seconds / 2.0);
    for (uint32_t slot = 0; slot < solver->slots; slot++) {
        Body *body = &solver->bodies[slot];
        if (!body->live) continue;
        UbotVec3 mean_velocity = ubot_add(body->center_velocity, half_gain);
        body->center = ubot_add(body->center, ubot_scale(mean_velocity, seconds));
        body->center_velocity = ubot_add(mean_velocity, half_gain);
        /* The spin stays as it is: a lopsided body does not tumble, which PHYS-2 warns of. */
        body->rotation =
            ubot_quat_turn(body->rotation, ubot_scale(body->angular_velocity, seconds));
        body->stepped = 1;
    }
    return UBOT_OK;
}

static UbotStatus body_state(const UbotSolver *solver, UbotBodyHandle handle, UbotBodyState *state,
                             UbotError *error) {
    (void)error;
    /* No state for an unknown or removed body, nor before the first step (CALL-3). */
    if (handle >= solver->slots || !solver->bodies[handle].stepped) return UBOT_NO_STATE;
    const Body *body = &solver->bodies[handle];
    UbotVec3 offset = ubot_scale(ubot_rotate(body->rotation, body->local_center), -1.0);
    state->pose.position = ubot_add(body->center, offset);
    state->pose.rotation = body->rotation;
    state->linear_velocity =
        ubot_velocity_at(body->center_velocity, body->angular_velocity, offset);
    state->angular_velocity = body->angular_velocity;
    return UBOT_OK;
}

const UbotBackend *ubot_physics_backend(uint32_t abi_version) {
    (void)abi_version;
    static const UbotBackend backend = {
        .struct_size = sizeof(UbotBackend),
        .abi_version = UBOT_ABI_VERSION,
        /* Remove this flag if your engine has globals: the host then makes one call at a time. */
        .flags = UBOT_BACKEND_THREAD_SAFE,
        .name = "{{name}}",
        .contract_major = 0,
        .contract_minor = 1,
        /* The suite checks what is declared here. For the scene, also set .update_scene. */
        .capabilities = UBOT_CAP_RIGID_BODIES | UBOT_CAP_DETERMINISTIC,
        .create_solver = create_solver,
        .destroy_solver = destroy_solver,
        .add_body = add_body,
        .remove_body = remove_body,
        .step_seconds = step_seconds,
        .step = step,
        .body_state = body_state,
    };
    return &backend;
}
