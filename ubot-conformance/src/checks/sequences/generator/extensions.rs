//! Mixes the extensions' calls into a sequence of the core's.

use std::collections::{BTreeMap, BTreeSet};

use super::tidy;
use crate::checks::sequences::sequence::{Body, BodyShape, Call, FloorId, Sequence, Triple};
use crate::contract::Capability;
use crate::random::Random;

/// In N, on bodies of 1 kg. With these a body still lands as under about the Earth's gravity.
const GENTLE_FORCES: [Triple; 3] = [[0.0; 3], [0.0, 0.0, 1.5], [0.0, 0.0, -2.0]];
const STRONG_FORCES: [Triple; 4] = [
    [0.0; 3],
    [0.0, 0.0, 16.0],
    [0.0, 0.0, -8.0],
    [0.5, -0.5, 5.0],
];

pub(in crate::checks::sequences) fn with_extension_calls(
    mut sequence: Sequence,
    extensions: &[Capability],
    seed: u64,
) -> Sequence {
    if extensions.is_empty() {
        return sequence;
    }
    let mut mixer = Mixer {
        random: Random::new(!seed),
        has_floors: sequence.floors().next().is_some(),
        calls: Vec::new(),
        bodies: BTreeMap::new(),
        floors: BTreeMap::new(),
        snapshots: BTreeSet::new(),
    };
    for call in std::mem::take(&mut sequence.calls) {
        mixer.follow(call);
        while mixer.random.below(5) < 2 {
            let extension = mixer.random.pick(extensions);
            mixer.act(extension, extensions);
        }
    }
    mixer
        .calls
        .extend([Call::Run { seconds: 0.4 }, Call::Read { body: None }]);
    Sequence {
        calls: mixer.calls,
        ..sequence
    }
}

struct Mixer {
    random: Random,
    has_floors: bool,
    calls: Vec<Call>,
    /// The live ones.
    bodies: BTreeMap<u32, Body>,
    /// Where each floor in the scene was added.
    floors: BTreeMap<FloorId, Triple>,
    snapshots: BTreeSet<u32>,
}

impl Mixer {
    fn follow(&mut self, call: Call) {
        match &call {
            Call::AddBody(body) => drop(self.bodies.insert(body.body, body.clone())),
            Call::RemoveBody { body } => drop(self.bodies.remove(body)),
            Call::UpdateScene(update) => {
                self.floors.retain(|id, _| !update.removed.contains(id));
                self.floors
                    .extend(update.added.iter().map(|floor| (floor.id, floor.at)));
            }
            _ => {}
        }
        self.calls.push(call);
    }

    /// Adds a call of `extension`, if the sequence has what that needs.
    fn act(&mut self, extension: Capability, offered: &[Capability]) {
        let call = match extension {
            Capability::Snapshots => return self.save_or_restore(offered),
            Capability::ContactReports => Some(Call::Contacts),
            _ => self
                .any_body()
                .and_then(|body| self.call_for(extension, &body)),
        };
        self.calls.extend(call);
    }

    fn any_body(&mut self) -> Option<Body> {
        let index = self.random.below(self.bodies.len());
        self.bodies.values().nth(index).cloned()
    }

    fn call_for(&mut self, extension: Capability, target: &Body) -> Option<Call> {
        let (body, [x, y, z]) = (target.body, target.at);
        Some(match extension {
            Capability::Rays => Call::CastRay { body },
            Capability::PairFilter => {
                let in_lane = self.floors.iter().find(|(_, at)| at[..2] == [x, y]);
                let (&floor, _) = in_lane.or(self.floors.first_key_value())?;
                Call::SetPairCollides {
                    body,
                    floor,
                    collides: self.random.one_in(3),
                }
            }
            _ if target.shape == BodyShape::Probe || self.random.one_in(2) => {
                let rise = if self.has_floors {
                    0.0
                } else {
                    self.random.pick(&[0.0, 3.0, -2.0])
                };
                let at = [x, y, tidy(z + self.random.pick(&[0.0, 0.2]))];
                Call::SetBodyState {
                    body,
                    at,
                    velocity: [0.0, 0.0, rise],
                }
            }
            _ => {
                let forces: &[Triple] = if self.has_floors {
                    &GENTLE_FORCES
                } else {
                    &STRONG_FORCES
                };
                Call::SetWrench {
                    body,
                    force: self.random.pick(forces),
                }
            }
        })
    }

    /// Most of the core's calls outdate a snapshot, so some are restored before the next of those.
    fn save_or_restore(&mut self, offered: &[Capability]) {
        let snapshot = 1 + self.random.below(3) as u32;
        if self.snapshots.contains(&snapshot) && self.random.one_in(2) {
            return self.calls.push(Call::Restore { snapshot });
        }
        self.snapshots.insert(snapshot);
        self.calls.push(Call::Save { snapshot });
        if self.random.one_in(3) {
            return;
        }
        let other = self.random.pick(offered);
        if other != Capability::Snapshots {
            self.act(other, offered);
        }
        let seconds = self.random.pick(&[0.1, 0.4, 1.4]);
        self.calls
            .extend([Call::Run { seconds }, Call::Restore { snapshot }]);
    }
}
