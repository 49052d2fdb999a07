//! HOST-19: no bump is lost, however many steps a frame holds.

use super::*;

const SPEED: f64 = 2.0;
const MASS: f64 = 3.0;
/// The ball's free path between the two walls, in metres.
const GAP: f64 = 0.47;

#[test]
fn a_bumper_sees_50_of_50_bumps() {
    for rate in RATES {
        // At 1 Hz a frame holds four bumps.
        for frame_rate in [60.0, 1.0] {
            let (mut world, actor) = world_at(rate, 0.0);
            let elastic = Material::new(0.0, 1.0);
            let walls = [1.0, -1.0].map(|side| {
                let center = side * (GAP / 2.0 + 0.1 + 0.5) * DVec3::X;
                let wall = cuboid(Mobility::Static, center, DVec3::ONE).with_material(elastic);
                world.add_component(actor, wall).unwrap()
            });
            let ball = ComponentDesc::new("bumper", Mobility::Movable)
                .with_collision(CollisionSetup::sphere(10.0))
                .with_material(elastic)
                .with_linear_velocity(SPEED * DVec3::X);
            let ball = world.add_component(actor, ball).unwrap();
            world
                .bind("reference", [BodySpec::new(ball).with_mass(MASS)])
                .unwrap();
            world.watch_touches(ball, true).unwrap();

            // The velocity tells of each bump by changing sign. After the 50th, the ball is braked.
            let mut reversals = 0;
            let mut count = |step: &mut BetweenSteps| {
                let velocity = step.body_state(ball)?.linear_velocity;
                reversals +=
                    u32::from((velocity.x < 0.0) == (reversals % 2 == 0) && reversals < 50);
                let brake = if reversals == 50 { 20.0 * MASS } else { 0.0 };
                step.set_wrench(ball, ext::Wrench::ZERO.with_force(-brake * velocity))
            };
            let (mut began, mut ended) = (Vec::new(), Vec::new());
            for frame in 0..=(1.2 * 50.0 * GAP / SPEED * frame_rate) as u32 {
                world
                    .advance_to_with(f64::from(frame) / frame_rate, &mut count)
                    .unwrap();
                began.extend(world.touches().filter(|t| t.began.is_some()).copied());
                ended.extend(world.touches().filter(|t| t.ended.is_some()).copied());
            }

            assert_eq!(
                (reversals, began.len(), ended.len()),
                (50, 50, 50),
                "{rate} Hz"
            );
            for (number, bump) in ended.iter().enumerate() {
                assert_eq!(bump.other, walls[number % 2]);
                // The momentum 2 m v is returned within one step, or shared between two.
                let share = bump.max_force.unwrap() / rate / (2.0 * MASS * SPEED);
                assert!((0.49..1.01).contains(&share), "{share} at {rate} Hz");
            }
        }
    }
}
