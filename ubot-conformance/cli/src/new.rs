//! `ubot-conformance new`: writes a small backend that already conforms.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ubot_physics_api::limits::MAX_NAME_CHARS;

use crate::{Result, terminal};

const EXAMPLES: &str = "\
Examples:
  ubot-conformance new my-engine --git URL      A Rust crate, with the SDK from its repository
  ubot-conformance new my-engine --path DIR     The same, with the SDK from a checkout
  ubot-conformance new my-engine --lang c       A C library, with the header and a CMake file
  ubot-conformance new my-engine --lang cpp     A C++17 library, with the wrapper's header too";

const CACHE_NOTE: &str = "
Its Cargo.toml takes the SDK from Cargo's cache, which Cargo may clean. Before you share the crate,
put `git = \"URL\"` in place of each path, as --git URL does.
";

/// What Rust or Cargo does not accept as the name of a crate that a test imports.
const RESERVED: &str = "\
    abstract alloc as async await become box break const continue core crate do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    proc_macro pub ref return self static std struct super test trait true try type typeof \
    ubot_conformance ubot_physics_api ubot_physics_ffi ubot_physics_host unsafe unsized use \
    virtual where while yield";

/// Pairs each file's path with its text. A second path names the template, where the real name
/// would make Cargo or git treat the templates' own folder specially.
macro_rules! templates {
    ($language:literal: $($path:literal $(from $source:literal)?),* $(,)?) => {
        [$(($path, templates!(@text $language, $($source,)? $path))),*]
    };
    (@text $language:literal, $source:literal $(, $path:literal)?) => {
        include_str!(concat!("../templates/", $language, "/", $source))
    };
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The folder to write, which may be `.`. Its last part is the backend's name
    #[arg(value_name = "NAME")]
    folder: PathBuf,
    /// The backend's language
    #[arg(long, value_enum, default_value = "rust", ignore_case = true)]
    lang: Language,
    /// Take the SDK from this git repository. C and C++ need only the headers, which are written
    #[arg(long, value_name = "URL", conflicts_with = "path")]
    git: Option<String>,
    /// Take the SDK from this checkout [default: the one that this program was built from]
    #[arg(long, value_name = "DIR")]
    path: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    Rust,
    C,
    #[value(alias = "c++")]
    Cpp,
}

type Files = Vec<(&'static str, String)>;

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    let name = &backend_name(&args.folder)?;
    let (files, commands) = match args.lang {
        Language::Rust => (
            rust_files(name, &dependencies(args)?)?,
            "cargo test".to_owned(),
        ),
        Language::C | Language::Cpp => (
            c_files(name, args.lang),
            format!(
                "cmake -S . -B build\n  cmake --build build\n  \
                 ubot-conformance run {}",
                built_library(name)
            ),
        ),
    };
    write_all_or_none(&args.folder, &files)?;
    let folder = ubot_conformance::program::plain_text(&args.folder.display().to_string());
    terminal::print(&format!(
        "Wrote the backend `{name}` to `{folder}`. To get its verdict, run there:\n\n  {commands}\n"
    ))?;
    if takes_the_sdk_from_cargos_cache(args) {
        terminal::print(CACHE_NOTE)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// After `cargo install --git`, the default checkout is Cargo's own, which it marks with this file.
fn takes_the_sdk_from_cargos_cache(args: &Args) -> bool {
    matches!(
        (args.lang, &args.git, &args.path),
        (Language::Rust, None, None)
    ) && built_from().is_some_and(|checkout| checkout.join(".cargo-ok").exists())
}

fn built_from() -> Option<&'static Path> {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2)
}

/// A name that needs no escaping in Rust, C, TOML or CMake.
fn backend_name(folder: &Path) -> Result<String> {
    // So that `.` is named after the current folder. On Windows this would resolve `..` too.
    let is_parent = folder.ends_with("..");
    let folder = std::path::absolute(folder)?;
    let name = folder.file_name().filter(|_| !is_parent);
    let name = name.and_then(|name| name.to_str());
    name.filter(|name| {
        name.len() <= MAX_NAME_CHARS
            && name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    })
    .map(str::to_owned)
    .ok_or_else(|| {
        format!(
            "{folder:?} cannot name a backend: start with a letter, and use at most \
             {MAX_NAME_CHARS} ASCII letters, digits, `-` and `_`"
        )
        .into()
    })
}

fn rust_files(name: &str, dependencies: &str) -> Result<Files> {
    let crate_name = name.to_ascii_lowercase().replace('-', "_");
    if RESERVED.split(' ').any(|word| word == crate_name) {
        return Err(format!("`{name}` is reserved in Rust: try `{name}-backend`").into());
    }
    let files = templates!("rust":
        "Cargo.toml" from "Cargo.toml.in",
        ".gitignore" from "gitignore",
        "README.md",
        "src/lib.rs",
        "src/body.rs",
        "examples/library.rs",
        "tests/conformance.rs",
    );
    let fill = |text: &str| {
        text.replace("{{name}}", name)
            .replace("{{crate}}", &crate_name)
            .replace("{{dependencies}}", dependencies)
    };
    Ok(files.map(|(path, text)| (path, fill(text))).into())
}

fn c_files(name: &str, language: Language) -> Files {
    let mut files = vec![("include/ubot_physics.h", ubot_physics_ffi::HEADER)];
    files.extend(templates!("c": ".gitignore" from "gitignore"));
    if let Language::Cpp = language {
        files.push(("include/ubot_physics.hpp", ubot_physics_ffi::CPP_HEADER));
        files.extend(templates!("cpp": "CMakeLists.txt", "README.md", "src/backend.cpp"));
    } else {
        files.extend(templates!("c": "CMakeLists.txt", "README.md", "src/backend.c"));
    }
    files
        .into_iter()
        .map(|(path, text)| {
            (
                path,
                text.replace("build/lib{{name}}.so", &built_library(name)),
            )
        })
        .map(|(path, text)| (path, text.replace("{{name}}", name)))
        .collect()
}

/// Where CMake's default generator puts a module library on this system.
fn built_library(name: &str) -> String {
    if cfg!(windows) {
        format!(r"build\Debug\{name}.dll")
    } else {
        format!("build/lib{name}.so")
    }
}

/// The manifest's two tables of dependencies.
fn dependencies(args: &Args) -> Result<String> {
    let source = |package: &str, folder: &str| -> Result<String> {
        let (key, place) = match &args.git {
            Some(url) if url.contains("://") => ("git", url.clone()),
            Some(url) => {
                return Err(format!(
                    "Cargo needs a whole URL, such as https://…, ssh://… or file:///…, and \
                     {url:?} is not one. For a folder, use --path"
                )
                .into());
            }
            None => ("path", package_folder(args.path.as_deref(), folder)?),
        };
        // TOML escapes its strings as JSON does, and DEL besides.
        let place = serde_json::to_string(&place)?.replace('\x7f', "\\u007f");
        Ok(format!("{package} = {{ {key} = {place} }}"))
    };
    Ok(format!(
        "[dependencies]\n{}\n\n[dev-dependencies]\n{}\n{}",
        source("ubot-physics-api", "ubot-physics-api")?,
        source("ubot-conformance", "ubot-conformance")?,
        source("ubot-physics-ffi", "ubot-physics-api/ffi")?
    ))
}

fn package_folder(checkout: Option<&Path>, package: &str) -> Result<String> {
    let folder = checkout
        .or(built_from())
        .map(|checkout| checkout.join(package))
        .filter(|folder| folder.join("Cargo.toml").is_file())
        .ok_or_else(|| match checkout {
            Some(checkout) => {
                format!("{checkout:?} is not a checkout of the SDK: it has no {package}/Cargo.toml")
            }
            None => "say where the SDK comes from, with --git URL or --path DIR".to_owned(),
        })?;
    // Cargo resolves `..` without following links. On Windows it cannot read canonical paths.
    let folder = if cfg!(windows) {
        std::path::absolute(folder)?
    } else {
        folder.canonicalize()?
    };
    folder
        .into_os_string()
        .into_string()
        .map_err(|folder| format!("{folder:?} is not UTF-8, as a manifest must be").into())
}

fn write_all_or_none(folder: &Path, files: &Files) -> Result<()> {
    let paths: Vec<PathBuf> = files.iter().map(|(path, _)| folder.join(path)).collect();
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(format!("{taken:?} already exists; nothing was written").into());
    }
    let mut written = Vec::new();
    for (path, (_, text)) in paths.iter().zip(files) {
        let result = path
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| File::create_new(path))
            .inspect(|_| written.push(path))
            .and_then(|mut file| file.write_all(text.as_bytes()));
        if let Err(error) = result {
            // The first error is the one to report, whether or not this tidying works.
            written.iter().for_each(|path| _ = fs::remove_file(path));
            return Err(format!("cannot write {path:?}: {error}").into());
        }
    }
    Ok(())
}
