//! SCENE-1, SCENE-6 and SCENE-11: a scene body is there from the next step on, and stays put.

use ubot_physics_api::{DQuat, DVec3, Pose, SceneBody, Shape};

use crate::checks::Check;
use crate::checks::shapes::{Role, Specimen};
use crate::contract::{Because, Outcome};
use crate::lab::props::{self, BALL_RADIUS, Place, SPOT};
use crate::lab::{Band, Kind, Lab, Quantity, WEAK_GRAVITY, only_when, tolerance};
use crate::subject::Subject;

const EXPIRES: &str = "A scene body falls or vanishes when no update comes for a while. It may be \
                       a dynamic body that is held by a target which expires.";

pub(super) fn list(checks: &mut Vec<Check>) {
    let witnesses = stops_a_body().into_iter().zip(Kind::ALL);
    checks.extend(witnesses.map(|(check, kind)| check.witness_of(kind.capability())));
    checks.extend(at_its_pose());
    checks.extend(from_every_side());
    checks.extend(from_the_next_step());
    checks.extend(through_other_updates());
    checks.extend(back_to_back_updates());
    checks.extend(stays_put());
    checks.extend(bears_a_load());
    checks.extend(pushes_out());
    checks.extend(pushes_aside());
}

fn stops_a_body() -> [Check; 2] {
    let scene = "A body is released above a {kind} cube of 2 m, and, as a control, above nothing.";
    let name = "scene::scene_body_stops_an_own_body";
    Check::for_each_kind("SCENE-1", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        let body = lab.land_test_body_on(SPOT)?;
        lab.expect_to_fall(body)
            .because("Something that is not in the scene stops the body.")?;
        drop(lab);

        let mut lab = Lab::for_contact(subject)?;
        lab.add_scene(props::scenery(kind, Shape::cuboid(DVec3::ONE)).at(SPOT - DVec3::Z));
        let body = lab.land_test_body_on(SPOT)?;
        lab.run_for(lab.fall_time(1.5))?;
        // The cube's exact size is left to SHAPE-2.
        let on_top = lab.resting_on(SPOT.z).widened(0.6, 1.1);
        let flag = kind.capability().name();
        lab.expect(body, &Quantity::height(), on_top)
            .because(format!(
                "`{flag}` is declared, but nothing stops the body there. `update_scene` may not be \
                 implemented, or may not take the pose as metres."
            ))
    })
}

fn at_its_pose() -> [Check; 2] {
    let specimens = |_| {
        let cause = "The scene body's rotation may be dropped, or be converted wrongly.";
        let faces = [DVec3::X, DVec3::NEG_Y].map(|normal| {
            let block = Shape::cuboid(DVec3::splat(0.7)).at(normal * 1.5);
            Specimen::new(
                "the outer face of a cube 1.5 m off its body's origin",
                block,
                normal * 2.2,
                normal,
            )
        });
        let plank = Shape::cuboid(DVec3::new(2.0, 0.5, 0.5));
        let end = Specimen::new("the end of a plank", plank, DVec3::X * 2.0, DVec3::X);
        [end]
            .into_iter()
            .chain(faces)
            .map(|it| it.suspecting(cause))
            .collect()
    };
    let scene = "A long body is touched at its far end.";
    Kind::ALL.map(|kind| {
        Role::Scene(kind).check(
            "SCENE-1",
            "scene::scene_body_is_at_its_pose",
            scene,
            specimens,
        )
    })
}

fn from_every_side() -> [Check; 2] {
    let scene = "A ball is thrown at 2 m/s at a {kind} wall or ceiling 0.2 m away.";
    let name = "scene::scene_body_stops_from_every_side";
    Check::for_each_kind("SCENE-1", name, scene, |subject, kind| {
        let meshes = if kind == Kind::Static {
            &[false, true][..]
        } else {
            &[false]
        };
        let directions = [DVec3::X, DVec3::NEG_Y, DVec3::Z].into_iter();
        for (direction, is_mesh) in
            directions.flat_map(|it| meshes.iter().map(move |is_mesh| (it, *is_mesh)))
        {
            let mut lab = Lab::for_contact_under(subject, WEAK_GRAVITY)?;
            let (what, rule, shape) = match is_mesh {
                true => ("mesh", "SHAPE-5", props::grid(1, 3.0)),
                false => ("box", "SCENE-1", Shape::cuboid(DVec3::ONE)),
            };
            lab.note(format!("It is thrown along {direction}, at a {what}."));
            let facing = DQuat::from_rotation_arc(DVec3::Z, -direction);
            // Off the middle, where the mesh has its diagonal.
            let depth = if is_mesh { 0.0 } else { 1.0 };
            let middle = SPOT + direction * (0.2 + BALL_RADIUS + depth) + facing * DVec3::X * 0.6;
            lab.add_scene(props::scenery(kind, shape).posed(Pose::new(middle, facing)));
            let ball = lab.add(props::ball().at(SPOT).with_linear_velocity(direction * 2.0))?;
            lab.run_for(0.5)?;
            let advance = Quantity::new("advance", "m", move |it| {
                (it.pose.position - SPOT).dot(direction)
            });
            let farthest = lab
                .trace(ball)
                .iter()
                .map(|it| advance.of(&it.state))
                .fold(0.0, f64::max);
            lab.expect_value(
                ball,
                "farthest advance",
                "m",
                farthest,
                Band::around(0.2, 0.08 + 2.0 * lab.step),
            )
            .blaming(rule)?;
        }
        Ok(())
    })
    .map(Check::with_plain_bodies)
}

fn from_the_next_step() -> [Check; 2] {
    let scene = "A ball is falling when a {kind} floor is added, 35 mm into it. The very next step \
                 has to differ from free fall.";
    let name = "scene::scene_body_collides_from_the_next_step";
    Check::for_each_kind("SCENE-1", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        let ball = lab.add(props::ball().at(SPOT).with_linear_velocity(DVec3::NEG_Z))?;
        lab.fly(2)?;
        let [before, now] = [0, 1].map(|index| lab.trace(ball)[index].state.clone());
        let top = now.pose.position - DVec3::Z * (BALL_RADIUS - tolerance::RESTS_DEEP);
        lab.add_scene(props::floor_at(kind, top));
        let mut update = lab.take_update();
        // The frame may hold many steps. Only a kinematic pose is tied to the frame's time.
        update.sim_time += lab.step * if kind == Kind::Static { 8.0 } else { 1.0 };
        lab.send(&update)?;
        lab.fly(1)?;
        let gain = now.linear_velocity.z - before.linear_velocity.z;
        let slowed = Band::at_least(now.linear_velocity.z + gain + 0.1 * gain.abs());
        lab.expect(ball, &Quantity::velocity(2), slowed)
            .because("An added body seems to reach the engine a step or an update late.")
    })
    .map(Check::with_plain_bodies)
}

/// A small body well away from all else.
pub(super) fn bystander(kind: Kind) -> SceneBody {
    props::scenery(kind, Shape::sphere(0.3)).at(SPOT + DVec3::new(-6.0, 5.0, -2.0))
}

fn through_other_updates() -> [Check; 2] {
    let scene = "A body lies on a {kind} floor that was sent once. Updates follow that add and \
                 remove other bodies or hold nothing, and then none. At last a new body lands.";
    let name = "scene::scene_body_stays_until_it_is_removed";
    Check::for_each_kind("SCENE-1", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        let older = lab.add_scene(bystander(kind));
        lab.add_scene(props::floor(kind));
        let body = lab.land_test_body()?;
        let still_holds = |lab: &mut Lab, event: &str| {
            lab.note(format!("This is after {event}."));
            lab.run_without_updates(lab.fall_time(0.2))?;
            lab.expect_resting_on(body, SPOT.z)
                .because("An update holds only what has changed, and is not the whole scene.")
        };
        lab.send_update()?;
        still_holds(&mut lab, "an update with no changes")?;
        lab.add_scene(bystander(kind));
        lab.send_update()?;
        still_holds(&mut lab, "an update that adds another body")?;
        lab.remove_scene(older);
        lab.send_update()?;
        still_holds(&mut lab, "an update that removes an older body")?;
        lab.run_without_updates(3.0)?;
        still_holds(&mut lab, "3 s with no update").because(EXPIRES)?;
        lab.note("This is a new body, after the first was removed.");
        lab.remove(body)?;
        lab.land_test_body().map(drop)
    })
}

fn back_to_back_updates() -> [Check; 2] {
    let scene = "Four updates come with no step between them. They add a {kind} floor, add a \
                 higher one, remove that again, and change nothing. Then a body lands.";
    let name = "scene::updates_follow_each_other_with_no_step";
    Check::for_each_kind("SCENE-1", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        let body = lab.add_test_body(SPOT + DVec3::Z * (lab.underside + 0.35))?;
        lab.add_scene(props::floor(kind));
        lab.send_update()?;
        let passing = lab.add_scene(props::floor_at(kind, SPOT + DVec3::Z * 0.3));
        lab.send_update()?;
        lab.remove_scene(passing);
        lab.send_update()?;
        lab.send_update()?;
        lab.run_for(lab.fall_time(0.45) + 0.5)?;
        let cause = match lab.position(body)?.z > SPOT.z + lab.underside + 0.15 {
            true => "A body that is removed before any step is created all the same.",
            false => "Updates that wait for the next step overwrite each other.",
        };
        lab.expect_resting_on(body, SPOT.z).because(cause)
    })
}

fn stays_put() -> [Check; 2] {
    let scene = "A body, of 200 kg if it is plain, lands off the middle of a small {kind} slab and \
                 lies there for 2 s, and for up to 12 s more with no update. Then a light one lands on the other side.";
    let name = "scene::scene_body_neither_falls_nor_yields";
    Check::for_each_kind("SCENE-6", name, scene, |subject, kind| {
        expect_to_bear(subject, kind, 200.0)
    })
}

fn bears_a_load() -> [Check; 2] {
    let scene = "A body of 100 t lies off the middle of a small {kind} slab, with updates and \
                 without. Then a light one lands on the other side.";
    let name = "scene::scene_body_bears_a_heavy_load";
    Check::for_each_kind("SCENE-6", name, scene, |subject, kind| {
        expect_to_bear(subject, kind, 200.0)?;
        let mistake = "The scene body yields to a large load, as one that is held by a motor does.";
        only_when(
            expect_to_bear(subject, kind, 1e5),
            "the load is large",
            mistake,
        )
    })
    .map(Check::with_plain_bodies)
}

fn expect_to_bear(subject: &Subject, kind: Kind, mass: f64) -> Outcome {
    const CAUSE: &str = "The scene body seems to be a dynamic body in the engine.";
    let mut lab = Lab::for_contact(subject)?;
    let top = Pose::new(SPOT, DQuat::IDENTITY);
    lab.add_scene(props::slab(kind, DVec3::new(1.6, 1.0, 0.15), top).with_material(props::GRIPPY));
    let heavy = lab.stable_test_body(SPOT + DVec3::new(0.8, 0.2, lab.underside + 0.2))?;
    let heavy = lab.add(if lab.probe.is_none() {
        heavy.with_mass(mass)
    } else {
        heavy
    })?;
    lab.run_for(2.0)?;
    lab.run_without_updates(lab.fall_time(0.2) + (1000.0 * lab.step).clamp(2.0, 12.0))?;
    let held = lab.resting_on(SPOT.z).widened(0.05, 0.0);
    lab.expect(heavy, &Quantity::height(), held)
        .because(CAUSE)?;
    lab.remove(heavy)?;
    let light = lab.land_test_body_on(SPOT - DVec3::X * 0.8)?;
    lab.expect_resting_on(light, SPOT.z).because(CAUSE)
}

fn pushes_out() -> [Check; 2] {
    let scene =
        "A body lies on a {kind} floor for up to 30 s. Then a second floor is added, 0.1 m higher.";
    let name = "scene::added_body_pushes_a_resting_one_out";
    Check::for_each_kind("SCENE-11", name, scene, |subject, kind| {
        let mut lab = Lab::for_contact(subject)?;
        lab.add_scene(props::floor(kind));
        let body = lab.land_test_body()?;
        lab.run_without_updates((1500.0 * lab.step).clamp(5.0, 30.0))?;
        lab.add_scene(props::floor_at(kind, SPOT + DVec3::Z * 0.1));
        lab.run_for(2.0)?;
        lab.expect_resting_on(body, SPOT.z + 0.1)
            .because("The resting body may be asleep, and not be woken by a body that is added.")
    })
}

fn pushes_aside() -> [Check; 2] {
    let scene = "A box lies on a {kind} floor with no friction for 5 s. Then a body of each kind \
                 of shape is added, 0.1 m into its side.";
    let name = "scene::added_body_of_any_shape_pushes_a_resting_one_aside";
    Check::for_each_kind("SCENE-11", name, scene, |subject, kind| {
        let half = DVec3::new(0.5, 1.0, 1.0);
        let mut intruders = vec![
            ("box", Shape::cuboid(half)),
            ("sphere", Shape::sphere(half.x)),
            ("capsule", Shape::capsule(half.x, half.z)),
            ("hull", Shape::convex(props::corners(half))),
        ];
        if kind == Kind::Static {
            let wall = props::extrusion(&[(half.x, 1.0), (half.x, -3.0)], 1.0);
            intruders.push(("mesh", wall));
        }
        intruders.into_iter().try_for_each(|(what, shape)| {
            let mut lab = Lab::for_contact(subject)?;
            lab.note(format!("It is a {what}."));
            lab.add_scene(props::floor(kind).with_material(props::SLIPPERY));
            let block = lab.stable_test_body(SPOT + DVec3::Z * lab.underside)?;
            let block = lab.add(block.with_material(props::SLIPPERY))?;
            lab.frame()?;
            lab.run_without_updates(5.0)?;
            let rest = lab.position(block)?;
            // The box reaches 0.3 m to each side.
            lab.add_scene(props::scenery(kind, shape).at(rest - DVec3::X * (half.x + 0.2)));
            lab.run_for(1.0)?;
            let clear = Band::at_least(rest.x + 0.1 - tolerance::RESTS_DEEP);
            lab.expect(block, &Quantity::position(0), clear)
                .because("The resting body may be asleep, and not be woken by such a body.")
        })
    })
    .map(Check::with_plain_bodies)
}
