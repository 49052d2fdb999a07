#include "bvh.h"

#include <algorithm>
#include <numeric>

void Aabb::include(UbotVec3 center, double radius) {
    include({{center.x - radius, center.y - radius, center.z - radius},
             {center.x + radius, center.y + radius, center.z + radius}});
}

void Aabb::include(const Aabb& other) {
    for (size_t i = 0; i < 3; i++) {
        low[i] = std::min(low[i], other.low[i]);
        high[i] = std::max(high[i], other.high[i]);
    }
}

Bvh::Bvh(const std::vector<Aabb>& boxes, size_t leaf_size) : order_(boxes.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    nodes_.push_back({{}, 0, uint32_t(boxes.size()), 0, 0});
    for (size_t next = 0; next < nodes_.size(); next++) {
        Node node = nodes_[next];
        for (uint32_t i = node.begin; i < node.end; i++) node.box.include(boxes[order_[i]]);
        if (node.end - node.begin > leaf_size) {
            auto extent = [&](uint32_t axis) { return node.box.high[axis] - node.box.low[axis]; };
            for (uint32_t axis : {1u, 2u})
                node.axis = extent(axis) > extent(node.axis) ? axis : node.axis;
            auto center = [&](uint32_t i) {
                return boxes[i].low[node.axis] + boxes[i].high[node.axis];
            };
            uint32_t middle = node.begin + (node.end - node.begin) / 2;
            std::nth_element(order_.begin() + node.begin, order_.begin() + middle,
                             order_.begin() + node.end,
                             [&](uint32_t a, uint32_t b) { return center(a) < center(b); });
            node.children = uint32_t(nodes_.size());
            nodes_.push_back({{}, node.begin, middle, 0, 0});
            nodes_.push_back({{}, middle, node.end, 0, 0});
        }
        nodes_[next] = node;
    }
}
