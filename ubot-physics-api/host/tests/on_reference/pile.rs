//! HOST-22: a pile that is saved in mid-collapse.

use super::*;

/// Twelve tilted boxes, a third of a second into their fall onto each other.
fn collapsing_pile(rate: f64, contact_solver: &str) -> (World, Vec<ComponentId>) {
    let desc = WorldDesc::default().with_setting("contact_solver", contact_solver);
    let (mut world, actor) = world_from(desc, rate, GRAVITY);
    world.add_component(actor, floor()).unwrap();
    // It stands still, and so must not spoil the bits.
    let parked = cuboid(
        Mobility::Movable,
        DVec3::new(-0.25, 0.0, 0.2),
        DVec3::new(0.2, 1.0, 0.4),
    );
    world.add_component(actor, parked).unwrap();
    let boxes: Vec<_> = (0..12)
        .map(|number| {
            let center = DVec3::new(
                0.25 * f64::from(number % 2),
                0.01 * f64::from(number),
                0.15 + 0.26 * f64::from(number / 2),
            );
            let mut desc = cuboid(Mobility::Movable, center, DVec3::splat(0.2));
            desc.transform.rotation = DQuat::from_rotation_x(0.2 * f64::from(number % 3));
            world.add_component(actor, desc).unwrap()
        })
        .collect();
    world.bind("reference", boxes.clone()).unwrap();
    for frame in 0..=20 {
        world.advance_to(f64::from(frame) / 60.0).unwrap();
    }
    (world, boxes)
}

/// Runs more 60 Hz frames, and returns the bits of every pose and velocity after each.
fn run(world: &mut World, boxes: &[ComponentId], frames: u32) -> Vec<u64> {
    let mut bits = Vec::new();
    for _ in 0..frames {
        world
            .advance_to(world.time().unwrap() + 1.0 / 60.0)
            .unwrap();
        for &id in boxes {
            let state = world.body_state(id).unwrap();
            let vectors = [
                state.pose.position,
                state.linear_velocity,
                state.angular_velocity,
            ];
            let numbers = vectors
                .iter()
                .flat_map(DVec3::to_array)
                .chain(state.pose.rotation.to_array());
            bits.extend(numbers.map(f64::to_bits));
        }
    }
    bits
}

#[test]
fn a_restored_pile_repeats_bit_for_bit_1000_times_with_steady_memory() {
    // The scalar solver's steps cost far more, so it gets fewer repeats.
    for (contact_solver, repeats) in [("wide", 1000), ("scalar", 20)] {
        let (mut world, boxes) = collapsing_pile(60.0, contact_solver);
        assert!(!world.contacts(boxes[2]).unwrap().is_empty());
        let mut snapshot = world.save().unwrap();
        let first = run(&mut world, &boxes, 5);
        assert_ne!(run(&mut world, &boxes, 5), first);

        let mut repeat = |times: u32| {
            for _ in 0..times {
                world.restore(&snapshot).unwrap();
                snapshot = world.save().unwrap();
                assert!(run(&mut world, &boxes, 5) == first, "{contact_solver}");
            }
        };
        // The first few grow the buffers to their steady size.
        repeat(10);
        let allocations = allocation_counter::measure(|| repeat(repeats - 10));
        assert_eq!(allocations.bytes_current, 0, "{contact_solver}");
    }
}

#[test]
fn a_restored_pile_repeats_at_any_step_under_the_same_frames() {
    for rate in RATES {
        let (mut world, boxes) = collapsing_pile(rate, "auto");
        let snapshot = world.save().unwrap();
        let first = run(&mut world, &boxes, 7);
        for _ in 0..2 {
            world.restore(&snapshot).unwrap();
            assert!(run(&mut world, &boxes, 7) == first, "{rate} Hz");
        }
    }
}
