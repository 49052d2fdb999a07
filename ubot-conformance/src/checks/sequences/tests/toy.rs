//! A backend just good enough for sequences: bodies are points that stop above level floors.
//!
//! It can be legal in several odd ways, and can have one fault that needs calls in a certain order.

use std::cell::Cell;
use std::collections::BTreeMap;

use ubot_physics_api::glam::Vec3Swizzles;
use ubot_physics_api::{
    BackendError, BackendFactory, BodyDesc, BodyHandle, BodyState, Capabilities, ContractVersion,
    DQuat, DVec3, Geometry, SceneBody, SceneId, SceneReport, SceneUpdate, Solver, StepInfo,
    WorldDesc,
};

use crate::checks::sequences::shapes::{BODY_SIZE, FLOOR_RADIUS, FLOOR_THICKNESS};

thread_local!(static SOLVERS: Cell<u32> = const { Cell::new(0) });

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Oddity {
    PlainEuler,
    SinglePrecision,
    Damping,
    SoftContacts,
    FixedStep(f64),
    /// Every second solver counts its handles down.
    HandlesVary,
    SpeedLimit,
    KinematicsLagAFrame,
    /// Takes two bodies, by name, and drives them along X.
    OwnModel,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fault {
    RemovalCopiesTheBodyOverTheLast,
    AddStopsOtherBodies,
    RefusalStopsOtherBodies,
    ReusedSlotKeepsItsVelocity,
    BodyRemovedBeforeItsFirstStepStays,
    ReusedSlotDriftsBySolver,
    StepFollowsEndTimes,
    ReadTwiceStopsTheBody,
    AddedBeforeRemoved,
    SecondUpdateReplacesTheFirst,
    SleeperStaysWhenItsFloorGoes,
    IdsCutTo32Bits,
    KnownComponentIsIgnored,
    TeleportIsIgnored,
    SlotsAreNeverFreed,
    PanicsOnReadBetweenAddAndStep,
    AbortsWhenAnIdComesBack,
    HangsInStepAfterLastBodyGoes,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Toy {
    pub(crate) oddities: Vec<Oddity>,
    pub(crate) fault: Option<Fault>,
}

impl Toy {
    pub(crate) const DRIVE: DVec3 = DVec3::new(2.0, 0.0, 0.0);

    pub(crate) fn odd(oddities: &[Oddity]) -> Self {
        Self {
            oddities: oddities.to_vec(),
            fault: None,
        }
    }

    pub(crate) fn faulty(fault: Fault) -> Self {
        Self {
            oddities: Vec::new(),
            fault: Some(fault),
        }
    }

    pub(crate) fn is(&self, oddity: Oddity) -> bool {
        self.oddities.contains(&oddity)
    }

    fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }
}

impl BackendFactory for Toy {
    fn name(&self) -> &str {
        "toy"
    }

    fn contract_version(&self) -> ContractVersion {
        ContractVersion::V0_1
    }

    fn capabilities(&self) -> Capabilities {
        let mut declared = Capabilities::NONE
            .with_static_scene_geometry()
            .with_kinematic_foreign_bodies();
        declared.deterministic =
            self.is(Oddity::HandlesVary) || self.has(Fault::ReusedSlotDriftsBySolver);
        declared.rigid_bodies = !self.is(Oddity::OwnModel);
        declared
    }

    fn create_solver(&self, world: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        let fixed = self.oddities.iter().find_map(|oddity| match oddity {
            Oddity::FixedStep(step) => Some(*step),
            _ => None,
        });
        Ok(Box::new(ToySolver {
            toy: self.clone(),
            serial: SOLVERS.replace(SOLVERS.get() + 1),
            gravity: world.gravity,
            step: fixed.or(world.requested_step_seconds()?).unwrap_or(0.01),
            ..ToySolver::default()
        }))
    }
}

#[derive(Default)]
struct ToySolver {
    toy: Toy,
    serial: u32,
    gravity: DVec3,
    step: f64,
    time: f64,
    slots: Vec<Point>,
    floors: BTreeMap<u64, SceneBody>,
    former_floors: Vec<SceneBody>,
    /// Updates take effect at the next step.
    pending: Vec<SceneUpdate>,
    last_update: Option<SceneUpdate>,
}

struct Point {
    state: BodyState,
    is_live: bool,
    is_stepped: bool,
    resting_seconds: f64,
    reads: Cell<u32>,
}

impl ToySolver {
    fn slot(&self, handle: u32) -> u32 {
        if self.toy.is(Oddity::HandlesVary) && self.serial % 2 == 1 {
            !handle
        } else {
            handle
        }
    }

    fn key(&self, id: SceneId) -> u64 {
        if self.toy.has(Fault::IdsCutTo32Bits) {
            id.0 & 0xffff_ffff
        } else {
            id.0
        }
    }

    fn stop_all_if(&mut self, fault: Fault) {
        for point in self.slots.iter_mut().filter(|_| self.toy.has(fault)) {
            point.state.linear_velocity = DVec3::ZERO;
        }
    }

    fn apply(&mut self, update: SceneUpdate) {
        if self.toy.has(Fault::AddedBeforeRemoved) {
            self.add_floors(&update);
            self.remove_floors(&update);
        } else {
            self.remove_floors(&update);
            self.add_floors(&update);
        }
        let mut poses = update.kinematic_poses.clone();
        if self.toy.is(Oddity::KinematicsLagAFrame) {
            poses = self
                .last_update
                .take()
                .map_or_else(Vec::new, |last| last.kinematic_poses);
            poses.retain(|pose| update.added.iter().all(|body| body.id != pose.id));
        }
        for pose in poses {
            if let Some(floor) = self.floors.get_mut(&self.key(pose.id)) {
                let is_far = floor.pose.position.distance(pose.pose.position) > 2.0;
                if !(is_far && self.toy.has(Fault::TeleportIsIgnored)) {
                    floor.pose = pose.pose;
                }
            }
        }
        self.last_update = Some(update);
    }

    fn remove_floors(&mut self, update: &SceneUpdate) {
        for &id in &update.removed {
            self.former_floors.extend(self.floors.remove(&self.key(id)));
        }
    }

    fn add_floors(&mut self, update: &SceneUpdate) {
        for body in &update.added {
            let mut former = self.former_floors.iter();
            match former
                .rfind(|former| former.component == body.component)
                .map(|former| former.id == body.id)
            {
                Some(true) if self.toy.has(Fault::AbortsWhenAnIdComesBack) => std::process::abort(),
                Some(false) if self.toy.has(Fault::KnownComponentIsIgnored) => {}
                _ => drop(self.floors.insert(self.key(body.id), body.clone())),
            }
        }
    }

    /// The height at which a floor holds a body that is at `position`.
    fn support(&self, position: DVec3) -> Option<f64> {
        let heights = self.floors.values().map(|floor| floor.pose.position);
        let mut heights = heights
            .filter(|floor| floor.xy().distance(position.xy()) < FLOOR_RADIUS)
            .map(|floor| floor.z + FLOOR_THICKNESS / 2.0 + BODY_SIZE);
        heights.find(|height| position.z > height - BODY_SIZE)
    }
}

impl Point {
    fn advance(&mut self, toy: &Toy, gravity: DVec3, step: f64, support: Option<f64>) {
        let is_asleep = self.resting_seconds > 2.0;
        if is_asleep && (support.is_some() || toy.has(Fault::SleeperStaysWhenItsFloorGoes)) {
            return;
        }
        let BodyState {
            pose,
            linear_velocity: velocity,
            angular_velocity: spin,
            ..
        } = &mut self.state;
        if self.reads.take() > 1 && toy.has(Fault::ReadTwiceStopsTheBody) {
            *velocity = DVec3::ZERO;
        }
        let before = *velocity;
        *velocity += gravity * step;
        if toy.is(Oddity::Damping) {
            *velocity /= 1.0 + 0.3 * step;
            *spin /= 1.0 + step;
        }
        if toy.is(Oddity::SpeedLimit) {
            *velocity = velocity.clamp_length_max(35.0);
        }
        if toy.is(Oddity::OwnModel) {
            *velocity = Toy::DRIVE;
        }
        pose.position += if toy.is(Oddity::PlainEuler) {
            before
        } else {
            *velocity
        } * step;
        pose.rotation = (DQuat::from_scaled_axis(*spin * step) * pose.rotation).normalize();

        let depth = if toy.is(Oddity::SoftContacts) {
            0.02
        } else {
            0.0
        };
        match support
            .map(|height| height - depth)
            .filter(|&height| pose.position.z <= height)
        {
            Some(height) if toy.is(Oddity::SoftContacts) => {
                pose.position.z += (height - pose.position.z) * (step / 0.03).min(1.0);
                velocity.z = velocity.z.max(-0.2 * velocity.z);
            }
            Some(height) => {
                (pose.position.z, velocity.z) = (height, 0.0);
                self.resting_seconds += step;
            }
            None => self.resting_seconds = 0.0,
        }
        if toy.is(Oddity::SinglePrecision) {
            for vector in [&mut pose.position, velocity, spin] {
                *vector = vector.map(|number| f64::from(number as f32));
            }
        }
    }
}

impl Solver for ToySolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        let is_mesh = |shape: &ubot_physics_api::Shape| {
            matches!(shape.geometry, Geometry::TriangleMesh { .. })
        };
        let is_taken = |point: &Point| point.is_live || self.toy.has(Fault::SlotsAreNeverFreed);
        let index = self
            .slots
            .iter()
            .position(|point| !is_taken(point))
            .unwrap_or(self.slots.len());
        if desc.shapes.iter().all(is_mesh)
            || self.toy.is(Oddity::OwnModel) && (desc.name.is_none() || index >= 2)
        {
            self.stop_all_if(Fault::RefusalStopsOtherBodies);
            return Err(BackendError::new("no room for such a body"));
        }
        self.stop_all_if(Fault::AddStopsOtherBodies);
        let mut point = Point {
            state: desc.initial_state(),
            is_live: true,
            is_stepped: false,
            resting_seconds: 0.0,
            reads: Cell::new(0),
        };
        match self.slots.get_mut(index) {
            Some(slot) => {
                if self.toy.has(Fault::ReusedSlotKeepsItsVelocity) {
                    point.state.linear_velocity = slot.state.linear_velocity;
                }
                if self.toy.has(Fault::ReusedSlotDriftsBySolver) {
                    point.state.pose.position.x += 1e-9 * f64::from(self.serial);
                }
                *slot = point;
            }
            None => self.slots.push(point),
        }
        Ok(BodyHandle(self.slot(index as u32)))
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        let (index, last) = (self.slot(handle.0) as usize, self.slots.len() - 1);
        if self.toy.has(Fault::RemovalCopiesTheBodyOverTheLast) && self.slots[last].is_live {
            self.slots[last].state = self.slots[index].state.clone();
        }
        let point = &mut self.slots[index];
        point.is_live =
            !point.is_stepped && self.toy.has(Fault::BodyRemovedBeforeItsFirstStepStays);
        Ok(())
    }

    fn step_seconds(&self) -> f64 {
        self.step
    }

    fn step(&mut self, info: &StepInfo) -> Result<(), BackendError> {
        assert!(info.end_time > self.time, "end times rise");
        let elapsed = info.end_time - std::mem::replace(&mut self.time, info.end_time);
        let step = if self.toy.has(Fault::StepFollowsEndTimes) {
            elapsed
        } else {
            self.step
        };
        let is_emptied = !self.slots.is_empty() && self.slots.iter().all(|point| !point.is_live);
        if is_emptied && self.toy.has(Fault::HangsInStepAfterLastBodyGoes) {
            loop {
                std::thread::park();
            }
        }
        for update in std::mem::take(&mut self.pending) {
            self.apply(update);
        }
        for index in 0..self.slots.len() {
            let support = self.support(self.slots[index].state.pose.position);
            let point = &mut self.slots[index];
            if point.is_live {
                point.advance(&self.toy, self.gravity, step, support);
                point.is_stepped = true;
            }
        }
        Ok(())
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        let point = self
            .slots
            .get(self.slot(handle.0) as usize)
            .filter(|point| point.is_live)?;
        let is_mid_run = self.time > 0.0 && !point.is_stepped;
        assert!(
            !(is_mid_run && self.toy.has(Fault::PanicsOnReadBetweenAddAndStep)),
            "not built yet"
        );
        point.reads.set(point.reads.get() + 1);
        point.is_stepped.then(|| point.state.clone())
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Result<SceneReport, BackendError> {
        update.validate()?;
        if self.toy.has(Fault::SecondUpdateReplacesTheFirst) {
            self.pending.clear();
        }
        self.pending.push(update.clone());
        Ok(SceneReport::default())
    }
}
