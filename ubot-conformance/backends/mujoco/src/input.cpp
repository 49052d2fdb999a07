#include "input.h"

#include <algorithm>
#include <numeric>

namespace {

// The contract's limit on positions and masses. MuJoCo gives up at ten times this.
constexpr double kLargest = 1e9;

double positive(double metres) {
    require(metres > 0.0 && metres <= kLargest, "a shape's size is not a positive number");
    return metres;
}

UbotVec3 read_point(UbotArray points, size_t index) {
    require(index < points.count, "a triangle's index is out of range");
    UbotVec3 point = ubot_right_handed_vector(*UBOT_AT(UbotVec3, points, index));
    require(in_range(point), "a shape's point is not finite or is too far away");
    return point;
}

// MuJoCo keeps a hull's points as floats, so they are taken relative to their mean.
Shape hull_of(const std::vector<UbotVec3>& points, uint32_t kind) {
    UbotVec3 sum = std::accumulate(points.begin(), points.end(), UbotVec3{}, ubot_add);
    UbotVec3 mean = ubot_scale(sum, 1.0 / double(points.size()));
    Shape hull{kind, {mean, {0.0, 0.0, 0.0, 1.0}}, {}, 0.0, {}};
    for (UbotVec3 point : points) {
        auto [x, y, z] = ubot_subtract(point, mean);
        hull.points.insert(hull.points.end(), {float(x), float(y), float(z)});
        hull.radius = std::max(hull.radius, distance(point, mean));
    }
    return hull;
}

// MuJoCo collides only convex shapes, so each triangle becomes a low pyramid with its tip behind.
void read_mesh(const UbotShape& mesh, std::vector<Shape>& shapes) {
    require(mesh.triangles.count > 0, "a mesh has no triangle");
    for (size_t i = 0; i < mesh.triangles.count; i++) {
        UbotTriangle triangle = *UBOT_AT(UbotTriangle, mesh.triangles, i);
        // A mirror turns a triangle inside out, and swapping two corners turns it back.
        UbotVec3 a = read_point(mesh.points, triangle.a), b = read_point(mesh.points, triangle.c),
                 c = read_point(mesh.points, triangle.b);
        UbotVec3 ab = ubot_subtract(b, a), ac = ubot_subtract(c, a), front = ubot_cross(ab, ac);
        double perimeter = length(ab) + length(ac) + distance(b, c);
        double inradius = length(front) / perimeter;
        // As floats, a thinner sliver's corners lie on one line. Nothing can fall through it.
        if (!(inradius > 1e-6 * std::max(perimeter, 1.0))) continue;
        double depth = std::max(std::clamp(inradius, 0.001, 0.05), 1e-5 * perimeter);
        UbotVec3 center = ubot_add(a, ubot_scale(ubot_add(ab, ac), 1.0 / 3.0));
        UbotVec3 tip = ubot_subtract(center, ubot_scale(front, depth / length(front)));
        shapes.push_back(hull_of({a, b, c, tip}, UBOT_SHAPE_TRIANGLE_MESH));
    }
}

enum class Owner { kBody, kSceneBody, kLink };

Shape read_convex_shape(const UbotShape& given, Owner owner) {
    auto primitive = [&](UbotVec3 size, double radius) {
        return Shape{given.kind, read_pose(given.local_pose), size, radius, {}};
    };
    UbotVec3 half = given.half_extents;
    switch (given.kind) {
        case UBOT_SHAPE_SPHERE:
            return primitive({positive(given.radius), 0.0, 0.0}, given.radius);
        case UBOT_SHAPE_BOX:
            return primitive({positive(half.x), positive(half.y), positive(half.z)}, length(half));
        case UBOT_SHAPE_CAPSULE:
            return primitive({positive(given.radius), positive(given.half_segment), 0.0},
                             given.radius + given.half_segment);
        case UBOT_SHAPE_CYLINDER:
            require(owner == Owner::kLink, "only a link can be a cylinder");
            return primitive({positive(given.radius), positive(given.half_segment), 0.0},
                             std::hypot(given.radius, given.half_segment));
        case UBOT_SHAPE_CONVEX: {
            require(given.points.count >= 4, "a hull has fewer than four points");
            std::vector<UbotVec3> points(given.points.count);
            for (size_t i = 0; i < points.size(); i++) points[i] = read_point(given.points, i);
            return hull_of(points, given.kind);
        }
        case UBOT_SHAPE_TRIANGLE_MESH:
            throw Refusal("only a scene body can be a triangle mesh");
        default:
            throw Refusal("a shape is of a kind that this backend does not know");
    }
}

Collider read_collider(std::optional<uint64_t> component, UbotArray shapes,
                       const UbotMaterial& material, Owner owner) {
    require(material.friction >= 0.0 && std::isfinite(material.friction),
            "the friction is negative or not finite");
    Collider collider{component, {}, material.friction};
    for (size_t i = 0; i < shapes.count; i++) {
        const UbotShape& shape = *UBOT_AT(UbotShape, shapes, i);
        if (owner == Owner::kSceneBody && shape.kind == UBOT_SHAPE_TRIANGLE_MESH) {
            read_mesh(shape, collider.shapes);
        } else {
            collider.shapes.push_back(read_convex_shape(shape, owner));
        }
    }
    return collider;
}

}  // namespace

void require(bool holds, const char* otherwise) {
    if (!holds) throw Refusal(otherwise);
}

bool in_range(UbotVec3 v) { return ubot_dot(v, v) <= kLargest * kLargest; }

UbotPose read_pose(UbotPose pose) {
    require(ubot_is_valid_pose(pose) && in_range(pose.position),
            "a pose is not finite, is too far away or has no unit quaternion");
    return ubot_right_handed_pose(pose);
}

Motion read_motion(UbotPose pose, UbotVec3 linear_velocity, UbotVec3 angular_velocity) {
    require(in_range(linear_velocity) && in_range(angular_velocity),
            "a velocity is not finite or is too large");
    return {read_pose(pose), ubot_right_handed_vector(linear_velocity),
            ubot_right_handed_angular(angular_velocity)};
}

UbotWrench read_wrench(const UbotWrench& wrench) {
    require(ubot_is_finite(wrench.force) && ubot_is_finite(wrench.torque),
            "the wrench is not finite");
    return {ubot_right_handed_vector(wrench.force), ubot_right_handed_angular(wrench.torque)};
}

UbotRay read_ray(const UbotRay& ray) {
    require(in_range(ray.origin), "a ray's origin is not finite or is too far away");
    require(std::abs(length(ray.direction) - 1.0) < 1.1e-6, "a ray's direction is no unit vector");
    require(ray.max_distance >= 0.0 && std::isfinite(ray.max_distance),
            "a ray's max_distance is negative or not finite");
    return {ubot_right_handed_vector(ray.origin), ubot_right_handed_vector(ray.direction),
            ray.max_distance};
}

Collider read_collider(const UbotSceneBody& body) {
    return read_collider(body.component, body.shapes, *body.material, Owner::kSceneBody);
}

Collider read_collider(const UbotLink& link) {
    return read_collider(std::nullopt, link.shapes, *link.material, Owner::kLink);
}

double read_mass(double mass) {
    require(mass >= 1e-6 && mass <= kLargest, "the mass is not from 1e-6 to 1e9 kg");
    return mass;
}

UbotInertia read_inertia(const UbotInertia& inertia) {
    require(in_range(inertia.center_of_mass), "the centre of mass is not finite");
    return ubot_right_handed_inertia(inertia);
}

HandOver read_body(const UbotBodyDesc& body) {
    HandOver taken{read_collider(body.component, body.shapes, *body.material, Owner::kBody),
                   read_mass(body.mass), std::nullopt,
                   read_motion(ubot_transform_to_pose(body.transform), body.linear_velocity,
                               body.angular_velocity)};
    require(!taken.collider.shapes.empty(), "a body needs a shape");
    if (body.inertia) taken.inertia = read_inertia(*body.inertia);
    return taken;
}

Motion Motion::of_frame(UbotPose local) const {
    UbotVec3 offset = ubot_rotate(pose.rotation, local.position);
    return {compose(pose, local), ubot_velocity_at(linear_velocity, angular_velocity, offset),
            angular_velocity};
}

Motion Motion::mirrored() const {
    return {ubot_right_handed_pose(pose), ubot_right_handed_vector(linear_velocity),
            ubot_right_handed_angular(angular_velocity)};
}

double length(UbotVec3 v) { return std::sqrt(ubot_dot(v, v)); }

double distance(UbotVec3 a, UbotVec3 b) { return length(ubot_subtract(a, b)); }

UbotPose compose(UbotPose outer, UbotPose inner) {
    return {ubot_add(outer.position, ubot_rotate(outer.rotation, inner.position)),
            ubot_quat_multiply(outer.rotation, inner.rotation)};
}

UbotPose inverse(UbotPose pose) {
    UbotQuat back = ubot_quat_inverse(pose.rotation);
    return {ubot_rotate(back, ubot_scale(pose.position, -1.0)), back};
}
