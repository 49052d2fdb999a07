//! Notes every element and attribute that the loader does not read.

use std::collections::HashSet;

use crate::{
    error::Result,
    note::Notes,
    xml::{EXPAND_XACRO, Element},
};

/// The attributes and the children that are read of an element. No element contains itself, so a
/// walk along this table is at most five levels deep.
fn schema(element: &str) -> (&'static [&'static str], &'static [&'static str]) {
    match element {
        "robot" => (&["name", "version"], &["link", "joint"]),
        "link" => (&["name"], &["inertial", "collision"]),
        "inertial" => (&[], &["origin", "mass", "inertia"]),
        "origin" => (&["xyz", "rpy"], &[]),
        "mass" => (&["value"], &[]),
        "inertia" => (&["ixx", "ixy", "ixz", "iyy", "iyz", "izz"], &[]),
        "collision" => (&["name"], &["origin", "geometry"]),
        "geometry" => (&[], &["box", "sphere", "cylinder", "capsule", "mesh"]),
        "box" => (&["size"], &[]),
        "sphere" => (&["radius"], &[]),
        "cylinder" | "capsule" => (&["radius", "length"], &[]),
        "mesh" => (&["filename", "scale"], &[]),
        "joint" => (
            &["name", "type"],
            &[
                "parent", "child", "origin", "axis", "limit", "dynamics", "mimic",
            ],
        ),
        "parent" | "child" => (&["link"], &[]),
        "axis" => (&["xyz"], &[]),
        "limit" => (&["lower", "upper", "effort"], &[]),
        "dynamics" => (&["damping", "friction"], &[]),
        "mimic" => (&["joint", "multiplier", "offset"], &[]),
        _ => (&[], &[]),
    }
}

/// Also refuses xacro, whose macros would otherwise be ignored with the links that they define.
pub(super) fn note_ignored(element: Element<'_>, notes: &mut Notes) -> Result<()> {
    let name = element.name();
    let (attributes, children) = schema(name);
    for (attribute, has_prefix) in element.attribute_names() {
        if has_prefix || !attributes.contains(&attribute) {
            let message = format!("`{attribute}` of <{name}> is not simulated");
            notes.ignored(element.line(), message);
        }
    }
    let mut seen = HashSet::new();
    for child in element.children() {
        let child_name = child.name();
        let is_foreign = child.namespace() != element.namespace();
        if is_foreign && child.namespace().is_some_and(|uri| uri.contains("xacro")) {
            return Err(child.error(EXPAND_XACRO));
        }
        // A shape is read in any namespace, for Drake's `<drake:capsule>`.
        if !children.contains(&child_name) || (is_foreign && name != "geometry") {
            let message = format!("<{child_name}> in <{name}> is not simulated");
            notes.ignored(child.line(), message);
        } else if seen.insert(child_name) || matches!(child_name, "link" | "joint" | "collision") {
            note_ignored(child, notes)?;
        } else {
            let message = format!("a second <{child_name}> in <{name}> is ignored");
            notes.ignored(child.line(), message);
        }
    }
    Ok(())
}
