//! Random call sequences, which find the faults that show only after calls in a certain order.
//!
//! The `generator` turns a seed into a legal `sequence`. The `player` makes its calls, and the
//! `model` judges what comes back. These two run in a check's own process. `fuzz` shrinks and
//! saves a sequence that fails.

mod generator;
mod legality;
mod model;
mod player;
pub(crate) mod sequence;
mod shapes;
mod specimens;
mod states;
#[cfg(test)]
pub(crate) mod tests;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use self::generator::{Mechanics, Palette, generate, with_extension_calls, with_mechanisms};
use self::sequence::{Call, FloorKind, Sequence};
use crate::checks::Check;
use crate::contract::{Capability, Declared, Outcome, Stop};
use crate::subject::Subject;

/// The seeds that every suite plays, for each theme.
pub(crate) const SUITE_SEEDS: Range<u64> = 0..32;

/// What a sequence is about. Each has a check, so that a waiver for a scene rule can take effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Theme {
    Bodies,
    StaticScene,
    /// With static bodies too, where they are declared.
    KinematicScene,
    // Each of these has the floors that are declared, and the calls of its extension.
    BodyInputs,
    Rays,
    ContactReports,
    PairFilter,
    /// With the calls of the four before it too, where they are offered.
    Snapshots,
    /// Every other sequence of these two has the calls of all offered extensions.
    Models,
    Constraints,
}

impl Theme {
    pub(crate) const ALL: [Self; 10] = [
        Self::Bodies,
        Self::StaticScene,
        Self::KinematicScene,
        Self::BodyInputs,
        Self::Rays,
        Self::ContactReports,
        Self::PairFilter,
        Self::Snapshots,
        Self::Models,
        Self::Constraints,
    ];

    pub(crate) fn check_name(self) -> &'static str {
        match self {
            Self::Bodies => "sequences::bodies",
            Self::StaticScene => "sequences::static_scene",
            Self::KinematicScene => "sequences::kinematic_scene",
            Self::BodyInputs => "sequences::body_inputs",
            Self::Rays => "sequences::rays",
            Self::ContactReports => "sequences::contact_reports",
            Self::PairFilter => "sequences::pair_filter",
            Self::Snapshots => "sequences::snapshots",
            Self::Models => "sequences::models",
            Self::Constraints => "sequences::constraints",
        }
    }

    fn need(self) -> Option<Capability> {
        match self {
            Self::Bodies => None,
            Self::StaticScene => Some(Capability::StaticSceneGeometry),
            Self::KinematicScene => Some(Capability::KinematicForeignBodies),
            Self::BodyInputs => Some(Capability::BodyInputs),
            Self::Rays => Some(Capability::Rays),
            Self::ContactReports => Some(Capability::ContactReports),
            Self::PairFilter => Some(Capability::PairFilter),
            Self::Snapshots => Some(Capability::Snapshots),
            Self::Models => Some(Capability::Models),
            Self::Constraints => Some(Capability::Constraints),
        }
    }

    pub(crate) fn check(self) -> Check {
        let (rule, description) = match self {
            Self::Bodies => (
                "CALL-7",
                "Bodies are added, stepped, read and removed in random legal orders.",
            ),
            Self::StaticScene => (
                "SCENE-1",
                "Static floors come and go under falling and resting bodies, in random legal orders.",
            ),
            Self::KinematicScene => (
                "SCENE-1",
                "Kinematic floors come, go, move and teleport under bodies, in random legal orders.",
            ),
            _ => (
                "EXT-2",
                "The extension's calls are mixed into random legal orders of the core's.",
            ),
        };
        let task = Task::Seeds(self, SUITE_SEEDS);
        let check = Check::new(rule, self.check_name(), description, move |subject| {
            task.run(subject)
        });
        check.needing(self.need().as_slice())
    }

    /// The same seed and declared flags always give the same sequence.
    pub(crate) fn sequence(self, declares: impl Fn(Capability) -> bool, seed: u64) -> Sequence {
        let kinds: &[FloorKind] = match self {
            Self::Bodies => &[],
            Self::StaticScene => &[FloorKind::Static],
            // Forces of any direction can be judged only where nothing lands.
            Self::BodyInputs | Self::Snapshots | Self::Models | Self::Constraints
                if seed.is_multiple_of(3) =>
            {
                &[]
            }
            _ => &[
                FloorKind::Static,
                FloorKind::Kinematic,
                FloorKind::Kinematic,
            ],
        };
        let palette = Palette {
            has_probes: !declares(Capability::RigidBodies),
            floors: kinds
                .iter()
                .copied()
                .filter(|kind| declares(kind.need()))
                .collect(),
        };
        let readings_and_inputs = [
            Capability::BodyInputs,
            Capability::Rays,
            Capability::ContactReports,
            Capability::PairFilter,
            Capability::Snapshots,
        ];
        let mut extensions = match self {
            Self::Bodies | Self::StaticScene | Self::KinematicScene => Vec::new(),
            Self::Models | Self::Constraints if seed.is_multiple_of(2) => Vec::new(),
            Self::Snapshots | Self::Models | Self::Constraints => readings_and_inputs.to_vec(),
            _ => Vec::from_iter(self.need()),
        };
        extensions.retain(|flag| declares(*flag));
        let sequence = with_extension_calls(generate(&palette, seed), &extensions, seed);
        let mechanics = match self {
            Self::Models => Mechanics {
                has_models: true,
                has_constraints: false,
            },
            Self::Constraints => Mechanics {
                has_models: declares(Capability::Models) && seed % 4 < 2,
                has_constraints: true,
            },
            _ => return sequence,
        };
        with_mechanisms(sequence, mechanics, seed)
    }
}

impl Sequence {
    /// The theme of the check that could have made it.
    pub(crate) fn theme(&self) -> Theme {
        let uses = |theme: &Theme| {
            let mut extensions = self.calls.iter().filter_map(Call::extension);
            extensions.any(|flag| Some(flag) == theme.need())
        };
        if let Some(theme) = Theme::ALL.into_iter().rfind(uses) {
            return theme;
        }
        let has = |kind| self.floors().any(|floor| floor.kind == kind);
        match (has(FloorKind::Kinematic), has(FloorKind::Static)) {
            (true, _) => Theme::KinematicScene,
            (false, true) => Theme::StaticScene,
            (false, false) => Theme::Bodies,
        }
    }
}

/// The short run that is part of every suite.
pub(crate) fn checks() -> Vec<Check> {
    Theme::ALL.map(Theme::check).into()
}

/// What the parent asks of a process.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Task {
    Seeds(Theme, Range<u64>),
    Play(Sequence),
}

impl Task {
    pub(crate) fn run(&self, subject: &Subject) -> Outcome {
        match self {
            Self::Seeds(theme, seeds) => play_seeds(subject, *theme, seeds.clone()),
            Self::Play(sequence) => {
                let tally = player::play(subject, sequence)?;
                match tally.taken == 0 && tally.refused > 0 {
                    true => Err(Stop::NotRun("the backend refused every body".to_owned())),
                    false => Ok(()),
                }
            }
        }
    }
}

/// A backend may refuse some worlds, but a pass needs a body that was taken, stepped and read.
fn play_seeds(subject: &Subject, theme: Theme, seeds: Range<u64>) -> Outcome {
    let declared = Declared::of(&*subject.factory());
    if !declared.capabilities.rigid_bodies && subject.probe.is_none() {
        let reason = "the backend does not declare `rigid_bodies`, and no probe is given";
        return Err(Stop::NotRun(reason.to_owned()));
    }
    let mut outcome = Err(Stop::NotRun("no body was stepped and read".to_owned()));
    for seed in seeds {
        match player::play(
            subject,
            &theme.sequence(|flag| flag.is_declared(declared), seed),
        ) {
            Ok(tally) if tally.states > 0 => outcome = Ok(()),
            Ok(_) => {}
            Err(Stop::NotRun(reason)) => outcome = outcome.or(Err(Stop::NotRun(reason))),
            Err(failed) => return Err(failed),
        }
    }
    outcome
}
