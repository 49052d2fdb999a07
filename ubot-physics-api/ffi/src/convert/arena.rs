//! The memory that the arguments of one call point to.

use std::any::Any;
use std::ffi::c_char;

use crate::abi::UbotArray;

/// Returns the text with a terminating NUL. An interior NUL would truncate it, so it becomes
/// ASCII's SUB.
pub(crate) fn nul_terminated(text: &str) -> Vec<u8> {
    let bytes = text.bytes().map(|byte| if byte == 0 { 0x1A } else { byte });
    bytes.chain([0]).collect()
}

/// Owns what the C structs point to. They are valid while it and the Rust value both live.
#[derive(Default)]
pub(crate) struct Arena {
    owned: Vec<Box<dyn Any>>,
}

impl Arena {
    /// Describes a slice that outlives the call.
    pub(crate) fn slice<T: Copy>(&mut self, items: &[T]) -> UbotArray {
        UbotArray {
            items: items.as_ptr().cast(),
            count: items.len(),
            stride: size_of::<T>(),
        }
    }

    /// Points to a value that outlives the call.
    pub(crate) fn reference<T: Copy>(&mut self, value: &T) -> *const T {
        self.slice(std::slice::from_ref(value)).items.cast()
    }

    pub(crate) fn array<T: Copy + 'static>(&mut self, items: Vec<T>) -> UbotArray {
        let array = self.slice(&items);
        self.owned.push(Box::new(items));
        array
    }

    pub(crate) fn value<T: Copy + 'static>(&mut self, value: T) -> *const T {
        self.array(vec![value]).items.cast()
    }

    pub(crate) fn text(&mut self, text: &str) -> *const c_char {
        self.array(nul_terminated(text)).items.cast()
    }
}
