#include "input.h"

#include <mujoco/mujoco.h>

#include <algorithm>
#include <numeric>

namespace {

// MuJoCo keeps a hull's points as floats, so they are taken relative to their mean.
Shape hull_of(const std::vector<UbotVec3>& points, uint32_t kind) {
    UbotVec3 mean =
        std::accumulate(points.begin(), points.end(), UbotVec3{}) / double(points.size());
    Shape hull{kind, {mean, identity_pose.rotation}, {}, 0.0, {}};
    hull.points.reserve(3 * points.size());
    for (UbotVec3 point : points) {
        auto [x, y, z] = point - mean;
        hull.points.insert(hull.points.end(), {float(x), float(y), float(z)});
        hull.radius = std::max(hull.radius, length(point - mean));
    }
    return hull;
}

// MuJoCo collides only convex shapes, so each triangle becomes a low pyramid with its tip behind.
void read_mesh(const UbotShape& mesh, std::vector<Shape>& shapes) {
    auto point = [&](uint32_t i) { return ubot_right_handed_vector(ubot::points(mesh)[i]); };
    for (UbotTriangle triangle : ubot::triangles(mesh)) {
        // A mirror turns a triangle inside out, and swapping two corners turns it back.
        UbotVec3 a = point(triangle.a), b = point(triangle.c), c = point(triangle.b);
        UbotVec3 ab = b - a, ac = c - a, front = ubot_cross(ab, ac);
        double perimeter = length(ab) + length(ac) + length(b - c);
        double inradius = length(front) / perimeter;
        // As floats, a thinner sliver's corners lie on one line. Nothing can fall through it.
        if (!(inradius > 1e-6 * std::max(perimeter, 1.0))) continue;
        double depth = std::max(std::clamp(inradius, 0.001, 0.05), 1e-5 * perimeter);
        UbotVec3 tip = a + (ab + ac) / 3.0 - front * (depth / length(front));
        shapes.push_back(hull_of({a, b, c, tip}, UBOT_SHAPE_TRIANGLE_MESH));
    }
}

Shape read_convex_shape(const UbotShape& given) {
    auto primitive = [&](UbotVec3 size, double radius) {
        require(std::max({size.x, size.y, size.z}) <= 1e9, "a shape is too large for MuJoCo");
        return Shape{given.kind, ubot_right_handed_pose(given.local_pose), size, radius, {}};
    };
    double radius = given.radius, half = given.half_segment;
    switch (given.kind) {
        case UBOT_SHAPE_SPHERE:
            return primitive({radius, 0.0, 0.0}, radius);
        case UBOT_SHAPE_BOX:
            return primitive(given.half_extents, length(given.half_extents));
        case UBOT_SHAPE_CAPSULE:
            return primitive({radius, half, 0.0}, radius + half);
        case UBOT_SHAPE_CYLINDER:
            return primitive({radius, half, 0.0}, std::hypot(radius, half));
        case UBOT_SHAPE_CONVEX: {
            std::vector<UbotVec3> points;
            for (UbotVec3 point : ubot::points(given))
                points.push_back(ubot_right_handed_vector(point));
            return hull_of(points, given.kind);
        }
        default:
            throw Refusal("only a scene body can be a triangle mesh");
    }
}

}  // namespace

double Collider::radius_about(UbotVec3 center) const {
    double radius = 0.0;
    for (const Shape& shape : shapes) {
        radius = std::max(radius, length(shape.pose.position - center) + shape.radius);
    }
    return radius;
}

Collider read_collider(const UbotBodyDesc& body) {
    require(body.shapes.count > 0, "a body needs a shape");
    Collider collider{body.component, {}, body.material->friction};
    for (const UbotShape& shape : ubot::shapes(body))
        collider.shapes.push_back(read_convex_shape(shape));
    return collider;
}

Collider read_collider(const UbotSceneBody& body) {
    Collider collider{body.component, {}, body.material->friction};
    for (const UbotShape& shape : ubot::shapes(body)) {
        if (shape.kind == UBOT_SHAPE_TRIANGLE_MESH) {
            read_mesh(shape, collider.shapes);
        } else {
            collider.shapes.push_back(read_convex_shape(shape));
        }
    }
    return collider;
}

Collider read_collider(const UbotLink& link) {
    Collider collider{std::nullopt, {}, link.material->friction};
    for (const UbotShape& shape : ubot::shapes(link))
        collider.shapes.push_back(read_convex_shape(shape));
    return collider;
}

MassProperties read_mass(const UbotMassProperties& mass) {
    auto [a, b, c] = mass.principal_moments;
    require(std::min({a, b, c}) > mjMINVAL, "a moment of inertia is too small for MuJoCo");
    return {mass.mass, ubot_right_handed_pose(ubot::principal_frame(mass)), {a, b, c}};
}

Motion read_motion(const Motion& motion) {
    require(in_range(motion.linear_velocity) && in_range(motion.angular_velocity),
            "a velocity is too large for MuJoCo");
    return motion.right_handed();
}
