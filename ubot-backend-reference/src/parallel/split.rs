//! Recursive median split of a list into equal, spatially compact parts.

use std::ops::Range;

use ubot_physics_api::glam::Vec3;

/// A list cut into 2ⁿ parts, whose lengths differ by one at most.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Split {
    items: usize,
    depth: u32,
}

impl Split {
    /// Splits `items` items into at least `count` parts.
    #[inline]
    pub(crate) fn new(items: usize, count: usize) -> Self {
        let depth = count.next_power_of_two().ilog2();
        Self { items, depth }
    }

    #[inline]
    pub(crate) fn count(self) -> usize {
        1 << self.depth
    }

    /// Where a part starts in the list. `start(count())` is the list's length.
    #[inline]
    pub(crate) fn start(self, part: usize) -> usize {
        ((part as u64 * self.items as u64) >> self.depth) as usize
    }

    #[inline]
    pub(crate) fn range(self, part: usize) -> Range<usize> {
        self.start(part)..self.start(part + 1)
    }

    /// Orders the items, given with their centres, by median splits along the longest axis.
    pub(crate) fn arrange(self, centers: &mut [(Vec3, u32)]) {
        self.halve(centers, 0..self.count());
    }

    fn halve(self, centers: &mut [(Vec3, u32)], parts: Range<usize>) {
        if parts.len() < 2 {
            return;
        }
        let (middle, first) = (parts.start.midpoint(parts.end), self.start(parts.start));
        let items = &mut centers[first..self.start(parts.end)];
        if items.len() < 2 {
            return;
        }
        let axis = longest_axis(items);
        items.select_nth_unstable_by(self.start(middle) - first, |a, b| {
            a.0[axis].total_cmp(&b.0[axis])
        });
        self.halve(centers, parts.start..middle);
        self.halve(centers, middle..parts.end);
    }
}

fn longest_axis(centers: &[(Vec3, u32)]) -> usize {
    let widen = |(min, max): (Vec3, Vec3), &(at, _): &(Vec3, u32)| (min.min(at), max.max(at));
    let (min, max) = centers.iter().fold((Vec3::MAX, Vec3::MIN), widen);
    (max - min).max_position()
}
