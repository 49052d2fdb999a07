//! The extensions, exported and loaded again.

use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use ubot_physics_api::ext::*;

use super::*;
use crate::convert::memory::Growable;
use crate::ext::*;

const ALL: Extensions = Extensions::NONE
    .with_body_inputs()
    .with_rays()
    .with_contact_reports()
    .with_contact_forces()
    .with_pair_filter()
    .with_snapshots();

thread_local! {
    /// The arguments of each call that an [`Echo`] got.
    static CALLS: RefCell<Vec<String>> = RefCell::default();
    /// Each live snapshot holds a clone.
    static SAVED: Rc<()> = Rc::default();
}

fn log(arguments: impl std::fmt::Debug) -> Result<(), BackendError> {
    record(|_| CALLS.with_borrow_mut(|calls| calls.push(format!("{arguments:?}"))))
}

fn hits() -> [Option<RayHit>; 3] {
    let own = RayHit::new(BodyRef::Own(BodyHandle(u32::MAX)), 1.5, vector(2.0));
    let scene = RayHit::new(BodyRef::Scene(SceneId(u64::MAX)), -0.0, vector(3.0));
    [Some(own), None, Some(scene)]
}

fn contacts() -> Vec<Contact> {
    let contact = |other| Contact::new(BodyHandle(7), other, vector(1.0), vector(2.0));
    vec![
        contact(BodyRef::Own(BodyHandle(8))).with_force(vector(3.0)),
        contact(BodyRef::Scene(SceneId(1 << 40))),
    ]
}

struct EchoFactory(Extensions);

#[derive(Default)]
struct Echo(SnapshotGuard);

impl BackendFactory for EchoFactory {
    fn name(&self) -> &str {
        "echo"
    }

    fn contract_version(&self) -> ContractVersion {
        ContractVersion::V0_1
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::NONE
    }

    fn ext_offered(&self) -> Extensions {
        self.0
    }

    fn create_solver(&self, world: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        Ok(match world.name.as_str() {
            "no accessors" => Box::new(Recorder),
            _ => Box::new(Echo::default()),
        })
    }
}

impl Solver for Echo {
    fn add_body(&mut self, _: &BodyDesc) -> Result<BodyHandle, BackendError> {
        Ok(BodyHandle(0))
    }

    fn remove_body(&mut self, _: BodyHandle) -> Result<(), BackendError> {
        Ok(())
    }

    fn step_seconds(&self) -> f64 {
        1.0
    }

    fn step(&mut self, _: &StepInfo) -> Result<(), BackendError> {
        Ok(())
    }

    fn body_state(&self, _: BodyHandle) -> Option<BodyState> {
        None
    }

    fn ext_body_inputs(&mut self) -> Option<&mut dyn BodyInputs> {
        Some(self)
    }

    fn ext_rays(&mut self) -> Option<&mut dyn Rays> {
        Some(self)
    }

    fn ext_contact_reports(&mut self) -> Option<&mut dyn ContactReports> {
        Some(self)
    }

    fn ext_pair_filter(&mut self) -> Option<&mut dyn PairFilter> {
        Some(self)
    }

    fn ext_snapshots(&mut self) -> Option<&mut dyn Snapshots> {
        Some(self)
    }
}

impl BodyInputs for Echo {
    fn set_wrench(&mut self, body: BodyHandle, wrench: Wrench) -> Result<(), BackendError> {
        log((body, wrench))
    }

    fn set_body_state(&mut self, body: BodyHandle, state: &BodyState) -> Result<(), BackendError> {
        log((body, state))
    }
}

impl Rays for Echo {
    fn cast_rays(
        &mut self,
        rays: &[Ray],
        ignore: &[BodyHandle],
        out: &mut [Option<RayHit>],
    ) -> Result<(), BackendError> {
        log((rays, ignore))?;
        out.copy_from_slice(&hits());
        Ok(())
    }
}

impl ContactReports for Echo {
    fn contacts(&mut self, out: &mut Vec<Contact>) -> Result<(), BackendError> {
        *out = contacts();
        log("contacts")
    }
}

impl PairFilter for Echo {
    fn set_pair_collides(
        &mut self,
        body: BodyHandle,
        other: BodyRef,
        collides: bool,
    ) -> Result<(), BackendError> {
        log((body, other, collides))
    }
}

impl Snapshots for Echo {
    fn save(&mut self) -> Result<Snapshot, BackendError> {
        log("save")?;
        Ok(self.0.seal(SAVED.with(Rc::clone)))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), BackendError> {
        self.0.open::<Rc<()>>(snapshot)?;
        log("restore")
    }
}

fn echo_table(offered: Extensions) -> UbotBackend {
    thread_local!(static OFFERED: Cell<Extensions> = Cell::default());
    OFFERED.set(offered);
    let export: &'static Export = Box::leak(Box::default());
    // SAFETY: the factory does not panic, so there is a table.
    unsafe { *export.table(|| Box::new(EchoFactory(OFFERED.get()))).cast() }
}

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
