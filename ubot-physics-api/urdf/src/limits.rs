//! The limits past which a file is refused. A later release may raise them.
//!
//! The model also has to be legal input, which bounds its moving joints and each hull's vertices.

/// The largest URDF file, in bytes.
pub const MAX_URDF_BYTES: usize = 16 << 20;
/// The largest mesh file, in bytes. For DAE it also bounds what `<instance_node>` expands to.
pub const MAX_MESH_BYTES: usize = 64 << 20;
/// The most bytes in all the collision meshes of one robot. A file that is used twice counts once.
pub const MAX_TOTAL_MESH_BYTES: usize = 512 << 20;
/// The most vertices in all the hulls of one robot, and in all the instances of one DAE file.
pub const MAX_TOTAL_VERTICES: usize = 4_000_000;
/// The most elements, runs of text and comments in a URDF or DAE file.
pub const MAX_XML_NODES: usize = 1_000_000;
/// The deepest nesting of XML elements, and of DAE nodes through `<instance_node>`.
pub const MAX_NESTING: usize = 128;
/// The most attributes on one XML element.
pub const MAX_ATTRIBUTES: usize = 256;
/// The most distinct XML namespace prefixes in a file.
pub const MAX_NAMESPACES: usize = 32;
/// The longest name of a link, a joint or an XML namespace, in bytes.
pub const MAX_NAME_BYTES: usize = 1024;
