// ---- The backend's table. ----

namespace ubot {

// What a backend says of itself. The name must outlive the table, as a literal does.
struct BackendInfo {
    BackendInfo(const char* backend_name, uint64_t capability_flags)
        : name(backend_name), capabilities(capability_flags) {}

    const char* name;
    uint64_t capabilities;       // UBOT_CAP_ flags.
    uint32_t flags = 0;          // UBOT_BACKEND_ flags.
    uint64_t contact_flags = 0;  // UBOT_CONTACT_ flags, for ContactReports.
    uint64_t model_flags = 0;    // UBOT_MODELS_ flags, for Models.
    // Returns a table of the backend's own controls by name, or null. See solver_cast.
    const void* (*own_extension)(const char* name) = nullptr;
};

// The solver behind the pointer that a host passes to the backend's own controls.
template <typename S>
S& solver_cast(UbotSolver* solver) {
    return detail::Served<S>::of(solver).solver;
}

namespace detail {

// The backend's table and those of its extensions. One that is not offered stays zero.
struct Tables {
    UbotBackend backend;
    UbotBodyInputs inputs;
    UbotRays rays;
    UbotContactReports reports;
    UbotPairFilter filter;
    UbotSnapshots snapshots;
    UbotModels models;
    UbotConstraints constraints;
    const void* (*own_extension)(const char* name);

    static const void* get_extension(void* context, const char* name) {
        const Tables& all = *static_cast<const Tables*>(context);
        auto offered = [](const auto& table) { return table.struct_size ? &table : nullptr; };
        if (strcmp(name, UBOT_EXT_BODY_INPUTS) == 0) return offered(all.inputs);
        if (strcmp(name, UBOT_EXT_RAYS) == 0) return offered(all.rays);
        if (strcmp(name, UBOT_EXT_CONTACT_REPORTS) == 0) return offered(all.reports);
        if (strcmp(name, UBOT_EXT_PAIR_FILTER) == 0) return offered(all.filter);
        if (strcmp(name, UBOT_EXT_SNAPSHOTS) == 0) return offered(all.snapshots);
        if (strcmp(name, UBOT_EXT_MODELS) == 0) return offered(all.models);
        if (strcmp(name, UBOT_EXT_CONSTRAINTS) == 0) return offered(all.constraints);
        return all.own_extension ? all.own_extension(name) : nullptr;
    }

    template <typename S>
    static Tables of(const BackendInfo& info, void* context) {
        using C = Served<S>;
        Tables all{};
        all.backend = {sizeof all.backend,
                       UBOT_ABI_VERSION,
                       info.flags,
                       info.name,
                       0,
                       1,
                       info.capabilities,
                       context,
                       C::create_solver,
                       C::destroy_solver,
                       C::add_body,
                       C::remove_body,
                       C::step_seconds,
                       C::step,
                       C::body_state,
                       C::update_scene,
                       get_extension};
        all.own_extension = info.own_extension;
        if constexpr (std::is_base_of_v<BodyInputs, S>) {
            all.inputs = {sizeof all.inputs, C::set_wrench, C::set_body_state};
        }
        if constexpr (std::is_base_of_v<Rays, S>) all.rays = {sizeof all.rays, C::cast_rays};
        if constexpr (std::is_base_of_v<ContactReports, S>) {
            all.reports = {sizeof all.reports, info.contact_flags, C::contacts};
        }
        if constexpr (std::is_base_of_v<PairFilter, S>) {
            all.filter = {sizeof all.filter, C::set_pair_collides};
        }
        if constexpr (std::is_base_of_v<Snapshots, S>) {
            all.snapshots = {sizeof all.snapshots, C::save, C::restore, C::destroy_snapshot};
        }
        if constexpr (std::is_base_of_v<Models, S>) {
            all.models = {sizeof all.models, info.model_flags,   C::add_model,   C::remove_model,
                          C::set_drives,     C::set_model_state, C::joint_states};
        }
        if constexpr (std::is_base_of_v<Constraints, S>) {
            all.constraints = {sizeof all.constraints, C::add_constraint, C::remove_constraint};
        }
        return all;
    }
};

}  // namespace detail

// The table for ubot_physics_backend to return: that of contract 0.1, with solvers of class S.
// The first call's `info` holds. It is static, or two loaded libraries could share one table.
template <typename S>
static const UbotBackend* backend(const BackendInfo& info) {
    static_assert(std::is_base_of_v<Solver, S>, "derive the solver from ubot::Solver");
    static detail::Tables tables = detail::Tables::of<S>(info, &tables);
    return &tables.backend;
}

}  // namespace ubot
