#include "rays.h"

#include <algorithm>

#include "model.h"

namespace {

// Barycentric slack, so that no ray slips between two triangles whose corners are floats.
constexpr double kEdgeTolerance = 1e-6;

// All three take the ray in the shape's frame, and may return a hit past its end.

std::optional<Intersection> hit_primitive(const UbotRay& ray, const Shape& shape) {
    const double position[3] = {}, rotation[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    const double size[] = {shape.size.x, shape.size.y, shape.size.z};
    const double origin[] = {ray.origin.x, ray.origin.y, ray.origin.z};
    const double direction[] = {ray.direction.x, ray.direction.y, ray.direction.z};
    double normal[3];
    double distance =
        mju_rayGeom(position, rotation, size, origin, direction, geom_type(shape), normal);
    if (distance < 0.0) return std::nullopt;
    return Intersection{distance, {normal[0], normal[1], normal[2]}};
}

// Clips the ray by each face's half space. A ray that starts inside misses.
std::optional<Intersection> hit_hull(const UbotRay& ray, const Shape& hull) {
    if (!hull.faces) hull.faces = std::make_shared<std::vector<Plane>>(hull_faces(hull));
    std::optional<Intersection> entry;
    double exit = HUGE_VAL;
    for (const Plane& face : *hull.faces) {
        double height = ubot_dot(face.normal, ray.origin) - face.offset;
        double approach = -ubot_dot(face.normal, ray.direction);
        if (height >= 0.0 && approach <= 0.0) return std::nullopt;
        if (approach < 0.0) exit = std::min(exit, height / approach);
        if (height >= 0.0 && (!entry || height / approach > entry->distance)) {
            entry = Intersection{height / approach, face.normal};
        }
    }
    return entry && entry->distance <= exit ? entry : std::nullopt;
}

// Möller-Trumbore, on the base of the triangle's pyramid. The back of a triangle is hit too.
std::optional<Intersection> hit_triangle(const UbotRay& ray, const Shape& pyramid) {
    auto corner = [&](size_t i) {
        return UbotVec3{pyramid.points[3 * i], pyramid.points[3 * i + 1],
                        pyramid.points[3 * i + 2]};
    };
    UbotVec3 ab = ubot_subtract(corner(1), corner(0)), ac = ubot_subtract(corner(2), corner(0));
    UbotVec3 front = ubot_cross(ab, ac), from_a = ubot_subtract(ray.origin, corner(0));
    double determinant = -ubot_dot(front, ray.direction);
    if (determinant == 0.0) return std::nullopt;
    UbotVec3 moment = ubot_cross(from_a, ray.direction);
    double u = ubot_dot(ac, moment) / determinant, v = -ubot_dot(ab, moment) / determinant;
    double distance = ubot_dot(from_a, front) / determinant;
    if (std::min({u, v, 1.0 - u - v}) < -kEdgeTolerance || distance < 0.0) return std::nullopt;
    return Intersection{distance,
                        ubot_scale(front, std::copysign(1.0, determinant) / length(front))};
}

UbotRay in_frame(const UbotRay& ray, UbotPose frame) {
    UbotQuat back = ubot_quat_inverse(frame.rotation);
    return {ubot_rotate(back, ubot_subtract(ray.origin, frame.position)),
            ubot_rotate(back, ray.direction), ray.max_distance};
}

bool meets_sphere(const UbotRay& ray, UbotVec3 center, double radius) {
    UbotVec3 to_center = ubot_subtract(center, ray.origin);
    double along = std::clamp(ubot_dot(to_center, ray.direction), 0.0, ray.max_distance);
    return distance(to_center, ubot_scale(ray.direction, along)) <= radius;
}

}  // namespace

std::optional<Intersection> cast_ray(const UbotRay& ray, const Collider& collider, UbotPose pose) {
    UbotRay in_body = in_frame(ray, pose);
    std::optional<Intersection> nearest;
    for (const Shape& shape : collider.shapes) {
        if (!meets_sphere(in_body, shape.pose.position, 1.001 * shape.radius)) continue;
        UbotRay local = in_frame(in_body, shape.pose);
        auto hit = shape.kind == UBOT_SHAPE_TRIANGLE_MESH ? hit_triangle(local, shape)
                   : shape.kind == UBOT_SHAPE_CONVEX      ? hit_hull(local, shape)
                                                          : hit_primitive(local, shape);
        if (!hit || hit->distance > in_body.max_distance) continue;
        in_body.max_distance = hit->distance;
        UbotQuat to_world = ubot_quat_multiply(pose.rotation, shape.pose.rotation);
        nearest = Intersection{hit->distance, ubot_rotate(to_world, hit->normal)};
    }
    return nearest;
}
