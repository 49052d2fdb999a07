//! SNAPSHOT-1: states come back, and the motion repeats.

use ubot_physics_api::{DQuat, DVec3, Material, Pose, Shape};

use super::recording::Recording;
use crate::checks::Check;
use crate::checks::ext::fixtures::{
    advance, contact_lab, flight_lab, floor_kind, land_on_the_spot,
};
use crate::contract::{Because, Capability, Outcome};
use crate::lab::props::{self, BALL_RADIUS, CRATE, Place, SPOT};
use crate::lab::{Band, Kind, Lab, Quantity, number};
use crate::random::Random;
use crate::subject::Subject;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([
        flight_is_rewound(),
        any_snapshot_any_time(),
        bits_repeat(),
        clock_goes_on(),
    ]);
    let resting = Check::for_each_kind(
        "SNAPSHOT-1",
        "snapshots::contacts_and_sleep_are_rewound",
        "Bodies fall, slide and rest on a {kind} floor. They are saved, left until they sleep, and restored.",
        contacts_and_sleep,
    );
    checks.extend(resting.map(Check::with_plain_bodies));
}

/// Adds up to `count` test bodies in flight. Plain ones tumble about a centre of mass off their origin.
fn add_flyers(lab: &mut Lab, count: usize) -> Outcome {
    for index in 0..count {
        let place = SPOT + DVec3::new(8.0, 4.0 * index as f64, 0.0) * lab.clearance();
        if lab.probe.is_some() {
            lab.add_test_body_if_room(place)?;
            continue;
        }
        let brick = props::body(Shape::cuboid(CRATE).at(DVec3::new(0.3, -0.2, 0.1)))
            .at(place)
            .turned(props::askew());
        let spin = lab.gentle_spin(DVec3::new(1.0, -2.0, index as f64));
        lab.add(
            brick
                .with_linear_velocity(props::THROW)
                .with_angular_velocity(spin),
        )?;
    }
    Ok(())
}

fn flight_is_rewound() -> Check {
    let scene = "A falling body is saved, falls on, and is restored. Its state is read at once, and in the steps that follow.";
    Check::new(
        "SNAPSHOT-1",
        "snapshots::flight_is_rewound",
        scene,
        |subject| {
            let mut lab = flight_lab(subject)?;
            add_flyers(&mut lab, 1)?;
            advance(&mut lab, 2)?;
            let (saved, snapshot, steps) =
                (Recording::now(&mut lab)?, lab.save()?, lab.flight_steps());
            let flight = Recording::of(&mut lab, steps)?;
            lab.control_state(lab.live_bodies()[0])?;
            lab.restore(&snapshot)?;
            saved.expect_restored(&mut lab)?;
            flight
                .expect_similar(&mut lab)
                .because("Only the reported states are restored, and not the engine's.")
        },
    )
    .witness_of(Capability::Snapshots)
}

fn any_snapshot_any_time() -> Check {
    let scene = "Up to 40 falling bodies are saved at several moments, and the snapshots are restored in any order.";
    Check::new(
        "SNAPSHOT-1",
        "snapshots::any_snapshot_is_restored_any_number_of_times",
        scene,
        |subject| {
            let mut lab = flight_lab(subject)?;
            add_flyers(&mut lab, 40)?;
            if let [first, _, ..] = lab.live_bodies()[..] {
                lab.remove(first)?;
            }
            let steps = if lab.resolves_contacts() {
                lab.steps_between_events()
            } else {
                1
            };
            let mut saved = Vec::new();
            for index in 0..4 {
                // The first is from before the first step, when the bodies have no state to read.
                let states = (index > 0).then(|| Recording::now(&mut lab)).transpose()?;
                saved.push((lab.save()?, states, Recording::of(&mut lab, steps)?));
            }
            // Snapshots that are dropped must not take the others with them.
            (0..20).try_for_each(|_| lab.save().map(drop))?;
            let shared =
                "Snapshots share one buffer, so that a later one overwrites an earlier one.";
            let used_up = "Restoring a snapshot changes it, or it points into the live state.";
            let unstepped = "Bodies that wait for their first step are not saved.";
            for (index, cause) in [
                (3, shared),
                (1, shared),
                (1, used_up),
                (2, shared),
                (0, unstepped),
                (3, used_up),
                (0, used_up),
            ] {
                lab.note(format!("Snapshot {index} of 0 to 3 is restored."));
                let (snapshot, states, motion) = &saved[index];
                lab.restore(snapshot)?;
                states
                    .as_ref()
                    .map_or(Ok(()), |states| states.expect_restored(&mut lab))
                    .because(cause)?;
                motion.expect_similar(&mut lab).because(cause)?;
            }
            lab.note("Two snapshots are restored, and the result saved, with no step between.");
            lab.restore(&saved[1].0)?;
            lab.restore(&saved[2].0)?;
            let copy = lab.save()?;
            advance(&mut lab, steps)?;
            lab.restore(&copy)?;
            saved[2]
                .2
                .expect_similar(&mut lab)
                .because("`restore` is deferred to the next step, and `save` misses it.")?;
            // A snapshot may outlive its solver.
            drop(lab);
            Ok(())
        },
    )
}

fn contacts_and_sleep(subject: &Subject, kind: Kind) -> Outcome {
    let mut lab = contact_lab(subject)?;
    let rough = Material::new(0.4, 0.0);
    lab.add_scene(props::floor(kind).with_material(rough));
    let sliding = props::body(Shape::cuboid(CRATE)).at(SPOT + DVec3::new(-2.5, -1.5, CRATE.z));
    lab.add(
        sliding
            .with_linear_velocity(DVec3::Y * 3.0)
            .with_material(rough),
    )?;
    // It is at the top of its flight when it is saved, where it is as slow as a sleeping body.
    let tossed = props::ball().at(SPOT + DVec3::new(2.5, 0.0, BALL_RADIUS + 1.5));
    let rise = lab.steps_in(0.2, 1);
    lab.add(tossed.with_linear_velocity(-lab.world.gravity * rise as f64 * lab.step))?;
    for block in props::stacked_boxes()
        .into_iter()
        .take(1 + usize::from(lab.declared.contacts))
    {
        lab.add(block)?;
    }
    advance(&mut lab, rise)?;
    let (moving, early, steps) = (Recording::now(&mut lab)?, lab.save()?, lab.steps_in(0.4, 1));
    let motion = Recording::of(&mut lab, steps)?;
    lab.rest_long()?;
    let (resting, late) = (Recording::now(&mut lab)?, lab.save()?);
    let rest = Recording::of(&mut lab, steps)?;

    lab.note("The bodies sleep when the snapshot of their motion is restored.");
    lab.restore(&early)?;
    moving
        .expect_restored(&mut lab)
        .because("Sleeping bodies are not restored.")?;
    motion
        .expect_similar(&mut lab)
        .because("Restored bodies stay asleep, or keep the contacts of their later places.")?;
    lab.note("The bodies move when the snapshot of their rest is restored.");
    lab.restore(&late)?;
    resting
        .expect_restored(&mut lab)
        .because("Sleeping bodies are not saved.")?;
    rest.expect_similar(&mut lab)
        .because("The broad phase or the contacts are still those of before the restore.")
}

/// Drops as many bodies as the capabilities allow onto a tilted floor and one another.
fn add_pile(lab: &mut Lab) -> Outcome {
    let rough = Material::new(0.6, 0.2);
    if let Some(kind) = floor_kind(lab) {
        let top = Pose::new(SPOT, DQuat::from_rotation_x(0.02));
        lab.add_scene(props::ramp(kind, top).with_material(rough));
        if lab.declared.kinematic_foreign_bodies {
            let post = props::scenery(Kind::Kinematic, Shape::cuboid(DVec3::splat(0.15)));
            lab.add_scene(post.at(SPOT + DVec3::X * 0.3).with_material(rough));
        }
        lab.send_update()?;
    }
    if lab.probe.is_some() {
        return (0..3).try_for_each(|lane| {
            lab.add_test_body_if_room(lab.lane(lane) + DVec3::Z * (lab.underside + 0.5))
                .map(drop)
        });
    }
    let mut random = Random::new(7);
    let shapes = [
        Shape::cuboid(DVec3::new(0.18, 0.14, 0.1)),
        Shape::convex(props::globe(10, 0.22)),
        Shape::capsule(0.12, 0.1),
        Shape::cuboid(DVec3::splat(0.13)).at(DVec3::X * 0.05),
    ];
    for (index, shape) in (0..12).zip(shapes.iter().cycle()) {
        let cell = props::cell(index % 4, 2) + DVec3::Z * f64::from(index / 4 + 1);
        let turn = DQuat::from_scaled_axis(DVec3::from_array(
            [(); 3].map(|()| random.between(-2.0, 2.0)),
        ));
        let body = props::body(shape.clone())
            .at(SPOT + cell * 0.56)
            .turned(turn);
        lab.add(
            body.with_linear_velocity(-cell.with_z(0.0))
                .with_material(rough),
        )?;
    }
    // It rests from the start, and so falls asleep at a known time.
    let loner = props::body(Shape::cuboid(CRATE)).at(SPOT + DVec3::new(2.8, 0.0, CRATE.z + 0.02));
    lab.add(loner.with_material(rough)).map(drop)
}

fn bits_repeat() -> Check {
    let scene = "A pile is saved before it falls, while it tumbles, while it settles and at rest. Each \
                 snapshot is restored twice, and the same steps follow.";
    Check::new(
        "SNAPSHOT-1",
        "snapshots::restored_run_gives_the_same_bits",
        scene,
        |subject| {
            let mut lab = flight_lab(subject)?;
            add_pile(&mut lab)?;
            let lengths = match lab.resolves_contacts() {
                true => {
                    [0.35, 0.35, 0.7, 1.2, 0.2].map(|seconds| lab.steps_in(seconds, 1).min(600))
                }
                false => [1; 5],
            };
            let mut saved = Vec::new();
            for steps in lengths {
                saved.push((lab.time(), lab.save()?, Recording::of(&mut lab, steps)?));
            }
            lab.control_state(lab.live_bodies()[0])?;
            for index in [4, 2, 1, 3, 0, 1, 2, 0, 4] {
                let (time, snapshot, motion) = &saved[index];
                lab.note(format!(
                    "This snapshot was saved after {} s.",
                    number(*time)
                ));
                lab.restore(snapshot)?;
                motion.expect_identical(&mut lab)?;
            }
            Ok(())
        },
    )
    .needing(&[Capability::Deterministic])
}

fn clock_goes_on() -> Check {
    let scene = "A body on a kinematic lift is saved. Later the lift has moved, the snapshot is \
                 restored, and the lift is teleported back. Then it rises at 0.5 m/s.";
    Check::new("SNAPSHOT-1", "snapshots::kinematic_bodies_follow_the_rising_clock", scene, |subject| {
        const SPEED: f64 = 0.5;
        let mut lab = contact_lab(subject)?;
        let lift = lab.add_scene(props::floor(Kind::Kinematic));
        let body = land_on_the_spot(&mut lab)?;
        let (start, snapshot) = (lab.scene_pose(lift), lab.save()?);
        lab.move_scene(lift, props::gliding(DVec3::NEG_Z * SPEED));
        lab.run_for(2.0)?;
        lab.restore(&snapshot)?;
        lab.teleport_scene(lift, start);
        lab.run_for(0.3)?;
        lab.expect_resting_on(body, SPOT.z)
            .because("After `restore`, a kinematic body does not follow the next update, or keeps its old velocity.")?;
        lab.move_scene(lift, props::gliding(DVec3::Z * SPEED));
        lab.run_for(0.6)?;
        let risen = lab.scene_pose(lift).position.z - start.position.z;
        // SCENE-5 lets the lift lag by a frame and a step, and soft contacts add to that.
        let band: Band = lab.resting_on(SPOT.z + risen).widened(SPEED * (2.0 * lab.step + 0.05), 0.03);
        lab.expect(body, &Quantity::height(), band)
            .because("The clock is restored too, so that updates seem to lie in the future. End times keep increasing.")
    })
    .needing(&[Capability::KinematicForeignBodies])
}
