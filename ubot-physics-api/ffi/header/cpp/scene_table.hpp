// ---- The scene's bookkeeping. ----

namespace ubot {

// Keeps your T for each scene body, and turns kinematic poses into motion for each step. It
// iterates in the order of ids: for (auto& [id, body] : table). A T never moves.
template <typename T>
class SceneTable {
  public:
    explicit SceneTable(double step_seconds) : step_seconds_(step_seconds) {}

    // Applies an update in the contract's order (SCENE-3). `add(const UbotSceneBody&)` gets a legal
    // body and returns its T, or throws a Refusal, which reports it as skipped (SCENE-10).
    // `remove(id, T&)` is called before a T is destroyed, and wakes what rested on the body.
    template <typename Add, typename Remove>
    void update(const UbotSceneUpdate& update, SceneReport& report, Add add, Remove remove) {
        auto erase = [&](UbotSceneId id) {
            auto found = bodies_.find(id);
            if (found == bodies_.end()) return;
            remove(id, found->second);
            tracks_.erase(id);
            bodies_.erase(found);
        };
        for (UbotSceneId id : removed(update)) erase(id);
        for (const UbotSceneBody& body : added(update)) {
            try {
                detail::checked(ubot_validate_scene_body, &body);
                erase(body.id);
                T& kept = bodies_.emplace(body.id, add(body)).first->second;
                if (body.kind != UBOT_SCENE_KINEMATIC) continue;
                tracks_[body.id] = {ubot_track_start(body.pose, update.sim_time, step_seconds_),
                                    &kept, false};
            } catch (const Refusal& refusal) {
                report.skip(body.id, refusal.what());
            }
        }
        for (const UbotKinematicPose& pose : kinematic_poses(update)) {
            auto found = tracks_.find(pose.id);
            if (found != tracks_.end())
                ubot_track_update(&found->second.path, &pose, update.sim_time);
        }
    }

    // Call it before the engine's step. It calls `move(T&, const UbotKinematicMotion&)` for each
    // kinematic body that moves, has jumped or has just stopped (SCENE-5). Put the body at `start`,
    // give it the velocities, and wake what it touches.
    template <typename Move>
    void step(const UbotStepInfo& step, Move move) {
        for (auto& entry : tracks_) {
            Track& track = entry.second;
            const UbotKinematicMotion motion = ubot_track_step(&track.path, step.end_time);
            UbotVec3 linear = motion.linear_velocity, angular = motion.angular_velocity;
            bool moving = ubot_dot(linear, linear) + ubot_dot(angular, angular) > 0.0;
            if (std::exchange(track.moving, moving) || moving || motion.jumped) {
                move(*track.body, motion);
            }
        }
    }

    bool contains(UbotSceneId id) const { return bodies_.count(id) != 0; }
    // Throws a Refusal that names an id of no body.
    const T& at(UbotSceneId id) const {
        if (!contains(id)) throw Refusal("no scene body has the id " + std::to_string(id));
        return bodies_.at(id);
    }
    T& at(UbotSceneId id) { return const_cast<T&>(std::as_const(*this).at(id)); }
    size_t size() const { return bodies_.size(); }

    auto begin() { return bodies_.begin(); }
    auto begin() const { return bodies_.begin(); }
    auto end() { return bodies_.end(); }
    auto end() const { return bodies_.end(); }

    // The tracks point into the bodies.
    SceneTable(const SceneTable&) = delete;
    SceneTable& operator=(const SceneTable&) = delete;

  private:
    struct Track {
        UbotKinematicTrack path;
        T* body;
        bool moving;
    };

    double step_seconds_;
    std::map<UbotSceneId, T> bodies_;
    std::map<UbotSceneId, Track> tracks_;
};

}  // namespace ubot
