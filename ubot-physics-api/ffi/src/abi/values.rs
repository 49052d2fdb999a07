//! Small values that all the other types are made of.

use std::ffi::{c_char, c_void};

/// A vector. Frozen.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotVec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// A rotation, as a unit quaternion with `w` last. Frozen.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotQuat {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub w: f64,
}

/// A position in metres and a rotation. Frozen.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotPose {
    pub position: UbotVec3,
    pub rotation: UbotQuat,
}

/// A component's world transform. Frozen.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotTransform {
    /// In CENTIMETRES (UNIT-1). `ubot_transform_to_pose` gives metres.
    pub translation_cm: UbotVec3,
    pub rotation: UbotQuat,
    /// Already applied to the shapes: do not apply it again (SHAPE-7).
    pub scale: UbotVec3,
}

/// Three indices into a mesh's vertices. The front is where (b - a) x (c - a) points. Frozen.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotTriangle {
    pub a: u32,
    pub b: u32,
    pub c: u32,
}

/// Items of the type that the field's comment names. Read them with `UBOT_AT`. Frozen.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotArray {
    /// The first item. May be NULL when there are none.
    pub items: *const c_void,
    pub count: usize,
    /// Bytes from one item to the next: at least an item's size, and a multiple of its alignment.
    pub stride: usize,
}

/// A key and its value. Ignore a key that you do not know; a bad value under one that you know is
/// an error.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotSetting {
    pub struct_size: usize,
    pub key: *const c_char,
    pub value: *const c_char,
}

/// The caller's buffer for the reason of a failure. Fill it with `ubot_fail`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct UbotError {
    pub struct_size: usize,
    /// Holds the empty string when the call begins.
    pub message: *mut c_char,
    /// Bytes in `message`, the terminating NUL included. At least 1.
    pub capacity: usize,
}
