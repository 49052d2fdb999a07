// A C++ backend that derives from every class of the wrapper and keeps both of its tables, over the
// library that UBOT_INNER_BACKEND names.
#include "host.h"
#include "ubot_physics.hpp"

namespace {

const UbotBackend& inner() {
    static const char* const path = getenv("UBOT_INNER_BACKEND");
    static const UbotBackend& loaded = load(path ? path : "UBOT_INNER_BACKEND is not set");
    return loaded;
}

template <typename Table>
const Table& table(const char* name) {
    return *static_cast<const Table*>(inner().get_extension(inner().context, name));
}

void pass(UbotStatus status) {
    if (status == UBOT_ERROR) throw ubot::Refusal(message);
    if (status != UBOT_OK) throw std::runtime_error(message);
}

template <typename T>
UbotArray array_of(const std::vector<T>& items) {
    return {items.data(), items.size(), sizeof(T)};
}

// A C sink that calls `receive` with each item.
template <typename Sink, typename Receive>
Sink sink_to(Receive& receive) {
    auto sink = blank<Sink>();
    sink.context = &receive;
    sink.add = [](Sink* self, auto... item) { (*static_cast<Receive*>(self->context))(item...); };
    return sink;
}

class Forwarder final : public ubot::Solver,
                        public ubot::BodyInputs,
                        public ubot::Rays,
                        public ubot::ContactReports,
                        public ubot::PairFilter,
                        public ubot::Snapshots,
                        public ubot::Models,
                        public ubot::Constraints {
  public:
    explicit Forwarder(const UbotWorldDesc& world)
        : seconds_(ubot::requested_step(world).value_or(0.005)) {
        std::string step = std::to_string(seconds_);
        const UbotSetting settings[] = {{sizeof(UbotSetting), "step_seconds", step.c_str()}};
        const UbotWorldDesc own{sizeof own, world.name, world.gravity, array_of(settings)};
        pass(inner().create_solver(inner().context, &own, &solver_, &error));
    }

    ~Forwarder() override { inner().destroy_solver(solver_); }

    UbotBodyHandle add_body(const UbotBodyDesc& desc) override {
        return bodies_.add(desc, [&](UbotBodyHandle outer) {
            UbotBodyHandle handle = 0;
            pass(inner().add_body(solver_, &desc, &handle, &error));
            outer_[handle] = outer;
            return handle;
        });
    }

    void remove_body(UbotBodyHandle body) override {
        pass(inner().remove_body(solver_, bodies_.remove(body), &error));
    }

    double step_seconds() const override { return seconds_; }

    void update_scene(const UbotSceneUpdate& update, ubot::SceneReport& report) override {
        auto add = [&](const UbotSceneBody& body) {
            send(&UbotSceneUpdate::added, body, update.sim_time);
            return body.id;
        };
        scene_.update(update, report, add, [&](UbotSceneId id, UbotSceneId&) {
            send(&UbotSceneUpdate::removed, id, update.sim_time);
        });
    }

    void step(const UbotStepInfo& info) override {
        scene_.step(info, [&](UbotSceneId id, const UbotKinematicMotion& motion) {
            UbotKinematicPose pose{sizeof pose, id, motion.jumped != 0, motion.end};
            send(&UbotSceneUpdate::kinematic_poses, pose, info.end_time);
        });
        pass(inner().step(solver_, &info, &error));
        bodies_.record_step([&](UbotBodyHandle body) {
            auto state = blank<UbotBodyState>();
            pass(inner().body_state(solver_, body, &state, &error));
            return ubot::Motion{state.pose, state.linear_velocity, state.angular_velocity};
        });
    }

    std::optional<ubot::BodyState> body_state(UbotBodyHandle body) const override {
        return bodies_.state(body);
    }

    void set_wrench(UbotBodyHandle body, const UbotWrench& wrench) override {
        pass(inputs_.set_wrench(solver_, bodies_.set_wrench(body, wrench), &wrench, &error));
    }

    void set_body_state(UbotBodyHandle body, const ubot::Motion& origin) override {
        UbotBodyState state{sizeof state, origin.pose, origin.linear_velocity,
                            origin.angular_velocity};
        pass(inputs_.set_body_state(solver_, bodies_.set_state(body, origin), &state, &error));
    }

    void cast_rays(ubot::Range<UbotRay> rays, ubot::Range<UbotBodyHandle> ignore,
                   ubot::RayHitSink& hits) override {
        std::vector<UbotRay> copied(rays.begin(), rays.end());
        std::vector<UbotBodyHandle> ignored;
        for (UbotBodyHandle body : ignore) ignored.push_back(bodies_.at(body));
        auto receive = [&](size_t index, const UbotRayHit* hit) {
            hits.add(index, outer(hit->body), hit->distance, hit->normal);
        };
        auto sink = sink_to<UbotRayHitSink>(receive);
        pass(table<UbotRays>(UBOT_EXT_RAYS)
                 .cast_rays(solver_, array_of(copied), array_of(ignored), &sink, &error));
    }

    void contacts(ubot::ContactSink& out) override {
        auto receive = [&](const UbotContact* it) {
            out.add(outer_.at(it->body), outer(it->other), it->point, it->normal, it->force);
        };
        auto sink = sink_to<UbotContactSink>(receive);
        pass(table<UbotContactReports>(UBOT_EXT_CONTACT_REPORTS).contacts(solver_, &sink, &error));
    }

    void set_pair_collides(UbotBodyHandle body, UbotBodyRef other, bool collides) override {
        other = other.kind == UBOT_BODY_OWN ? ubot::own_body(bodies_.at(other.handle))
                                            : ubot::scene_body(scene_.at(other.scene_id));
        pass(table<UbotPairFilter>(UBOT_EXT_PAIR_FILTER)
                 .set_pair_collides(solver_, bodies_.at(body), &other, collides, &error));
    }

    std::any save() override {
        UbotSnapshot* snapshot = nullptr;
        pass(snapshots_.save(solver_, &snapshot, &error));
        return Saved{bodies_.save(), {snapshot, snapshots_.destroy_snapshot}};
    }

    void restore(const std::any& snapshot) override {
        const auto& saved = std::any_cast<const Saved&>(snapshot);
        pass(snapshots_.restore(solver_, saved.engine.get(), &error));
        bodies_.restore(saved.bodies);
    }

    ubot::AddedModel add_model(const UbotModelDesc& desc) override {
        ubot::AddedModel made{0, std::vector<UbotBodyHandle>(ubot::links(desc).size())};
        pass(models_.add_model(solver_, &desc, &made.handle, made.links.data(), &error));
        for (UbotBodyHandle& link : made.links) {
            UbotBodyHandle handle = link;
            link = outer_[handle] = bodies_.add_link({}, [&](UbotBodyHandle) { return handle; });
        }
        links_[made.handle] = made.links;
        return made;
    }

    void remove_model(UbotModelHandle model) override {
        pass(models_.remove_model(solver_, model, &error));
        for (UbotBodyHandle link : links_.at(model)) bodies_.remove_link(link);
    }

    void set_drives(UbotModelHandle model, ubot::Range<UbotDrive> drives) override {
        std::vector<UbotDrive> copied(drives.begin(), drives.end());
        for (UbotDrive& drive : copied) drive.struct_size = sizeof drive;
        pass(models_.set_drives(solver_, model, array_of(copied), &error));
    }

    void set_model_state(UbotModelHandle model, const UbotModelState& state) override {
        pass(models_.set_model_state(solver_, model, &state, &error));
    }

    bool joint_states(UbotModelHandle model, ubot::JointStateSink& out) const override {
        auto receive = [&](const UbotJointState* it) {
            out.add(it->position, it->velocity, it->effort);
        };
        auto sink = sink_to<UbotJointStateSink>(receive);
        sink.count = links_.at(model).size() - 1;
        return models_.joint_states(solver_, model, &sink, &error) == UBOT_OK;
    }

    UbotConstraintHandle add_constraint(const UbotConstraintDesc& given) override {
        UbotConstraintDesc desc = given;
        desc.struct_size = sizeof desc;
        desc.body = bodies_.at(desc.body);
        if (desc.has_other) desc.other = bodies_.at(desc.other);
        UbotConstraintHandle handle = 0;
        pass(constraints_.add_constraint(solver_, &desc, &handle, &error));
        return handle;
    }

    void remove_constraint(UbotConstraintHandle constraint) override {
        pass(constraints_.remove_constraint(solver_, constraint, &error));
    }

  private:
    struct Saved {
        ubot::BodyTable<UbotBodyHandle>::Saved bodies;
        std::shared_ptr<UbotSnapshot> engine;
    };

    // Sends an update with one item in one of its arrays.
    template <typename Item>
    void send(UbotArray UbotSceneUpdate::* array, const Item& item, double time) {
        UbotSceneUpdate update{sizeof update, time};
        update.*array = {&item, 1, sizeof item};
        auto report = blank<UbotSceneReport>();
        report.skip =
            report.approximate = [](UbotSceneReport*, UbotSceneId, const char* why) { fail(why); };
        pass(inner().update_scene(solver_, &update, &report, &error));
    }

    UbotBodyRef outer(UbotBodyRef body) const {
        return body.kind == UBOT_BODY_OWN ? ubot::own_body(outer_.at(body.handle)) : body;
    }

    const UbotBodyInputs& inputs_ = table<UbotBodyInputs>(UBOT_EXT_BODY_INPUTS);
    const UbotSnapshots& snapshots_ = table<UbotSnapshots>(UBOT_EXT_SNAPSHOTS);
    const UbotModels& models_ = table<UbotModels>(UBOT_EXT_MODELS);
    const UbotConstraints& constraints_ = table<UbotConstraints>(UBOT_EXT_CONSTRAINTS);
    double seconds_;
    UbotSolver* solver_ = nullptr;
    ubot::BodyTable<UbotBodyHandle> bodies_{seconds_};  // Each holds the inner handle.
    ubot::SceneTable<UbotSceneId> scene_{seconds_};
    std::map<UbotBodyHandle, UbotBodyHandle> outer_;  // By the inner handle.
    std::map<UbotModelHandle, std::vector<UbotBodyHandle>> links_;
};

}  // namespace

const UbotBackend* ubot_physics_backend(uint32_t) {
    ubot::BackendInfo info("frozen-cpp", inner().capabilities);
    info.contact_flags = UBOT_CONTACT_FORCES;
    info.model_flags = table<UbotModels>(UBOT_EXT_MODELS).flags;
    return ubot::backend<Forwarder>(info);
}
