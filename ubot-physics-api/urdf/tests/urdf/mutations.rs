//! A fuzzer: a damaged file gives a legal model or an error with a line, and never a panic.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a run longer or different.

use proptest::{
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed},
};
use ubot_physics_urdf::{Robot, UrdfError};

use crate::fixtures::*;

const WORDS: [&str; 24] = [
    "",
    "0",
    "-1",
    "1",
    "3",
    "1e-320",
    "1e-7",
    "1e9",
    "1e200",
    "-1e308",
    "inf",
    "nan",
    "4294967295",
    "18446744073709551615",
    "base",
    "a",
    "b",
    "base_a",
    "fixed",
    "floating",
    "é",
    "x:y",
    "#n",
    "\n",
];

/// Where to edit, how, and with which word.
type Edit = (Index, u8, Index);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    prop::collection::vec(any::<Edit>(), 1..5)
}

/// Most edits replace a whole value, so that the file stays well-formed and is read to the end.
fn damage(file: &[u8], edits: &[Edit]) -> Vec<u8> {
    let mut bytes = file.to_vec();
    let is_value = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-#".contains(byte);
    for (place, how, word) in edits {
        let mut at = place.index(bytes.len());
        let word = word.get(&WORDS).bytes();
        match how % 8 {
            0 => bytes[at] = *how,
            1 => bytes.truncate(at + 1),
            _ => {
                let is_start = |pair: &[u8]| match pair[0] {
                    b'"' => is_value(&pair[1]),
                    b' ' | b'>' | b'/' => pair[1].is_ascii_digit(),
                    _ => false,
                };
                at += bytes[at..]
                    .windows(2)
                    .position(is_start)
                    .map_or(0, |it| it + 1);
                let length = bytes[at..].iter().take_while(|&it| is_value(it)).count();
                bytes.splice(at..at + length, word);
            }
        }
        if bytes.is_empty() {
            bytes.push(b' ');
        }
    }
    bytes
}

fn assert_sound(result: Result<Robot, UrdfError>) {
    match result {
        Ok(robot) => robot.model.validate().unwrap(),
        Err(error) => assert!(error.line.is_some() && !error.message.is_empty(), "{error}"),
    }
}

fn config() -> Config {
    let mut config = Config {
        failure_persistence: None,
        ..Config::default()
    };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_damaged_robot_never_panics(edits in edits()) {
        let origin = r#"<origin xyz="1 2 3" rpy="0.1 0.2 0.3"/>"#;
        let limited = format!(r#"{origin}<axis xyz="0 1 1"/><limit lower="-1" upper="1" effort="2"/>"#);
        let mimic = format!(r#"{limited}<mimic joint="base_a" multiplier="2" offset="1"/>"#);
        let rest = child("revolute", "base", "a", &limited)
            + &child("fixed", "a", "b", origin)
            + &link("c", &collision(r#"<cylinder radius="1" length="2"/>"#))
            + &joint("prismatic", "b", "c", &mimic);
        let bytes = damage(urdf(&rest).as_bytes(), &edits);
        assert_sound(load_text(&String::from_utf8_lossy(&bytes)));
    }

    #[test]
    fn a_damaged_mesh_never_panics(format in 0..4_usize, edits in edits()) {
        let nodes = r##"<node><rotate>0 0 1 90</rotate><scale>1 2 3</scale><instance_node url="#n"/></node>"##;
        let (name, file) = match format {
            0 => ("m.stl", binary_stl(&tetrahedron(1.0))),
            1 => ("m.stl", text_stl(&tetrahedron(1.0)).into()),
            2 => ("m.obj", format!("{OBJ}vn 0 0 1\nvt 0 1\ng a\nf 1/1/1 2/1/1 3/1/1 4/1/1\n").into()),
            _ => ("m.dae", dae(r#"<unit meter="0.1"/>"#, nodes).into()),
        };
        assert_sound(with_mesh(name, &damage(&file, &edits), &mesh(name)));
    }
}
