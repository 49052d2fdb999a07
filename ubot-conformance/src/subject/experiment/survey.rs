//! Records what a scene holds, so that only the restatements that would change it are tried.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use ubot_physics_api::limits::{MAX_MASS, MIN_HALF_SIZE, MIN_MASS};
use ubot_physics_api::{
    BodyDesc, BodyHandle, BodyState, DVec3, Geometry, Material, Pose, SceneBodyKind, SceneId,
    SceneReport, SceneUpdate, Shape, Solver, StepInfo, WorldDesc,
};

use super::Restatement::{self, *};
use super::pivot::{Flight, Pivot};
use crate::subject::forms::calls::{WAKE_PERIOD, is_resting};
use crate::subject::forms::frames::{self, Body};
use crate::subject::forms::layer::{Answer, Form};
use crate::subject::forms::shapes;

/// A scene farther than this from the origin is far, in metres.
const FAR: f64 = 50.0;

/// Only so many bodies of a solver are followed in flight.
const MOST_FLIGHTS: usize = 8;

/// What the surveyed solvers were given, and what they refused.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Survey {
    /// The restatements that would change something, and those that would not be legal.
    useful: BTreeSet<Restatement>,
    barred: BTreeSet<Restatement>,
    /// Errors, and notes in scene reports. A check may excuse these, and so pass without a test.
    pub(crate) refusals: usize,
    pub(crate) uses_extensions: bool,
    pub(crate) pivot: Option<Pivot>,
    /// In kg, kg·m², m (a radius or half extent), m/s, rad/s and s.
    pub(crate) mass: Extremes,
    pub(crate) moment: Extremes,
    pub(crate) size: Extremes,
    pub(crate) speed: Extremes,
    pub(crate) spin: Extremes,
    pub(crate) step: Extremes,
}

/// The least and the greatest of some finite values.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Extremes(pub(crate) Option<[f64; 2]>);

impl Extremes {
    fn add(&mut self, value: f64) {
        if value.is_finite() {
            let [least, greatest] = self.0.unwrap_or([value; 2]);
            self.0 = Some([least.min(value), greatest.max(value)]);
        }
    }
}

impl Survey {
    pub(crate) fn suits(&self, restatement: Restatement) -> bool {
        self.useful.contains(&restatement)
            && !self.barred.contains(&restatement)
            && (!self.uses_extensions || restatement.suits_extensions())
    }

    fn note(&mut self, restatement: Restatement, is_useful: bool) {
        self.useful.extend(is_useful.then_some(restatement));
    }

    fn bar(&mut self, restatement: Restatement, is_barred: bool) {
        self.barred.extend(is_barred.then_some(restatement));
    }

    /// Notes what own bodies and scene bodies have in common.
    fn note_body(&mut self, body: &Body, material: Material, name: &str, is_static: bool) {
        self.useful.extend([Shifted, UniqueIds, Larger, Smaller]);
        self.note_pose(body.pose);
        self.note(TinyFriction, material.friction == 0.0);
        self.note(TinyRestitution, material.restitution == 0.0);
        self.note(PlainNames, name.len() > 32 || !name.is_ascii());
        self.note(ShapesReversed, body.shapes.len() > 1);
        self.note(ShapeUnrotated, frames::shape_rotation(body).is_some());
        self.note(ShapeCentred, frames::shape_centre(body).is_some());
        self.note(NoLocalPose, frames::shape_pose(body).is_some());
        let changes: [(Restatement, shapes::Change); 9] = [
            (HullReversed, shapes::hull_reversed),
            (HullReplaced, shapes::hull_replaced),
            (BoxAsHull, shapes::box_as_hull),
            (SphereAsCapsule, shapes::sphere_as_capsule),
            (CapsuleAsSpheres, shapes::capsule_as_spheres),
            (MeshAsHulls, shapes::mesh_as_hulls),
            (MeshTwoSided, shapes::mesh_two_sided),
            (MeshReversed, shapes::mesh_reversed),
            (MeshInPieces, shapes::mesh_in_pieces),
        ];
        for shape in body.shapes {
            for (restatement, change) in changes {
                let is_known = self.useful.contains(&restatement);
                self.note(restatement, is_known || change(shape, is_static).is_some());
            }
            for size in half_sizes(shape) {
                self.size.add(size);
                self.bar(Smaller, size < 10.0 * MIN_HALF_SIZE);
            }
        }
    }

    fn note_pose(&mut self, pose: Pose) {
        self.note(PositiveQuaternions, pose.rotation.w < 0.0);
        self.note(NearOrigin, pose.position.length() > FAR);
    }

    fn note_motion(&mut self, state: &BodyState) {
        self.speed.add(state.linear_velocity.length());
        self.spin.add(state.angular_velocity.length());
    }
}

fn half_sizes(shape: &Shape) -> Vec<f64> {
    match &shape.geometry {
        Geometry::Sphere { radius } => vec![*radius],
        Geometry::Box { half_extents } => half_extents.to_array().into(),
        Geometry::Capsule {
            radius,
            half_segment,
        } => vec![*radius, *half_segment],
        Geometry::Convex { points } => {
            let low = points.iter().copied().fold(DVec3::MAX, DVec3::min);
            let high = points.iter().copied().fold(DVec3::MIN, DVec3::max);
            ((high - low) / 2.0).to_array().into()
        }
        _ => Vec::new(),
    }
}

#[derive(Default)]
pub(super) struct SharedSurvey(Mutex<Survey>);

impl SharedSurvey {
    pub(super) fn lock(&self) -> MutexGuard<'_, Survey> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Passes every call on unchanged, and fills in the survey.
pub(super) struct Surveyor {
    survey: Arc<SharedSurvey>,
    gravity: DVec3,
    step: f64,
    steps: u64,
    live_bodies: usize,
    end_time: f64,
    /// Kept alive, so that an address that returns means shared shapes.
    shapes: BTreeMap<usize, Arc<[Shape]>>,
    ids: BTreeSet<SceneId>,
    components: BTreeSet<u64>,
    flights: RefCell<BTreeMap<BodyHandle, Flight>>,
    saw_rest: Cell<bool>,
}

impl Surveyor {
    pub(super) fn new(shared: Arc<SharedSurvey>, world: &WorldDesc, step: f64) -> Self {
        let mut survey = shared.lock();
        survey.useful.extend([PackedArrays, LastingArguments]);
        survey.note(
            GravityDown,
            world.gravity.truncate().length() > 0.0 || world.gravity.z > 0.0,
        );
        survey.step.add(step);
        drop(survey);
        Self {
            survey: shared,
            gravity: world.gravity,
            step,
            steps: 0,
            live_bodies: 0,
            end_time: 0.0,
            shapes: BTreeMap::new(),
            ids: BTreeSet::new(),
            components: BTreeSet::new(),
            flights: RefCell::default(),
            saw_rest: Cell::new(false),
        }
    }

    fn note_identity(&mut self, shapes: &Arc<[Shape]>, component: u64) {
        let address = Arc::as_ptr(shapes).cast::<Shape>().addr();
        let is_shared = self.shapes.insert(address, Arc::clone(shapes)).is_some();
        let is_known = !self.components.insert(component);
        let mut survey = self.survey.lock();
        // Hulls and meshes can share their points too.
        let has_points = |it: &Shape| {
            matches!(
                it.geometry,
                Geometry::Convex { .. } | Geometry::TriangleMesh { .. }
            )
        };
        survey.note(
            Unshared,
            is_shared || (self.shapes.len() > 1 && shapes.iter().any(has_points)),
        );
        survey.note(FreshComponents, is_known || component > u64::from(u16::MAX));
    }

    fn counting<T>(&self, answer: Answer<T>) -> Answer<T> {
        answer.inspect_err(|_| self.survey.lock().refusals += 1)
    }
}

impl Form for Surveyor {
    fn add_body(&mut self, solver: &mut dyn Solver, desc: BodyDesc) -> Answer<BodyHandle> {
        self.note_identity(&desc.shapes, desc.component.0);
        let body = Body {
            pose: desc.transform.to_pose(),
            shapes: &desc.shapes,
            inertia: desc.effective_inertia().ok(),
        };
        let mut survey = self.survey.lock();
        survey.note_body(&body, desc.material, &desc.component_name, false);
        survey.note_motion(&desc.initial_state());
        survey.useful.extend([Heavier, Lighter]);
        survey.bar(Heavier, desc.mass * 1e3 > MAX_MASS);
        survey.bar(Lighter, desc.mass * 1e-3 < MIN_MASS);
        survey.mass.add(desc.mass);
        for moment in body
            .inertia
            .iter()
            .flat_map(|it| it.principal_axes().0.to_array())
        {
            survey.moment.add(moment);
        }
        survey.note(Nudged, desc.linear_velocity == DVec3::ZERO);
        survey.note(Boosted, desc.linear_velocity.length() < 0.5);
        survey.note(UnitScale, desc.transform.scale != DVec3::ONE);
        survey.note(FreshComponents, desc.binding.0 != desc.component.0);
        survey.note(ExplicitInertia, desc.inertia.is_none());
        survey.note(PrincipalAxes, frames::principal_axes(&body).is_some());
        survey.note(
            OriginAtCentreOfMass,
            frames::centre_of_mass(&body).is_some(),
        );
        survey.note(BodyUnrotated, frames::world_axes(&body).is_some());
        drop(survey);

        let handle = self.counting(solver.add_body(&desc))?;
        self.live_bodies += 1;
        let flights = self.flights.get_mut();
        flights.remove(&handle);
        if flights.len() < MOST_FLIGHTS && desc.is_plain() {
            flights.insert(handle, Flight::new(desc, self.steps));
        }
        Ok(handle)
    }

    fn remove_body(&mut self, solver: &mut dyn Solver, handle: BodyHandle) -> Answer<()> {
        self.live_bodies = self.live_bodies.saturating_sub(1);
        self.survey.lock().note(NeverEmpty, self.live_bodies == 0);
        solver.remove_body(handle)
    }

    fn step(&mut self, solver: &mut dyn Solver, end_time: f64) -> Answer<()> {
        self.steps += 1;
        let mut survey = self.survey.lock();
        survey.useful.extend([Slower, Faster, Substeps, ReadOnce]);
        survey.note(SteadyClock, (end_time - self.end_time) > 1.5 * self.step);
        survey.note(KeptAwake, self.saw_rest.get());
        drop(survey);
        self.end_time = end_time;
        self.counting(solver.step(&StepInfo::new(end_time)))
    }

    fn body_state(&self, solver: &dyn Solver, handle: BodyHandle) -> Option<BodyState> {
        let state = solver.body_state(handle)?;
        self.survey.lock().note_motion(&state);
        if is_resting(&state) && self.steps as f64 * self.step > WAKE_PERIOD {
            self.saw_rest.set(true);
        }
        if let Some(flight) = self.flights.borrow_mut().get_mut(&handle) {
            flight.record(self.steps, state.pose);
        }
        Some(state)
    }

    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        update: SceneUpdate,
    ) -> Answer<SceneReport> {
        for added in &update.added {
            self.note_identity(&added.shapes, added.component.0);
            let body = Body {
                pose: added.pose,
                shapes: &added.shapes,
                inertia: None,
            };
            let is_static = added.kind == SceneBodyKind::Static;
            let is_rising = self.ids.last().is_none_or(|last| *last <= added.id);
            let is_small = (1..=u64::from(u16::MAX)).contains(&added.id.0);
            let mut survey = self.survey.lock();
            survey.note_body(&body, added.material, &added.component_name, is_static);
            survey.bar(Boosted, true);
            survey.note(SmallIds, !is_rising || !is_small);
            survey.note(FreshIds, !self.ids.insert(added.id));
            survey.note(SceneUnrotated, frames::world_axes(&body).is_some());
            survey.note(SceneAtOrigin, frames::world_origin(&body).is_some());
        }
        let mut survey = self.survey.lock();
        survey.note(
            RemovalsFirst,
            !update.removed.is_empty() && !update.added.is_empty(),
        );
        survey.note(FewAdditions, update.added.len() > 1);
        survey.note(PosesInOrder, update.kinematic_poses.len() > 1);
        for new in &update.kinematic_poses {
            survey.note_pose(new.pose);
            survey.note(PosesEveryStep, true);
            survey.note(TeleportAsAddition, new.teleported);
        }
        drop(survey);
        let report = self.counting(solver.update_scene(&update))?;
        self.survey.lock().refusals += report.skipped.len() + report.approximated.len();
        Ok(report)
    }

    fn note_extension(&mut self) {
        self.survey.lock().uses_extensions = true;
    }
}

impl Drop for Surveyor {
    fn drop(&mut self) {
        let mut survey = self.survey.lock();
        // A wrench or a contact would bend the flight.
        if survey.pivot.is_none() && !survey.uses_extensions && self.ids.is_empty() {
            let mut flights = self.flights.get_mut().values();
            survey.pivot = flights.find_map(|it| it.misplaced_pivot(self.gravity, self.step));
        }
    }
}
