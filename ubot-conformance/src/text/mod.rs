//! Text for messages: escaping what users and backends wrote, and suggesting names.

mod escape;
pub(crate) mod names;

pub(crate) use escape::{count, line, lines, shell_word, shortened};
