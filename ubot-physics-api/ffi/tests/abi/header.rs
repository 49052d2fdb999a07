//! The header is generated from `src/abi/`, `src/ext/` and the pieces in `header/`.

use std::fs;
use std::path::{Path, PathBuf};

use cbindgen::{Builder, Config, DocumentationStyle, Language, Style};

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
    let mut section = String::new();
    if let Some(rest) = after("CStr = c\"").next() {
        let name = file.file_stem().unwrap().to_str().unwrap().to_uppercase();
        let id = rest.split('"').next().unwrap();
        let summary = source.lines().next().unwrap().trim_start_matches("//! ");
        section = format!("/* -- {summary} -- */\n\n#define UBOT_EXT_{name} \"{id}\"\n\n");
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

fn generate(root: &Path) -> String {
    let piece = |name: &str| fs::read_to_string(root.join("header").join(name)).unwrap();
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
        "#ifdef __cplusplus\n}\n#endif\n\n#endif\n",
    ]
    .join("\n")
}

#[test]
fn header_is_up_to_date() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let generated = generate(root);
    if std::env::var_os("UBOT_UPDATE_HEADER").is_some() {
        fs::write(root.join("include/ubot_physics.h"), &generated).unwrap();
        return;
    }
    assert!(
        generated == ubot_physics_ffi::HEADER,
        "include/ubot_physics.h is stale. Run: UBOT_UPDATE_HEADER=1 cargo test -p ubot-physics-ffi header"
    );
}
