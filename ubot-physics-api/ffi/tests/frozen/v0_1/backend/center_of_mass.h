/* A real engine works this out itself: delete this file and center_of_mass.c once you have one. */
#ifndef CENTER_OF_MASS_H
#define CENTER_OF_MASS_H

#include "ubot_physics.h"

/* The centre of mass, in the body's frame, of shapes that all have the same density (UNIT-5). */
UbotStatus center_of_mass(UbotArray shapes, UbotVec3 *center, UbotError *error);

#endif
