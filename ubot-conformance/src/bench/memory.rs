//! Resident memory as the kernel counts it, which includes what a C engine takes from `malloc`.

/// What the process holds now, in bytes. `None` but on Linux.
pub(super) fn resident() -> Option<u64> {
    status_bytes("VmRSS:")
}

/// The most that the process has ever held, in bytes. `None` but on Linux.
pub(super) fn peak() -> Option<u64> {
    status_bytes("VmHWM:")
}

fn status_bytes(field: &str) -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let value = status.lines().find_map(|line| line.strip_prefix(field))?;
    let kibibytes: u64 = value.trim().strip_suffix(" kB")?.parse().ok()?;
    Some(kibibytes * 1024)
}
