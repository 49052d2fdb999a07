//! Forms that tell the same changes of the scene in other updates.

use std::collections::{BTreeMap, BTreeSet};

use ubot_physics_api::{
    KinematicPose, KinematicTracker, SceneBody, SceneId, SceneReport, SceneUpdate, Solver, StepInfo,
};

use super::layer::{Answer, Form};

/// The most updates into which one is split. Each has to repeat every kinematic pose.
const MOST_PARTS: usize = 64;

/// Every scene body that has been added, with its place in the order of addition.
type Known = BTreeMap<SceneId, (usize, SceneBody)>;

/// Sends each update as one or more others.
pub(crate) struct Regrouped {
    regroup: fn(SceneUpdate, &Known) -> Vec<SceneUpdate>,
    known: Known,
    additions: usize,
}

impl Regrouped {
    fn new(regroup: fn(SceneUpdate, &Known) -> Vec<SceneUpdate>) -> Self {
        Self {
            regroup,
            known: Known::new(),
            additions: 0,
        }
    }

    pub(crate) fn removals_first() -> Self {
        Self::new(|mut update, _| {
            if update.removed.is_empty() || update.added.is_empty() {
                return vec![update];
            }
            let removals = part(&update, 0, 0);
            update.removed.clear();
            vec![removals, update]
        })
    }

    pub(crate) fn few_additions() -> Self {
        Self::new(|update, _| {
            let count = update.added.len().max(1);
            let size = count.div_ceil(MOST_PARTS);
            let starts = (0..count).step_by(size);
            starts
                .map(|start| part(&update, start, start + size))
                .collect()
        })
    }

    pub(crate) fn poses_in_order() -> Self {
        Self::new(|mut update, known| {
            let place = |new: &KinematicPose| known.get(&new.id).map(|(place, _)| *place);
            update.kinematic_poses.sort_by_key(place);
            vec![update]
        })
    }

    pub(crate) fn teleport_as_addition() -> Self {
        Self::new(|mut update, known| {
            for new in update.kinematic_poses.iter_mut().filter(|it| it.teleported) {
                new.teleported = false;
                let is_new = update.added.iter().any(|body| body.id == new.id);
                if let Some((_, body)) = known.get(&new.id).filter(|_| !is_new) {
                    update.removed.push(new.id);
                    update.added.push(body.clone().with_pose(new.pose));
                }
            }
            vec![update]
        })
    }
}

/// The update with only the additions `start..end`. The first part has the removals.
fn part(update: &SceneUpdate, start: usize, end: usize) -> SceneUpdate {
    let end = end.min(update.added.len());
    let later: BTreeSet<_> = update.added[end..].iter().map(|body| body.id).collect();
    let mut part = SceneUpdate::new(update.sim_time).with_added(&update.added[start..end]);
    if start == 0 {
        part.removed.clone_from(&update.removed);
    }
    let poses = update.kinematic_poses.iter();
    part.kinematic_poses = poses
        .filter(|new| !later.contains(&new.id))
        .copied()
        .collect();
    part
}

impl Form for Regrouped {
    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        update: SceneUpdate,
    ) -> Answer<SceneReport> {
        for body in &update.added {
            self.additions += 1;
            self.known.insert(body.id, (self.additions, body.clone()));
        }
        let mut report = SceneReport::default();
        for part in (self.regroup)(update, &self.known) {
            let of_the_part = solver.update_scene(&part)?;
            report.skipped.extend(of_the_part.skipped);
            report.approximated.extend(of_the_part.approximated);
        }
        Ok(report)
    }
}

/// Interpolates the kinematic poses itself, and sends those of each step's end before the step.
pub(crate) struct PosesEveryStep {
    tracker: KinematicTracker,
    step: f64,
    /// Whether the solver's clock counts steps from 0, whatever the check's does.
    is_steady: bool,
    /// The solver's clock, from the first step on.
    now: Option<f64>,
}

impl PosesEveryStep {
    pub(crate) fn new(step: f64, is_steady: bool) -> Self {
        Self {
            tracker: KinematicTracker::new(step),
            step,
            is_steady,
            now: is_steady.then_some(0.0),
        }
    }
}

impl Form for PosesEveryStep {
    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        mut update: SceneUpdate,
    ) -> Answer<SceneReport> {
        self.tracker.apply(&update);
        if update.added.is_empty() && update.removed.is_empty() {
            return Ok(SceneReport::default());
        }
        update.sim_time = self.now.unwrap_or(update.sim_time);
        let motions = self.tracker.iter();
        update.kinematic_poses = motions
            .map(|(it, ())| KinematicPose::new(it.id, it.end))
            .collect();
        solver.update_scene(&update)
    }

    fn step(&mut self, solver: &mut dyn Solver, end_time: f64) -> Answer<()> {
        self.tracker.step(&StepInfo::new(end_time));
        let end_time = match self.now {
            Some(now) if self.is_steady => now + self.step,
            _ => end_time,
        };
        let start_time = self.now.unwrap_or(f64::MIN).max(end_time - self.step);
        let motions = || self.tracker.iter().map(|(motion, ())| motion);
        if motions().any(|it| it.jumped) {
            let starts =
                motions().map(|it| KinematicPose::new(it.id, it.start).with_teleported(it.jumped));
            solver.update_scene(
                &SceneUpdate::new(start_time).with_kinematic_poses(Vec::from_iter(starts)),
            )?;
        }
        if !self.tracker.is_empty() {
            let ends = motions().map(|it| KinematicPose::new(it.id, it.end));
            solver.update_scene(
                &SceneUpdate::new(end_time).with_kinematic_poses(Vec::from_iter(ends)),
            )?;
        }
        self.now = Some(end_time);
        solver.step(&StepInfo::new(end_time))
    }
}
