//! Checks that locate a specimen's surface, by touching it in one role.

use super::meeting::Approach;
use super::{Landing, Meeting, Role, Specimen};
use crate::checks::Check;
use crate::contract::{Because, Outcome};
use crate::lab::{Lab, with_measured_cause};
use crate::subject::Subject;

/// The shapes to touch, given [`hollow_for`] the test body.
pub(crate) type Specimens = fn(f64) -> Vec<Specimen>;

/// How wide a hollow has to be for the test body, in metres.
pub(crate) fn hollow_for(lab: &Lab) -> f64 {
    (12.0 * lab.underside).max(3.0)
}

impl Role {
    /// A check that each specimen's surface is where it should be.
    pub(crate) fn check(
        self,
        rule: &str,
        name: &str,
        description: &str,
        specimens: Specimens,
    ) -> Check {
        self.named(rule, name, description, move |subject| {
            let lab = Lab::for_contact(subject)?;
            let (hollow, is_probe) = (hollow_for(&lab), lab.probe.is_some());
            drop(lab);
            let suits = |specimen: &Specimen| !(is_probe && specimen.needs_the_ball);
            let mut specimens = specimens(hollow).into_iter().filter(suits);
            specimens.try_for_each(|specimen| {
                let outcome = self.touch(subject, &specimen).map(drop);
                match specimen.conclusion {
                    Some(cause) => with_measured_cause(outcome, cause),
                    None => outcome,
                }
            })
        })
    }

    /// Judges the specimen, and returns how far outside its place the surface was found. Returns
    /// `None` for a refusal that is allowed.
    pub(super) fn touch(self, subject: &Subject, specimen: &Specimen) -> Outcome<Option<f64>> {
        if let Self::Scene(kind) = self {
            let mut landing = Landing::run(subject, kind, specimen)?;
            return match landing.judge(subject, specimen) {
                Err(_) if specimen.may_be_reported && landing.is_reported() => Ok(None),
                outcome => outcome.map(Some),
            };
        }
        let Some(meeting) = Meeting::run(subject, self, specimen, &Specimen::ball())? else {
            return Ok(None);
        };
        let outcome = meeting.expect_touch(specimen.may_shrink_by);
        let mut error = meeting.gap;
        // Bodies that start inside each other do not show by how much, so start further off.
        if outcome.is_err() && error > Approach::FALL.gap / 2.0 {
            drop(meeting);
            let from_afar = Approach::FALL.with_gap(1.6);
            let again =
                Meeting::approaching(subject, self, specimen, &Specimen::ball(), from_afar)?;
            error = again.map_or(error, |meeting| meeting.gap);
        }
        outcome
            .or_because(specimen.cause(error))
            .map(|()| Some(error))
    }
}
