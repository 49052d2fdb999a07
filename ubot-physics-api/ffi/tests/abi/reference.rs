//! The reference gives the same bits when linked, when loaded, and when driven from C++.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::PathBuf;
use std::process::Command;

use ubot_backend_reference::ReferenceFactory;
use ubot_physics_api::*;

use crate::compiler::{CURRENT_HEADER, KEPT_HEADER, compile, output_of};

/// The example `ubot_reference`, which `cargo test` builds unless it is given a single target.
fn library() -> PathBuf {
    let test = std::env::current_exe().unwrap();
    test.with_file_name(format!(
        "../examples/{DLL_PREFIX}ubot_reference{DLL_SUFFIX}"
    ))
}

const MATERIAL: Material = Material::new(0.5, 0.25);

fn at(x: f64, y: f64, z: f64) -> Pose {
    Pose::from_position(DVec3::new(x, y, z))
}

fn bodies() -> impl Iterator<Item = BodyDesc> {
    let corners = [
        [-0.25, -0.25, 0.0],
        [0.5, 0.0, 0.0],
        [0.0, 0.375, 0.0],
        [0.0, 0.0, 0.5],
    ];
    let inertia = Inertia {
        center_of_mass: DVec3::new(0.0625, 0.0, 0.0),
        tensor: DMat3::from_cols_array(&[0.25, -0.03125, 0.0, -0.03125, 0.375, 0.0, 0.0, 0.0, 0.5]),
    };
    let shapes = [
        Shape::sphere(0.25).with_local_pose(at(0.0, 0.125, 0.0)),
        Shape::cuboid(DVec3::new(0.125, 0.25, 0.375)),
        Shape::capsule(0.125, 0.25),
        Shape::convex(corners.map(DVec3::from)),
    ];
    (0_u8..).zip(shapes).map(move |(index, shape)| {
        let i = f64::from(index);
        let transform = Transform {
            translation_cm: DVec3::new(75.0 * i, 10.0 * i, 100.0),
            rotation: DQuat::from_xyzw(0.5, -0.5, 0.5, 0.5),
            scale: DVec3::ONE,
        };
        let mut body = BodyDesc::new(ComponentId(index.into()), transform, [shape])
            .with_component_name("crate")
            .with_material(MATERIAL)
            .with_mass(1.0 + i)
            .with_linear_velocity(DVec3::new(-0.5, 0.25, 0.0))
            .with_angular_velocity(DVec3::new(1.0, 2.0, 3.0));
        body.inertia = (index == 1).then_some(inertia);
        body
    })
}

fn update(frame: u32) -> SceneUpdate {
    let time = f64::from(frame) / 32.0;
    let paddle = at(if frame < 70 { time - 1.5 } else { -5.0 }, 0.0, 0.0);
    let pose = KinematicPose::new(SceneId(101), paddle).with_teleported(frame == 70);
    let update = SceneUpdate::new(time).with_kinematic_poses([pose]);
    let corners = [(-9.0, -9.0), (9.0, -9.0), (9.0, 9.0), (-9.0, 9.0)];
    let corners = corners.map(|(x, y)| DVec3::new(x, y, 0.0));
    let floor = Shape::triangle_mesh(corners, [[0, 1, 2], [0, 2, 3]]);
    let blade = Shape::cuboid(DVec3::new(0.125, 3.0, 1.0));
    let body = |id, kind, pose, shape| {
        SceneBody::new(SceneId(id), ComponentId(id), kind, pose, [shape])
            .with_component_name("scenery")
            .with_material(MATERIAL)
    };
    match frame {
        1 => update.with_added([
            body(100, SceneBodyKind::Static, Pose::IDENTITY, floor),
            body(101, SceneBodyKind::Kinematic, paddle, blade),
            body(
                102,
                SceneBodyKind::Static,
                Pose::IDENTITY,
                Shape::sphere(-1.0),
            ),
        ]),
        90 => update.with_removed([SceneId(100)]),
        _ => update,
    }
}

fn bits(state: BodyState) -> String {
    let vectors = [
        state.pose.position,
        state.linear_velocity,
        state.angular_velocity,
        state.linear_acceleration.unwrap(),
        state.angular_acceleration.unwrap(),
    ];
    let numbers = vectors.into_iter().flat_map(|vector| vector.to_array());
    let numbers = state.pose.rotation.to_array().into_iter().chain(numbers);
    let words: Vec<_> = numbers
        .map(|it| format!("{:016x} ", it.to_bits()))
        .collect();
    words.concat()
}

/// The lines that `tests/c/host.cpp` prints.
fn trace(factory: &dyn BackendFactory) -> Vec<String> {
    let world = WorldDesc::default().with_setting("step_seconds", 1.0 / 128.0);
    let mut solver = factory.create_solver(&world).unwrap();
    let handles: Vec<_> = bodies().map(|it| solver.add_body(&it).unwrap()).collect();
    let mut lines = Vec::new();
    for frame in 1..=96 {
        if frame == 80 {
            // The sphere has been caught by the floor and swept along by the paddle.
            let sphere = solver.body_state(handles[0]).unwrap().pose.position;
            assert!(sphere.x > 0.6 && (0.1..0.6).contains(&sphere.z), "{sphere}");
            solver.remove_body(handles[0]).unwrap();
        }
        let report = solver.update_scene(&update(frame)).unwrap();
        for note in report.skipped.iter().chain(&report.approximated) {
            lines.push(format!("scene body {}: {}", note.id.0, note.reason));
        }
        for step in 4 * frame - 3..=4 * frame {
            solver
                .step(&StepInfo::new(f64::from(step) / 128.0))
                .unwrap();
        }
        let states = handles.iter().map(|&handle| solver.body_state(handle));
        lines.extend(states.map(|state| state.map_or("no state".to_owned(), bits)));
    }
    assert!(lines[0].starts_with("scene body 102: "), "{}", lines[0]);
    lines
}

#[track_caller]
fn assert_same_as_linked<'a>(lines: impl Iterator<Item = &'a str>) {
    let (linked, lines) = (trace(&ReferenceFactory::default()), Vec::from_iter(lines));
    for (number, (line, linked)) in lines.iter().zip(&linked).enumerate() {
        assert_eq!(line, linked, "line {number}");
    }
    assert_eq!(lines.len(), linked.len());
}

#[test]
#[ignore = "needs the built library"]
fn loaded_reference_gives_the_same_bits() {
    // SAFETY: the library is this workspace's own.
    let loaded = unsafe { ubot_physics_ffi::load(library()) }.unwrap();
    assert_same_as_linked(trace(&loaded).iter().map(String::as_str));
}

#[test]
#[ignore = "needs a C++ compiler and the built library"]
fn cpp_host_gets_the_same_bits_with_either_header() {
    for header in [CURRENT_HEADER, KEPT_HEADER] {
        let host = compile("host.cpp", header);
        assert_same_as_linked(output_of(Command::new(&host).arg(library())).lines());
    }
}

#[test]
#[ignore = "needs a C++ compiler, valgrind and the built library"]
fn cpp_host_is_clean_under_valgrind() {
    let host = compile("host.cpp", CURRENT_HEADER);
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--quiet", "--error-exitcode=1", "--leak-check=full"]);
    let output = output_of(valgrind.arg(&host).arg(library()));
    assert!(output.lines().count() > 4 * 96);
}
