/* The C template with one mistake at the border, chosen by a macro. An ordinary host runs the
 * first three without a symptom, most of the time. */
#include "ubot_physics.h"

#define ubot_physics_backend correct_backend
#include "backend.c"
#undef ubot_physics_backend

#ifdef IGNORES_STRIDE
/* Takes the shapes for a plain C array. */
static UbotStatus add_body_packed(UbotSolver *solver, const UbotBodyDesc *desc,
                                  UbotBodyHandle *handle, UbotError *error) {
    UbotBodyDesc packed = *desc;
    packed.shapes.stride = sizeof(UbotShape);
    return add_body(solver, &packed, handle, error);
}
#endif

#ifdef KEEPS_ARGUMENTS
/* Reads the hand-over spin at the next step, through a pointer into the argument. */
static __thread struct {
    UbotSolver *solver;
    UbotBodyHandle handle;
    const UbotVec3 *spin;
} pending;

static UbotStatus add_body_lazily(UbotSolver *solver, const UbotBodyDesc *desc,
                                  UbotBodyHandle *handle, UbotError *error) {
    UbotStatus status = add_body(solver, desc, handle, error);
    if (status == UBOT_OK) {
        pending.solver = solver;
        pending.handle = *handle;
        pending.spin = &desc->angular_velocity;
    }
    return status;
}

static UbotStatus step_lazily(UbotSolver *solver, const UbotStepInfo *info, UbotError *error) {
    if (pending.solver == solver) {
        solver->bodies[pending.handle].angular_velocity = *pending.spin;
        pending.solver = NULL;
    }
    return step(solver, info, error);
}

static void destroy_lazy_solver(UbotSolver *solver) {
    if (pending.solver == solver) pending.solver = NULL;
    destroy_solver(solver);
}
#endif

#ifdef ASSIGNS_STATE
static UbotStatus assign_state(const UbotSolver *solver, UbotBodyHandle handle,
                               UbotBodyState *state, UbotError *error) {
    UbotBodyState whole = {.struct_size = sizeof whole};
    UbotStatus status = body_state(solver, handle, &whole, error);
    *state = whole;
    return status;
}
#endif

#ifdef THROWS
/* In throws.cpp. */
UbotStatus throwing_step(UbotSolver *solver, const UbotStepInfo *info, UbotError *error);
#endif

const UbotBackend *ubot_physics_backend(uint32_t abi_version) {
    static UbotBackend backend;
    backend = *correct_backend(abi_version);
    backend.name = "mistaken";
#ifdef IGNORES_STRIDE
    backend.add_body = add_body_packed;
#endif
#ifdef KEEPS_ARGUMENTS
    backend.add_body = add_body_lazily;
    backend.step = step_lazily;
    backend.destroy_solver = destroy_lazy_solver;
#endif
#ifdef ASSIGNS_STATE
    backend.body_state = assign_state;
#endif
#ifdef THROWS
    backend.step = throwing_step;
#endif
    return &backend;
}
