//! One copy of the shapes for all components with the same setup and scale.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    rc::{Rc, Weak},
    sync::Arc,
};

use ubot_physics_api::{CollisionSetup, DVec3, ExportedShapes, InvalidInput, collision_shapes};

/// A setup, exported at one scale.
#[derive(Debug)]
pub(crate) struct Collision {
    pub(crate) setup: Arc<CollisionSetup>,
    scale: DVec3,
    pub(crate) exported: ExportedShapes,
    /// Keeps the hashes of the setup's buffers in the cache for as long as it keeps the buffers.
    _buffer_hashes: Vec<Rc<u64>>,
}

/// Holds its exports weakly, so shapes are freed with their last component.
#[derive(Debug, Default)]
pub(crate) struct ShapeCache {
    by_fingerprint: HashMap<u64, Vec<Weak<Collision>>>,
    /// The hash of each buffer of points or triangles, by its address, so that a shared buffer is
    /// hashed once. A live entry's buffer is live too, so its address cannot have been reused.
    buffer_hashes: HashMap<usize, Weak<u64>>,
    len_after_sweep: usize,
}

impl ShapeCache {
    pub(crate) fn export(
        &mut self,
        setup: &Arc<CollisionSetup>,
        scale: DVec3,
    ) -> Result<Rc<Collision>, InvalidInput> {
        self.sweep();
        let buffer_hashes = self.hash_buffers(setup);
        let key = fingerprint(setup, scale, &buffer_hashes);
        let bucket = self.by_fingerprint.entry(key).or_default();
        bucket.retain(|collision| collision.strong_count() > 0);
        let mut candidates = bucket.iter().filter_map(Weak::upgrade);
        if let Some(found) = candidates.find(|c| c.scale == scale && is_equal(&c.setup, setup)) {
            return Ok(found);
        }
        let collision = Rc::new(Collision {
            setup: Arc::clone(setup),
            scale,
            exported: collision_shapes(setup, scale)?,
            _buffer_hashes: buffer_hashes,
        });
        bucket.push(Rc::downgrade(&collision));
        Ok(collision)
    }

    fn hash_buffers(&mut self, setup: &CollisionSetup) -> Vec<Rc<u64>> {
        let hash_point = |point: &DVec3, hasher: &mut _| hash_numbers(point.as_ref(), hasher);
        let mut hashes = Vec::new();
        for hull in &setup.hulls {
            hashes.push(self.hash_buffer(&hull.points_cm, hash_point));
        }
        for mesh in &setup.meshes {
            hashes.push(self.hash_buffer(&mesh.vertices_cm, hash_point));
            hashes.push(self.hash_buffer(&mesh.triangles, Hash::hash));
        }
        hashes
    }

    fn hash_buffer<T>(
        &mut self,
        buffer: &Arc<[T]>,
        hash_item: impl Fn(&T, &mut DefaultHasher),
    ) -> Rc<u64> {
        let cached = self
            .buffer_hashes
            .entry(buffer.as_ptr().addr())
            .or_default();
        cached.upgrade().unwrap_or_else(|| {
            let mut hasher = DefaultHasher::new();
            buffer.iter().for_each(|item| hash_item(item, &mut hasher));
            let hash = Rc::new(hasher.finish());
            *cached = Rc::downgrade(&hash);
            hash
        })
    }

    /// Removes dead entries whenever the tables have doubled, which is amortised constant time.
    fn sweep(&mut self) {
        if self.len() > 2 * self.len_after_sweep {
            self.by_fingerprint
                .retain(|_, bucket| bucket.iter().any(|c| c.strong_count() > 0));
            self.buffer_hashes.retain(|_, hash| hash.strong_count() > 0);
            self.len_after_sweep = self.len();
        }
    }

    fn len(&self) -> usize {
        self.by_fingerprint.len() + self.buffer_hashes.len()
    }
}

/// `a == b`, without reading the buffers that they share. `Arc`'s own `==` reads them, since
/// floats are not `Eq`.
fn is_equal(a: &Arc<CollisionSetup>, b: &Arc<CollisionSetup>) -> bool {
    fn clear_if_shared<T>(a: &mut Arc<[T]>, b: &mut Arc<[T]>) {
        if Arc::ptr_eq(a, b) {
            (*a, *b) = Default::default();
        }
    }
    if Arc::ptr_eq(a, b) {
        return true;
    }
    let (mut a, mut b) = (CollisionSetup::clone(a), CollisionSetup::clone(b));
    for (a, b) in a.hulls.iter_mut().zip(&mut b.hulls) {
        clear_if_shared(&mut a.points_cm, &mut b.points_cm);
    }
    for (a, b) in a.meshes.iter_mut().zip(&mut b.meshes) {
        clear_if_shared(&mut a.vertices_cm, &mut b.vertices_cm);
        clear_if_shared(&mut a.triangles, &mut b.triangles);
    }
    a == b
}

fn hash_numbers(numbers: &[f64], hasher: &mut DefaultHasher) {
    for number in numbers {
        // Adding zero turns -0 into 0, which it equals.
        hasher.write_u64((number + 0.0).to_bits());
    }
}

/// Covers every number, so that setups which differ anywhere fall into different buckets.
fn fingerprint(setup: &CollisionSetup, scale: DVec3, buffer_hashes: &[Rc<u64>]) -> u64 {
    let mut hasher = DefaultHasher::new();
    buffer_hashes.hash(&mut hasher);
    let mut add = |numbers: &[f64]| hash_numbers(numbers, &mut hasher);
    add(scale.as_ref());
    for sphere in &setup.spheres {
        add(sphere.center_cm.as_ref());
        add(&[sphere.radius_cm]);
    }
    for cuboid in &setup.boxes {
        add(cuboid.center_cm.as_ref());
        add(cuboid.rotation.as_ref());
        add(cuboid.size_cm.as_ref());
    }
    for capsule in &setup.capsules {
        add(capsule.center_cm.as_ref());
        add(capsule.rotation.as_ref());
        add(&[capsule.radius_cm, capsule.length_cm]);
    }
    for hull in &setup.hulls {
        add(hull.transform.translation_cm.as_ref());
        add(hull.transform.rotation.as_ref());
        add(hull.transform.scale.as_ref());
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each lookup compares the setup with all in its bucket, so one to a bucket is linear time.
    #[test]
    fn meshes_that_differ_in_one_triangle_or_one_vertex_do_not_share_a_bucket() {
        let strip: Arc<[DVec3]> = (0..200)
            .map(|i| DVec3::new(i.into(), (i % 2).into(), 0.0))
            .collect();
        let mut cache = ShapeCache::default();
        let mut export = |setup| cache.export(&Arc::new(setup), DVec3::ONE).unwrap();
        let mut exports = Vec::new();
        for i in 0..100 {
            let tile = || CollisionSetup::mesh(Arc::clone(&strip), [[i, i + 1, i + 2]]);
            let first = export(tile());
            assert!(Rc::ptr_eq(&first, &export(tile())));
            let mut dented = strip.to_vec();
            dented[i as usize].z = 1.0;
            exports.extend([first, export(CollisionSetup::mesh(dented, [[0, 1, 2]]))]);
        }
        assert_eq!(cache.by_fingerprint.len(), exports.len());
        let shared = &cache.buffer_hashes[&strip.as_ptr().addr()];
        assert_eq!(
            shared.strong_count(),
            100,
            "the shared buffer is hashed once"
        );
    }
}
