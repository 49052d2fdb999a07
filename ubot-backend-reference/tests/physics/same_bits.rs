//! The same calls give the same bits: on any number of threads, and from one version to the next.

use ubot_backend_reference::ReferenceOptions;

use crate::rig::*;

/// FNV-1a of the bodies' states.
fn hash(rig: &Rig, bodies: &[BodyHandle]) -> u64 {
    let vectors = bodies.iter().flat_map(|&body| {
        let state = rig.state(body);
        [
            state.pose.position,
            state.pose.rotation.xyz(),
            state.linear_velocity,
            state.angular_velocity,
        ]
    });
    let bytes = vectors
        .flat_map(|vector| vector.to_array())
        .flat_map(f64::to_le_bytes);
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// Enough bodies for one island to be halved, poured into a mesh bowl and stirred.
fn poured(options: ReferenceOptions) -> u64 {
    let mut rig = Rig::with(v(0.0, 0.0, -G), options).made_of(0.5, 0.2);
    rig.fixed(grid(40, 0.5, |x, y| 0.02 * (x * x + y * y)), Pose::IDENTITY);
    let paddle = rig.kinematic(Shape::cuboid(v(0.2, 3.0, 0.5)), at(0.0, 0.0, 0.6));
    let kinds = [
        Shape::sphere(0.3),
        cube(0.25),
        Shape::capsule(0.15, 0.15),
        Shape::convex(corners(v(0.3, 0.2, 0.1))),
    ];
    let place = |i: u32| {
        v(
            f64::from(i % 15) - 6.9,
            f64::from(i / 15 % 15) - 7.1,
            f64::from(i / 225) + 2.5,
        ) * 0.7
    };
    let bodies: Vec<_> = (0..1500)
        .map(|i| rig.body(kinds[i as usize % 4].clone(), Pose::from_position(place(i))))
        .collect();
    rig.drive(paddle, 1.5, 60.0, |time| at(time, 0.0, 0.6));
    hash(&rig, &bodies)
}

#[test]
fn threads_change_no_bit() {
    let alone = poured(ReferenceOptions::default());
    assert_eq!(poured(ReferenceOptions::default().with_threads(3)), alone);
    assert_ne!(poured(ReferenceOptions::default().with_substeps(5)), alone);
}

/// These only show that a change to the engine changed its results. If that was meant, pin the new
/// ones. No turn in them is fast enough to need a sine, which maths libraries round differently.
#[test]
fn pinned_scenes_have_not_changed() {
    let mut rig = Rig::weightless(1000.0);
    let desc = rig.desc(Shape::cuboid(v(0.3, 0.2, 0.1)), Pose::IDENTITY);
    let tumbler = rig.add(
        desc.with_linear_velocity(DVec3::X)
            .with_angular_velocity(v(1.0, 2.0, 0.5)),
    );
    rig.run(5.0);
    let tumbling = hash(&rig, &[tumbler]);

    let mut rig = Rig::sleepless(60.0);
    rig.floor();
    let stack: Vec<_> = (0..6)
        .map(f64::from)
        .map(|i| rig.body(cube(0.5), at(0.05 * i, 0.0, 0.51 + 1.01 * i)))
        .collect();
    rig.run(2.0);
    let stacked = hash(&rig, &stack);

    let mut rig = Rig::new(240.0).made_of(0.5, 0.5);
    rig.fixed(grid(20, 0.5, |x, y| 0.05 * (x * x + y * y)), Pose::IDENTITY);
    let balls = [-2.0, 1.5].map(|x| rig.body(Shape::sphere(0.5), at(x, 0.2 * x + 0.1, 1.0)));
    rig.run(4.0);
    let rolling = hash(&rig, &balls);

    assert_eq!(
        [tumbling, stacked, rolling].map(|hash| format!("{hash:016x}")),
        ["06622647b568fe0b", "3c55aa32b9d33e3b", "9a7a2b9a54473a75"]
    );
}
