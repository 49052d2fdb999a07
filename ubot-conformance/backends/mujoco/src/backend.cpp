// MuJoCo as a backend. Read on in solver.cpp. ../README.md lists the other files.
#include "solver.h"

const UbotBackend* ubot_physics_backend(uint32_t) {
    take_over_mujoco_log();
    ubot::BackendInfo info(
        "mujoco", UBOT_CAP_RIGID_BODIES | UBOT_CAP_CONTACTS | UBOT_CAP_STATIC_SCENE_GEOMETRY |
                      UBOT_CAP_KINEMATIC_FOREIGN_BODIES | UBOT_CAP_ACCELERATIONS |
                      UBOT_CAP_DETERMINISTIC | UBOT_CAP_ARTICULATIONS |
                      UBOT_CAP_MAXIMAL_COORDINATE_JOINTS);
    info.flags = UBOT_BACKEND_THREAD_SAFE;
    info.contact_flags = UBOT_CONTACT_FORCES;
    info.model_flags = UBOT_MODELS_WIDE_RANGES | UBOT_MODELS_JOINT_FRICTION |
                       UBOT_MODELS_JOINT_ARMATURE | UBOT_MODELS_MIMIC | UBOT_MODELS_SELF_COLLISION;
    return ubot::backend<Solver>(info);
}
