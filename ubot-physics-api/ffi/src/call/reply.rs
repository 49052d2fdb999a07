//! Turns a callback's status and message into a result.

use ubot_physics_api::BackendError;

use super::abort_on_exception;
use crate::abi::*;
use crate::convert::memory::utf8;

/// Bytes for a message, its NUL included.
const MESSAGE_CAPACITY: usize = 1024;

/// A callback's status and message.
pub(crate) struct Reply {
    pub(crate) status: UbotStatus,
    name: &'static str,
    buffer: [u8; MESSAGE_CAPACITY],
}

impl Reply {
    /// Runs the callback called `name` with an empty message buffer.
    pub(crate) fn of(
        name: &'static str,
        callback: impl FnOnce(*mut UbotError) -> UbotStatus,
    ) -> Self {
        let mut buffer = [0; MESSAGE_CAPACITY];
        let mut error = UbotError {
            struct_size: size_of::<UbotError>(),
            message: buffer.as_mut_ptr().cast(),
            capacity: buffer.len(),
        };
        let status = abort_on_exception(name, || callback(&mut error));
        Self {
            status,
            name,
            buffer,
        }
    }

    pub(crate) fn into_result(self) -> Result<(), BackendError> {
        match self.status {
            UBOT_OK => Ok(()),
            // An empty message stays empty: filling it in would hide a violation of CALL-2.
            UBOT_ERROR => Err(BackendError::new(self.message())),
            _ => self.panic(),
        }
    }

    pub(crate) fn panic(&self) -> ! {
        let callback = self.name;
        let message = self.message();
        let colon = if message.is_empty() { "" } else { ": " };
        match self.status {
            UBOT_FAULT => panic!("{callback} returned UBOT_FAULT{colon}{message}"),
            status => panic!(
                "{callback} returned {status}, which is not a status that it may return{colon}{message}"
            ),
        }
    }

    fn message(&self) -> String {
        let mut bytes = self.buffer.split(|&byte| byte == 0).next().unwrap_or(&[]);
        // `snprintf` may truncate a long message inside a character. That is no encoding error.
        if let Err(cut) = str::from_utf8(bytes)
            && cut.error_len().is_none()
            && bytes.len() >= MESSAGE_CAPACITY - 1
        {
            bytes = &bytes[..cut.valid_up_to()];
        }
        utf8("the backend's message", bytes).unwrap_or_else(|error| error.to_string())
    }
}
