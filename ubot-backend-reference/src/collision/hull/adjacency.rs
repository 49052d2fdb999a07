//! A list of indices for each vertex, in compressed sparse row form.

#[derive(Debug)]
pub(super) struct Adjacency {
    /// Vertex `v` owns `items[starts[v]..starts[v + 1]]`.
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Adjacency {
    /// From (vertex, item) pairs, by a stable counting sort.
    pub(super) fn new(vertices: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; vertices + 2];
        for (vertex, _) in pairs.clone() {
            starts[vertex as usize + 2] += 1;
        }
        for vertex in 1..starts.len() {
            starts[vertex] += starts[vertex - 1];
        }
        let mut items = vec![0; starts[vertices + 1] as usize];
        for (vertex, item) in pairs {
            let next = &mut starts[vertex as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        Self { starts, items }
    }

    #[inline]
    pub(super) fn of(&self, vertex: u32) -> &[u32] {
        let vertex = vertex as usize;
        &self.items[self.starts[vertex] as usize..self.starts[vertex + 1] as usize]
    }
}
