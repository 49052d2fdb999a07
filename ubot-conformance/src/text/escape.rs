//! Keeps text from backends and users from acting on a terminal, a shell or a parser.

/// No message needs more, and a report must stay readable.
const MAX_CHARACTERS: usize = 4096;

/// The text on one line, with control characters spelled out.
pub(crate) fn line(text: &str) -> String {
    escape(text, |_| false)
}

/// The same, but with its line breaks and tabs kept.
pub(crate) fn lines(text: &str) -> String {
    escape(&text.replace("\r\n", "\n"), |c| matches!(c, '\n' | '\t'))
}

/// The text, cut to a readable length.
pub(crate) fn shortened(text: &str) -> String {
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}... ({} bytes in all)", &text[..end], text.len()),
        None => text.to_owned(),
    }
}

/// The text as one word of a command, for a POSIX shell or, on Windows, for PowerShell.
pub(crate) fn shell_word(text: &str) -> String {
    let is_bare = |c: char| {
        c.is_ascii_alphanumeric() || "_-./:=+".contains(c) || (cfg!(windows) && c == '\\')
    };
    if !text.is_empty() && text.chars().all(is_bare) {
        return text.to_owned();
    }
    let quote = if cfg!(windows) { "''" } else { r"'\''" };
    format!("'{}'", line(text).replace('\'', quote))
}

/// A number with its noun, such as "1 check" or "2 checks".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn escape(text: &str, keep: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        // Line separators, overrides of the writing direction, and two that XML forbids.
        let misleads = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}');
        if (c.is_control() || misleads) && !keep(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(line("a\x1b[2J\n\u{202e}é"), r"a\u{1b}[2J\n\u{202e}é");
        assert_eq!(lines("a\r\nb\rc"), "a\nb\\rc");
    }

    #[test]
    fn long_text_is_cut_between_characters() {
        let cut = shortened(&"é".repeat(5000));
        assert_eq!(cut, "é".repeat(4096) + "... (10000 bytes in all)");
    }

    #[cfg(unix)]
    #[test]
    fn a_shell_reads_a_word_back_as_it_was() {
        for text in [
            "",
            "plain",
            "a b",
            "it's",
            "$HOME `pwd` \"x\" \\ * ;",
            "~",
            "é",
        ] {
            let script = format!("printf %s {}", shell_word(text));
            let shell = std::process::Command::new("sh")
                .args(["-c", &script])
                .output();
            assert_eq!(shell.unwrap().stdout, text.as_bytes());
        }
    }
}
