//! Reads memory that the other side of the border owns: sized structs, strided arrays and text.

use std::ffi::{CStr, c_char};
use std::fmt::Write as _;
use std::mem;
use std::ptr;

use crate::abi::*;

/// Data that breaks the header's conventions.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Malformed {
    #[error("{0} is NULL")]
    Null(&'static str),
    #[error("{0} is empty")]
    Empty(&'static str),
    #[error("{name}.struct_size is {size}, but the struct has at least {minimum} bytes")]
    Short {
        name: &'static str,
        size: usize,
        minimum: usize,
    },
    #[error("{name}.stride is {stride}, but an item has {item} bytes")]
    Stride {
        name: &'static str,
        stride: usize,
        item: usize,
    },
    #[error("{name}.count is {count}, which is more than memory can hold")]
    Count { name: &'static str, count: usize },
    #[error("the index is {index}, but there are {count} items")]
    Index { index: usize, count: usize },
    #[error("{name} is not UTF-8: {escaped}")]
    NotUtf8 { name: &'static str, escaped: String },
    #[error("{name} is {value}, which this version of the SDK does not know")]
    UnknownKind { name: &'static str, value: u32 },
    #[error("the callback {table}.{name} is NULL")]
    NullCallback {
        table: &'static str,
        name: &'static str,
    },
}

/// A struct that may get more fields in a later header.
///
/// # Safety
///
/// It is `repr(C)`, begins with `struct_size: usize`, and is valid when all zero.
pub(crate) unsafe trait Growable: Copy {
    const NAME: &'static str;
    /// The bytes that every version has. It never changes.
    const MIN_SIZE: usize;

    /// Zero in every field but `struct_size`.
    fn blank() -> Self {
        // SAFETY: the trait promises that zero is valid and that a `usize` comes first.
        unsafe {
            let mut value: Self = mem::zeroed();
            ptr::from_mut(&mut value)
                .cast::<usize>()
                .write(size_of::<Self>());
            value
        }
    }
}

/// Implements [`Growable`], given the last field that every version has and its type.
macro_rules! growable {
    ($($name:ident through $last:ident: $type:ty;)*) => {$(
        const _: () = assert!(std::mem::offset_of!($name, struct_size) == 0);
        // SAFETY: these are `repr(C)` and hold only numbers, raw pointers and optional functions.
        unsafe impl $crate::convert::memory::Growable for $name {
            const NAME: &'static str = stringify!($name);
            const MIN_SIZE: usize = std::mem::offset_of!($name, $last) + size_of::<$type>();
        }
    )*};
}
pub(crate) use growable;

/// Returns [`Malformed::NullCallback`] from the enclosing function if a named callback is NULL.
macro_rules! require_callbacks {
    ($table:ident: $type:ty; $($callback:ident),+) => {$(
        if $table.$callback.is_none() {
            let table = <$type as $crate::convert::memory::Growable>::NAME;
            let name = stringify!($callback);
            Err($crate::convert::memory::Malformed::NullCallback { table, name })?;
        }
    )+};
}
pub(crate) use require_callbacks;

growable! {
    UbotBackend through body_state: usize;
    UbotBodyDesc through settings: UbotArray;
    UbotBodyState through angular_velocity: UbotVec3;
    UbotError through capacity: usize;
    UbotKinematicPose through pose: UbotPose;
    UbotMaterial through restitution: f64;
    UbotSceneBody through material: usize;
    UbotSceneReport through approximate: usize;
    UbotSceneUpdate through kinematic_poses: UbotArray;
    UbotSetting through value: usize;
    UbotShape through triangles: UbotArray;
    UbotStepInfo through end_time: f64;
    UbotWorldDesc through settings: UbotArray;
}

/// Returns how many bytes of `*source` both sides know.
///
/// # Safety
///
/// `source` is NULL, or points to as many readable bytes as its `struct_size` says.
pub(crate) unsafe fn shared_size<T: Growable>(source: *const T) -> Result<usize, Malformed> {
    if source.is_null() {
        return Err(Malformed::Null(T::NAME));
    }
    // SAFETY: every version of the struct begins with its size.
    let size = unsafe { source.cast::<usize>().read_unaligned() };
    if size < T::MIN_SIZE {
        return Err(Malformed::Short {
            name: T::NAME,
            size,
            minimum: T::MIN_SIZE,
        });
    }
    // Rounded down, so that a wrong size never yields half a pointer.
    Ok(size.min(size_of::<T>()) / align_of::<T>() * align_of::<T>())
}

/// Copies a struct of any version. Fields that its writer did not know are zero.
///
/// # Safety
///
/// As for [`shared_size`].
pub(crate) unsafe fn read_struct<T: Growable>(source: *const T) -> Result<T, Malformed> {
    let mut value = T::blank();
    // SAFETY: both structs hold `size` bytes, and every field of `T` takes any bits.
    unsafe {
        let size = shared_size(source)?;
        ptr::copy_nonoverlapping(source.cast::<u8>(), (&raw mut value).cast(), size);
    }
    Ok(value)
}

fn item_addresses<T>(
    name: &'static str,
    array: UbotArray,
    item: usize,
) -> Result<impl Iterator<Item = *const T>, Malformed> {
    let UbotArray {
        items,
        count,
        stride,
    } = array;
    if count > 0 && items.is_null() {
        return Err(Malformed::Null(name));
    }
    if count > 0 && stride < item {
        return Err(Malformed::Stride { name, stride, item });
    }
    if isize::try_from(count.saturating_mul(stride)).is_err() {
        return Err(Malformed::Count { name, count });
    }
    Ok((0..count).map(move |index| items.wrapping_byte_add(index * stride).cast()))
}

/// Copies an array of frozen values.
///
/// # Safety
///
/// `array` describes readable items of type `T`.
pub(crate) unsafe fn read_values<T: Copy, U: From<T>, C: FromIterator<U>>(
    name: &'static str,
    array: UbotArray,
) -> Result<C, Malformed> {
    let addresses = item_addresses::<T>(name, array, size_of::<T>())?;
    // SAFETY: each address is that of an item, by the caller's promise.
    let items = addresses.map(|item| unsafe { item.read_unaligned() });
    Ok(items.map(U::from).collect())
}

/// Copies an array of structs of any version.
///
/// # Safety
///
/// `array` describes readable items of type `T`.
pub(crate) unsafe fn read_structs<T: Growable>(
    name: &'static str,
    array: UbotArray,
) -> Result<Vec<T>, Malformed> {
    item_addresses::<T>(name, array, T::MIN_SIZE)?
        // SAFETY: each address is that of an item, by the caller's promise.
        .map(|item| unsafe { read_struct(item) })
        .collect()
}

/// Copies a string. Returns `None` for NULL.
///
/// # Safety
///
/// `text` is NULL or ends in a NUL.
pub(crate) unsafe fn read_text(
    name: &'static str,
    text: *const c_char,
) -> Result<Option<String>, Malformed> {
    if text.is_null() {
        return Ok(None);
    }
    // SAFETY: it is not NULL, so it ends in a NUL.
    utf8(name, unsafe { CStr::from_ptr(text) }.to_bytes()).map(Some)
}

/// Returns the bytes as text, or an error that shows them with the offending ones escaped.
pub(crate) fn utf8(name: &'static str, bytes: &[u8]) -> Result<String, Malformed> {
    str::from_utf8(bytes).map(str::to_owned).map_err(|_| {
        let mut escaped = String::new();
        for chunk in bytes.utf8_chunks() {
            // Writing to a string cannot fail.
            let _ = write!(
                escaped,
                "{}{}",
                chunk.valid(),
                chunk.invalid().escape_ascii()
            );
        }
        Malformed::NotUtf8 { name, escaped }
    })
}
