//! The replay file: TOML, with one call on each line.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml::{Spanned, Value};

use crate::Error;
use crate::checks::sequences::sequence::{Call, FORMAT, Sequence};
use crate::runner::text_file;
use crate::text;

/// Room for the longest legal sequence with long lines, in UTF-16.
const MOST_BYTES: u64 = 2 << 20;

/// The calls with their places in the file. Serde buffers a tagged enum, and so reports an error
/// inside a call at the start of the whole list.
#[derive(Deserialize)]
struct RawCalls {
    #[serde(default)]
    calls: Vec<Spanned<Value>>,
}

impl RawCalls {
    fn check(self, text: &str) -> Result<(), String> {
        for (number, call) in (1..).zip(self.calls) {
            let start = call.span().start;
            if let Err(error) = call.into_inner().try_into::<Call>() {
                let problem = text_file::explain_at(error.message(), text, start);
                return Err(format!("call {number}, {problem}"));
            }
        }
        Ok(())
    }
}

impl Sequence {
    /// Refuses a file that is too large, and a sequence that no host may send.
    pub(super) fn read(path: &Path) -> Result<Self, Error> {
        let text = text_file::read(path, MOST_BYTES)?;
        let calls: RawCalls = text_file::parse_toml(path, &text, FORMAT.into())?;
        calls
            .check(&text)
            .map_err(|problem| text_file::error_in(path, &problem))?;
        let sequence: Self = text_file::parse_toml(path, &text, FORMAT.into())?;
        let checked = sequence.check();
        checked.map_err(|problem| {
            text_file::error_in(path, &format!("the sequence is not legal: {problem}"))
        })?;
        Ok(sequence)
    }

    pub(crate) fn to_toml(&self) -> String {
        let mut text = format!(
            "format = {}\ngravity = {}\n",
            self.format,
            inline(&self.gravity)
        );
        if let Some(step) = self.step_seconds {
            text += &format!("step_seconds = {}\n", inline(&step));
        }
        text += "calls = [\n";
        for call in &self.calls {
            text += &format!("    {},\n", inline(call));
        }
        text + "]\n"
    }

    /// Saves it under a name made from its content, so that it never replaces another.
    pub(super) fn save(&self, folder: &Path, comment: &str) -> io::Result<PathBuf> {
        let text = format!("# {}\n{}", text::line(comment), self.to_toml());
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        let path = folder.join(format!("ubot-sequence-{:08x}.toml", hasher.finish() as u32));
        fs::create_dir_all(folder)?;
        match File::create_new(&path) {
            Ok(mut file) => file.write_all(text.as_bytes())?,
            Err(error)
                if error.kind() == ErrorKind::AlreadyExists
                    && fs::read(&path)? == text.as_bytes() => {}
            Err(error) => return Err(error),
        }
        Ok(path)
    }
}

fn inline(value: &impl Serialize) -> String {
    let mut text = String::new();
    let written = value.serialize(toml::ser::ValueSerializer::new(&mut text));
    written.expect("TOML can hold every value of a sequence");
    text
}
