use boxddd::Vec3;
use ubot_physics_api::BackendError;
use ubot_physics_api::ext::{BodyRef, Contact, ContactReports};

use crate::convert::from_vector;
use crate::solver::Box3dSolver;

impl ContactReports for Box3dSolver {
    fn contacts(&mut self, out: &mut Vec<Contact>) -> Result<(), BackendError> {
        out.clear();
        let mut pairs = Vec::new();
        for (body, own) in self.bodies.iter() {
            self.engine.world.body_contacts_into(own.id, &mut pairs)?;
            for pair in &pairs {
                let (a, b) = (
                    self.engine.owners[&pair.shape_id_a],
                    self.engine.owners[&pair.shape_id_b],
                );
                let body_is_a = a == BodyRef::Own(body);
                let other = if body_is_a { b } else { a };
                // A pair of own bodies is listed from the side of its A.
                if !body_is_a && matches!(other, BodyRef::Own(_)) {
                    continue;
                }
                let center = self
                    .engine
                    .world
                    .body_world_center_of_mass(self.body_id(other)?)?;
                let center = from_vector(Vec3::new(center.x, center.y, center.z));
                for manifold in &pair.manifolds {
                    let a_to_b = from_vector(manifold.normal).normalize();
                    // Speculative contacts that carried no load are left out.
                    let points = manifold.points[..manifold.point_count as usize].iter();
                    for point in points.filter(|point| point.total_normal_impulse > 0.0) {
                        // An anchor is in world axes, from its body's centre of mass.
                        let (anchor, normal) = match body_is_a {
                            true => (point.anchor_b, -a_to_b),
                            false => (point.anchor_a, a_to_b),
                        };
                        out.push(Contact::new(
                            body,
                            other,
                            center + from_vector(anchor),
                            normal,
                        ));
                    }
                }
            }
        }
        Ok(())
    }
}
