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

    /// All that is mapped, whether it is used or only reserved.
    pub(crate) fn address_space_bytes(&self) -> Option<u64> {
        self.bytes("VmSize:")
    }

    pub(crate) fn threads(&self) -> Option<u64> {
        self.number("Threads:")
    }

    fn bytes(&self, field: &str) -> Option<u64> {
        self.number(field).map(|kibibytes| kibibytes * 1024)
    }

    fn number(&self, field: &str) -> Option<u64> {
        let value = self.0.lines().find_map(|line| line.strip_prefix(field))?;
        value.split_whitespace().next()?.parse().ok()
    }
}

/// How many descriptors this process has open.
pub(crate) fn open_files() -> Option<u64> {
    Some(fs::read_dir("/proc/self/fd").ok()?.count() as u64)
}

/// How many it may have open, as `ulimit -n` sets it.
pub(crate) fn open_file_limit() -> Option<u64> {
    let limits = fs::read_to_string("/proc/self/limits").ok()?;
    let values = limits
        .lines()
        .find_map(|line| line.strip_prefix("Max open files"))?;
    values.split_whitespace().next()?.parse().ok()
}

/// Whether this process runs under valgrind or a sanitizer. They hold freed memory back in order to
/// catch its use, so memory grows as if it leaked.
pub(crate) fn is_under_memory_checker() -> bool {
    // A sanitizer's shadow memory takes a fixed share of the whole address space.
    const LEAST_SHADOW_BYTES: u64 = 4 << 40;
    let mapped = ProcessStatus::of_this_process().and_then(|it| it.address_space_bytes());
    let maps = fs::read("/proc/self/maps").unwrap_or_default();
    mapped >= Some(LEAST_SHADOW_BYTES) || String::from_utf8_lossy(&maps).contains("/vgpreload_")
}
