// ---- The table of own bodies. ----

namespace ubot {

// Gives out handles, and keeps for each your T, its state with accelerations, and its wrench. It
// iterates in the order of handles: for (auto [handle, body] : table). An addition may move the Ts.
template <typename T>
class BodyTable {
    struct Tracked {
        Motion now, before;
    };
    struct Slot {
        std::optional<T> body;
        Tracked motion;
        bool is_link;
        uint64_t added_after;  // Steps.
    };

    template <typename Slots, typename Body>
    struct Cursor {
        Slots* slots;
        UbotBodyHandle handle;

        Cursor& settle() {
            while (handle < slots->size() && !(*slots)[handle].body) handle++;
            return *this;
        }
        std::pair<UbotBodyHandle, Body&> operator*() const {
            return {handle, *(*slots)[handle].body};
        }
        Cursor& operator++() { return handle++, settle(); }
        bool operator!=(std::nullptr_t) const { return handle < slots->size(); }
    };

  public:
    explicit BodyTable(double step_seconds) : step_seconds_(step_seconds) {}

    // Stores what `build(handle)` returns. If that throws, the table stays as it was.
    template <typename Build>
    UbotBodyHandle add(const UbotBodyDesc& body, Build build) {
        return insert(initial_motion(body), false, build);
    }

    // The same for a link of a model, which `remove` and `set_state` refuse (MODEL-1).
    template <typename Build>
    UbotBodyHandle add_link(const Motion& origin, Build build) {
        return insert(origin, true, build);
    }

    // Returns the body's T. Like every method that needs a live body, it throws a Refusal that
    // names a handle of none.
    T remove(UbotBodyHandle handle) {
        if (slot(handle).is_link) throw Refusal("a link is removed only with its model");
        return remove_link(handle);
    }

    T remove_link(UbotBodyHandle handle) {
        T body = std::move(at(handle));
        free_.push_back(handle);
        slots_[handle].body.reset();
        wrenches_.erase(handle);
        return body;
    }

    bool contains(UbotBodyHandle handle) const {
        return handle < slots_.size() && slots_[handle].body;
    }
    const T& at(UbotBodyHandle handle) const { return *slot(handle).body; }
    T& at(UbotBodyHandle handle) { return const_cast<T&>(*slot(handle).body); }
    size_t size() const { return slots_.size() - free_.size(); }

    auto begin() { return Cursor<std::vector<Slot>, T>{&slots_, 0}.settle(); }
    auto begin() const { return Cursor<const std::vector<Slot>, const T>{&slots_, 0}.settle(); }
    std::nullptr_t end() const { return nullptr; }

    // Call it after the engine's step. `read(body)` returns the Motion of the body's origin, or an
    // empty std::optional<Motion> if that has not changed.
    template <typename Read>
    void record_step(Read read) {
        for (Slot& it : slots_) {
            if (!it.body) continue;
            it.motion.before = it.motion.now;
            if (std::optional<Motion> now = read(*it.body)) it.motion.now = *now;
        }
        steps_++;
    }

    // Whether a step has been recorded with this body in the table.
    bool has_stepped(UbotBodyHandle handle) const {
        return contains(handle) && slots_[handle].added_after < steps_;
    }

    // What Solver::body_state returns (CALL-3, UNIT-6).
    std::optional<BodyState> state(UbotBodyHandle handle) const {
        if (!has_stepped(handle)) return std::nullopt;
        const Tracked& it = slots_[handle].motion;
        return BodyState::after_step(it.before, it.now, step_seconds_);
    }

    // The motion of the body's origin as it was last recorded, set or handed over.
    const Motion& motion(UbotBodyHandle handle) const { return slot(handle).motion.now; }

    // For BodyInputs::set_body_state. The jump counts as no acceleration. Returns the body's T.
    T& set_state(UbotBodyHandle handle, const Motion& origin) {
        if (slot(handle).is_link) throw Refusal("a link's state is set only with its model's");
        return set_link_state(handle, origin);
    }

    T& set_link_state(UbotBodyHandle handle, const Motion& origin) {
        T& body = at(handle);
        slots_[handle].motion = {origin, origin};
        return body;
    }

    // For BodyInputs::set_wrench. Returns the body's T, for you to wake it.
    T& set_wrench(UbotBodyHandle handle, const UbotWrench& wrench) {
        T& body = at(handle);
        if (ubot_dot(wrench.force, wrench.force) + ubot_dot(wrench.torque, wrench.torque) > 0.0) {
            wrenches_[handle] = wrench;
        } else {
            wrenches_.erase(handle);
        }
        return body;
    }

    // Those that are not zero, to apply in every step (INPUT-1). Each force acts at the origin.
    const std::map<UbotBodyHandle, UbotWrench>& wrenches() const { return wrenches_; }

    // The states and wrenches, without the Ts, for Snapshots.
    class Saved {
        friend BodyTable;
        std::vector<Tracked> motions_;
        std::map<UbotBodyHandle, UbotWrench> wrenches_;
    };

    Saved save() const {
        Saved saved;
        for (const Slot& it : slots_) saved.motions_.push_back(it.motion);
        saved.wrenches_ = wrenches_;
        return saved;
    }

    // The table must hold the same bodies. One that has been stepped keeps having a state.
    void restore(const Saved& saved) {
        for (size_t i = 0; i < saved.motions_.size(); i++) slots_.at(i).motion = saved.motions_[i];
        wrenches_ = saved.wrenches_;
    }

  private:
    const Slot& slot(UbotBodyHandle handle) const {
        if (!contains(handle)) throw Refusal("no body has the handle " + std::to_string(handle));
        return slots_[handle];
    }

    template <typename Build>
    UbotBodyHandle insert(const Motion& origin, bool is_link, Build& build) {
        auto handle = free_.empty() ? static_cast<UbotBodyHandle>(slots_.size()) : free_.back();
        Slot added{build(handle), {origin, origin}, is_link, steps_};
        if (free_.empty()) {
            slots_.push_back(std::move(added));
        } else {
            slots_[handle] = std::move(added);
            free_.pop_back();
        }
        return handle;
    }

    double step_seconds_;
    uint64_t steps_ = 0;
    std::vector<Slot> slots_;
    std::vector<UbotBodyHandle> free_;
    std::map<UbotBodyHandle, UbotWrench> wrenches_;
};

}  // namespace ubot
