// ---- The C callbacks. Private. ----

namespace ubot::detail {

// Runs `call`, which returns a status or nothing, and turns an exception into a status.
template <typename Call>
UbotStatus guarded(UbotError* error, Call call) noexcept {
    try {
        if constexpr (std::is_void_v<decltype(call())>) {
            return call(), UBOT_OK;
        } else {
            return call();
        }
    } catch (const Refusal& refusal) {
        return ubot_fail(error, "%s", refusal.what());
    } catch (const std::exception& exception) {
        ubot_fail(error, "%s", exception.what());
    } catch (...) {
        ubot_fail(error, "an exception that is no std::exception");
    }
    return UBOT_FAULT;
}

// The same for a callback that cannot refuse.
template <typename Call>
UbotStatus guarded_read(UbotError* error, Call call) noexcept {
    UbotStatus status = guarded(error, [&] { return call() ? UBOT_OK : UBOT_NO_STATE; });
    return status == UBOT_ERROR ? UBOT_FAULT : status;
}

// Its address names one solver between two changes of its bodies, for as long as anyone holds it.
using Epoch = std::shared_ptr<const char>;

// What a UbotSnapshot* points to.
struct Snapshot {
    Epoch epoch;
    std::any state;
};

// What a UbotSolver* points to, with the callbacks for a solver of class S.
template <typename S>
struct Served {
    S solver;
    double step_length;
    Epoch epoch;                            // Empty until the next save.
    std::unordered_set<UbotSceneId> scene;  // Kept only for Snapshots.
    std::map<UbotModelHandle, size_t> joint_counts;

    explicit Served(const UbotWorldDesc& world)
        : solver(world), step_length(static_cast<Solver&>(solver).step_seconds()) {}

    static Served& of(UbotSolver* raw) { return *reinterpret_cast<Served*>(raw); }
    static const Served& of(const UbotSolver* raw) { return *reinterpret_cast<const Served*>(raw); }

    // Through the base class, so that an override may be private.
    template <typename Base>
    static Base& as(UbotSolver* raw) {
        return of(raw).solver;
    }
    template <typename Base>
    static const Base& as(const UbotSolver* raw) {
        return of(raw).solver;
    }

    // Runs a call that adds or removes something, which outdates every snapshot (SNAPSHOT-2).
    template <typename Call>
    static UbotStatus change(UbotSolver* raw, UbotError* error, Call call) {
        UbotStatus status = guarded(error, call);
        if (status == UBOT_OK) of(raw).epoch.reset();
        return status;
    }

    size_t joints_of(UbotModelHandle model) const {
        auto found = joint_counts.find(model);
        if (found != joint_counts.end()) return found->second;
        throw Refusal("no model has the handle " + std::to_string(model));
    }

    static UbotStatus create_solver(void*, const UbotWorldDesc* world, UbotSolver** made,
                                    UbotError* error) {
        return guarded(error, [&] {
            checked(ubot_validate_world, world);
            *made = reinterpret_cast<UbotSolver*>(new Served(*world));
        });
    }

    static void destroy_solver(UbotSolver* raw) { delete &of(raw); }

    static UbotStatus add_body(UbotSolver* raw, const UbotBodyDesc* body, UbotBodyHandle* handle,
                               UbotError* error) {
        return change(raw, error, [&] {
            checked(ubot_validate_body, body);
            *handle = as<Solver>(raw).add_body(*body);
        });
    }

    static UbotStatus remove_body(UbotSolver* raw, UbotBodyHandle handle, UbotError* error) {
        return change(raw, error, [&] { as<Solver>(raw).remove_body(handle); });
    }

    static double step_seconds(const UbotSolver* raw) { return of(raw).step_length; }

    static UbotStatus step(UbotSolver* raw, const UbotStepInfo* info, UbotError* error) {
        return guarded(error, [&] { as<Solver>(raw).step(*info); });
    }

    static UbotStatus body_state(const UbotSolver* raw, UbotBodyHandle handle, UbotBodyState* out,
                                 UbotError* error) {
        return guarded_read(error, [&] {
            std::optional<BodyState> state = as<Solver>(raw).body_state(handle);
            if (!state) return false;
            out->pose = state->origin.pose;
            out->linear_velocity = state->origin.linear_velocity;
            out->angular_velocity = state->origin.angular_velocity;
            if (!UBOT_HAS_FIELD(UbotBodyState, out, angular_acceleration)) return true;
            out->has_linear_acceleration = state->linear_acceleration.has_value();
            out->has_angular_acceleration = state->angular_acceleration.has_value();
            out->linear_acceleration = state->linear_acceleration.value_or(UbotVec3{});
            out->angular_acceleration = state->angular_acceleration.value_or(UbotVec3{});
            return true;
        });
    }

    static UbotStatus update_scene(UbotSolver* raw, const UbotSceneUpdate* update,
                                   UbotSceneReport* sink, UbotError* error) {
        return guarded(error, [&] {
            if constexpr (std::is_base_of_v<Snapshots, S>) {
                Served& self = of(raw);
                for (UbotSceneId id : removed(*update)) {
                    if (self.scene.erase(id)) self.epoch.reset();
                }
                for (const UbotSceneBody& body : added(*update)) {
                    self.scene.insert(body.id);
                    self.epoch.reset();
                }
            }
            SceneReport report(*sink);
            as<Solver>(raw).update_scene(*update, report);
        });
    }

    static UbotStatus set_wrench(UbotSolver* raw, UbotBodyHandle body, const UbotWrench* wrench,
                                 UbotError* error) {
        return guarded(error, [&] {
            checked(ubot_validate_wrench, wrench);
            as<BodyInputs>(raw).set_wrench(body, *wrench);
        });
    }

    static UbotStatus set_body_state(UbotSolver* raw, UbotBodyHandle body,
                                     const UbotBodyState* state, UbotError* error) {
        return guarded(error, [&] {
            checked(ubot_validate_body_state, state);
            Motion origin{state->pose, state->linear_velocity, state->angular_velocity};
            as<BodyInputs>(raw).set_body_state(body, origin);
        });
    }

    static UbotStatus cast_rays(UbotSolver* raw, UbotArray rays, UbotArray ignore,
                                UbotRayHitSink* sink, UbotError* error) {
        return guarded(error, [&] {
            checked(ubot_validate_rays, rays);
            RayHitSink hits(*sink);
            as<Rays>(raw).cast_rays(Range<UbotRay>(rays), Range<UbotBodyHandle>(ignore), hits);
        });
    }

    static UbotStatus contacts(UbotSolver* raw, UbotContactSink* sink, UbotError* error) {
        ContactSink out(*sink);
        return guarded(error, [&] { as<ContactReports>(raw).contacts(out); });
    }

    static UbotStatus set_pair_collides(UbotSolver* raw, UbotBodyHandle body,
                                        const UbotBodyRef* other, uint32_t collides,
                                        UbotError* error) {
        return guarded(error, [&] {
            if (*other != own_body(other->handle) && *other != scene_body(other->scene_id)) {
                throw Refusal("the pair's other body is neither an own body nor a scene body");
            }
            if (*other == own_body(body)) throw Refusal("a pair must be two different bodies");
            as<PairFilter>(raw).set_pair_collides(body, *other, collides != 0);
        });
    }

    static UbotStatus save(UbotSolver* raw, UbotSnapshot** snapshot, UbotError* error) {
        return guarded(error, [&] {
            Epoch& now = of(raw).epoch;
            if (!now) now = std::make_shared<char>();
            *snapshot =
                reinterpret_cast<UbotSnapshot*>(new Snapshot{now, as<Snapshots>(raw).save()});
        });
    }

    static UbotStatus restore(UbotSolver* raw, const UbotSnapshot* snapshot, UbotError* error) {
        return guarded(error, [&] {
            const auto& saved = *reinterpret_cast<const Snapshot*>(snapshot);
            if (saved.epoch != of(raw).epoch) {
                throw Refusal(
                    "the snapshot is another solver's, or a body, model, constraint or scene body "
                    "has been added or removed since it was saved");
            }
            as<Snapshots>(raw).restore(saved.state);
        });
    }

    static void destroy_snapshot(UbotSnapshot* snapshot) {
        delete reinterpret_cast<Snapshot*>(snapshot);
    }

    static UbotStatus add_model(UbotSolver* raw, const UbotModelDesc* model,
                                UbotModelHandle* handle, UbotBodyHandle* handles,
                                UbotError* error) {
        return change(raw, error, [&] {
            checked(ubot_validate_model, model);
            AddedModel made = as<Models>(raw).add_model(*model);
            if (made.links.size() != model->links.count) {
                throw std::logic_error("add_model must return one handle for each link (MODEL-1)");
            }
            of(raw).joint_counts[made.handle] = model->joints.count;
            *handle = made.handle;
            for (UbotBodyHandle link : made.links) *handles++ = link;
        });
    }

    static UbotStatus remove_model(UbotSolver* raw, UbotModelHandle model, UbotError* error) {
        return change(raw, error, [&] {
            of(raw).joints_of(model);
            as<Models>(raw).remove_model(model);
            of(raw).joint_counts.erase(model);
        });
    }

    static UbotStatus set_drives(UbotSolver* raw, UbotModelHandle model, UbotArray drives,
                                 UbotError* error) {
        return guarded(error, [&] {
            checked(ubot_validate_drives, drives, of(raw).joints_of(model));
            as<Models>(raw).set_drives(model, Range<UbotDrive>(drives));
        });
    }

    static UbotStatus set_model_state(UbotSolver* raw, UbotModelHandle model,
                                      const UbotModelState* state, UbotError* error) {
        return guarded(error, [&] {
            checked(ubot_validate_model_state, state, of(raw).joints_of(model));
            as<Models>(raw).set_model_state(model, *state);
        });
    }

    static UbotStatus joint_states(const UbotSolver* raw, UbotModelHandle model,
                                   UbotJointStateSink* sink, UbotError* error) {
        JointStateSink out(*sink);
        return guarded_read(error, [&] {
            return of(raw).joint_counts.count(model) && as<Models>(raw).joint_states(model, out);
        });
    }

    static UbotStatus add_constraint(UbotSolver* raw, const UbotConstraintDesc* constraint,
                                     UbotConstraintHandle* handle, UbotError* error) {
        return change(raw, error, [&] {
            checked(ubot_validate_constraint, constraint);
            *handle = as<Constraints>(raw).add_constraint(*constraint);
        });
    }

    static UbotStatus remove_constraint(UbotSolver* raw, UbotConstraintHandle constraint,
                                        UbotError* error) {
        return change(raw, error, [&] { as<Constraints>(raw).remove_constraint(constraint); });
    }
};

}  // namespace ubot::detail
