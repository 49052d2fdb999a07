// MuJoCo takes 60 microseconds to compile each triangle, and makes contacts with all that a body
// touches. So of a large mesh, the model holds only a patch around each own body.
#pragma once

#include <map>
#include <set>

#include "input.h"

// A sphere in the scene body's frame.
struct Reach {
    UbotVec3 center;
    double radius;
};

class Patches {
  public:
    // The most shapes in one patch. Where more are near a body, they are thinned out evenly.
    static constexpr size_t kMostShapes = 1024;

    // Makes a body's patch cover `reach`. True if that needs a shape that the model lacks.
    bool follow(const Collider& whole, UbotBodyHandle body, Reach reach, double spare);
    void forget(UbotBodyHandle body) { patches_.erase(body); }
    // The shapes of all patches, for a new model.
    Collider take(const Collider& whole);

  private:
    struct Patch {
        Reach reach;
        std::vector<size_t> shapes;
    };

    std::map<UbotBodyHandle, Patch> patches_;
    std::set<size_t> in_model_;
};
