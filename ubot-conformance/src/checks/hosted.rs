//! The backend behind the real host, as an application uses it.
//!
//! The other checks call the solver themselves, because the host hides some faults. These show that
//! a backend which passes them also works under the host's own sequence of calls.

use ubot_physics_api::{BindingId, BodyState, CollisionSetup, ComponentId, DVec3, Pose, Registry};
use ubot_physics_host::{BodySpec, ComponentDesc, HostError, Mobility, WarningKind, World};

use super::Check;
use crate::contract::{Because, Capability, Outcome, Stop};
use crate::lab::props::{GRIPPY, SPOT};
use crate::lab::{Kind, Lab, number, tolerance, vector};
use crate::subject::Subject;

const PACKAGE: &str = "backend under test";

/// The host's clock at the first frame, in seconds.
const START: f64 = 41.5;

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([component_follows(), dropped_steps(), unregistering()]);
    checks.extend(scaled_components());
    checks.extend([moving_component(), rebinding()]);
}

/// A world of the host, with the backend registered. Positions are in the lab's axes.
struct Hosted {
    /// Supplies the step, the test body and the tolerances. Its own solver stays idle.
    lab: Lab,
    world: World,
    registry: Registry,
    backend: String,
    /// The time of the last frame, in steps from [`START`].
    clock: f64,
}

impl Hosted {
    fn new(subject: &Subject, lab: Lab) -> Outcome<Self> {
        let (registry, factory) = (Registry::new(), subject.factory());
        let backend = factory.name().to_owned();
        let registered = registry.register(PACKAGE, factory);
        registered.map_err(|error| {
            Stop::NotRun(format!("the host does not take the backend: {error}"))
        })?;
        let world = World::with_registry(lab.world.clone(), &registry).map_err(refused)?;
        Ok(Self {
            lab,
            world,
            registry,
            backend,
            clock: 0.0,
        })
    }

    fn add(
        &mut self,
        mobility: Mobility,
        collision: CollisionSetup,
        position: DVec3,
        scale: DVec3,
    ) -> Outcome<ComponentId> {
        let transform = self
            .lab
            .in_world_axes(Pose::from_position(position))
            .to_transform();
        let desc = ComponentDesc::new("part", mobility).with_transform(transform.with_scale(scale));
        let actor = self.world.add_actor("actor");
        let desc = desc.with_collision(collision).with_material(GRIPPY);
        self.world.add_component(actor, desc).map_err(refused)
    }

    /// A floor whose top is at [`SPOT`], authored at a fraction of its size and mirrored.
    fn add_floor(&mut self, kind: Kind) -> Outcome<ComponentId> {
        let mobility = match kind {
            Kind::Static => Mobility::Static,
            Kind::Kinematic => Mobility::Movable,
        };
        let collision = CollisionSetup::cuboid(DVec3::new(100.0, 60.0, 40.0));
        self.add(
            mobility,
            collision,
            SPOT - DVec3::Z * 0.4,
            DVec3::new(-5.0, 7.5, 2.0),
        )
    }

    /// A component for the test body, authored at half its size. A plain one is a box, so that it
    /// stays where it lands.
    fn add_test_component(&mut self, position: DVec3) -> Outcome<ComponentId> {
        let collision = match &self.lab.probe {
            Some(probe) => CollisionSetup::sphere(50.0 * probe.radius()),
            None => CollisionSetup::cuboid(DVec3::new(30.0, 30.0, 100.0 * self.lab.underside)),
        };
        let component = self.add(Mobility::Movable, collision, position, DVec3::splat(2.0))?;
        let upright = Pose::from_position(
            self.lab
                .in_world_axes(Pose::from_position(position))
                .position,
        );
        let drive = self.lab.probe.as_ref().and_then(|probe| probe.velocity);
        self.world
            .set_pose(component, upright)
            .and_then(|()| {
                self.world
                    .set_velocity(component, drive.unwrap_or_default(), DVec3::ZERO)
            })
            .map_err(refused)?;
        Ok(component)
    }

    fn bind(&mut self, component: ComponentId) -> Outcome<BindingId> {
        let desc = self.lab.test_body(SPOT)?;
        let mut spec = BodySpec::new(component)
            .with_mass(desc.mass)
            .with_settings(desc.settings);
        if let Some(name) = desc.name {
            spec = spec.with_name(name);
        }
        if let Some(extension) = desc.extension {
            spec = spec.with_extension(extension);
        }
        let binding = self.world.bind(&self.backend, [spec]);
        self.expect_no_fault()?;
        let binding = binding.map_err(refused)?;
        self.frame(0.0)?;
        Ok(binding)
    }

    /// Advances the host's clock by this many steps. Zero gives the shortest of frames.
    fn frame(&mut self, steps: f64) -> Outcome {
        self.clock += steps.max(1e-3);
        self.world
            .advance_to(START + self.clock * self.lab.step)
            .map_err(refused)?;
        self.expect_no_fault()
    }

    /// Runs frames of a little over 1/50 s, which is no whole number of steps.
    fn run_for(&mut self, seconds: f64) -> Outcome {
        (0..(seconds * 48.7).ceil() as u32).try_for_each(|_| self.frame(1.0 / 48.7 / self.lab.step))
    }

    fn expect_no_fault(&self) -> Outcome {
        match self.world.backend_fault(&self.backend) {
            Some(fault) => Err(self
                .lab
                .breach("CALL-9", "no callback fails", fault.to_string())
                .into()),
            None => Ok(()),
        }
    }

    fn position(&self, component: ComponentId) -> Outcome<DVec3> {
        let pose = self.world.component(component).map_err(refused)?.pose();
        Ok(self
            .lab
            .in_world_axes(Pose::IDENTITY)
            .inverse_transform_point(pose.position))
    }

    fn expect_resting_on(&self, component: ComponentId, surface: f64) -> Outcome {
        let (band, height) = (self.lab.resting_on(surface), self.position(component)?.z);
        let [expected, observed] = band.describe("the component's z", "m", height);
        self.lab.require(band.holds(height), expected, observed)
    }

    /// The component is where the body of a solver that was called directly has moved to.
    fn expect_at(&self, component: ComponentId, twin: &BodyState) -> Outcome {
        let (due, position) = (twin.pose.position, self.position(component)?);
        let allowed = 1e-3 * due.distance(SPOT) + tolerance::rounding(due.length(), 8);
        let expected = format!("the component at {} ± {} m", vector(due), number(allowed));
        self.lab.require(
            position.distance(due) <= allowed,
            expected,
            format!("{} m", vector(position)),
        )
    }
}

fn refused(error: HostError) -> Stop {
    Stop::NotRun(format!("the host could not set the scene: {error}"))
}

/// A bound component at [`SPOT`], and the state that its body has to have after `steps` steps.
fn falling(
    subject: &Subject,
    steps: fn(&Lab) -> u64,
) -> Outcome<(Hosted, ComponentId, BodyState, u64)> {
    let mut lab = Lab::for_flight(subject)?;
    let (body, steps) = (lab.add_test_body(SPOT)?, steps(&lab));
    lab.fly(steps)?;
    let twin = lab.control_state(body)?;
    lab.remove(body)?;
    let mut hosted = Hosted::new(subject, lab)?;
    let component = hosted.add_test_component(SPOT)?;
    hosted.bind(component)?;
    Ok((hosted, component, twin, steps))
}

fn short_flight(lab: &Lab) -> u64 {
    lab.flight_steps().min(500)
}

fn component_follows() -> Check {
    let scene = "A component is bound in a world of the host, and falls through uneven frames. It \
                 is compared with a body in a solver that is called directly.";
    let name = "host::bound_component_follows_its_body";
    Check::new("UNIT-1", name, scene, |subject| {
        let (mut hosted, component, twin, steps) = falling(subject, short_flight)?;
        for frame in [0.4, 1.3, steps as f64 - 1.2] {
            hosted.frame(frame)?;
        }
        hosted.expect_at(component, &twin)
    })
}

fn dropped_steps() -> Check {
    let scene = "A bound component falls through three frames of 50 steps each, of which the host \
                 runs two and drops the rest.";
    let name = "host::dropped_steps_are_not_made_up";
    Check::new("CALL-5", name, scene, |subject| {
        let (mut hosted, component, twin, _) = falling(subject, |_| 6)?;
        hosted.world.set_max_steps_per_frame(2).map_err(refused)?;
        (0..3).try_for_each(|_| hosted.frame(50.1))?;
        hosted.expect_at(component, &twin).because(
            "The step's length seems to come from `end_time`. It is always `step_seconds`.",
        )
    })
}

fn unregistering() -> Check {
    let scene = "A bound component falls. The backend is unregistered, and the host takes the \
                 component back at the body's last state.";
    let name = "host::components_come_back_when_unregistered";
    Check::new("CALL-10", name, scene, |subject| {
        let (mut hosted, component, twin, steps) = falling(subject, short_flight)?;
        hosted.frame(steps as f64 + 0.5)?;
        let unregistered = hosted.registry.unregister_package(PACKAGE);
        unregistered.map_err(|error| Stop::NotRun(error.to_string()))?;
        hosted.frame(2.0).blaming_only_this_rule()?;
        let mut warnings = hosted.world.take_warnings().into_iter();
        let bad = [WarningKind::Faulted, WarningKind::BadState];
        if let Some(warning) = warnings.find(|warning| bad.contains(&warning.kind)) {
            return hosted
                .lab
                .require(false, "the body is read and removed", warning.message);
        }
        hosted.expect_at(component, &twin)
    })
}

/// A bound component at rest on a floor of this kind.
fn landed(subject: &Subject, kind: Kind) -> Outcome<(Hosted, ComponentId, ComponentId, BindingId)> {
    let mut hosted = Hosted::new(subject, Lab::for_contact(subject)?)?;
    let floor = hosted.add_floor(kind)?;
    let component = hosted.add_test_component(SPOT + DVec3::Z * (hosted.lab.underside + 0.1))?;
    let binding = hosted.bind(component)?;
    hosted.run_for(hosted.lab.fall_time(0.2) + 0.5)?;
    hosted
        .expect_resting_on(component, SPOT.z)
        .blaming("SHAPE-7")?;
    Ok((hosted, floor, component, binding))
}

fn scaled_components() -> [Check; 2] {
    let scene = "In a world of the host, a bound component with the scale 2 lands on a {kind} one \
                 with the scale (-5, 7.5, 2).";
    Check::for_each_kind(
        "SHAPE-7",
        "host::scaled_components_touch",
        scene,
        |subject, kind| landed(subject, kind).map(drop),
    )
}

fn moving_component() -> Check {
    let scene = "In a world of the host, a movable floor with a bound component on it is raised by \
                 0.4 m over 1 s.";
    let name = "host::moved_component_lifts_a_bound_one";
    Check::new("SCENE-5", name, scene, |subject| {
        let (mut hosted, floor, rider, _) = landed(subject, Kind::Kinematic)?;
        let start = hosted.position(floor)?;
        for frame in 1..=50 {
            let pose = Pose::from_position(start + DVec3::Z * 0.008 * f64::from(frame));
            let pose = hosted.lab.in_world_axes(pose);
            hosted.world.set_pose(floor, pose).map_err(refused)?;
            hosted.run_for(0.02)?;
        }
        hosted.run_for(0.5)?;
        hosted.expect_resting_on(rider, SPOT.z + 0.4)
    })
}

fn rebinding() -> Check {
    let scene = "In a world of the host, one box has landed and another hangs above it, unbound. \
                 The upper is bound and the lower unbound in one frame, and the upper lands on the \
                 lower.";
    let name = "host::components_change_sides";
    Check::new("SCENE-4", name, scene, |subject| {
        let (mut hosted, _, lower, binding) = landed(subject, Kind::Kinematic)?;
        let top = hosted.position(lower)? + DVec3::Z * hosted.lab.underside;
        let upper = hosted.add_test_component(top + DVec3::Z * (hosted.lab.underside + 0.06))?;
        hosted.run_for(0.1)?;
        hosted.world.unbind(binding).map_err(refused)?;
        hosted.bind(upper)?;
        hosted.run_for(0.5)?;
        hosted.expect_resting_on(upper, top.z)
    })
    .needing(&[Capability::RigidBodies, Capability::KinematicForeignBodies])
}
