//! A layer over a solver, which overrides only the calls that it changes.

use ubot_physics_api::{
    BackendError, BodyDesc, BodyHandle, BodyState, SceneReport, SceneUpdate, Solver, StepInfo, ext,
};

pub(crate) type Answer<T> = Result<T, BackendError>;

/// Each method stands for the callback of its name, and by default passes the call on.
pub(crate) trait Form: 'static {
    fn add_body(&mut self, solver: &mut dyn Solver, desc: BodyDesc) -> Answer<BodyHandle> {
        solver.add_body(&desc)
    }

    fn remove_body(&mut self, solver: &mut dyn Solver, handle: BodyHandle) -> Answer<()> {
        solver.remove_body(handle)
    }

    fn step_seconds(&self, solver: &dyn Solver) -> f64 {
        solver.step_seconds()
    }

    fn step(&mut self, solver: &mut dyn Solver, end_time: f64) -> Answer<()> {
        solver.step(&StepInfo::new(end_time))
    }

    fn body_state(&self, solver: &dyn Solver, handle: BodyHandle) -> Option<BodyState> {
        solver.body_state(handle)
    }

    fn update_scene(
        &mut self,
        solver: &mut dyn Solver,
        update: SceneUpdate,
    ) -> Answer<SceneReport> {
        solver.update_scene(&update)
    }

    /// An extension is about to be used. Its calls go to the solver as they are.
    fn note_extension(&mut self) {}
}

pub(crate) fn over(solver: Box<dyn Solver>, form: impl Form) -> Box<dyn Solver> {
    Box::new(Layer { solver, form })
}

struct Layer<F> {
    /// Watched, so the extensions that it hands out are watched too.
    solver: Box<dyn Solver>,
    form: F,
}

macro_rules! accessor {
    ($name:ident, $extension:ident) => {
        fn $name(&mut self) -> Option<&mut dyn ext::$extension> {
            self.form.note_extension();
            self.solver.$name()
        }
    };
}

#[deny(clippy::missing_trait_methods)]
impl<F: Form> Solver for Layer<F> {
    fn add_body(&mut self, desc: &BodyDesc) -> Answer<BodyHandle> {
        self.form.add_body(&mut *self.solver, desc.clone())
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Answer<()> {
        self.form.remove_body(&mut *self.solver, handle)
    }

    fn step_seconds(&self) -> f64 {
        self.form.step_seconds(&*self.solver)
    }

    fn step(&mut self, step: &StepInfo) -> Answer<()> {
        self.form.step(&mut *self.solver, step.end_time)
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        self.form.body_state(&*self.solver, handle)
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Answer<SceneReport> {
        self.form.update_scene(&mut *self.solver, update.clone())
    }

    accessor!(ext_body_inputs, BodyInputs);
    accessor!(ext_rays, Rays);
    accessor!(ext_contact_reports, ContactReports);
    accessor!(ext_pair_filter, PairFilter);
    accessor!(ext_snapshots, Snapshots);
    accessor!(ext_models, Models);
    accessor!(ext_constraints, Constraints);
}
