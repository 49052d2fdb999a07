//! Makes the extensions' calls, and judges what they return.

use std::collections::{BTreeMap, BTreeSet};

use ubot_physics_api::ext::{BodyRef, Ray, Snapshot, Wrench};
use ubot_physics_api::{BodyHandle, BodyState, DVec3};

use super::Player;
use super::constraints::Mechanisms;
use crate::checks::sequences::model::Saved;
use crate::checks::sequences::sequence::{Body, BodyShape, FloorId, Triple};
use crate::checks::sequences::shapes::{BODY_RADIUS, BODY_SIZE, scene_id};
use crate::contract::{Failure, Outcome};
use crate::lab::tolerance::rounding;
use crate::subject::body_name;

/// How far above a body's origin a ray starts, in metres.
const RAY_HEIGHT: f64 = 1.0;

/// The changes that decide what a reading or a restore has to give.
#[derive(Default)]
pub(super) struct Changes {
    /// Counts the additions and removals of bodies and floors.
    generation: u32,
    /// Whether nothing has changed since the last step, so that rays and contacts have no choice.
    is_settled: bool,
    /// The bodies whose reported state may lag until the next step.
    lagging: BTreeSet<BodyHandle>,
    /// Each with its generation.
    snapshots: BTreeMap<u32, (Snapshot, Saved, Mechanisms, u32)>,
}

impl Changes {
    pub(super) fn note_membership(&mut self) {
        self.generation += 1;
        self.is_settled = false;
    }

    pub(super) fn note_step(&mut self) {
        self.is_settled = true;
        self.lagging.clear();
    }

    pub(super) fn awaits_step(&self, handle: BodyHandle) -> bool {
        self.lagging.contains(&handle)
    }

    pub(super) fn note_lag(&mut self, handles: impl IntoIterator<Item = BodyHandle>) {
        self.lagging.extend(handles);
        self.is_settled = false;
    }
}

impl<'a> Player<'a> {
    /// `None` for a body that was refused, whose calls are skipped.
    fn find(&self, body: u32) -> Option<(BodyHandle, &'a Body)> {
        self.taken
            .get(&body)
            .map(|taken| (taken.handle, taken.body))
    }

    pub(super) fn set_wrench(&mut self, body: u32, force: DVec3) -> Outcome {
        // A probe's mass is unknown, so that any force might throw it far.
        let Some((handle, _)) = self
            .find(body)
            .filter(|(_, it)| it.shape != BodyShape::Probe)
        else {
            return Ok(());
        };
        self.model.set_wrench(body, force);
        self.mechanisms.note_wrench(handle);
        self.solver
            .set_wrench(handle, Wrench::new(force, DVec3::ZERO))
    }

    pub(super) fn set_body_state(&mut self, body: u32, at: Triple, velocity: Triple) -> Outcome {
        let Some((handle, added)) = self.find(body) else {
            return Ok(());
        };
        let moved = Body {
            at,
            velocity,
            spin: [0.0; 3],
            ..added.clone()
        };
        self.model.set_body_state(&moved);
        self.mechanisms.unpin(handle);
        self.changes.note_lag([handle]);
        self.solver.set_body_state(
            handle,
            &BodyState::new(moved.pose(), velocity.into(), DVec3::ZERO),
        )
    }

    pub(super) fn set_pair_collides(
        &mut self,
        body: u32,
        floor: FloorId,
        collides: bool,
    ) -> Outcome {
        let Some((handle, _)) = self.find(body) else {
            return Ok(());
        };
        self.model.set_pair_collides(body, floor, collides);
        self.changes.is_settled = false;
        self.solver
            .set_pair_collides(handle, scene_id(floor).into(), collides)
    }

    pub(super) fn cast_ray(&mut self, body: u32) -> Outcome {
        let Some((handle, added)) = self.find(body) else {
            return Ok(());
        };
        let state = self
            .changes
            .is_settled
            .then(|| self.solver.state(handle))
            .transpose()?;
        let position = state
            .as_ref()
            .map_or(added.at.into(), |state| state.pose.position);
        let ray = Ray::new(
            position + DVec3::Z * RAY_HEIGHT,
            DVec3::NEG_Z,
            3.0 * RAY_HEIGHT,
        );
        // At a long step a body falls out of the range in which input is legal.
        if ray.validate().is_err() {
            return Ok(());
        }
        let hit = self.solver.cast_rays(&[ray], &[])?[0];
        hit.map_or(Ok(()), |hit| self.expect_in_scene("RAY-2", hit.body))?;

        let slack = 0.01 + rounding(position.length(), 1);
        let is_solid = !matches!(
            added.shape,
            BodyShape::Mesh | BodyShape::Empty | BodyShape::Probe
        );
        if state.is_none() || !is_solid || slack > 0.1 {
            return Ok(());
        }
        // However a body is turned, its surface lies between these two distances from its origin.
        let (nearest, farthest) = (
            RAY_HEIGHT - BODY_RADIUS - slack,
            RAY_HEIGHT - BODY_SIZE + slack,
        );
        let observed = match hit {
            Some(hit)
                if hit.distance <= farthest
                    && (hit.body != handle.into() || hit.distance >= nearest) =>
            {
                return Ok(());
            }
            Some(hit) => format!("{} at {:.3} m", body_name(hit.body), hit.distance),
            None => "no hit".to_owned(),
        };
        let scene = format!(
            "A ray is cast down at body {body}, from {RAY_HEIGHT} m above its reported position."
        );
        let expected =
            format!("a hit on it at {nearest:.3} to {farthest:.3} m, or on something nearer");
        Err(Failure::new("RAY-2", scene, expected, observed).into())
    }

    pub(super) fn read_contacts(&mut self) -> Outcome {
        let contacts = self.solver.contacts()?;
        contacts
            .iter()
            .try_for_each(|contact| self.expect_in_scene("EXT-2", contact.other))?;
        for taken in self.live().filter(|_| self.changes.is_settled) {
            let body = taken.body.body;
            let is_listed = contacts
                .iter()
                .any(|it| it.body == taken.handle || it.other == taken.handle.into());
            let (doing, expected, observed) = match (self.model.is_touching(body), is_listed) {
                (Some(true), false) => (
                    "has had time to come to rest on a floor",
                    "a contact of it",
                    "none",
                ),
                (Some(false), true) => ("touches nothing", "no contact of it", "one"),
                _ => continue,
            };
            return Err(Failure::new(
                "CONTACT-1",
                format!("Body {body} {doing}."),
                expected,
                observed,
            )
            .into());
        }
        Ok(())
    }

    /// The monitor knows the own bodies, but not the scene.
    fn expect_in_scene(&self, rule: &str, body: BodyRef) -> Outcome {
        match body {
            BodyRef::Scene(id) if !self.model.has_floor(id) => {
                Err(Failure::new(rule, "", "a body that is in the scene", body_name(body)).into())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn save(&mut self, number: u32) -> Outcome {
        let saved = (
            self.solver.save()?,
            self.model.save(),
            self.mechanisms.clone(),
            self.changes.generation,
        );
        self.changes.snapshots.insert(number, saved);
        Ok(())
    }

    pub(super) fn restore(&mut self, number: u32) -> Outcome {
        let Some((snapshot, saved, mechanisms, generation)) = self.changes.snapshots.get(&number)
        else {
            return Ok(());
        };
        if *generation != self.changes.generation {
            let scene = format!(
                "A body, floor, model or constraint has been added or removed since snapshot {number} was saved."
            );
            return match self.solver.try_restore(snapshot)? {
                Ok(()) => Err(Failure::new(
                    "SNAPSHOT-2",
                    scene,
                    "`restore` returns an error",
                    "it succeeds",
                )
                .into()),
                Err(_) => Ok(()),
            };
        }
        self.solver.restore(snapshot)?;
        self.model.restore(saved);
        self.mechanisms = mechanisms.clone();
        self.suspect_a_restore();
        // A body that was saved before its first step need have no state now.
        let models = self.mechanisms.models.values().filter(|it| it.is_live);
        let links = models.flat_map(|it| it.links.iter().copied());
        let handles = Vec::from_iter(self.live().map(|taken| taken.handle).chain(links));
        self.changes.note_lag(handles);
        Ok(())
    }
}
