//! Builds and runs the programs in `tests/c/`.

use std::process::Command;

use tempfile::{NamedTempFile, TempPath};

pub(crate) const CURRENT_HEADER: &str = "include";
pub(crate) const KEPT_HEADER: &str = "tests/frozen/v0_1";

/// Compiles a file as C99 or C++17, with every warning an error.
pub(crate) fn compile(source: &str, header_folder: &str) -> TempPath {
    compile_with(source, header_folder, &[])
}

/// The same for a backend, against today's headers.
pub(crate) fn compile_library(source: &str) -> TempPath {
    compile_with(source, CURRENT_HEADER, &["-shared", "-fPIC"])
}

fn compile_with(source: &str, header_folder: &str, flags: &[&str]) -> TempPath {
    let program = NamedTempFile::new().unwrap().into_temp_path();
    let (compiler, standard) = match source.ends_with(".cpp") {
        true => ("c++", "-std=c++17"),
        false => ("cc", "-std=c99"),
    };
    output_of(
        Command::new(compiler)
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .args([standard, "-O1", "-pedantic", "-Werror", "-Wall", "-Wextra"])
            .args([
                "-Wconversion",
                "-Wshadow",
                "-Wcast-qual",
                "-I",
                header_folder,
            ])
            .args(flags)
            .args([&format!("tests/c/{source}"), "-ldl", "-lm", "-o"])
            .arg(&program),
    );
    program
}

pub(crate) fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?} failed:\n{errors}");
    String::from_utf8(output.stdout).unwrap()
}
