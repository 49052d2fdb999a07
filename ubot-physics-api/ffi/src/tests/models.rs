//! Models and constraints, exported and loaded again.

use ubot_physics_api::ext::*;

use super::echo::{ALL, CALLS, Echo, echo_table, log};
use super::*;

impl Models for Echo {
    fn add_model(&mut self, desc: &ModelDesc) -> Result<AddedModel, BackendError> {
        log(desc)?;
        let links = [7, u32::MAX, 9].map(BodyHandle);
        Ok(AddedModel::new(ModelHandle(u32::MAX), links))
    }

    fn remove_model(&mut self, model: ModelHandle) -> Result<(), BackendError> {
        log(model)
    }

    fn set_drives(&mut self, model: ModelHandle, drives: &[Drive]) -> Result<(), BackendError> {
        log((model, drives))
    }

    fn set_model_state(
        &mut self,
        model: ModelHandle,
        state: &ModelState,
    ) -> Result<(), BackendError> {
        log((model, state))
    }

    fn joint_states(&mut self, model: ModelHandle, out: &mut [JointState]) -> bool {
        let states = [
            JointState::new(1.0, 2.0).with_effort(3.0),
            JointState::new(4.0, 5.0),
        ];
        let has_state = model.0 == 1 && out.len() == states.len();
        if has_state {
            out.copy_from_slice(&states);
        }
        has_state
    }
}

impl Constraints for Echo {
    fn add_constraint(&mut self, desc: &ConstraintDesc) -> Result<ConstraintHandle, BackendError> {
        log(desc).and(Ok(ConstraintHandle(u32::MAX)))
    }

    fn remove_constraint(&mut self, constraint: ConstraintHandle) -> Result<(), BackendError> {
        log(constraint)
    }
}

/// No two of its numbers are equal, and few are legal.
fn model() -> Model {
    let link = |name, first: f64| {
        let tensor = DMat3::from_cols(vector(first), vector(first + 1.0), vector(first + 2.0));
        let center_of_mass = vector(first + 3.0);
        Link::new(
            name,
            first + 4.0,
            Inertia {
                center_of_mass,
                tensor,
            },
        )
    };
    let wheel = link("wheel", 40.0)
        .with_shapes([Shape::cylinder(45.0, 46.0).with_local_pose(pose(47.0))])
        .with_material(Material::new(48.0, 49.0));
    let hinge = Joint::new("é", JointKind::Hinge, 0, vector(50.0))
        .with_origin(pose(51.0))
        .with_range([52.0, 53.0])
        .with_max_effort(54.0)
        .with_damping(55.0)
        .with_friction(56.0)
        .with_armature(57.0)
        .with_mimic(Mimic::new(1, 58.0, 59.0));
    Model::new("cart", link("base", 30.0).with_shapes(every_shape()))
        .with_child(hinge, wheel)
        .with_child(
            Joint::new("lift", JointKind::Slide, 1, vector(60.0)),
            link("", 70.0),
        )
        .with_frames([Frame::new("tip", 2, pose(80.0))])
        .with_self_collision(true)
}

/// Calls every method, and returns all that went in and came out, as text.
fn exercise(solver: &mut dyn Solver) -> Vec<String> {
    let state = ModelState::default()
        .with_pose(pose(1.0))
        .with_linear_velocity(vector(2.0))
        .with_angular_velocity(vector(3.0))
        .with_positions([4.0, 5.0])
        .with_velocities([6.0, f64::NAN, -0.0]);
    let fixed = ModelDesc::new(model(), Base::Fixed)
        .with_state(state.clone())
        .with_settings(Settings::new().with("k", "v"));
    let drive = Drive::to_position(1.0, 2.0, 3.0)
        .with_effort(4.0)
        .with_velocity(5.0);
    let models = solver.ext_models().unwrap();
    let added = [fixed, ModelDesc::new(model(), Base::Floating)].map(|it| models.add_model(&it));
    let results = [
        models.set_drives(ModelHandle(3), &[drive, Drive::new()]),
        models.set_model_state(ModelHandle(4), &state),
        models.remove_model(ModelHandle(5)),
    ];
    let read = [[1, 2], [0, 2], [1, 3]].map(|[model, joints]| {
        let mut out = vec![JointState::default(); joints as usize];
        (models.joint_states(ModelHandle(model), &mut out), out)
    });
    let weld = ConstraintDesc::new(
        ConstraintKind::Weld,
        BodyHandle(1),
        pose(1.0),
        None,
        pose(2.0),
    );
    let ball = weld
        .clone()
        .with_kind(ConstraintKind::Ball)
        .with_other(BodyHandle(0));
    let hinge = ball
        .clone()
        .with_kind(ConstraintKind::Hinge)
        .with_collide(true);
    let constraints = solver.ext_constraints().unwrap();
    let joined = [weld, ball, hinge].map(|it| constraints.add_constraint(&it));
    let removed = constraints.remove_constraint(ConstraintHandle(6));
    let mut lines = CALLS.take();
    lines.push(format!(
        "{added:?} {results:?} {read:?} {joined:?} {removed:?}"
    ));
    lines
}

#[test]
fn arguments_results_and_refusals_cross_unchanged() {
    for refusal in [None, Some("not today".to_owned())] {
        script(|it| it.refusal = refusal.clone());
        let direct = exercise(&mut Echo::default());
        assert_eq!(direct.len(), if refusal.is_some() { 1 } else { 10 });
        let plain = load(echo_table(ALL)).unwrap();
        for factory in [plain.clone(), plain.with_argument_checks()] {
            let mut solver = factory.create_solver(&WorldDesc::default()).unwrap();
            assert_eq!(exercise(&mut *solver), direct);
        }
    }
}

#[test]
#[should_panic(expected = "returned 3 handles for 1 links")]
fn surplus_link_handles_are_a_fault_and_are_not_written() {
    let lone = Model::new("lone", model().links.remove(0));
    let mut solver = solver_of(echo_table(ALL));
    let _ = solver
        .ext_models()
        .unwrap()
        .add_model(&ModelDesc::new(lone, Base::Fixed));
}
