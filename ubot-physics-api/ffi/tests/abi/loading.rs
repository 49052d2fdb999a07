//! Real files, built with `rustc` so that these tests need nothing but Rust.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn library(folder: &Path, source: &str) -> PathBuf {
    let library = folder.join(format!("{DLL_PREFIX}à tester{DLL_SUFFIX}"));
    fs::write(folder.join("lib.rs"), source).unwrap();
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--edition=2024", "--crate-type=cdylib", "lib.rs", "-o"]);
    assert!(
        rustc
            .arg(&library)
            .current_dir(folder)
            .status()
            .unwrap()
            .success()
    );
    library
}

#[track_caller]
fn assert_refused(path: &Path, cause: &str) {
    // SAFETY: these libraries run no code but an entry point that returns a constant.
    let error = unsafe { ubot_physics_ffi::load(path) }
        .unwrap_err()
        .to_string();
    assert!(error.contains(cause), "{error}");
    assert!(error.contains(&path.display().to_string()), "{error}");
}

#[test]
fn what_is_no_library_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("libmine.so");
    assert_refused(&file, "no such file");
    assert_refused(folder.path(), "is a folder");
    for text in ["", "int main(void) { return 0; }"] {
        fs::write(&file, text).unwrap();
        assert_refused(&file, "cannot open it as a shared library: ");
    }
}

#[test]
fn system_folders_are_not_searched() {
    assert_refused(Path::new("libc.so.6"), "no such file");
}

#[test]
fn library_without_the_entry_point_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let library = library(folder.path(), "");
    assert_refused(&library, "entry point `ubot_physics_backend`");
}

#[test]
fn library_of_another_version_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let source = r#"
        #[repr(C)] pub struct Table(usize, u32);
        #[unsafe(no_mangle)]
        pub extern "C" fn ubot_physics_backend(_: u32) -> &'static Table { &Table(16, 42) }
    "#;
    assert_refused(&library(folder.path(), source), "ABI version 42");
}
