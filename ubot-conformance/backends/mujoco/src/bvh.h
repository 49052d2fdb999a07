// A bounding volume hierarchy for ray casts, split at the median of the longest axis.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ubot_physics.hpp"

struct Aabb {
    std::array<double, 3> low = {HUGE_VAL, HUGE_VAL, HUGE_VAL};
    std::array<double, 3> high = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

    // Grows to hold a sphere.
    void include(UbotVec3 center, double radius);
    void include(const Aabb& other);
};

class Bvh {
  public:
    // A leaf holds up to `leaf_size` boxes.
    Bvh(const std::vector<Aabb>& boxes, size_t leaf_size);
    const Aabb& bounds() const { return nodes_[0].box; }

    // Calls `visit(index)` for the boxes that the ray may meet, roughly from near to far. `visit`
    // may shorten the ray.
    template <typename Visit>
    void cast(const UbotRay& ray, Visit visit) const {
        const Triple origin{ray.origin.x, ray.origin.y, ray.origin.z};
        const Triple inverse{1.0 / ray.direction.x, 1.0 / ray.direction.y, 1.0 / ray.direction.z};
        // Median splits of 2^32 boxes are 32 deep.
        uint32_t stack[40] = {0};
        for (size_t depth = 1; depth > 0;) {
            const Node& node = nodes_[stack[--depth]];
            if (!meets(node.box, origin, inverse, ray.max_distance)) continue;
            if (node.children == 0) {
                for (uint32_t i = node.begin; i < node.end; i++) visit(size_t(order_[i]));
            } else {
                bool backwards = inverse[node.axis] < 0.0;
                stack[depth++] = node.children + !backwards;
                stack[depth++] = node.children + backwards;
            }
        }
    }

  private:
    using Triple = std::array<double, 3>;

    struct Node {
        Aabb box;
        uint32_t begin, end;  // Its part of `order_`.
        uint32_t children;    // The first of two, or 0 in a leaf.
        uint32_t axis;
    };

    // The slab test. A ray in a slab's plane gives NaN, which leaves the interval as it is.
    static bool meets(const Aabb& box, const Triple& origin, const Triple& inverse, double exit) {
        double entry = 0.0;
        for (size_t i = 0; i < 3; i++) {
            double near = ((inverse[i] < 0.0 ? box.high : box.low)[i] - origin[i]) * inverse[i];
            double far = ((inverse[i] < 0.0 ? box.low : box.high)[i] - origin[i]) * inverse[i];
            entry = near > entry ? near : entry;
            exit = far < exit ? far : exit;
        }
        return entry <= exit;
    }

    std::vector<Node> nodes_;
    std::vector<uint32_t> order_;
};
