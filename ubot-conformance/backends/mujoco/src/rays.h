// Ray casts. They do not use the compiled model, which is missing after a change and holds only
// patches of a large mesh. MuJoCo's own would also test every geom for each ray.
#pragma once

#include "input.h"

struct RayTarget {
    UbotBodyRef body;
    const Collider* collider;
    UbotPose pose;
};

// The rays and the hits are in the host's frame.
void cast_rays_at(const std::vector<RayTarget>& targets, ubot::Range<UbotRay> rays,
                  ubot::RayHitSink& hits);
