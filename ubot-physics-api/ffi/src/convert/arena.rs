//! The memory that the arguments of one call point to.

use std::any::Any;
use std::ffi::c_char;
use std::hint::black_box;
use std::mem::{self, MaybeUninit};

use super::checks::ArgumentChecks;
use crate::abi::UbotArray;

/// Read as a number it is NaN or out of range, as a pointer it is invalid, and it is not UTF-8.
const POISON: u8 = 0xFF;
/// Bytes after each item of a padded array. A multiple of every C type's alignment.
const PADDING: usize = 8;

/// Returns the text with a terminating NUL. An interior NUL would truncate it, so it becomes
/// ASCII's SUB.
pub(crate) fn nul_terminated(text: &str) -> Vec<u8> {
    let bytes = text.bytes().map(|byte| if byte == 0 { 0x1A } else { byte });
    bytes.chain([0]).collect()
}

/// Owns what the C structs point to. They are valid while it and the Rust value both live.
#[derive(Default)]
pub(crate) struct Arena {
    checks: ArgumentChecks,
    owned: Vec<Box<dyn Any>>,
    /// The copies that are made under [`ArgumentChecks`]. Words give every C type its alignment.
    copies: Vec<Vec<MaybeUninit<u64>>>,
}

impl Arena {
    pub(crate) fn new(checks: ArgumentChecks) -> Self {
        Self {
            checks,
            owned: Vec::new(),
            copies: Vec::new(),
        }
    }

    /// Describes a slice that outlives the call.
    pub(crate) fn slice<T: Copy>(&mut self, items: &[T]) -> UbotArray {
        if self.checks.enabled {
            return self.copy(items, if self.checks.pad_arrays { PADDING } else { 0 });
        }
        UbotArray {
            items: items.as_ptr().cast(),
            count: items.len(),
            stride: size_of::<T>(),
        }
    }

    /// Copies the items, with `padding` bytes of poison after each.
    fn copy<T: Copy>(&mut self, items: &[T], padding: usize) -> UbotArray {
        const { assert!(align_of::<T>() <= align_of::<u64>()) };
        let stride = size_of::<T>() + padding;
        let words = (items.len() * stride).div_ceil(size_of::<u64>());
        let mut copy = Vec::<MaybeUninit<u64>>::with_capacity(words);
        let start = copy.as_mut_ptr();
        // SAFETY: the allocation holds `words` words, which cover every item. The stride is a
        // multiple of the items' alignment.
        unsafe {
            start.write_bytes(POISON, words);
            copy.set_len(words);
            for (index, &item) in items.iter().enumerate() {
                start.byte_add(index * stride).cast::<T>().write(item);
            }
        }
        self.copies.push(copy);
        UbotArray {
            items: start.cast(),
            count: items.len(),
            stride,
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
        let bytes = nul_terminated(text);
        let text = match self.checks.enabled {
            true => self.copy(&bytes, 0),
            false => self.array(bytes),
        };
        text.items.cast()
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        for mut copy in self.copies.drain(..) {
            if self.checks.poison_arguments {
                // SAFETY: the vector holds that many words.
                unsafe { copy.as_mut_ptr().write_bytes(POISON, copy.len()) };
                // Writes just before a deallocation would be optimised away.
                black_box(&copy);
            } else {
                // Leaked, so that a backend that keeps a pointer to it works.
                mem::forget(copy);
            }
        }
    }
}
