//! Reading a file of bounded size.

use std::{borrow::Cow, fs::File, io::Read, path::Path};

/// Reads at most one byte past the limit, so an endless file is refused too.
pub(crate) fn read(path: &Path, max_bytes: usize) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(max_bytes as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot read the file: {error}"))?;
    if bytes.len() > max_bytes {
        return Err(too_large(max_bytes));
    }
    Ok(bytes)
}

pub(crate) fn too_large(max_bytes: usize) -> String {
    format!(
        "the file is larger than the limit of {} MiB",
        max_bytes >> 20
    )
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark. Other bytes become U+FFFD, which is harmless in
/// a comment.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
