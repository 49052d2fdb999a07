//! What a backend sees under `with_argument_checks`. The program's tests run faulty C backends.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::*;

fn checked_solver(table: UbotBackend, world: &WorldDesc) -> Box<dyn Solver> {
    let factory = load(table).unwrap().with_argument_checks();
    factory.create_solver(world).unwrap()
}

#[test]
fn correct_backend_gets_the_same_values() {
    let world = WorldDesc::default()
        .with_setting("a", 1)
        .with_setting("b", 2);
    let body = plain_body().with_name("é").with_setting("k", "v");
    let update = SceneUpdate::new(0.5)
        .with_removed([SceneId(9), SceneId(10)])
        .with_added([1, 2].map(|id| scene_body(id, SceneBodyKind::Kinematic)))
        .with_kinematic_poses([1, 2].map(|id| KinematicPose::new(SceneId(id), pose(30.0))));
    let given = world.clone().with_setting("ubot.pad_arrays", true);
    let mut solver = checked_solver(table(), &given);
    solver.add_body(&body).unwrap();
    solver.update_scene(&update).unwrap();
    solver.step(&StepInfo::new(0.25)).unwrap();
    script(|it| it.state = Some(full_state()));
    assert_same(solver.body_state(BodyHandle(0)), Some(full_state()));
    script(|it| {
        assert_same(&it.worlds, &vec![world]);
        assert_same(&it.bodies, &vec![body]);
        assert_same(&it.updates, &vec![update]);
        assert_eq!(it.end_times, [0.25]);
    });
}

#[test]
fn only_checked_arrays_are_padded_copies() {
    thread_local!(static POINTS: Cell<Option<UbotArray>> = const { Cell::new(None) });
    unsafe extern "C-unwind" fn add_body(
        _: *mut UbotSolver,
        body: *const UbotBodyDesc,
        _: *mut UbotBodyHandle,
        _: *mut UbotError,
    ) -> UbotStatus {
        // SAFETY: the loader passes a valid body, and the test gives it a shape.
        POINTS.set(Some(
            unsafe { *(*body).shapes.items.cast::<UbotShape>() }.points,
        ));
        UBOT_OK
    }
    let mut table = table();
    table.add_body = Some(add_body);
    let body = plain_body().with_shapes([Shape::convex([DVec3::X; 4])]);
    let Geometry::Convex { points } = &body.shapes[0].geometry else {
        unreachable!()
    };
    let stride_and_is_copy = |mut solver: Box<dyn Solver>| {
        solver.add_body(&body).unwrap();
        let array = POINTS.take().unwrap();
        (array.stride, array.items != points.as_ptr().cast())
    };
    let world = WorldDesc::default();
    assert_eq!(stride_and_is_copy(solver_of(table)), (24, false));
    assert_eq!(
        stride_and_is_copy(checked_solver(table, &world)),
        (32, true)
    );
    let world = world.with_setting("ubot.pad_arrays", false);
    assert_eq!(
        stride_and_is_copy(checked_solver(table, &world)),
        (24, true)
    );
}

#[test]
fn assigning_a_whole_state_is_noticed_only_under_checks() {
    unsafe extern "C-unwind" fn body_state(
        _: *const UbotSolver,
        _: UbotBodyHandle,
        state: *mut UbotBodyState,
        _: *mut UbotError,
    ) -> UbotStatus {
        // SAFETY: the loader passes a state of this version or a later one.
        unsafe { state.write(crate::convert::memory::Growable::blank()) };
        UBOT_OK
    }
    let mut table = table();
    table.body_state = Some(body_state);
    assert!(solver_of(table).body_state(BodyHandle(0)).is_some());
    let solver = checked_solver(table, &WorldDesc::default());
    let panic = catch_unwind(AssertUnwindSafe(|| solver.body_state(BodyHandle(0)))).unwrap_err();
    let message = panic.downcast::<String>().unwrap();
    assert!(message.contains("overwrote UbotBodyState.struct_size"));
}
