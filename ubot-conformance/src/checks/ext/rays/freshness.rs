//! RAY-2: rays see the world as the last step left it.

use ubot_physics_api::ext::BodyRef;
use ubot_physics_api::{DQuat, DVec3, Pose, Shape};

use super::shot::{DISTANCE, Shot, expect_hits, ray_lab};
use crate::checks::Check;
use crate::checks::ext::fixtures::{Placed, Role, advance, at_rest, contact_lab, flight_lab};
use crate::contract::Capability::{
    self, BodyInputs, KinematicForeignBodies, PairFilter, RigidBodies, Snapshots,
};
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Kind, Lab};
use crate::subject::{Subject, body_name};

const HALF: DVec3 = DVec3::new(0.3, 0.2, 0.1);

const STALE: &str = "Rays see an earlier pose. Update the colliders' poses and the broad phase \
                     after the step has moved the bodies, or before a cast.";

pub(super) fn list(checks: &mut Vec<Check>) {
    let check = |rule, name: &str, scene, needs: &[Capability], body: fn(&Subject) -> Outcome| {
        Check::new(rule, format!("rays::{name}"), scene, body).needing(needs)
    };
    checks.extend([
        check(
            "RAY-2",
            "flying_body_is_hit_where_it_is",
            "A box flies at 25 m/s and tumbles. After each step, rays are cast at its reported pose.",
            &[RigidBodies],
            flying_body,
        ),
        check(
            "RAY-2",
            "kinematic_body_is_hit_where_it_is",
            "Rays are cast at a kinematic box while it moves, after it has stopped, and after a teleport.",
            &[KinematicForeignBodies],
            kinematic_body,
        ),
        check(
            "RAY-2",
            "body_is_hit_where_it_was_set",
            "A box is set to another pose, and rays are cast after the next step.",
            &[RigidBodies, BodyInputs],
            body_that_was_set,
        ),
        check(
            "RAY-2",
            "body_is_hit_where_it_was_restored",
            "A snapshot brings a thrown box back, and rays are cast after the next step.",
            &[RigidBodies, Snapshots],
            restored_body,
        ),
    ]);
    checks.extend(Role::checks(
        "RAY-2",
        "rays::additions_and_removals_are_seen",
        "A box is added in front of another, and later removed. Both are {role}.",
        &[RigidBodies],
        additions_and_removals,
    ));
    let sleeping = Check::for_each_kind(
        "RAY-1",
        "rays::sleeping_body_is_hit",
        "A box rests on a {kind} floor until any engine has put it to sleep.",
        sleeping_body,
    );
    checks.extend(sleeping.map(Check::with_plain_bodies));
    let scene = "Two boxes have their collision switched off. Rays still have to hit both.";
    checks.push(check(
        "RAY-1",
        "pair_filter_hides_no_body",
        scene,
        &[RigidBodies, PairFilter],
        filtered_bodies,
    ));
}

fn add_box(lab: &mut Lab, role: Role, position: DVec3) -> Outcome<Placed> {
    role.add(lab, &[Shape::cuboid(HALF)], Pose::from_position(position))
}

/// Short rays at three faces, which miss a body whose bounds lag behind it.
fn expect_box_at(lab: &mut Lab, body: BodyRef, pose: Pose) -> Outcome {
    let shots = DVec3::AXES.map(|normal| Shot::head_on(body, pose, normal * HALF, normal, 0.05));
    expect_hits(lab, &shots, &[])
}

fn expect_box(lab: &mut Lab, placed: Placed) -> Outcome {
    let pose = placed.pose(lab)?;
    expect_box_at(lab, placed.id, pose)
}

fn expect_nothing_at(lab: &mut Lab, position: DVec3) -> Outcome {
    let shot = Shot::past(Pose::from_position(position), DVec3::NEG_Y, DVec3::Y, 2.0);
    expect_hits(lab, &[shot], &[])
}

fn throw_box(lab: &mut Lab, speed: f64) -> Outcome<Placed> {
    let velocity = DVec3::new(0.8, -0.6, 0.0) * speed.min(1.0 / lab.step);
    let spin = lab.gentle_spin(DVec3::new(1.0, 2.0, 2.0));
    let thrown = props::body(Shape::cuboid(HALF))
        .at(SPOT)
        .with_linear_velocity(velocity);
    let body = lab.add(thrown.with_angular_velocity(spin))?;
    Ok(Placed::own(lab, body))
}

fn flying_body(subject: &Subject) -> Outcome {
    // The second run casts only once, for an engine that refreshes its query lazily.
    for casts_every_step in [true, false] {
        let mut lab = flight_lab(subject)?;
        let thrown = throw_box(&mut lab, 25.0)?;
        let steps = lab.flight_steps();
        for step in 1..=steps {
            advance(&mut lab, 1)?;
            if casts_every_step || step == steps {
                lab.note(format!("This is after step {step}."));
                expect_box(&mut lab, thrown).because(STALE)?;
            }
        }
    }
    Ok(())
}

fn kinematic_body(subject: &Subject) -> Outcome {
    const SPEED: f64 = 3.0;
    let role = Role::Scene(Kind::Kinematic);
    let mut lab = ray_lab(subject, role)?;
    let id = lab.add_scene(props::scenery(Kind::Kinematic, Shape::cuboid(HALF)).at(SPOT));
    advance(&mut lab, 1)?;
    lab.move_scene(id, props::gliding(DVec3::X * SPEED));
    // SCENE-5 lets it lag by a frame and a step.
    let lag = SPEED * 2.0 * lab.step;
    lab.note("It moves at 3 m/s.");
    for _ in 0..lab.flight_steps() {
        advance(&mut lab, 1)?;
        let lagging = Pose::from_position(DVec3::NEG_X * lag / 2.0) * lab.scene_pose(id);
        let shot = Shot::head_on(id.into(), lagging, DVec3::X * HALF, DVec3::X, 1.0 + lag);
        expect_hits(&mut lab, &[shot.within(lag / 2.0 + DISTANCE)], &[]).because(STALE)?;
    }
    lab.note("It has stopped.");
    lab.stop_scene(id);
    advance(&mut lab, 3)?;
    let stopped = lab.scene_pose(id);
    expect_box_at(&mut lab, id.into(), stopped).because(STALE)?;
    lab.note("It has been teleported and turned, before the last step.");
    let pose = Pose::new(SPOT + DVec3::new(-4.0, 5.0, 2.0), props::askew());
    lab.teleport_scene(id, pose);
    advance(&mut lab, 1)?;
    expect_box_at(&mut lab, id.into(), pose).because(STALE)?;
    expect_nothing_at(&mut lab, stopped.position).because(STALE)
}

fn body_that_was_set(subject: &Subject) -> Outcome {
    let mut lab = ray_lab(subject, Role::Own)?;
    let body = lab.add(props::body(Shape::cuboid(HALF)).at(SPOT))?;
    let placed = Placed::own(&lab, body);
    advance(&mut lab, 2)?;
    expect_box(&mut lab, placed).blaming("RAY-1")?;
    let pose = Pose::new(
        SPOT + DVec3::new(6.0, -7.0, 3.0),
        DQuat::from_rotation_y(0.8),
    );
    lab.set_body_state(body, &at_rest(pose))?;
    advance(&mut lab, 1)?;
    expect_box(&mut lab, placed).because("`set_body_state` does not update what rays see.")
}

fn restored_body(subject: &Subject) -> Outcome {
    let mut lab = flight_lab(subject)?;
    let thrown = throw_box(&mut lab, 8.0)?;
    advance(&mut lab, 1)?;
    let snapshot = lab.save()?;
    let steps = lab.flight_steps();
    advance(&mut lab, steps)?;
    expect_box(&mut lab, thrown).because(STALE)?;
    lab.restore(&snapshot)?;
    advance(&mut lab, 1)?;
    expect_box(&mut lab, thrown).because("`restore` does not update what rays see.")
}

fn additions_and_removals(subject: &Subject, role: Role) -> Outcome {
    let mut lab = ray_lab(subject, role)?;
    // The boxes are in a column, so that they stay in line however far own ones fall.
    let behind = add_box(&mut lab, role, SPOT)?;
    advance(&mut lab, 2)?;
    expect_box(&mut lab, behind).blaming("RAY-1")?;
    for _ in 0..3 {
        lab.note("The front box was added before the last step.");
        let front = add_box(&mut lab, role, SPOT + DVec3::Z * 2.0)?;
        advance(&mut lab, 1)?;
        expect_box(&mut lab, front)
            .because("A new body is not seen until a later step, or never.")?;

        lab.note("The front box was removed, and another added far away, after the last step.");
        let top = front.pose(&mut lab)?.position.z + 1.0;
        let back = behind.pose(&mut lab)?;
        let shot = Shot::head_on(
            behind.id,
            back,
            DVec3::Z * HALF,
            DVec3::Z,
            top - back.position.z,
        );
        front.remove(&mut lab)?;
        let cause = "The ray query still holds a removed body. Update it, or skip such colliders.";
        let expect_not_named = |lab: &mut Lab, named: &[BodyRef]| {
            let hit = lab.cast_rays(&[shot.ray()], &[])?[0].filter(|hit| named.contains(&hit.body));
            let observed = hit.map(|hit| format!("a hit there on {}", body_name(hit.body)));
            lab.require(
                hit.is_none(),
                "no hit on the removed body",
                observed.unwrap_or_default(),
            )
            .because(cause)
        };
        expect_not_named(&mut lab, &[front.id])?;
        // It may get the removed body's handle, or its slot in the engine.
        let newcomer = add_box(&mut lab, role, SPOT + DVec3::X * 9.0)?;
        role.send(&mut lab)?;
        expect_not_named(&mut lab, &[front.id, newcomer.id])?;

        lab.note("The front box was removed before the last step.");
        advance(&mut lab, 1)?;
        let back = behind.pose(&mut lab)?;
        let shot = Shot::head_on(
            behind.id,
            back,
            DVec3::Z * HALF,
            DVec3::Z,
            top - back.position.z,
        );
        expect_hits(&mut lab, &[shot], &[]).because("The removed body still blocks rays.")?;
        newcomer.remove(&mut lab)?;
    }
    Ok(())
}

fn sleeping_body(subject: &Subject, kind: Kind) -> Outcome {
    let mut lab = contact_lab(subject)?;
    lab.add_scene(props::floor(kind));
    let block = props::body(Shape::cuboid(HALF)).with_material(props::GRIPPY);
    let body = lab.add(block.at(SPOT + DVec3::Z * HALF.z))?;
    lab.rest_long()?;
    let placed = Placed::own(&lab, body);
    expect_box(&mut lab, placed).because("Rays search only the bodies that are awake.")
}

fn filtered_bodies(subject: &Subject) -> Outcome {
    let mut lab = ray_lab(subject, Role::Own)?;
    let body = lab.add(props::body(Shape::cuboid(HALF)).at(SPOT))?;
    let boxes = [
        Placed::own(&lab, body),
        add_box(&mut lab, Role::Own, SPOT + DVec3::X * 3.0)?,
    ];
    lab.set_pair_collides(body, boxes[1].id, false)?;
    advance(&mut lab, 2)?;
    let outcome = boxes
        .into_iter()
        .try_for_each(|placed| expect_box(&mut lab, placed));
    outcome.because("The pair filter changes collision groups that rays also use.")
}
