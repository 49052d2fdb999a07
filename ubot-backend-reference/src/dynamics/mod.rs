//! The engine: a world of rigid bodies, and the stages of one tick.
//!
//! Each stage has a file of its name. Poses are `f64` throughout (UNIT-7); only the contact solver
//! works in `f32`, on velocities and on distances between neighbours.

mod body;
mod contact;
mod edits;
mod forecast;
mod layer;
mod manifolds;
mod mass;
mod obstacle;
mod partition;
mod prefetch;
mod rotation;
mod solver;
mod workers;

mod find_pairs;
mod move_bodies;
mod move_characters;
mod move_kinematics;
mod sleep_quiet_islands;
mod solve_islands;
mod sweep_fast_bodies;
mod update_contacts;

use std::sync::Mutex;

use ubot_physics_api::DVec3;

pub(crate) use body::{Activity, Body, Load};
pub(crate) use contact::{Key, Links};
pub(crate) use layer::{Layer, Layers};
pub(crate) use mass::Mass;
pub(crate) use obstacle::Obstacle;
pub(crate) use workers::Workers;

use crate::{
    ReferenceOptions,
    collision::Bounds,
    tuning::{MAX_SUBSTEP, MAX_TICK},
};

impl World {
    /// Moves the world on by one tick.
    pub(crate) fn advance(&mut self) {
        self.on_threads(|world| {
            world.steer_characters();
            world.move_kinematics();
            world.find_pairs();
            world.update_contacts();
            world.solve_islands();
            world.move_bodies();
            world.sweep_fast_bodies();
            world.sleep_quiet_islands();
            world.move_characters();
        });
    }
}

/// Everything that one solver simulates.
#[derive(Debug)]
pub(crate) struct World {
    pub(crate) physics: Physics,
    pub(crate) layers: Layers,
    /// By body: its neighbours and contacts. They stand apart from the bodies, so that a thread
    /// can change one body's links while it reads any body.
    pub(crate) links: Vec<Links>,
    pub(crate) characters: move_characters::Characters,
    /// The bodies that the stages work on. Each tick sorts them first.
    awake: Vec<u32>,
    /// The kinematic bodies that move in this tick.
    steered: Vec<u32>,
    /// The greatest travel among them, in metres.
    fastest_kinematic: f64,
    /// The steps begun so far.
    pub(crate) steps: u64,
    workers: Workers,
    // What the stages keep from tick to tick, so that a steady scene allocates nothing.
    new_rooms: Mutex<Vec<(u32, Bounds)>>,
    roamers: Vec<u32>,
    narrow_phases: workers::Spares<update_contacts::NarrowPhase>,
    islands: solve_islands::Islands,
    sleep: sleep_quiet_islands::Sleep,
}

/// What stays the same for the life of a world.
#[derive(Clone, Debug)]
pub(crate) struct Physics {
    /// In m/s².
    pub(crate) gravity: DVec3,
    pub(crate) options: ReferenceOptions,
    /// The number of ticks in a step.
    pub(crate) ticks: u32,
    /// The length of a tick, in seconds.
    pub(crate) tick: f64,
    /// The number of substeps in a tick.
    substeps: u32,
}

impl Physics {
    pub(crate) fn new(gravity: DVec3, options: ReferenceOptions) -> Self {
        // A step given as 0.01667 is one tick, not two.
        let parts = |whole: f64, longest: f64| (0.999 * whole / longest).ceil() as u32;
        let ticks = parts(options.step_seconds, MAX_TICK);
        let tick = options.step_seconds / f64::from(ticks);
        Self {
            gravity,
            ticks,
            tick,
            substeps: options.substeps.unwrap_or(parts(tick, MAX_SUBSTEP)),
            options,
        }
    }
}

impl World {
    pub(crate) fn new(physics: Physics, workers: Workers) -> Self {
        Self {
            physics,
            layers: Layers::default(),
            links: Vec::new(),
            characters: move_characters::Characters::new(),
            awake: Vec::new(),
            steered: Vec::new(),
            fastest_kinematic: 0.0,
            steps: 0,
            workers,
            new_rooms: Mutex::default(),
            roamers: Vec::new(),
            narrow_phases: workers::Spares::default(),
            islands: solve_islands::Islands::default(),
            sleep: sleep_quiet_islands::Sleep::default(),
        }
    }

    /// Runs one step. `steer` is called before each tick, with the seconds of the step that remain
    /// after that tick, to say where the kinematic bodies go.
    pub(crate) fn step(&mut self, mut steer: impl FnMut(&mut Self, f64)) {
        self.steps += 1;
        let mut any_wild = false;
        for &index in &self.awake {
            let body = &mut self.layers.bodies[index];
            body.begin_step(self.steps);
            any_wild |= body.load().is_some() && body.is_wild(&self.physics);
        }
        if any_wild {
            self.quarantine_wild_bodies();
        }
        for remaining in (0..self.physics.ticks).rev() {
            steer(self, f64::from(remaining) * self.physics.tick);
            self.advance();
        }
    }
}
