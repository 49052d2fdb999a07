// A small C++ host. It loads a backend, drops four bodies onto a mesh floor where a paddle sweeps
// them along, and prints the bits of every state. tests/abi/reference.rs runs the same scene.
// Usage: host LIBRARY
#include <cinttypes>
#include <vector>

#include "host.h"

namespace {

const UbotMaterial material{sizeof material, 0.5, 0.25};

std::vector<UbotBodyHandle> add_bodies(const UbotBackend& backend, UbotSolver* solver) {
    const UbotVec3 corners[] = {{-0.25, -0.25, 0}, {0.5, 0, 0}, {0, 0.375, 0}, {0, 0, 0.5}};
    const UbotInertia inertia{{0.0625, 0, 0}, {0.25, -0.03125, 0, -0.03125, 0.375, 0, 0, 0, 0.5}};
    UbotShape shapes[] = {shape_of(UBOT_SHAPE_SPHERE), shape_of(UBOT_SHAPE_BOX),
                          shape_of(UBOT_SHAPE_CAPSULE), shape_of(UBOT_SHAPE_CONVEX)};
    shapes[0].radius = 0.25;
    shapes[0].local_pose = at(0, 0.125, 0);
    shapes[1].half_extents = {0.125, 0.25, 0.375};
    shapes[2].radius = 0.125;
    shapes[2].half_segment = 0.25;
    shapes[3].points = array_of(corners);

    std::vector<UbotBodyHandle> handles(4);
    for (int i = 0; i < 4; i++) {
        auto body = blank<UbotBodyDesc>();
        body.component = uint64_t(i);
        body.component_name = "crate";
        body.transform = {{75.0 * i, 10.0 * i, 100}, {0.5, -0.5, 0.5, 0.5}, {1, 1, 1}};
        body.shapes = {&shapes[i], 1, sizeof(UbotShape)};
        body.material = &material;
        body.mass = 1.0 + i;
        body.inertia = i == 1 ? &inertia : nullptr;
        body.linear_velocity = {-0.5, 0.25, 0};
        body.angular_velocity = {1, 2, 3};
        check(backend.add_body(solver, &body, &handles[size_t(i)], &error));
    }
    return handles;
}

void print_note(UbotSceneReport*, UbotSceneId id, const char* reason) {
    printf("scene body %" PRIu64 ": %s\n", id, reason);
}

// The first frame adds the floor, the paddle and a sphere that is not legal. Later the paddle is
// teleported, and at the end the floor is removed.
void update_scene(const UbotBackend& backend, UbotSolver* solver, int frame) {
    const UbotVec3 corners[] = {{-9, -9, 0}, {9, -9, 0}, {9, 9, 0}, {-9, 9, 0}};
    const UbotTriangle triangles[] = {{0, 1, 2}, {0, 2, 3}};
    UbotShape shapes[] = {shape_of(UBOT_SHAPE_TRIANGLE_MESH), shape_of(UBOT_SHAPE_BOX),
                          shape_of(UBOT_SHAPE_SPHERE)};
    shapes[0].points = array_of(corners);
    shapes[0].triangles = array_of(triangles);
    shapes[1].half_extents = {0.125, 3, 1};
    shapes[2].radius = -1;

    UbotKinematicPose paddle[] = {blank<UbotKinematicPose>()};
    paddle[0].id = 101;
    paddle[0].teleported = frame == 70;
    paddle[0].pose = at(frame < 70 ? frame / 32.0 - 1.5 : -5, 0, 0);

    UbotSceneBody added[3];
    for (unsigned i = 0; i < 3; i++) {
        added[i] = blank<UbotSceneBody>();
        added[i].id = added[i].component = 100 + i;
        added[i].component_name = "scenery";
        added[i].kind = i == 1 ? UBOT_SCENE_KINEMATIC : UBOT_SCENE_STATIC;
        added[i].pose = i == 1 ? paddle[0].pose : at(0, 0, 0);
        added[i].shapes = {&shapes[i], 1, sizeof(UbotShape)};
        added[i].material = &material;
    }
    const UbotSceneId floor[] = {100};

    auto update = blank<UbotSceneUpdate>();
    update.sim_time = frame / 32.0;
    if (frame == 1) update.added = array_of(added);
    if (frame == 90) update.removed = array_of(floor);
    update.kinematic_poses = array_of(paddle);
    UbotSceneReport report{sizeof report, nullptr, print_note, print_note};
    check(backend.update_scene(solver, &update, &report, &error));
}

void print_state(const UbotBackend& backend, const UbotSolver* solver, UbotBodyHandle handle) {
    auto state = blank<UbotBodyState>();
    UbotStatus status = backend.body_state(solver, handle, &state, &error);
    if (status == UBOT_NO_STATE) {
        puts("no state");
        return;
    }
    check(status);
    auto print = [](std::initializer_list<double> numbers) {
        for (double number : numbers) {
            uint64_t bits;
            memcpy(&bits, &number, sizeof bits);
            printf("%016" PRIx64 " ", bits);
        }
    };
    UbotQuat q = state.pose.rotation;
    print({q.x, q.y, q.z, q.w});
    for (UbotVec3 v : {state.pose.position, state.linear_velocity, state.angular_velocity,
                       state.linear_acceleration, state.angular_acceleration}) {
        print({v.x, v.y, v.z});
    }
    puts("");
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 2) fail("usage: host LIBRARY");
    const UbotBackend& backend = load(argv[1]);

    const UbotSetting settings[] = {{sizeof(UbotSetting), "step_seconds", "0.0078125"}};
    const UbotWorldDesc world{sizeof world, "yard", {0, 0, -9.8}, array_of(settings)};
    UbotSolver* solver = nullptr;
    check(backend.create_solver(backend.context, &world, &solver, &error));
    const double step_seconds = backend.step_seconds(solver);
    const std::vector<UbotBodyHandle> handles = add_bodies(backend, solver);

    int steps = 0;
    for (int frame = 1; frame <= 96; frame++) {
        if (frame == 80) check(backend.remove_body(solver, handles[0], &error));
        update_scene(backend, solver, frame);
        while ((steps + 1) * step_seconds <= frame / 32.0) {
            const UbotStepInfo step{sizeof step, ++steps * step_seconds};
            check(backend.step(solver, &step, &error));
        }
        for (UbotBodyHandle handle : handles) print_state(backend, solver, handle);
    }
    backend.destroy_solver(solver);
}
