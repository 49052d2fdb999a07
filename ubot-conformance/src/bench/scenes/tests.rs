use ubot_physics_api::ext::{BodyRef, RayHit};
use ubot_physics_api::glam::{DQuat, DVec3};
use ubot_physics_api::{BodyState, Geometry, SceneId};

use super::{Scene, Setup, lidar};

/// The states of bodies that are where they started, with the velocities that they were given.
fn starting_states(setup: &Setup) -> Vec<BodyState> {
    let bodies = setup.bodies.iter();
    bodies
        .map(|body| {
            BodyState::new(
                body.transform.to_pose(),
                body.linear_velocity,
                body.angular_velocity,
            )
        })
        .chain(setup.first_link_states())
        .collect()
}

/// The figures that miss their bounds once `spoil` has changed the last body's starting state.
fn misses(scene: Scene, spoil: impl Fn(&mut BodyState, &BodyState)) -> Vec<String> {
    let setup = scene.setup(0.05);
    let mut states = starting_states(&setup);
    let first = states[0].clone();
    spoil(states.last_mut().unwrap(), &first);
    let figures = (setup.judge)(&setup, &states, 0.0);
    figures
        .into_iter()
        .filter(|figure| !figure.within_bound())
        .map(|figure| figure.name)
        .collect()
}

fn misses_when_moved(scene: Scene, by: [f64; 3]) -> Vec<String> {
    misses(scene, |state, _| state.pose.position += DVec3::from(by))
}

#[test]
fn scenes_have_their_stated_sizes_and_are_legal_input() {
    // Bodies, scene bodies, joints and rays.
    let sizes = [
        [4200, 1, 0, 0],
        [4000, 5, 0, 0],
        [4000, 1, 0, 0],
        [1000, 0, 0, 0],
        [1, 1, 0, 0],
        [100, 101_000, 0, 0],
        [0, 0, 9, 0],
        [0, 1, 12, 0],
        [0, 1, 30, 0],
        [0, 1, 256 * 12, 0],
        [1, 1, 4, 0],
        [4000, 1, 0, 65_536],
    ];
    assert_eq!(sizes.len(), Scene::ALL.len());
    for (scene, size) in Scene::ALL.iter().zip(sizes) {
        let setup = scene.setup(1.0);
        let joints = setup.robots.iter().map(|it| it.model.joints.len()).sum();
        let (bodies, scenery) = (setup.bodies.len(), setup.scenery.added.len());
        assert_eq!([bodies, scenery, joints, setup.rays.len()], size, "{scene}");
        setup.bodies.iter().for_each(|it| it.validate().unwrap());
        setup.robots.iter().for_each(|it| it.validate().unwrap());
        setup.rays.iter().for_each(|it| it.validate().unwrap());
        setup.scenery.validate().unwrap();
    }
}

#[test]
fn the_terrain_has_its_stated_size_and_faces_up() {
    let setup = Scene::Rain.setup(1.0);
    let Geometry::TriangleMesh {
        vertices,
        triangles,
    } = &setup.scenery.added[0].shapes[0].geometry
    else {
        panic!("the terrain is no mesh");
    };
    assert_eq!(triangles.len(), 131_072);
    for [a, b, c] in triangles
        .iter()
        .map(|triangle| triangle.map(|index| vertices[index as usize]))
    {
        assert_eq!((b - a).cross(c - a).z, 0.25);
    }
}

#[test]
fn the_scale_multiplies_the_bodies_and_leaves_at_least_one() {
    for scene in Scene::ALL {
        let bodies = |scale| starting_states(&scene.setup(scale)).len();
        assert_eq!(bodies(2.0), 2 * bodies(1.0), "{scene}");
        assert!(bodies(0.001) > 0, "{scene}");
    }
}

#[test]
fn every_scene_starts_within_its_bounds() {
    for &scene in Scene::ALL {
        assert_eq!(misses(scene, |_, _| ()), [""; 0], "{scene}");
    }
}

#[test]
fn one_misplaced_body_misses_the_bound_that_names_it() {
    assert_eq!(
        misses_when_moved(Scene::Pyramids, [0.0, 0.0, -0.031]),
        ["sag"]
    );
    assert_eq!(
        misses_when_moved(Scene::Pyramids, [0.0, 0.016, -0.029]),
        ["drift"]
    );
    assert_eq!(misses_when_moved(Scene::Pile, [5.0, 0.0, 0.0]), ["escaped"]);
    assert_eq!(
        misses_when_moved(Scene::Pile, [0.0, 0.0, -30.0]),
        ["escaped"]
    );
    assert_eq!(
        misses_when_moved(Scene::Rain, [0.0, 0.0, -30.0]),
        ["fell through"]
    );
    assert_eq!(
        misses_when_moved(Scene::Drones, [2e-6, 0.0, 0.0]),
        ["position error"]
    );
    assert_eq!(misses_when_moved(Scene::Tiny, [2e-4, 0.0, 0.0]), ["creep"]);
    assert_eq!(misses_when_moved(Scene::Tiny, [0.0, 0.0, -0.006]), ["sag"]);
    assert_eq!(
        misses_when_moved(Scene::Level, [0.0, 0.0, -2.0]),
        ["fell through"]
    );
}

#[test]
fn overlaps_and_wrong_velocities_miss_their_bounds() {
    assert_eq!(
        misses(Scene::Pile, |state, first| state.pose = first.pose),
        ["mean overlap", "deepest overlap"]
    );
    assert_eq!(
        misses(Scene::Pile, |state, _| state.linear_velocity.x = 20.0),
        ["mean speed"]
    );
    assert_eq!(
        misses(Scene::Drones, |state, _| state.angular_velocity *= 0.999),
        ["angular momentum error"]
    );
}

#[test]
fn a_misplaced_link_misses_the_bound_that_names_it() {
    for (scene, link, by, expected) in [
        (Scene::Arm, 9, [0.0, 0.0021, 0.0], &["position error"][..]),
        (Scene::Arm, 9, [0.0, 0.0019, 0.0], &[]),
        (Scene::Quadruped, 12, [0.011, 0.0, -0.004], &["slip"]),
        (Scene::Quadruped, 3, [0.009, 0.0, -0.006], &["depth"]),
        (Scene::Humanoid, 6, [0.0, 0.011, -0.004], &["slip"]),
        (Scene::Humanoid, 12, [0.0, 0.009, -0.006], &["depth"]),
        (Scene::Herd, 0, [0.0, 0.0, -0.4], &["fallen"]),
        (Scene::Herd, 6, [0.0, 0.0, -0.045], &["sunk"]),
        (Scene::Grasp, 0, [0.0, 0.0, -0.006], &["slip"]),
        (Scene::Grasp, 5, [0.004, 0.0021, 0.0], &["depth"]),
    ] {
        let setup = scene.setup(0.01);
        let mut states = starting_states(&setup);
        states[link].pose.position += DVec3::from(by);
        let figures = (setup.judge)(&setup, &states, 0.0);
        let missed = figures.iter().filter(|figure| !figure.within_bound());
        let names: Vec<_> = missed.map(|figure| figure.name.as_str()).collect();
        assert_eq!(names, expected, "{scene}");
    }
}

#[test]
fn a_foot_that_rolls_has_not_slipped() {
    let setup = Scene::Quadruped.setup(1.0);
    let mut states = starting_states(&setup);
    // The top of a ball that turns about +Y moves along +X.
    let (shank, turn) = (&mut states[3].pose, DQuat::from_rotation_y(0.5));
    let center = shank.transform_point(0.3 * DVec3::NEG_Z);
    shank.position = center + turn * (shank.position - center) + 0.5 * 0.03 * DVec3::X;
    shank.rotation = turn * shank.rotation;
    let figures = (setup.judge)(&setup, &states, 0.0);
    assert!(figures.iter().all(|it| it.value < 1e-9), "{figures:?}");
}

#[test]
fn a_hit_that_is_missing_or_misplaced_is_wrong() {
    let mut setup = Scene::Lidar.setup(0.01);
    // The sample then starts at beam 30, which points down far enough to hit.
    setup.rays.drain(..40_030);
    setup.rays.truncate(2000);
    let (states, mut hits) = (starting_states(&setup), vec![None; setup.rays.len()]);
    for (index, distance) in lidar::expected_hits(&setup, &states) {
        hits[index] = distance.map(|it| RayHit::new(BodyRef::Scene(SceneId(1)), it, DVec3::Z));
    }
    assert_eq!(lidar::wrong_hits(&setup, &states, &hits).value, 0.0);
    let mut found = hits.iter_mut().filter(|hit| hit.is_some());
    *found.next().unwrap() = None;
    found.next().unwrap().as_mut().unwrap().distance += 0.006;
    assert_eq!(lidar::wrong_hits(&setup, &states, &hits).value, 2.0);
}
