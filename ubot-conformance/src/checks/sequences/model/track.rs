//! What the contract makes certain about one plain body: it flies, lands, rests, and falls again.

use ubot_physics_api::glam::{DQuat, DVec3, Vec3Swizzles};

use super::blame::Suspect;
use super::bounds::Bounds;
use super::scene::{Placed, Scene};
use super::tolerances::*;
use crate::checks::sequences::sequence::{Body, BodyShape};
use crate::checks::sequences::shapes::{BODY_RADIUS, BODY_SIZE, FLOOR_RADIUS};

/// What stays the same for a whole sequence.
#[derive(Clone, Copy)]
pub(in crate::checks::sequences) struct Setting {
    pub(in crate::checks::sequences) gravity: DVec3,
    /// In seconds.
    pub(in crate::checks::sequences) step: f64,
}

#[derive(Clone)]
pub(super) struct Track {
    pub(super) position: Bounds,
    pub(super) velocity: Bounds,
    /// Unknown for a shape that tumbles, and after any contact.
    pub(super) spin: Option<Bounds>,
    /// Known while the body has neither spun nor touched anything.
    pub(super) rotation: Option<DQuat>,
    pub(super) phase: Phase,
    pub(super) suspect: Option<Suspect>,
    /// Whether it would come down on its underside, and stay there.
    lands_flat: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Phase {
    Flying(Flight),
    /// It is at rest after `seconds` more.
    Landing {
        on: Support,
        seconds: f64,
    },
    Resting {
        on: Support,
    },
}

#[derive(Clone, Copy, Default)]
pub(super) struct Flight {
    /// For how many steps in a row it has had to follow gravity. The hand-over counts as one.
    pub(super) strict_steps: u32,
    /// How many more steps it may stay asleep.
    waking_steps: u32,
    /// The floor that it rested on, which holds it for as long as a teleport may lag.
    held_by: Option<Support>,
}

#[derive(Clone, Copy)]
pub(super) struct Support {
    stay: u32,
    floor: Bounds,
    pub(super) suspect: Option<Suspect>,
}

impl Support {
    fn of(floor: &Placed) -> Self {
        Self {
            stay: floor.stay,
            floor: floor.bounds(),
            suspect: floor.suspect,
        }
    }

    /// Of the origin of a body that rests on it.
    fn height(self) -> f64 {
        self.floor.high.z + BODY_SIZE
    }
}

impl Track {
    pub(super) fn handed_over(body: &Body) -> Self {
        use BodyShape::{Ball, Capsule, Cube, Hull};
        let is_spinning = body.spin != [0.0; 3];
        let keeps_its_axis = !is_spinning || matches!(body.shape, Ball | Cube | Hull);
        Self {
            position: Bounds::at(body.at.into()),
            velocity: Bounds::at(body.velocity.into()),
            spin: keeps_its_axis.then_some(Bounds::at(body.spin.into())),
            rotation: (!is_spinning).then_some(body.pose().rotation),
            phase: Phase::Flying(Flight {
                strict_steps: 1,
                ..Flight::default()
            }),
            suspect: None,
            lands_flat: !is_spinning && matches!(body.shape, Ball | Cube | Hull | Capsule),
        }
    }

    pub(super) fn suspect(&mut self, suspect: Suspect) {
        self.suspect = self.suspect.max(Some(suspect));
    }

    /// Takes one step, and returns the swept bounds of the body, with its contact margin. `None` means
    /// that it may have met a floor in a way whose outcome the contract leaves open.
    pub(super) fn advance(&mut self, scene: &Scene, setting: Setting) -> Option<Bounds> {
        self.follow_support(scene);
        if let Phase::Flying(flight) = self.phase {
            let (position, velocity, next) = self.flown(flight, setting);
            let reach = reach(self.position.or(position));
            match floor_within(reach, scene, flight.held_by)? {
                Some(floor) => self.start_landing(Support::of(floor), setting)?,
                None => {
                    self.fly_to(position, velocity, next, setting);
                    let vacated = scene
                        .vacated
                        .iter()
                        .filter(|(place, _)| place.touches(reach));
                    self.suspect = self.suspect.max(vacated.map(|&(_, suspect)| suspect).max());
                    return Some(reach);
                }
            }
        }
        self.settle(setting);
        let reach = reach(self.position);
        let floor = floor_within(reach, scene, None)??;
        let off_centre = self.position.plus(Bounds::at(-floor.top)).magnitudes();
        (off_centre.xy().length() + BODY_RADIUS <= FLOOR_RADIUS).then_some(reach)
    }

    /// Notices that the floor under the body has gone, or has been replaced.
    fn follow_support(&mut self, scene: &Scene) {
        let mut floors = scene.floors.values();
        let (on, seconds) = match &mut self.phase {
            Phase::Flying(flight) => {
                let lags =
                    |on: &Support| floors.any(|it| it.stay == on.stay && it.transit.is_some());
                flight.held_by = flight.held_by.filter(lags);
                return;
            }
            Phase::Landing { on, seconds } => (*on, *seconds),
            Phase::Resting { on } => (*on, 0.0),
        };
        let is_level_with = |floor: &&Placed| {
            floor.transit.is_none()
                && floor.top.z == on.floor.high.z
                && floor.bounds().touches(on.floor)
        };
        match floors.find(is_level_with) {
            Some(floor) if floor.stay == on.stay => {}
            Some(floor) => self.expect_landing(Support::of(floor), seconds.max(SETTLING)),
            None => {
                self.lands_flat = seconds == 0.0;
                self.phase = Phase::Flying(Flight {
                    strict_steps: 0,
                    waking_steps: WAKING_STEPS,
                    held_by: Some(on),
                });
                self.follow_support(scene);
            }
        }
    }

    /// Position, velocity and flight after a step in which nothing is touched. The ranges hold
    /// every integrator from plain Euler to the exact parabola, with any sub-steps.
    fn flown(
        &self,
        flight: Flight,
        Setting { gravity, step }: Setting,
    ) -> (Bounds, Bounds, Flight) {
        let gained = Bounds::at(gravity * step);
        let damped =
            |velocity: Bounds| velocity.or(velocity.times((1.0 - DAMPING * step).max(0.0)));
        let mut velocity =
            damped(self.velocity.plus(gained)).or(damped(self.velocity).plus(gained));

        let may_sleep = flight.held_by.is_some() || flight.waking_steps > 0;
        let may_stall = may_sleep
            || step > FINE_STEP
            || gravity.length() < WEAKEST_GRAVITY
            || velocity.magnitudes().length() > UNLIMITED_SPEED;
        if may_stall {
            velocity = velocity.or(self.velocity).or(Bounds::ZERO);
        }
        let position = self.position.plus(velocity.or(self.velocity).times(step));
        let next = Flight {
            strict_steps: if may_stall {
                0
            } else {
                flight.strict_steps + 1
            },
            waking_steps: flight
                .waking_steps
                .saturating_sub(flight.held_by.is_none().into()),
            held_by: flight.held_by,
        };
        (rounded(position), rounded(velocity), next)
    }

    fn fly_to(&mut self, position: Bounds, velocity: Bounds, flight: Flight, setting: Setting) {
        (self.position, self.velocity, self.phase) = (position, velocity, Phase::Flying(flight));
        self.spin = self.spin.map(|spin| {
            let may_stall = flight.strict_steps == 0 || spin.magnitudes().length() > UNLIMITED_SPIN;
            let kept = if may_stall {
                0.0
            } else {
                1.0 - SPIN_DAMPING * setting.step
            };
            rounded(spin.or(spin.times(kept)))
        });
    }

    /// Returns `None` unless the body is sure to come straight down on the floor and stay there.
    fn start_landing(&mut self, on: Support, Setting { gravity, step }: Setting) -> Option<()> {
        let pull = -gravity.z;
        let speeds = self.velocity.magnitudes();
        let drop = (self.position.high.z - on.height()).max(0.0);
        let impact = (speeds.z.powi(2) + 2.0 * pull * drop).sqrt();
        let is_certain = self.lands_flat
            && step <= CONTACT_STEP
            && gravity.xy() == Default::default()
            && LANDING_GRAVITY.contains(&pull)
            && self.position.low.z >= on.height() - POSITION
            && speeds.xy().max_element() <= RESTING_SPEED + VELOCITY
            && impact <= HARDEST_LANDING;
        is_certain.then(|| {
            let rising = self.velocity.high.z.max(0.0);
            self.position.high.z += rising.powi(2) / (2.0 * pull) + LANDING_HOP;
            self.position = self
                .position
                .grown_by(DVec3::new(1.0, 1.0, 0.0) * LANDING_HOP);
            // Damping stretches the fall.
            let falling = (rising + impact) / pull * (1.0 + DAMPING);
            self.expect_landing(on, falling + SETTLING);
        })
    }

    fn expect_landing(&mut self, on: Support, seconds: f64) {
        self.position.low.z = on.height() - LANDING_DEPTH;
        self.position.high.z = self.position.high.z.max(on.height() + LANDING_HOP);
        self.velocity = Bounds::ZERO.grown_by(DVec3::new(0.2, 0.2, 1.2) * HARDEST_LANDING);
        (self.spin, self.rotation) = (None, None);
        self.phase = Phase::Landing { on, seconds };
    }

    fn settle(&mut self, Setting { gravity, step }: Setting) {
        let rolled = DVec3::new(1.0, 1.0, 0.0) * RESTING_SPEED * step;
        self.position = self.position.grown_by(rolled);
        match self.phase {
            Phase::Landing { on, seconds } if seconds > step => {
                let seconds = seconds - step;
                self.phase = Phase::Landing { on, seconds };
            }
            Phase::Landing { on, .. } | Phase::Resting { on } => {
                self.position.low.z = on.height() - RESTING_HEIGHT;
                self.position.high.z = on.height() + RESTING_HEIGHT;
                // UNIT-2 holds to first order in the step, so one step's gravity may show.
                self.velocity = Bounds::ZERO.grown_by(gravity.abs() * step + RESTING_SPEED);
                self.phase = Phase::Resting { on };
            }
            Phase::Flying(_) => {}
        }
    }
}

/// The space in which a body whose origin lies in `position` may act on another.
pub(super) fn reach(position: Bounds) -> Bounds {
    position.grown(BODY_RADIUS + CONTACT_MARGIN)
}

fn rounded(bounds: Bounds) -> Bounds {
    bounds.grown(bounds.magnitudes().max_element() * ROUNDING)
}

/// The floor within `reach`, if there is one. `None` if there are several, or one on the move.
fn floor_within(reach: Bounds, scene: &Scene, held_by: Option<Support>) -> Option<Option<&Placed>> {
    let mut found = None;
    for floor in scene.floors.values() {
        if let Some(transit) = &floor.transit {
            let holds_it =
                |place| held_by.is_some_and(|on| (on.stay, on.floor) == (floor.stay, place));
            let left = transit
                .left
                .iter()
                .copied()
                .filter(|&place| !holds_it(place));
            let mut places = left.chain(transit.swept).chain([floor.bounds()]);
            if places.any(|place| place.touches(reach)) {
                return None;
            }
        } else if floor.bounds().touches(reach) && found.replace(floor).is_some() {
            return None;
        }
    }
    Some(found)
}
