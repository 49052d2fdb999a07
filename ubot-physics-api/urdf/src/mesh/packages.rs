//! Resolves a mesh's `filename` to a file.

use std::{
    collections::HashMap,
    env, fs,
    path::{Path, PathBuf},
};

/// The places that the caller named. [`Loader`](crate::Loader) documents the order of the search.
#[derive(Clone, Debug, Default)]
pub(crate) struct Packages {
    pub(crate) named: HashMap<String, PathBuf>,
    pub(crate) search_folders: Vec<PathBuf>,
}

impl Packages {
    /// Returns a regular file, since opening a pipe or a device could block. `folder` is the URDF's.
    pub(super) fn find(&self, filename: &str, folder: &Path) -> Result<PathBuf, String> {
        // Exporters on Windows write backslashes.
        let filename = filename.trim().replace('\\', "/");
        let (package, path) = match filename.split_once("://") {
            None => (None, &*filename),
            Some(("file", path)) => (None, without_slash_before_drive(path)),
            Some(("package" | "model", rest)) => {
                let (package, path) = rest
                    .trim_start_matches('/')
                    .split_once('/')
                    .ok_or("it must have the form package://NAME/PATH")?;
                (Some(package), path.trim_start_matches('/'))
            }
            Some((scheme, _)) => {
                return Err(format!(
                    "{scheme}:// is not supported: use package://, file:// or a path"
                ));
            }
        };
        let Some(package) = package else {
            let file = folder.join(path);
            return match file.is_file() {
                true => Ok(file),
                false => Err(format!("there is no file {}", file.display())),
            };
        };

        let mut tried = Vec::new();
        for candidate in self.candidates(package, folder) {
            let file = candidate.join(path);
            if file.is_file() {
                return Ok(file);
            }
            let candidate = candidate.display().to_string();
            if !tried.contains(&candidate) {
                tried.push(candidate);
            }
        }
        Err(format!(
            "`{path}` is in none of {}. Add the folder of package `{package}` to ROS_PACKAGE_PATH, \
             or give it to `Loader::with_package`",
            tried.join(", ")
        ))
    }

    /// The folders that the package may be, in order.
    fn candidates(&self, package: &str, folder: &Path) -> impl Iterator<Item = PathBuf> {
        let below = move |folder: PathBuf| at_or_below(folder, package);
        // The path as written may go through `..` or a link, so its real parents are tried too.
        let real = fs::canonicalize(folder).unwrap_or_default();
        let above = folder.ancestors().chain(real.ancestors());
        let above: Vec<PathBuf> = above
            .filter(|parent| parent.has_root())
            .map(|parent| parent.join(package))
            .collect();
        let installed = move |prefix: PathBuf| prefix.join("share").join(package);
        let named = self.named.get(package).cloned().into_iter();
        named
            .chain(self.search_folders.iter().cloned().flat_map(below))
            .chain(above)
            .chain(folders_in("ROS_PACKAGE_PATH").into_iter().flat_map(below))
            .chain(folders_in("AMENT_PREFIX_PATH").into_iter().map(installed))
    }
}

/// A workspace's `src` holds packages, and repositories of packages.
fn at_or_below(folder: PathBuf, package: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
    let mut nested: Vec<PathBuf> = entries
        .map(|entry| entry.path().join(package))
        .filter(|path| path.is_dir())
        .collect();
    nested.sort();
    let child = folder.join(package);
    let itself = folder.ends_with(package).then_some(folder);
    itself.into_iter().chain([child]).chain(nested).collect()
}

fn folders_in(variable: &str) -> Vec<PathBuf> {
    let value = env::var_os(variable).unwrap_or_default();
    let folders = env::split_paths(&value);
    folders.filter(|it| !it.as_os_str().is_empty()).collect()
}

/// `file:///C:/robot/base.stl` is the path `C:/robot/base.stl`.
fn without_slash_before_drive(path: &str) -> &str {
    match path.as_bytes() {
        [b'/', drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => &path[1..],
        _ => path,
    }
}
