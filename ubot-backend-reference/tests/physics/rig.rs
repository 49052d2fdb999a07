//! A solver with a clock, and short ways to fill it.

use std::sync::Arc;

pub(crate) use ubot_backend_reference::ContactSolver;
use ubot_backend_reference::{ReferenceOptions, ReferenceSolver};
pub(crate) use ubot_physics_api::*;

pub(crate) const G: f64 = 9.8;
/// The rates that rate-dependent tests run at, in hertz.
pub(crate) const RATES: [f64; 4] = [30.0, 60.0, 240.0, 1000.0];
/// The rates that robots are simulated at, in hertz.
pub(crate) const ROBOT_RATES: [f64; 3] = [60.0, 240.0, 1000.0];
pub(crate) const SOLVERS: [ContactSolver; 2] = [ContactSolver::Scalar, ContactSolver::Wide];

pub(crate) const fn v(x: f64, y: f64, z: f64) -> DVec3 {
    DVec3::new(x, y, z)
}

pub(crate) fn at(x: f64, y: f64, z: f64) -> Pose {
    Pose::from_position(v(x, y, z))
}

/// A pose from a position and a rotation vector.
pub(crate) fn turned(position: DVec3, angle: DVec3) -> Pose {
    Pose::new(position, DQuat::from_scaled_axis(angle))
}

/// A regular prism about the Y axis, which lies on a face.
pub(crate) fn prism(sides: u32, radius: f64, half_length: f64) -> Shape {
    let corner = |i: u32| {
        let angle = std::f64::consts::TAU * (f64::from(i / 2) + 0.5) / f64::from(sides);
        v(
            radius * angle.sin(),
            half_length * (f64::from(i % 2) * 2.0 - 1.0),
            -radius * angle.cos(),
        )
    };
    Shape::convex((0..2 * sides).map(corner).collect::<Vec<_>>())
}

pub(crate) fn cube(half: f64) -> Shape {
    Shape::cuboid(DVec3::splat(half))
}

pub(crate) fn corners(half: DVec3) -> Vec<DVec3> {
    let sign = |corner: u8, bit: u8| if corner & bit == 0 { -1.0 } else { 1.0 };
    (0..8)
        .map(|i| half * v(sign(i, 1), sign(i, 2), sign(i, 4)))
        .collect()
}

/// A square mesh of `cells` by `cells`, centred on the origin and facing up.
pub(crate) fn grid(cells: u32, cell: f64, height: impl Fn(f64, f64) -> f64) -> Shape {
    let side = cells + 1;
    let along = |index: u32| (f64::from(index) - f64::from(cells) / 2.0) * cell;
    let vertex = |i| {
        v(
            along(i % side),
            along(i / side),
            height(along(i % side), along(i / side)),
        )
    };
    let triangles = (0..cells * cells).flat_map(|i| {
        let corner = i / cells * side + i % cells;
        [
            [corner, corner + 1, corner + side + 1],
            [corner, corner + side + 1, corner + side],
        ]
    });
    let vertices: Vec<DVec3> = (0..side * side).map(vertex).collect();
    Shape::triangle_mesh(vertices, triangles.collect::<Vec<_>>())
}

/// Fails unless a number or vector is within a tolerance of its expected value.
macro_rules! assert_near {
    ($seen:expr, $expected:expr, $tolerance:expr $(, $($context:tt)+)?) => {{
        let (seen, expected) = ($seen, $expected);
        let error = (ubot_physics_api::DVec3::ONE * (seen - expected)).abs();
        let context = String::new() $(+ &format!($($context)+))?;
        assert!(
            error.cmple(ubot_physics_api::DVec3::splat($tolerance)).all(),
            "{} is {seen}, not {expected} ± {} {context}", stringify!($seen), $tolerance
        );
    }};
}
pub(crate) use assert_near;

pub(crate) struct Rig {
    pub(crate) solver: ReferenceSolver,
    /// Given to every body added from now on.
    pub(crate) material: Material,
    gravity: DVec3,
    steps: u64,
    last_id: u64,
}

impl Rig {
    pub(crate) fn new(hertz: f64) -> Self {
        Self::with(
            v(0.0, 0.0, -G),
            ReferenceOptions::default().with_step_seconds(1.0 / hertz),
        )
    }

    pub(crate) fn weightless(hertz: f64) -> Self {
        Self::with(
            DVec3::ZERO,
            ReferenceOptions::default().with_step_seconds(1.0 / hertz),
        )
    }

    pub(crate) fn sleepless(hertz: f64) -> Self {
        let options = ReferenceOptions::default().with_step_seconds(1.0 / hertz);
        Self::with(v(0.0, 0.0, -G), options.with_sleeping(false))
    }

    pub(crate) fn solved_by(solver: ContactSolver, hertz: f64) -> Self {
        let options = ReferenceOptions::default().with_step_seconds(1.0 / hertz);
        Self::with(v(0.0, 0.0, -G), options.with_contact_solver(solver))
    }

    pub(crate) fn with(gravity: DVec3, options: ReferenceOptions) -> Self {
        let world = WorldDesc::default().with_gravity(gravity);
        Self {
            solver: ReferenceSolver::new(&world, &options).unwrap(),
            material: Material::new(0.5, 0.0),
            gravity,
            steps: 0,
            last_id: 0,
        }
    }

    pub(crate) fn made_of(mut self, friction: f64, restitution: f64) -> Self {
        self.material = Material::new(friction, restitution);
        self
    }

    /// A body of 1 kg, not yet added.
    pub(crate) fn desc(&self, shapes: impl Into<Arc<[Shape]>>, pose: Pose) -> BodyDesc {
        let desc = BodyDesc::new(ComponentId(0), pose.to_transform(), shapes);
        desc.with_mass(1.0).with_material(self.material)
    }

    pub(crate) fn add(&mut self, desc: BodyDesc) -> BodyHandle {
        self.solver.add_body(&desc).unwrap()
    }

    pub(crate) fn body(&mut self, shapes: impl Into<Arc<[Shape]>>, pose: Pose) -> BodyHandle {
        self.add(self.desc(shapes, pose))
    }

    pub(crate) fn weighing(&mut self, mass: f64, shape: Shape, pose: Pose) -> BodyHandle {
        self.add(self.desc(shape, pose).with_mass(mass))
    }

    /// The kinetic and potential energy, from the origin, of the body that `desc` described.
    pub(crate) fn energy(&self, body: BodyHandle, desc: &BodyDesc) -> f64 {
        let (state, inertia) = (self.state(body), desc.effective_inertia().unwrap());
        let arm = state.pose.rotation * inertia.center_of_mass;
        let velocity = state.linear_velocity + state.angular_velocity.cross(arm);
        let spin = state.pose.rotation.inverse() * state.angular_velocity;
        let potential = -self.gravity.dot(state.pose.position + arm);
        desc.mass * (0.5 * velocity.length_squared() + potential)
            + 0.5 * spin.dot(inertia.tensor * spin)
    }

    pub(crate) fn thrown(&mut self, shape: Shape, pose: Pose, velocity: DVec3) -> BodyHandle {
        self.add(self.desc(shape, pose).with_linear_velocity(velocity))
    }

    pub(crate) fn scene(
        &mut self,
        kind: SceneBodyKind,
        shapes: impl Into<Arc<[Shape]>>,
        pose: Pose,
    ) -> SceneId {
        self.last_id += 1;
        let id = SceneId(self.last_id);
        let body = SceneBody::new(id, ComponentId(id.0), kind, pose, shapes);
        let update = SceneUpdate::new(self.now()).with_added([body.with_material(self.material)]);
        assert!(self.solver.update_scene(&update).unwrap().is_empty());
        id
    }

    pub(crate) fn fixed(&mut self, shapes: impl Into<Arc<[Shape]>>, pose: Pose) -> SceneId {
        self.scene(SceneBodyKind::Static, shapes, pose)
    }

    pub(crate) fn kinematic(&mut self, shapes: impl Into<Arc<[Shape]>>, pose: Pose) -> SceneId {
        self.scene(SceneBodyKind::Kinematic, shapes, pose)
    }

    /// A wide slab whose top is the plane z = 0 of `frame`.
    pub(crate) fn slab(&mut self, frame: Pose) -> SceneId {
        self.fixed(
            Shape::cuboid(v(50.0, 50.0, 1.0)),
            frame * at(0.0, 0.0, -1.0),
        )
    }

    pub(crate) fn floor(&mut self) -> SceneId {
        self.slab(Pose::IDENTITY)
    }

    pub(crate) fn remove(&mut self, id: SceneId) {
        let update = SceneUpdate::new(self.now()).with_removed([id]);
        self.solver.update_scene(&update).unwrap();
    }

    pub(crate) fn now(&self) -> f64 {
        self.steps as f64 * self.solver.step_seconds()
    }

    pub(crate) fn step(&mut self) {
        self.steps += 1;
        self.solver.step(&StepInfo::new(self.now())).unwrap();
    }

    /// Steps for `seconds`, and calls `watch` after each step.
    pub(crate) fn watch(&mut self, seconds: f64, mut watch: impl FnMut(&mut Self)) {
        for _ in 0..(seconds / self.solver.step_seconds()).round() as u64 {
            self.step();
            watch(self);
        }
    }

    pub(crate) fn run(&mut self, seconds: f64) {
        self.watch(seconds, |_| ());
    }

    /// Runs frames at `frame_hertz`, with the kinematic body at `path(seconds since now)`.
    pub(crate) fn drive(
        &mut self,
        id: SceneId,
        seconds: f64,
        frame_hertz: f64,
        path: impl Fn(f64) -> Pose,
    ) {
        let (start, step) = (self.now(), self.solver.step_seconds());
        for frame in 1..=(seconds * frame_hertz).round() as u32 {
            let elapsed = f64::from(frame) / frame_hertz;
            let pose = KinematicPose::new(id, path(elapsed));
            let update = SceneUpdate::new(start + elapsed).with_kinematic_poses([pose]);
            self.solver.update_scene(&update).unwrap();
            while self.now() + step <= start + elapsed + 1e-9 {
                self.step();
            }
        }
    }

    pub(crate) fn state(&self, body: BodyHandle) -> BodyState {
        self.solver.body_state(body).unwrap()
    }

    pub(crate) fn position(&self, body: BodyHandle) -> DVec3 {
        self.state(body).pose.position
    }

    pub(crate) fn velocity(&self, body: BodyHandle) -> DVec3 {
        self.state(body).linear_velocity
    }

    pub(crate) fn spin(&self, body: BodyHandle) -> DVec3 {
        self.state(body).angular_velocity
    }
}
