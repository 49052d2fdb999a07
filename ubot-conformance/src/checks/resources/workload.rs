//! Cycles of calls after which a backend holds no more than before.
//!
//! They call the solver directly, since the lab keeps a history of bodies and states that would
//! itself grow.

use std::sync::Arc;

use ubot_physics_api::{
    BindingId, BodyDesc, BodyHandle, ComponentId, DVec3, KinematicPose, Pose, SceneBody,
    SceneBodyKind, SceneId, SceneUpdate, Shape, StepInfo, WorldDesc,
};

use crate::contract::{Failure, Outcome, Stop, THIS_RULE};
use crate::lab::assortment::every_shape;
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Kind, Lab};
use crate::subject::Subject;

/// A body that falls for longer may reach the bounds of an engine's world.
const LONGEST_FALL_SECONDS: f64 = 20.0;

/// Runs one cycle. Returns false if the backend, within its rights, can take no more.
pub(super) type Cycle<'a> = Box<dyn FnMut() -> Outcome<bool> + 'a>;

#[derive(Clone, Copy)]
pub(super) enum Workload {
    Steps,
    /// Steps, each after an update that moves a kinematic body.
    Poses,
    Bodies,
    SceneBodies(Kind),
    Solvers,
}

impl Workload {
    /// Enough for a leak of a few dozen bytes in a step or a body to rise above the noise.
    pub(super) fn usual_cycles(self) -> u64 {
        match self {
            Self::Steps | Self::Poses => 8192,
            Self::Bodies => 4096,
            Self::SceneBodies(_) => 2048,
            Self::Solvers => 256,
        }
    }

    /// The workloads whose calls this one makes too, the smallest first.
    pub(super) fn parts(self) -> &'static [Self] {
        match self {
            Self::Steps => &[],
            Self::Poses | Self::Bodies | Self::SceneBodies(_) => &[Self::Steps],
            Self::Solvers => &[Self::Steps, Self::Bodies],
        }
    }

    pub(super) fn unit(self) -> &'static str {
        match self {
            Self::Steps => "step",
            Self::Poses => "kinematic pose",
            Self::Bodies => "body",
            Self::SceneBodies(_) => "scene body",
            Self::Solvers => "solver",
        }
    }

    pub(super) fn units(self) -> &'static str {
        match self {
            Self::Steps => "steps",
            Self::Poses => "kinematic poses",
            Self::Bodies => "bodies",
            Self::SceneBodies(_) => "scene bodies",
            Self::Solvers => "solvers",
        }
    }

    pub(super) fn advice(self) -> &'static str {
        match self {
            Self::Steps => {
                "Look in `step` and `body_state` for a list that is never cleared, or scratch space that is never freed."
            }
            Self::Poses => {
                "`update_scene` keeps the poses that it is given, or creates a body anew to move it."
            }
            Self::Bodies => {
                "`remove_body` does not free all that `add_body` took, or a removed body's slot is never reused."
            }
            Self::SceneBodies(_) => {
                "`update_scene` does not free a removed body's shapes, or keeps its id or its updates."
            }
            Self::Solvers => {
                "Dropping a solver (`destroy_solver` in C) does not release all that it holds."
            }
        }
    }

    /// With `only`, an index into [`shape_kinds`], the bodies that come and go are of that kind.
    pub(super) fn start(self, subject: &Subject, only: Option<usize>) -> Outcome<Cycle<'_>> {
        let world = calm_world(subject)?;
        let driver = || Lab::in_world(subject, world.clone()).map(|lab| Driver::new(lab, only));
        Ok(match self {
            Self::Steps => steps(driver()?, false)?,
            Self::Poses => steps(driver()?, true)?,
            Self::Bodies => {
                let mut driver = driver()?;
                Box::new(move || add_and_remove(&mut driver))
            }
            Self::SceneBodies(kind) => scene_bodies(driver()?, kind)?,
            Self::Solvers => Box::new(move || solver_life(subject, &world, only)),
        })
    }
}

/// The simplest first.
pub(super) fn shape_kinds() -> [(&'static str, Arc<[Shape]>); 6] {
    let [sphere, cuboid, capsule, hull, compound] = every_shape();
    let mesh = ("a mesh", props::grid(1, 0.5).into());
    [sphere, cuboid, capsule, hull, compound, mesh]
}

/// A world without gravity if the backend makes one, so that bodies stay near for any time.
fn calm_world(subject: &Subject) -> Outcome<WorldDesc> {
    let usual = Lab::for_flight(subject)?.world.clone();
    let weightless = usual.clone().with_gravity(DVec3::ZERO);
    let is_made = Lab::try_world(subject, weightless.clone())?.is_ok();
    Ok(if is_made { weightless } else { usual })
}

fn steps(mut driver: Driver, has_mover: bool) -> Outcome<Cycle<'static>> {
    // The spin keeps it awake.
    let spin = if driver.lab.probe.is_none() {
        driver.lab.gentle_spin(DVec3::Z)
    } else {
        DVec3::ZERO
    };
    let body = driver.test_body()?.with_angular_velocity(spin);
    let handle = driver.add_first(body)?;
    driver.add_floor()?;
    let place = SPOT + DVec3::Y * 30.0;
    let mover = props::scenery(Kind::Kinematic, Shape::sphere(0.2)).at(place);
    let mover = match has_mover && driver.lab.declared.kinematic_foreign_bodies {
        true => Some(driver.replace_scene_body(None, mover)?),
        false => None,
    };
    Ok(Box::new(move || {
        if let Some(id) = mover {
            let time = driver.time() + driver.lab.step;
            let pose = Pose::from_position(place + DVec3::X * time.sin());
            let pose = KinematicPose::new(id, pose).with_teleported(driver.steps % 4 == 3);
            let update = SceneUpdate::new(time).with_kinematic_poses([pose]);
            driver.lab.solver.update_scene(&update)?;
        }
        driver.step(handle).map(|()| driver.is_near())
    }))
}

fn add_and_remove(driver: &mut Driver) -> Outcome<bool> {
    let usual = driver.test_body()?;
    let shaped = match driver.lab.probe {
        None => usual.clone().with_shapes(driver.next_shapes()),
        Some(_) => usual.clone(),
    };
    // A backend may refuse a kind of shape, and any body after its first 64.
    let Some(handle) = driver.add(shaped).or_else(|| driver.add(usual)) else {
        return Ok(false);
    };
    driver.step(handle)?;
    driver
        .lab
        .solver
        .call("remove_body", |solver| solver.remove_body(handle))?;
    Ok(true)
}

fn scene_bodies(mut driver: Driver, kind: Kind) -> Outcome<Cycle<'static>> {
    let handle = driver.add_first(driver.test_body()?)?;
    let mut previous = None;
    Ok(Box::new(move || {
        let body = props::scenery(kind, driver.next_shapes()).at(SPOT + DVec3::Y * 3.0);
        previous = Some(driver.replace_scene_body(previous, body)?);
        driver.step(handle).map(|()| driver.is_near())
    }))
}

fn solver_life(subject: &Subject, world: &WorldDesc, only: Option<usize>) -> Outcome<bool> {
    let lab = Lab::try_world(subject, world.clone())?.map_err(|error| {
        let observed = format!("the error \"{error}\"");
        Failure::new(
            THIS_RULE,
            "",
            "each solver is created as the first was",
            observed,
        )
    })?;
    let mut driver = Driver::new(lab, only);
    let handle = driver.add_first(driver.test_body()?)?;
    driver.add_floor()?;
    // What an engine cooks, it may keep.
    let [.., (_, compound)] = every_shape();
    let (own, in_the_scene) = match only {
        Some(_) => (driver.next_shapes(), driver.next_shapes()),
        None => {
            let with_a_mesh = compound.iter().cloned().chain([props::grid(1, 0.5)]);
            (compound.clone(), with_a_mesh.collect())
        }
    };
    if driver.lab.probe.is_none() {
        driver.add(props::body(own).at(SPOT + DVec3::Y * 6.0));
    }
    // The kinematic body comes last, since every later update would need its pose.
    for (kind, height) in [(Kind::Static, 30.0), (Kind::Kinematic, 40.0)] {
        if kind.capability().is_declared(driver.lab.declared) {
            let body = props::scenery(kind, in_the_scene.clone()).at(SPOT + DVec3::Z * height);
            driver.replace_scene_body(None, body)?;
        }
    }
    driver.step(handle).map(|()| true)
}

/// A host that keeps nothing but its counters.
struct Driver {
    lab: Lab,
    steps: u64,
    last_id: u64,
    only: Option<usize>,
}

impl Driver {
    fn new(lab: Lab, only: Option<usize>) -> Self {
        Self {
            lab,
            steps: 0,
            last_id: 0,
            only,
        }
    }

    fn time(&self) -> f64 {
        self.steps as f64 * self.lab.step
    }

    /// Whether a body that was added at the start is still within any engine's world.
    fn is_near(&self) -> bool {
        let is_driven = self.lab.drive_speed().is_some();
        (self.lab.world.gravity == DVec3::ZERO && !is_driven) || self.time() < LONGEST_FALL_SECONDS
    }

    fn test_body(&self) -> Outcome<BodyDesc> {
        let drive = self.lab.probe.as_ref().and_then(|probe| probe.velocity);
        Ok(self
            .lab
            .test_body(SPOT)?
            .with_linear_velocity(drive.unwrap_or_default()))
    }

    /// Each kind in turn, newly allocated, so that a cache by address must let go of the old ones.
    fn next_shapes(&self) -> Arc<[Shape]> {
        let kinds = shape_kinds();
        let index = self.only.unwrap_or(self.steps as usize % kinds.len());
        kinds[index].1.clone()
    }

    fn add(&mut self, body: BodyDesc) -> Option<BodyHandle> {
        self.last_id += 1;
        let body = body
            .with_component(ComponentId(self.last_id))
            .with_binding(BindingId(self.last_id))
            .with_component_name(format!("component_{}", self.last_id));
        self.lab.solver.unchecked_mut().add_body(&body).ok()
    }

    /// Other checks judge a refusal.
    fn add_first(&mut self, body: BodyDesc) -> Outcome<BodyHandle> {
        let refused = || Stop::NotRun("a new solver refused the test body".to_owned());
        self.add(body).ok_or_else(refused)
    }

    /// A floor that a plain body just touches, so that steps have a contact to keep.
    fn add_floor(&mut self) -> Outcome {
        if self.lab.scene_kind() == Some(Kind::Static) && self.lab.probe.is_none() {
            let top = SPOT - DVec3::Z * self.lab.underside;
            self.replace_scene_body(None, props::floor_at(Kind::Static, top))?;
        }
        Ok(())
    }

    fn replace_scene_body(
        &mut self,
        old: Option<SceneId>,
        mut body: SceneBody,
    ) -> Outcome<SceneId> {
        self.last_id += 1;
        let id = SceneId(self.last_id);
        (body.id, body.component) = (id, ComponentId(self.last_id));
        body.component_name = format!("component_{}", self.last_id);
        let mut update = SceneUpdate::new(self.time() + self.lab.step);
        if body.kind == SceneBodyKind::Kinematic {
            update
                .kinematic_poses
                .push(KinematicPose::new(id, body.pose));
        }
        update.removed.extend(old);
        update.added.push(body);
        self.lab.solver.update_scene(&update)?;
        Ok(id)
    }

    /// Steps, and reads the body as a host does.
    fn step(&mut self, body: BodyHandle) -> Outcome {
        self.steps += 1;
        self.lab.solver.step(&StepInfo::new(self.time()))?;
        self.lab.solver.unchecked().body_state(body);
        Ok(())
    }
}
