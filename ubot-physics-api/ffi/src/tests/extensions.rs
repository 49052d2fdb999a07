//! The extensions, exported and loaded again.

use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use ubot_physics_api::ext::*;

use super::echo::*;
use super::*;
use crate::convert::memory::Growable;
use crate::ext::*;

/// Calls every extension method, and returns all that went in and came out, as text.
fn exercise(solver: &mut dyn Solver) -> Vec<String> {
    let body = BodyHandle(u32::MAX - 1);
    let rays = [1.0, 2.0, f64::NAN].map(|x| Ray::new(vector(x), vector(x + 4.0), x + 8.0));
    // Stale results, which must be replaced.
    let (mut found, mut touching) = ([hits()[0]; 3], contacts());
    let snapshot = solver.ext_snapshots().unwrap().save();
    let inputs = solver.ext_body_inputs().unwrap();
    let results = [
        inputs.set_wrench(body, Wrench::new(vector(1.0), vector(2.0))),
        inputs.set_body_state(body, &full_state()),
        solver
            .ext_rays()
            .unwrap()
            .cast_rays(&rays, &[body, BodyHandle(3)], &mut found),
        solver
            .ext_contact_reports()
            .unwrap()
            .contacts(&mut touching),
        solver.ext_pair_filter().unwrap().set_pair_collides(
            body,
            BodyRef::Own(BodyHandle(2)),
            true,
        ),
        solver.ext_pair_filter().unwrap().set_pair_collides(
            body,
            BodyRef::Scene(SceneId(u64::MAX)),
            false,
        ),
        snapshot.and_then(|snapshot| solver.ext_snapshots().unwrap().restore(&snapshot)),
    ];
    let mut lines = CALLS.take();
    lines.push(format!("{results:?} {found:?}"));
    if results[3].is_ok() {
        lines.push(format!("{touching:?}"));
    }
    lines
}

#[test]
fn arguments_results_and_refusals_cross_unchanged() {
    for refusal in [None, Some("not today".to_owned())] {
        script(|it| it.refusal = refusal.clone());
        let direct = exercise(&mut Echo::default());
        assert_eq!(direct.len(), if refusal.is_some() { 1 } else { 10 });
        let plain = load(echo_table(ALL)).unwrap();
        for factory in [plain.clone(), plain.with_argument_checks()] {
            let mut solver = factory.create_solver(&WorldDesc::default()).unwrap();
            assert_eq!(exercise(&mut *solver), direct);
        }
    }
}

#[test]
fn only_what_is_offered_crosses() {
    assert_eq!(ALL.declared().count(), Extensions::NAMES.len());
    let single = ALL
        .declared()
        .map(|name| Extensions::from_name(name).unwrap());
    for offered in single.chain([Extensions::NONE, ALL]) {
        let offered = offered.with_prerequisites();
        let table = echo_table(offered);
        assert_eq!(load(table).unwrap().ext_offered(), offered);
        let mut solver = solver_of(table);
        assert_eq!(solver.ext_body_inputs().is_some(), offered.body_inputs);
        assert_eq!(solver.ext_rays().is_some(), offered.rays);
        assert_eq!(
            solver.ext_contact_reports().is_some(),
            offered.contact_reports
        );
        assert_eq!(solver.ext_pair_filter().is_some(), offered.pair_filter);
        assert_eq!(solver.ext_snapshots().is_some(), offered.snapshots);
        assert_eq!(solver.ext_models().is_some(), offered.models);
        assert_eq!(solver.ext_constraints().is_some(), offered.constraints);
    }
}

#[test]
fn offered_extension_without_an_accessor_is_an_error() {
    let world = WorldDesc::default().with_name("no accessors");
    let mut solver = load(echo_table(ALL))
        .unwrap()
        .create_solver(&world)
        .unwrap();
    let error = solver.ext_snapshots().unwrap().save().unwrap_err();
    assert!(error.message().contains("ext_snapshots returns None"));
}

#[test]
fn hits_of_the_wrong_length_are_refused() {
    let mut solver = solver_of(echo_table(ALL));
    let error = solver.ext_rays().unwrap().cast_rays(&[], &[], &mut [None]);
    assert!(error.unwrap_err().message().contains("one slot for each"));
}

#[test]
fn snapshot_outlives_its_solver_and_is_refused_by_others() {
    let live = || SAVED.with(Rc::strong_count) - 1;
    let table = echo_table(ALL);
    let foreign = solver_of(table).ext_snapshots().unwrap().save().unwrap();
    assert_eq!(live(), 1);
    for snapshot in [foreign, Snapshot::new(0_u8)] {
        let result = solver_of(table).ext_snapshots().unwrap().restore(&snapshot);
        assert_eq!(result, Err(SnapshotError::OtherSolver.into()));
    }
    assert_eq!(live(), 0);
}

/// Loads a backend whose only extension is `rays`.
fn load_with_rays(rays: UbotRays) -> Result<LoadedFactory, LoadError> {
    thread_local!(static RAYS: Cell<UbotRays> = Cell::new(UbotRays::blank()));
    unsafe extern "C-unwind" fn get_extension(
        _: *mut c_void,
        name: *const c_char,
    ) -> *const c_void {
        // SAFETY: the loader passes a C string.
        match unsafe { CStr::from_ptr(name) } == c"ubot.rays/1" {
            true => RAYS.with(Cell::as_ptr).cast(),
            false => ptr::null(),
        }
    }
    RAYS.set(rays);
    let mut table = table();
    table.get_extension = Some(get_extension);
    load(table)
}

#[test]
fn malformed_table_is_refused_by_cause() {
    let mut rays = UbotRays::blank();
    let error = load_with_rays(rays).unwrap_err().to_string();
    assert!(error.contains("UbotRays.cast_rays is NULL"), "{error}");
    rays.struct_size = 0;
    let error = load_with_rays(rays).unwrap_err().to_string();
    assert!(error.contains("UbotRays.struct_size is 0"), "{error}");
}

#[test]
fn malformed_hit_is_a_fault_that_names_the_cause() {
    thread_local!(static HIT: Cell<(usize, UbotRayHit)> = Cell::new((0, UbotRayHit::blank())));
    unsafe extern "C-unwind" fn cast_rays(
        _: *mut UbotSolver,
        _: UbotArray,
        _: UbotArray,
        sink: *mut UbotRayHitSink,
        _: *mut UbotError,
    ) -> UbotStatus {
        let (index, hit) = HIT.get();
        // SAFETY: the loader passes a valid sink.
        unsafe { (*sink).add.unwrap()(sink, index, &hit) };
        UBOT_OK
    }
    let mut rays = UbotRays::blank();
    rays.cast_rays = Some(cast_rays);
    let factory = load_with_rays(rays).unwrap();
    let mut solver = factory.create_solver(&WorldDesc::default()).unwrap();
    let mut unsized_hit = UbotRayHit::blank();
    unsized_hit.struct_size = 0;
    for (index, hit, cause) in [
        (1, UbotRayHit::blank(), "the index is 1"),
        (0, UbotRayHit::blank(), "UbotBodyRef.kind is 0"),
        (0, unsized_hit, "UbotRayHit.struct_size is 0"),
    ] {
        HIT.set((index, hit));
        let ray = Ray::new(DVec3::ZERO, DVec3::X, 1.0);
        let cast = || {
            solver
                .ext_rays()
                .unwrap()
                .cast_rays(&[ray], &[], &mut [None])
        };
        let panic = catch_unwind(AssertUnwindSafe(cast)).unwrap_err();
        let message = panic.downcast::<String>().unwrap();
        assert!(message.contains(cause), "{message}");
    }
}
