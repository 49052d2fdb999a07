//! The header is generated from `src/abi/` and the pieces in `header/`.

use std::fs;
use std::path::Path;

use cbindgen::{Builder, Config, DocumentationStyle, Language, Style};

fn generate(root: &Path) -> String {
    let piece = |name: &str| fs::read_to_string(root.join("header").join(name)).unwrap();
    let includes = [
        "math", "stdarg", "stddef", "stdint", "stdio", "stdlib", "string",
    ];
    let mut config = Config {
        language: Language::C,
        style: Style::Both,
        documentation_style: DocumentationStyle::C99,
        usize_is_size_t: true,
        tab_width: 4,
        no_includes: true,
        ..Config::default()
    };
    config.export.include = vec!["UbotBackend".into()];
    // Only arrays refer to these, and arrays do not name their type.
    let items = ["Triangle", "Setting", "Shape", "SceneBody", "KinematicPose"];
    config
        .export
        .include
        .extend(items.map(|item| format!("Ubot{item}")));
    let mut types = Vec::new();
    let builder = Builder::new().with_config(config);
    let bindings = builder.with_src(root.join("src/abi/mod.rs")).generate();
    bindings.unwrap().write(&mut types);
    [
        &piece("prologue.h"),
        "#ifndef UBOT_PHYSICS_H\n#define UBOT_PHYSICS_H\n",
        &includes
            .map(|name| format!("#include <{name}.h>\n"))
            .concat(),
        "#ifdef __cplusplus\nextern \"C\" {\n#endif\n",
        &format!("{}\n", String::from_utf8(types).unwrap().trim()),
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
