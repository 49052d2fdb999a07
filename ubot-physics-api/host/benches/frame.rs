//! What the host adds to a frame: `cargo bench -p ubot-physics-host`.
//!
//! The things compared take short turns, and each figure is the median over the turns, so that
//! the ratios hold on a machine whose speed drifts.

use std::{error::Error, hint::black_box, time::Instant};

use ubot_physics_api::{ext::*, *};
use ubot_physics_host::*;

const STEP: f64 = 1.0 / 64.0;
const TURNS: usize = 101;

/// A backend that does as little as one can, so that the host's share stands out.
#[derive(Default)]
struct Drift(Vec<BodyState>);

impl BackendFactory for Drift {
    fn name(&self) -> &str {
        "drift"
    }

    fn contract_version(&self) -> ContractVersion {
        ContractVersion::V0_1
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::NONE
            .with_static_scene_geometry()
            .with_kinematic_foreign_bodies()
    }

    fn ext_offered(&self) -> Extensions {
        Extensions::NONE.with_body_inputs()
    }

    fn create_solver(&self, _: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        Ok(Box::new(Self::default()))
    }
}

impl Solver for Drift {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        let handle = BodyHandle(self.0.len().try_into()?);
        self.0.push(desc.initial_state());
        Ok(handle)
    }

    fn remove_body(&mut self, _: BodyHandle) -> Result<(), BackendError> {
        Ok(())
    }

    fn step_seconds(&self) -> f64 {
        STEP
    }

    fn step(&mut self, _: &StepInfo) -> Result<(), BackendError> {
        for body in &mut self.0 {
            body.pose.position += body.linear_velocity * STEP;
        }
        Ok(())
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        self.0.get(handle.0 as usize).cloned()
    }

    fn ext_body_inputs(&mut self) -> Option<&mut dyn BodyInputs> {
        Some(self)
    }
}

impl BodyInputs for Drift {
    /// Stores the force where the step reads it, so that it costs a write to the body.
    fn set_wrench(&mut self, body: BodyHandle, wrench: Wrench) -> Result<(), BackendError> {
        self.0[body.0 as usize].linear_velocity = wrench.force;
        Ok(())
    }

    fn set_body_state(&mut self, body: BodyHandle, state: &BodyState) -> Result<(), BackendError> {
        self.0[body.0 as usize].clone_from(state);
        Ok(())
    }
}

type Frame = Box<dyn FnMut(f64)>;

/// Returns the world and its bound components.
fn populate(bound: u32, statics: u32) -> Result<(World, Vec<ComponentId>), Box<dyn Error>> {
    let registry = Registry::new();
    registry.register("bench", Drift::default())?;
    let mut world = World::with_registry(WorldDesc::default(), &registry)?;
    let actor = world.add_actor("all");
    let mut bodies = Vec::new();
    for number in 0..bound + statics {
        let mobility = if number < bound {
            Mobility::Movable
        } else {
            Mobility::Static
        };
        let desc = ComponentDesc::new("part", mobility)
            .with_translation_cm(f64::from(number) * DVec3::Y)
            .with_linear_velocity(DVec3::X)
            .with_collision(CollisionSetup::sphere(50.0));
        let id = world.add_component(actor, desc)?;
        if number < bound {
            world.bind("drift", [id])?;
            bodies.push(id);
        }
    }
    Ok((world, bodies))
}

fn world_of(bound: u32, statics: u32) -> Result<Frame, Box<dyn Error>> {
    let (mut world, _) = populate(bound, statics)?;
    Ok(Box::new(move |time| {
        world.advance_to(time).expect("times rise")
    }))
}

/// The same, with a wrench set on every body before every frame.
fn pushed_world_of(bound: u32) -> Result<Frame, Box<dyn Error>> {
    let (mut world, bodies) = populate(bound, 0)?;
    Ok(Box::new(move |time| {
        for &id in &bodies {
            let wrench = black_box(Wrench::new(DVec3::X, DVec3::Z));
            world.set_wrench(id, wrench).expect("it is legal");
        }
        world.advance_to(time).expect("times rise")
    }))
}

/// The same solver with no host: a step, and a read of each state.
fn solver_of(bodies: u32) -> Frame {
    let state = BodyState::default().with_linear_velocity(DVec3::X);
    let mut solver: Box<dyn Solver> = Box::new(Drift(vec![state; bodies as usize]));
    Box::new(move |time| {
        let solver = black_box(&mut solver);
        solver.step(&StepInfo::new(time)).expect("it never fails");
        for handle in (0..bodies).map(BodyHandle) {
            black_box(&solver.body_state(handle));
        }
    })
}

/// A tracker whose bodies all move and turn in every step.
fn tracker_of(bodies: u64) -> Frame {
    let mut tracker = KinematicTracker::new(STEP);
    let mut update = SceneUpdate::new(0.0);
    for id in (0..bodies).map(SceneId) {
        tracker.insert(id, Pose::IDENTITY, 0.0, ());
        update
            .kinematic_poses
            .push(KinematicPose::new(id, Pose::IDENTITY));
    }
    Box::new(move |time| {
        let pose = Pose::new(time * DVec3::X, DQuat::from_rotation_z(time));
        update.sim_time = time;
        update
            .kinematic_poses
            .iter_mut()
            .for_each(|moved| moved.pose = pose);
        tracker.set_poses(&update);
        tracker.step(&StepInfo::new(time));
        black_box(&tracker);
    })
}

/// The median nanoseconds per frame of each.
fn race<const N: usize>(mut frames: [Frame; N], frames_per_turn: usize) -> [f64; N] {
    let mut samples = [[0.0; TURNS]; N];
    for turn in 0..TURNS {
        for (frame, samples) in frames.iter_mut().zip(&mut samples) {
            let start = Instant::now();
            for number in turn * frames_per_turn..(turn + 1) * frames_per_turn {
                frame(number as f64 * STEP);
            }
            samples[turn] = start.elapsed().as_secs_f64() * 1e9 / frames_per_turn as f64;
        }
    }
    samples.map(|mut samples| {
        samples.sort_by(f64::total_cmp);
        samples[TURNS / 2]
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    for bodies in [100, 1000, 10_000, 100_000] {
        let frames = [
            world_of(bodies, 0)?,
            solver_of(bodies),
            pushed_world_of(bodies)?,
        ];
        let [hosted, bare, pushed] = race(frames, (200_000 / bodies) as usize);
        let [added, bare, wrench] =
            [hosted - bare, bare, pushed - hosted].map(|frame| frame / f64::from(bodies));
        println!(
            "{bodies:>6} bound bodies: the host adds {added:.0} ns per body to {bare:.0} ns, \
             and a wrench {wrench:.0} ns"
        );
    }
    let [few, many] = race([world_of(10, 100)?, world_of(10, 100_000)?], 5000);
    println!(
        "10 bound bodies among 100 static components: {few:.0} ns per frame; \
         among 100,000: {many:.0} ns ({:.2} times)",
        many / few
    );
    let [tracked] = race([tracker_of(1000)], 50);
    println!(
        "KinematicTracker: {:.1} ns per moving and turning body and step",
        tracked / 1000.0
    );
    Ok(())
}
