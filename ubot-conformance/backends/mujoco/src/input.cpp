#include "input.h"

#include <algorithm>

namespace {

// The contract's limit on positions and masses. MuJoCo gives up at ten times this.
constexpr double kLargest = 1e9;

void require(bool holds, const char* otherwise) {
    if (!holds) throw Refusal(otherwise);
}

bool in_range(UbotVec3 v) { return ubot_dot(v, v) <= kLargest * kLargest; }

double length(double metres) {
    require(metres > 0.0 && metres <= kLargest, "a shape's size is not a positive number");
    return metres;
}

std::vector<double> read_points(UbotArray given) {
    std::vector<double> points;
    for (size_t i = 0; i < given.count; i++) {
        UbotVec3 point = ubot_right_handed_vector(*UBOT_AT(UbotVec3, given, i));
        require(in_range(point), "a shape's point is not finite or is too far away");
        points.insert(points.end(), {point.x, point.y, point.z});
    }
    return points;
}

std::vector<int> read_triangles(const UbotShape& mesh) {
    require(mesh.triangles.count > 0, "a mesh has no triangle");
    std::vector<int> triangles;
    for (size_t i = 0; i < mesh.triangles.count; i++) {
        auto [a, b, c] = *UBOT_AT(UbotTriangle, mesh.triangles, i);
        require(std::max({a, b, c}) < mesh.points.count, "a triangle's index is out of range");
        // A mirror turns a triangle inside out, and swapping two corners turns it back.
        triangles.insert(triangles.end(), {int(a), int(c), int(b)});
    }
    return triangles;
}

Shape read_shape(const UbotShape& given) {
    Shape shape{given.kind, read_pose(given.local_pose), {}, {}, {}};
    UbotVec3 half = given.half_extents;
    switch (given.kind) {
        case UBOT_SHAPE_SPHERE:
            shape.size = {length(given.radius), 0.0, 0.0};
            break;
        case UBOT_SHAPE_BOX:
            shape.size = {length(half.x), length(half.y), length(half.z)};
            break;
        case UBOT_SHAPE_CAPSULE:
            shape.size = {length(given.radius), length(given.half_segment), 0.0};
            break;
        case UBOT_SHAPE_CONVEX:
            require(given.points.count >= 4, "a hull has fewer than four points");
            shape.points = read_points(given.points);
            break;
        case UBOT_SHAPE_TRIANGLE_MESH:
            shape.points = read_points(given.points);
            shape.triangles = read_triangles(given);
            break;
        default:
            throw Refusal("a shape is of a kind that this backend does not know");
    }
    return shape;
}

Collider read_collider(uint64_t component, UbotArray shapes, const UbotMaterial& material) {
    require(material.friction >= 0.0 && std::isfinite(material.friction),
            "the friction is negative or not finite");
    Collider collider{component, {}, material.friction};
    for (size_t i = 0; i < shapes.count; i++) {
        collider.shapes.push_back(read_shape(*UBOT_AT(UbotShape, shapes, i)));
    }
    return collider;
}

}  // namespace

UbotPose read_pose(UbotPose pose) {
    require(ubot_is_valid_pose(pose) && in_range(pose.position),
            "a pose is not finite, is too far away or has no unit quaternion");
    return ubot_right_handed_pose(pose);
}

Collider read_collider(const UbotSceneBody& body) {
    return read_collider(body.component, body.shapes, *body.material);
}

HandOver read_body(const UbotBodyDesc& body) {
    HandOver taken{read_collider(body.component, body.shapes, *body.material),
                   body.mass,
                   std::nullopt,
                   {read_pose(ubot_transform_to_pose(body.transform)),
                    ubot_right_handed_vector(body.linear_velocity),
                    ubot_right_handed_angular(body.angular_velocity)}};
    require(!taken.collider.shapes.empty(), "a body needs a shape");
    require(!taken.collider.has(UBOT_SHAPE_TRIANGLE_MESH), "only scene bodies can be meshes");
    require(body.mass >= 1e-6 && body.mass <= kLargest, "the mass is not from 1e-6 to 1e9 kg");
    require(in_range(body.linear_velocity) && in_range(body.angular_velocity),
            "a velocity is not finite or is too large");
    if (body.inertia) {
        require(in_range(body.inertia->center_of_mass), "the centre of mass is not finite");
        taken.inertia = ubot_right_handed_inertia(*body.inertia);
    }
    return taken;
}

bool Collider::has(uint32_t shape_kind) const {
    return std::any_of(shapes.begin(), shapes.end(),
                       [&](const Shape& shape) { return shape.kind == shape_kind; });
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

UbotPose compose(UbotPose outer, UbotPose inner) {
    return {ubot_add(outer.position, ubot_rotate(outer.rotation, inner.position)),
            ubot_quat_multiply(outer.rotation, inner.rotation)};
}

UbotPose inverse(UbotPose pose) {
    UbotQuat back = ubot_quat_inverse(pose.rotation);
    return {ubot_rotate(back, ubot_scale(pose.position, -1.0)), back};
}
