//! Turns a callback's status and message into a result.

use ubot_physics_api::BackendError;

use crate::abi::*;
use crate::memory::utf8;

/// Bytes for a message, its NUL included.
const MESSAGE_CAPACITY: usize = 1024;

/// What a callback answered.
pub(super) struct Answer {
    pub(super) status: UbotStatus,
    buffer: [u8; MESSAGE_CAPACITY],
}

impl Answer {
    /// Runs `callback` with an empty message buffer.
    pub(super) fn of(callback: impl FnOnce(*mut UbotError) -> UbotStatus) -> Self {
        let mut buffer = [0; MESSAGE_CAPACITY];
        let status = callback(&mut UbotError {
            struct_size: size_of::<UbotError>(),
            message: buffer.as_mut_ptr().cast(),
            capacity: buffer.len(),
        });
        Self { status, buffer }
    }

    pub(super) fn into_result(self, callback: &str) -> Result<(), BackendError> {
        match self.status {
            UBOT_OK => Ok(()),
            // An empty message stays empty: to fill it in would hide a miss of CALL-2.
            UBOT_ERROR => Err(BackendError::new(self.message())),
            _ => self.raise(callback),
        }
    }

    pub(super) fn raise(&self, callback: &str) -> ! {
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
        // `snprintf` cuts a long message at any byte, which does not make it another encoding.
        if let Err(cut) = str::from_utf8(bytes)
            && cut.error_len().is_none()
            && bytes.len() >= MESSAGE_CAPACITY - 1
        {
            bytes = &bytes[..cut.valid_up_to()];
        }
        utf8("the backend's message", bytes).unwrap_or_else(|error| error.to_string())
    }
}
