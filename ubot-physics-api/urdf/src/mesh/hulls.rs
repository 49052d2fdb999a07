//! Reads each mesh file once.

use std::{
    collections::{HashMap, hash_map::Entry},
    io,
    path::{self, Path, PathBuf},
};

use ubot_physics_api::{DVec3, ext::ConvexHull, limits::MAX_HULL_POINTS};

use super::{collada, packages::Packages, stl};
use crate::{
    file,
    limits::{MAX_MESH_BYTES, MAX_TOTAL_MESH_BYTES},
};

/// The collision meshes of one URDF file.
pub(crate) struct Meshes<'a> {
    packages: &'a Packages,
    /// The folder of the URDF file.
    folder: PathBuf,
    hulls: HashMap<PathBuf, Vec<DVec3>>,
    bytes_read: usize,
}

impl<'a> Meshes<'a> {
    pub(crate) fn new(packages: &'a Packages, urdf: &Path) -> Self {
        let urdf = path::absolute(urdf).unwrap_or_else(|_| urdf.to_owned());
        Self {
            packages,
            folder: urdf.parent().unwrap_or(&urdf).to_owned(),
            hulls: HashMap::new(),
            bytes_read: 0,
        }
    }

    /// Returns the vertices of a mesh's convex hull, in the file's own axes. There is at least one.
    pub(crate) fn hull(&mut self, filename: &str) -> Result<&[DVec3], String> {
        let path = self.packages.find(filename, &self.folder)?;
        let entry = match self.hulls.entry(path) {
            Entry::Occupied(entry) => return Ok(entry.into_mut()),
            Entry::Vacant(entry) => entry,
        };
        let path = entry.key();
        let hull = read_hull(path, &mut self.bytes_read)
            .map_err(|why| format!("{}: {why}", path.display()))?;
        Ok(entry.insert(hull))
    }
}

fn read_hull(path: &Path, bytes_read: &mut usize) -> Result<Vec<DVec3>, String> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let read_vertices = match extension.to_str() {
        Some("stl") => stl_vertices,
        Some("obj") => obj_vertices,
        Some("dae") => dae_vertices,
        _ => return Err("the format is not supported: convert it to STL, OBJ or DAE".to_owned()),
    };
    let bytes = file::read(path, MAX_MESH_BYTES)?;
    *bytes_read += bytes.len();
    if *bytes_read > MAX_TOTAL_MESH_BYTES {
        let most = MAX_TOTAL_MESH_BYTES >> 20;
        return Err(format!(
            "the robot's meshes exceed the limit of {most} MiB in all"
        ));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("this is a Git LFS pointer, not a mesh: run `git lfs pull`".to_owned());
    }
    let vertices = read_vertices(&bytes)?;
    if vertices.is_empty() {
        return Err("the mesh has no faces".to_owned());
    }
    if !vertices.iter().all(|vertex| vertex.is_finite()) {
        return Err("a vertex is not finite".to_owned());
    }
    Ok(hull_vertices(vertices))
}

/// Drops the points that are not on the hull. If they are coplanar, it drops only duplicates.
fn hull_vertices(mut points: Vec<DVec3>) -> Vec<DVec3> {
    // Adding 0 turns -0 into 0, so that equal points are neighbours.
    points.sort_unstable_by_key(|&point| (point + 0.0).to_array().map(f64::to_bits));
    points.dedup();
    // The builder takes a limited number of points, and the hull of hulls is the hull of all.
    loop {
        let mut kept = Vec::new();
        for chunk in points.chunks(MAX_HULL_POINTS) {
            let hull = ConvexHull::new(chunk);
            kept.extend_from_slice(hull.as_ref().map_or(chunk, ConvexHull::vertices));
        }
        let is_last_round = points.len() <= MAX_HULL_POINTS
            || (kept.len() > MAX_HULL_POINTS && kept.len() > points.len() / 2);
        if is_last_round {
            return kept;
        }
        points = kept;
    }
}

fn stl_vertices(bytes: &[u8]) -> Result<Vec<DVec3>, String> {
    stl::read(bytes).map(scene_vertices)
}

fn obj_vertices(bytes: &[u8]) -> Result<Vec<DVec3>, String> {
    // Without a path the reader asks for no material library.
    let no_materials = |_: &Path| Ok::<&[u8], io::Error>(&[]);
    let text = file::decode(bytes);
    mesh_loader::obj::from_slice(text.as_bytes(), None, no_materials)
        .map(scene_vertices)
        .map_err(|error| error.to_string())
}

fn dae_vertices(bytes: &[u8]) -> Result<Vec<DVec3>, String> {
    collada::vertices(&file::decode(bytes))
        .map_err(|error| format!("line {}: {}", error.line, error.message))
}

fn scene_vertices(scene: mesh_loader::Scene) -> Vec<DVec3> {
    let vertices = scene.meshes.into_iter().flat_map(|mesh| mesh.vertices);
    vertices.map(|it| it.map(f64::from).into()).collect()
}
