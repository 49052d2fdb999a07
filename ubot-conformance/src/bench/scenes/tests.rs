use ubot_physics_api::glam::DVec3;
use ubot_physics_api::{BodyState, Geometry};

use super::{Scene, Setup};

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
    let sizes = [
        (4200, 1),
        (4000, 5),
        (4000, 1),
        (1000, 0),
        (1, 1),
        (100, 101_000),
    ];
    for (scene, size) in Scene::ALL.iter().zip(sizes) {
        let setup = scene.setup(1.0);
        assert_eq!(
            (setup.bodies.len(), setup.scenery.added.len()),
            size,
            "{scene}"
        );
        setup
            .bodies
            .iter()
            .for_each(|body| body.validate().unwrap());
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
        assert_eq!(
            scene.setup(2.0).bodies.len(),
            2 * scene.setup(1.0).bodies.len(),
            "{scene}"
        );
        assert!(!scene.setup(0.001).bodies.is_empty(), "{scene}");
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
