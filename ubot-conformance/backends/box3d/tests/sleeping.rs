//! Box3D's default sleep threshold is more than a short step of falling gives.

use ubot_backend_box3d::Box3dFactory;
use ubot_physics_api::{
    BackendError, BackendFactory, BodyDesc, ComponentId, DVec3, Pose, SceneBody, SceneBodyKind,
    SceneId, SceneUpdate, Shape, StepInfo, WorldDesc,
};

const STEP: f64 = 0.002;

/// The ball's vertical speed, 100 steps after its floor went.
fn speed_after_losing_the_floor(steps_at_rest: u32) -> Result<f64, BackendError> {
    let mut solver =
        Box3dFactory.create_solver(&WorldDesc::default().with_setting("step_seconds", STEP))?;
    let start = Pose::from_position(DVec3::Z).to_transform();
    let ball = solver.add_body(&BodyDesc::new(ComponentId(1), start, [Shape::sphere(0.5)]))?;
    let cube = [Shape::cuboid(DVec3::splat(0.5))];
    let floor = SceneBody::new(
        SceneId(2),
        ComponentId(2),
        SceneBodyKind::Static,
        Pose::IDENTITY,
        cube,
    );
    solver.update_scene(&SceneUpdate::new(0.0).with_added([floor]))?;
    for step in 1..=steps_at_rest + 100 {
        let time = f64::from(step) * STEP;
        solver.step(&StepInfo::new(time))?;
        if step == steps_at_rest {
            solver.update_scene(&SceneUpdate::new(time).with_removed([SceneId(2)]))?;
        }
    }
    Ok(solver.body_state(ball).unwrap().linear_velocity.z)
}

#[test]
fn a_ball_falls_though_its_floor_goes_just_as_it_would_sleep() -> Result<(), BackendError> {
    // A body sleeps after half a second of rest.
    for steps_at_rest in 230..300 {
        let speed = speed_after_losing_the_floor(steps_at_rest)?;
        assert!(
            (speed + 9.8 * 100.0 * STEP).abs() < 0.01,
            "{speed} m/s after {steps_at_rest} steps at rest"
        );
    }
    Ok(())
}
