//! Runs the experiments on failed checks, within a budget of time.

use std::time::{Duration, Instant};

use super::session::Session;
use crate::report::Experimenter;
use crate::subject::{Experiment, Trial};

/// The time for all the experiments of a run, unless its checks took longer.
const LEAST_BUDGET: Duration = Duration::from_secs(20);

pub(super) struct Experiments<'a> {
    session: &'a Session,
    deadline: Instant,
    /// For one experiment, so that a hang in it leaves time for others.
    time_limit: Duration,
}

impl<'a> Experiments<'a> {
    /// Returns `None` in process, where a crash or a hang in an experiment would cost the verdict.
    /// The budget grows with `run_time`, so that a slow engine or machine gets the same causes.
    pub(super) fn begin(session: &'a Session, run_time: Duration) -> Option<Self> {
        let budget = run_time.max(LEAST_BUDGET);
        (!session.is_in_process()).then(|| Self {
            session,
            deadline: Instant::now() + budget,
            time_limit: budget / 2,
        })
    }
}

impl Experimenter for Experiments<'_> {
    fn run(&self, check: &str, experiment: Experiment) -> Option<Trial> {
        // A leak check has measured its own cause, and an experiment's records would grow like a leak.
        if check.starts_with("resources::") {
            return None;
        }
        let remaining = self.deadline.checked_duration_since(Instant::now())?;
        self.session
            .run_experiment(check, experiment, remaining.min(self.time_limit))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use ubot_backend_reference::ReferenceFactory;
    use ubot_physics_api::WorldDesc;

    use super::*;
    use crate::checks::{self, Check};
    use crate::subject::{Restatement, Subject};

    /// Between them, these give every restatement something to change.
    const CHECKS: &[&str] = &[
        "calls::extreme_bodies_break_nothing",
        "units::bodies_accelerate_by_the_worlds_gravity",
        "units::body_starts_with_its_hand_over_velocities",
        "units::velocity_is_of_the_origin",
        "units::spin_about_a_given_principal_axis_is_steady",
        "shapes::hull_is_where_its_points_are::static",
        "shapes::capsule_stands_on_its_z_axis::static",
        "shapes::shape_collides_at_its_local_pose::own_on_static",
        "shapes::every_shape_of_a_body_collides::kinematic",
        "shapes::mesh_keeps_its_hollows::static",
        "calls::extreme_scene_bodies_break_nothing::static",
        "scene::removed_comes_before_added::kinematic",
        "scene::ids_are_opaque_64_bit_values::static",
        "scene::unsupported_body_does_not_fail_the_update",
        "scene::id_comes_back_later::static",
        "scene::teleported_body_does_not_sweep",
        "scene::wall_pushes_among_other_changes",
        "scene::turning_bar_pushes_a_ball",
        "scene::poses_are_followed_on_a_late_clock",
    ];

    fn trial(check: &Check, restatement: Option<Restatement>) -> Trial {
        let backend = Arc::new(ReferenceFactory::default());
        let subject = Subject::new(backend, WorldDesc::default(), None, Arc::default());
        let experiment = Experiment {
            solver: None,
            restatement,
        };
        subject.experiment(experiment, || check.run(&subject))
    }

    /// A restatement that changed the physics would hide a cure, or invent one.
    #[test]
    fn the_reference_passes_in_every_restated_scene() {
        let mut untried = Restatement::ALL.to_vec();
        let catalogue = checks::catalogue();
        for name in CHECKS {
            let check = catalogue
                .iter()
                .find(|it| it.name.starts_with(name))
                .expect(name);
            let survey = trial(check, None).survey;
            for restatement in Restatement::ALL.iter().filter(|it| survey.suits(**it)) {
                untried.retain(|it| it != restatement);
                let outcome = trial(check, Some(*restatement)).outcome;
                assert_eq!(outcome, Ok(()), "{name}, {restatement:?}");
            }
        }
        assert_eq!(untried, []);
    }
}
