//! The configuration file, as people really save it.

use crate::launch::{Launch, ONE_CHECK};

crate::tests![
    every_encoding_and_line_ending_reads_the_same,
    what_cannot_be_read_is_explained,
    a_mistake_is_named_with_its_line,
    a_bad_probe_is_refused,
    limits_on_size_and_nesting_hold,
];

fn refusal(content: impl AsRef<[u8]>, words: &str) {
    Launch::new("sound")
        .raw_config(content)
        .run()
        .is_refused(words);
}

fn every_encoding_and_line_ending_reads_the_same() {
    let text = "format = 1\n[settings]\nrefuse = '''\nµ\n𝛑'''\n";
    let crlf = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{crlf}");
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let forms: [Vec<u8>; 8] = [
        text.into(),
        text.replace('\n', "\r").into(),
        crlf.clone().into(),
        marked.clone().into(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(&crlf, u16::to_le_bytes),
        utf16(&crlf, u16::to_be_bytes),
    ];
    for form in forms {
        Launch::new("sound")
            .raw_config(form)
            .only(ONE_CHECK)
            .run()
            .says(r"told to refuse: µ\n𝛑");
    }
}

fn what_cannot_be_read_is_explained() {
    refusal(
        b"format = 1\n# \xb5m\n",
        "line 2 is neither UTF-8 nor UTF-16",
    );
    refusal(b"\xff\xfef\0o", "UTF-16 but is damaged");
    refusal(b"\xff\xfe\0\0f\0\0\0", "UTF-32");
    refusal(b"PK\x03\x04\0\0", "not text");
    refusal("", "put `format = 1` on the first line");
    refusal(
        "format = 2\nnew_key = 1",
        "has format 2, and this kit reads format 1",
    );
    Launch::new("sound")
        .option("CONFIG", "absent.toml")
        .run()
        .is_refused("cannot read absent.toml");
}

fn a_mistake_is_named_with_its_line() {
    for (text, words) in [
        (
            "stirct = true",
            "kit.toml: line 2: unknown key `stirct`. The nearest is `strict`.",
        ),
        ("[Waivers]", "The nearest is `waivers`"),
        (
            "[probe]\nname = 'x'",
            "line 3: unknown key `name`. The nearest is `names`.",
        ),
        ("strict = 'yes'", "line 2: invalid type"),
        ("time_limit_seconds = -1", "time_limit_seconds is -1"),
        ("[settings]\na = [1]", "the setting `a` must be text"),
        ("[settings]\na = “b”", "typographic quotes"),
        ("[waivers]\na::b = 'c'", "Put a check's name in quotes"),
        ("[reports]\nhtml = \"out\\report.html\"", "single quotes"),
        ("[reports]\nhtml = \"out\\kit.html\"", "single quotes"),
        ("[settings]\nstrict = true", "above the first table"),
    ] {
        refusal(format!("format = 1\n{text}"), words);
    }
}

fn a_bad_probe_is_refused() {
    for (table, words) in [
        ("", "underside"),
        ("underside = nan", "underside"),
        ("underside = 1\nvelocity = [0, 0, 0]", "seen to move"),
        ("underside = 1\nvelocity = [1, 0, 0, 0]", "three numbers"),
    ] {
        refusal(format!("format = 1\n[probe]\n{table}"), words);
    }
}

fn limits_on_size_and_nesting_hold() {
    let of_size = |bytes: usize| format!("format = 1\n#{}", " ".repeat(bytes - 12));
    Launch::new("sound")
        .raw_config(of_size(1 << 20))
        .only(ONE_CHECK)
        .run()
        .exits(0);
    refusal(of_size((1 << 20) + 1), "limit of 1048576 bytes");
    refusal(
        format!("format = 1\n[settings]\na = {}", "[".repeat(100_000)),
        "line 3",
    );
    refusal(
        format!("format = 1\n[settings]\n{}a = 1", "a.".repeat(100_000)),
        "kit.toml",
    );
}
