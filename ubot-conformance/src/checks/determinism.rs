//! DET-1: equal calls give equal bits.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use ubot_physics_api::{BodyState, DQuat, DVec3, Material, Pose, SceneId, Shape};

use super::Check;
use super::mixed::Busy;
use crate::contract::{Capability, Failure, Outcome, Stop, THIS_RULE};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Kind, Lab, Sweep};
use crate::random::Random;
use crate::subject::Subject;

/// The scene is run in this many parts, between which other solvers get their turn.
const PARTS: usize = 8;

/// Of most parts. The pile has fallen after four.
const PART_SECONDS: f64 = 0.1;

/// How many bodies join for the last part. An engine may change its method, or start threads, only
/// when it has many. Another may rebuild its world for each, and has to finish in time.
const CROWD: u32 = 300;

/// How many join earlier, for mistakes that take more than a few steps to show.
const GROUP: u32 = 66;

const UNSTABLE_ORDER: &str =
    "A global random generator, a hash map's order, an address, the clock or a race may do this.";

const ROUGH: Material = Material::new(0.6, 0.2);

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([second_solver(), beside_other_solvers(), other_process()]);
    let crowd = Check::new(
        "DET-1",
        "determinism::large_crowd_gives_the_same_bits",
        "Up to 4,200 balls press together in rows, or fly freely, for four steps. This is run in \
         two solvers.",
        large_crowd,
    );
    checks.push(crowd.with_plain_bodies());
}

fn large_crowd(subject: &Subject) -> Outcome {
    let digest = |count: u32| {
        let mut lab = Lab::for_flight(subject)?;
        add_crowd(&mut lab, count, 1.0)?;
        (0..4).try_for_each(|_| lab.step())?;
        let mut hasher = DefaultHasher::new();
        hash_states(&mut lab, &mut hasher)?;
        Outcome::Ok(hasher.finish())
    };
    let mistake = "For many bodies the engine may start racing threads, or draw on a hash map's \
                   order or a global random generator.";
    let sweep = Sweep::of_count("the number of bodies", 30).up_to(&[1_100, 4_200], mistake);
    sweep.run_counts(|count| expect_digest(digest(count)?, digest(count)?, UNSTABLE_ORDER))
}

/// As busy a scene as the capabilities allow: a pile that is agitated while bodies come and go, and
/// at last a crowd.
struct Pile {
    lab: Lab,
    tiles: Vec<SceneId>,
    /// Its keys are fixed, so every process of one build agrees on the hash.
    hasher: DefaultHasher,
}

impl Pile {
    fn new(subject: &Subject, seed: u64) -> Outcome<Self> {
        let mut lab = match Lab::for_contact(subject) {
            Err(Stop::NotRun(_)) => Lab::for_flight(subject),
            lab => lab,
        }?;
        let mut random = Random::new(seed);
        let mut jitter =
            |size: f64| DVec3::from_array([(); 3].map(|()| random.between(-size, size)));
        let mut tiles = Vec::new();
        if let Some(kind) = lab.scene_kind().filter(|_| lab.resolves_contacts()) {
            // They overlap and lean, so that a body lies on several and their order can matter.
            for index in 0..9 {
                let cell = DVec3::new(f64::from(index % 3 - 1), f64::from(index / 3 - 1), 0.0);
                let top = Pose::new(SPOT + cell * 0.7, DQuat::from_scaled_axis(jitter(0.06)));
                tiles.push(lab.add_scene(
                    props::slab(kind, DVec3::new(0.9, 0.8, 0.2), top).with_material(ROUGH),
                ));
            }
            let boulder = props::scenery(kind, Shape::convex(props::globe(20, 0.4)));
            lab.add_scene(
                boulder
                    .at(SPOT - DVec3::new(0.3, 0.2, 0.15))
                    .with_material(ROUGH),
            );
            if kind == Kind::Static {
                let mesh = props::scenery(kind, props::grid(3, 0.4));
                lab.add_scene(
                    mesh.at(SPOT + DVec3::new(0.5, 0.0, 0.07))
                        .with_material(ROUGH),
                );
            }
            if lab.declared.kinematic_foreign_bodies {
                let bar =
                    props::scenery(Kind::Kinematic, Shape::cuboid(DVec3::new(1.2, 0.1, 0.15)));
                let bar = lab.add_scene(bar.at(SPOT + DVec3::Z * 0.1).with_material(ROUGH));
                lab.move_scene(bar, |pose, seconds| {
                    Pose::new(pose.position, DQuat::from_rotation_z(seconds))
                });
            }
        }
        let bead = |index| Shape::sphere(0.12).at(props::lattice(index, 2) * 0.12);
        let shapes: [Arc<[Shape]>; 5] = [
            Shape::sphere(0.2).into(),
            Shape::cuboid(DVec3::new(0.18, 0.14, 0.1)).into(),
            Shape::capsule(0.12, 0.12).into(),
            Shape::convex(props::globe(10, 0.22)).into(),
            (0..6).map(bead).collect(),
        ];
        for (index, shape) in (0..12).zip(shapes.iter().cycle()) {
            if lab.probe.is_some() {
                let place = lab.lane(index as usize) + DVec3::Z * (lab.underside + 0.5);
                lab.add_test_body_if_room(place + jitter(0.1))?;
                continue;
            }
            let cell = DVec3::new(
                f64::from(index % 2) - 0.5,
                f64::from(index / 2 % 2) - 0.5,
                f64::from(index / 4 + 1),
            );
            let body = props::body(shape.clone())
                .at(SPOT + cell * 0.56 + jitter(0.02))
                .with_material(ROUGH);
            // Towards the middle, so that they collide in mid-air too.
            let body = body.with_linear_velocity(jitter(0.3) - cell * DVec3::new(1.5, 1.5, 0.4));
            let spin = lab.gentle_spin(jitter(1.0));
            lab.add(
                body.turned(DQuat::from_scaled_axis(jitter(2.0)))
                    .with_angular_velocity(spin),
            )?;
        }
        Ok(Self {
            lab,
            tiles,
            hasher: DefaultHasher::new(),
        })
    }

    fn run_part(&mut self, part: usize) -> Outcome {
        let lab = &mut self.lab;
        if part == PARTS / 4 {
            // The next update marks every kinematic pose as teleported.
            lab.skip_clock(1e3);
        }
        if part == PARTS / 2 {
            lab.remove(lab.live_bodies()[0])?;
            lab.add_test_body_if_room(SPOT + DVec3::Z * (2.0 + lab.underside))?;
            if let Some(tile) = self.tiles.pop() {
                lab.remove_scene(tile);
            }
        }
        let seconds = match (PARTS - part, lab.probe.is_some()) {
            (1, _) => {
                add_crowd(lab, CROWD, 1.0).and_then(|()| lab.fly(4))?;
                return hash_states(lab, &mut self.hasher);
            }
            // Long enough for a probe to fall asleep. Plain bodies do so in the busy scene.
            (2, true) => (1200.0 * lab.step).min(5.0),
            (_, true) => 0.2,
            (3, false) => add_crowd(lab, GROUP, -1.0).map(|()| PART_SECONDS)?,
            (_, false) => PART_SECONDS,
        };
        // After every frame, since a later contact can round a small difference away.
        let end = lab.time() + (lab.steps_in(seconds, 1) as f64 - 0.5) * lab.step;
        while lab.time() < end {
            lab.frame()?;
            if lab.time() > 0.0 {
                hash_states(lab, &mut self.hasher)?;
            }
        }
        Ok(())
    }

    fn digest(mut self) -> Outcome<u64> {
        (0..PARTS).try_for_each(|part| self.run_part(part))?;
        self.lab.control_state(self.lab.live_bodies()[0])?;
        Ok(self.hasher.finish())
    }
}

/// Plain bodies come in rows of three. Every other row presses together, so that the order of
/// contacts can matter. The rest fly freely, where no contact rounds a small difference away.
/// `side` is 1 for a place above the pile, and -1 for one below it.
fn add_crowd(lab: &mut Lab, count: u32, side: f64) -> Outcome {
    let (mut random, centre) = (
        Random::new(0),
        SPOT + DVec3::Z * side * 4.0 * lab.clearance(),
    );
    for index in 0..count {
        if lab.probe.is_some() {
            lab.add_test_body_if_room(centre + props::cell(index, 18) * lab.clearance())?;
            continue;
        }
        let place = DVec3::X * (f64::from(index % 3) - 1.0);
        let row = index / 3;
        let spacing = if row % 2 == 0 { 0.219 } else { 0.33 };
        let middle =
            centre + props::lattice(row, 10) * DVec3::new(1.0, 0.4, 0.4) + DVec3::Z * 1.8 * side;
        let ball = props::body(Shape::sphere(0.11)).at(middle + place * spacing);
        let velocity = DVec3::Y * random.between(-0.1, 0.1) - place * random.between(0.2, 0.5);
        lab.add_if_room(ball.with_linear_velocity(velocity).with_material(ROUGH))?;
    }
    Ok(())
}

fn hash_states(lab: &mut Lab, hasher: &mut DefaultHasher) -> Outcome {
    for body in lab.live_bodies() {
        bits(&lab.state(body)?).hash(hasher);
    }
    Ok(())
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

/// Runs fixed scenes and hashes the bits of their states.
pub(crate) fn state_digest(subject: &Subject) -> Outcome<u64> {
    let mut hasher = DefaultHasher::new();
    Pile::new(subject, 1)?.digest()?.hash(&mut hasher);
    if subject.factory().capabilities().rigid_bodies {
        let mut busy = Busy::new(subject, false)?.run()?;
        // Sleepers wake, in an order that may matter.
        busy.lab.clear_scene();
        busy.lab.run_for(0.1)?;
        for state in busy.states()? {
            bits(&state).hash(&mut hasher);
        }
    }
    Ok(hasher.finish())
}

fn expect_digest(first: u64, second: u64, cause: &str) -> Outcome {
    if first == second {
        return Ok(());
    }
    let [expected, observed] =
        [first, second].map(|it| format!("states whose bits hash to {it:016x}"));
    Err(Failure::new(THIS_RULE, "", expected, observed)
        .because(cause)
        .into())
}

/// Describes the scene, and where it is run.
fn pile_in(solvers: &str) -> String {
    format!(
        "A pile of bodies falls and is agitated, and then up to {CROWD} more join it. This \
         is run {solvers}."
    )
}

fn second_solver() -> Check {
    let scene =
        pile_in("in one solver, and then in two more, as is a scene with bodies of every kind");
    let name = "determinism::second_solver_gives_the_same_bits";
    Check::new("DET-1", name, scene, |subject| {
        let first = state_digest(subject)?;
        (0..2).try_for_each(|_| expect_digest(first, state_digest(subject)?, UNSTABLE_ORDER))
    })
    .witness_of(Capability::Deterministic)
}

fn beside_other_solvers() -> Check {
    let scene = pile_in(
        "in a solver that is alone, and in one that takes turns with another beside 14 idle ones",
    );
    let name = "determinism::other_solvers_change_no_bit";
    Check::new("DET-1", name, scene, |subject| {
        let alone = Pile::new(subject, 1)?.digest()?;
        // An engine may share out its threads among the solvers that live.
        let _idle: Vec<Lab> = (0..14)
            .map_while(|_| Lab::for_flight(subject).ok())
            .collect();
        let (mut other, mut pile) = (Pile::new(subject, 2)?, Pile::new(subject, 1)?);
        for part in 0..PARTS {
            other.run_part(part)?;
            pile.run_part(part)?;
        }
        let digest = pile.hasher.finish();
        let differs = other.hasher.finish() != digest;
        pile.lab.require(
            differs,
            "another pile gives other states",
            "the same states",
        )?;
        expect_digest(
            alone,
            digest,
            "Solvers may share a counter, a cache, a pool of threads or a random generator.",
        )
    })
}

fn other_process() -> Check {
    let scene = pile_in("in this process and in another, as is a scene with bodies of every kind");
    let name = "determinism::other_process_gives_the_same_bits";
    Check::new("DET-1", name, scene, |subject| {
        let here = state_digest(subject)?;
        let there = subject.digest_in_other_process().map_err(Stop::NotRun)?;
        expect_digest(
            here,
            there,
            "A seed of the process, an address or the wall clock may reach the result.",
        )
    })
}
