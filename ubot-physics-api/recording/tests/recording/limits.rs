//! The memory limit, empty runs, bad numbers and bad paths.

use std::io;
use std::sync::Arc;

use ubot_physics_api::{CollisionSetup, ComponentId, DQuat, DVec3, Pose, Shape};
use ubot_physics_recording::__private::{Body, Timeline, write_glb};
use ubot_physics_recording::Recording;

use crate::viewer::Viewer;
use crate::{FRAME, Rig, assert_near};

const MIB: u64 = 1 << 20;

fn limited_to_a_mebibyte() -> Rig {
    Rig {
        recording: Recording::new().with_memory_limit_mib(1),
        ..Rig::new()
    }
}

/// Runs frames up to the warning and ten more, and measures the recording's own memory.
fn fill(rig: &mut Rig, mut change: impl FnMut(&mut Rig, f64)) {
    let mut after_the_warning = 0;
    let mut held = 0;
    for frame in 0..10_000 {
        change(rig, f64::from(frame));
        rig.world.advance_to(f64::from(frame) * FRAME).unwrap();
        held += allocation_counter::measure(|| rig.recording.capture(&rig.world)).bytes_current;
        after_the_warning += rig.recording.warnings().len();
        if after_the_warning > 10 {
            break;
        }
    }
    let expected = "the recording ends early, at its memory limit of 1 MiB";
    assert_eq!(rig.recording.warnings(), [expected]);
    assert!(held <= MIB as i64, "{held}");
    let saving = allocation_counter::measure(|| rig.recording.write(io::sink()).unwrap());
    assert!(saving.bytes_max <= 3 * MIB / 2, "{saving:?}");
}

#[test]
fn at_the_limit_every_body_ends_in_the_same_frame() {
    for count in [1, 20] {
        let mut rig = limited_to_a_mebibyte();
        let balls: Vec<_> = (0..count).map(|_| rig.add_ball("ball", DVec3::Y)).collect();
        // Teleports take two keyframes each, so that one body fills the recording soon.
        fill(&mut rig, |rig, frame| {
            for &ball in &balls {
                let pose = Pose::new(0.01 * frame * DVec3::X, DQuat::from_rotation_z(frame));
                rig.world.teleport(ball, pose.into()).unwrap();
            }
        });
        let viewer = Viewer::open(&rig.recording, &format!("full-{count}"));
        let frames = (viewer.duration() / FRAME).round();
        // 128 bytes for each body and frame.
        assert!(
            frames * f64::from(count) * 128.0 > 0.6 * MIB as f64,
            "{frames}"
        );
        for node in viewer.nodes("ball") {
            let end = viewer.pose(&node, viewer.duration()).unwrap();
            assert_near(end.position, 0.01 * frames * DVec3::X, 1e-4);
        }
        let scene = viewer.0.default_scene().unwrap();
        assert!(
            scene
                .extras()
                .as_ref()
                .unwrap()
                .get()
                .contains("ends early")
        );
    }
}

#[test]
fn bodies_and_meshes_count_towards_the_limit() {
    for (name, growth) in [("full-of-bodies", 0.0), ("full-of-meshes", 0.1)] {
        let mut rig = limited_to_a_mebibyte();
        let mut last: Option<[ComponentId; 2]> = None;
        fill(&mut rig, |rig, frame| {
            let collision = CollisionSetup::sphere(10.0 + growth * frame);
            let new = rig.add("ball", Pose::IDENTITY, collision);
            if let Some([older, old]) = last.replace([last.map_or(new, |[_, old]| old), new]) {
                let pose = Pose::new(DVec3::X, DQuat::from_rotation_z(1.0));
                rig.world.set_pose(old, pose).unwrap();
                if older != old {
                    rig.world.destroy_component(older).unwrap();
                }
            }
        });
        let viewer = Viewer::open(&rig.recording, name);
        let shown = viewer.nodes("ball");
        let shown = shown.filter_map(|node| viewer.pose(&node, viewer.duration()));
        assert_eq!(shown.count(), 2);
    }
}

#[test]
fn a_crowd_is_saved_within_its_allowance_whether_it_moves_or_not() {
    for (count, moves) in [(600, false), (450, true), (150, true)] {
        let mut rig = limited_to_a_mebibyte();
        let cube = CollisionSetup::cuboid(DVec3::ONE);
        let add = |_| rig.add("tile", Pose::IDENTITY, cube.clone());
        let tiles: Vec<_> = (0..count).map(add).collect();
        fill(&mut rig, |rig, frame| {
            for &tile in tiles.iter().filter(|_| moves) {
                let pose = Pose::new(frame * DVec3::X, DQuat::from_rotation_z(frame));
                rig.world.set_pose(tile, pose).unwrap();
            }
        });
        let viewer = Viewer::open(&rig.recording, &format!("crowd-{count}"));
        assert!(viewer.nodes("tile").count() >= count.min(450));
    }
}

#[test]
fn an_empty_run_gives_a_file_without_an_animation() {
    let mut rig = Rig::new();
    assert_eq!(Viewer::open(&rig.recording, "no-frame").duration(), 0.0);
    rig.run(2);
    assert_eq!(Viewer::open(&rig.recording, "no-body").duration(), 0.0);

    let mut rig = Rig::new();
    rig.add_ball("ball", DVec3::X);
    rig.recording.capture(&rig.world);
    let viewer = Viewer::open(&rig.recording, "before-the-first-frame");
    assert_eq!(viewer.position("ball", 0.0), DVec3::X);

    let mut no_memory = Recording::new().with_memory_limit_mib(0);
    no_memory.capture(&rig.world);
    assert_eq!(no_memory.warnings().len(), 1);
    assert_eq!(Viewer::open(&no_memory, "no-memory").0.meshes().len(), 0);
}

#[test]
fn a_path_that_cannot_be_written_is_named() {
    let error = Recording::new().save("no-such-folder/run.glb").unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::NotFound);
    assert!(error.to_string().contains("to no-such-folder/run.glb: "));
    let error = Recording::new().write(&mut [0; 30][..]).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::WriteZero);
}

/// A world holds only legal poses and shapes. The kit passes on whatever a backend takes or returns.
#[test]
fn bad_poses_and_shapes_are_left_out_with_a_warning() {
    let shapes: Arc<[Shape]> = Arc::new([
        Shape::sphere(f64::NAN),
        Shape::sphere(1e300),
        Shape::cylinder(1.0, f64::INFINITY),
        Shape::convex([DVec3::ZERO; 4]),
        Shape::triangle_mesh(DVec3::AXES, [[0, 1, 3]]),
        Shape::cuboid(DVec3::ONE),
    ]);
    let mut timeline = Timeline::default();
    timeline.add_clip(0, "world");
    let body = Body {
        id: 7,
        name: "body",
        group: None,
        color: [0; 3],
        shapes: &shapes,
        pose: Pose::IDENTITY,
    };
    timeline.add_body(0, body);
    let poses = [
        Pose::from_position(DVec3::NAN),
        Pose::from_position(DVec3::splat(1e300)),
        Pose::new(DVec3::Y, DQuat::from_xyzw(0.0, 0.0, 0.0, 0.0)),
        Pose::new(DVec3::X, DQuat::IDENTITY * 3.0),
    ];
    for (second, pose) in (1..).zip(poses) {
        timeline.advance(0, f64::from(second));
        timeline.set_pose(0, 7, pose, false);
    }
    assert_eq!(timeline.warnings().len(), 2, "{:?}", timeline.warnings());

    let mut bytes = Vec::new();
    write_glb(&timeline, &mut bytes).unwrap();
    let viewer = Viewer::from_bytes(&bytes, "faulty");
    assert!((viewer.solid("body", 0.0).0 - 8.0).abs() < 1e-9);
    assert_eq!(viewer.position("body", 3.0), DVec3::ZERO);
    assert_eq!(viewer.position("body", 4.0), DVec3::X);
}
