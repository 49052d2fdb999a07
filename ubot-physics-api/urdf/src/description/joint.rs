//! The `<joint>` element.

use ubot_physics_api::{
    DVec3, Pose,
    ext::{Joint, JointKind},
    right_handed,
};

use super::attributes::{magnitudes, name, origin};
use crate::{error::Result, note::Notes, xml::Element};

/// Stands in for the infinite end of a range whose other end is finite, in radians or metres.
const FAR_LIMIT: f64 = 1e9;

pub(crate) struct JointElement {
    pub(crate) name: String,
    pub(crate) line: usize,
    pub(crate) parent: String,
    pub(crate) child: String,
    pub(crate) origin: Pose,
    pub(crate) joint_type: JointType,
    /// Only a moving joint has one.
    pub(crate) mimic: Option<MimicElement>,
}

pub(crate) enum JointType {
    Fixed,
    Floating,
    /// Complete but for `parent`, `origin` and `mimic`, which depend on the tree.
    Moving(Box<Joint>),
}

pub(crate) struct MimicElement {
    pub(crate) line: usize,
    pub(crate) leader: String,
    pub(crate) multiplier: f64,
    pub(crate) offset: f64,
}

impl JointElement {
    pub(super) fn read(joint: Element<'_>, notes: &mut Notes) -> Result<Self> {
        let name = name(joint)?;
        let link = |role| -> Result<String> {
            let link = joint.required_child(role)?.required_attribute("link")?;
            Ok(link.to_owned())
        };
        let mut moving = |kind, is_limited| {
            read_moving(joint, &name, kind, is_limited, notes)
                .map(|it| JointType::Moving(it.into()))
        };
        let joint_type = match joint.required_attribute("type")? {
            "fixed" => JointType::Fixed,
            "floating" => JointType::Floating,
            "revolute" => moving(JointKind::Hinge, true)?,
            "continuous" => moving(JointKind::Hinge, false)?,
            "prismatic" => moving(JointKind::Slide, true)?,
            "planar" => {
                return Err(joint.error(format_args!(
                    "joint `{name}` is planar, which is not supported: replace it by two prismatic \
                     joints and a continuous one"
                )));
            }
            other => {
                return Err(joint.error(format_args!(
                    "joint `{name}` has the unknown type `{other}`: use revolute, continuous, \
                     prismatic or fixed"
                )));
            }
        };
        let mut mimic = None;
        if let JointType::Moving(_) = joint_type {
            mimic = joint.child("mimic").map(read_mimic).transpose()?;
        } else {
            for name in ["axis", "limit", "dynamics", "mimic"] {
                if let Some(unused) = joint.child(name) {
                    let message = format!("<{name}> of a fixed or floating joint is ignored");
                    notes.ignored(unused.line(), message);
                }
            }
        }
        Ok(Self {
            name,
            line: joint.line(),
            parent: link("parent")?,
            child: link("child")?,
            origin: origin(joint)?,
            joint_type,
            mimic,
        })
    }
}

fn read_moving(
    element: Element<'_>,
    name: &str,
    kind: JointKind,
    is_limited: bool,
    notes: &mut Notes,
) -> Result<Joint> {
    // A hinge's axis is mirrored as an angular velocity and a slide's as a position, so that the
    // joint's coordinate keeps its sign.
    let axis = read_axis(element, name, notes)?;
    let axis = match kind {
        JointKind::Hinge => right_handed::angular(axis),
        _ => right_handed::vector(axis),
    };
    let mut joint = Joint::new(name, kind, 0, axis);
    let limit = element.child("limit");
    if is_limited {
        joint.range = read_range(limit.unwrap_or(element), name, notes)?;
    }
    if let Some(limit) = limit {
        joint.max_effort = read_effort(limit, name, notes)?;
        if !is_limited
            && limit
                .attribute("lower")
                .or(limit.attribute("upper"))
                .is_some()
        {
            notes.ignored(limit.line(), "the range of a continuous joint is ignored");
        }
    }
    if let Some(dynamics) = element.child("dynamics") {
        let coefficient = |name| match dynamics.attribute(name) {
            Some(_) => magnitudes(dynamics, name).map(|[value]| value),
            None => Ok(0.0),
        };
        joint.damping = coefficient("damping")?;
        joint.friction = coefficient("friction")?;
    }
    Ok(joint)
}

fn read_axis(joint: Element<'_>, name: &str, notes: &mut Notes) -> Result<DVec3> {
    let Some(element) = joint.child("axis") else {
        return Ok(DVec3::X);
    };
    let axis = element.numbers("xyz")?.map_or(DVec3::X, DVec3::from);
    // Scaled first, so that the length neither overflows nor underflows.
    let Some(unit) = (axis / axis.abs().max_element()).try_normalize() else {
        let message = format!("the axis of joint `{name}` is zero: give it a direction");
        return Err(element.error(message));
    };
    // Files round a unit vector to a few digits, which is not worth a note.
    if (axis.length() - 1.0).abs() > 1e-3 {
        let message =
            format!("the axis of joint `{name}` does not have length 1: it is normalised");
        notes.repaired(element.line(), message);
    }
    Ok(unit)
}

/// A number that may be infinite, which some files write for "no limit".
fn bound(limit: Element<'_>, name: &str) -> Result<Option<f64>> {
    let bound = limit.numbers_where(name, |number| !number.is_nan())?;
    Ok(bound.map(|[number]| number))
}

/// `limit` is the joint's `<limit>`, or the joint itself if it has none.
fn read_range(limit: Element<'_>, name: &str, notes: &mut Notes) -> Result<Option<[f64; 2]>> {
    let mut note = |what: &str| notes.repaired(limit.line(), format_args!("joint `{name}` {what}"));
    let (lower, upper) = match limit.is("limit") {
        true => (bound(limit, "lower")?, bound(limit, "upper")?),
        false => (None, None),
    };
    if lower.is_none() && upper.is_none() {
        note("has no lower and no upper limit: it is unlimited");
        return Ok(None);
    }
    // URDF's default for either limit is 0.
    let (lower, upper) = (lower.unwrap_or(0.0), upper.unwrap_or(0.0));
    if lower > upper {
        note("has its lower limit above its upper limit: it is unlimited");
        return Ok(None);
    }
    if lower == f64::NEG_INFINITY && upper == f64::INFINITY {
        return Ok(None);
    }
    if lower.is_infinite() || upper.is_infinite() {
        note("has one infinite limit: its range is cut at 1e9");
        return Ok(Some(
            [lower, upper].map(|end| end.clamp(-FAR_LIMIT, FAR_LIMIT)),
        ));
    }
    Ok(Some([lower, upper]))
}

fn read_effort(limit: Element<'_>, name: &str, notes: &mut Notes) -> Result<Option<f64>> {
    match bound(limit, "effort")? {
        // CAD exporters write 0 when the field is left empty, and some tools write -1.
        Some(effort) if effort <= 0.0 => {
            let message =
                format!("joint `{name}` has an effort limit of {effort}: it is unlimited");
            notes.repaired(limit.line(), message);
            Ok(None)
        }
        effort => Ok(effort.filter(|effort| effort.is_finite())),
    }
}

fn read_mimic(mimic: Element<'_>) -> Result<MimicElement> {
    Ok(MimicElement {
        line: mimic.line(),
        leader: mimic.required_attribute("joint")?.to_owned(),
        multiplier: mimic.number("multiplier")?.unwrap_or(1.0),
        offset: mimic.number("offset")?.unwrap_or(0.0),
    })
}
