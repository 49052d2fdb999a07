//! What a process holds, as Linux counts it in `/proc`. Other systems report nothing.

use std::fs;

/// The fields of `/proc/PID/status` at one moment.
pub(crate) struct ProcessStatus(String);

impl ProcessStatus {
    pub(crate) fn of_this_process() -> Option<Self> {
        Self::of("self")
    }

    pub(crate) fn of(process: impl std::fmt::Display) -> Option<Self> {
        // The process's name is among the fields, and need not be UTF-8.
        let bytes = fs::read(format!("/proc/{process}/status")).ok()?;
        Some(Self(String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// Memory that has been written to, in RAM or swap. Code and mapped files are left out.
    pub(crate) fn memory_bytes(&self) -> Option<u64> {
        let fields = ["RssAnon:", "RssShmem:", "VmSwap:"];
        fields.into_iter().map(|field| self.bytes(field)).sum()
    }

    /// Everything that is in RAM, code included.
    pub(crate) fn resident_bytes(&self) -> Option<u64> {
        self.bytes("VmRSS:")
    }

    pub(crate) fn peak_resident_bytes(&self) -> Option<u64> {
        self.bytes("VmHWM:")
    }

    fn bytes(&self, field: &str) -> Option<u64> {
        self.number(field).map(|kibibytes| kibibytes * 1024)
    }

    fn number(&self, field: &str) -> Option<u64> {
        let value = self.0.lines().find_map(|line| line.strip_prefix(field))?;
        value.split_whitespace().next()?.parse().ok()
    }
}
