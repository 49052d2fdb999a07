#include "rays.h"

#include <algorithm>

#include "model.h"

namespace {

// Barycentric slack, so that no ray slips between two triangles whose corners are floats.
constexpr double kEdgeTolerance = 1e-6;

// Fewer rays than this cost less than sorting the targets into a tree.
constexpr size_t kRaysForATree = 8;
constexpr size_t kLeafSize = 2;

struct Intersection {
    double distance;
    UbotVec3 normal;
};

// Of a triangle's pyramid, in the shape's frame. The first three are the triangle's.
UbotVec3 corner(const Shape& pyramid, size_t i) {
    return {pyramid.points[3 * i], pyramid.points[3 * i + 1], pyramid.points[3 * i + 2]};
}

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
    UbotVec3 a = corner(pyramid, 0), ab = corner(pyramid, 1) - a, ac = corner(pyramid, 2) - a;
    UbotVec3 front = ubot_cross(ab, ac), from_a = ray.origin - a;
    double determinant = -ubot_dot(front, ray.direction);
    if (determinant == 0.0) return std::nullopt;
    UbotVec3 moment = ubot_cross(from_a, ray.direction);
    double u = ubot_dot(ac, moment) / determinant, v = -ubot_dot(ab, moment) / determinant;
    double distance = ubot_dot(from_a, front) / determinant;
    if (std::min({u, v, 1.0 - u - v}) < -kEdgeTolerance || distance < 0.0) return std::nullopt;
    return Intersection{distance, front * (std::copysign(1.0, determinant) / length(front))};
}

UbotRay in_frame(const UbotRay& ray, UbotPose frame) {
    UbotQuat back = ubot_quat_inverse(frame.rotation);
    return {ubot_rotate(back, ray.origin - frame.position), ubot_rotate(back, ray.direction),
            ray.max_distance};
}

bool meets_sphere(const UbotRay& ray, UbotVec3 center, double radius) {
    UbotVec3 to_center = center - ray.origin;
    double along = std::clamp(ubot_dot(to_center, ray.direction), 0.0, ray.max_distance);
    UbotVec3 gap = to_center - ray.direction * along;
    return ubot_dot(gap, gap) <= radius * radius;
}

// With room for the rounding of a hull's floats.
double fat_radius(const Shape& shape) { return 1.001 * shape.radius; }

const Bvh& bvh_of(const Collider& collider) {
    if (collider.bvh) return *collider.bvh;
    std::vector<Aabb> boxes(collider.shapes.size());
    for (size_t i = 0; i < boxes.size(); i++) {
        const Shape& shape = collider.shapes[i];
        if (shape.kind != UBOT_SHAPE_TRIANGLE_MESH) {
            boxes[i].include(shape.pose.position, fat_radius(shape));
            continue;
        }
        for (size_t k = 0; k < 3; k++) {
            boxes[i].include(shape.pose.position + corner(shape, k), 1e-3 * shape.radius);
        }
    }
    collider.bvh = std::make_shared<Bvh>(boxes, kLeafSize);
    return *collider.bvh;
}

// The nearest hit on one target.
std::optional<Intersection> cast_ray(const UbotRay& ray, const RayTarget& target) {
    UbotRay in_body = in_frame(ray, target.pose);
    std::optional<Intersection> nearest;
    auto test = [&](size_t index) {
        const Shape& shape = target.collider->shapes[index];
        if (!meets_sphere(in_body, shape.pose.position, fat_radius(shape))) return;
        UbotRay local = in_frame(in_body, shape.pose);
        auto hit = shape.kind == UBOT_SHAPE_TRIANGLE_MESH ? hit_triangle(local, shape)
                   : shape.kind == UBOT_SHAPE_CONVEX      ? hit_hull(local, shape)
                                                          : hit_primitive(local, shape);
        if (!hit || hit->distance > in_body.max_distance) return;
        in_body.max_distance = hit->distance;
        UbotQuat to_world = ubot_quat_multiply(target.pose.rotation, shape.pose.rotation);
        nearest = Intersection{hit->distance, ubot_rotate(to_world, hit->normal)};
    };
    if (target.collider->shapes.size() > kLeafSize) {
        bvh_of(*target.collider).cast(in_body, test);
    } else {
        for (size_t i = 0; i < target.collider->shapes.size(); i++) test(i);
    }
    return nearest;
}

// A collider of many shapes has its own tree, whose root bounds it.
Aabb bounds_of(const RayTarget& target) {
    Aabb box;
    auto include = [&](UbotVec3 local, double radius) {
        box.include(target.pose.position + ubot_rotate(target.pose.rotation, local), radius);
    };
    if (target.collider->shapes.size() > kLeafSize) {
        auto [low, high] = bvh_of(*target.collider).bounds();
        for (int i = 0; i < 8; i++) {
            include({(i & 1 ? high : low)[0], (i & 2 ? high : low)[1], (i & 4 ? high : low)[2]},
                    0.0);
        }
    } else {
        for (const Shape& shape : target.collider->shapes)
            include(shape.pose.position, fat_radius(shape));
    }
    return box;
}

}  // namespace

void cast_rays_at(const std::vector<RayTarget>& all, ubot::Range<UbotRay> rays,
                  ubot::RayHitSink& hits) {
    std::vector<const RayTarget*> targets;
    std::vector<Aabb> boxes;
    for (const RayTarget& target : all) {
        if (target.collider->shapes.empty()) continue;
        targets.push_back(&target);
        boxes.push_back(bounds_of(target));
    }
    Bvh tree(boxes, rays.size() < kRaysForATree ? boxes.size() : 1);
    for (size_t i = 0; i < rays.size(); i++) {
        UbotRay ray{ubot_right_handed_vector(rays[i].origin),
                    ubot_right_handed_vector(rays[i].direction), rays[i].max_distance};
        const RayTarget* nearest = nullptr;
        UbotVec3 normal{};
        tree.cast(ray, [&](size_t index) {
            if (auto hit = cast_ray(ray, *targets[index])) {
                nearest = targets[index], ray.max_distance = hit->distance, normal = hit->normal;
            }
        });
        if (nearest) hits.add(i, nearest->body, ray.max_distance, ubot_right_handed_vector(normal));
    }
}
