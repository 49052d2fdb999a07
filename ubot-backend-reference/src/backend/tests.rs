//! Every vector width that this processor has gives the same bits.

use ubot_physics_api::*;

use super::ReferenceSolver;
use crate::{
    options::{ContactSolver, ReferenceOptions},
    solver::wide::Level,
};

/// Overlapping, bouncy bodies poured on a floor, so that every pass has work.
fn pour(level: Level) -> String {
    let options = ReferenceOptions::default().with_contact_solver(ContactSolver::Wide);
    let mut solver = ReferenceSolver::new(&WorldDesc::default(), &options).unwrap();
    solver.world.limit_lanes(level);
    let floor = Shape::cuboid(DVec3::new(20.0, 20.0, 1.0));
    let floor = SceneBody::new(
        SceneId(1),
        ComponentId(0),
        SceneBodyKind::Static,
        Pose::IDENTITY,
        floor,
    );
    solver
        .update_scene(&SceneUpdate::new(0.0).with_added([floor]))
        .unwrap();
    let shapes = [
        Shape::sphere(0.3),
        Shape::cuboid(DVec3::splat(0.25)),
        Shape::capsule(0.2, 0.2),
    ];
    let handles: Vec<BodyHandle> = (0..200_u32)
        .map(|i| {
            let cell = DVec3::new(
                f64::from(i % 7),
                f64::from(i / 7 % 7),
                f64::from(i / 49) + 3.0,
            );
            let pose = Pose::new(cell * 0.55, DQuat::from_scaled_axis(cell));
            let desc = BodyDesc::new(ComponentId(0), pose.into(), shapes[i as usize % 3].clone());
            solver
                .add_body(&desc.with_material(Material::new(0.5, 0.6)))
                .unwrap()
        })
        .collect();
    (1..=60).for_each(|step| solver.step(&StepInfo::new(f64::from(step) / 60.0)).unwrap());
    assert!(solver.contacts().count() > 100);
    // Debug prints every bit of a float, the sign of zero too.
    format!(
        "{:?}",
        handles
            .iter()
            .map(|&handle| solver.body_state(handle))
            .collect::<Vec<_>>()
    )
}

#[test]
fn all_widths_give_the_same_bits() {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let between = [
        best.as_sse4_2().map(Level::Sse4_2),
        best.as_avx2().map(Level::Avx2),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let between = [None];

    let expected = pour(Level::baseline());
    for level in between.into_iter().flatten().chain([best]) {
        assert!(pour(level) == expected, "{level:?} differs");
    }
}
