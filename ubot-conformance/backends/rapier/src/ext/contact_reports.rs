use rapier3d::geometry::{ContactData, NEW_CONTACT_BIT};
use rapier3d::prelude::{FrictionModel, Vector};
use rapier3d::utils::OrthonormalBasis;
use ubot_physics_api::BackendError;
use ubot_physics_api::ext::{BodyRef, Contact, ContactReports};

use crate::convert;
use crate::solver::RapierSolver;

impl ContactReports for RapierSolver {
    fn contacts(&mut self, out: &mut Vec<Contact>) -> Result<(), BackendError> {
        out.clear();
        let owner = |collider| {
            self.engine
                .world
                .colliders
                .get(collider)
                .map(convert::owner)
        };
        for pair in self.engine.world.contact_pairs() {
            // The pairs of a removed collider stay until the next step.
            let (Some(first), Some(second)) = (owner(pair.collider1), owner(pair.collider2)) else {
                continue;
            };
            let (body, other, body_is_first) = match (first, second) {
                (BodyRef::Own(body), other) => (body, other, true),
                (other, BodyRef::Own(body)) => (body, other, false),
                _ => continue,
            };
            let sign = if body_is_first { 1.0 } else { -1.0 };
            for manifold in pair.solver_manifolds() {
                let towards_first = -manifold.data.normal;
                // Speculative contacts that carried no load are left out.
                let loaded = manifold.data.solver_contacts.iter().filter_map(|contact| {
                    let index = contact.contact_id[0] & !NEW_CONTACT_BIT;
                    let data = &manifold.points[index as usize].data;
                    (data.impulse > 0.0).then_some((contact, data))
                });
                let points = loaded.clone().count();
                for (contact, data) in loaded {
                    let (on_first, on_second) = manifold
                        .data
                        .solver_contact_world_points(contact, &self.engine.world.bodies);
                    let point = if body_is_first { on_second } else { on_first };
                    let normal = sign * towards_first.as_dvec3().normalize();
                    let impulse = sign
                        * self
                            .impulse_on_first(data, towards_first, points)
                            .as_dvec3();
                    let contact = Contact::new(body, other, point.as_dvec3(), normal);
                    out.push(contact.with_force(impulse / self.engine.step_seconds));
                }
            }
        }
        Ok(())
    }
}

impl RapierSolver {
    /// Returns the impulse of the whole step on a pair's first body, at one of a manifold's `points`
    /// loaded points.
    fn impulse_on_first(&self, contact: &ContactData, normal: Vector, points: usize) -> Vector {
        let parameters = &self.engine.world.integration_parameters;
        let friction = match parameters.friction_model {
            FrictionModel::Coulomb => {
                // The basis that Rapier's contact solver uses.
                let tangent = normal.orthonormal_vector();
                tangent * contact.tangent_impulse.x
                    + normal.cross(tangent) * contact.tangent_impulse.y
            }
            // Each point holds the whole manifold's impulse, of the last substep only.
            FrictionModel::Simplified => {
                contact.warmstart_tangent_world * parameters.num_solver_iterations as f32
                    / points as f32
            }
        };
        normal * contact.impulse + friction
    }
}
