//! The reference behind an adapter that reuses handles at once, with a record of what it was told.

use std::collections::{BTreeMap, BTreeSet};

use ubot_backend_reference::ReferenceSolver;
use ubot_physics_api::ext::{
    AddedModel, BodyRef, ConstraintDesc, ConstraintHandle, Contact, Drive, JointState, ModelDesc,
    ModelHandle, ModelState, Ray, RayHit, Snapshot, Wrench,
};
use ubot_physics_api::{
    BodyDesc, BodyHandle, BodyState, ComponentId, DVec3, SceneBody, SceneId, SceneReport,
    SceneUpdate, Solver, StepInfo,
};

use crate::rig::{Answer, error};

pub(super) type Hits = Vec<Option<RayHit>>;

pub(super) struct Engine {
    solver: Box<dyn Solver>,
    /// The reference's handle and the description, by the lowest handle that was free.
    bodies: BTreeMap<BodyHandle, (BodyHandle, BodyDesc)>,
    links: BTreeMap<ModelHandle, Vec<BodyHandle>>,
    pub(super) scene: BTreeMap<SceneId, SceneBody>,
    pub(super) steps: u64,
    pub(super) end_time: f64,
    pub(super) memo: Memo,
}

/// For hooks to remember things in.
#[derive(Default)]
pub(super) struct Memo {
    pub(super) count: u64,
    pub(super) seconds: f64,
    pub(super) handles: Vec<BodyHandle>,
    pub(super) wrenches: BTreeMap<BodyHandle, Wrench>,
    pub(super) states: BTreeMap<BodyHandle, BodyState>,
    pub(super) contacts: Vec<Contact>,
    pub(super) pairs: BTreeSet<(BodyHandle, BodyRef)>,
    pub(super) snapshots: Vec<Snapshot>,
    pub(super) constraints: Vec<ConstraintHandle>,
    pub(super) drives: Option<(ModelHandle, Vec<Drive>)>,
}

impl Engine {
    pub(super) fn new(solver: Box<dyn Solver>) -> Self {
        Self {
            solver,
            bodies: BTreeMap::new(),
            links: BTreeMap::new(),
            scene: BTreeMap::new(),
            steps: 0,
            end_time: 0.0,
            memo: Memo::default(),
        }
    }

    fn inner(&self, handle: BodyHandle) -> Answer<BodyHandle> {
        self.bodies
            .get(&handle)
            .map_or(error("unknown handle"), |(inner, _)| Ok(*inner))
    }

    fn outer(&self, inner: BodyHandle) -> BodyHandle {
        *self.bodies.iter().find(|(_, it)| it.0 == inner).unwrap().0
    }

    fn outer_ref(&self, body: BodyRef) -> BodyRef {
        match body {
            BodyRef::Own(inner) => self.outer(inner).into(),
            scene => scene,
        }
    }

    pub(super) fn handles(&self) -> Vec<BodyHandle> {
        self.bodies.keys().copied().collect()
    }

    pub(super) fn desc(&self, handle: BodyHandle) -> &BodyDesc {
        &self.bodies[&handle].1
    }

    pub(super) fn dt(&self) -> f64 {
        self.solver.step_seconds()
    }

    pub(super) fn state(&self, handle: BodyHandle) -> Option<BodyState> {
        self.solver.body_state(self.inner(handle).ok()?)
    }

    /// The state of a live body, also before its first step.
    pub(super) fn now(&self, handle: BodyHandle) -> BodyState {
        self.state(handle)
            .unwrap_or_else(|| self.desc(handle).initial_state())
    }

    pub(super) fn states(&self) -> BTreeMap<BodyHandle, BodyState> {
        self.bodies
            .keys()
            .map(|handle| (*handle, self.now(*handle)))
            .collect()
    }

    /// In the body's frame.
    pub(super) fn centre(&self, handle: BodyHandle) -> DVec3 {
        self.desc(handle)
            .effective_inertia()
            .unwrap()
            .center_of_mass
    }

    pub(super) fn is_asleep(&self, handle: BodyHandle) -> bool {
        let reference: &ReferenceSolver = self.solver.downcast_ref().unwrap();
        self.inner(handle)
            .is_ok_and(|inner| reference.is_asleep(inner) == Ok(true))
    }

    pub(super) fn add(&mut self, desc: BodyDesc) -> Answer<BodyHandle> {
        let inner = self.solver.add_body(&desc)?;
        Ok(self.name(inner, desc))
    }

    /// Gives one of the reference's bodies the lowest free handle.
    fn name(&mut self, inner: BodyHandle, desc: BodyDesc) -> BodyHandle {
        let free = (0..)
            .map(BodyHandle)
            .find(|it| !self.bodies.contains_key(it))
            .unwrap();
        self.bodies.insert(free, (inner, desc));
        free
    }

    pub(super) fn remove(&mut self, handle: BodyHandle) -> Answer<()> {
        self.solver.remove_body(self.inner(handle)?)?;
        self.bodies.remove(&handle);
        Ok(())
    }

    pub(super) fn step(&mut self, end_time: f64) -> Answer<()> {
        (self.steps, self.end_time) = (self.steps + 1, end_time);
        self.solver.step(&StepInfo::new(end_time))
    }

    pub(super) fn update(&mut self, update: SceneUpdate) -> Answer<SceneReport> {
        self.scene.retain(|id, _| !update.removed.contains(id));
        self.scene
            .extend(update.added.iter().map(|body| (body.id, body.clone())));
        self.solver.update_scene(&update)
    }

    pub(super) fn wrench(&mut self, body: BodyHandle, wrench: Wrench) -> Answer<()> {
        let inner = self.inner(body)?;
        self.solver
            .ext_body_inputs()
            .unwrap()
            .set_wrench(inner, wrench)
    }

    pub(super) fn place(&mut self, body: BodyHandle, state: BodyState) -> Answer<()> {
        let inner = self.inner(body)?;
        self.solver
            .ext_body_inputs()
            .unwrap()
            .set_body_state(inner, &state)
    }

    /// `hits` holds what the caller's slice did.
    pub(super) fn cast(
        &mut self,
        rays: &[Ray],
        ignore: &[BodyHandle],
        mut hits: Hits,
    ) -> Answer<Hits> {
        let ignore: Vec<_> = ignore
            .iter()
            .filter_map(|it| self.inner(*it).ok())
            .collect();
        self.solver
            .ext_rays()
            .unwrap()
            .cast_rays(rays, &ignore, &mut hits)?;
        hits.iter_mut()
            .flatten()
            .for_each(|hit| hit.body = self.outer_ref(hit.body));
        Ok(hits)
    }

    pub(super) fn contacts(&mut self) -> Vec<Contact> {
        let mut contacts = Vec::new();
        self.solver
            .ext_contact_reports()
            .unwrap()
            .contacts(&mut contacts)
            .unwrap();
        for it in &mut contacts {
            (it.body, it.other) = (self.outer(it.body), self.outer_ref(it.other));
        }
        contacts
    }

    pub(super) fn filter(
        &mut self,
        body: BodyHandle,
        other: BodyRef,
        collides: bool,
    ) -> Answer<()> {
        let (body, other) = match other {
            BodyRef::Own(other) => (self.inner(body)?, self.inner(other)?.into()),
            scene => (self.inner(body)?, scene),
        };
        self.solver
            .ext_pair_filter()
            .unwrap()
            .set_pair_collides(body, other, collides)
    }

    pub(super) fn save(&mut self) -> Answer<Snapshot> {
        self.solver.ext_snapshots().unwrap().save()
    }

    pub(super) fn restore(&mut self, snapshot: &Snapshot) -> Answer<()> {
        self.solver.ext_snapshots().unwrap().restore(snapshot)
    }

    pub(super) fn join(&mut self, mut desc: ConstraintDesc) -> Answer<ConstraintHandle> {
        desc.body = self.inner(desc.body)?;
        desc.other = desc.other.map(|other| self.inner(other)).transpose()?;
        self.solver.ext_constraints().unwrap().add_constraint(&desc)
    }

    pub(super) fn unjoin(&mut self, constraint: ConstraintHandle) -> Answer<()> {
        self.solver
            .ext_constraints()
            .unwrap()
            .remove_constraint(constraint)
    }

    pub(super) fn add_model(&mut self, desc: &ModelDesc) -> Answer<AddedModel> {
        let mut added = self.solver.ext_models().unwrap().add_model(desc)?;
        let mut states = Vec::new();
        desc.model.link_states(&desc.state, &mut states)?;
        for ((handle, link), state) in added.links.iter_mut().zip(&desc.model.links).zip(states) {
            let body = BodyDesc::new(
                ComponentId::default(),
                state.pose.into(),
                link.shapes.clone(),
            );
            *handle = self.name(
                *handle,
                body.with_mass(link.mass).with_inertia(link.inertia),
            );
        }
        self.links.insert(added.handle, added.links.clone());
        Ok(added)
    }

    pub(super) fn remove_model(&mut self, model: ModelHandle) -> Answer<()> {
        let links = self.links.remove(&model).unwrap_or_default();
        self.bodies.retain(|handle, _| !links.contains(handle));
        self.solver.ext_models().unwrap().remove_model(model)
    }

    pub(super) fn drive(&mut self, model: ModelHandle, drives: &[Drive]) -> Answer<()> {
        self.solver.ext_models().unwrap().set_drives(model, drives)
    }

    pub(super) fn place_model(&mut self, model: ModelHandle, state: &ModelState) -> Answer<()> {
        self.solver
            .ext_models()
            .unwrap()
            .set_model_state(model, state)
    }

    pub(super) fn joint_states(&mut self, model: ModelHandle, out: &mut [JointState]) -> bool {
        self.solver.ext_models().unwrap().joint_states(model, out)
    }
}
