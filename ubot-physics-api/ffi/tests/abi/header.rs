//! The headers are generated from `src/abi/`, `src/ext/` and the pieces in `header/`.

use std::fs;
use std::path::{Path, PathBuf};

use cbindgen::{Builder, Config, DocumentationStyle, Language, Style};
use ubot_physics_ffi::{CPP_HEADER, HEADER};

/// The files of `src/ext/` that have C types, in the header's order.
fn extension_files(root: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(root.join("src/ext")).unwrap();
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| !file.ends_with("mod.rs") && !file.ends_with("table.rs"));
    files.sort_by_key(|file| (!file.ends_with("body_ref.rs"), file.clone()));
    files
}

/// A heading, the extension's name, which cbindgen cannot write, and the file's C types.
fn extension_section(file: &Path) -> String {
    let source = fs::read_to_string(file).unwrap();
    let after = |marker| source.split(marker).skip(1);
    let types = after("pub(crate) struct ").map(|rest| rest.split(' ').next().unwrap().to_owned());
    let summary = source.lines().next().unwrap().trim_start_matches("//! ");
    let mut section = format!("/* -- {summary} -- */\n\n");
    if let Some(rest) = after("CStr = c\"").next() {
        let name = file.file_stem().unwrap().to_str().unwrap().to_uppercase();
        let id = rest.split('"').next().unwrap();
        section += &format!("#define UBOT_EXT_{name} \"{id}\"\n\n");
    }
    section + &c_declarations(file, types.collect())
}

/// The constants in `file`, and `types` with all that they refer to in it.
fn c_declarations(file: &Path, types: Vec<String>) -> String {
    let mut config = Config {
        language: Language::C,
        style: Style::Both,
        documentation_style: DocumentationStyle::C99,
        usize_is_size_t: true,
        tab_width: 4,
        no_includes: true,
        ..Config::default()
    };
    config.export.include = types;
    let mut text = Vec::new();
    let bindings = Builder::new().with_config(config).with_src(file).generate();
    bindings.unwrap().write(&mut text);
    format!("{}\n", String::from_utf8(text).unwrap().trim())
}

fn piece(root: &Path, name: &str) -> String {
    fs::read_to_string(root.join("header").join(name)).unwrap()
}

fn generate_c(root: &Path) -> String {
    let piece = |name| piece(root, name);
    let includes = [
        "math", "stdarg", "stddef", "stdint", "stdio", "stdlib", "string",
    ];
    // All but the first are items of arrays, and an array does not name its type.
    let core = [
        "Backend",
        "Triangle",
        "Setting",
        "Shape",
        "SceneBody",
        "KinematicPose",
    ];
    let core = core.map(|name| format!("Ubot{name}")).into();
    let extensions = extension_files(root);
    let extensions: Vec<_> = extensions.iter().map(|it| extension_section(it)).collect();
    [
        &piece("prologue.h"),
        "#ifndef UBOT_PHYSICS_H\n#define UBOT_PHYSICS_H\n",
        &includes
            .map(|name| format!("#include <{name}.h>\n"))
            .concat(),
        "#ifdef __cplusplus\nextern \"C\" {\n#endif\n",
        &c_declarations(&root.join("src/abi/mod.rs"), core),
        &piece("extensions.h"),
        &extensions.join("\n"),
        &piece("entry.h"),
        &piece("maths.h"),
        &piece("track.h"),
        &piece("geometry.h"),
        &piece("validate.h"),
        &piece("mass.h"),
        "#ifdef __cplusplus\n}\n#endif\n\n#endif\n",
    ]
    .join("\n")
}

fn generate_cpp(root: &Path) -> String {
    let piece = |name| piece(root, &format!("cpp/{name}.hpp"));
    let parts = [
        "values",
        "interfaces",
        "body_table",
        "scene_table",
        "callbacks",
        "backend",
    ];
    let parts = parts.map(piece).join("\n");
    format!("{}\n{parts}\n#endif\n", piece("prologue"))
}

#[test]
fn headers_are_up_to_date() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for (file, generated, kept) in [
        ("ubot_physics.h", generate_c(root), HEADER),
        ("ubot_physics.hpp", generate_cpp(root), CPP_HEADER),
    ] {
        if std::env::var_os("UBOT_UPDATE_HEADER").is_some() {
            fs::write(root.join("include").join(file), &generated).unwrap();
            continue;
        }
        assert!(
            generated == kept,
            "include/{file} is stale. Run: UBOT_UPDATE_HEADER=1 cargo test -p ubot-physics-ffi header"
        );
    }
}
