/* Turns one kinematic body's poses, which come once per frame, into motion for each step (SCENE-5,
 * SCENE-9). A backend that spends a frame's motion in one step makes a slow wall throw what it hits.
 *
 * Keep one per body: ubot_track_start when it is added, ubot_track_update for each of its poses and
 * ubot_track_step in every step. The fields are private. */
typedef struct UbotKinematicTrack {
    double step_seconds;
    UbotPose from, to; /* The leg that it is on. It stands still before and after. */
    double from_time, to_time;
    double updated_at; /* Earlier than to_time only while it catches up. */
    UbotPose pose;     /* Where it is at `now`, the end of the last step. */
    double now;
    int jumped;
} UbotKinematicTrack;

/* What a kinematic body does during one step. */
typedef struct UbotKinematicMotion {
    UbotPose start, end;
    UbotVec3 linear_velocity, angular_velocity; /* They take its origin from start to end. */
    int jumped; /* `start` does not follow on from the last step: put it there without sweeping. */
} UbotKinematicMotion;

/* For a body that is at `pose` in the update at `sim_time`. */
static inline UbotKinematicTrack ubot_track_start(UbotPose pose, double sim_time,
                                                  double step_seconds) {
    UbotKinematicTrack track = {step_seconds, pose, pose, sim_time, sim_time,
                                sim_time, pose, -HUGE_VAL, 1};
    return track;
}

/* Private. Times closer than this are the same time, computed in two ways. */
static inline double ubot_track_slack_(const UbotKinematicTrack *track, double time) {
    return 1e-6 * track->step_seconds + 2e-15 * fabs(time);
}

/* Private. */
static inline int ubot_track_same_pose_(UbotPose a, UbotPose b) {
    UbotVec3 move = ubot_subtract(a.position, b.position);
    UbotVec3 turn = ubot_turn_between(a.rotation, b.rotation);
    return ubot_dot(move, move) == 0.0 && ubot_dot(turn, turn) == 0.0;
}

/* Private. */
static inline UbotPose ubot_track_pose_at_(const UbotKinematicTrack *track, double time) {
    double slack = ubot_track_slack_(track, time);
    if (time >= track->to_time - slack) return track->to;
    if (time <= track->from_time + slack) return track->from;
    double share = (time - track->from_time) / (track->to_time - track->from_time);
    UbotVec3 move = ubot_subtract(track->to.position, track->from.position);
    UbotVec3 turn = ubot_turn_between(track->from.rotation, track->to.rotation);
    UbotPose pose = {ubot_add(track->from.position, ubot_scale(move, share)),
                     ubot_quat_turn(track->from.rotation, ubot_scale(turn, share))};
    return pose;
}

/* Takes the body's pose from the update at `sim_time`. One that is not legal is ignored. */
static inline void ubot_track_update(UbotKinematicTrack *track, const UbotKinematicPose *given,
                                     double sim_time) {
    if (!isfinite(sim_time) || !ubot_is_valid_pose(given->pose)) return;
    double now = track->now, step = track->step_seconds, arrival = sim_time;
    double slack = ubot_track_slack_(track, sim_time);
    int repeats = sim_time <= track->updated_at;
    if (repeats && !given->teleported && ubot_track_same_pose_(given->pose, track->to)) return;
    if (given->teleported || (repeats && track->to_time <= fmax(track->from_time, now + slack))) {
        *track = ubot_track_start(given->pose, sim_time, step);
        track->now = now;
        return;
    }
    int overtaken = track->updated_at < now - slack;
    if (!repeats && !overtaken && track->to_time <= now + step + slack) {
        track->from = track->to;
        track->from_time = track->to_time;
    } else if (track->from_time < now) {
        track->from = track->pose;
        track->from_time = now;
    }
    if (repeats) {
        arrival = track->to_time;
    } else if (overtaken && sim_time < now + step - slack) {
        /* The steps are already there. Follow a frame behind, at most 0.1 s, and not all at once. */
        arrival = fmax(sim_time, now + fmin(sim_time - track->updated_at, 0.1));
    }
    track->to = given->pose;
    track->to_time = arrival;
    track->updated_at = sim_time;
}

/* The motion in the step that ends at `end_time`. */
static inline UbotKinematicMotion ubot_track_step(UbotKinematicTrack *track, double end_time) {
    double step = track->step_seconds;
    if (!isfinite(end_time)) end_time = isfinite(track->now) ? track->now + step : track->to_time;
    int clock_jumped = end_time - track->now > step + ubot_track_slack_(track, end_time);
    UbotPose start = clock_jumped ? ubot_track_pose_at_(track, end_time - step) : track->pose;
    UbotPose end = ubot_track_pose_at_(track, end_time);
    UbotKinematicMotion motion = {
        start, end, ubot_scale(ubot_subtract(end.position, start.position), 1.0 / step),
        ubot_scale(ubot_turn_between(start.rotation, end.rotation), 1.0 / step),
        track->jumped || (clock_jumped && !ubot_track_same_pose_(start, track->pose))};
    track->pose = end;
    track->now = end_time;
    track->jumped = 0;
    return motion;
}
