#include "center_of_mass.h"

#define PI 3.14159265358979323846
/* The hulls that must be taken have 32 vertices, and so 60 faces (SHAPE-1). */
#define MAX_FACES 512

typedef struct Solid {
    double volume; /* 0 for a shape that cannot be taken. */
    UbotVec3 center;
} Solid;

typedef struct Hull {
    UbotArray points;
    size_t faces[MAX_FACES][3]; /* Indices of points, wound so that normals point outwards. */
    size_t face_count;
} Hull;

static UbotVec3 point(const Hull *hull, size_t index) {
    return *UBOT_AT(UbotVec3, hull->points, index);
}

/* As long as twice the face's area. */
static UbotVec3 normal(const Hull *hull, const size_t *face) {
    UbotVec3 first = point(hull, face[0]);
    return ubot_cross(ubot_subtract(point(hull, face[1]), first),
                      ubot_subtract(point(hull, face[2]), first));
}

/* How far a point lies outside a face, in metres. Less than 0.1 micrometres counts as none:
 * a point that nearly repeats a vertex would make a sliver with no usable normal. */
static double height(const Hull *hull, const size_t *face, size_t index) {
    UbotVec3 out = normal(hull, face), to = ubot_subtract(point(hull, index), point(hull, face[0]));
    double metres = ubot_dot(out, to) / sqrt(ubot_dot(out, out));
    return metres > 1e-7 ? metres : 0.0;
}

/* Begins with both sides of a large triangle. */
static void start_hull(Hull *hull) {
    size_t far = 0, wide = 0;
    double longest = 0.0, largest = 0.0;
    for (size_t i = 1; i < hull->points.count; i++) {
        UbotVec3 edge = ubot_subtract(point(hull, i), point(hull, 0));
        if (ubot_dot(edge, edge) > longest) longest = ubot_dot(edge, edge), far = i;
    }
    for (size_t i = 1; i < hull->points.count; i++) {
        UbotVec3 area = normal(hull, (size_t[]){0, far, i});
        if (ubot_dot(area, area) > largest) largest = ubot_dot(area, area), wide = i;
    }
    memcpy(hull->faces, (size_t[]){0, far, wide, 0, wide, far}, 2 * sizeof hull->faces[0]);
    hull->face_count = 2;
}

static int has_edge(const size_t *face, size_t from, size_t to) {
    return (face[0] == from && face[1] == to) || (face[1] == from && face[2] == to) ||
           (face[2] == from && face[0] == to);
}

/* Replaces the faces that a point sees by a cone from it to their rim. Gives 0 if out of room. */
static int grow_hull(Hull *hull, size_t apex) {
    const Hull old = *hull;
    hull->face_count = 0;
    for (size_t i = 0; i < old.face_count; i++) {
        if (height(&old, old.faces[i], apex) > 0.0) continue;
        memcpy(hull->faces[hull->face_count++], old.faces[i], sizeof old.faces[i]);
    }
    size_t kept = hull->face_count;
    for (size_t i = 0; i < old.face_count; i++) {
        if (height(&old, old.faces[i], apex) == 0.0) continue;
        for (size_t edge = 0; edge < 3; edge++) {
            size_t cone[3] = {old.faces[i][edge], old.faces[i][(edge + 1) % 3], apex}, other = 0;
            while (other < kept && !has_edge(hull->faces[other], cone[1], cone[0])) other++;
            if (other == kept) continue;
            if (hull->face_count == MAX_FACES) return 0;
            memcpy(hull->faces[hull->face_count++], cone, sizeof cone);
        }
    }
    return 1;
}

static Solid hull_solid(UbotArray points) {
    Solid none = {0.0, {0.0, 0.0, 0.0}}, sum = none;
    if (points.count < 4) return none;
    Hull hull = {.points = points};
    start_hull(&hull);
    /* Faces keep their order, so those before `face` have no point outside them. */
    for (size_t face = 0, grown = 0; face < hull.face_count;) {
        size_t apex = 0;
        double highest = 0.0;
        for (size_t i = 0; i < points.count; i++) {
            double metres = height(&hull, hull.faces[face], i);
            if (metres > highest) highest = metres, apex = i;
        }
        if (highest == 0.0)
            face++;
        else if (++grown > MAX_FACES || !grow_hull(&hull, apex))
            return none;
    }
    /* The hull is the sum of one tetrahedron per face, all with their tip at the first point. */
    for (size_t i = 0; i < hull.face_count; i++) {
        const size_t *face = hull.faces[i];
        UbotVec3 tip = point(&hull, 0), base = point(&hull, face[0]);
        double volume = ubot_dot(normal(&hull, face), ubot_subtract(base, tip)) / 6.0;
        UbotVec3 corners =
            ubot_add(ubot_add(tip, base), ubot_add(point(&hull, face[1]), point(&hull, face[2])));
        sum.volume += volume;
        sum.center = ubot_add(sum.center, ubot_scale(corners, volume / 4.0));
    }
    sum.center = ubot_scale(sum.center, 1.0 / sum.volume);
    return sum;
}

static Solid solid(const UbotShape *shape) {
    Solid made = {0.0, shape->local_pose.position};
    double radius = shape->radius;
    UbotVec3 half = shape->half_extents;
    if (shape->kind == UBOT_SHAPE_CONVEX) return hull_solid(shape->points);
    if (shape->kind == UBOT_SHAPE_BOX) made.volume = 8.0 * half.x * half.y * half.z;
    /* A sphere is a capsule whose half segment is 0. */
    if (shape->kind == UBOT_SHAPE_SPHERE || shape->kind == UBOT_SHAPE_CAPSULE) {
        made.volume = PI * radius * radius * (4.0 / 3.0 * radius + 2.0 * shape->half_segment);
    }
    return made;
}

UbotStatus center_of_mass(UbotArray shapes, UbotVec3 *center, UbotError *error) {
    if (shapes.count == 0) return ubot_fail(error, "a body needs a shape or an inertia");
    double volume = 0.0;
    UbotVec3 moment = {0.0, 0.0, 0.0};
    for (size_t i = 0; i < shapes.count; i++) {
        Solid part = solid(UBOT_AT(UbotShape, shapes, i));
        if (!(part.volume > 0.0)) {
            return ubot_fail(error, "shape %zu is a mesh, is too large a hull or has no volume", i);
        }
        volume += part.volume;
        moment = ubot_add(moment, ubot_scale(part.center, part.volume));
    }
    *center = ubot_scale(moment, 1.0 / volume);
    return UBOT_OK;
}
