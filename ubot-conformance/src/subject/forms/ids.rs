//! Forms that renumber scene ids and components, which are opaque.

use std::collections::BTreeMap;

use ubot_physics_api::{
    BindingId, BodyDesc, BodyHandle, ComponentId, SceneId, SceneReport, SceneUpdate, Solver,
};

use super::layer::{Answer, Form};

/// More than the ids that one solver of a check is given.
const IDS_PER_SOLVER: u64 = 100_000;

/// Gives out numbers in turn.
#[derive(Default)]
struct Numbering {
    last: u64,
    /// Whether a value that returns gets a new number.
    is_fresh: bool,
    numbers: BTreeMap<u64, u64>,
}

impl Numbering {
    fn new(last: u64, is_fresh: bool) -> Option<Self> {
        Some(Self {
            last,
            is_fresh,
            numbers: BTreeMap::new(),
        })
    }

    fn add(&mut self, value: &mut u64) {
        if self.is_fresh || !self.numbers.contains_key(value) {
            self.last += 1;
            self.numbers.insert(*value, self.last);
        }
        self.look_up(value);
    }

    fn look_up(&self, value: &mut u64) {
        *value = self.numbers.get(value).copied().unwrap_or(*value);
    }
}

#[derive(Default)]
pub(crate) struct Renumbered {
    ids: Option<Numbering>,
    components: Option<Numbering>,
    /// The check's id for each that the solver has.
    originals: BTreeMap<SceneId, SceneId>,
}

impl Renumbered {
    pub(crate) fn small_ids() -> Self {
        Self {
            ids: Numbering::new(0, false),
            ..Self::default()
        }
    }

    pub(crate) fn fresh_ids() -> Self {
        Self {
            ids: Numbering::new(0, true),
            ..Self::default()
        }
    }

    pub(crate) fn fresh_components() -> Self {
        Self {
            components: Numbering::new(0, true),
            ..Self::default()
        }
    }

    pub(crate) fn unique_to_solver(solver: usize) -> Self {
        let last = IDS_PER_SOLVER * (solver as u64 + 1);
        Self {
            ids: Numbering::new(last, false),
            components: Numbering::new(last, false),
            ..Self::default()
        }
    }

    fn renumber(&mut self, component: &mut ComponentId) {
        if let Some(components) = &mut self.components {
            components.add(&mut component.0);
        }
    }
}

impl Form for Renumbered {
    fn add_body(&mut self, solver: &mut dyn Solver, mut desc: BodyDesc) -> Answer<BodyHandle> {
        self.renumber(&mut desc.component);
        if self.components.is_some() {
            desc.binding = BindingId(desc.component.0);
        }
        solver.add_body(&desc)
    }

    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        mut update: SceneUpdate,
    ) -> Answer<SceneReport> {
        for body in &mut update.added {
            self.renumber(&mut body.component);
        }
        if let Some(ids) = &mut self.ids {
            update
                .removed
                .iter_mut()
                .for_each(|id| ids.look_up(&mut id.0));
            for body in &mut update.added {
                let original = body.id;
                ids.add(&mut body.id.0);
                self.originals.insert(body.id, original);
            }
            update
                .kinematic_poses
                .iter_mut()
                .for_each(|new| ids.look_up(&mut new.id.0));
        }
        let mut report = solver.update_scene(&update)?;
        for note in report.skipped.iter_mut().chain(&mut report.approximated) {
            note.id = self.originals.get(&note.id).copied().unwrap_or(note.id);
        }
        Ok(report)
    }
}

/// Swaps the high and the low half of every id, component and binding.
pub(crate) struct SwappedHalves;

fn swap(value: &mut u64) {
    *value = value.rotate_left(32);
}

impl Form for SwappedHalves {
    fn add_body(&mut self, solver: &mut dyn Solver, mut desc: BodyDesc) -> Answer<BodyHandle> {
        [&mut desc.component.0, &mut desc.binding.0]
            .into_iter()
            .for_each(swap);
        solver.add_body(&desc)
    }

    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        mut update: SceneUpdate,
    ) -> Answer<SceneReport> {
        let added = update
            .added
            .iter_mut()
            .flat_map(|it| [&mut it.id.0, &mut it.component.0]);
        let removed = update.removed.iter_mut().map(|id| &mut id.0);
        let moved = update.kinematic_poses.iter_mut().map(|it| &mut it.id.0);
        added.chain(removed).chain(moved).for_each(swap);
        let mut report = solver.update_scene(&update)?;
        let notes = report.skipped.iter_mut().chain(&mut report.approximated);
        notes.for_each(|note| swap(&mut note.id.0));
        Ok(report)
    }
}
