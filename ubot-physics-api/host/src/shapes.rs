//! One copy of the shapes for all components with the same setup and scale.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    rc::{Rc, Weak},
    sync::Arc,
};

use ubot_physics_api::{CollisionSetup, DVec3, ExportedShapes, InvalidInput, collision_shapes};

/// How many of a hull's or mesh's points go into a fingerprint. Hashing them all would make each
/// instance of a large mesh cost as much as the first.
const SAMPLED_POINTS: usize = 32;

/// A setup, exported at one scale.
#[derive(Debug)]
pub(crate) struct Collision {
    pub(crate) setup: Arc<CollisionSetup>,
    scale: DVec3,
    pub(crate) exported: ExportedShapes,
}

/// Holds its exports weakly, so shapes are freed with their last component.
#[derive(Debug, Default)]
pub(crate) struct ShapeCache {
    by_fingerprint: HashMap<u64, Vec<Weak<Collision>>>,
    len_after_sweep: usize,
}

impl ShapeCache {
    pub(crate) fn export(
        &mut self,
        setup: &Arc<CollisionSetup>,
        scale: DVec3,
    ) -> Result<Rc<Collision>, InvalidInput> {
        self.sweep();
        let alike = self
            .by_fingerprint
            .entry(fingerprint(setup, scale))
            .or_default();
        alike.retain(|collision| collision.strong_count() > 0);
        let same = alike.iter().filter_map(Weak::upgrade).find(|other| {
            other.scale == scale && (Arc::ptr_eq(&other.setup, setup) || other.setup == *setup)
        });
        if let Some(collision) = same {
            return Ok(collision);
        }
        let collision = Rc::new(Collision {
            setup: Arc::clone(setup),
            scale,
            exported: collision_shapes(setup, scale)?,
        });
        alike.push(Rc::downgrade(&collision));
        Ok(collision)
    }

    /// Forgets dead entries whenever the table has doubled, which is constant time on average.
    fn sweep(&mut self) {
        if self.by_fingerprint.len() > 2 * self.len_after_sweep {
            self.by_fingerprint
                .retain(|_, alike| alike.iter().any(|c| c.strong_count() > 0));
            self.len_after_sweep = self.by_fingerprint.len();
        }
    }
}

fn fingerprint(setup: &CollisionSetup, scale: DVec3) -> u64 {
    let sample = |points: &[DVec3], add: &mut dyn FnMut(&[f64])| {
        let stride = points.len().div_ceil(SAMPLED_POINTS).max(1);
        points
            .iter()
            .step_by(stride)
            .for_each(|point| add(point.as_ref()));
    };
    let mut hasher = DefaultHasher::new();
    // Adding zero turns -0 into 0, which it equals.
    let mut add = |numbers: &[f64]| {
        numbers
            .iter()
            .for_each(|number| (number + 0.0).to_bits().hash(&mut hasher));
    };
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
        sample(&hull.points_cm, &mut add);
    }
    for mesh in &setup.meshes {
        sample(&mesh.vertices_cm, &mut add);
    }
    hasher.finish()
}
