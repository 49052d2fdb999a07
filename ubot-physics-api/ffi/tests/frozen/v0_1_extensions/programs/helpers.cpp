// Uses those names of the C++ wrapper that backend.cpp does not, and compares each result with its
// closed form.
#include "host.h"
#include "ubot_physics.hpp"

#define EXPECT(condition) ((condition) ? void() : fail(#condition))

namespace {

bool near(UbotVec3 a, UbotVec3 b) { return ubot_dot(a - b, a - b) < 1e-18; }

void frames_and_motions() {
    UbotVec3 v = 2.0 * UbotVec3{1, 2, 3} / 4.0;
    v += {1, 1, 1}, v -= -UbotVec3{0.5, 0, 0.5}, v *= 3.0, v /= 2.0;
    EXPECT(near(v, {3, 3, 4.5}));
    EXPECT(ubot::own_body(9) < ubot::scene_body(1) && ubot::own_body(1) != ubot::scene_body(1));

    // A quarter turn about Z takes X to Y.
    const UbotPose turned{{1, 0, 0}, {0, 0, sqrt(0.5), sqrt(0.5)}};
    EXPECT(near(ubot::compose(turned, at(2, 0, 0)).position, {1, 2, 0}));
    EXPECT(near(ubot::compose(ubot::inverse(turned), ubot::identity_pose).position, {0, 1, 0}));
    const ubot::Motion rim = ubot::Motion{turned, {}, {0, 0, 3}}.of_frame(at(2, 0, 0));
    EXPECT(near(rim.linear_velocity, {-6, 0, 0}));
    EXPECT(near(rim.right_handed().pose.position, {1, -2, 0}));
    const auto state = ubot::BodyState::after_step({}, rim, 0.5);
    EXPECT(near(state.origin.angular_velocity, {0, 0, 3}));
    EXPECT(near(*state.linear_acceleration, {-12, 0, 0}));
    EXPECT(near(*state.angular_acceleration, {0, 0, 6}));
}

void masses_and_tables() {
    UbotShape ball[] = {shape_of(UBOT_SHAPE_SPHERE)};
    ball[0].radius = 0.5;
    ball[0].local_pose = at(0, 1, 0);
    auto desc = blank<UbotBodyDesc>();
    desc.transform = {{0, 0, 300}, {0, 0, 0, 1}, {1, 1, 1}};
    desc.shapes = array_of(ball);
    desc.mass = 10;
    const UbotMassProperties mass = ubot::mass_properties(desc);
    EXPECT(near(mass.principal_moments, {1, 1, 1}));
    EXPECT(near(ubot::principal_frame(mass).position, {0, 1, 0}));
    EXPECT(near(ubot::initial_motion(desc).pose.position, {0, 0, 3}));
    const UbotShape& shape = ubot::shapes(desc)[0];
    EXPECT(ubot::points(shape).empty() && ubot::triangles(shape).empty());
    auto link = blank<UbotLink>();
    link.mass = 2;
    link.inertia = mass.inertia;
    EXPECT(near(ubot::mass_properties(link).principal_moments, {1, 1, 1}));

    ubot::BodyTable<int> bodies(0.5);
    const UbotBodyHandle body = bodies.add(desc, [](UbotBodyHandle) { return 4; });
    const UbotBodyHandle part = bodies.add_link({}, [](UbotBodyHandle) { return 5; });
    EXPECT(bodies.contains(body) && bodies.size() == 2 && !bodies.has_stepped(body));
    EXPECT(bodies.set_link_state(part, {at(0, 7, 0)}) == 5);
    bodies.record_step([](int) { return std::optional<ubot::Motion>(); });
    EXPECT(bodies.has_stepped(part) && near(bodies.motion(part).pose.position, {0, 7, 0}));
    bodies.set_wrench(body, {{1, 0, 0}, {}});
    int sum = 0;
    for (auto [handle, value] : bodies) sum += value * int(bodies.wrenches().count(handle));
    EXPECT(sum == 4);
}

void arrays() {
    const double two[] = {1, 2};
    auto state = blank<UbotModelState>();
    state.velocities = array_of(two);
    EXPECT(ubot::positions(state).empty() && ubot::velocities(state)[1] == 2);
    const UbotFrame frames[] = {blank<UbotFrame>()};
    auto model = blank<UbotModelDesc>();
    model.frames = array_of(frames);
    EXPECT(ubot::joints(model).empty() && ubot::frames(model).size() == 1);
    const UbotSceneId ids[] = {8};
    auto update = blank<UbotSceneUpdate>();
    update.removed = array_of(ids);
    EXPECT(ubot::removed(update)[0] == 8 && ubot::kinematic_poses(update).empty());
}

struct Counter final : ubot::Solver {
    explicit Counter(const UbotWorldDesc& world)
        : count(ubot::setting_number(world.settings, "count", 0, 9).value_or(0)) {}
    UbotBodyHandle add_body(const UbotBodyDesc&) override { throw ubot::Refusal("no bodies"); }
    void remove_body(UbotBodyHandle) override {}
    double step_seconds() const override { return 0.5; }
    void step(const UbotStepInfo&) override {}
    std::optional<ubot::BodyState> body_state(UbotBodyHandle) const override { return {}; }

    void update_scene(const UbotSceneUpdate& update, ubot::SceneReport& report) override {
        auto add = [](const UbotSceneBody& body) { return ubot::shapes(body).size(); };
        scene.update(update, report, add, [](UbotSceneId, size_t&) {});
        for (auto& [id, shapes] : scene) report.approximate(id, std::to_string(shapes));
        if (!scene.contains(1)) report.skip(1, std::to_string(ubot::added(update).size()));
    }

    double count;
    ubot::SceneTable<size_t> scene{0.5};
};

void own_controls_and_reports() {
    static const int controls = 0;
    ubot::BackendInfo info("counter", UBOT_CAP_STATIC_SCENE_GEOMETRY);
    info.flags = UBOT_BACKEND_THREAD_SAFE;
    info.own_extension = [](const char*) -> const void* { return &controls; };
    const UbotBackend& backend = *ubot::backend<Counter>(info);
    EXPECT(backend.get_extension(backend.context, "counter.controls/1") == &controls);
    EXPECT(backend.get_extension(backend.context, UBOT_EXT_RAYS) == nullptr);

    const UbotSetting settings[] = {{sizeof(UbotSetting), "count", "3"}};
    const UbotWorldDesc world{sizeof world, "yard", {}, array_of(settings)};
    UbotSolver* solver = nullptr;
    check(backend.create_solver(backend.context, &world, &solver, &error));
    const UbotMaterial material{sizeof material, 0.5, 0.0};
    const UbotSceneBody added[] = {
        {sizeof(UbotSceneBody), 7, 7, "bare", UBOT_SCENE_STATIC, at(0, 0, 0), {}, &material}};
    auto update = blank<UbotSceneUpdate>();
    update.added = array_of(added);
    std::string notes;
    auto report = blank<UbotSceneReport>();
    report.context = &notes;
    report.skip = report.approximate = [](UbotSceneReport* self, UbotSceneId id, const char* why) {
        *static_cast<std::string*>(self->context) += std::to_string(id) + ":" + why + " ";
    };
    check(backend.update_scene(solver, &update, &report, &error));
    EXPECT(notes == "7:0 1:1 ");
    const Counter& counter = ubot::solver_cast<Counter>(solver);
    EXPECT(counter.count == 3 && counter.scene.size() == 1);
    backend.destroy_solver(solver);
}

}  // namespace

int main() {
    frames_and_motions();
    masses_and_tables();
    arrays();
    own_controls_and_reports();
}
