//! Divides things into equal shares, each of which lies together in space.

use std::ops::Range;

use ubot_physics_api::glam::Vec3;

/// A list cut into a power of two of shares, whose lengths differ by one at most.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shares {
    items: usize,
    halvings: u32,
}

impl Shares {
    /// At least `count` shares of so many items.
    #[inline]
    pub(crate) fn new(items: usize, count: usize) -> Self {
        let halvings = count.next_power_of_two().ilog2();
        Self { items, halvings }
    }

    #[inline]
    pub(crate) fn count(self) -> usize {
        1 << self.halvings
    }

    /// Where a share starts in the list. For the one after the last, where the list ends.
    #[inline]
    pub(crate) fn start(self, share: usize) -> usize {
        ((share as u64 * self.items as u64) >> self.halvings) as usize
    }

    #[inline]
    pub(crate) fn range(self, share: usize) -> Range<usize> {
        self.start(share)..self.start(share + 1)
    }

    /// Orders the items, given with their centres, by halving them across their longest spread.
    pub(crate) fn arrange(self, centers: &mut [(Vec3, u32)]) {
        self.halve(centers, 0..self.count());
    }

    fn halve(self, centers: &mut [(Vec3, u32)], shares: Range<usize>) {
        if shares.len() < 2 {
            return;
        }
        let (middle, first) = (shares.start.midpoint(shares.end), self.start(shares.start));
        let items = &mut centers[first..self.start(shares.end)];
        let axis = widest_axis(items);
        items.select_nth_unstable_by(self.start(middle) - first, |a, b| {
            a.0[axis].total_cmp(&b.0[axis])
        });
        self.halve(centers, shares.start..middle);
        self.halve(centers, middle..shares.end);
    }
}

/// The axis along which the points spread furthest.
fn widest_axis(centers: &[(Vec3, u32)]) -> usize {
    let widen = |(min, max): (Vec3, Vec3), &(at, _): &(Vec3, u32)| (min.min(at), max.max(at));
    let (min, max) = centers.iter().fold((Vec3::MAX, Vec3::MIN), widen);
    (max - min).max_position()
}
