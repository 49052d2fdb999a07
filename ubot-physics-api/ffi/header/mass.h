/* Mass properties. Call ubot_body_mass_properties or ubot_link_mass_properties. The private code
 * before them runs only under a host that does not send `mass_properties`. */

/* Private. The integrals of 1, r and r r^T over a volume, with r measured from `origin`. */
typedef struct UbotMoments_ {
    UbotVec3 origin;
    double volume;
    UbotVec3 first;
    double second[9];
} UbotMoments_;

/* Private. Adds weight v v^T to the second moment. */
static inline void ubot_add_spread_(UbotMoments_ *sum, double weight, UbotVec3 v) {
    const double parts[3] = {v.x, v.y, v.z};
    for (int i = 0; i < 9; i++) sum->second[i] += weight * (parts[i / 3] * parts[i % 3]);
}

/* Private. Adds a volume as if it were all at its centroid. */
static inline void ubot_add_volume_(UbotMoments_ *sum, double volume, UbotVec3 centroid) {
    UbotVec3 r = ubot_subtract(centroid, sum->origin);
    sum->volume += volume;
    sum->first = ubot_add(sum->first, ubot_scale(r, volume));
    ubot_add_spread_(sum, volume, r);
}

/* Private. A box, or a capsule, of which a sphere is the case with no segment. */
static inline void ubot_add_primitive_(UbotMoments_ *sum, const UbotShape *shape) {
    UbotVec3 half = shape->half_extents;
    double volume = 8.0 * half.x * half.y * half.z;
    UbotVec3 spread =
        ubot_scale(ubot_vec3(half.x * half.x, half.y * half.y, half.z * half.z), volume / 3.0);
    if (shape->kind != UBOT_SHAPE_BOX) {
        double r = shape->radius, h = shape->kind == UBOT_SHAPE_CAPSULE ? shape->half_segment : 0.0;
        double disc = 3.14159265358979323846 * r * r;
        double cylinder = 2.0 * h * disc, ball = 4.0 / 3.0 * r * disc;
        volume = cylinder + ball;
        spread.x = spread.y = (cylinder / 4.0 + ball / 5.0) * r * r;
        spread.z = cylinder * h * h / 3.0 + ball * (r * r / 5.0 + 0.75 * r * h + h * h);
    }
    UbotQuat rotation = shape->local_pose.rotation;
    ubot_add_volume_(sum, volume, shape->local_pose.position);
    ubot_add_spread_(sum, spread.x, ubot_rotate(rotation, ubot_vec3(1.0, 0.0, 0.0)));
    ubot_add_spread_(sum, spread.y, ubot_rotate(rotation, ubot_vec3(0.0, 1.0, 0.0)));
    ubot_add_spread_(sum, spread.z, ubot_rotate(rotation, ubot_vec3(0.0, 0.0, 1.0)));
}

/* Private. The hulls that must be taken have 32 vertices, and so 60 faces (SHAPE-1). */
enum { UBOT_HULL_FACES_ = 512 };
typedef struct UbotHull_ {
    UbotArray points;
    UbotTriangle faces[UBOT_HULL_FACES_]; /* Their fronts are outside. */
    size_t count;
} UbotHull_;

/* Private. How far a point lies outside a face, in metres. Less than 0.1 micrometres counts as
 * none: a point that nearly repeats a vertex would make a sliver with no usable normal. */
static inline double ubot_height_(UbotArray points, UbotTriangle face, uint32_t index) {
    UbotVec3 out = ubot_front_(points, face);
    UbotVec3 to = ubot_subtract(ubot_point_(points, index), ubot_point_(points, face.a));
    double metres = ubot_dot(out, to) / sqrt(ubot_dot(out, out));
    return metres > 1e-7 ? metres : 0.0;
}

/* Private. Replaces the faces that `apex` sees by a cone from it to their horizon. Returns 0 if
 * there is no room. */
static inline int ubot_grow_hull_(UbotHull_ *hull, uint32_t apex) {
    const UbotHull_ old = *hull;
    hull->count = 0;
    for (size_t i = 0; i < old.count; i++) {
        if (ubot_height_(old.points, old.faces[i], apex) > 0.0) continue;
        hull->faces[hull->count++] = old.faces[i];
    }
    size_t kept = hull->count;
    for (size_t i = 0; i < old.count; i++) {
        if (ubot_height_(old.points, old.faces[i], apex) == 0.0) continue;
        const uint32_t corners[4] = {old.faces[i].a, old.faces[i].b, old.faces[i].c,
                                     old.faces[i].a};
        for (size_t pair = 0; pair < 3 * kept; pair++) {
            UbotTriangle cone = {corners[pair % 3], corners[pair % 3 + 1], apex};
            UbotTriangle f = hull->faces[pair / 3];
            int shares_edge = (f.a == cone.b && f.b == cone.a) ||
                              (f.b == cone.b && f.c == cone.a) || (f.c == cone.b && f.a == cone.a);
            if (!shares_edge) continue;
            if (hull->count == UBOT_HULL_FACES_) return 0;
            hull->faces[hull->count++] = cone;
        }
    }
    return 1;
}

/* Private. Quickhull, from both sides of a large triangle. Returns 0 if there are too many faces.
 */
static inline int ubot_add_hull_(UbotMoments_ *sum, UbotArray points) {
    UbotTriangle start = ubot_wide_triangle_(points);
    UbotHull_ hull = {points, {start, {start.a, start.c, start.b}}, 2};
    /* Faces keep their order, so those before `face` have no point outside them. */
    for (size_t face = 0, grown = 0; face < hull.count;) {
        uint32_t apex = 0;
        double highest = 0.0;
        for (uint32_t i = 0; i < points.count; i++) {
            double metres = ubot_height_(points, hull.faces[face], i);
            if (metres > highest) highest = metres, apex = i;
        }
        if (highest == 0.0) {
            face++;
        } else if (++grown > UBOT_HULL_FACES_ || !ubot_grow_hull_(&hull, apex)) {
            return 0;
        }
    }
    /* One tetrahedron for each face, all with their tip at the first point. */
    for (size_t i = 0; i < hull.count; i++) {
        UbotTriangle face = hull.faces[i];
        const UbotVec3 p[4] = {ubot_point_(points, 0), ubot_point_(points, face.a),
                               ubot_point_(points, face.b), ubot_point_(points, face.c)};
        double volume = ubot_dot(ubot_front_(points, face), ubot_subtract(p[1], p[0])) / 6.0;
        UbotVec3 centroid = ubot_scale(ubot_add(ubot_add(p[0], p[1]), ubot_add(p[2], p[3])), 0.25);
        ubot_add_volume_(sum, volume, centroid);
        for (int k = 0; k < 4; k++) {
            ubot_add_spread_(sum, volume / 20.0, ubot_subtract(p[k], centroid));
        }
    }
    return 1;
}

/* Private. The inertia of a legal body whose shapes all have the same density (UNIT-5). */
static inline UbotStatus ubot_uniform_inertia_(const UbotBodyDesc *body, UbotInertia *inertia,
                                               UbotError *error) {
    UbotMoments_ sum = {{0.0, 0.0, 0.0}, 0.0, {0.0, 0.0, 0.0}, {0.0}};
    for (size_t i = 0; i < body->shapes.count; i++) {
        const UbotShape *shape = UBOT_AT(UbotShape, body->shapes, i);
        int is_hull = shape->kind == UBOT_SHAPE_CONVEX;
        /* Moments about a point of the body keep their precision far from its origin. */
        if (i == 0)
            sum.origin = is_hull ? ubot_point_(shape->points, 0) : shape->local_pose.position;
        if (shape->kind == UBOT_SHAPE_TRIANGLE_MESH) {
            return ubot_fail(
                error, "a triangle mesh has no volume: use hulls, or give the body an inertia");
        } else if (!is_hull) {
            ubot_add_primitive_(&sum, shape);
        } else if (!ubot_add_hull_(&sum, shape->points)) {
            return ubot_fail(error,
                             "a hull of over %d faces needs a given inertia, or a host that sends "
                             "mass_properties",
                             UBOT_HULL_FACES_);
        }
    }
    if (!(sum.volume > 0.0)) return ubot_fail(error, "a body with no shape needs a given inertia");
    /* Parallel axes move it to the centre of mass. The tensor is the integral of r.r - r r^T. */
    UbotVec3 center = ubot_scale(sum.first, 1.0 / sum.volume);
    ubot_add_spread_(&sum, -sum.volume, center);
    inertia->center_of_mass = ubot_add(sum.origin, center);
    for (int i = 0; i < 9; i++) {
        double entry = i % 4 ? -sum.second[i] : sum.second[(i + 4) % 12] + sum.second[(i + 8) % 12];
        inertia->tensor[i] = entry * body->mass / sum.volume;
    }
    return ubot_validate_inertia_(inertia, error);
}

/* A body's mass, centre of mass, tensor and principal axes: the host's, or else computed here.
 * Validate the body first. It fails for one that has neither a given inertia nor a volume. */
static inline UbotStatus ubot_body_mass_properties(const UbotBodyDesc *body,
                                                   UbotMassProperties *properties,
                                                   UbotError *error) {
    if (UBOT_HAS_FIELD(UbotBodyDesc, body, mass_properties) && body->mass_properties != NULL) {
        *properties = *body->mass_properties;
        return UBOT_OK;
    }
    UbotInertia inertia = {{0.0, 0.0, 0.0}, {0.0}};
    UbotStatus status = body->inertia ? UBOT_OK : ubot_uniform_inertia_(body, &inertia, error);
    *properties = ubot_diagonalise_(body->mass, body->inertia ? body->inertia : &inertia);
    return status;
}

/* The same for a link of a model that you have validated. */
static inline UbotMassProperties ubot_link_mass_properties(const UbotLink *link) {
    if (UBOT_HAS_FIELD(UbotLink, link, mass_properties) && link->mass_properties != NULL) {
        return *link->mass_properties;
    }
    return ubot_diagonalise_(link->mass, &link->inertia);
}
