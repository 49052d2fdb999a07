//! One robot, as different editors and tools save it.

use tempfile::TempDir;
use ubot_physics_urdf::{Robot, UrdfError, load};

use crate::fixtures::*;

fn load_bytes(bytes: &[u8]) -> Result<Robot, UrdfError> {
    let folder = TempDir::new().unwrap();
    write(folder.path(), "r.urdf", bytes);
    load(folder.path().join("r.urdf"))
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|character| character as u8).collect()
}

#[test]
fn encodings_and_line_endings_change_nothing() {
    let inside = "<origin xyz=\" +1.\t.5\n2E-1 \"/><limit effort=\"0\"/><!-- 90° -->";
    let text = urdf(&child("continuous", "base", "a", inside));
    let clean = load_bytes(text.as_bytes()).unwrap();
    assert_near(clean.model.joints[0].origin.position, [1.0, -0.5, 0.2]);
    assert_eq!(clean.notes[0].line, 5);

    let marked = format!("\u{feff}{text}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    let variants: [Vec<u8>; 8] = [
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        marked.clone().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        latin1(&text),
        format!(" <!-- licence --><?xml version=\"1.0\"?><!DOCTYPE robot>{text}").into(),
        text.replace(
            "<robot",
            "<robot xmlns=\"http://www.ros.org\" xmlns:xacro=\"xacro\"",
        )
        .into(),
    ];
    for bytes in variants {
        assert_eq!(load_bytes(&bytes).unwrap(), clean);
    }
}

#[test]
fn an_undeclared_prefix_is_accepted_after_a_comment_about_the_root() {
    let text = format!(
        "<!-- <robot> -->{}",
        urdf("<gazebo><a:b c:d=\"\"/></gazebo>")
    );
    assert_eq!(load_text(&text).unwrap().model, robot("").model);
}

#[test]
fn text_that_cannot_be_decoded_names_the_cause() {
    let text = urdf(&child("continuous", "base", "pièce", ""));
    assert_refused(load_bytes(&latin1(&text)), 3, "save the file as UTF-8");
    let unmarked: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_refused(load_bytes(&unmarked), 1, "save it as UTF-8");
}
