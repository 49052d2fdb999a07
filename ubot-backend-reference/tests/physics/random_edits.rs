//! Seeded edits in any order, on bodies that sleep and wake, leave the world whole.

use proptest::prelude::*;
use ubot_backend_reference::BodyRef;

use crate::{
    random_scenes::{seeded, shapes, vector},
    rig::*,
};

/// Numbers pick among the bodies or obstacles that exist.
#[derive(Clone, Debug)]
enum Edit {
    Add(Vec<Shape>, DVec3),
    Remove(usize),
    Put(usize, DVec3),
    Kick(usize, DVec3),
    Build(SceneBodyKind, Vec<Shape>, DVec3),
    Demolish(usize),
    Steer(usize, DVec3, bool),
    Run(f64),
}

fn edit() -> impl Strategy<Value = Edit> {
    let (number, place) = (
        || 0..100_usize,
        || vector(0.8).prop_map(|place| place + v(0.0, 0.0, 1.5)),
    );
    let kind = prop::sample::select(vec![SceneBodyKind::Static, SceneBodyKind::Kinematic]);
    prop_oneof![
        3 => (shapes(), place()).prop_map(|(shapes, place)| Edit::Add(shapes, place)),
        1 => number().prop_map(Edit::Remove),
        1 => (number(), place()).prop_map(|(number, place)| Edit::Put(number, place)),
        1 => (number(), vector(20.0)).prop_map(|(number, impulse)| Edit::Kick(number, impulse)),
        2 => (kind, shapes(), place()).prop_map(|(kind, shapes, place)| Edit::Build(kind, shapes, place)),
        1 => number().prop_map(Edit::Demolish),
        2 => (number(), place(), any::<bool>()).prop_map(|(number, place, jumps)| Edit::Steer(number, place, jumps)),
        4 => prop_oneof![Just(1.0 / 60.0), 0.0..2.0].prop_map(Edit::Run),
    ]
}

fn pick<T: Copy>(items: &[T], number: usize) -> Option<T> {
    items.get(number % items.len().max(1)).copied()
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn nothing_is_left_hanging_or_lost(edits in prop::collection::vec(edit(), 1..60)) {
        let mut rig = Rig::new(60.0);
        let floor = rig.fixed(Shape::cuboid(v(1e4, 1e4, 10.0)), at(0.0, 0.0, -10.0));
        let (mut bodies, mut obstacles) = (Vec::new(), Vec::new());
        for edit in edits {
            match edit {
                Edit::Add(shapes, place) => bodies.push(rig.body(shapes, Pose::from_position(place))),
                Edit::Remove(number) => if let Some(body) = pick(&bodies, number) {
                    rig.solver.remove_body(body).unwrap();
                    bodies.retain(|&other| other != body);
                },
                Edit::Put(number, place) => if let Some(body) = pick(&bodies, number) {
                    rig.solver.set_pose(body, Pose::from_position(place)).unwrap();
                },
                Edit::Kick(number, impulse) => if let Some(body) = pick(&bodies, number) {
                    rig.solver.apply_impulse(body, impulse).unwrap();
                },
                Edit::Build(kind, shapes, place) => obstacles.push(rig.scene(kind, shapes, Pose::from_position(place))),
                Edit::Demolish(number) => if let Some(id) = pick(&obstacles, number) {
                    rig.remove(id);
                    obstacles.retain(|&other| other != id);
                },
                Edit::Steer(number, place, jumps) => if let Some(id) = pick(&obstacles, number) {
                    let pose = KinematicPose::new(id, Pose::from_position(place)).with_teleported(jumps);
                    rig.solver.update_scene(&SceneUpdate::new(rig.now()).with_kinematic_poses([pose])).unwrap();
                },
                Edit::Run(seconds) => rig.run(seconds),
            }
            for contact in rig.solver.contacts() {
                prop_assert!(bodies.contains(&contact.body));
                let exists = match contact.other {
                    BodyRef::Own(other) => bodies.contains(&other),
                    BodyRef::Scene(id) => id == floor || obstacles.contains(&id),
                    _ => false,
                };
                prop_assert!(exists, "{contact:?}");
            }
        }

        // With the obstacles gone, every body comes down to the floor or onto another, and stays above it.
        obstacles.into_iter().for_each(|id| rig.remove(id));
        rig.run(8.0);
        for &body in &bodies {
            prop_assert!((-0.05..1.4).contains(&rig.position(body).z), "{:?}", rig.state(body));
            if rig.solver.is_asleep(body).unwrap() {
                let mut contacts = rig.solver.contacts();
                prop_assert!(contacts.any(|contact| contact.body == body || contact.other == BodyRef::Own(body)));
            }
        }
    }
}
