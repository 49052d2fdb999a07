/* A C backend that offers every extension, over the library that UBOT_INNER_BACKEND names. It
 * validates the input and rebuilds the output with its own header's structs. */
#include <dlfcn.h>

#include "ubot_physics.h"

#define TRY(status) \
    if ((status) != UBOT_OK) return UBOT_ERROR

static const UbotBackend *inner;
static const UbotBodyInputs *inner_inputs;
static const UbotRays *inner_rays;
static const UbotContactReports *inner_reports;
static const UbotPairFilter *inner_filter;
static const UbotSnapshots *inner_snapshots;
static const UbotModels *inner_models;
static const UbotConstraints *inner_constraints;

static UbotStatus create_solver(void *context, const UbotWorldDesc *world, UbotSolver **solver,
                                UbotError *error) {
    (void)context;
    TRY(ubot_validate_world(world, error));
    return inner->create_solver(inner->context, world, solver, error);
}

/* The host's mass properties reach the inner backend as a given inertia. */
static UbotStatus add_body(UbotSolver *solver, const UbotBodyDesc *given, UbotBodyHandle *handle,
                           UbotError *error) {
    UbotMassProperties mass;
    TRY(ubot_validate_body(given, error));
    TRY(ubot_body_mass_properties(given, &mass, error));
    UbotBodyDesc body = *given;
    body.struct_size = sizeof body;
    body.mass = mass.mass;
    body.inertia = &mass.inertia;
    return inner->add_body(solver, &body, handle, error);
}

static UbotStatus set_wrench(UbotSolver *solver, UbotBodyHandle body, const UbotWrench *given,
                             UbotError *error) {
    TRY(ubot_validate_wrench(given, error));
    UbotWrench wrench = {.force = given->force, .torque = given->torque};
    return inner_inputs->set_wrench(solver, body, &wrench, error);
}

static UbotStatus set_body_state(UbotSolver *solver, UbotBodyHandle body,
                                 const UbotBodyState *given, UbotError *error) {
    TRY(ubot_validate_body_state(given, error));
    UbotBodyState state = {.struct_size = sizeof state,
                           .pose = given->pose,
                           .linear_velocity = given->linear_velocity,
                           .angular_velocity = given->angular_velocity};
    return inner_inputs->set_body_state(solver, body, &state, error);
}

static void relay_hit(UbotRayHitSink *relay, size_t index, const UbotRayHit *given) {
    UbotRayHitSink *hits = relay->context;
    UbotRayHit hit = {.struct_size = sizeof hit,
                      .body = given->body,
                      .distance = given->distance,
                      .normal = given->normal};
    hits->add(hits, index, &hit);
}

static UbotStatus cast_rays(UbotSolver *solver, UbotArray rays, UbotArray ignore,
                            UbotRayHitSink *hits, UbotError *error) {
    TRY(ubot_validate_rays(rays, error));
    UbotRayHitSink relay = {.struct_size = sizeof relay, .context = hits, .add = relay_hit};
    return inner_rays->cast_rays(solver, rays, ignore, &relay, error);
}

static void relay_contact(UbotContactSink *relay, const UbotContact *given) {
    UbotContactSink *out = relay->context;
    UbotContact contact = {.struct_size = sizeof contact,
                           .body = given->body,
                           .has_force = given->has_force,
                           .other = given->other,
                           .point = given->point,
                           .normal = given->normal,
                           .force = given->force};
    out->add(out, &contact);
}

static UbotStatus contacts(UbotSolver *solver, UbotContactSink *out, UbotError *error) {
    UbotContactSink relay = {.struct_size = sizeof relay, .context = out, .add = relay_contact};
    return inner_reports->contacts(solver, &relay, error);
}

static UbotStatus set_pair_collides(UbotSolver *solver, UbotBodyHandle body,
                                    const UbotBodyRef *given, uint32_t collides, UbotError *error) {
    UbotBodyRef other = {.kind = given->kind, .handle = given->handle, .scene_id = given->scene_id};
    return inner_filter->set_pair_collides(solver, body, &other, collides, error);
}

static UbotStatus add_model(UbotSolver *solver, const UbotModelDesc *given, UbotModelHandle *handle,
                            UbotBodyHandle *handles, UbotError *error) {
    TRY(ubot_validate_model(given, error));
    UbotLink *links = calloc(given->links.count, sizeof *links);
    if (links == NULL) return ubot_fail(error, "out of memory");
    for (size_t i = 0; i < given->links.count; i++) {
        const UbotLink *link = UBOT_AT(UbotLink, given->links, i);
        UbotMassProperties mass = ubot_link_mass_properties(link);
        links[i] = (UbotLink){.struct_size = sizeof *links,
                              .name = link->name,
                              .shapes = link->shapes,
                              .material = link->material,
                              .mass = mass.mass,
                              .inertia = mass.inertia};
    }
    UbotModelDesc model = {.struct_size = sizeof model,
                           .name = given->name,
                           .links = {links, given->links.count, sizeof *links},
                           .joints = given->joints,
                           .frames = given->frames,
                           .self_collision = given->self_collision,
                           .base = given->base,
                           .state = given->state,
                           .settings = given->settings};
    UbotStatus status = inner_models->add_model(solver, &model, handle, handles, error);
    free(links);
    return status;
}

/* The inner backend compares the count with the model's. */
static UbotStatus set_drives(UbotSolver *solver, UbotModelHandle model, UbotArray drives,
                             UbotError *error) {
    TRY(ubot_validate_drives(drives, drives.count, error));
    return inner_models->set_drives(solver, model, drives, error);
}

static UbotStatus set_model_state(UbotSolver *solver, UbotModelHandle model,
                                  const UbotModelState *state, UbotError *error) {
    TRY(ubot_validate_model_state(state, state->positions.count, error));
    return inner_models->set_model_state(solver, model, state, error);
}

static void relay_joint(UbotJointStateSink *relay, const UbotJointState *given) {
    UbotJointStateSink *out = relay->context;
    UbotJointState state = {.struct_size = sizeof state,
                            .position = given->position,
                            .velocity = given->velocity,
                            .has_effort = given->has_effort,
                            .effort = given->effort};
    out->add(out, &state);
}

static UbotStatus joint_states(const UbotSolver *solver, UbotModelHandle model,
                               UbotJointStateSink *out, UbotError *error) {
    UbotJointStateSink relay = {
        .struct_size = sizeof relay, .context = out, .count = out->count, .add = relay_joint};
    return inner_models->joint_states(solver, model, &relay, error);
}

static UbotStatus add_constraint(UbotSolver *solver, const UbotConstraintDesc *given,
                                 UbotConstraintHandle *handle, UbotError *error) {
    TRY(ubot_validate_constraint(given, error));
    UbotConstraintDesc constraint = {.struct_size = sizeof constraint,
                                     .kind = given->kind,
                                     .body = given->body,
                                     .has_other = given->has_other,
                                     .other = given->other,
                                     .collide = given->collide,
                                     .frame = given->frame,
                                     .other_frame = given->other_frame};
    return inner_constraints->add_constraint(solver, &constraint, handle, error);
}

static UbotBodyInputs inputs;
static UbotRays rays;
static UbotContactReports reports;
static UbotPairFilter filter;
static UbotSnapshots snapshots;
static UbotModels models;
static UbotConstraints constraints;

static const void *get_extension(void *context, const char *name) {
    (void)context;
    if (strcmp(name, UBOT_EXT_BODY_INPUTS) == 0) return &inputs;
    if (strcmp(name, UBOT_EXT_RAYS) == 0) return &rays;
    if (strcmp(name, UBOT_EXT_CONTACT_REPORTS) == 0) return &reports;
    if (strcmp(name, UBOT_EXT_PAIR_FILTER) == 0) return &filter;
    if (strcmp(name, UBOT_EXT_SNAPSHOTS) == 0) return &snapshots;
    if (strcmp(name, UBOT_EXT_MODELS) == 0) return &models;
    if (strcmp(name, UBOT_EXT_CONSTRAINTS) == 0) return &constraints;
    return NULL;
}

/* Returns 0 if the library cannot be loaded or lacks an extension. */
static int load_inner(void) {
    const char *path = getenv("UBOT_INNER_BACKEND");
    void *library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    void *symbol = library ? dlsym(library, UBOT_ENTRY_POINT) : NULL;
    if (symbol == NULL) return 0;
    UbotEntryPoint entry;
    memcpy(&entry, &symbol, sizeof entry);
    inner = entry(UBOT_ABI_VERSION);
    return (inner_inputs = inner->get_extension(inner->context, UBOT_EXT_BODY_INPUTS)) &&
           (inner_rays = inner->get_extension(inner->context, UBOT_EXT_RAYS)) &&
           (inner_reports = inner->get_extension(inner->context, UBOT_EXT_CONTACT_REPORTS)) &&
           (inner_filter = inner->get_extension(inner->context, UBOT_EXT_PAIR_FILTER)) &&
           (inner_snapshots = inner->get_extension(inner->context, UBOT_EXT_SNAPSHOTS)) &&
           (inner_models = inner->get_extension(inner->context, UBOT_EXT_MODELS)) &&
           (inner_constraints = inner->get_extension(inner->context, UBOT_EXT_CONSTRAINTS));
}

static UbotBackend backend;

__attribute__((constructor)) static void fill_tables(void) {
    if (!load_inner()) return;
    inputs = (UbotBodyInputs){
        .struct_size = sizeof inputs, .set_wrench = set_wrench, .set_body_state = set_body_state};
    rays = (UbotRays){.struct_size = sizeof rays, .cast_rays = cast_rays};
    reports = (UbotContactReports){
        .struct_size = sizeof reports, .flags = UBOT_CONTACT_FORCES, .contacts = contacts};
    filter = (UbotPairFilter){.struct_size = sizeof filter, .set_pair_collides = set_pair_collides};
    snapshots = (UbotSnapshots){.struct_size = sizeof snapshots,
                                .save = inner_snapshots->save,
                                .restore = inner_snapshots->restore,
                                .destroy_snapshot = inner_snapshots->destroy_snapshot};
    models = (UbotModels){.struct_size = sizeof models,
                          .flags = UBOT_MODELS_WIDE_RANGES | UBOT_MODELS_JOINT_FRICTION |
                                   UBOT_MODELS_JOINT_ARMATURE | UBOT_MODELS_MIMIC |
                                   UBOT_MODELS_SELF_COLLISION,
                          .add_model = add_model,
                          .remove_model = inner_models->remove_model,
                          .set_drives = set_drives,
                          .set_model_state = set_model_state,
                          .joint_states = joint_states};
    constraints = (UbotConstraints){.struct_size = sizeof constraints,
                                    .add_constraint = add_constraint,
                                    .remove_constraint = inner_constraints->remove_constraint};
    backend = (UbotBackend){.struct_size = sizeof backend,
                            .abi_version = UBOT_ABI_VERSION,
                            .flags = inner->flags,
                            .name = "frozen-c",
                            .contract_major = 0,
                            .contract_minor = 1,
                            .capabilities = inner->capabilities,
                            .create_solver = create_solver,
                            .destroy_solver = inner->destroy_solver,
                            .add_body = add_body,
                            .remove_body = inner->remove_body,
                            .step_seconds = inner->step_seconds,
                            .step = inner->step,
                            .body_state = inner->body_state,
                            .update_scene = inner->update_scene,
                            .get_extension = get_extension};
}

const UbotBackend *ubot_physics_backend(uint32_t abi_version) {
    (void)abi_version;
    return backend.struct_size ? &backend : NULL;
}
