//! Random edits, made to the host and to a naive model. After each frame, every solver's scene,
//! rebuilt from the updates that it got, must be the one that the model finds by rescanning.

mod naive;

use std::collections::{BTreeMap, HashMap};

use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};
use ubot_physics_api::*;
use ubot_physics_host::*;

use crate::rig::*;
use naive::{Naive, Part, Seen};

#[derive(Clone, Debug)]
enum Edit {
    Add { actor: usize, mobility: Mobility },
    Destroy,
    Place { metres: i8, scale: f64 },
    Attach(Index),
    Detach,
    SetMobility(Mobility),
    SetRadius(f64),
    SetFriction(f64),
    SetCollides(bool),
    Tag(bool),
    TagActor(usize, bool),
    Bind(usize),
    Unbind,
    RegisterAnew(usize),
    Frame,
}

fn edit() -> impl Strategy<Value = Edit> {
    let mobility = || select(vec![Mobility::Static, Mobility::Movable, Mobility::Movable]);
    let seldom = || prop::bool::weighted(0.3);
    prop_oneof![
        5 => (0..2_usize, mobility()).prop_map(|(actor, mobility)| Edit::Add { actor, mobility }),
        2 => Just(Edit::Destroy),
        4 => (-3..3_i8, select(vec![1.0, 1.0, 2.0])).prop_map(|(metres, scale)| Edit::Place { metres, scale }),
        5 => any::<Index>().prop_map(Edit::Attach),
        1 => Just(Edit::Detach),
        2 => mobility().prop_map(Edit::SetMobility),
        2 => select(vec![0.0, 25.0, 50.0]).prop_map(Edit::SetRadius),
        1 => select(vec![0.5, 1.0]).prop_map(Edit::SetFriction),
        1 => seldom().prop_map(|off| Edit::SetCollides(!off)),
        1 => seldom().prop_map(Edit::Tag),
        1 => (0..2_usize, seldom()).prop_map(|(actor, on)| Edit::TagActor(actor, on)),
        6 => (0..4_usize).prop_map(Edit::Bind),
        3 => Just(Edit::Unbind),
        1 => (0..4_usize).prop_map(Edit::RegisterAnew),
        8 => Just(Edit::Frame),
    ]
}

struct Run {
    rig: Rig,
    actors: [ActorId; 2],
    model: Naive,
    time: f64,
    /// Whether each backend had a body in the last frame, and so steps in this one.
    running: [bool; 4],
    scenes: [HashMap<SceneId, (ComponentId, Seen)>; 4],
    /// What each id has ever named, with the place left out for a kinematic body.
    exports: HashMap<SceneId, (ComponentId, Seen)>,
}

impl Run {
    fn new() -> Self {
        let mut rig = Rig::new();
        Self {
            actors: [rig.actor, rig.world.add_actor("second")],
            rig,
            model: Naive::default(),
            time: 0.0,
            running: [false; 4],
            scenes: Default::default(),
            exports: HashMap::new(),
        }
    }

    fn apply(&mut self, edit: Edit, target: Index) {
        match edit {
            Edit::Add { actor, mobility } => {
                let mut desc = movable("part").with_linear_velocity(DVec3::X);
                desc.mobility = mobility;
                let id = self
                    .rig
                    .world
                    .add_component(self.actors[actor], desc)
                    .unwrap();
                let part = Part {
                    actor,
                    parent: None,
                    x_cm: 0.0,
                    scale: 1.0,
                    mobility,
                    radius_cm: 50.0,
                    friction: 0.5,
                    collides: true,
                    tagged: false,
                    bound: None,
                };
                self.model.parts.insert(id, part);
            }
            Edit::TagActor(actor, on) => {
                self.rig
                    .world
                    .set_actor_tag(self.actors[actor], NO_SCENE_TAG, on)
                    .unwrap();
                self.model.tagged_actors[actor] = on;
            }
            Edit::RegisterAnew(backend) => self.register_anew(backend),
            Edit::Frame => self.frame(),
            _ if self.model.parts.is_empty() => {}
            _ => self.apply_to_part(edit, target),
        }
    }

    /// The host must refuse exactly the edits that leave the model in a forbidden state.
    fn apply_to_part(&mut self, edit: Edit, target: Index) {
        let ids: Vec<_> = self.model.parts.keys().copied().collect();
        let id = *target.get(&ids);
        if matches!(edit, Edit::Destroy | Edit::Unbind) && self.model.parts[&id].bound.is_some() {
            self.settle();
        }
        let (world, model) = (&mut self.rig.world, &mut self.model);
        let (before, was) = (model.parts.clone(), model.parts[&id].clone());
        let mut allowed = true;
        let result = match edit {
            Edit::Destroy => {
                model.parts.remove(&id);
                for part in model.parts.values_mut() {
                    part.parent.take_if(|parent| *parent == id);
                }
                world.destroy_component(id)
            }
            Edit::Place { metres, scale } => {
                model.place(id, 100.0 * f64::from(metres), scale);
                world.set_transform(
                    id,
                    at(metres.into(), 0.0, 0.0).with_scale(DVec3::splat(scale)),
                )
            }
            Edit::Attach(parent) => {
                let parent = *parent.get(&ids);
                allowed = !model.self_and_above(parent).contains(&id);
                model.part(id).parent = Some(parent);
                world.attach(id, parent)
            }
            Edit::Detach => {
                model.part(id).parent = None;
                world.detach(id)
            }
            Edit::SetMobility(mobility) => {
                allowed = was.bound.is_none() || mobility == Mobility::Movable;
                model.part(id).mobility = mobility;
                world.set_mobility(id, mobility)
            }
            Edit::SetRadius(radius_cm) => {
                model.part(id).radius_cm = radius_cm;
                let spheres =
                    Vec::from_iter((radius_cm > 0.0).then(|| SphereCollider::new(radius_cm)));
                world.set_collision(id, CollisionSetup::new().with_spheres(spheres))
            }
            Edit::SetFriction(friction) => {
                model.part(id).friction = friction;
                world.set_material(id, Material::new(friction, 0.0))
            }
            Edit::SetCollides(on) => {
                model.part(id).collides = on;
                world.set_physics_collision(id, on)
            }
            Edit::Tag(on) => {
                model.part(id).tagged = on;
                world.set_tag(id, NO_SCENE_TAG, on)
            }
            Edit::Bind(backend) => {
                allowed = was.bound.is_none() && was.mobility == Mobility::Movable;
                model.part(id).bound = Some((backend, was.x_cm));
                world.bind(BACKENDS[backend].0, [id]).map(drop)
            }
            _ => {
                model.part(id).bound = None;
                let binding = world.component(id).unwrap().binding();
                binding.map_or(Ok(()), |binding| world.unbind(binding))
            }
        };
        allowed &= !model.has_static_below_movable();
        assert_eq!(result.is_ok(), allowed, "{result:?}");
        if !allowed {
            model.parts = before;
        }
    }

    /// Puts moved bodies back before one is unbound, since the contract leaves open when the
    /// bound components below an unbound one return.
    fn settle(&mut self) {
        let is_moved = |part: &Part| part.bound.is_some_and(|bound| bound.1 != part.x_cm);
        if self.model.parts.values().any(is_moved) {
            self.frame();
        }
    }

    fn register_anew(&mut self, backend: usize) {
        self.settle();
        let (name, wants) = BACKENDS[backend];
        self.rig.registry.unregister_package(name).unwrap();
        self.rig.register(name, wants, 1.0);
        self.rig.world.release_unregistered().unwrap();
        for part in self.model.parts.values_mut() {
            part.bound.take_if(|bound| bound.0 == backend);
        }
        self.running[backend] = false;
        self.scenes[backend].clear();
    }

    fn frame(&mut self) {
        self.time += 1.0;
        self.rig.frame(self.time);
        self.model.write_back();
        let updates = std::mem::take(&mut self.rig.tape().updates);
        for (backend, &(name, _)) in BACKENDS[..4].iter().enumerate() {
            let own: Vec<_> = updates.iter().filter(|(to, _)| *to == name).collect();
            assert!(own.len() <= usize::from(self.model.has_bodies(backend)));
            if self.model.has_bodies(backend) {
                self.check_scene(backend, own.first().map(|(_, update)| update));
            }
        }

        for (backend, x_cm) in self
            .model
            .parts
            .values_mut()
            .filter_map(|p| p.bound.as_mut())
        {
            *x_cm += if self.running[*backend] { 100.0 } else { 0.0 };
        }
        self.running = std::array::from_fn(|backend| self.model.has_bodies(backend));
        self.model.write_back();
        for (&id, part) in &self.model.parts {
            let transform = self.rig.world.component(id).unwrap().transform();
            assert_eq!(
                (transform.translation_cm.x, transform.scale.x),
                (part.x_cm, part.scale)
            );
        }
    }

    fn check_scene(&mut self, backend: usize, update: Option<&SceneUpdate>) {
        if let Some(update) = update {
            self.follow(backend, update);
        }
        let (name, wants) = BACKENDS[backend];
        let mut expected = self.model.scene(backend, wants);
        let candidates = expected.len();
        expected.retain(|_, seen| !seen.shapes.is_empty());
        let scene = &self.scenes[backend];
        assert_eq!(
            scene.values().cloned().collect::<BTreeMap<_, _>>(),
            expected
        );

        let kinematic = expected
            .values()
            .filter(|s| s.kind == SceneBodyKind::Kinematic)
            .count();
        assert_eq!(
            update.map_or(0, |update| update.kinematic_poses.len()),
            kinematic
        );
        let stats = self.rig.world.scene_stats(name).unwrap();
        assert_eq!(
            (
                stats.static_bodies,
                stats.kinematic_bodies,
                stats.shapes,
                stats.not_exported
            ),
            (
                scene.len() - kinematic,
                kinematic,
                expected.len(),
                candidates - expected.len()
            )
        );
    }

    fn follow(&mut self, backend: usize, update: &SceneUpdate) {
        assert_ne!(
            *update,
            SceneUpdate::new(self.time),
            "an update with nothing in it"
        );
        let scene = &mut self.scenes[backend];
        for id in &update.removed {
            assert!(scene.remove(id).is_some());
        }
        for body in &update.added {
            let is_static = body.kind == SceneBodyKind::Static;
            let seen = Seen {
                kind: body.kind,
                x_cm: if is_static {
                    100.0 * body.pose.position.x
                } else {
                    0.0
                },
                shapes: body.shapes.to_vec(),
                friction: body.material.friction,
            };
            let export = (body.component, seen);
            assert_eq!(
                *self.exports.entry(body.id).or_insert(export.clone()),
                export
            );
            assert!(!update.removed.contains(&body.id), "sent again for nothing");
            assert!(scene.insert(body.id, export).is_none());
        }
        for moved in &update.kinematic_poses {
            assert_eq!(moved.teleported, !self.running[backend]);
            scene.get_mut(&moved.id).unwrap().1.x_cm = 100.0 * moved.pose.position.x;
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn tracking_changes_equals_rescanning(
        edits in prop::collection::vec((edit(), any::<Index>()), 1..120),
    ) {
        let mut run = Run::new();
        for (edit, target) in edits {
            run.apply(edit, target);
        }
        run.frame();
    }
}
