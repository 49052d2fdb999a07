//! Union-find with path halving. The root of a set is its least member.

#[derive(Debug, Default)]
pub(crate) struct UnionFind {
    parents: Vec<u32>,
    sizes: Vec<u32>,
}

impl UnionFind {
    /// Makes each of the sorted `members` a set of its own. No other number may be asked for.
    pub(crate) fn reset(&mut self, members: &[u32]) {
        let needed = members.last().map_or(0, |&last| last as usize + 1);
        self.parents.resize(needed.max(self.parents.len()), 0);
        self.sizes.resize(self.parents.len(), 0);
        for &member in members {
            (self.parents[member as usize], self.sizes[member as usize]) = (member, 1);
        }
    }

    #[inline]
    pub(crate) fn find(&mut self, mut member: u32) -> u32 {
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
    pub(crate) fn union(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a) as usize, self.find(b) as usize);
        if a != b {
            self.parents[a.max(b)] = a.min(b) as u32;
            self.sizes[a.min(b)] += self.sizes[a.max(b)];
        }
    }

    /// The number of members in the set of `member`.
    #[inline]
    pub(crate) fn size(&mut self, member: u32) -> usize {
        let root = self.find(member);
        self.sizes[root as usize] as usize
    }
}
