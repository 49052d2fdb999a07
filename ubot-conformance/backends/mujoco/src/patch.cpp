#include "patch.h"

#include <algorithm>

bool Patches::follow(const Collider& whole, UbotBodyHandle body, Reach reach, double spare) {
    Patch& patch = patches_[body];
    if (length(reach.center - patch.reach.center) + reach.radius <= patch.reach.radius)
        return false;
    patch = {{reach.center, reach.radius + spare}, {}};

    std::vector<size_t> near;
    for (size_t i = 0; i < whole.shapes.size(); i++) {
        const Shape& shape = whole.shapes[i];
        double gap = length(shape.pose.position - reach.center) - shape.radius;
        if (gap <= patch.reach.radius) near.push_back(i);
    }
    size_t count = std::min(near.size(), kMostShapes);
    for (size_t i = 0; i < count; i++) patch.shapes.push_back(near[i * near.size() / count]);
    return !std::includes(in_model_.begin(), in_model_.end(), patch.shapes.begin(),
                          patch.shapes.end());
}

Collider Patches::take(const Collider& whole) {
    in_model_.clear();
    for (const auto& [body, patch] : patches_) {
        in_model_.insert(patch.shapes.begin(), patch.shapes.end());
    }
    Collider part{whole.component, {}, whole.friction};
    for (size_t index : in_model_) part.shapes.push_back(whole.shapes[index]);
    return part;
}
