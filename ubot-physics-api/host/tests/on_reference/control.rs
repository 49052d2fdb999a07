//! HOST-17 and HOST-18: inputs, filters and sensors, by component.

use ubot_physics_api::ext::*;

use super::*;

#[test]
fn a_controllers_spring_swings_at_its_natural_frequency() {
    const OMEGA: f64 = 3.0;
    for rate in RATES {
        for mass in [1e-3, 1e3] {
            let (mut world, actor) = world_at(rate, 0.0);
            let desc = cuboid(Mobility::Movable, DVec3::X, DVec3::splat(0.1));
            let body = world.add_component(actor, desc).unwrap();
            world
                .bind("reference", [BodySpec::new(body).with_mass(mass)])
                .unwrap();
            for frame in 0..=5 {
                let spring = |step: &mut BetweenSteps| {
                    let position = step.body_state(body)?.pose.position;
                    // The force is one step late, which is an error of first order in the step.
                    let error = position.x - (OMEGA * step.time()).cos();
                    assert!(error.abs() < 2.0 * OMEGA / rate, "{error} at {rate} Hz");
                    step.set_wrench(
                        body,
                        Wrench::ZERO.with_force(-mass * OMEGA * OMEGA * position),
                    )
                };
                world
                    .advance_to_with(f64::from(frame) / 5.0, spring)
                    .unwrap();
            }
            assert!(world.component(body).unwrap().pose().position.x < -0.9);
        }
    }
}

#[test]
fn a_box_falls_through_a_trapdoor_that_is_switched_off_and_the_floor_then_bears_its_weight() {
    for rate in RATES {
        let (mut world, actor) = world_at(rate, GRAVITY);
        let floor = world.add_component(actor, floor()).unwrap();
        let trapdoor = cuboid(Mobility::Static, 0.45 * DVec3::Z, DVec3::new(1.0, 1.0, 0.1));
        let trapdoor = world.add_component(actor, trapdoor).unwrap();
        let load = cuboid(Mobility::Movable, 0.6 * DVec3::Z, DVec3::splat(0.2));
        let load = world.add_component(actor, load).unwrap();
        world
            .bind("reference", [BodySpec::new(load).with_mass(5.0)])
            .unwrap();
        let assert_rests_on = |world: &mut World, support: ComponentId| {
            let start = world.time().unwrap_or(0.0);
            for frame in 0..=4 {
                world.advance_to(start + f64::from(frame) / 2.0).unwrap();
            }
            let contacts = world.contacts(load).unwrap();
            assert!(contacts.iter().all(|contact| contact.other == support));
            let force: DVec3 = contacts.iter().filter_map(|contact| contact.force).sum();
            assert!(force.abs_diff_eq(5.0 * GRAVITY * DVec3::Z, 0.5), "{force}");
            let down = Ray::new(
                world.component(load).unwrap().pose().position,
                -DVec3::Z,
                1.0,
            );
            let hit = world.cast_ray("reference", down, &[load]).unwrap().unwrap();
            assert_eq!(hit.component, support);
            assert!((hit.distance - 0.1).abs() < 0.005);
        };
        assert_rests_on(&mut world, trapdoor);
        world.set_pair_collides(load, trapdoor, false).unwrap();
        // A new material sends the trapdoor again, and the filter must follow it.
        world
            .set_material(trapdoor, Material::new(1.0, 0.0))
            .unwrap();
        assert_rests_on(&mut world, floor);
    }
}
