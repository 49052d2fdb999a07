//! The scene whose bits are compared: a pile of bodies, and crowds that join it.

use std::sync::Arc;

use ubot_physics_api::{DQuat, DVec3, Material, Pose, SceneId, Shape};

use super::record::Record;
use crate::contract::{Outcome, Stop};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Kind, Lab};
use crate::random::Random;
use crate::subject::Subject;

/// The scene is run in this many parts, between which other solvers get their turn.
pub(super) const PARTS: usize = 8;

/// Of most parts. The pile has fallen after four.
const PART_SECONDS: f64 = 0.1;

/// How many bodies join for the last part. An engine may change its method, or start threads, only
/// when it has many. Another may rebuild its world for each, and has to finish in time.
pub(super) const CROWD: u32 = 300;

/// How many join earlier, for mistakes that take more than a few steps to show.
const GROUP: u32 = 66;

const ROUGH: Material = Material::new(0.6, 0.2);

/// As busy a scene as the capabilities allow: a pile that is agitated while bodies come and go, and
/// at last a crowd.
pub(super) struct Pile {
    pub(super) lab: Lab,
    tiles: Vec<SceneId>,
    pub(super) record: Record,
}

impl Pile {
    pub(super) fn new(subject: &Subject, seed: u64) -> Outcome<Self> {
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
        for (index, shape) in (0..10).zip(shapes.iter().cycle()) {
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
            record: Record::default(),
        })
    }

    pub(super) fn run_part(&mut self, part: usize) -> Outcome {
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
                return self.record.read(lab);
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
                self.record.read(lab)?;
            }
        }
        Ok(())
    }

    pub(super) fn run(mut self) -> Outcome<Record> {
        (0..PARTS).try_for_each(|part| self.run_part(part))?;
        self.lab.control_state(self.lab.live_bodies()[0])?;
        Ok(self.record)
    }
}

/// Plain bodies come in rows of three. Every other row presses together, so that the order of
/// contacts can matter. The rest fly freely, where no contact rounds a small difference away.
/// `side` is 1 for a place above the pile, and -1 for one below it.
pub(super) fn add_crowd(lab: &mut Lab, count: u32, side: f64) -> Outcome {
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
