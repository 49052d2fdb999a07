//! Reads the files that users save, in whatever way their editor saved them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Error;
use crate::text::names;

/// The text of a UTF-8 or UTF-16 file, without a byte-order mark and with `\n` ending its lines.
pub(crate) fn read(path: &Path, max_bytes: u64) -> Result<String, Error> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::new(format!("cannot read {}: {error}", path.display())))?;
    if bytes.len() as u64 > max_bytes {
        let limit = format!("the file is larger than the limit of {max_bytes} bytes");
        return Err(error_in(path, &limit));
    }
    let text = decode(bytes).map_err(|problem| error_in(path, &problem))?;
    let text = text.trim_start_matches('\u{feff}');
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Parses a TOML document whose `format` key must hold `format`. `T` has that key too.
pub(crate) fn parse_toml<T: DeserializeOwned>(
    path: &Path,
    text: &str,
    format: i64,
) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Versioned {
        #[serde(alias = "Format", alias = "FORMAT")]
        format: Option<i64>,
    }

    // The version comes first: a later format's keys would otherwise be reported as misspelt.
    let explain = |error| error_in(path, &explain_toml(&error, text));
    match toml::from_str::<Versioned>(text).map_err(explain)?.format {
        Some(found) if found == format => toml::from_str(text).map_err(explain),
        Some(found) => Err(error_in(
            path,
            &format!("the file has format {found}, and this kit reads format {format}"),
        )),
        None => Err(error_in(
            path,
            &format!("the format version is missing: put `format = {format}` on the first line"),
        )),
    }
}

pub(crate) fn error_in(path: &Path, problem: &str) -> Error {
    Error::new(format!("{}: {problem}", path.display()))
}

fn decode(bytes: Vec<u8>) -> Result<String, String> {
    // Without a mark, UTF-16 shows by the zero half of its first character, which is ASCII.
    let text = match bytes[..] {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err("the file is in UTF-32: save it as UTF-8".to_owned());
        }
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => decode_utf16(&bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => decode_utf16(&bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).map_err(|error| {
            let line = line_number(error.as_bytes(), error.utf8_error().valid_up_to());
            format!("line {line} is neither UTF-8 nor UTF-16: save the file as UTF-8")
        })?,
    };
    if text.contains('\0') {
        return Err("the file holds zero bytes, so it is not text".to_owned());
    }
    Ok(text)
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, rest) = bytes.as_chunks();
    let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
    text.ok()
        .filter(|_| rest.is_empty())
        .ok_or_else(|| "the file starts as UTF-16 but is damaged: save it as UTF-8".to_owned())
}

fn line_number(bytes: &[u8], offset: usize) -> usize {
    1 + bytes.iter().take(offset).filter(|&&b| b == b'\n').count()
}

fn explain_toml(error: &toml::de::Error, text: &str) -> String {
    match error.span() {
        Some(span) => explain_at(error.message(), text, span.start),
        None => explain(error.message()),
    }
}

fn explain(message: &str) -> String {
    let message = message.trim_end();
    explain_unknown_name(message).unwrap_or_else(|| format!("{message}."))
}

/// A parser's message, with the number and the text of the line that holds the byte at `offset`.
pub(crate) fn explain_at(message: &str, text: &str, offset: usize) -> String {
    /// Enough of a line to recognise it by.
    const QUOTED_CHARACTERS: usize = 120;

    let problem = explain(message);
    let number = line_number(text.as_bytes(), offset);
    let line = text.lines().nth(number - 1).unwrap_or_default();
    let hint = if line.contains(['“', '”', '‘', '’']) {
        " The line has typographic quotes: use straight ones."
    } else if line.contains(['\u{a0}', '\u{200b}', '\u{feff}']) {
        " The line has a no-break or zero-width space: type it again."
    } else if line.contains('\\') {
        " Put a path with backslashes in single quotes."
    } else if line
        .split('=')
        .next()
        .is_some_and(|key| key.contains("::") && !key.contains('"'))
    {
        " Put a check's name in quotes."
    } else {
        ""
    };
    let line: String = line.trim().chars().take(QUOTED_CHARACTERS).collect();
    format!("line {number}: {problem}{hint}\n    {line}")
}

/// Serde says "unknown field `x`, expected one of `a`, `b`", and has no other way to list them.
fn explain_unknown_name(message: &str) -> Option<String> {
    let (kind, rest) = message.strip_prefix("unknown ")?.split_once(" `")?;
    let (word, expected) = rest.rsplit_once("`, expected")?;
    let kind = if kind == "field" { "key" } else { "value" };
    let suggestion = names::suggestion(word, expected.split('`').skip(1).step_by(2));
    Some(format!("unknown {kind} `{word}`.{suggestion}"))
}
