/* Validation (CALL-11, EXT-3). Each ubot_validate_ function returns UBOT_OK for all legal input,
 * and else UBOT_ERROR with the cause. They apply the contract's limits, but may let pass a hull
 * that is too thin without being flat, and do not look at a model's names and frames. */

#define UBOT_REQUIRE_(condition, ...) \
    if (!(condition)) return ubot_fail(error, __VA_ARGS__)
#define UBOT_TRY_(status) \
    if ((status) != UBOT_OK) return UBOT_ERROR
#define UBOT_TRY_ITEM_(status, item, index) \
    if ((status) != UBOT_OK) return ubot_fail_in_(error, item, index)

/* Private. Puts "item index: " before the message. */
static inline UbotStatus ubot_fail_in_(UbotError *error, const char *item, size_t index) {
    char cause[256];
    UbotError copy = {sizeof copy, cause, sizeof cause};
    ubot_fail(&copy, "%s", error->message);
    return ubot_fail(error, "%s %llu: %s", item, (unsigned long long)index, cause);
}

/* Private. */
static inline UbotStatus ubot_validate_finite_(const char *what, UbotVec3 v, UbotError *error) {
    UBOT_REQUIRE_(ubot_is_finite(v), "%s must be finite, but is (%g, %g, %g)", what, v.x, v.y, v.z);
    return UBOT_OK;
}

/* Private. */
static inline UbotStatus ubot_validate_point_(const char *what, UbotVec3 v, UbotError *error) {
    UBOT_REQUIRE_(ubot_dot(v, v) <= 1e18,
                  "%s must lie within 1e9 m of the origin, but is (%g, %g, %g)", what, v.x, v.y,
                  v.z);
    return UBOT_OK;
}

/* Private. */
static inline UbotStatus ubot_validate_direction_(const char *what, UbotVec3 v, UbotError *error) {
    UBOT_REQUIRE_(fabs(ubot_dot(v, v) - 1.0) < 2.1e-6,
                  "%s must have unit length, but is (%g, %g, %g)", what, v.x, v.y, v.z);
    return UBOT_OK;
}

/* Private. */
static inline UbotStatus ubot_validate_least_(const char *what, double value, double least,
                                              UbotError *error) {
    UBOT_REQUIRE_(isfinite(value) && value >= least, "%s must be finite and at least %g, but is %g",
                  what, least, value);
    return UBOT_OK;
}

/* Private. */
static inline UbotStatus ubot_validate_pose_(UbotPose pose, UbotError *error) {
    UbotQuat q = pose.rotation;
    UBOT_TRY_(ubot_validate_point_("a position", pose.position, error));
    UBOT_REQUIRE_(ubot_is_valid_pose(pose),
                  "a rotation must be a unit quaternion, but is (%g, %g, %g, %g)", q.x, q.y, q.z,
                  q.w);
    return UBOT_OK;
}

/* Private. */
static inline UbotStatus ubot_validate_motion_(UbotPose pose, UbotVec3 linear, UbotVec3 angular,
                                               UbotError *error) {
    UBOT_TRY_(ubot_validate_pose_(pose, error));
    UBOT_TRY_(ubot_validate_finite_("the linear velocity", linear, error));
    return ubot_validate_finite_("the angular velocity", angular, error);
}

/* Private. */
static inline UbotStatus ubot_validate_inertia_(const UbotInertia *inertia, UbotError *error) {
    const double *t = inertia->tensor;
    UBOT_TRY_(ubot_validate_point_("the centre of mass", inertia->center_of_mass, error));
    UbotVec3 m = ubot_diagonalise_(1.0, inertia).principal_moments;
    UBOT_REQUIRE_(ubot_is_finite(m), "the inertia tensor must be finite");
    /* A flat plate meets the triangle inequality exactly, and model files round their tensors. */
    double greatest = fmax(m.x, fmax(m.y, m.z)), slack = 1.1e-6 * fabs(greatest);
    UBOT_REQUIRE_(fmax(fabs(t[1] - t[3]), fmax(fabs(t[2] - t[6]), fabs(t[5] - t[7]))) <= slack,
                  "the inertia tensor must be symmetric");
    UBOT_REQUIRE_(m.x > 0.0 && m.y > 0.0 && m.z > 0.0 && 2.0 * greatest <= m.x + m.y + m.z + slack,
                  "the principal moments of inertia must be above 0 and obey the triangle "
                  "inequality, but are (%g, %g, %g)",
                  m.x, m.y, m.z);
    return UBOT_OK;
}

/* Private. `inertia` may be NULL. */
static inline UbotStatus ubot_validate_mass_(double mass, const UbotInertia *inertia,
                                             UbotError *error) {
    UBOT_REQUIRE_(mass >= 1e-6 && mass <= 1e9, "mass must be 1e-6 to 1e9 kg, but is %g", mass);
    return inertia ? ubot_validate_inertia_(inertia, error) : UBOT_OK;
}

/* Private. */
static inline UbotStatus ubot_validate_hull_(UbotArray points, UbotError *error) {
    UBOT_REQUIRE_(points.count >= 4 && points.count <= 100000,
                  "a hull must have 4 to 100000 points, but has %llu",
                  (unsigned long long)points.count);
    UbotVec3 normal = ubot_front_(points, ubot_wide_triangle_(points));
    double low = 0.0, high = 0.0;
    for (size_t i = 1; i < points.count; i++) {
        double height =
            ubot_dot(normal, ubot_subtract(ubot_point_(points, i), ubot_point_(points, 0)));
        low = fmin(low, height), high = fmax(high, height);
    }
    UBOT_REQUIRE_(high - low > 0.000999 * sqrt(ubot_dot(normal, normal)),
                  "a hull must be at least 0.001 m thick");
    return UBOT_OK;
}

/* Private. */
static inline UbotStatus ubot_validate_triangle_(UbotArray points, UbotTriangle t,
                                                 UbotError *error) {
    UBOT_REQUIRE_(t.a < points.count && t.b < points.count && t.c < points.count,
                  "an index is past the mesh's %llu vertices", (unsigned long long)points.count);
    UbotVec3 front = ubot_front_(points, t);
    UBOT_REQUIRE_(front.x != 0.0 || front.y != 0.0 || front.z != 0.0, "it has no area");
    return UBOT_OK;
}

/* Private. A hull or a mesh. */
static inline UbotStatus ubot_validate_polyhedron_(const UbotShape *shape, UbotError *error) {
    UbotVec3 at = shape->local_pose.position;
    UbotQuat q = shape->local_pose.rotation;
    UBOT_REQUIRE_(ubot_dot(at, at) == 0.0 && q.x == 0.0 && q.y == 0.0 && q.z == 0.0,
                  "a hull or mesh must have the identity as its local pose");
    for (size_t i = 0; i < shape->points.count; i++) {
        UBOT_TRY_(ubot_validate_point_("a point", ubot_point_(shape->points, i), error));
    }
    if (shape->kind == UBOT_SHAPE_CONVEX) return ubot_validate_hull_(shape->points, error);
    size_t count = shape->triangles.count;
    UBOT_REQUIRE_(count >= 1 && count <= 20000000,
                  "a mesh must have 1 to 20000000 triangles, but has %llu",
                  (unsigned long long)count);
    for (size_t i = 0; i < count; i++) {
        UbotTriangle triangle = *UBOT_AT(UbotTriangle, shape->triangles, i);
        UBOT_TRY_ITEM_(ubot_validate_triangle_(shape->points, triangle, error), "triangle", i);
    }
    return UBOT_OK;
}

/* Private. */
static inline UbotStatus ubot_validate_shape_(const UbotShape *shape, int on_link,
                                              UbotError *error) {
    const double least = 0.0005;
    UBOT_TRY_(ubot_validate_pose_(shape->local_pose, error));
    UBOT_REQUIRE_(on_link || shape->kind != UBOT_SHAPE_CYLINDER,
                  "a cylinder is legal only on a link of a model");
    UBOT_REQUIRE_(!on_link || shape->kind != UBOT_SHAPE_TRIANGLE_MESH,
                  "a link must have no triangle mesh");
    switch (shape->kind) {
        case UBOT_SHAPE_SPHERE:
            return ubot_validate_least_("the radius", shape->radius, least, error);
        case UBOT_SHAPE_BOX:
            UBOT_TRY_(ubot_validate_least_("a half extent", shape->half_extents.x, least, error));
            UBOT_TRY_(ubot_validate_least_("a half extent", shape->half_extents.y, least, error));
            return ubot_validate_least_("a half extent", shape->half_extents.z, least, error);
        case UBOT_SHAPE_CAPSULE:
        case UBOT_SHAPE_CYLINDER:
            UBOT_TRY_(ubot_validate_least_("the radius", shape->radius, least, error));
            return ubot_validate_least_("the half segment", shape->half_segment, least, error);
        case UBOT_SHAPE_CONVEX:
        case UBOT_SHAPE_TRIANGLE_MESH:
            return ubot_validate_polyhedron_(shape, error);
        default:
            return ubot_fail(error, "its kind, %u, is unknown", (unsigned)shape->kind);
    }
}

/* Private. */
static inline UbotStatus ubot_validate_collider_(UbotArray shapes, const UbotMaterial *material,
                                                 int on_link, UbotError *error) {
    UBOT_TRY_(ubot_validate_least_("friction", material->friction, 0.0, error));
    UBOT_REQUIRE_(material->restitution >= 0.0 && material->restitution <= 1.0,
                  "restitution must be 0 to 1, but is %g", material->restitution);
    for (size_t i = 0; i < shapes.count; i++) {
        const UbotShape *shape = UBOT_AT(UbotShape, shapes, i);
        UBOT_TRY_ITEM_(ubot_validate_shape_(shape, on_link, error), "shape", i);
    }
    return UBOT_OK;
}

static inline UbotStatus ubot_validate_world(const UbotWorldDesc *world, UbotError *error) {
    return ubot_validate_finite_("gravity", world->gravity, error);
}

static inline UbotStatus ubot_validate_body(const UbotBodyDesc *body, UbotError *error) {
    UbotPose pose = ubot_transform_to_pose(body->transform);
    UBOT_TRY_(ubot_validate_motion_(pose, body->linear_velocity, body->angular_velocity, error));
    UBOT_TRY_(ubot_validate_finite_("the scale", body->transform.scale, error));
    UBOT_TRY_(ubot_validate_mass_(body->mass, body->inertia, error));
    return ubot_validate_collider_(body->shapes, body->material, 0, error);
}

static inline UbotStatus ubot_validate_scene_body(const UbotSceneBody *body, UbotError *error) {
    UBOT_REQUIRE_(body->kind == UBOT_SCENE_STATIC || body->kind == UBOT_SCENE_KINEMATIC,
                  "the scene body's kind, %u, is unknown", (unsigned)body->kind);
    UBOT_TRY_(ubot_validate_pose_(body->pose, error));
    return ubot_validate_collider_(body->shapes, body->material, 0, error);
}

/* For `set_body_state`. */
static inline UbotStatus ubot_validate_body_state(const UbotBodyState *state, UbotError *error) {
    return ubot_validate_motion_(state->pose, state->linear_velocity, state->angular_velocity,
                                 error);
}

static inline UbotStatus ubot_validate_wrench(const UbotWrench *wrench, UbotError *error) {
    UBOT_TRY_(ubot_validate_finite_("the wrench's force", wrench->force, error));
    return ubot_validate_finite_("the wrench's torque", wrench->torque, error);
}

/* `rays` is of UbotRay. */
static inline UbotStatus ubot_validate_rays(UbotArray rays, UbotError *error) {
    for (size_t i = 0; i < rays.count; i++) {
        const UbotRay *ray = UBOT_AT(UbotRay, rays, i);
        UBOT_TRY_ITEM_(ubot_validate_point_("the origin", ray->origin, error), "ray", i);
        UBOT_TRY_ITEM_(ubot_validate_direction_("the direction", ray->direction, error), "ray", i);
        UBOT_TRY_ITEM_(ubot_validate_least_("max_distance", ray->max_distance, 0.0, error), "ray",
                       i);
    }
    return UBOT_OK;
}

static inline UbotStatus ubot_validate_constraint(const UbotConstraintDesc *constraint,
                                                  UbotError *error) {
    UBOT_REQUIRE_(
        constraint->kind >= UBOT_CONSTRAINT_WELD && constraint->kind <= UBOT_CONSTRAINT_HINGE,
        "the constraint's kind, %u, is unknown", (unsigned)constraint->kind);
    UBOT_REQUIRE_(!constraint->has_other || constraint->other != constraint->body,
                  "a constraint must join two different bodies");
    UBOT_TRY_(ubot_validate_pose_(constraint->frame, error));
    return ubot_validate_pose_(constraint->other_frame, error);
}

/* `drives` is of UbotDrive, and is for a model with that many joints. */
static inline UbotStatus ubot_validate_drives(UbotArray drives, size_t joints, UbotError *error) {
    UBOT_REQUIRE_(drives.count == joints, "there are %llu drives, but the model has %llu joints",
                  (unsigned long long)drives.count, (unsigned long long)joints);
    for (size_t i = 0; i < joints; i++) {
        const UbotDrive *drive = UBOT_AT(UbotDrive, drives, i);
        UbotVec3 targets = {drive->effort, drive->position, drive->velocity};
        UBOT_TRY_ITEM_(ubot_validate_finite_("(effort, position, velocity)", targets, error),
                       "drive", i);
        UBOT_TRY_ITEM_(ubot_validate_least_("stiffness", drive->stiffness, 0.0, error), "drive", i);
        UBOT_TRY_ITEM_(ubot_validate_least_("damping", drive->damping, 0.0, error), "drive", i);
    }
    return UBOT_OK;
}

/* For a model with that many joints. */
static inline UbotStatus ubot_validate_model_state(const UbotModelState *state, size_t joints,
                                                   UbotError *error) {
    UBOT_REQUIRE_(state->positions.count == joints && state->velocities.count == joints,
                  "the state must have a position and a velocity for each of the %llu joints",
                  (unsigned long long)joints);
    for (size_t i = 0; i < joints; i++) {
        double q = *UBOT_AT(double, state->positions, i),
               v = *UBOT_AT(double, state->velocities, i);
        UBOT_REQUIRE_(isfinite(q) && isfinite(v),
                      "joint %llu: the position and velocity must be finite, but are %g and %g",
                      (unsigned long long)i, q, v);
    }
    return ubot_validate_motion_(state->pose, state->linear_velocity, state->angular_velocity,
                                 error);
}

/* Private. */
static inline UbotStatus ubot_validate_joint_(UbotArray joints, size_t index, UbotError *error) {
    const UbotJoint *joint = UBOT_AT(UbotJoint, joints, index);
    UBOT_REQUIRE_(joint->kind == UBOT_JOINT_HINGE || joint->kind == UBOT_JOINT_SLIDE,
                  "its kind, %u, is unknown", (unsigned)joint->kind);
    UBOT_REQUIRE_(joint->parent <= index, "its parent must be an earlier link than its child");
    UBOT_TRY_(ubot_validate_pose_(joint->origin, error));
    UBOT_TRY_(ubot_validate_direction_("the axis", joint->axis, error));
    UBOT_REQUIRE_(!joint->has_range || (isfinite(joint->lower) && isfinite(joint->upper) &&
                                        joint->lower <= joint->upper),
                  "the range must be finite, with its lower limit first, but is %g to %g",
                  joint->lower, joint->upper);
    UBOT_REQUIRE_(
        !joint->has_max_effort || (isfinite(joint->max_effort) && joint->max_effort > 0.0),
        "max_effort must be finite and above 0, but is %g", joint->max_effort);
    UBOT_TRY_(ubot_validate_least_("damping", joint->damping, 0.0, error));
    UBOT_TRY_(ubot_validate_least_("friction", joint->friction, 0.0, error));
    UBOT_TRY_(ubot_validate_least_("armature", joint->armature, 0.0, error));
    UBOT_REQUIRE_(
        !joint->has_mimic || (isfinite(joint->mimic_multiplier) && isfinite(joint->mimic_offset)),
        "the mimic's multiplier and offset must be finite");
    for (size_t hops = 1; joint->has_mimic; hops++) {
        UBOT_REQUIRE_(joint->mimic_leader < joints.count,
                      "its mimic leader is no joint of the model");
        UBOT_REQUIRE_(hops < joints.count, "its mimic leaders form a cycle");
        joint = UBOT_AT(UbotJoint, joints, joint->mimic_leader);
    }
    return UBOT_OK;
}

static inline UbotStatus ubot_validate_model(const UbotModelDesc *model, UbotError *error) {
    size_t links = model->links.count, joints = model->joints.count;
    UBOT_REQUIRE_(model->base == UBOT_BASE_FIXED || model->base == UBOT_BASE_FLOATING,
                  "the base's kind, %u, is unknown", (unsigned)model->base);
    UBOT_REQUIRE_(links >= 1 && links <= 1000 && joints == links - 1,
                  "a model must have 1 to 1000 links and one joint fewer, but has %llu and %llu",
                  (unsigned long long)links, (unsigned long long)joints);
    for (size_t i = 0; i < links; i++) {
        const UbotLink *link = UBOT_AT(UbotLink, model->links, i);
        UBOT_TRY_ITEM_(ubot_validate_mass_(link->mass, &link->inertia, error), "link", i);
        UBOT_TRY_ITEM_(ubot_validate_collider_(link->shapes, link->material, 1, error), "link", i);
    }
    for (size_t i = 0; i < joints; i++) {
        UBOT_TRY_ITEM_(ubot_validate_joint_(model->joints, i, error), "joint", i);
    }
    return ubot_validate_model_state(model->state, joints, error);
}

#undef UBOT_REQUIRE_
#undef UBOT_TRY_
#undef UBOT_TRY_ITEM_
