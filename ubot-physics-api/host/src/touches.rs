//! Turns each step's contacts into the touches of a frame (HOST-19).

use std::collections::{BTreeMap, BTreeSet};

use ubot_physics_api::{ComponentId, DVec3};

use crate::{ComponentContact, Touch};

/// The touches of one solver's watched components.
#[derive(Clone, Debug, Default)]
pub(crate) struct TouchLog {
    /// Those that ended in this frame, in order of ending.
    ended: Vec<Touch>,
    /// By the watched component and what it touches.
    ongoing: BTreeMap<[ComponentId; 2], Ongoing>,
}

#[derive(Clone, Debug)]
struct Ongoing {
    touch: Touch,
    seen_in_step: bool,
}

impl TouchLog {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Touch> {
        self.ended
            .iter()
            .chain(self.ongoing.values().map(|ongoing| &ongoing.touch))
    }

    pub(crate) fn begin_frame(&mut self) {
        self.ended.clear();
        for Ongoing { touch, .. } in self.ongoing.values_mut() {
            touch.began = None;
            touch.max_force_in_frame = touch.max_force_in_frame.and(Some(0.0));
        }
    }

    /// Records one pair's contact points in the step that ended at `time`.
    pub(crate) fn record_pair(&mut self, points: &[ComponentContact], time: f64) {
        // A backend may list a pair that is merely near. Where it reports forces, they tell which.
        let Some(first) = points.iter().find(|point| point.force != Some(DVec3::ZERO)) else {
            return;
        };
        let total: Option<DVec3> = points.iter().map(|point| point.force).sum();
        let force = total.map(DVec3::length);
        let entry = self.ongoing.entry([first.component, first.other]);
        let ongoing = entry.or_insert(Ongoing {
            touch: Touch {
                component: first.component,
                other: first.other,
                began: Some(time),
                ended: None,
                max_force: force,
                max_force_in_frame: force,
            },
            seen_in_step: true,
        });
        ongoing.seen_in_step = true;
        let touch = &mut ongoing.touch;
        for max in [&mut touch.max_force, &mut touch.max_force_in_frame] {
            if force > *max {
                *max = force;
            }
        }
    }

    /// Ends each touch for which nothing was recorded since the last call.
    pub(crate) fn end_step(&mut self, time: f64) {
        self.ongoing.retain(|_, ongoing| {
            let goes_on = std::mem::take(&mut ongoing.seen_in_step);
            if !goes_on {
                ongoing.touch.ended = Some(time);
                self.ended.push(ongoing.touch);
            }
            goes_on
        });
    }

    /// Forgets the touches of the components that are not in `watched`.
    pub(crate) fn retain(&mut self, watched: &BTreeSet<ComponentId>) {
        self.ended
            .retain(|touch| watched.contains(&touch.component));
        self.ongoing
            .retain(|[component, _], _| watched.contains(component));
    }
}
