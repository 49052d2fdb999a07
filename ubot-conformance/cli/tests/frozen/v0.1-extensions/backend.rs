//! A backend that offers every extension. Its engine is the reference, which it treats as an adapter
//! does any engine: it has handles of its own, and converts each value field by field.

use std::collections::HashMap;

use ubot_backend_reference::ReferenceFactory;
use ubot_physics_api::{ext::*, *};

#[derive(Default)]
pub struct AdapterFactory;

register_backend!(AdapterFactory);

pub const OFFERED: Extensions = Extensions::NONE
    .with_body_inputs()
    .with_rays()
    .with_contact_reports()
    .with_contact_forces()
    .with_pair_filter()
    .with_snapshots()
    .with_models()
    .with_constraints()
    .with_wide_ranges()
    .with_joint_friction()
    .with_joint_armature()
    .with_mimic()
    .with_self_collision();

impl BackendFactory for AdapterFactory {
    fn name(&self) -> &str {
        "adapter"
    }

    fn contract_version(&self) -> ContractVersion {
        ContractVersion::V0_1
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::NONE
            .with_rigid_bodies()
            .with_contacts()
            .with_static_scene_geometry()
            .with_kinematic_foreign_bodies()
            .with_accelerations()
            .with_deterministic()
            .with_articulations()
    }

    fn ext_offered(&self) -> Extensions {
        OFFERED
    }

    fn create_solver(&self, world: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        let engine = ReferenceFactory::default().create_solver(world)?;
        Ok(Box::new(Adapter {
            bodies: BodyTable::new().with_accelerations(engine.step_seconds()),
            scene: SceneTable::new(engine.step_seconds()),
            handles: HashMap::new(),
            models: HashMap::new(),
            guard: SnapshotGuard::new(),
            engine,
        }))
    }
}

struct Adapter {
    engine: Box<dyn Solver>,
    /// Holds the engine's handles.
    bodies: BodyTable<BodyHandle>,
    scene: SceneTable<SceneId>,
    /// Ours, by the engine's.
    handles: HashMap<BodyHandle, BodyHandle>,
    models: HashMap<ModelHandle, (ModelDesc, Vec<BodyHandle>)>,
    guard: SnapshotGuard,
}

impl Adapter {
    fn ours(&self, body: BodyRef) -> BodyRef {
        match body {
            BodyRef::Own(handle) => self.handles[&handle].into(),
            other => other,
        }
    }

    fn place_links(&mut self, model: ModelHandle, state: &ModelState) -> Result<(), BackendError> {
        let (desc, links) = &self.models[&model];
        let mut state = state.clone();
        if desc.base == Base::Fixed {
            (state.linear_velocity, state.angular_velocity) = (DVec3::ZERO, DVec3::ZERO);
        }
        let mut states = Vec::new();
        desc.model.link_states(&state, &mut states)?;
        for (&link, state) in links.iter().zip(&states) {
            self.bodies.set_link_state(link, state)?;
        }
        Ok(())
    }

    fn model(&self, model: ModelHandle) -> Result<&Model, BackendError> {
        let (desc, _) = self.models.get(&model).ok_or_else(unknown_model)?;
        Ok(&desc.model)
    }
}

fn unknown_model() -> BackendError {
    BackendError::new("no model has this handle")
}

/// The update that the engine is about to be sent.
struct Pending(SceneUpdate);

impl SceneEngine for Pending {
    type Body = SceneId;

    fn add_scene_body(&mut self, body: &SceneBody, _: &mut SceneReport) -> Result<SceneId, BackendError> {
        self.0.added.push(body.clone());
        Ok(body.id)
    }

    fn remove_scene_body(&mut self, _: SceneId, body: SceneId) -> Result<(), BackendError> {
        self.0.removed.push(body);
        Ok(())
    }
}

impl Solver for Adapter {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        let handle = self.bodies.add(desc, |_| self.engine.add_body(desc))?;
        self.handles.insert(*self.bodies.get(handle)?, handle);
        self.guard.invalidate();
        Ok(handle)
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        let body = self.bodies.remove(handle)?;
        self.handles.remove(&body);
        self.guard.invalidate();
        self.engine.remove_body(body)
    }

    fn step_seconds(&self) -> f64 {
        self.engine.step_seconds()
    }

    fn step(&mut self, step: &StepInfo) -> Result<(), BackendError> {
        // The engine interpolates by itself.
        assert!(self.scene.step(step).all(|(motion, _)| !motion.is_idle()));
        self.engine.step(step)?;
        self.bodies.record_step(|body| self.engine.body_state(*body).unwrap());
        Ok(())
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        self.bodies.state(handle)
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Result<SceneReport, BackendError> {
        let mut pending = Pending(SceneUpdate::new(update.sim_time));
        pending.0.kinematic_poses.clone_from(&update.kinematic_poses);
        let skipped = self.scene.update(&mut pending, update)?.skipped;
        let mut report = self.engine.update_scene(&pending.0)?;
        report.skipped.extend(skipped);
        Ok(report)
    }

    fn ext_body_inputs(&mut self) -> Option<&mut dyn BodyInputs> {
        Some(self)
    }

    fn ext_rays(&mut self) -> Option<&mut dyn Rays> {
        Some(self)
    }

    fn ext_contact_reports(&mut self) -> Option<&mut dyn ContactReports> {
        Some(self)
    }

    fn ext_pair_filter(&mut self) -> Option<&mut dyn PairFilter> {
        Some(self)
    }

    fn ext_snapshots(&mut self) -> Option<&mut dyn Snapshots> {
        Some(self)
    }

    fn ext_models(&mut self) -> Option<&mut dyn Models> {
        Some(self)
    }

    fn ext_constraints(&mut self) -> Option<&mut dyn Constraints> {
        Some(self)
    }
}

impl BodyInputs for Adapter {
    fn set_wrench(&mut self, body: BodyHandle, wrench: Wrench) -> Result<(), BackendError> {
        let body = *self.bodies.set_wrench(body, wrench)?;
        let Wrench { force, torque } = wrench;
        self.engine.ext_body_inputs().unwrap().set_wrench(body, Wrench { force, torque })
    }

    fn set_body_state(&mut self, body: BodyHandle, state: &BodyState) -> Result<(), BackendError> {
        let body = *self.bodies.set_state(body, state)?;
        self.engine.ext_body_inputs().unwrap().set_body_state(body, state)
    }
}

impl Rays for Adapter {
    fn cast_rays(
        &mut self,
        rays: &[Ray],
        ignore: &[BodyHandle],
        hits: &mut [Option<RayHit>],
    ) -> Result<(), BackendError> {
        validate_rays(rays, hits)?;
        let rays: Vec<_> = rays.iter().map(|it| Ray::new(it.origin, it.direction, it.max_distance)).collect();
        let ignore: Vec<_> = ignore.iter().filter_map(|&it| self.bodies.get(it).ok().copied()).collect();
        self.engine.ext_rays().unwrap().cast_rays(&rays, &ignore, hits)?;
        for hit in hits.iter_mut().flatten() {
            *hit = RayHit::new(self.ours(hit.body), hit.distance, hit.normal);
        }
        Ok(())
    }
}

impl ContactReports for Adapter {
    fn contacts(&mut self, out: &mut Vec<Contact>) -> Result<(), BackendError> {
        self.engine.ext_contact_reports().unwrap().contacts(out)?;
        for it in out {
            *it = Contact::new(self.handles[&it.body], self.ours(it.other), it.point, it.normal)
                .with_force(it.force);
        }
        Ok(())
    }
}

impl PairFilter for Adapter {
    fn set_pair_collides(&mut self, body: BodyHandle, other: BodyRef, collides: bool) -> Result<(), BackendError> {
        validate_pair(body, other)?;
        let other = match other {
            BodyRef::Own(handle) => BodyRef::Own(*self.bodies.get(handle)?),
            BodyRef::Scene(id) => BodyRef::Scene(*self.scene.get(id)?),
            _ => return Err(BackendError::new("an unknown kind of body")),
        };
        let body = *self.bodies.get(body)?;
        self.engine.ext_pair_filter().unwrap().set_pair_collides(body, other, collides)
    }
}

impl Snapshots for Adapter {
    fn save(&mut self) -> Result<Snapshot, BackendError> {
        let engine = self.engine.ext_snapshots().unwrap().save()?;
        Ok(self.guard.seal((engine, self.bodies.clone())))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), BackendError> {
        let (engine, bodies) = self.guard.open::<(Snapshot, BodyTable<BodyHandle>)>(snapshot)?;
        self.engine.ext_snapshots().unwrap().restore(engine)?;
        self.bodies.restore(bodies);
        Ok(())
    }
}

fn convert_model(model: &Model) -> Model {
    let link = |it: &Link| {
        Link::new(&it.name, it.mass, it.inertia).with_shapes(it.shapes.clone()).with_material(it.material)
    };
    let mut converted = Model::new(&model.name, link(&model.links[0]));
    for (it, child) in model.joints.iter().zip(&model.links[1..]) {
        let joint = Joint::new(&it.name, it.kind, it.parent, it.axis)
            .with_origin(it.origin)
            .with_range(it.range)
            .with_max_effort(it.max_effort)
            .with_damping(it.damping)
            .with_friction(it.friction)
            .with_armature(it.armature)
            .with_mimic(it.mimic.map(|it| Mimic::new(it.leader, it.multiplier, it.offset)));
        converted = converted.with_child(joint, link(child));
    }
    let frames: Vec<_> = model.frames.iter().map(|it| Frame::new(&it.name, it.link, it.pose)).collect();
    converted.with_frames(frames).with_self_collision(model.self_collision)
}

fn convert_state(state: &ModelState) -> ModelState {
    ModelState::default()
        .with_pose(state.pose)
        .with_linear_velocity(state.linear_velocity)
        .with_angular_velocity(state.angular_velocity)
        .with_positions(state.positions.clone())
        .with_velocities(state.velocities.clone())
}

impl Models for Adapter {
    fn add_model(&mut self, desc: &ModelDesc) -> Result<AddedModel, BackendError> {
        desc.validate()?;
        assert!(OFFERED.contains(desc.model.needed_extensions()));
        let desc = ModelDesc::new(convert_model(&desc.model), desc.base)
            .with_state(convert_state(&desc.state))
            .with_settings(desc.settings.clone());
        let AddedModel { handle, mut links, .. } = self.engine.ext_models().unwrap().add_model(&desc)?;
        for link in &mut links {
            let ours = self.bodies.add_link(|_| Ok(*link))?;
            self.handles.insert(*link, ours);
            *link = ours;
        }
        self.models.insert(handle, (desc.clone(), links.clone()));
        self.place_links(handle, &desc.state)?;
        Ok(AddedModel::new(ModelHandle(handle.0), links))
    }

    fn remove_model(&mut self, model: ModelHandle) -> Result<(), BackendError> {
        let (_, links) = self.models.remove(&model).ok_or_else(unknown_model)?;
        for link in links {
            self.handles.remove(&self.bodies.remove_link(link)?);
        }
        self.engine.ext_models().unwrap().remove_model(model)
    }

    fn set_drives(&mut self, model: ModelHandle, drives: &[Drive]) -> Result<(), BackendError> {
        validate_drives(drives, self.model(model)?.joints.len())?;
        let convert = |it: &Drive| {
            Drive::to_position(it.position, it.stiffness, it.damping)
                .with_velocity(it.velocity)
                .with_effort(it.effort)
        };
        let drives: Vec<_> = drives.iter().map(convert).collect();
        self.engine.ext_models().unwrap().set_drives(model, &drives)
    }

    fn set_model_state(&mut self, model: ModelHandle, state: &ModelState) -> Result<(), BackendError> {
        state.validate_for(self.model(model)?)?;
        self.engine.ext_models().unwrap().set_model_state(model, &convert_state(state))?;
        self.place_links(model, state)
    }

    fn joint_states(&mut self, model: ModelHandle, out: &mut [JointState]) -> bool {
        let is_written = self.engine.ext_models().unwrap().joint_states(model, out);
        for it in out {
            *it = JointState::new(it.position, it.velocity).with_effort(it.effort);
        }
        is_written
    }
}

impl Constraints for Adapter {
    fn add_constraint(&mut self, desc: &ConstraintDesc) -> Result<ConstraintHandle, BackendError> {
        desc.validate()?;
        let (ConstraintKind::Weld | ConstraintKind::Ball | ConstraintKind::Hinge) = desc.kind else {
            return Err(BackendError::new("an unknown kind of constraint"));
        };
        let body = *self.bodies.get(desc.body)?;
        let other = desc.other.map(|it| self.bodies.get(it).copied()).transpose()?;
        let desc = ConstraintDesc::new(desc.kind, body, desc.frame, other, desc.other_frame)
            .with_collide(desc.collide);
        self.engine.ext_constraints().unwrap().add_constraint(&desc)
    }

    fn remove_constraint(&mut self, constraint: ConstraintHandle) -> Result<(), BackendError> {
        self.engine.ext_constraints().unwrap().remove_constraint(ConstraintHandle(constraint.0))
    }
}

/// The help for adapters that the backend above has no use for.
#[test]
fn the_other_help_for_adapters_keeps_its_meaning() -> Result<(), BackendError> {
    let mut bodies = BodyTable::new();
    let ball = BodyDesc::new(ComponentId(1), Transform::IDENTITY, [Shape::sphere(0.1)]);
    let handle = bodies.add(&ball, |_| Ok("ball"))?;
    let wrench = Wrench::from_force_at(DVec3::Y, DVec3::X) + Wrench::ZERO.with_torque(DVec3::X);
    bodies.set_wrench(handle, wrench)?;
    assert_eq!(bodies.stepped(handle), None);
    bodies.mark_stepped();
    assert_eq!((bodies.stepped(handle), bodies.len(), bodies.is_empty()), (Some(&"ball"), 1, false));
    assert!(bodies.wrenches().eq([(&"ball", wrench)]) && bodies.iter().eq([(handle, &"ball")]));
    assert_eq!(wrench.torque_about(DVec3::X), DVec3::X);

    let drive = Drive::to_velocity(1.0, 2.0).with_effort(4.0);
    assert_eq!((drive.fold_effort().velocity, drive.effort_at(0.0, 0.0)), (3.0, 6.0));
    assert_eq!(TurnCounter::new(3.0).update(-3.0, 0.0), std::f64::consts::TAU - 3.0);

    let corner = Solid::from_hull(&ConvexHull::new(&[DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z])?);
    assert!((corner.volume() - 1.0 / 6.0).abs() < 1e-9);
    let inertia = Inertia::from_solids(&[corner], 1.0)?;
    assert!(inertia.center_of_mass.abs_diff_eq(DVec3::splat(0.25), 1e-9));
    let cylinder = Solid::from_shape(&Shape::cylinder(1.0, 0.5))?.volume();
    let prism = Solid::from_shape(&cylinder_prism(1.0, 0.5, Pose::IDENTITY))?.volume();
    assert!((0.99 * cylinder..cylinder).contains(&prism));

    let guard = SnapshotGuard::new();
    assert_eq!(guard.open::<u8>(&Snapshot::new(1_u8)), Err(SnapshotError::OtherSolver));
    let forces = Extensions::from_name("contact_forces").unwrap();
    assert!(forces.validate().is_err() && forces.with_prerequisites().contact_reports);
    Ok(())
}
