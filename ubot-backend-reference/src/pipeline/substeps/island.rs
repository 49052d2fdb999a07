//! Advances one island through a tick.
//!
//! A substep is shortened so that no constrained body rotates far in it, and so that it ends at
//! the time of impact of a fast body. Both are bounded, and past the bounds the speculative
//! contacts still keep the bodies apart.

use std::mem::take;

use super::{
    Member, correction::correct_positions, detection::detect, drift, energy, kick,
    member::position, restitution, system::System, warm_start,
};
use crate::{
    pipeline::{narrow_phase::NarrowPhase, span::Span},
    state::{Bodies, BodyId, Params},
    tuning::{IMPACT_BUDGET, MAX_SUBSTEP_ANGLE, MAX_TICK, SUBSTEP_BUDGET},
};

/// The buffers for one island at a time.
#[derive(Debug, Default)]
pub(in crate::pipeline) struct IslandStepper {
    narrow_phase: NarrowPhase,
    system: System,
}

impl IslandStepper {
    /// Reads only the scene and the filter from `world`: the island's bodies are in `members`.
    pub(in crate::pipeline) fn advance(
        &mut self,
        members: &mut [Member],
        world: &Bodies,
        params: &Params,
    ) {
        let system = &mut self.system;
        system.dofs.find_models(members);
        let shortest =
            (MAX_TICK * members.len() as f64 / SUBSTEP_BUDGET).min(params.scalar_substep);
        let budget = (IMPACT_BUDGET / members.len()).max(2);
        let (mut impacts_left, mut cuts_left) = (budget, 2 * budget);
        // The time within the tick, and the length of the substep whose closing kick is due.
        let (mut time, mut to_close) = (0.0, 0.0);
        let mut energy_bound = None;
        loop {
            let remaining = params.tick - time;
            let longest = |members: &[Member]| {
                if remaining <= 0.0 {
                    return shortest;
                }
                let limit = rotation_limit(members, world, params).max(shortest);
                even_share(remaining, limit.min(params.scalar_substep))
            };
            let span = Span::substep(params, time, longest(members));
            detect(members, world, params, span, &mut self.narrow_phase);
            system.build(members, world, params, span);

            // Without cuts, a bounce comes at the start of the substep that it falls in.
            let horizon = if cuts_left == 0 { span.seconds } else { 0.0 };
            let follows_substep = to_close > 0.0;
            if follows_substep {
                let seconds = take(&mut to_close);
                kick::close(system, members, params, seconds);
                if energy_bound
                    .is_some_and(|bound| energy::limit(members, bound, params.gravity, seconds))
                {
                    // The equations hold terms of the old velocities.
                    continue;
                }
            }
            let mut has_kicked = follows_substep;
            if (impacts_left > 0 || follows_substep)
                && system.points.iter().any(|point| point.has_arrived(horizon))
            {
                let is_struck = system.points.iter().any(|point| point.is_struck(horizon));
                kick::compress(system, members, params, horizon);
                if is_struck {
                    // The bodies now follow other paths, which need their own contacts.
                    restitution::bounce(system, members, params, horizon);
                    impacts_left = impacts_left.saturating_sub(1);
                    continue;
                }
                system.update_velocities(members);
                has_kicked = true;
            }
            if remaining <= 0.0 {
                return;
            }

            let mut seconds = span.seconds;
            if has_kicked {
                seconds = seconds.min(longest(members));
            }
            if cuts_left > 0
                && let Some(impact) = restitution::time_of_impact(system, members, seconds)
            {
                (seconds, cuts_left) = (impact, cuts_left - 1);
            }
            correct_positions(system, members, seconds);
            kick::solve_opening(system, members, params, seconds);
            if drift::is_in_equilibrium(system, members, seconds) {
                warm_start::add_to_totals(system, members, 2.0 * remaining / seconds);
                return warm_start::store(system, members, params, 0.5 * seconds);
            }
            while seconds > shortest && drift::outruns_detection(members, params, seconds) {
                seconds = shortest.max(0.5 * seconds);
                kick::solve_opening(system, members, params, seconds);
            }
            energy_bound = energy::before_unstable_substep(members, seconds);
            drift::drift(system, members, params, seconds);
            to_close = seconds;
            time = if seconds >= remaining {
                params.tick
            } else {
                time + seconds
            };
        }
    }
}

/// The longest substep in which no constrained body rotates by more than the limit, in seconds.
fn rotation_limit(members: &[Member], world: &Bodies, params: &Params) -> f64 {
    let mut fastest = 0.0_f64;
    for member in members {
        if member.body.link.is_some() || member.cache.has_joints() {
            fastest = fastest.max(member.body.angular_velocity.length());
        }
        let joined = member
            .cache
            .constraints
            .iter()
            .filter_map(|constraint| constraint.desc.other);
        for other in joined.filter_map(|other| position(members, other.0)) {
            fastest = fastest.max(members[other].body.angular_velocity.length());
        }
        for manifold in &member.cache.manifolds {
            let other = match manifold.other {
                BodyId::Dynamic(slot) => {
                    position(members, slot).map_or(0.0, |other| members[other].body.turn_rate())
                }
                BodyId::Kinematic(slot) => world.kinematics[slot].turn().length() / params.tick,
                BodyId::Static(_) => 0.0,
            };
            fastest = fastest.max(member.body.turn_rate()).max(other);
        }
    }
    MAX_SUBSTEP_ANGLE / fastest
}

/// Divides `whole` into the fewest equal parts of at most about `longest`, and returns one.
fn even_share(whole: f64, longest: f64) -> f64 {
    whole / (0.999 * whole / longest).ceil()
}
