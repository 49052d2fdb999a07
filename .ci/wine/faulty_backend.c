/* The frozen C backend, with a `step` that runs the statement FAULT. */
#include <stdlib.h>

#include "ubot_physics.h"

#define ubot_physics_backend sound_backend
#include "backend/backend.c"
#include "backend/center_of_mass.c"
#undef ubot_physics_backend

static UbotStatus faulty_step(UbotSolver *solver, const UbotStepInfo *info, UbotError *error) {
    FAULT;
    return step(solver, info, error);
}

__declspec(dllexport) const UbotBackend *ubot_physics_backend(uint32_t abi_version) {
    static UbotBackend backend;
    backend = *sound_backend(abi_version);
    backend.step = faulty_step;
    return &backend;
}
