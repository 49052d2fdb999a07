/* Turns one kinematic body's poses, which come once per frame, into motion for each step (SCENE-5,
 * SCENE-9). A backend that spends a frame's motion in one step makes a slow wall throw what it
 * hits.
 *
 * Keep one per body: ubot_track_start when it is added, ubot_track_update for each of its poses and
 * ubot_track_step in every step. It follows up to 7 updates that the steps have not yet reached,
 * and cuts corners past that; a host needs one. The fields are private. */
typedef struct UbotKinematicTrack {
    double step_seconds;
    UbotPose path[8]; /* Linear segments. The body stands still before and after them. */
    double times[8];
    int last;
    int jumped;
    double updated_at; /* Earlier than times[last] only while the body catches up. */
    UbotPose pose;     /* Where it is at `now`, the end of the last step. */
    double now;
} UbotKinematicTrack;

/* What a kinematic body does during one step. */
typedef struct UbotKinematicMotion {
    UbotPose start, end;
    UbotVec3 linear_velocity, angular_velocity; /* They take its origin from start to end. */
    int jumped; /* `start` does not follow on from the last step: put it there without sweeping. */
} UbotKinematicMotion;

/* Private. */
static inline void ubot_track_restart_(UbotKinematicTrack *track, UbotPose pose, double time) {
    track->path[0] = pose;
    track->times[0] = time;
    track->last = 0;
}

/* For a body that is at `pose`, which you have found valid, in the update at `sim_time`. */
static inline UbotKinematicTrack ubot_track_start(UbotPose pose, double sim_time,
                                                  double step_seconds) {
    if (!isfinite(sim_time)) sim_time = -1e300; /* Long ago, but finite. */
    UbotKinematicTrack track = {step_seconds, {pose}, {sim_time}, 0, 1, sim_time, pose, -HUGE_VAL};
    return track;
}

/* Private. Times closer than this differ only by rounding. */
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
static inline void ubot_track_forget_(UbotKinematicTrack *track, int index) {
    for (; index < track->last; index++) {
        track->path[index] = track->path[index + 1];
        track->times[index] = track->times[index + 1];
    }
    track->last--;
}

/* Private. The pose at `time`. It drops the segments before that. */
static inline UbotPose ubot_track_advance_(UbotKinematicTrack *track, double time) {
    double slack = ubot_track_slack_(track, time);
    while (track->last > 0 && track->times[1] <= time + slack) ubot_track_forget_(track, 0);
    UbotPose from = track->path[0], to = track->path[1];
    if (track->last == 0 || time <= track->times[0] + slack) return from;
    double share = (time - track->times[0]) / (track->times[1] - track->times[0]);
    UbotVec3 move = ubot_scale(ubot_subtract(to.position, from.position), share);
    UbotVec3 turn = ubot_scale(ubot_turn_between(from.rotation, to.rotation), share);
    UbotPose pose = {ubot_add(from.position, move), ubot_quat_turn(from.rotation, turn)};
    return pose;
}

/* Takes the body's pose from the update at `sim_time`. One that is not legal is ignored. */
static inline void ubot_track_update(UbotKinematicTrack *track, const UbotKinematicPose *given,
                                     double sim_time) {
    if (!isfinite(sim_time) || !ubot_is_valid_pose(given->pose)) return;
    double now = track->now, step = track->step_seconds, arrival = sim_time;
    double slack = ubot_track_slack_(track, sim_time), due = track->times[track->last];
    int repeats = sim_time <= track->updated_at;
    int same = ubot_track_same_pose_(given->pose, track->path[track->last]);
    if (given->teleported || (repeats && !same && track->last == 0)) {
        *track = ubot_track_start(given->pose, sim_time, step);
        track->now = now;
        return;
    }
    if (repeats) {
        /* The later update wins. */
        if (same) return;
        arrival = due;
        if (--track->last == 0 && track->times[0] < now)
            ubot_track_restart_(track, track->pose, now);
    } else if (track->updated_at < now - slack) {
        /* The steps ran past the last update. If they ran past this one too, follow a frame
         * behind, at most 0.1 s, and not a whole frame in one step. */
        ubot_track_restart_(track, track->pose, now);
        if (sim_time < now + step - slack) {
            arrival = fmax(sim_time, now + fmin(sim_time - track->updated_at, 0.1));
        }
    } else if (due <= now + step + slack) {
        ubot_track_restart_(track, track->path[track->last], due);
    } else if (due > track->updated_at) {
        ubot_track_restart_(track, track->pose, now);
    } else if (track->last == 7) {
        ubot_track_forget_(track, 1);
    }
    track->path[++track->last] = given->pose;
    track->times[track->last] = arrival;
    track->updated_at = sim_time;
}

/* The motion in the step that ends at `end_time`. */
static inline UbotKinematicMotion ubot_track_step(UbotKinematicTrack *track, double end_time) {
    double step = track->step_seconds;
    if (!isfinite(end_time)) end_time = isfinite(track->now) ? track->now + step : track->times[0];
    int clock_jumped = end_time - track->now > step + ubot_track_slack_(track, end_time);
    UbotPose start = clock_jumped ? ubot_track_advance_(track, end_time - step) : track->pose;
    UbotPose end = ubot_track_advance_(track, end_time);
    UbotKinematicMotion motion = {
        start, end, ubot_scale(ubot_subtract(end.position, start.position), 1.0 / step),
        ubot_scale(ubot_turn_between(start.rotation, end.rotation), 1.0 / step),
        track->jumped || (clock_jumped && !ubot_track_same_pose_(start, track->pose))};
    track->pose = end;
    track->now = end_time;
    track->jumped = 0;
    return motion;
}
