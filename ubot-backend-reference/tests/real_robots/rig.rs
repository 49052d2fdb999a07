//! One robot on a floor, in a solver with a clock.

use std::{env, path::Path, sync::Arc};

use ubot_backend_reference::{ReferenceOptions, ReferenceSolver};
pub(crate) use ubot_physics_api::{ext::*, *};

pub(crate) const FLOOR: SceneId = SceneId(0);
/// The side of the cube that grippers pick up, in metres.
pub(crate) const CUBE: f64 = 0.04;

/// Loads a file of `example-robot-data`.
pub(crate) fn example_robot(path: &str) -> Arc<Model> {
    let folder = env::var_os("EXAMPLE_ROBOT_DATA").expect("EXAMPLE_ROBOT_DATA names a folder");
    let robot = ubot_physics_urdf::load(Path::new(&folder).join(path));
    robot.unwrap().model
}

pub(crate) fn parse(urdf: &str) -> Arc<Model> {
    let robot = ubot_physics_urdf::Loader::new().load_str(urdf, "robot.urdf");
    robot.unwrap().model
}

/// The pose of a named frame in `state`, by forward kinematics.
pub(crate) fn frame_pose(model: &Model, state: &ModelState, name: &str) -> Pose {
    let (frame, mut links) = (model.frame(name).expect(name), Vec::new());
    model.link_states(state, &mut links).unwrap();
    links[frame.link].pose * frame.pose
}

/// Raises or lowers `state` until the robot's lowest point is 1 mm above the floor.
pub(crate) fn on_the_floor(model: &Model, mut state: ModelState) -> ModelState {
    let mut links = Vec::new();
    model.link_states(&state, &mut links).unwrap();
    let mut lowest = f64::MAX;
    for (link, link_state) in model.links.iter().zip(links) {
        for shape in link.shapes.iter() {
            let pose = link_state.pose * shape.local_pose;
            let down = pose.rotation.inverse() * DVec3::NEG_Z;
            lowest = lowest.min(pose.position.z - extent(&shape.geometry, down));
        }
    }
    state.pose.position.z += 0.001 - lowest;
    state
}

fn extent(geometry: &Geometry, direction: DVec3) -> f64 {
    match geometry {
        Geometry::Sphere { radius } => *radius,
        Geometry::Box { half_extents } => half_extents.dot(direction.abs()),
        Geometry::Cylinder {
            radius,
            half_height,
        } => radius * direction.truncate().length() + half_height * direction.z.abs(),
        Geometry::Convex { points } => {
            let heights = points.iter().map(|point| point.dot(direction));
            heights.fold(f64::MIN, f64::max)
        }
        other => panic!("no robot here has a {other:?}"),
    }
}

/// Fails unless `seen` is within `tolerance` of `expected`.
#[track_caller]
pub(crate) fn assert_near(what: &str, seen: f64, expected: f64, tolerance: f64) {
    println!("{what}: {seen:.6}, expected {expected:.6}");
    assert!(
        (seen - expected).abs() <= tolerance,
        "{what} is {seen}, not {expected} ± {tolerance}"
    );
}

pub(crate) struct Rig {
    pub(crate) solver: Box<dyn Solver>,
    pub(crate) model: Arc<Model>,
    added: AddedModel,
    drives: Vec<Drive>,
    steps: u32,
}

impl Rig {
    pub(crate) fn new(desc: &ModelDesc) -> Self {
        Self::with(desc, &ReferenceOptions::default())
    }

    pub(crate) fn with(desc: &ModelDesc, options: &ReferenceOptions) -> Self {
        let mut solver = Box::new(ReferenceSolver::new(&WorldDesc::default(), options).unwrap());
        let added = solver.ext_models().expect("models").add_model(desc);
        let mut rig = Self {
            solver,
            model: Arc::clone(&desc.model),
            added: added.unwrap(),
            drives: vec![Drive::new(); desc.model.joints.len()],
            steps: 0,
        };
        rig.add_box(FLOOR, DVec3::new(20.0, 20.0, 0.5), DVec3::Z * -0.5);
        rig
    }

    pub(crate) fn add_box(&mut self, id: SceneId, half_extents: DVec3, center: DVec3) {
        let (pose, shape) = (Pose::from_position(center), Shape::cuboid(half_extents));
        let body = SceneBody::new(id, ComponentId(id.0), SceneBodyKind::Static, pose, shape);
        let update = SceneUpdate::new(self.now()).with_added([body]);
        assert!(self.solver.update_scene(&update).unwrap().is_empty());
    }

    pub(crate) fn remove_box(&mut self, id: SceneId) {
        let update = SceneUpdate::new(self.now()).with_removed([id]);
        self.solver.update_scene(&update).unwrap();
    }

    /// A cube of 4 cm and 64 g.
    pub(crate) fn add_cube(&mut self, center: DVec3) -> BodyHandle {
        let shape = Shape::cuboid(DVec3::splat(0.5 * CUBE));
        let desc = BodyDesc::new(ComponentId(100), Pose::from_position(center).into(), shape);
        self.solver.add_body(&desc.with_mass(0.064)).unwrap()
    }

    pub(crate) fn drive(&mut self, joint: &str, drive: Drive) {
        self.drives[self.model.joint_index(joint).expect(joint)] = drive;
        let models = self.solver.ext_models().unwrap();
        models.set_drives(self.added.handle, &self.drives).unwrap();
    }

    /// Steps for `seconds`. Before each step, `control` gets the share of them that it will complete.
    pub(crate) fn control(&mut self, seconds: f64, mut control: impl FnMut(&mut Self, f64)) {
        let steps = (seconds / self.solver.step_seconds()).round() as u32;
        for step in 1..=steps {
            control(self, f64::from(step) / f64::from(steps));
            self.steps += 1;
            self.solver.step(&StepInfo::new(self.now())).unwrap();
        }
    }

    pub(crate) fn run(&mut self, seconds: f64) {
        self.control(seconds, |_, _| ());
    }

    pub(crate) fn joint_position(&mut self, joint: &str) -> f64 {
        let mut states = vec![JointState::default(); self.drives.len()];
        let models = self.solver.ext_models().unwrap();
        assert!(models.joint_states(self.added.handle, &mut states));
        states[self.model.joint_index(joint).expect(joint)].position
    }

    pub(crate) fn pose(&self, body: BodyHandle) -> Pose {
        self.solver.body_state(body).unwrap().pose
    }

    pub(crate) fn base(&self) -> Pose {
        self.pose(self.added.links[0])
    }

    pub(crate) fn frame(&self, name: &str) -> Pose {
        let frame = self.model.frame(name).expect(name);
        self.pose(self.added.links[frame.link]) * frame.pose
    }

    fn now(&self) -> f64 {
        f64::from(self.steps) * self.solver.step_seconds()
    }
}
