//! A backend that offers every extension, logs its arguments and returns fixed results.

use std::rc::Rc;

use ubot_physics_api::ext::*;

use super::*;

pub(super) const ALL: Extensions = Extensions::NONE
    .with_body_inputs()
    .with_rays()
    .with_contact_reports()
    .with_contact_forces()
    .with_pair_filter()
    .with_snapshots()
    .with_models()
    .with_constraints()
    .with_wide_ranges()
    .with_joint_friction()
    .with_joint_armature()
    .with_mimic()
    .with_self_collision();

thread_local! {
    /// The arguments of each call that an [`Echo`] got.
    pub(super) static CALLS: RefCell<Vec<String>> = RefCell::default();
    /// Each live snapshot holds a clone.
    pub(super) static SAVED: Rc<()> = Rc::default();
}

pub(super) fn log(arguments: impl std::fmt::Debug) -> Result<(), BackendError> {
    record(|_| CALLS.with_borrow_mut(|calls| calls.push(format!("{arguments:?}"))))
}

pub(super) fn hits() -> [Option<RayHit>; 3] {
    let own = RayHit::new(BodyRef::Own(BodyHandle(u32::MAX)), 1.5, vector(2.0));
    let scene = RayHit::new(BodyRef::Scene(SceneId(u64::MAX)), -0.0, vector(3.0));
    [Some(own), None, Some(scene)]
}

pub(super) fn contacts() -> Vec<Contact> {
    let contact = |other| Contact::new(BodyHandle(7), other, vector(1.0), vector(2.0));
    vec![
        contact(BodyRef::Own(BodyHandle(8))).with_force(vector(3.0)),
        contact(BodyRef::Scene(SceneId(1 << 40))),
    ]
}

struct EchoFactory(Extensions);

#[derive(Default)]
pub(super) struct Echo(SnapshotGuard);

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

    fn ext_models(&mut self) -> Option<&mut dyn Models> {
        Some(self)
    }

    fn ext_constraints(&mut self) -> Option<&mut dyn Constraints> {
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

pub(super) fn echo_table(offered: Extensions) -> UbotBackend {
    thread_local!(static OFFERED: Cell<Extensions> = Cell::default());
    OFFERED.set(offered);
    let export: &'static Export = Box::leak(Box::default());
    // SAFETY: the factory does not panic, so there is a table.
    unsafe { *export.table(|| Box::new(EchoFactory(OFFERED.get()))).cast() }
}
