/* Private. */
static inline UbotVec3 ubot_point_(UbotArray points, size_t index) {
    return *UBOT_AT(UbotVec3, points, index);
}

/* Private. A triangle's normal, as long as twice its area. */
static inline UbotVec3 ubot_front_(UbotArray points, UbotTriangle triangle) {
    UbotVec3 a = ubot_point_(points, triangle.a);
    return ubot_cross(ubot_subtract(ubot_point_(points, triangle.b), a),
                      ubot_subtract(ubot_point_(points, triangle.c), a));
}

/* Private. The first point, the farthest from it, and the farthest from their line. */
static inline UbotTriangle ubot_wide_triangle_(UbotArray points) {
    UbotTriangle wide = {0, 0, 0};
    double longest = 0.0, largest = 0.0;
    for (uint32_t i = 1; i < points.count; i++) {
        UbotVec3 edge = ubot_subtract(ubot_point_(points, i), ubot_point_(points, 0));
        if (ubot_dot(edge, edge) > longest) longest = ubot_dot(edge, edge), wide.b = i;
    }
    for (UbotTriangle tried = wide; tried.c < points.count; tried.c++) {
        UbotVec3 area = ubot_front_(points, tried);
        if (ubot_dot(area, area) > largest) largest = ubot_dot(area, area), wide = tried;
    }
    return wide;
}

/* Private. u^T tensor v, for two of the axes of `frame`. */
static inline double ubot_tensor_entry_(const double *tensor, UbotQuat frame, int row, int column) {
    UbotVec3 u = ubot_rotate(frame, ubot_vec3(row == 0, row == 1, row == 2));
    UbotVec3 v = ubot_rotate(frame, ubot_vec3(column == 0, column == 1, column == 2));
    return v.x * ubot_dot(u, ubot_vec3(tensor[0], tensor[1], tensor[2])) +
           v.y * ubot_dot(u, ubot_vec3(tensor[3], tensor[4], tensor[5])) +
           v.z * ubot_dot(u, ubot_vec3(tensor[6], tensor[7], tensor[8]));
}

/* Private. Jacobi's method: five sweeps reach rounding, and this makes eight. */
static inline UbotMassProperties ubot_diagonalise_(double mass, const UbotInertia *inertia) {
    const double *t = inertia->tensor;
    UbotQuat axes = {0.0, 0.0, 0.0, 1.0};
    for (int i = 0; i < 24; i++) {
        int p = i % 3, q = (i + 1) % 3, r = (i + 2) % 3;
        double gap = ubot_tensor_entry_(t, axes, p, p) - ubot_tensor_entry_(t, axes, q, q);
        double angle = 0.5 * atan(2.0 * ubot_tensor_entry_(t, axes, p, q) / gap);
        UbotVec3 axis = ubot_rotate(axes, ubot_vec3(r == 0, r == 1, r == 2));
        if (isfinite(angle)) axes = ubot_quat_turn(axes, ubot_scale(axis, angle));
    }
    UbotVec3 moments = {ubot_tensor_entry_(t, axes, 0, 0), ubot_tensor_entry_(t, axes, 1, 1),
                        ubot_tensor_entry_(t, axes, 2, 2)};
    UbotMassProperties properties = {mass, *inertia, axes, moments};
    return properties;
}
