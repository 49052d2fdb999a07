/* Runs a UbotKinematicTrack on the calls in standard input, and prints each step's motion. */
#include "ubot_physics.h"

static void print_vector(UbotVec3 v) { printf("%.17g %.17g %.17g ", v.x, v.y, v.z); }

static void print_pose(UbotPose pose) {
    print_vector(pose.position);
    print_vector(ubot_rotate(pose.rotation, ubot_vec3(1.0, 2.0, 3.0)));
}

int main(void) {
    UbotKinematicPose given = {sizeof given, 0, 0, {{0, 0, 0}, {0, 0, 0, 1}}};
    UbotKinematicTrack track = ubot_track_start(given.pose, 0.0, 1.0);
    UbotVec3 *p = &given.pose.position;
    UbotQuat *q = &given.pose.rotation;
    char call[16];
    double time, option;
    while (scanf("%15s %lf", call, &time) == 2) {
        if (strcmp(call, "step") == 0) {
            UbotKinematicMotion motion = ubot_track_step(&track, time);
            print_pose(motion.start);
            print_pose(motion.end);
            print_vector(motion.linear_velocity);
            print_vector(motion.angular_velocity);
            printf("%d\n", motion.jumped);
        } else if (scanf("%lf %lf %lf %lf %lf %lf %lf %lf", &option, &p->x, &p->y, &p->z, &q->x,
                         &q->y, &q->z, &q->w) != 8) {
            return 1;
        } else if (strcmp(call, "start") == 0) {
            track = ubot_track_start(given.pose, time, option);
        } else {
            given.teleported = option != 0.0;
            ubot_track_update(&track, &given, time);
        }
    }
    return 0;
}
