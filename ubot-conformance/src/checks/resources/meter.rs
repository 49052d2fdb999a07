//! Runs a workload and reads the process's resources, for as long as one of them keeps rising.

use std::hint::black_box;
use std::num::NonZero;
use std::thread;
use std::time::{Duration, Instant};

use super::growth::Growth;
use super::workload::Workload;
use crate::contract::Outcome;
use crate::isolation::{self, ProcessStatus};
use crate::subject::Subject;

/// A slow engine does fewer than the usual cycles.
const USUAL_TIME: Duration = Duration::from_secs(1);

/// While a resource rises, the workload goes on up to this many times its usual cycles, or this long.
const MOST_EXTENSION: u64 = 16;
const MOST_TIME: Duration = Duration::from_secs(8);

/// With fewer cycles, a pool that is filling cannot be told from a leak.
const LEAST_CYCLES: u64 = 256;

/// How long idle threads and deferred frees get to go away before a leak is reported.
const SETTLING_TIME: Duration = Duration::from_secs(1);

/// Where nothing can be measured, the calls are still made this often.
const UNMEASURED_CYCLES: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Resource {
    Memory,
    /// Shows blocks that are allocated and never written to.
    AddressSpace,
    Threads,
    OpenFiles,
}

impl Resource {
    fn read(self, status: &ProcessStatus) -> Option<u64> {
        match self {
            Self::Memory => status.memory_bytes(),
            Self::AddressSpace => status.address_space_bytes(),
            Self::Threads => status.threads(),
            Self::OpenFiles => isolation::open_files(),
        }
    }

    /// A few pages of stack or heap, a few extensions of the heap, or a thread that is just ending.
    fn noise(self) -> u64 {
        match self {
            Self::Memory => 32 << 10,
            Self::AddressSpace => 4 << 20,
            Self::Threads | Self::OpenFiles => 3,
        }
    }

    /// The largest pool that is waited for. To go on would harm the machine.
    fn largest_pool(self) -> u64 {
        let cores = || thread::available_parallelism().map_or(1, NonZero::get) as u64;
        match self {
            Self::Memory => 256 << 20,
            Self::AddressSpace => 1 << 40,
            Self::Threads => 256.max(4 * cores()),
            Self::OpenFiles => 256,
        }
    }

    fn describe(self, amount: f64) -> String {
        let counted = |noun| match (amount * 100.0).round() / 100.0 {
            1.0 => format!("1 {noun}"),
            rounded => format!("{rounded} {noun}s"),
        };
        let bytes = match amount {
            ..1024.0 => format!("{amount:.0} bytes"),
            ..1_024_000.0 => format!("{:.1} KiB", amount / 1024.0),
            _ => format!("{:.1} MiB", amount / 1024.0 / 1024.0),
        };
        match self {
            Self::Memory => format!("{bytes} of memory"),
            Self::AddressSpace => format!("{bytes} of address space"),
            Self::Threads => counted("thread"),
            Self::OpenFiles => counted("open file"),
        }
    }
}

struct Gauge {
    resource: Resource,
    growth: Growth,
    largest_pool: u64,
    /// Near this value the process's own limit would end the workload.
    most: u64,
}

impl Gauge {
    fn new(resource: Resource) -> Self {
        let limit = isolation::open_file_limit().filter(|_| resource == Resource::OpenFiles);
        Self {
            resource,
            growth: Growth::new(resource.noise()),
            largest_pool: resource.largest_pool(),
            most: limit.map_or(u64::MAX, |limit| limit / 4 * 3),
        }
    }

    /// Whether it grows steadily, and too far to wait for it to level off.
    fn is_running_out(&self, cycles: u64) -> bool {
        let pools = if cycles < LEAST_CYCLES / 4 { 4 } else { 1 };
        (self.growth.total() > pools * self.largest_pool || self.growth.last() > self.most)
            && self.growth.is_steady()
    }

    /// Whether a quarter of the gain has been given back since the last reading.
    fn has_receded(&self) -> bool {
        let now = ProcessStatus::of_this_process().and_then(|status| self.resource.read(&status));
        now.is_some_and(|now| now + self.growth.total() / 4 < self.growth.last())
    }
}

/// The resources that grew steadily.
pub(super) struct Leak {
    pub(super) cycles: u64,
    gauges: Vec<Gauge>,
}

impl Leak {
    pub(super) fn totals(&self) -> String {
        self.list(|growth| growth.total() as f64)
    }

    pub(super) fn rates(&self) -> String {
        self.list(Growth::rate)
    }

    pub(super) fn shares_a_resource_with(&self, other: &Self) -> bool {
        let is_shared = |own: &Gauge| other.gauges.iter().any(|it| it.resource == own.resource);
        self.gauges.iter().any(is_shared)
    }

    /// Whether the process can bear as much again.
    pub(super) fn is_repeatable(&self) -> bool {
        let is_moderate = |it: &Gauge| it.growth.total() < 2 * it.largest_pool;
        self.gauges.iter().all(is_moderate)
    }

    fn list(&self, amount: fn(&Growth) -> f64) -> String {
        let rate_of = |resource| {
            let gauge = self.gauges.iter().find(|gauge| gauge.resource == resource);
            gauge.map_or(0.0, |gauge| gauge.growth.rate())
        };
        // A thread brings its stack, and memory its address space.
        let is_implied = |gauge: &&Gauge| match gauge.resource {
            Resource::Memory => rate_of(Resource::Threads) > 0.0,
            Resource::AddressSpace => {
                rate_of(Resource::Threads) > 0.0
                    || gauge.growth.rate() < 2.0 * rate_of(Resource::Memory)
            }
            Resource::Threads | Resource::OpenFiles => false,
        };
        let shown = self.gauges.iter().filter(|gauge| !is_implied(gauge));
        let amounts: Vec<String> = shown
            .map(|it| it.resource.describe(amount(&it.growth)))
            .collect();
        amounts.join(" and ")
    }
}

/// Measures only in a check's own process: in a shared one, other threads use resources too.
pub(super) fn find_leak(
    subject: &Subject,
    workload: Workload,
    only: Option<usize>,
) -> Outcome<Option<Leak>> {
    let mut cycle = workload.start(subject, only)?;
    if !isolation::is_child() || ProcessStatus::of_this_process().is_none() {
        return (0..UNMEASURED_CYCLES)
            .try_for_each(|_| cycle().map(drop))
            .map(|()| None);
    }
    let mut resources = vec![Resource::Threads, Resource::OpenFiles];
    if !isolation::is_under_memory_checker() {
        resources.extend([Resource::Memory, Resource::AddressSpace]);
    }
    let mut gauges: Vec<Gauge> = resources.into_iter().map(Gauge::new).collect();
    // Fills the heap's free blocks, in which a small leak would otherwise go unseen.
    let _ballast: Vec<_> = black_box((0..4096).map(|_| Box::new([1_u8; 120])).collect());

    let (started, usual) = (Instant::now(), workload.usual_cycles());
    let mut cycles = 0;
    let ending = loop {
        // Readings thin out, so that their own list does not grow steadily.
        let batch = (0..=cycles / 16).try_fold(true, |goes_on, _| Ok(goes_on && cycle()?));
        if batch != Ok(true) {
            break batch.map(drop);
        }
        cycles += cycles / 16 + 1;
        read(&mut gauges, cycles);
        let time = started.elapsed();
        let is_level = !gauges.iter().any(|gauge| gauge.growth.is_rising());
        if (is_level && (cycles >= usual || time > USUAL_TIME))
            || gauges.iter().any(|gauge| gauge.is_running_out(cycles))
            || cycles >= MOST_EXTENSION * usual
            || time > MOST_TIME
        {
            break Ok(());
        }
    };

    // A call that fails while a resource is growing has probably run out of it.
    let is_conclusive = cycles >= LEAST_CYCLES
        || ending.is_err()
        || gauges.iter().any(|gauge| gauge.is_running_out(cycles));
    gauges.retain(|gauge| is_conclusive && gauge.growth.is_steady());
    let settling = Instant::now();
    while !gauges.is_empty() && settling.elapsed() < SETTLING_TIME {
        thread::sleep(SETTLING_TIME / 20);
        // Threads and files that linger hold memory, which the allocator may keep.
        if gauges.iter().any(Gauge::has_receded) {
            gauges.clear();
        }
    }
    if gauges.is_empty() {
        return ending.map(|()| None);
    }
    Ok(Some(Leak { cycles, gauges }))
}

fn read(gauges: &mut [Gauge], cycles: u64) {
    let Some(status) = ProcessStatus::of_this_process() else {
        return;
    };
    for gauge in gauges {
        if let Some(value) = gauge.resource.read(&status) {
            gauge.growth.record(cycles, value);
        }
    }
}
