//! What a step costs while everything sleeps: `cargo bench -p ubot-backend-reference`.

use std::{error::Error, sync::Arc, time::Instant};

use ubot_backend_reference::{ReferenceOptions, ReferenceSolver};
use ubot_physics_api::*;

const STEPS: u32 = 1_000_000;

fn main() -> Result<(), Box<dyn Error>> {
    for count in [100, 10_000] {
        let mut solver = ReferenceSolver::new(&WorldDesc::default(), &ReferenceOptions::default())?;
        let ground = Shape::cuboid(DVec3::new(500.0, 500.0, 0.5));
        let ground = SceneBody::new(
            SceneId(0),
            ComponentId(0),
            SceneBodyKind::Static,
            Pose::IDENTITY,
            ground,
        );
        solver.update_scene(&SceneUpdate::new(0.0).with_added([ground]))?;
        let cube: Arc<[Shape]> = Shape::cuboid(DVec3::splat(0.5)).into();
        let mut bodies = Vec::new();
        for i in 0..count {
            let place = DVec3::new(
                f64::from(i / 200) * 2.0,
                f64::from(i / 2 % 100) * 2.0,
                f64::from(i % 2 + 1),
            );
            let desc = BodyDesc::new(
                ComponentId(0),
                Pose::from_position(place).into(),
                Arc::clone(&cube),
            );
            bodies.push(solver.add_body(&desc)?);
        }

        let run = |solver: &mut ReferenceSolver, mut steps: std::ops::Range<u32>| {
            steps.try_for_each(|step| solver.step(&StepInfo::new(f64::from(step) / 60.0)))
        };
        run(&mut solver, 1..120)?;
        if bodies
            .iter()
            .any(|&body| solver.is_asleep(body) != Ok(true))
        {
            return Err("a body is still awake".into());
        }
        let start = Instant::now();
        run(&mut solver, 120..120 + STEPS)?;
        println!(
            "{count} sleeping cubes: {:?} a step",
            start.elapsed() / STEPS
        );
    }
    Ok(())
}
