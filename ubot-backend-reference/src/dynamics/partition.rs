//! Union-find: which numbers are joined, directly or through others.

#[derive(Debug, Default)]
pub(super) struct Partition {
    parents: Vec<u32>,
}

impl Partition {
    /// Makes each of `members`, which are sorted, a set of its own. No other number may be asked for.
    pub(super) fn reset(&mut self, members: &[u32]) {
        let needed = members.last().map_or(0, |&last| last as usize + 1);
        self.parents.resize(needed.max(self.parents.len()), 0);
        members
            .iter()
            .for_each(|&member| self.parents[member as usize] = member);
    }

    /// The least member of the set.
    #[inline]
    pub(super) fn root(&mut self, mut member: u32) -> u32 {
        loop {
            let parent = self.parents[member as usize];
            if parent == member {
                return member;
            }
            let grandparent = self.parents[parent as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
    }

    #[inline]
    pub(super) fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }
}
