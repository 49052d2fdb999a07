//! What rests falls asleep, every cause wakes it, and nothing sleeps in mid-air.

use crate::rig::*;

/// A floor, and three cubes asleep on it from the bottom up.
fn sleeping_stack() -> (Rig, SceneId, [BodyHandle; 3]) {
    let mut rig = Rig::new(60.0);
    let floor = rig.floor();
    let cubes = [0.5, 1.5, 2.5].map(|z| rig.body(cube(0.5), at(0.0, 0.0, z)));
    rig.run(3.0);
    for cube in cubes {
        assert!(rig.solver.is_asleep(cube).unwrap());
        assert_eq!(rig.state(cube).linear_acceleration, Some(DVec3::ZERO));
    }
    (rig, floor, cubes)
}

#[test]
fn a_stack_falls_when_its_floor_is_removed_or_replaced() {
    for lower_floor in [false, true] {
        let (mut rig, floor, cubes) = sleeping_stack();
        rig.remove(floor);
        if lower_floor {
            rig.slab(at(0.0, 0.0, -5.0));
        }
        rig.step();
        assert_near!(
            cubes
                .map(|cube| rig.state(cube).linear_acceleration.unwrap().z)
                .iter()
                .sum::<f64>(),
            -3.0 * G,
            0.01
        );
        rig.run(0.5);
        assert_near!(rig.velocity(cubes[2]).z, -G * 31.0 / 60.0, 0.02);
    }
}

#[test]
fn a_stack_falls_when_its_base_is_removed_or_put_elsewhere() {
    for removed in [false, true] {
        let (mut rig, _, [base, _, top]) = sleeping_stack();
        if removed {
            rig.solver.remove_body(base).unwrap();
        } else {
            rig.solver.set_pose(base, at(5.0, 0.0, 0.5)).unwrap();
        }
        rig.run(0.3);
        assert_near!(rig.velocity(top).z, -0.3 * G, 0.02);
    }
}

#[test]
fn a_kinematic_body_that_arrives_pushes_a_sleeper() {
    let (mut rig, _, [.., top]) = sleeping_stack();
    let ram = rig.kinematic(cube(0.2), at(-3.0, 0.0, 2.3));
    rig.drive(ram, 2.6, 60.0, |time| at(time - 3.0, 0.0, 2.3));
    assert!(rig.position(top).x > 0.25);
}

#[test]
fn a_scene_body_added_into_a_sleeper_pushes_it_out() {
    let (mut rig, _, [.., top]) = sleeping_stack();
    rig.slab(at(0.0, 0.0, 0.2));
    rig.run(2.0);
    assert_near!(rig.position(top).z, 2.7, 0.003);
}

#[test]
fn a_sleeper_shares_the_momentum_of_what_hits_it() {
    let mut rig = Rig::new(60.0).made_of(0.0, 0.0);
    rig.floor();
    let sleeper = rig.body(Shape::sphere(0.5), at(0.0, 0.0, 0.5));
    rig.run(2.0);
    assert!(rig.solver.is_asleep(sleeper).unwrap());
    rig.thrown(Shape::sphere(0.5), at(-5.0, 0.0, 0.5), v(20.0, 0.0, 0.0));
    rig.run(0.5);
    assert_near!(rig.velocity(sleeper).x, 10.0, 0.01);
}

#[test]
fn every_control_wakes_its_body() {
    type Control = fn(&mut Rig, BodyHandle);
    let controls: [Control; 5] = [
        |rig, body| rig.solver.apply_force(body, v(0.0, 0.0, 100.0)).unwrap(),
        |rig, body| {
            rig.solver
                .hold_force(body, v(0.0, 0.0, 20.0), DVec3::ZERO)
                .unwrap()
        },
        |rig, body| rig.solver.apply_torque(body, v(30.0, 0.0, 0.0)).unwrap(),
        |rig, body| rig.solver.apply_impulse(body, DVec3::Z).unwrap(),
        |rig, body| {
            rig.solver
                .set_velocity(body, DVec3::Z, DVec3::ZERO)
                .unwrap()
        },
    ];
    for control in controls {
        let (mut rig, _, [base, _, top]) = sleeping_stack();
        control(&mut rig, top);
        rig.step();
        assert!(rig.velocity(top).z > 0.05);
        assert!(!rig.solver.is_asleep(base).unwrap());
    }
}

#[test]
fn a_slow_drifter_and_a_hovering_body_never_sleep() {
    let mut rig = Rig::weightless(60.0);
    let drifter = rig.thrown(cube(0.5), Pose::IDENTITY, v(1e-5, 0.0, 0.0));
    rig.run(100.0);
    assert_near!(rig.position(drifter).x, 1e-3, 1e-12);

    let mut rig = Rig::new(60.0);
    let drone = rig.body(cube(0.5), Pose::IDENTITY);
    rig.solver
        .hold_force(drone, v(0.0, 0.0, G), DVec3::ZERO)
        .unwrap();
    rig.run(5.0);
    assert!(!rig.solver.is_asleep(drone).unwrap());
}
