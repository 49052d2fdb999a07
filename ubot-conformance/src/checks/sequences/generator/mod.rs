//! Makes a legal sequence from a seed.
//!
//! Bodies fall down separate vertical lanes, and floors are put into the lanes and taken out again,
//! so that the model can judge most of what happens. Some sequences let bodies overlap:
//! the model cannot judge their motion, but handles, states and crashes still count.

mod extensions;
mod mechanisms;
mod updates;

pub(super) use self::extensions::with_extension_calls;
pub(super) use self::mechanisms::{Mechanics, with_mechanisms};
use super::legality::MOST_BODIES;
use super::sequence::{
    Body, BodyShape, Call, EARTH_GRAVITY, FORMAT, Floor, FloorId, FloorKind, Sequence, Triple,
};
use super::shapes::BODY_SIZE;
use crate::random::Random;

/// X and Y in metres: apart by more than a floor's width, and near enough to the origin for `f32`.
const LANES: [[f64; 2]; 6] = [
    [0.5, -3.25],
    [6.5, -3.0],
    [-5.75, -3.5],
    [0.25, 3.25],
    [-6.0, 3.0],
    [6.25, 3.5],
];

/// In seconds: a short fall, a clear fall, enough to land and settle, and enough to fall asleep.
const RUNS: [f64; 6] = [0.1, 0.4, 0.4, 1.4, 1.4, 3.5];

/// After this long without a floor, a body is well below where the lane's floors go. In seconds.
const FALLEN_CLEAR: f64 = 1.3;

/// What a sequence may be made of.
#[derive(Clone, Debug)]
pub(super) struct Palette {
    /// Probes take the place of plain bodies.
    pub(super) has_probes: bool,
    pub(super) floors: Vec<FloorKind>,
}

pub(super) fn generate(palette: &Palette, seed: u64) -> Sequence {
    let mut random = Random::new(seed);
    let is_upright = palette.has_probes || !palette.floors.is_empty();
    let gravity = if is_upright || random.one_in(2) {
        EARTH_GRAVITY
    } else {
        [1.5, -2.0, 6.0]
    };
    let step_seconds = random.pick(&[None, Some(0.025), Some(0.02), Some(0.0125), Some(0.005)]);
    let lanes = LANES[..2 + random.below(LANES.len() - 1)]
        .iter()
        .map(|&[x, y]| Lane {
            top: [x, y, tidy(random.between(-0.5, 0.5))],
            ..Lane::default()
        });
    let mut generator = Generator {
        lanes: lanes.collect(),
        allows_overlaps: random.one_in(8),
        random,
        palette,
        calls: Vec::new(),
        bodies: 0,
        ids: Vec::new(),
    };
    for _ in 0..15 + generator.random.below(45) {
        generator.act();
    }
    generator.run(0.4);
    generator.calls.push(Call::Read { body: None });
    Sequence {
        format: FORMAT,
        gravity,
        step_seconds,
        calls: generator.calls,
    }
}

struct Generator<'a> {
    random: Random,
    palette: &'a Palette,
    allows_overlaps: bool,
    lanes: Vec<Lane>,
    calls: Vec<Call>,
    /// The number of bodies added so far.
    bodies: u32,
    /// Every scene id used so far.
    ids: Vec<FloorId>,
}

#[derive(Default)]
struct Lane {
    /// Where the top of its floor is, or would be.
    top: Triple,
    bodies: Vec<Faller>,
    floor: Option<Floor>,
    /// Floors that were removed here, and may come back.
    former: Vec<Floor>,
}

struct Faller {
    number: u32,
    /// Whether it would land and stay.
    is_calm: bool,
    /// About how long it has been without a floor, in seconds.
    falling: f64,
}

impl Lane {
    /// Whether no body is near the top of the lane.
    fn is_clear(&self) -> bool {
        self.bodies.iter().all(|body| body.falling >= FALLEN_CLEAR)
    }

    fn can_take_floor(&self) -> bool {
        let is_safe =
            |body: &Faller| body.falling >= FALLEN_CLEAR || body.is_calm && body.falling == 0.0;
        self.bodies.iter().all(is_safe)
    }
}

impl Generator<'_> {
    fn act(&mut self) {
        let choices = if self.palette.floors.is_empty() {
            22
        } else {
            32
        };
        match self.random.below(choices) {
            0..6 => self.add_body(),
            6..9 => self.remove_body(),
            9..13 => self.step(),
            13..16 => {
                let seconds = self.random.pick(&RUNS);
                self.run(seconds);
                if self.random.one_in(2) {
                    self.calls.push(Call::Read { body: None });
                }
            }
            16 => {
                let seconds = self.random.pick(&[0.05, 1.0, 60.0, 1e6]);
                self.calls.push(Call::Idle { seconds });
            }
            17 => {
                let handle = self.random.pick(&[0, 1, 2, 7, 1 << 16, 1 << 31, u32::MAX]);
                self.calls.push(Call::ReadHandle { handle });
            }
            18..22 => self.read(),
            _ => self.update_scene(),
        }
    }

    /// A lane that suits, or any lane if the sequence allows overlaps.
    fn lane(&mut self, suits: impl Fn(&Lane) -> bool) -> Option<usize> {
        let suits = |&index: &usize| self.allows_overlaps || suits(&self.lanes[index]);
        let suitable: Vec<_> = (0..self.lanes.len()).filter(suits).collect();
        (!suitable.is_empty()).then(|| self.random.pick(&suitable))
    }

    fn add_body(&mut self) {
        let has_room = (self.bodies as usize) < MOST_BODIES;
        let Some(lane) = self
            .lane(|lane| lane.bodies.is_empty())
            .filter(|_| has_room)
        else {
            return self.remove_body();
        };
        let has_floor = self.lanes[lane].floor.is_some();
        let is_calm =
            self.palette.has_probes || has_floor && !self.allows_overlaps || self.random.one_in(2);
        let [x, y, z] = self.lanes[lane].top;
        let drop = self.random.pick(&[0.0, 0.1, 0.3, 0.5]);
        self.bodies += 1;
        let body = Body {
            body: self.bodies,
            shape: self.body_shape(has_floor),
            at: [x, y, tidy(z + BODY_SIZE + drop)],
            yaw: tidy(self.random.between(-3.0, 3.0)),
            velocity: if is_calm {
                [0.0; 3]
            } else {
                self.vector([0.15, 0.15, 2.0])
            },
            spin: if is_calm {
                [0.0; 3]
            } else {
                self.vector([2.5; 3])
            },
        };
        self.lanes[lane].bodies.push(Faller {
            number: body.body,
            is_calm: is_calm && !matches!(body.shape, BodyShape::Mesh | BodyShape::Empty),
            falling: 0.0,
        });
        self.calls.push(Call::AddBody(body));
    }

    fn body_shape(&mut self, has_to_land: bool) -> BodyShape {
        use BodyShape::{Ball, Capsule, Cube, Empty, Hull, Mesh, Probe};
        if self.palette.has_probes {
            Probe
        } else if !has_to_land && self.random.one_in(6) {
            self.random.pick(&[Mesh, Empty])
        } else {
            self.random.pick(&[Ball, Ball, Cube, Cube, Hull, Capsule])
        }
    }

    fn vector(&mut self, largest: Triple) -> Triple {
        largest.map(|largest| tidy(self.random.between(-largest, largest)))
    }

    fn remove_body(&mut self) {
        let Some(lane) = self.lane(|lane| !lane.bodies.is_empty()) else {
            return;
        };
        if let Some(Faller { number, .. }) = self.lanes[lane].bodies.pop() {
            self.calls.push(Call::RemoveBody { body: number });
        }
    }

    fn step(&mut self) {
        let count = self.random.pick(&[1, 1, 1, 2, 3]);
        self.calls.push(Call::Step { count });
        self.let_fall(f64::MIN_POSITIVE);
    }

    fn run(&mut self, seconds: f64) {
        self.calls.push(Call::Run { seconds });
        self.let_fall(seconds);
    }

    fn let_fall(&mut self, seconds: f64) {
        for lane in &mut self.lanes {
            for body in &mut lane.bodies {
                if lane.floor.is_none() || body.falling > 0.0 {
                    body.falling += seconds;
                }
            }
        }
    }

    fn read(&mut self) {
        let is_single = self.bodies > 0 && self.random.one_in(3);
        let body = is_single.then(|| 1 + self.random.below(self.bodies as usize) as u32);
        self.calls.push(Call::Read { body });
    }
}

/// Two decimals keep the replay file readable.
fn tidy(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}
