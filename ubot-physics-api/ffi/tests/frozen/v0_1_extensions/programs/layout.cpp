// Every constant's value, and every field's offset and size, where a pointer has 8 bytes. Two fields
// that changed places would pass through the other programs unseen.
#include <string_view>

#include "ubot_physics.h"

#define FIELD(type, name, offset, size) \
    static_assert(offsetof(type, name) == offset && sizeof(type::name) == size)

static_assert(UBOT_ABI_VERSION == 1);
static_assert(UBOT_BACKEND_THREAD_SAFE == 1);
static_assert(UBOT_CAP_RIGID_BODIES == 1);
static_assert(UBOT_CAP_CONTACTS == 2);
static_assert(UBOT_CAP_STATIC_SCENE_GEOMETRY == 4);
static_assert(UBOT_CAP_KINEMATIC_FOREIGN_BODIES == 8);
static_assert(UBOT_CAP_ACCELERATIONS == 16);
static_assert(UBOT_CAP_DETERMINISTIC == 32);
static_assert(UBOT_CAP_ARTICULATIONS == 64);
static_assert(UBOT_CAP_MAXIMAL_COORDINATE_JOINTS == 128);
static_assert(UBOT_CAP_DIFFERENTIABLE == 256);
static_assert(UBOT_CAP_SOFT_BODIES == 512);
static_assert(UBOT_CAP_CLOTH == 1024);
static_assert(UBOT_CAP_PARTICLES == 2048);
static_assert(UBOT_SHAPE_SPHERE == 1);
static_assert(UBOT_SHAPE_BOX == 2);
static_assert(UBOT_SHAPE_CAPSULE == 3);
static_assert(UBOT_SHAPE_CONVEX == 4);
static_assert(UBOT_SHAPE_TRIANGLE_MESH == 5);
static_assert(UBOT_SHAPE_CYLINDER == 6);
static_assert(UBOT_SCENE_STATIC == 1);
static_assert(UBOT_SCENE_KINEMATIC == 2);
static_assert(UBOT_OK == 0);
static_assert(UBOT_ERROR == -1);
static_assert(UBOT_FAULT == -2);
static_assert(UBOT_NO_STATE == 2);
static_assert(UBOT_BODY_OWN == 1);
static_assert(UBOT_BODY_SCENE == 2);
static_assert(std::string_view(UBOT_EXT_BODY_INPUTS) == "ubot.body_inputs/1");
static_assert(std::string_view(UBOT_EXT_CONSTRAINTS) == "ubot.constraints/1");
static_assert(UBOT_CONSTRAINT_WELD == 1);
static_assert(UBOT_CONSTRAINT_BALL == 2);
static_assert(UBOT_CONSTRAINT_HINGE == 3);
static_assert(std::string_view(UBOT_EXT_CONTACT_REPORTS) == "ubot.contact_reports/1");
static_assert(UBOT_CONTACT_FORCES == 1);
static_assert(UBOT_JOINT_HINGE == 1);
static_assert(UBOT_JOINT_SLIDE == 2);
static_assert(UBOT_BASE_FIXED == 1);
static_assert(UBOT_BASE_FLOATING == 2);
static_assert(std::string_view(UBOT_EXT_MODELS) == "ubot.models/1");
static_assert(UBOT_MODELS_WIDE_RANGES == 1);
static_assert(UBOT_MODELS_JOINT_FRICTION == 2);
static_assert(UBOT_MODELS_JOINT_ARMATURE == 4);
static_assert(UBOT_MODELS_MIMIC == 8);
static_assert(UBOT_MODELS_SELF_COLLISION == 16);
static_assert(std::string_view(UBOT_EXT_PAIR_FILTER) == "ubot.pair_filter/1");
static_assert(std::string_view(UBOT_EXT_RAYS) == "ubot.rays/1");
static_assert(std::string_view(UBOT_EXT_SNAPSHOTS) == "ubot.snapshots/1");

static_assert(sizeof(UbotVec3) == 24);
FIELD(UbotVec3, x, 0, 8);
FIELD(UbotVec3, y, 8, 8);
FIELD(UbotVec3, z, 16, 8);

static_assert(sizeof(UbotArray) == 24);
FIELD(UbotArray, items, 0, 8);
FIELD(UbotArray, count, 8, 8);
FIELD(UbotArray, stride, 16, 8);

FIELD(UbotWorldDesc, struct_size, 0, 8);
FIELD(UbotWorldDesc, name, 8, 8);
FIELD(UbotWorldDesc, gravity, 16, 24);
FIELD(UbotWorldDesc, settings, 40, 24);

FIELD(UbotError, struct_size, 0, 8);
FIELD(UbotError, message, 8, 8);
FIELD(UbotError, capacity, 16, 8);

static_assert(sizeof(UbotQuat) == 32);
FIELD(UbotQuat, x, 0, 8);
FIELD(UbotQuat, y, 8, 8);
FIELD(UbotQuat, z, 16, 8);
FIELD(UbotQuat, w, 24, 8);

static_assert(sizeof(UbotTransform) == 80);
FIELD(UbotTransform, translation_cm, 0, 24);
FIELD(UbotTransform, rotation, 24, 32);
FIELD(UbotTransform, scale, 56, 24);

FIELD(UbotMaterial, struct_size, 0, 8);
FIELD(UbotMaterial, friction, 8, 8);
FIELD(UbotMaterial, restitution, 16, 8);

static_assert(sizeof(UbotInertia) == 96);
FIELD(UbotInertia, center_of_mass, 0, 24);
FIELD(UbotInertia, tensor, 24, 72);

static_assert(sizeof(UbotMassProperties) == 160);
FIELD(UbotMassProperties, mass, 0, 8);
FIELD(UbotMassProperties, inertia, 8, 96);
FIELD(UbotMassProperties, principal_axes, 104, 32);
FIELD(UbotMassProperties, principal_moments, 136, 24);

FIELD(UbotBodyDesc, struct_size, 0, 8);
FIELD(UbotBodyDesc, component, 8, 8);
FIELD(UbotBodyDesc, component_name, 16, 8);
FIELD(UbotBodyDesc, binding, 24, 8);
FIELD(UbotBodyDesc, name, 32, 8);
FIELD(UbotBodyDesc, transform, 40, 80);
FIELD(UbotBodyDesc, shapes, 120, 24);
FIELD(UbotBodyDesc, material, 144, 8);
FIELD(UbotBodyDesc, mass, 152, 8);
FIELD(UbotBodyDesc, inertia, 160, 8);
FIELD(UbotBodyDesc, linear_velocity, 168, 24);
FIELD(UbotBodyDesc, angular_velocity, 192, 24);
FIELD(UbotBodyDesc, settings, 216, 24);
FIELD(UbotBodyDesc, mass_properties, 240, 8);

FIELD(UbotStepInfo, struct_size, 0, 8);
FIELD(UbotStepInfo, end_time, 8, 8);

static_assert(sizeof(UbotPose) == 56);
FIELD(UbotPose, position, 0, 24);
FIELD(UbotPose, rotation, 24, 32);

FIELD(UbotBodyState, struct_size, 0, 8);
FIELD(UbotBodyState, pose, 8, 56);
FIELD(UbotBodyState, linear_velocity, 64, 24);
FIELD(UbotBodyState, angular_velocity, 88, 24);
FIELD(UbotBodyState, has_linear_acceleration, 112, 4);
FIELD(UbotBodyState, has_angular_acceleration, 116, 4);
FIELD(UbotBodyState, linear_acceleration, 120, 24);
FIELD(UbotBodyState, angular_acceleration, 144, 24);
FIELD(UbotBodyState, timestamp, 168, 8);
FIELD(UbotBodyState, source, 176, 8);

FIELD(UbotSceneUpdate, struct_size, 0, 8);
FIELD(UbotSceneUpdate, sim_time, 8, 8);
FIELD(UbotSceneUpdate, removed, 16, 24);
FIELD(UbotSceneUpdate, added, 40, 24);
FIELD(UbotSceneUpdate, kinematic_poses, 64, 24);

FIELD(UbotSceneReport, struct_size, 0, 8);
FIELD(UbotSceneReport, context, 8, 8);
FIELD(UbotSceneReport, skip, 16, 8);
FIELD(UbotSceneReport, approximate, 24, 8);

FIELD(UbotBackend, struct_size, 0, 8);
FIELD(UbotBackend, abi_version, 8, 4);
FIELD(UbotBackend, flags, 12, 4);
FIELD(UbotBackend, name, 16, 8);
FIELD(UbotBackend, contract_major, 24, 2);
FIELD(UbotBackend, contract_minor, 26, 2);
FIELD(UbotBackend, capabilities, 32, 8);
FIELD(UbotBackend, context, 40, 8);
FIELD(UbotBackend, create_solver, 48, 8);
FIELD(UbotBackend, destroy_solver, 56, 8);
FIELD(UbotBackend, add_body, 64, 8);
FIELD(UbotBackend, remove_body, 72, 8);
FIELD(UbotBackend, step_seconds, 80, 8);
FIELD(UbotBackend, step, 88, 8);
FIELD(UbotBackend, body_state, 96, 8);
FIELD(UbotBackend, update_scene, 104, 8);
FIELD(UbotBackend, get_extension, 112, 8);

static_assert(sizeof(UbotTriangle) == 12);
FIELD(UbotTriangle, a, 0, 4);
FIELD(UbotTriangle, b, 4, 4);
FIELD(UbotTriangle, c, 8, 4);

FIELD(UbotSetting, struct_size, 0, 8);
FIELD(UbotSetting, key, 8, 8);
FIELD(UbotSetting, value, 16, 8);

FIELD(UbotShape, struct_size, 0, 8);
FIELD(UbotShape, kind, 8, 4);
FIELD(UbotShape, local_pose, 16, 56);
FIELD(UbotShape, radius, 72, 8);
FIELD(UbotShape, half_segment, 80, 8);
FIELD(UbotShape, half_extents, 88, 24);
FIELD(UbotShape, points, 112, 24);
FIELD(UbotShape, triangles, 136, 24);

FIELD(UbotSceneBody, struct_size, 0, 8);
FIELD(UbotSceneBody, id, 8, 8);
FIELD(UbotSceneBody, component, 16, 8);
FIELD(UbotSceneBody, component_name, 24, 8);
FIELD(UbotSceneBody, kind, 32, 4);
FIELD(UbotSceneBody, pose, 40, 56);
FIELD(UbotSceneBody, shapes, 96, 24);
FIELD(UbotSceneBody, material, 120, 8);

FIELD(UbotKinematicPose, struct_size, 0, 8);
FIELD(UbotKinematicPose, id, 8, 8);
FIELD(UbotKinematicPose, teleported, 16, 4);
FIELD(UbotKinematicPose, pose, 24, 56);

static_assert(sizeof(UbotBodyRef) == 16);
FIELD(UbotBodyRef, kind, 0, 4);
FIELD(UbotBodyRef, handle, 4, 4);
FIELD(UbotBodyRef, scene_id, 8, 8);

static_assert(sizeof(UbotWrench) == 48);
FIELD(UbotWrench, force, 0, 24);
FIELD(UbotWrench, torque, 24, 24);

FIELD(UbotBodyInputs, struct_size, 0, 8);
FIELD(UbotBodyInputs, set_wrench, 8, 8);
FIELD(UbotBodyInputs, set_body_state, 16, 8);

FIELD(UbotConstraintDesc, struct_size, 0, 8);
FIELD(UbotConstraintDesc, kind, 8, 4);
FIELD(UbotConstraintDesc, body, 12, 4);
FIELD(UbotConstraintDesc, has_other, 16, 4);
FIELD(UbotConstraintDesc, other, 20, 4);
FIELD(UbotConstraintDesc, collide, 24, 4);
FIELD(UbotConstraintDesc, frame, 32, 56);
FIELD(UbotConstraintDesc, other_frame, 88, 56);

FIELD(UbotConstraints, struct_size, 0, 8);
FIELD(UbotConstraints, add_constraint, 8, 8);
FIELD(UbotConstraints, remove_constraint, 16, 8);

FIELD(UbotContact, struct_size, 0, 8);
FIELD(UbotContact, body, 8, 4);
FIELD(UbotContact, has_force, 12, 4);
FIELD(UbotContact, other, 16, 16);
FIELD(UbotContact, point, 32, 24);
FIELD(UbotContact, normal, 56, 24);
FIELD(UbotContact, force, 80, 24);

FIELD(UbotContactSink, struct_size, 0, 8);
FIELD(UbotContactSink, context, 8, 8);
FIELD(UbotContactSink, add, 16, 8);

FIELD(UbotContactReports, struct_size, 0, 8);
FIELD(UbotContactReports, flags, 8, 8);
FIELD(UbotContactReports, contacts, 16, 8);

FIELD(UbotLink, struct_size, 0, 8);
FIELD(UbotLink, name, 8, 8);
FIELD(UbotLink, shapes, 16, 24);
FIELD(UbotLink, material, 40, 8);
FIELD(UbotLink, mass, 48, 8);
FIELD(UbotLink, inertia, 56, 96);
FIELD(UbotLink, mass_properties, 152, 8);

FIELD(UbotJoint, struct_size, 0, 8);
FIELD(UbotJoint, name, 8, 8);
FIELD(UbotJoint, parent, 16, 8);
FIELD(UbotJoint, kind, 24, 4);
FIELD(UbotJoint, has_range, 28, 4);
FIELD(UbotJoint, has_max_effort, 32, 4);
FIELD(UbotJoint, has_mimic, 36, 4);
FIELD(UbotJoint, origin, 40, 56);
FIELD(UbotJoint, axis, 96, 24);
FIELD(UbotJoint, lower, 120, 8);
FIELD(UbotJoint, upper, 128, 8);
FIELD(UbotJoint, max_effort, 136, 8);
FIELD(UbotJoint, damping, 144, 8);
FIELD(UbotJoint, friction, 152, 8);
FIELD(UbotJoint, armature, 160, 8);
FIELD(UbotJoint, mimic_leader, 168, 8);
FIELD(UbotJoint, mimic_multiplier, 176, 8);
FIELD(UbotJoint, mimic_offset, 184, 8);

FIELD(UbotFrame, struct_size, 0, 8);
FIELD(UbotFrame, name, 8, 8);
FIELD(UbotFrame, link, 16, 8);
FIELD(UbotFrame, pose, 24, 56);

FIELD(UbotModelState, struct_size, 0, 8);
FIELD(UbotModelState, pose, 8, 56);
FIELD(UbotModelState, linear_velocity, 64, 24);
FIELD(UbotModelState, angular_velocity, 88, 24);
FIELD(UbotModelState, positions, 112, 24);
FIELD(UbotModelState, velocities, 136, 24);

FIELD(UbotModelDesc, struct_size, 0, 8);
FIELD(UbotModelDesc, name, 8, 8);
FIELD(UbotModelDesc, links, 16, 24);
FIELD(UbotModelDesc, joints, 40, 24);
FIELD(UbotModelDesc, frames, 64, 24);
FIELD(UbotModelDesc, self_collision, 88, 4);
FIELD(UbotModelDesc, base, 92, 4);
FIELD(UbotModelDesc, state, 96, 8);
FIELD(UbotModelDesc, settings, 104, 24);

FIELD(UbotDrive, struct_size, 0, 8);
FIELD(UbotDrive, effort, 8, 8);
FIELD(UbotDrive, position, 16, 8);
FIELD(UbotDrive, velocity, 24, 8);
FIELD(UbotDrive, stiffness, 32, 8);
FIELD(UbotDrive, damping, 40, 8);

FIELD(UbotJointState, struct_size, 0, 8);
FIELD(UbotJointState, position, 8, 8);
FIELD(UbotJointState, velocity, 16, 8);
FIELD(UbotJointState, has_effort, 24, 4);
FIELD(UbotJointState, effort, 32, 8);

FIELD(UbotJointStateSink, struct_size, 0, 8);
FIELD(UbotJointStateSink, context, 8, 8);
FIELD(UbotJointStateSink, count, 16, 8);
FIELD(UbotJointStateSink, add, 24, 8);

FIELD(UbotModels, struct_size, 0, 8);
FIELD(UbotModels, flags, 8, 8);
FIELD(UbotModels, add_model, 16, 8);
FIELD(UbotModels, remove_model, 24, 8);
FIELD(UbotModels, set_drives, 32, 8);
FIELD(UbotModels, set_model_state, 40, 8);
FIELD(UbotModels, joint_states, 48, 8);

FIELD(UbotPairFilter, struct_size, 0, 8);
FIELD(UbotPairFilter, set_pair_collides, 8, 8);

static_assert(sizeof(UbotRay) == 56);
FIELD(UbotRay, origin, 0, 24);
FIELD(UbotRay, direction, 24, 24);
FIELD(UbotRay, max_distance, 48, 8);

FIELD(UbotRayHit, struct_size, 0, 8);
FIELD(UbotRayHit, body, 8, 16);
FIELD(UbotRayHit, distance, 24, 8);
FIELD(UbotRayHit, normal, 32, 24);

FIELD(UbotRayHitSink, struct_size, 0, 8);
FIELD(UbotRayHitSink, context, 8, 8);
FIELD(UbotRayHitSink, add, 16, 8);

FIELD(UbotRays, struct_size, 0, 8);
FIELD(UbotRays, cast_rays, 8, 8);

FIELD(UbotSnapshots, struct_size, 0, 8);
FIELD(UbotSnapshots, save, 8, 8);
FIELD(UbotSnapshots, restore, 16, 8);
FIELD(UbotSnapshots, destroy_snapshot, 24, 8);
