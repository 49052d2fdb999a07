//! Tells binary STL from text, which `mesh-loader` guesses wrongly for some real files.

use mesh_loader::Scene;

use crate::file;

/// 80 bytes of any content, and the number of triangles.
const HEADER_BYTES: usize = 84;
const TRIANGLE_BYTES: usize = 50;

pub(super) fn read(bytes: &[u8]) -> Result<Scene, String> {
    // A binary header may start with `solid` too. But its last byte, the highest of the count, is 0
    // in any file within the size limit, and UTF-8 text has no such byte.
    let is_marked_text = encoding_rs::Encoding::for_bom(bytes).is_some();
    let unambiguous = match bytes.split_first_chunk::<HEADER_BYTES>() {
        Some((&[.., a, b, c, 0], triangles)) if !is_marked_text => {
            plain_binary(u32::from_le_bytes([a, b, c, 0]) as usize, triangles)?
        }
        _ => plain_text(&file::decode(bytes))?,
    };
    mesh_loader::stl::from_slice(&unambiguous).map_err(|error| error.to_string())
}

/// Returns the whole triangles after a blank header. Some exporters leave the count at 0, so it only
/// serves to detect a file that was cut short.
fn plain_binary(stated: usize, triangles: &[u8]) -> Result<Vec<u8>, String> {
    let present = triangles.len() / TRIANGLE_BYTES;
    if present < stated {
        return Err(format!(
            "the file states {stated} triangles, but contains {present}"
        ));
    }
    Ok([&[0; HEADER_BYTES], &triangles[..present * TRIANGLE_BYTES]].concat())
}

/// Returns the text in lower-case ASCII, with a name for its solid. The reader takes a file with
/// no name for binary.
fn plain_text(text: &str) -> Result<Vec<u8>, String> {
    let text = text
        .replace(|it: char| !it.is_ascii(), "_")
        .to_ascii_lowercase();
    let body = text.trim_start().strip_prefix("solid");
    let body = body.and_then(|body| Some(&body[body.find(['\r', '\n'])?..]));
    let body = body.ok_or("this is neither a binary nor a text STL file")?;
    Ok(format!("solid mesh{body}").into_bytes())
}
