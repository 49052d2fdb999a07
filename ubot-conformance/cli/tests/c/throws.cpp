#include <stdexcept>

#include "ubot_physics.h"

extern "C" UbotStatus throwing_step(UbotSolver*, const UbotStepInfo*, UbotError*) {
    throw std::runtime_error("the engine gave up");
}
