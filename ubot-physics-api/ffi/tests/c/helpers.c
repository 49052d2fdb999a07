/* The header's small helpers against values worked out in closed form. */
#include <assert.h>

#include "ubot_physics.h"

static int is(UbotVec3 v, double x, double y, double z) {
    return fabs(v.x - x) + fabs(v.y - y) + fabs(v.z - z) < 1e-12;
}

static const UbotQuat unturned = {0, 0, 0, 1};

static void rotations(void) {
    double quarter = acos(0.0);
    UbotQuat yaw = ubot_quat_turn(unturned, ubot_vec3(0, 0, quarter));
    UbotQuat then_roll = ubot_quat_turn(yaw, ubot_vec3(quarter, 0, 0));
    UbotQuat negated = {-then_roll.x, -then_roll.y, -then_roll.z, -then_roll.w};
    assert(is(ubot_rotate(yaw, ubot_vec3(1, 2, 3)), -2, 1, 3));
    assert(is(ubot_rotate(then_roll, ubot_vec3(1, 2, 3)), -2, -3, 1));
    assert(is(ubot_turn_between(yaw, negated), quarter, 0, 0));
    assert(
        is(ubot_velocity_at(ubot_vec3(1, 0, 0), ubot_vec3(0, 0, 2), ubot_vec3(3, 0, 0)), 1, 6, 0));
}

static void units_and_axes(void) {
    UbotTransform transform = {{100, 250, -30}, {0.1, 0.7, 0.5, 0.5}, {2, 2, 2}};
    UbotPose pose = ubot_transform_to_pose(transform), mirrored = ubot_right_handed_pose(pose);
    assert(is(pose.position, 1, 2.5, -0.3) && is(mirrored.position, 1, -2.5, -0.3));
    /* To mirror and then turn is the same as to turn and then mirror, and so for a cross product.
     */
    UbotVec3 point = {1, 2, 3}, spin = {4, 6, 5}, image = ubot_right_handed_vector(point);
    UbotVec3 turned = ubot_rotate(pose.rotation, point), swept = ubot_cross(spin, point);
    assert(is(ubot_rotate(mirrored.rotation, image), turned.x, -turned.y, turned.z));
    assert(is(ubot_cross(ubot_right_handed_angular(spin), image), swept.x, -swept.y, swept.z));
    /* A unit mass at (1, 2, 3), about the origin, becomes one at (1, -2, 3). */
    UbotInertia mass = {{1, 2, 3}, {13, -2, -3, -2, 10, -6, -3, -6, 5}};
    UbotInertia expected = {{1, -2, 3}, {13, 2, -3, 2, 10, 6, -3, 6, 5}};
    mass = ubot_right_handed_inertia(mass);
    assert(memcmp(&mass, &expected, sizeof mass) == 0);

    assert(ubot_is_valid_pose(pose));
    pose.rotation.w = 0.501;
    mirrored.position.y = NAN;
    assert(!ubot_is_valid_pose(pose) && !ubot_is_valid_pose(mirrored));
}

/* The number that `text` gives, -1 if it is refused with the right message, or 7 for no text. */
static double setting(const char *text) {
    struct {
        UbotSetting known;
        double later;
    } wide[] = {{{sizeof wide[0], "other", "x"}, 0}, {{sizeof wide[0], "gain", text}, 0}};
    UbotArray settings = {wide, text ? 2 : 1, sizeof wide[0]};
    char message[24] = "";
    UbotError error = {sizeof error, message, sizeof message};
    double value = 7;
    if (ubot_setting_number(settings, "gain", 0, 10, &value, &error) == UBOT_OK) return value;
    assert(value == 7 && strncmp(message, "the setting gain is \"", 21) == 0);
    return -1;
}

static void settings(void) {
    const char *bad[] = {"", " ", "fast", "1x", "0,5", "nan", "inf", "-1", "10.5", "1 2", "0x1"};
    assert(setting(NULL) == 7 && setting("0.25") == 0.25 && setting(" 1e1 ") == 10);
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) assert(setting(bad[i]) == -1);
}

static void fields(void) {
    UbotBodyState state;
    state.struct_size = offsetof(UbotBodyState, source);
    assert(UBOT_HAS_FIELD(UbotBodyState, &state, timestamp));
    assert(!UBOT_HAS_FIELD(UbotBodyState, &state, source));
}

int main(void) {
    rotations();
    units_and_axes();
    settings();
    fields();
    return 0;
}
