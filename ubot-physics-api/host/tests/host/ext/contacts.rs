use ubot_physics_api::{ext::*, *};
use ubot_physics_host::*;

use crate::rig::*;

struct Scene {
    rig: Rig,
    ball: ComponentId,
    wall: ComponentId,
}

impl Scene {
    fn new() -> Self {
        let mut rig = Rig::with_extensions();
        let wall = rig.add(fixed("wall"));
        let (ball, _) = rig.bound("ball", "full");
        rig.frame(0.0);
        Self { rig, ball, wall }
    }

    /// In each of the next steps, the wall pushes the ball at one point for each force.
    fn script(&mut self, steps: &[&[f64]]) {
        let body = self.rig.world.body_handle(self.ball).unwrap();
        let wall = self.rig.body_ref(self.wall);
        let point = |&force: &f64| {
            Contact::new(body, wall, DVec3::Y, DVec3::Z).with_force(force * DVec3::Z)
        };
        let steps = steps
            .iter()
            .map(|forces| forces.iter().map(point).collect());
        self.rig.script("full").contacts.extend(steps);
    }

    /// Of each touch: when it began, when it ended, its greatest force, and that of this frame.
    fn touches_until(&mut self, time: f64) -> Vec<[Option<f64>; 4]> {
        self.rig.frame(time);
        let numbers = |touch: &Touch| {
            assert_eq!((touch.component, touch.other), (self.ball, self.wall));
            [
                touch.began,
                touch.ended,
                touch.max_force,
                touch.max_force_in_frame,
            ]
        };
        self.rig.world.touches().map(numbers).collect()
    }
}

#[test]
fn a_contact_is_seen_from_the_side_that_is_asked_for_and_fetched_once() {
    let Scene {
        mut rig,
        ball,
        wall,
    } = Scene::new();
    let (other, _) = rig.bound("other", "full");
    let handle = rig.world.body_handle(ball).unwrap();
    let with = |body| Contact::new(handle, body, DVec3::Y, DVec3::Z).with_force(2.0 * DVec3::Z);
    let listed = vec![
        with(rig.body_ref(other)),
        with(rig.body_ref(wall)),
        with(SceneId(999).into()),
        with(rig.body_ref(wall)).with_force(DVec3::NAN),
    ];
    rig.script("full").contacts.push_back(listed);
    assert_eq!(rig.world.contacts(ball), Ok(vec![]));
    rig.frame(1.0);
    rig.transcript();

    let mut seen_by = |id| -> Vec<_> {
        let contacts = rig.world.contacts(id).unwrap();
        contacts
            .iter()
            .map(|c| {
                (
                    c.component,
                    c.other,
                    c.point,
                    c.normal.z,
                    c.force.unwrap().z,
                )
            })
            .collect()
    };
    assert_eq!(
        seen_by(ball),
        [
            (ball, wall, DVec3::Y, 1.0, 2.0),
            (ball, other, DVec3::Y, 1.0, 2.0)
        ]
    );
    assert_eq!(seen_by(other), [(other, ball, DVec3::Y, -1.0, -2.0)]);
    assert_eq!(rig.transcript(), "full.contacts");

    rig.world.destroy_component(wall).unwrap();
    assert_eq!(rig.world.contacts(ball).unwrap().len(), 1);
}

#[test]
fn host_19_every_touch_of_a_frame_is_listed_with_its_greatest_total_force() {
    let mut scene = Scene::new();
    scene.rig.world.watch_touches(scene.ball, true).unwrap();
    // The pair is near, but does not push, in the third step.
    scene.script(&[
        &[1.0, 2.0],
        &[2.0],
        &[0.0],
        &[7.0],
        &[],
        &[9.0],
        &[4.0],
        &[],
    ]);
    assert_eq!(
        scene.touches_until(6.0),
        [
            [Some(1.0), Some(3.0), Some(3.0), Some(3.0)],
            [Some(4.0), Some(5.0), Some(7.0), Some(7.0)],
            [Some(6.0), None, Some(9.0), Some(9.0)],
        ]
    );
    assert_eq!(
        scene.touches_until(7.0),
        [[None, None, Some(9.0), Some(4.0)]]
    );
    assert_eq!(
        scene.touches_until(8.0),
        [[None, Some(8.0), Some(9.0), Some(0.0)]]
    );
    assert!(scene.touches_until(9.0).is_empty());
}

#[test]
fn host_19_contacts_are_read_only_on_request() {
    let mut scene = Scene::new();
    scene.script(&[&[1.0], &[1.0], &[1.0]]);
    assert!(scene.touches_until(1.0).is_empty());
    scene.rig.world.watch_touches(scene.ball, true).unwrap();
    assert_eq!(scene.touches_until(2.0).len(), 1);
    scene.rig.world.watch_touches(scene.ball, false).unwrap();
    assert!(scene.touches_until(3.0).is_empty());
    assert_eq!(scene.rig.transcript().matches("full.contacts").count(), 1);
}

#[test]
fn host_19_a_touch_ends_when_its_body_leaves_and_outlasts_a_new_scene_id() {
    let mut scene = Scene::new();
    scene.rig.world.watch_touches(scene.ball, true).unwrap();
    scene.script(&[&[1.0]]);
    scene.touches_until(1.0);
    scene
        .rig
        .world
        .set_material(scene.wall, Material::new(1.0, 0.0))
        .unwrap();
    scene.script(&[&[1.0]]);
    assert_eq!(
        scene.touches_until(2.0),
        [[None, None, Some(1.0), Some(1.0)]]
    );
    scene.rig.world.destroy_component(scene.ball).unwrap();
    assert_eq!(
        scene.touches_until(2.5),
        [[None, Some(2.5), Some(1.0), Some(0.0)]]
    );
}

#[test]
fn host_19_without_contact_forces_every_listed_pair_touches() {
    let mut rig = Rig::new();
    rig.offer("full", Extensions::NONE.with_contact_reports(), 1.0);
    let wall = rig.add(fixed("wall"));
    let (ball, _) = rig.bound("ball", "full");
    let mut scene = Scene { rig, ball, wall };
    scene.rig.world.watch_touches(ball, true).unwrap();
    scene.script(&[&[0.0]]);
    scene.rig.frame(0.0);
    assert_eq!(
        scene.touches_until(2.0),
        [[Some(1.0), Some(2.0), None, None]]
    );
}
