//! Structs from an older or a newer header, and ones that no header describes.

use std::mem::offset_of;

use super::*;
use crate::convert::arena::Arena;
use crate::convert::memory::Growable;

/// A struct with the fields that a later header appends.
#[repr(C)]
#[derive(Clone, Copy)]
struct Newer<T>(T, [u64; 3]);

const LATER: [u64; 3] = [0xABAB_ABAB_ABAB_ABAB; 3];

fn newer<T: Growable>(value: T) -> Newer<T> {
    let mut newer = Newer(value, LATER);
    // SAFETY: a growable struct begins with its size.
    unsafe {
        (&raw mut newer)
            .cast::<usize>()
            .write(size_of::<Newer<T>>())
    };
    newer
}

/// Replaces an array by one of wider items, which live as long as the result.
fn widen<T: Copy>(array: &mut UbotArray, widen: impl Fn(T) -> Newer<T>) -> Vec<Newer<T>> {
    // SAFETY: the arena made the array from a slice of `T`.
    let items = unsafe { std::slice::from_raw_parts(array.items.cast::<T>(), array.count) };
    let wide: Vec<_> = items.iter().copied().map(widen).collect();
    (array.items, array.stride) = (wide.as_ptr().cast(), size_of::<Newer<T>>());
    wide
}

fn add_from_c(body: *const UbotBodyDesc) -> (UbotStatus, String) {
    // SAFETY: the body is as long as it says, and its pointers are NULL or valid.
    call_from_c(|solver, error| unsafe { table().add_body.unwrap()(solver, body, &mut 0, error) })
}

fn read_from_c(state: *mut UbotBodyState) -> (UbotStatus, String) {
    script(|it| it.state = Some(full_state()));
    // SAFETY: the state is at least as long as it says.
    call_from_c(|solver, error| unsafe { table().body_state.unwrap()(solver, 0, state, error) })
}

#[test]
fn newer_table_loads() {
    let table = newer(table());
    let factory = load_at((&raw const table).cast()).unwrap();
    let mut solver = factory.create_solver(&WorldDesc::default()).unwrap();
    solver.update_scene(&SceneUpdate::new(1.0)).unwrap();
    assert_eq!(script(|it| it.updates.len()), 1);
}

#[test]
fn older_table_loads_and_nothing_past_its_end_is_called() {
    for spare in [0, 4] {
        let mut table = table();
        table.struct_size = offset_of!(UbotBackend, update_scene) + spare;
        let report = solver_of(table).update_scene(&SceneUpdate::new(1.0));
        assert_eq!(report, Ok(SceneReport::default()));
        assert_eq!(script(|it| it.updates.len()), 0);
    }
}

#[test]
fn newer_body_with_wider_items_arrives_whole() {
    let body = plain_body().with_setting("a", 1).with_setting("b", 2);
    let mut arena = Arena::default();
    let mut c = newer(arena.body(&body));
    let _settings = widen::<UbotSetting>(&mut c.0.settings, newer);
    let mut shapes = widen::<UbotShape>(&mut c.0.shapes, newer);
    let mesh = &mut shapes[4].0;
    let _points = widen::<UbotVec3>(&mut mesh.points, |it| Newer(it, LATER));
    let _triangles = widen::<UbotTriangle>(&mut mesh.triangles, |it| Newer(it, LATER));
    c.0.shapes.items = shapes.as_ptr().cast();
    assert_eq!(add_from_c((&raw const c).cast()).0, UBOT_OK);
    assert_same(script(|it| it.bodies.clone()), vec![body]);
}

#[test]
fn older_state_is_not_written_past_its_end() {
    let mut state = UbotBodyState::blank();
    let size = offset_of!(UbotBodyState, has_linear_acceleration);
    (state.struct_size, state.has_linear_acceleration) = (size, 99);
    assert_eq!(read_from_c(&mut state).0, UBOT_OK);
    assert_eq!(DVec3::from(state.angular_velocity), vector(3.0));
    assert_eq!(
        (state.struct_size, state.has_linear_acceleration),
        (size, 99)
    );
}

#[test]
fn newer_state_keeps_its_size_and_later_fields() {
    let mut state = newer(UbotBodyState::blank());
    assert_eq!(read_from_c((&raw mut state).cast()).0, UBOT_OK);
    assert_eq!((state.0.timestamp, state.1), (6.0, LATER));
    assert_eq!(state.0.struct_size, size_of_val(&state));
}

#[test]
fn malformed_bodies_are_refused_by_cause() {
    let body = plain_body();
    let mut arena = Arena::default();
    let good = arena.body(&body);
    let refused = |change: fn(&mut UbotBodyDesc), cause: &str| {
        let mut c = good;
        change(&mut c);
        let (status, message) = add_from_c(&c);
        assert!(status == UBOT_ERROR && message.contains(cause), "{message}");
    };
    refused(|it| it.struct_size = 24, "UbotBodyDesc.struct_size is 24");
    refused(|it| it.shapes.stride = 8, "shapes.stride is 8");
    refused(|it| it.shapes.count = usize::MAX, "shapes.count is");
    refused(|it| it.shapes.items = ptr::null(), "shapes is NULL");
    refused(|it| it.material = ptr::null(), "UbotMaterial is NULL");
    refused(|it| it.name = c"\xFF".as_ptr(), "name is not UTF-8");
    assert_eq!(add_from_c(ptr::null()).1, "UbotBodyDesc is NULL");
    assert_eq!(script(|it| it.bodies.len()), 0);
}

#[test]
fn scene_body_of_a_later_kind_is_reported_and_the_rest_arrive() {
    unsafe extern "C-unwind" fn update_scene(
        solver: *mut UbotSolver,
        update: *const UbotSceneUpdate,
        report: *mut UbotSceneReport,
        error: *mut UbotError,
    ) -> UbotStatus {
        // SAFETY: the loader passes valid arguments, and the wider items outlive the call.
        unsafe {
            let mut update = *update;
            let _added = widen(&mut update.added, |mut body: UbotSceneBody| {
                body.kind = if body.id == 1 { 9 } else { body.kind };
                newer(body)
            });
            table().update_scene.unwrap()(solver, &update, report, error)
        }
    }
    let mut table = table();
    table.update_scene = Some(update_scene);
    let bodies = [1, 2].map(|id| scene_body(id, SceneBodyKind::Static));
    let update = SceneUpdate::new(0.0).with_added(bodies.clone());
    let report = solver_of(table).update_scene(&update).unwrap();
    assert_eq!(report.skipped.len(), 1);
    assert_eq!(report.skipped[0].id, SceneId(1));
    assert!(report.skipped[0].reason.contains("kind is 9"));
    assert_eq!(script(|it| it.updates[0].added.clone()), bodies[1..]);
}
