//! The hashes of a run's states, which show where another run first differs.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use ubot_physics_api::{BodyState, Geometry, Shape};

use crate::contract::{Failure, Outcome, THIS_RULE};
use crate::lab::Lab;

/// Begins the sentence of a cause that says where.
pub(crate) const FIRST_DIFFERENCE: &str = "The runs first differ";

const JOINED: &str = "the first step of a body that joins later, which may start from what another \
                      has left in its slot";

#[derive(Default)]
pub(super) struct Record {
    /// One for each group of bodies in each frame.
    pub(super) hashes: Vec<u64>,
    /// For each hash: the kind of its bodies, and whether they have just joined older ones.
    groups: Vec<(&'static str, bool)>,
    frames: Vec<Frame>,
}

/// One reading of every body.
struct Frame {
    /// Of its hashes.
    range: std::ops::Range<usize>,
    bodies: usize,
    /// Completes [`FIRST_DIFFERENCE`].
    when: String,
}

impl Record {
    pub(super) fn read(&mut self, lab: &mut Lab) -> Outcome {
        let count = lab.live_bodies().len();
        let when = match self.frames.first().map(|it| it.bodies) {
            None => "before any contact, so look at the start state and the mass properties".into(),
            Some(first) if count > first => {
                format!("once the solver holds {count} bodies, and not with {first}")
            }
            Some(_) => "while bodies fall and collide".into(),
        };
        self.read_in(lab, when)
    }

    pub(super) fn read_in(&mut self, lab: &mut Lab, when: impl Into<String>) -> Outcome {
        let start = self.hashes.len();
        // Their keys are fixed, so every process of one build agrees on the hashes.
        let mut hashers = BTreeMap::<_, DefaultHasher>::new();
        for body in lab.live_bodies() {
            let has_joined = !self.frames.is_empty() && lab.age(body) < 1.5 * lab.frame_seconds();
            let group = (kind(&lab.desc(body).shapes), has_joined);
            bits(&lab.state(body)?).hash(hashers.entry(group).or_default());
        }
        self.hashes.extend(hashers.values().map(Hasher::finish));
        self.groups.extend(hashers.keys());
        let (range, when) = (start..self.hashes.len(), when.into());
        let bodies = lab.live_bodies().len();
        self.frames.push(Frame {
            range,
            bodies,
            when,
        });
        Ok(())
    }

    /// Expects another run to have the same hashes. `suspects` is a sentence on what else it takes.
    pub(super) fn expect(&self, other: &[u64], suspects: &str) -> Outcome {
        if self.hashes == other {
            return Ok(());
        }
        let differing = |frame: &Frame| {
            let indices = frame.range.clone();
            let indices = indices.filter(|at| other.get(*at) != Some(&self.hashes[*at]));
            let bodies = Vec::from_iter(indices.map(|at| self.groups[at]));
            let kinds = BTreeSet::from_iter(bodies.iter().map(|(kind, _)| *kind));
            match kinds.len() {
                1.. if bodies.iter().all(|(_, has_joined)| *has_joined) => JOINED.to_owned(),
                ..=2 => Vec::from_iter(kinds).join(" and "),
                _ => "bodies of many kinds".to_owned(),
            }
        };
        let first = self.frames.iter().find(|it| !differing(it).is_empty());
        let place =
            first.map(|it| format!("{FIRST_DIFFERENCE} in {}, {}. ", differing(it), it.when));
        let [expected, observed] = [&self.hashes[..], other].map(|hashes| {
            let mut hasher = DefaultHasher::new();
            hashes.hash(&mut hasher);
            format!("states whose bits hash to {:016x}", hasher.finish())
        });
        let failure = Failure::new(THIS_RULE, "", expected, observed);
        Err(failure.because(place.unwrap_or_default() + suspects).into())
    }
}

fn kind(shapes: &[Shape]) -> &'static str {
    match shapes {
        [shape] => match shape.geometry {
            Geometry::Sphere { .. } => "spheres",
            Geometry::Box { .. } => "boxes",
            Geometry::Capsule { .. } => "capsules",
            _ => "hulls",
        },
        _ => "compounds",
    }
}

fn bits(state: &BodyState) -> Vec<u64> {
    let vectors = [
        state.pose.position,
        state.linear_velocity,
        state.angular_velocity,
    ]
    .into_iter();
    let vectors = vectors
        .chain(state.linear_acceleration)
        .chain(state.angular_acceleration);
    let numbers = vectors.flat_map(|vector| vector.to_array());
    numbers
        .chain(state.pose.rotation.to_array())
        .map(f64::to_bits)
        .collect()
}
