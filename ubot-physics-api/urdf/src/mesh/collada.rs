//! Reads the vertices of a COLLADA (DAE) file: of every instance, with its nodes' transforms.
//!
//! `<unit>` is applied and `<up_axis>` is not, as in ROS. `mesh-loader` is not used for this format:
//! it panics on bad indices, and keeps only one instance of each geometry.

use std::{
    collections::{HashMap, hash_map::Entry},
    str::FromStr,
};

use ubot_physics_api::{
    DVec3,
    glam::{DAffine3, DMat4},
};

use crate::{
    error::Result,
    limits::{MAX_MESH_BYTES, MAX_NESTING, MAX_TOTAL_VERTICES},
    xml::{self, Element},
};

/// Lines are left out: they have no surface.
const FACE_ELEMENTS: [&str; 5] = ["triangles", "polylist", "polygons", "trifans", "tristrips"];

/// Returns the vertices of all faces, in metres.
pub(super) fn vertices(text: &str) -> Result<Vec<DVec3>> {
    xml::parse(text, "COLLADA", |root| {
        let unit = root.child("asset").and_then(|asset| asset.child("unit"));
        let metres = unit.map(|unit| unit.number("meter")).transpose()?.flatten();
        let transform = DAffine3::from_scale(DVec3::splat(metres.unwrap_or(1.0)));

        let mut reader = Reader::default();
        for element in root.descendants() {
            if let Some(id) = element.attribute("id") {
                reader.ids.entry((element.name(), id)).or_insert(element);
            }
        }
        let chosen = root.child("scene");
        let scene = match chosen.and_then(|scene| scene.child("instance_visual_scene")) {
            Some(instance) => Some(reader.target(instance, "url", "visual_scene")?),
            None => root.descendants().find(|it| it.is("visual_scene")),
        };
        if let Some(scene) = scene {
            reader.add_node(scene, transform, 0)?;
        } else {
            for geometry in root.descendants().filter(|it| it.is("geometry")) {
                reader.add_geometry(geometry, transform)?;
            }
        }
        Ok(reader.vertices)
    })
}

#[derive(Default)]
struct Reader<'a> {
    /// By name and id, since some exporters give a node the id of its geometry.
    ids: HashMap<(&'a str, &'a str), Element<'a>>,
    /// Parsed elements, by their offset in the text. Each is parsed once, however often it is used.
    arrays: HashMap<usize, Vec<f64>>,
    accessors: HashMap<usize, Accessor>,
    geometries: HashMap<usize, Vec<DVec3>>,
    /// How much text `<instance_node>` has repeated so far, in bytes.
    expanded: usize,
    vertices: Vec<DVec3>,
}

/// How a `<source>` lays out its points in a `<float_array>`.
#[derive(Clone, Copy)]
struct Accessor {
    /// The key in [`Reader::arrays`].
    array: usize,
    offset: usize,
    stride: usize,
}

impl<'a> Reader<'a> {
    /// Returns the element named `kind` that an attribute such as `url="#id"` refers to.
    fn target(&self, from: Element<'a>, attribute: &str, kind: &'a str) -> Result<Element<'a>> {
        let url = from.required_attribute(attribute)?;
        let id = url.strip_prefix('#').unwrap_or(url);
        let target = self.ids.get(&(kind, id)).copied();
        target.ok_or_else(|| from.error(format_args!("this file has no <{kind}> `{url}`")))
    }

    fn add_node(&mut self, node: Element<'a>, parent: DAffine3, depth: usize) -> Result<()> {
        if depth > MAX_NESTING {
            let message =
                format!("nodes form a cycle, or exceed the limit of {MAX_NESTING} levels");
            return Err(node.error(message));
        }
        let transform = parent * local_transform(node)?;
        for child in node.children() {
            match child.name() {
                "node" => self.add_node(child, transform, depth + 1)?,
                "instance_geometry" => {
                    self.add_geometry(self.target(child, "url", "geometry")?, transform)?;
                }
                "instance_node" => {
                    let target = self.target(child, "url", "node")?;
                    self.expanded += target.range().len();
                    if self.expanded > MAX_MESH_BYTES {
                        let most = MAX_MESH_BYTES >> 20;
                        let message = format!("the instances expand past the limit of {most} MiB");
                        return Err(child.error(message));
                    }
                    self.add_node(target, transform, depth + 1)?;
                }
                "instance_controller" => {
                    return Err(child.error("skinned meshes are not supported: export a rigid one"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add_geometry(&mut self, geometry: Element<'a>, transform: DAffine3) -> Result<()> {
        let key = geometry.range().start;
        if !self.geometries.contains_key(&key) {
            let points = self.face_vertices(geometry.required_child("mesh")?)?;
            self.geometries.insert(key, points);
        }
        let points = &self.geometries[&key];
        if self.vertices.len() + points.len() > MAX_TOTAL_VERTICES {
            let message = format!("the file exceeds the limit of {MAX_TOTAL_VERTICES} vertices");
            return Err(geometry.error(message));
        }
        let placed = points.iter().map(|&it| transform.transform_point3(it));
        self.vertices.extend(placed);
        Ok(())
    }

    /// Returns the positions that a `<mesh>`'s faces use. Its array may hold others.
    fn face_vertices(&mut self, mesh: Element<'a>) -> Result<Vec<DVec3>> {
        let mut indices = Vec::new();
        for faces in mesh.children() {
            if FACE_ELEMENTS.contains(&faces.name()) {
                add_vertex_indices(faces, &mut indices)?;
            }
        }
        indices.sort_unstable();
        indices.dedup();

        let input = input(mesh.required_child("vertices")?, "POSITION")?;
        let accessor = self.accessor(self.target(input, "source", "source")?)?;
        let numbers = &self.arrays[&accessor.array];
        let point = |index: usize| {
            let start = index
                .checked_mul(accessor.stride)?
                .checked_add(accessor.offset)?;
            Some(DVec3::from(*numbers.get(start..)?.first_chunk()?))
        };
        let missing = |index| mesh.error(format_args!("a face uses the missing vertex {index}"));
        indices
            .into_iter()
            .map(|index| point(index).ok_or_else(|| missing(index)))
            .collect()
    }

    fn accessor(&mut self, source: Element<'a>) -> Result<Accessor> {
        let key = source.range().start;
        if let Some(&accessor) = self.accessors.get(&key) {
            return Ok(accessor);
        }
        let technique = source.required_child("technique_common")?;
        let element = technique.required_child("accessor")?;
        let array = match source.child("float_array") {
            Some(array) => array,
            None => self.target(element, "source", "float_array")?,
        };
        let accessor = Accessor {
            array: array.range().start,
            offset: whole_number(element, "offset")?.unwrap_or(0),
            stride: whole_number(element, "stride")?.unwrap_or(1),
        };
        if accessor.stride < 3 {
            return Err(element.error("positions need a stride of at least 3"));
        }
        if let Entry::Vacant(entry) = self.arrays.entry(accessor.array) {
            entry.insert(parse_all(array, array.words())?);
        }
        self.accessors.insert(key, accessor);
        Ok(accessor)
    }
}

/// Each `<p>` interleaves one index for each distinct `offset` of the inputs.
fn add_vertex_indices(faces: Element<'_>, indices: &mut Vec<usize>) -> Result<()> {
    let mut stride = 1_usize;
    for input in faces.children_named("input") {
        stride = stride.max(
            whole_number(input, "offset")?
                .unwrap_or(0)
                .saturating_add(1),
        );
    }
    let offset = whole_number(input(faces, "VERTEX")?, "offset")?.unwrap_or(0);
    for list in faces.descendants().filter(|it| it.is("p")) {
        let words = list.words().skip(offset).step_by(stride);
        indices.extend(parse_all::<usize>(list, words)?);
    }
    Ok(())
}

/// The product of a node's transform elements, the first one outermost.
fn local_transform(node: Element<'_>) -> Result<DAffine3> {
    let mut transform = DAffine3::IDENTITY;
    let has_geometry = has_geometry(node);
    for child in node.children() {
        transform *= match child.name() {
            "translate" => DAffine3::from_translation(fixed(child)?.into()),
            "scale" => DAffine3::from_scale(fixed(child)?.into()),
            "rotate" => {
                let [x, y, z, degrees] = fixed(child)?;
                match DVec3::new(x, y, z).try_normalize() {
                    Some(axis) => DAffine3::from_axis_angle(axis, degrees.to_radians()),
                    None => DAffine3::IDENTITY,
                }
            }
            // Written row by row.
            "matrix" => DAffine3::from_mat4(DMat4::from_cols_array(&fixed(child)?).transpose()),
            name @ ("lookat" | "skew") if has_geometry => {
                let message = format!("<{name}> is not supported: export transforms as matrices");
                return Err(child.error(message));
            }
            _ => continue,
        };
    }
    Ok(transform)
}

/// Whether a node could place a mesh, unlike a camera's or a light's.
fn has_geometry(node: Element<'_>) -> bool {
    node.children()
        .any(|it| matches!(it.name(), "node" | "instance_node" | "instance_geometry"))
}

fn input<'a>(parent: Element<'a>, semantic: &str) -> Result<Element<'a>> {
    let mut inputs = parent.children_named("input");
    inputs
        .find(|input| input.attribute("semantic") == Some(semantic))
        .ok_or_else(|| parent.error(format_args!("<{}> has no {semantic} input", parent.name())))
}

fn whole_number(element: Element<'_>, attribute: &str) -> Result<Option<usize>> {
    let value = element.attribute(attribute).map(str::trim);
    Ok(parse_all(element, value.into_iter())?.pop())
}

fn fixed<const N: usize>(element: Element<'_>) -> Result<[f64; N]> {
    parse_all::<f64>(element, element.words())?
        .try_into()
        .map_err(|_| element.error(format_args!("<{}> needs {N} numbers", element.name())))
}

fn parse_all<'a, T: FromStr>(
    element: Element<'_>,
    words: impl Iterator<Item = &'a str>,
) -> Result<Vec<T>> {
    let name = element.name();
    let error = |word| element.error(format_args!("\"{word}\" is not a valid number in <{name}>"));
    words
        .map(|word| word.parse().map_err(|_| error(word)))
        .collect()
}
