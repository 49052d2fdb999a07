//! The description and state of an articulated model, for `models`.
//!
//! The readers share `from_c`'s safety condition.

use std::ffi::c_char;
use std::sync::Arc;

use ubot_physics_api::ext::{
    Base, Frame, Joint, JointKind, Link, Mimic, Model, ModelDesc, ModelState,
};

use crate::abi::*;
use crate::convert::arena::Arena;
use crate::convert::from_c;
use crate::convert::memory::{
    Malformed, growable, read_struct, read_structs, read_text, read_values,
};

/// Joint kind: a revolute joint, in radians and N m.
pub const UBOT_JOINT_HINGE: u32 = 1;
/// Joint kind: a prismatic joint, in metres and N.
pub const UBOT_JOINT_SLIDE: u32 = 2;

/// Base: the root link stays where its state puts it.
pub const UBOT_BASE_FIXED: u32 = 1;
/// Base: the root link moves freely.
pub const UBOT_BASE_FLOATING: u32 = 2;

/// One rigid body of a model.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotLink {
    pub struct_size: usize,
    /// For messages.
    pub name: *const c_char,
    /// Of `UbotShape`. There may be none. They may be cylinders, and are no triangle meshes.
    pub shapes: UbotArray,
    pub material: *const UbotMaterial,
    /// In kilograms.
    pub mass: f64,
    pub inertia: UbotInertia,
    /// A host may leave it NULL or out, so read it with `ubot_link_mass_properties`.
    pub mass_properties: *const UbotMassProperties,
}

/// Joins a link to its parent. The child's pose is the parent's, then `origin`, then a rotation
/// about `axis` or a translation along it by the joint's position.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotJoint {
    pub struct_size: usize,
    pub name: *const c_char,
    /// The index of the parent link, which comes before the child.
    pub parent: usize,
    /// A `UBOT_JOINT_` constant. Refuse a kind that you do not know.
    pub kind: u32,
    /// Not 0 if `lower` and `upper` limit the position (JOINT-2).
    pub has_range: u32,
    /// Not 0 if `max_effort` caps the drive (DRIVE-3).
    pub has_max_effort: u32,
    /// Not 0 if the position is `mimic_multiplier` times that of the joint `mimic_leader`, plus
    /// `mimic_offset` (JOINT-6).
    pub has_mimic: u32,
    pub origin: UbotPose,
    /// A unit vector in the child's frame.
    pub axis: UbotVec3,
    pub lower: f64,
    pub upper: f64,
    pub max_effort: f64,
    /// Viscous: effort per unit of velocity (JOINT-3).
    pub damping: f64,
    /// Dry: a constant effort against the motion (JOINT-4).
    pub friction: f64,
    /// Inertia added to this joint alone (JOINT-5).
    pub armature: f64,
    pub mimic_leader: usize,
    pub mimic_multiplier: f64,
    pub mimic_offset: f64,
}

/// A named pose on a link. It has no physical effect.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotFrame {
    pub struct_size: usize,
    pub name: *const c_char,
    pub link: usize,
    pub pose: UbotPose,
}

/// The state of the root link's origin, in metres and world axes, and of every joint.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotModelState {
    pub struct_size: usize,
    pub pose: UbotPose,
    pub linear_velocity: UbotVec3,
    pub angular_velocity: UbotVec3,
    /// Of `double`, one for each joint.
    pub positions: UbotArray,
    /// Of `double`, one for each joint.
    pub velocities: UbotArray,
}

/// A tree of links. Link 0 is the root, and joint i moves link i + 1.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotModelDesc {
    pub struct_size: usize,
    /// For messages.
    pub name: *const c_char,
    /// Of `UbotLink`.
    pub links: UbotArray,
    /// Of `UbotJoint`, one fewer than the links.
    pub joints: UbotArray,
    /// Of `UbotFrame`.
    pub frames: UbotArray,
    /// Not 0 if its links collide with each other, but for a parent and its child (MODEL-7).
    pub self_collision: u32,
    /// `UBOT_BASE_FIXED` or `UBOT_BASE_FLOATING`.
    pub base: u32,
    /// The state in which it starts (MODEL-2).
    pub state: *const UbotModelState,
    /// Of `UbotSetting`.
    pub settings: UbotArray,
}

growable! {
    UbotFrame through pose: UbotPose;
    UbotJoint through mimic_offset: f64;
    UbotLink through inertia: UbotInertia;
    UbotModelDesc through settings: UbotArray;
    UbotModelState through velocities: UbotArray;
}

impl Arena {
    pub(super) fn model(&mut self, desc: &ModelDesc) -> *const UbotModelDesc {
        let model = &*desc.model;
        let links = model.links.iter().map(|link| self.link(link)).collect();
        let joints = model.joints.iter().map(|joint| self.joint(joint)).collect();
        let frames = model.frames.iter().map(|frame| UbotFrame {
            struct_size: size_of::<UbotFrame>(),
            name: self.text(&frame.name),
            link: frame.link,
            pose: frame.pose.into(),
        });
        let frames = frames.collect();
        let desc = UbotModelDesc {
            struct_size: size_of::<UbotModelDesc>(),
            name: self.text(&model.name),
            links: self.array::<UbotLink>(links),
            joints: self.array::<UbotJoint>(joints),
            frames: self.array::<UbotFrame>(frames),
            self_collision: model.self_collision.into(),
            base: match desc.base {
                Base::Fixed => UBOT_BASE_FIXED,
                Base::Floating => UBOT_BASE_FLOATING,
                _ => 0,
            },
            state: self.model_state(&desc.state),
            settings: self.settings(&desc.settings),
        };
        self.value(desc)
    }

    pub(super) fn model_state(&mut self, state: &ModelState) -> *const UbotModelState {
        let state = UbotModelState {
            struct_size: size_of::<UbotModelState>(),
            pose: state.pose.into(),
            linear_velocity: state.linear_velocity.into(),
            angular_velocity: state.angular_velocity.into(),
            positions: self.slice(&state.positions),
            velocities: self.slice(&state.velocities),
        };
        self.value(state)
    }

    fn link(&mut self, link: &Link) -> UbotLink {
        UbotLink {
            struct_size: size_of::<UbotLink>(),
            name: self.text(&link.name),
            shapes: self.shapes(&link.shapes),
            material: self.material(&link.material),
            mass: link.mass,
            inertia: link.inertia.into(),
            mass_properties: self.mass_properties(link.mass, Some(link.inertia)),
        }
    }

    fn joint(&mut self, joint: &Joint) -> UbotJoint {
        let [lower, upper] = joint.range.unwrap_or_default();
        UbotJoint {
            struct_size: size_of::<UbotJoint>(),
            name: self.text(&joint.name),
            parent: joint.parent,
            kind: match joint.kind {
                JointKind::Hinge => UBOT_JOINT_HINGE,
                JointKind::Slide => UBOT_JOINT_SLIDE,
                _ => 0,
            },
            has_range: joint.range.is_some().into(),
            has_max_effort: joint.max_effort.is_some().into(),
            has_mimic: joint.mimic.is_some().into(),
            origin: joint.origin.into(),
            axis: joint.axis.into(),
            lower,
            upper,
            max_effort: joint.max_effort.unwrap_or_default(),
            damping: joint.damping,
            friction: joint.friction,
            armature: joint.armature,
            mimic_leader: joint.mimic.map_or(0, |mimic| mimic.leader),
            mimic_multiplier: joint.mimic.map_or(0.0, |mimic| mimic.multiplier),
            mimic_offset: joint.mimic.map_or(0.0, |mimic| mimic.offset),
        }
    }
}

pub(super) unsafe fn read_model(desc: *const UbotModelDesc) -> Result<ModelDesc, Malformed> {
    // SAFETY: the module's condition covers each pointer.
    unsafe {
        let c = read_struct(desc)?;
        let links = read_structs("UbotModelDesc.links", c.links)?;
        let links: Vec<_> = links
            .iter()
            .map(|c| read_link(c))
            .collect::<Result<_, _>>()?;
        let root = links
            .first()
            .ok_or(Malformed::Empty("UbotModelDesc.links"))?;
        let name = read_text("UbotModelDesc.name", c.name)?.unwrap_or_default();
        let mut model = Model::new(name, root.clone()).with_links(links);
        for joint in read_structs("UbotModelDesc.joints", c.joints)? {
            model.joints.push(read_joint(&joint)?);
        }
        for frame in read_structs::<UbotFrame>("UbotModelDesc.frames", c.frames)? {
            let name = read_text("UbotFrame.name", frame.name)?.unwrap_or_default();
            model
                .frames
                .push(Frame::new(name, frame.link, frame.pose.into()));
        }
        model.self_collision = c.self_collision != 0;
        let base = match c.base {
            UBOT_BASE_FIXED => Base::Fixed,
            UBOT_BASE_FLOATING => Base::Floating,
            value => {
                let name = "UbotModelDesc.base";
                return Err(Malformed::UnknownKind { name, value });
            }
        };
        let mut desc = ModelDesc::new(Arc::new(model), base);
        desc.state = read_model_state(c.state)?;
        desc.settings = from_c::settings(c.settings)?;
        Ok(desc)
    }
}

pub(super) unsafe fn read_model_state(
    state: *const UbotModelState,
) -> Result<ModelState, Malformed> {
    // SAFETY: the module's condition covers each pointer.
    unsafe {
        let c = read_struct(state)?;
        let mut state = ModelState::default()
            .with_pose(c.pose.into())
            .with_linear_velocity(c.linear_velocity.into())
            .with_angular_velocity(c.angular_velocity.into());
        state.positions = read_values::<f64, f64, _>("UbotModelState.positions", c.positions)?;
        state.velocities = read_values::<f64, f64, _>("UbotModelState.velocities", c.velocities)?;
        Ok(state)
    }
}

unsafe fn read_link(c: &UbotLink) -> Result<Link, Malformed> {
    // SAFETY: the module's condition covers each pointer.
    unsafe {
        let name = read_text("UbotLink.name", c.name)?.unwrap_or_default();
        Ok(Link::new(name, c.mass, c.inertia.into())
            .with_shapes(from_c::shapes(c.shapes)?)
            .with_material(from_c::material(c.material)?))
    }
}

unsafe fn read_joint(c: &UbotJoint) -> Result<Joint, Malformed> {
    let kind = match c.kind {
        UBOT_JOINT_HINGE => JointKind::Hinge,
        UBOT_JOINT_SLIDE => JointKind::Slide,
        value => {
            let name = "UbotJoint.kind";
            return Err(Malformed::UnknownKind { name, value });
        }
    };
    // SAFETY: the module's condition covers the pointer.
    let name = unsafe { read_text("UbotJoint.name", c.name) }?.unwrap_or_default();
    Ok(Joint::new(name, kind, c.parent, c.axis.into())
        .with_origin(c.origin.into())
        .with_range((c.has_range != 0).then_some([c.lower, c.upper]))
        .with_max_effort((c.has_max_effort != 0).then_some(c.max_effort))
        .with_damping(c.damping)
        .with_friction(c.friction)
        .with_armature(c.armature)
        .with_mimic((c.has_mimic != 0).then_some(Mimic::new(
            c.mimic_leader,
            c.mimic_multiplier,
            c.mimic_offset,
        ))))
}
