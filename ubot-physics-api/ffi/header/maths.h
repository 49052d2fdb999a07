static inline UbotVec3 ubot_vec3(double x, double y, double z) {
    UbotVec3 v = {x, y, z};
    return v;
}

static inline UbotVec3 ubot_add(UbotVec3 a, UbotVec3 b) {
    return ubot_vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline UbotVec3 ubot_subtract(UbotVec3 a, UbotVec3 b) {
    return ubot_vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline UbotVec3 ubot_scale(UbotVec3 v, double factor) {
    return ubot_vec3(v.x * factor, v.y * factor, v.z * factor);
}

static inline double ubot_dot(UbotVec3 a, UbotVec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static inline UbotVec3 ubot_cross(UbotVec3 a, UbotVec3 b) {
    return ubot_vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

/* The rotation b followed by the rotation a. */
static inline UbotQuat ubot_quat_multiply(UbotQuat a, UbotQuat b) {
    UbotQuat q = {a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                  a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                  a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                  a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
    return q;
}

static inline UbotQuat ubot_quat_inverse(UbotQuat q) {
    UbotQuat inverse = {-q.x, -q.y, -q.z, q.w};
    return inverse;
}

static inline UbotVec3 ubot_rotate(UbotQuat q, UbotVec3 v) {
    UbotVec3 axis = ubot_vec3(q.x, q.y, q.z);
    UbotVec3 twice = ubot_scale(ubot_cross(axis, v), 2.0);
    return ubot_add(ubot_add(v, ubot_scale(twice, q.w)), ubot_cross(axis, twice));
}

/* Turns q about a world axis. `turn` is that axis, with the angle in radians as its length. */
static inline UbotQuat ubot_quat_turn(UbotQuat q, UbotVec3 turn) {
    double angle = sqrt(ubot_dot(turn, turn));
    if (angle == 0.0) return q;
    UbotVec3 axis = ubot_scale(turn, sin(angle / 2.0) / angle);
    UbotQuat by = {axis.x, axis.y, axis.z, cos(angle / 2.0)};
    q = ubot_quat_multiply(by, q);
    double length = sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    UbotQuat unit = {q.x / length, q.y / length, q.z / length, q.w / length};
    return unit;
}

/* The shortest turn from one rotation to another, in the form that ubot_quat_turn takes. */
static inline UbotVec3 ubot_turn_between(UbotQuat from, UbotQuat to) {
    /* Rounding in the product must not give a body at rest a spin. */
    double sign = from.x * to.x + from.y * to.y + from.z * to.z + from.w * to.w < 0.0 ? -1.0 : 1.0;
    if (from.x == sign * to.x && from.y == sign * to.y && from.z == sign * to.z) {
        return ubot_vec3(0.0, 0.0, 0.0);
    }
    UbotQuat q = ubot_quat_multiply(to, ubot_quat_inverse(from));
    UbotVec3 axis = ubot_vec3(q.x, q.y, q.z);
    double sine = sqrt(ubot_dot(axis, axis));
    if (sine == 0.0) return axis;
    return ubot_scale(axis, sign * 2.0 * atan2(sine, fabs(q.w)) / sine);
}

/* The pose, in metres, of a hand-over transform (UNIT-1). */
static inline UbotPose ubot_transform_to_pose(UbotTransform transform) {
    UbotVec3 cm = transform.translation_cm;
    UbotPose pose = {{cm.x / 100.0, cm.y / 100.0, cm.z / 100.0}, transform.rotation};
    return pose;
}

/* The velocity of a body's point that lies at `offset`, in world axes, from a point with the given
 * velocity. It converts between the origin's velocity and the centre of mass's (UNIT-2). */
static inline UbotVec3 ubot_velocity_at(UbotVec3 velocity, UbotVec3 angular_velocity,
                                        UbotVec3 offset) {
    return ubot_add(velocity, ubot_cross(angular_velocity, offset));
}

static inline int ubot_is_finite(UbotVec3 v) {
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

/* Whether a pose is finite, with a quaternion whose length is within 1e-6 of 1. */
static inline int ubot_is_valid_pose(UbotPose pose) {
    UbotQuat q = pose.rotation;
    double length_squared = q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w;
    return ubot_is_finite(pose.position) && fabs(length_squared - 1.0) < 2.1e-6;
}

/* To and from the right-handed frame of ROS and MuJoCo: X forward, Y left, Z up. Each map is its
 * own inverse. Besides these, swap two corners of every triangle. */

/* For a position, velocity, acceleration or force. */
static inline UbotVec3 ubot_right_handed_vector(UbotVec3 v) { return ubot_vec3(v.x, -v.y, v.z); }

/* For an angular velocity, an angular acceleration or a torque. */
static inline UbotVec3 ubot_right_handed_angular(UbotVec3 v) { return ubot_vec3(-v.x, v.y, -v.z); }

static inline UbotPose ubot_right_handed_pose(UbotPose pose) {
    UbotQuat q = pose.rotation;
    UbotPose mirrored = {ubot_right_handed_vector(pose.position), {-q.x, q.y, -q.z, q.w}};
    return mirrored;
}

static inline UbotInertia ubot_right_handed_inertia(UbotInertia inertia) {
    inertia.center_of_mass = ubot_right_handed_vector(inertia.center_of_mass);
    /* The odd entries are the products xy and yz. */
    for (int i = 1; i < 9; i += 2) inertia.tensor[i] = -inertia.tensor[i];
    return inertia;
}
