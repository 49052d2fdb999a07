//! The tree's part of a snapshot: the movable components, the joints and the pair filters.

use std::collections::BTreeSet;

use ubot_physics_api::{ComponentId, Transform};

use super::Tree;
use crate::{
    Mobility, ModelId,
    filtered_pairs::FilteredPairs,
    model::Joints,
    motion::{Motion, Twist},
};

#[derive(Clone, Debug)]
pub(crate) struct SavedTree {
    /// It can be restored only while the tree still has this revision.
    pub(crate) revision: u64,
    movables: Vec<SavedComponent>,
    displaced: BTreeSet<ComponentId>,
    moving: BTreeSet<ComponentId>,
    filtered_pairs: FilteredPairs,
    joints: Vec<(ModelId, Joints)>,
}

#[derive(Clone, Debug)]
struct SavedComponent {
    id: ComponentId,
    world: Transform,
    relative: Transform,
    velocity: Twist,
    motion: Option<Box<Motion>>,
}

impl Tree {
    pub(crate) fn save(&self) -> SavedTree {
        let save = |id| {
            let component = &self.components[id];
            (component.mobility == Mobility::Movable).then(|| SavedComponent {
                id,
                world: component.world,
                relative: component.relative,
                velocity: component.velocity,
                motion: component.motion.clone(),
            })
        };
        SavedTree {
            revision: self.revision,
            movables: self.components.ids().filter_map(save).collect(),
            displaced: self.displaced.clone(),
            moving: self.moving.clone(),
            filtered_pairs: self.filtered_pairs.clone(),
            joints: self
                .models
                .ids()
                .map(|id| (id, self.models[id].joints.clone()))
                .collect(),
        }
    }

    pub(crate) fn restore(&mut self, saved: &SavedTree) {
        for part in &saved.movables {
            let component = &mut self.components[part.id];
            // A teleport wakes what is near, so one that has stood still since the save gets none:
            // the motion that follows would no longer have the same bits.
            let has_moved = component.world != part.world || self.moving.contains(&part.id);
            component.world = part.world;
            component.relative = part.relative;
            component.velocity = part.velocity;
            component.motion.clone_from(&part.motion);
            if has_moved {
                self.mark_teleported(part.id);
            }
        }
        for (id, joints) in &saved.joints {
            self.models[*id].joints.copy_from(joints);
        }
        self.displaced.clone_from(&saved.displaced);
        self.moving.clone_from(&saved.moving);
        self.filtered_pairs.clone_from(&saved.filtered_pairs);
    }
}
