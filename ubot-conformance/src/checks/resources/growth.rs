//! Tells steady growth from growth that levels off.
//!
//! After n cycles, compare the gains over (n/8, n/4], (n/4, n/2] and (n/2, n]. A leak doubles from
//! each interval to the next, also when a container grows by doubling. A pool or a cache gains nothing
//! once it is full, and a fragmenting heap gains about the same in each.

/// A leak's ratio is 2, and that of logarithmic growth is 1.
const LEAST_RATIO: f64 = 1.5;

/// The readings of one resource, as pairs of cycles done and value.
pub(super) struct Growth {
    readings: Vec<(u64, u64)>,
    /// A gain up to this means nothing.
    noise: u64,
}

impl Growth {
    pub(super) fn new(noise: u64) -> Self {
        let readings = Vec::new();
        Self { readings, noise }
    }

    pub(super) fn record(&mut self, cycles: u64, value: u64) {
        self.readings.push((cycles, value));
    }

    pub(super) fn last(&self) -> u64 {
        self.reading(self.cycles()).1
    }

    /// The gain since the first reading.
    pub(super) fn total(&self) -> u64 {
        self.last().saturating_sub(self.reading(0).1)
    }

    /// Whether it gained in the second half of the cycles.
    pub(super) fn is_rising(&self) -> bool {
        self.gain_before(self.cycles()) > self.noise
    }

    pub(super) fn is_steady(&self) -> bool {
        // A container may double just at the end of an interval, so two sets of them are tried.
        let ends = [self.cycles(), self.cycles() / 8 * 7];
        // A garbage collector's sawtooth can fit the ratios by chance, but it also falls.
        self.falls() <= self.gain_before(self.cycles()) / 4
            && ends.into_iter().any(|end| {
                let [early, middle, late] = [4, 2, 1].map(|share| self.gain_before(end / share));
                early > 0 && middle > self.noise && late as f64 >= LEAST_RATIO * middle as f64
            })
    }

    /// The gain for each cycle, over the second half.
    pub(super) fn rate(&self) -> f64 {
        let cycles = self.cycles() - self.reading(self.cycles() / 2).0;
        self.gain_before(self.cycles()) as f64 / cycles.max(1) as f64
    }

    fn cycles(&self) -> u64 {
        self.readings.last().map_or(0, |(cycles, _)| *cycles)
    }

    /// The sum of all decreases after the first eighth of the cycles.
    fn falls(&self) -> u64 {
        let late = self
            .readings
            .windows(2)
            .filter(|pair| pair[0].0 >= self.cycles() / 8);
        late.map(|pair| pair[0].1.saturating_sub(pair[1].1)).sum()
    }

    /// The gain over (end / 2, end].
    fn gain_before(&self, end: u64) -> u64 {
        self.reading(end).1.saturating_sub(self.reading(end / 2).1)
    }

    /// The last reading up to this many cycles, or else the first.
    fn reading(&self, cycles: u64) -> (u64, u64) {
        let count = self.readings.partition_point(|(at, _)| *at <= cycles);
        self.readings
            .get(count.saturating_sub(1))
            .copied()
            .unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(cycles: u64, value: impl Fn(f64) -> f64) -> Growth {
        let mut growth = Growth::new(100);
        let readings = std::iter::successors(Some(1), |n| Some(n + n / 16 + 1));
        for n in readings.take_while(|n| *n <= cycles) {
            growth.record(n, 1_000_000 + value(n as f64) as u64);
        }
        growth
    }

    #[test]
    fn a_leak_is_steady_also_in_a_container_that_doubles() {
        for cycles in (256..70_000).step_by(97) {
            let linear = after(cycles, |n| 50.0 * n);
            assert!(linear.is_steady() && linear.rate() == 50.0);
            let doubling = after(cycles, |n| 50.0 * n.log2().floor().exp2());
            assert!(doubling.is_rising() && doubling.is_steady(), "{cycles}");
            assert!(after(cycles, |n| n * n).is_steady());
        }
    }

    #[test]
    fn pools_fragmentation_and_single_allocations_are_not_steady() {
        let shapes: [fn(f64) -> f64; 6] = [
            |n| 1e3 * n.min(700.0),
            |n| 1e5 * n.ln(),
            |n| 1e5 * n.cbrt(),
            |n| if n > 700.0 { 1e9 } else { 0.0 },
            |n| 1e3 * (n % 90.0),
            |n| 0.2 * n,
        ];
        for (index, shape) in shapes.into_iter().enumerate() {
            assert!(!after(1000, shape).is_steady(), "shape {index}");
        }
        for period in 20..600 {
            let sawtooth = after(1000, |n| 1e3 * (n % f64::from(period)));
            assert!(!sawtooth.is_steady(), "period {period}");
        }
    }
}
