//! Finding meshes. Each is a tetrahedron whose size tells which file was read.

use std::{env, path::Path, process::Command};

use tempfile::TempDir;
use ubot_physics_urdf::{Loader, Robot, UrdfError};

use crate::fixtures::*;

fn folder_with(meshes: &[(&str, f32)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for &(name, size) in meshes {
        write(folder.path(), name, binary_stl(&tetrahedron(size)));
    }
    folder
}

fn load(loader: &Loader, path: &Path, filenames: &[&str]) -> Result<Robot, UrdfError> {
    let collisions: String = filenames.iter().map(|name| mesh(name)).collect();
    let rest = link("a", &collisions) + &joint("continuous", "base", "a", "");
    loader.load_str(&urdf(&rest), path)
}

fn sizes(loader: &Loader, path: &Path, filenames: &[&str]) -> Vec<f64> {
    let robot = load(loader, path, filenames).unwrap();
    let size = |shape| bounds(hull(&robot, shape))[1].x;
    (0..filenames.len()).map(size).collect()
}

#[test]
fn paths_and_packages_above_the_file_are_found() {
    let folder = folder_with(&[("p/a/m.stl", 1.0), ("p/b/m.stl", 2.0), ("q/m.stl", 3.0)]);
    let absolute = format!("file://{}", folder.path().join("q/m.stl").display());
    let filenames = [
        "a/m.stl",
        "b\\m.stl",
        "package://p/b/m.stl",
        "package:///p/a/m.stl",
        "package://q/m.stl",
        "../q/m.stl",
        &absolute,
    ];
    let found = sizes(&Loader::new(), &folder.path().join("p/r.urdf"), &filenames);
    assert_eq!(found, [1.0, 2.0, 2.0, 1.0, 3.0, 3.0, 3.0]);
}

#[test]
fn the_callers_folders_come_first() {
    let folder = folder_with(&[
        ("p/m.stl", 1.0),
        ("src/repo/p/m.stl", 2.0),
        ("x/m.stl", 3.0),
    ]);
    let at = |name| folder.path().join(name);
    let size = |loader: Loader| sizes(&loader, &at("r.urdf"), &["package://p/m.stl"])[0];
    assert_eq!(size(Loader::new()), 1.0);
    for search in ["src", "src/repo", "src/repo/p"] {
        assert_eq!(size(Loader::new().with_search_folder(at(search))), 2.0);
    }
    let both = Loader::new().with_search_folder(at("src"));
    assert_eq!(size(both.with_package("p", at("x"))), 3.0);
}

/// Runs itself again as a child, since a test cannot safely set variables in its own process.
#[test]
fn the_ros_variables_are_searched() {
    const IS_CHILD: &str = "UBOT_URDF_TEST_CHILD";
    if env::var_os(IS_CHILD).is_some() {
        let filenames = ["package://ros1/m.stl", "package://ros2/m.stl"];
        assert_eq!(
            sizes(&Loader::new(), Path::new("r.urdf"), &filenames),
            [1.0, 2.0]
        );
        return;
    }
    let folder = folder_with(&[("src/ros1/m.stl", 1.0), ("install/share/ros2/m.stl", 2.0)]);
    let list = |name| env::join_paths(["none", name].map(|it| folder.path().join(it))).unwrap();
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", "packages::the_ros_variables_are_searched"])
        .env(IS_CHILD, "1")
        .env("ROS_PACKAGE_PATH", list("src"))
        .env("AMENT_PREFIX_PATH", list("install"))
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains(" 1 passed"), "{printed}");
}

#[test]
fn a_missing_mesh_lists_where_it_was_looked_for() {
    let folder = folder_with(&[("folder.stl/m.stl", 1.0)]);
    let at = |name| folder.path().join(name);
    let loader = Loader::new().with_search_folder(at("src"));
    let refused = |name, text: &str| assert_refused(load(&loader, &at("r.urdf"), &[name]), 3, text);
    for place in [at("src").join("p"), at("p")] {
        refused("package://p/m.stl", &place.display().to_string());
    }
    refused("folder.stl", "there is no file");
    refused("package://p", "package://NAME/PATH");
    refused("unknown://p/m.stl", "unknown:// is not supported");
    refused("file://$(find p)/m.stl", "xacro");
}
