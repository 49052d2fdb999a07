//! The floor, the walls, the racks and the parcels.

use ubot_physics_api::{BoxCollider, CollisionSetup, ComponentId, DQuat, DVec3, Pose};
use ubot_physics_host::{BodySpec, ComponentDesc, Mobility, World};
use ubot_physics_recording::Recording;

use crate::{BACKEND, Result, cm};

const WALL: [u8; 3] = [226, 229, 233];
const CARDBOARD: [[u8; 3]; 3] = [[204, 158, 104], [186, 138, 88], [218, 180, 130]];
/// The heights of a rack's shelves' tops, and the places of the racks along X, in metres.
const SHELVES: [f64; 3] = [0.2, 1.0, 1.8];
const RACKS: [f64; 3] = [-2.4, 0.0, 2.4];
const RACK_Y: f64 = -2.4;

/// Returns the parcel that lies ready for the arm.
pub(crate) fn build(world: &mut World, recording: &mut Recording) -> Result<ComponentId> {
    let building = world.add_actor("building");
    let mut add = |name: &str, color, boxes: Vec<BoxCollider>| -> Result<()> {
        let mut collision = CollisionSetup::new();
        collision.boxes = boxes;
        let desc = ComponentDesc::new(name, Mobility::Static).with_collision(collision);
        // Paint is drawn, and nothing collides with it.
        let desc = desc.with_physics_collision(name != "markings");
        recording.set_color(world.add_component(building, desc)?, color);
        Ok(())
    };
    let block = |center, size| BoxCollider::new(size).with_center_cm(center);

    let floor = block(cm(0.0, 0.0, -0.1), cm(8.4, 6.2, 0.2));
    add("floor", [168, 173, 180], vec![floor])?;
    let back = block(cm(0.0, -3.05, 1.3), cm(8.4, 0.1, 2.6));
    let side = block(cm(-4.15, 0.05, 1.3), cm(0.1, 6.1, 2.6));
    add("walls", WALL, vec![back, side])?;
    let line = |y| block(cm(0.05, y, 0.001), cm(8.3, 0.07, 0.002));
    add("markings", [245, 200, 40], [-1.6, -0.5].map(line).into())?;
    let table = block(cm(-1.9, 1.4, 0.25), cm(0.7, 2.0, 0.5));
    add("table", [92, 104, 120], vec![table])?;
    for x in RACKS {
        let corners = [[-1.05, -0.4], [-1.05, 0.4], [1.05, -0.4], [1.05, 0.4]];
        let post = |[dx, dy]: [f64; 2]| block(cm(x + dx, RACK_Y + dy, 1.2), cm(0.07, 0.07, 2.4));
        add("posts", [30, 90, 165], corners.map(post).into())?;
        let shelf = |top| block(cm(x, RACK_Y, top - 0.035), cm(2.1, 0.84, 0.07));
        add("shelves", [232, 112, 36], SHELVES.map(shelf).into())?;
    }

    let stock = world.add_actor("stock");
    let mut count = 0;
    let mut parcel = |base: DVec3, size: DVec3, yaw: f64| -> Result<ComponentId> {
        count += 1;
        let pose = Pose::new(base + size.z / 2.0 * DVec3::Z, DQuat::from_rotation_z(yaw));
        let desc = ComponentDesc::new(format!("parcel {count}"), Mobility::Movable)
            .with_transform(pose)
            .with_collision(CollisionSetup::cuboid(100.0 * size));
        let id = world.add_component(stock, desc)?;
        world.bind(BACKEND, [BodySpec::new(id).with_mass(2.0)])?;
        recording.set_color(id, CARDBOARD[count % CARDBOARD.len()]);
        Ok(id)
    };
    let mut slot = 0.0_f64;
    for x in RACKS {
        for top in SHELVES {
            for dx in [-0.66, 0.0, 0.66] {
                slot += 1.0;
                // Sines of the slot's number vary the stock, and leave some slots empty.
                let [a, b, c] = [1.7, 2.9, 4.3].map(|rate| (rate * slot).sin());
                if c < 0.8 {
                    let size = DVec3::new(0.44 + 0.08 * a, 0.55, 0.42 + 0.12 * b);
                    parcel(DVec3::new(x + dx, RACK_Y, top), size, 0.1 * c)?;
                }
            }
        }
    }
    let small = DVec3::new(0.36, 0.36, 0.3);
    parcel(DVec3::new(-1.9, 2.1, 0.5), small, 0.2)?;
    parcel(DVec3::new(-1.9, 1.55, 0.5), small, -0.1)?;
    parcel(DVec3::new(-1.9, 0.8, 0.5), small, 0.0)
}
