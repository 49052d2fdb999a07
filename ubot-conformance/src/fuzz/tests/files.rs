//! The replay file.

use crate::checks::sequences::Theme;
use crate::checks::sequences::sequence::Sequence;
use crate::checks::sequences::tests::toy::Toy;
use crate::checks::sequences::tests::{sequences, subject};

const PAGE: &str = include_str!("../../../../docs/random-sequences.md");

const BALL: &str = r#"{ call = "add_body", body = 1, shape = "ball", at = [0, 0, 1] }"#;

fn read(bytes: impl AsRef<[u8]>) -> Result<Sequence, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Sequence::read(file.path()).map_err(|error| error.to_string())
}

fn with_calls(calls: &[&str]) -> String {
    format!(
        "format = 1\ngravity = [0, 0, -9.8]\ncalls = [\n{}\n]\n",
        calls.join(",\n")
    )
}

fn floor(id: i64, kind: &str, shape: &str, z: f64) -> String {
    let floor = format!(
        r#"{{ id = {id}, component = 1, kind = "{kind}", shape = "{shape}", at = [0, 0, {z}] }}"#
    );
    format!(r#"{{ call = "update_scene", added = [{floor}] }}"#)
}

#[track_caller]
fn assert_refused(text: &str, reason: &str) {
    let error = read(text).unwrap_err();
    assert!(error.contains(reason), "{error}");
}

#[test]
fn a_saved_sequence_reads_back_the_same() {
    let folder = tempfile::tempdir().unwrap();
    for sequence in sequences(&subject(Toy::default()), 10) {
        let path = sequence.save(folder.path(), "two\nlines").unwrap();
        assert_eq!(Sequence::read(&path).unwrap(), sequence);
        assert_eq!(sequence.save(folder.path(), "two\nlines").unwrap(), path);
    }
}

#[test]
fn sequences_with_models_and_constraints_are_legal_and_read_back_the_same() {
    for theme in [Theme::Models, Theme::Constraints] {
        for seed in 0..40 {
            let sequence = theme.sequence(|_| true, seed);
            assert_eq!(read(sequence.to_toml()), Ok(sequence));
        }
    }
}

#[test]
fn the_example_in_the_manual_is_as_the_kit_writes_it() {
    let example = PAGE
        .split("```toml\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    assert_eq!(read(example).unwrap().to_toml(), example);
}

#[test]
fn saving_on_windows_changes_nothing() {
    let clean = with_calls(&[BALL, r#"{ call = "run", seconds = 0.5 }"#]);
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = read(clean).unwrap();
    assert_eq!(read(windows).unwrap(), expected);
    assert_eq!(read(utf16).unwrap(), expected);
}

#[test]
fn a_wrong_name_or_version_is_explained() {
    assert_refused(
        &with_calls(&[&BALL.replace("add_body", "add_bdy")]),
        "`add_body`",
    );
    assert_refused(&with_calls(&[&BALL.replace("shape", "shap")]), "`shape`");
    assert_refused(
        &with_calls(&[]).replace("format = 1", "format = 2"),
        "format 2",
    );
}

#[test]
fn a_mistake_inside_a_call_is_given_its_line_and_number() {
    for (right, wrong) in [
        ("shape", "shap"),
        ("add_body", "add_bdy"),
        ("\"ball\"", "7"),
        (", at = [0, 0, 1]", ""),
    ] {
        let call = BALL.replace(right, wrong);
        let text = with_calls(&[BALL, "{ call = \"read\" }", &call]);
        let line = 1 + text.lines().position(|line| line.contains(&call)).unwrap();
        assert_refused(&text, &format!("call 3, line {line}: "));
    }
}

#[test]
fn calls_that_no_host_may_make_are_refused() {
    let remove = r#"{ call = "remove_body", body = 1 }"#;
    let remove_floor = r#"{ call = "update_scene", removed = [7] }"#;
    let move_floor = r#"{ call = "update_scene", moved = [{ id = 7, to = [0, 0, 1] }] }"#;
    let fixed = &floor(7, "static", "box", 0.0);
    let cases: [(&[&str], &str); 12] = [
        (&[remove], "call 1: body 1 has not been added"),
        (&[BALL, remove, remove], "call 3: body 1 has been removed"),
        (&[BALL, BALL], "call 2: the number 1 is taken"),
        (
            &[&BALL.replace("[0, 0, 1]", "[0, nan, 1]")],
            "`at` holds NaN",
        ),
        (
            &[r#"{ call = "idle", seconds = -1 }"#],
            "`seconds` holds -1",
        ),
        (&[r#"{ call = "step", count = 0 }"#], "`count` holds 0"),
        (&[remove_floor], "id 7 is removed, but is not in the scene"),
        (&[fixed, fixed], "in the scene already"),
        (&[fixed, move_floor], "is static"),
        (
            &[fixed, remove_floor, &floor(7, "static", "box", 1.0)],
            "comes back changed",
        ),
        (
            &[fixed, &floor(8, "static", "box", 0.0)],
            "component 1 is still in the scene",
        ),
        (&[&floor(7, "kinematic", "mesh", 0.0)], "kinematic mesh"),
    ];
    for (calls, reason) in cases {
        assert_refused(&with_calls(calls), reason);
    }
}

#[test]
fn limits_hold_exactly() {
    let reads = |count| with_calls(&vec![r#"{ call = "read" }"#; count]);
    assert!(read(reads(2_000)).is_ok());
    assert_refused(&reads(2_001), "the limit is 2000");

    let runs = |count| with_calls(&vec![r#"{ call = "run", seconds = 1 }"#; count]);
    assert!(read(runs(200)).is_ok());
    assert_refused(&runs(201), "call 201: the limit is 200000 steps");

    assert_refused(&" ".repeat((2 << 20) + 1), "larger than the limit");
    assert_refused(
        &format!("format = 1\ncalls = {}", "[".repeat(100_000)),
        "line 2",
    );
}
