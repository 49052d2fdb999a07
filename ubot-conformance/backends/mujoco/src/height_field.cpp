#include "height_field.h"

#include <algorithm>

#include "bvh.h"

namespace {

// How far a vertex may lie from its grid point, in cells. It admits a grid computed in floats.
constexpr double kGridTolerance = 1e-4;

// MuJoCo splits each cell from its least to its greatest corner, in the field's own axes.
std::optional<HeightField> in_axes(const UbotShape& mesh, UbotQuat axes) {
    auto corners = [&](UbotTriangle triangle) {
        auto corner = [&](uint32_t index) {
            return ubot_rotate(ubot_quat_inverse(axes),
                               ubot_right_handed_vector(ubot::points(mesh)[index]));
        };
        // A mirror turns a triangle inside out, and swapping two corners turns it back.
        return std::array{corner(triangle.a), corner(triangle.c), corner(triangle.b)};
    };
    Aabb all, cell;
    for (UbotTriangle triangle : ubot::triangles(mesh)) {
        for (UbotVec3 corner : corners(triangle)) all.include(corner, 0.0);
    }
    for (UbotVec3 corner : corners(ubot::triangles(mesh)[0])) cell.include(corner, 0.0);
    UbotVec3 low{all.low[0], all.low[1], all.low[2]};
    UbotVec3 extent = UbotVec3{all.high[0], all.high[1], all.high[2]} - low;
    double across = std::round(extent.x / (cell.high[0] - cell.low[0]));
    double along = std::round(extent.y / (cell.high[1] - cell.low[1]));
    if (2.0 * across * along != double(mesh.triangles.count)) return std::nullopt;

    // MuJoCo refuses a height of zero.
    UbotVec3 size{extent.x / 2.0, extent.y / 2.0, std::max(extent.z, 1e-9)};
    UbotPose pose{ubot_rotate(axes, low + UbotVec3{size.x, size.y, 0.0}), axes};
    HeightField field{
        pose, size, std::min(extent.x / across, extent.y / along), int(along) + 1, int(across) + 1,
        {}};
    field.heights.resize(size_t(field.rows * field.columns), NAN);
    std::vector<bool> seen(2 * field.heights.size());
    for (UbotTriangle triangle : ubot::triangles(mesh)) {
        std::array<int, 3> nodes;
        auto node = nodes.begin();
        for (UbotVec3 corner : corners(triangle)) {
            double x = (corner.x - low.x) / extent.x * across,
                   y = (corner.y - low.y) / extent.y * along;
            if (std::hypot(x - std::round(x), y - std::round(y)) > kGridTolerance)
                return std::nullopt;
            *node = int(std::round(y)) * field.columns + int(std::round(x));
            float height = float(corner.z - low.z), &kept = field.heights[size_t(*node++)];
            if (std::abs(height - kept) > 1e-6 * size.z) return std::nullopt;
            kept = height;
        }
        // Anticlockwise from the cell's least corner, it is one of the cell's two halves.
        std::rotate(nodes.begin(), std::min_element(nodes.begin(), nodes.end()), nodes.end());
        int least = nodes[0], above = least + field.columns;
        bool is_lower = nodes == std::array{least, least + 1, above + 1};
        bool is_upper = nodes == std::array{least, above + 1, above};
        size_t half = size_t(2 * least + is_upper);
        if (!(is_lower || is_upper) || (least + 1) % field.columns == 0 || seen[half])
            return std::nullopt;
        seen[half] = true;
    }
    return field;
}

}  // namespace

std::optional<HeightField> as_height_field(const UbotShape& mesh) {
    auto field = in_axes(mesh, {0.0, 0.0, 0.0, 1.0});
    // A quarter turn swaps the diagonals.
    return field ? field : in_axes(mesh, {0.0, 0.0, std::sqrt(0.5), std::sqrt(0.5)});
}
