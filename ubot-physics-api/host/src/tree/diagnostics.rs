//! Warnings for edits that are legal, but do not do what the application is likely to expect.

use ubot_physics_api::{ComponentId, NO_SCENE_TAG, limits::MIN_HALF_SIZE};

use super::Tree;
use crate::{WarningKind, warning::Warnings};

impl Tree {
    /// Warns if the component's shapes differ from its authored collision.
    pub(crate) fn warn_of_inexact_export(&self, id: ComponentId, warnings: &mut Warnings) {
        let component = &self.components[id];
        let (name, Some(exported)) = (&component.name, component.exported_shapes()) else {
            return;
        };
        if exported.thickened_shapes > 0 {
            let message = format!(
                "{} shape(s) of `{name}` were thickened to the least legal size, {} mm. Check the \
                 component's scale, and that its collision is in centimetres",
                exported.thickened_shapes,
                2000.0 * MIN_HALF_SIZE
            );
            warnings.raise_in_world(WarningKind::Thickened, id, message);
        }
        // With no shape at all, each scene raises `NotExported` instead.
        if exported.dropped_triangles + exported.dropped_hulls > 0 && !exported.shapes.is_empty() {
            let message = format!(
                "{} triangle(s) with no area or an index out of range, and {} hull(s) of under four \
                 points, were left out of `{name}`. Repair or remove them",
                exported.dropped_triangles, exported.dropped_hulls
            );
            warnings.raise_in_world(WarningKind::PartlyExported, id, message);
        }
    }

    /// Warns, once for each binding, that the application has moved a bound component.
    pub(super) fn warn_of_move_while_bound(&mut self, id: ComponentId, warnings: &mut Warnings) {
        let component = &mut self.components[id];
        if !std::mem::replace(&mut component.warned.moved_while_bound, true) {
            let setter = component
                .link_of
                .map_or("set_body_state", |_| "set_model_state");
            let message = format!(
                "`{}` was moved while bound, and goes back to its solver's pose at the next frame. \
                 Use `{setter}`, or unbind it first",
                component.name
            );
            warnings.raise_in_world(WarningKind::MovedWhileBound, id, message);
        }
    }

    /// Warns of each changed collider that has come to be attached below a bound body (HOST-13).
    ///
    /// It runs in the frame, since a child may be bound just after its parent.
    pub(crate) fn warn_of_attached_colliders(&mut self, warnings: &mut Warnings) {
        for &id in &self.changed {
            let Some(component) = self.components.get(id) else {
                continue;
            };
            let is_collider = !self.bound.contains(id)
                && component.has_shapes()
                && self.collides_in_scenes(component);
            let carrier = is_collider.then(|| self.bound_ancestor(id)).flatten();
            if let Some(carrier) = carrier
                && !component.warned.attached_below_body
            {
                let (name, body) = (&component.name, &self.components[carrier].name);
                let message = format!(
                    "`{name}` is attached below the bound `{body}`, so it does not collide in that \
                     backend. Add its shapes to the collision of `{body}` before binding, or give \
                     it the tag `{NO_SCENE_TAG}` if it should not collide"
                );
                warnings.raise_in_world(WarningKind::AttachedBelowBody, id, message);
            }
            self.components[id].warned.attached_below_body = carrier.is_some();
        }
    }
}
