//! A world: its state, and the order in which a tick's stages change it.

use std::{mem::replace, sync::Arc};

use ubot_physics_api::{
    BodyHandle,
    ext::{ModelDesc, ModelState},
};

use super::{
    broad_phase::{BroadPhase, find_pairs, follow_bullets},
    ccd::sweep_fast_bodies,
    characters::{
        Characters, Walking, add_character, move_characters, place_character, predict_characters,
    },
    contacts::update_contacts,
    integrate::integrate,
    islands::Islands,
    kinematics::move_kinematics,
    narrow_phase::NarrowPhase,
    reach::find_bodies_within_reach,
    sleep::{Sleep, sleep_islands},
    solve::{Solvers, advance_scalar_islands, solve_wide_islands},
    tick::Tick,
};
use crate::{
    movement::Character,
    parallel::{Pool, Workers},
    solver::wide::Level,
    state::{Body, BodyId, Obstacle, Params, State},
    tuning::MIN_THREADED_BODIES,
};

/// Everything that one solver simulates.
#[derive(Debug)]
pub(crate) struct World {
    params: Params,
    state: State,
    characters: Characters,
    scratch: Scratch,
    workers: Workers,
    /// The widest instruction set that the solver may use.
    level: Level,
}

/// All that a world needs to go back in time.
#[derive(Debug)]
pub(crate) struct Saved {
    state: State,
    characters: Characters,
}

/// Buffers that are kept so that a steady scene allocates nothing. They change no result.
#[derive(Debug, Default)]
struct Scratch {
    broad_phase: BroadPhase,
    narrow_phases: Pool<NarrowPhase>,
    islands: Islands,
    solvers: Solvers,
    sleep: Sleep,
}

impl World {
    fn tick(&mut self, workers: &Workers, is_first: bool) {
        let (state, params, scratch) = (&mut self.state, &self.params, &mut self.scratch);
        let (islands, solvers) = (&mut scratch.islands, &mut scratch.solvers);
        let tick = Tick {
            params,
            workers,
            level: self.level,
            is_first,
        };
        predict_characters(&mut self.characters, state, params);
        let kinematic_travel = move_kinematics(state, params);
        find_pairs(state, &mut scratch.broad_phase, tick);
        update_contacts(
            &mut state.graph,
            &state.bodies,
            &scratch.narrow_phases,
            tick,
        );
        find_bodies_within_reach(state, params, &mut islands.within_reach);
        islands.build(&state.graph, &state.bodies.dynamic, params);
        advance_scalar_islands(islands, &mut state.graph, &mut state.bodies, solvers, tick);
        solve_wide_islands(islands, &mut state.graph, &state.bodies, solvers, tick);
        integrate(state, islands, params, workers);
        sweep_fast_bodies(&mut state.bodies, islands, kinematic_travel, workers);
        follow_bullets(&mut state.bodies.dynamic, &mut scratch.broad_phase);
        sleep_islands(state, params, &mut scratch.sleep);
        move_characters(&mut self.characters, state, params);
    }

    /// Runs one step. `before_tick` sets the motion of the kinematic bodies, and is given the
    /// seconds of the step that remain after that tick.
    pub(crate) fn step(&mut self, mut before_tick: impl FnMut(&mut State, f64)) {
        self.begin_step();
        for remaining in (0..self.params.ticks).rev() {
            before_tick(&mut self.state, f64::from(remaining) * self.params.tick);
            // In bodies of the wide solver. One in free flight costs less, and a scalar one more.
            let Islands {
                touching, scalar, ..
            } = &self.scratch.islands;
            let work = touching.len() + 16 * scalar.len() + self.state.graph.awake.len() / 8;
            let is_first = remaining + 1 == self.params.ticks;
            if work < MIN_THREADED_BODIES {
                self.tick(&Workers::default(), is_first);
            } else {
                let workers = self.workers.clone();
                workers.install(|| self.tick(&workers, is_first));
            }
        }
    }

    fn begin_step(&mut self) {
        let (state, mut any_diverged) = (&mut self.state, false);
        state.steps += 1;
        state.removed.clear();
        state.graph.tidy(&state.bodies.dynamic);
        for &index in &state.graph.awake {
            let body = &mut state.bodies.dynamic[index];
            body.begin_step(state.steps);
            any_diverged |= body.load().is_some() && body.has_diverged(&self.params);
        }
        if any_diverged {
            state.quarantine_diverged_bodies(&self.params);
        }
    }

    pub(crate) fn new(params: Params, workers: Workers) -> Self {
        Self {
            params,
            state: State::default(),
            characters: Characters::new(),
            scratch: Scratch::default(),
            workers,
            level: Level::new(),
        }
    }

    #[inline]
    pub(crate) fn params(&self) -> &Params {
        &self.params
    }

    #[inline]
    pub(crate) fn state(&self) -> &State {
        &self.state
    }

    #[inline]
    pub(crate) fn state_mut(&mut self) -> &mut State {
        &mut self.state
    }

    pub(crate) fn add_body(&mut self, body: Body) -> u32 {
        self.state.add_body(body, &self.params)
    }

    pub(crate) fn add_model(&mut self, desc: &ModelDesc, links: Vec<Body>) -> Arc<[u32]> {
        self.state.add_model(desc, links, &self.params)
    }

    pub(crate) fn set_model_state(&mut self, root: u32, state: &ModelState) {
        self.state.set_model_state(root, state, &self.params);
    }

    /// With the last body, the scratch buffers are freed too.
    pub(crate) fn remove_body(&mut self, index: u32) {
        self.state.remove_body(index);
        if self.state.bodies.dynamic.len() == 0 {
            self.scratch = Scratch::default();
        }
    }

    pub(crate) fn quarantine_if_diverged(&mut self, index: u32) {
        self.state.quarantine_if_diverged(index, &self.params);
    }

    /// Adds a character, and returns the handle that `handle_of` makes from its slot.
    pub(crate) fn add_character(
        &mut self,
        character: Character,
        obstacle: Obstacle,
        handle_of: fn(u32) -> BodyHandle,
    ) -> BodyHandle {
        add_character(
            &mut self.characters,
            &mut self.state,
            character,
            obstacle,
            handle_of,
        )
    }

    pub(crate) fn remove_character(&mut self, slot: u32) {
        self.characters.remove(&slot);
        self.state.remove_obstacle(BodyId::Kinematic(slot));
    }

    /// Moves a character's kinematic body to where the character has been teleported.
    pub(crate) fn follow_teleport(&mut self, slot: u32) {
        let pose = self.characters[&slot].character.pose();
        place_character(&mut self.state, &self.params, slot, pose, true);
    }

    pub(crate) fn character(&self, slot: u32) -> Option<&Walking> {
        self.characters.get(&slot)
    }

    pub(crate) fn character_mut(&mut self, slot: u32) -> Option<&mut Walking> {
        self.characters.get_mut(&slot)
    }

    pub(crate) fn save(&self) -> Saved {
        Saved {
            state: self.state.clone(),
            characters: self.characters.clone(),
        }
    }

    /// Goes back to `saved`, which must hold the same bodies. The scene is not rewound: a kinematic
    /// body that has moved since is teleported to where it is now.
    pub(crate) fn restore(&mut self, saved: &Saved) {
        let present = replace(&mut self.state, saved.state.clone());
        self.characters.clone_from(&saved.characters);
        for (slot, now) in present.bodies.kinematics.iter() {
            let then = &saved.state.bodies.kinematics[slot];
            if !self.characters.contains_key(&slot)
                && (then.start, then.pose) != (now.start, now.pose)
            {
                self.state
                    .set_kinematic_motion(slot, now.pose, now.pose, then.pose != now.pose);
            }
        }
    }

    /// Narrows the solver's vectors, to show that their width changes nothing.
    #[cfg(test)]
    pub(crate) fn limit_lanes(&mut self, level: Level) {
        self.level = level;
    }
}
