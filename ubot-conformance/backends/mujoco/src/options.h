// The world's settings, as MuJoCo's options. ../README.md describes each.
#pragma once

#include <mujoco/mujoco.h>

#include "ubot_physics.hpp"

struct Options {
    Options();
    // Throws a Refusal for a value that is not legal.
    explicit Options(const UbotWorldDesc& world);

    mjOption engine;
    int integrator_with_joints = mjINT_DISCRETE;  // The only one with implicit stiffness (DRIVE-4).
    double step_seconds = 0.002;                  // MuJoCo's own default.
    int substeps = 1;
    // The first step after a change takes seconds at this many, and grows faster than they do.
    size_t max_dofs = 6 * 2048;
    // A contact's time constant, in seconds, and its damping ratio. At MuJoCo's 0.02 and 1, a ball
    // rebounds with a fifth of its speed, which is all that SCENE-7 allows.
    double contact_seconds = 0.008;
    double contact_damping = 3.0;
    std::optional<int> profile;
};
