// A C++ host that uses every extension, on a 2 kg cube above a floor and on a turntable, and
// compares each result with its closed form. Usage: host LIBRARY
#include <vector>

#include "host.h"

namespace {

constexpr double kGravity = 9.8, kMass = 2.0, kHalfExtent = 0.25;
constexpr UbotSceneId kFloor = 7;

void expect(const char* what, double observed, double expected, double tolerance) {
    printf("%s: %.4f, expected %.4f\n", what, observed, expected);
    if (!(fabs(observed - expected) <= tolerance)) fail(what);
}

template <typename Table>
const Table& extension(const UbotBackend& backend, const char* name) {
    bool can_ask = UBOT_HAS_FIELD(UbotBackend, &backend, get_extension) && backend.get_extension;
    const void* table = can_ask ? backend.get_extension(backend.context, name) : nullptr;
    if (!table) fail(name);
    return *static_cast<const Table*>(table);
}

struct World {
    const UbotBackend& backend;
    UbotSolver* solver = nullptr;
    UbotBodyHandle cube = 0;
    int steps = 0;

    explicit World(const UbotBackend& loaded) : backend(loaded) {
        const UbotSetting settings[] = {{sizeof(UbotSetting), "step_seconds", "0.005"}};
        const UbotWorldDesc world{sizeof world, "yard", {0, 0, -kGravity}, array_of(settings)};
        check(backend.create_solver(backend.context, &world, &solver, &error));

        const UbotMaterial material{sizeof material, 0.8, 0.0};
        UbotShape box[] = {shape_of(UBOT_SHAPE_BOX)};
        box[0].half_extents = {kHalfExtent, kHalfExtent, kHalfExtent};
        auto body = blank<UbotBodyDesc>();
        body.component = 1;
        body.component_name = "cube";
        body.transform = {{0, 0, 100 * kHalfExtent}, {0, 0, 0, 1}, {1, 1, 1}};
        body.shapes = array_of(box);
        body.material = &material;
        body.mass = kMass;
        check(backend.add_body(solver, &body, &cube, &error));

        box[0].half_extents = {10, 10, 0.5};
        const UbotSceneBody floor[] = {{sizeof(UbotSceneBody), kFloor, 2, "floor",
                                        UBOT_SCENE_STATIC, at(0, 0, -0.5), array_of(box),
                                        &material}};
        auto update = blank<UbotSceneUpdate>();
        update.added = array_of(floor);
        auto report = blank<UbotSceneReport>();
        report.skip = report.approximate = [](UbotSceneReport*, UbotSceneId, const char* reason) {
            fail(reason);
        };
        check(backend.update_scene(solver, &update, &report, &error));
    }

    ~World() { backend.destroy_solver(solver); }

    // Returns the cube's state after that time.
    UbotBodyState run(double seconds) {
        const double step_seconds = backend.step_seconds(solver);
        for (long i = lround(seconds / step_seconds); i > 0; i--) {
            const UbotStepInfo step{sizeof step, ++steps * step_seconds};
            check(backend.step(solver, &step, &error));
        }
        auto state = blank<UbotBodyState>();
        check(backend.body_state(solver, cube, &state, &error));
        return state;
    }
};

void push_and_feel(World& world) {
    const auto& inputs = extension<UbotBodyInputs>(world.backend, UBOT_EXT_BODY_INPUTS);
    const auto& reports = extension<UbotContactReports>(world.backend, UBOT_EXT_CONTACT_REPORTS);
    if (!(reports.flags & UBOT_CONTACT_FORCES)) fail("this host needs contact forces");
    // Too weak to make it slide, so friction balances it.
    const UbotWrench push{{3, -4, 0}, {0, 0, 0}}, none{};
    check(inputs.set_wrench(world.solver, world.cube, &push, &error));
    world.run(1.0);

    UbotVec3 total{};
    UbotContactSink sink{sizeof sink, &total, [](UbotContactSink* out, const UbotContact* contact) {
                             if (contact->other.scene_id != kFloor || contact->normal.z < 0.99)
                                 fail("a wrong contact");
                             auto* sum = static_cast<UbotVec3*>(out->context);
                             *sum = ubot_add(*sum, contact->force);
                         }};
    check(reports.contacts(world.solver, &sink, &error));
    expect("friction along X, in N", total.x, -3, 0.1);
    expect("friction along Y, in N", total.y, 4, 0.1);
    expect("normal force, in N", total.z, kMass * kGravity, 0.2);
    check(inputs.set_wrench(world.solver, world.cube, &none, &error));
}

void scan(World& world) {
    const auto& rays = extension<UbotRays>(world.backend, UBOT_EXT_RAYS);
    const UbotRay down_and_up[] = {{{0, 0, 3}, {0, 0, -1}, 10}, {{0, 0, 3}, {0, 0, 1}, 10}};
    std::vector<double> ranges(2, -1.0);
    UbotRayHitSink sink{
        sizeof sink, &ranges, [](UbotRayHitSink* hits, size_t index, const UbotRayHit* hit) {
            (*static_cast<std::vector<double>*>(hits->context))[index] = hit->distance;
        }};
    check(rays.cast_rays(world.solver, array_of(down_and_up), {}, &sink, &error));
    expect("range to the cube, in m", ranges[0], 3 - 2 * kHalfExtent, 0.01);
    expect("range to the sky, a miss", ranges[1], -1, 0);
    const UbotBodyHandle ignore[] = {world.cube};
    check(rays.cast_rays(world.solver, array_of(down_and_up), array_of(ignore), &sink, &error));
    expect("range to the floor, in m", ranges[0], 3, 1e-4);
}

void drop_and_rewind(World& world) {
    const auto& inputs = extension<UbotBodyInputs>(world.backend, UBOT_EXT_BODY_INPUTS);
    const auto& filter = extension<UbotPairFilter>(world.backend, UBOT_EXT_PAIR_FILTER);
    const auto& snapshots = extension<UbotSnapshots>(world.backend, UBOT_EXT_SNAPSHOTS);
    auto thrown = blank<UbotBodyState>();
    thrown.pose = at(1, 2, 1);
    thrown.angular_velocity = {1, 2, 3};
    check(inputs.set_body_state(world.solver, world.cube, &thrown, &error));
    UbotSnapshot* snapshot = nullptr;
    check(snapshots.save(world.solver, &snapshot, &error));
    const UbotPose landed = world.run(1.0).pose;

    check(snapshots.restore(world.solver, snapshot, &error));
    const UbotBodyRef floor{UBOT_BODY_SCENE, 0, kFloor};
    check(filter.set_pair_collides(world.solver, world.cube, &floor, 0, &error));
    expect("height after falling through, in m", world.run(1.0).pose.position.z, 1 - kGravity / 2,
           0.05);

    check(snapshots.restore(world.solver, snapshot, &error));
    const UbotPose again = world.run(1.0).pose;
    if (memcmp(&landed, &again, sizeof landed) != 0) fail("the restored run has other bits");

    World other(world.backend);
    if (snapshots.restore(other.solver, snapshot, &error) != UBOT_ERROR) {
        fail("another solver took the snapshot");
    }
    snapshots.destroy_snapshot(snapshot);
}

// A disc with an inertia of 2 kg m^2 under 1 N m. Then the cube is welded to it, 3 m from its axis.
void turn_and_weld(World& world) {
    const auto& models = extension<UbotModels>(world.backend, UBOT_EXT_MODELS);
    const auto& constraints = extension<UbotConstraints>(world.backend, UBOT_EXT_CONSTRAINTS);
    const auto& inputs = extension<UbotBodyInputs>(world.backend, UBOT_EXT_BODY_INPUTS);
    const UbotMaterial material{sizeof material, 0.5, 0.0};
    const UbotLink disc{sizeof disc, "disc", {}, &material, 4.0, {{}, {1, 0, 0, 0, 1, 0, 0, 0, 2}},
                        nullptr};
    const UbotLink links[] = {disc, disc};
    UbotJoint joints[] = {blank<UbotJoint>()};
    joints[0].name = "spin";
    joints[0].kind = UBOT_JOINT_HINGE;
    joints[0].origin = at(0, 0, 0);
    joints[0].axis = {0, 0, 1};
    const double zero[] = {0.0};
    const UbotModelState start{sizeof start, at(0, 0, 5), {}, {}, array_of(zero), array_of(zero)};
    const UbotModelDesc desc{sizeof desc,      "turntable", array_of(links),
                             array_of(joints), {},          0,
                             UBOT_BASE_FIXED,  &start,      {}};
    UbotModelHandle model = 0;
    UbotBodyHandle handles[2];
    check(models.add_model(world.solver, &desc, &model, handles, &error));
    const UbotDrive drives[] = {{sizeof(UbotDrive), 1.0, 0, 0, 0, 0}};
    check(models.set_drives(world.solver, model, array_of(drives), &error));
    auto spin_after_a_second = [&] {
        world.run(1.0);
        double spin = 0.0;
        UbotJointStateSink sink{sizeof sink, &spin, 1,
                                [](UbotJointStateSink* out, const UbotJointState* state) {
                                    *static_cast<double*>(out->context) = state->velocity;
                                }};
        check(models.joint_states(world.solver, model, &sink, &error));
        return spin;
    };
    expect("spin of the disc, in rad/s", spin_after_a_second(), 0.5, 0.005);

    check(models.set_model_state(world.solver, model, &start, &error));
    auto beside = blank<UbotBodyState>();
    beside.pose = at(3, 0, 5);
    check(inputs.set_body_state(world.solver, world.cube, &beside, &error));
    const UbotConstraintDesc weld{sizeof weld, UBOT_CONSTRAINT_WELD, world.cube, 1, handles[1],
                                  0,           at(0, 0, 0),          at(3, 0, 0)};
    UbotConstraintHandle constraint = 0;
    check(constraints.add_constraint(world.solver, &weld, &constraint, &error));
    const double inertia = 2 + kMass * (3 * 3 + 2 * kHalfExtent * kHalfExtent / 3);
    expect("spin with the cube, in rad/s", spin_after_a_second(), 1 / inertia, 0.001);
    check(constraints.remove_constraint(world.solver, constraint, &error));
    check(models.remove_model(world.solver, model, &error));
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 2) fail("usage: host LIBRARY");
    World world(load(argv[1]));
    push_and_feel(world);
    scan(world);
    drop_and_rewind(world);
    turn_and_weld(world);
    puts("all as expected");
}
