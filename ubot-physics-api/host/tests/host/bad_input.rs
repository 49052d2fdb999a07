//! Bad input gets an error that names the cause, and changes nothing.

use ubot_physics_api::*;
use ubot_physics_host::*;

use crate::rig::*;

#[test]
fn each_bad_call_names_its_cause_and_changes_nothing() {
    let mut rig = Rig::new();
    let actor = rig.actor;
    let gone_actor = rig.world.add_actor("gone");
    let gone = rig
        .world
        .add_component(gone_actor, movable("gone"))
        .unwrap();
    rig.world.destroy_actor(gone_actor).unwrap();
    let arm = rig.add(movable("arm"));
    let hand = rig.add(
        movable("hand")
            .with_parent(arm)
            .with_transform(at(1e6, 0.0, 0.0)),
    );
    let floor = rig.add(fixed("floor"));
    let (ball, _) = rig.bound("ball", "a");
    rig.frame(0.0);
    rig.frame(0.0);
    let last_update = rig.tape().updates.pop();
    let snapshot = |world: &World| {
        let ids = world.actor_components(actor).unwrap();
        format!(
            "{:?}",
            ids.iter()
                .map(|&id| world.component(id))
                .collect::<Vec<_>>()
        )
    };
    let before = snapshot(&rig.world);

    let w = &mut rig.world;
    let not_finite = at(f64::NAN, 0.0, 0.0);
    let huge_hull = CollisionSetup::hull(vec![DVec3::X; limits::MAX_HULL_POINTS + 1]);
    assert_says(
        w.set_transform(arm, not_finite),
        "`arm`: the position must be finite",
    );
    assert_says(w.teleport(arm, at(2e9, 0.0, 0.0)), "within 1e9 m");
    assert_says(w.set_relative_transform(hand, not_finite), "finite");
    assert_says(
        w.set_pose(arm, Pose::new(DVec3::ZERO, DQuat::IDENTITY * 2.0)),
        "unit length",
    );
    let flings_the_hand = Transform::IDENTITY.with_scale(DVec3::splat(1e4));
    assert_says(
        w.set_transform(arm, flings_the_hand),
        "`hand`: the position must lie",
    );
    assert_says(
        w.add_component(actor, fixed("new").with_transform(not_finite)),
        "`new`",
    );
    assert_says(
        w.add_component(actor, fixed("new").with_collision(huge_hull.clone())),
        "100001",
    );
    assert_says(w.set_collision(floor, huge_hull), "4 to 100000 points");
    assert_says(w.set_material(floor, Material::new(-1.0, 0.0)), "friction");
    assert_says(
        w.set_velocity(arm, DVec3::NAN, DVec3::ZERO),
        "linear velocity",
    );
    assert_says(
        w.set_velocity(ball, DVec3::ZERO, DVec3::ZERO),
        "already bound",
    );

    assert_says(
        w.attach(arm, hand),
        "attaching `arm` to `hand` would make a cycle",
    );
    assert_says(w.attach(arm, arm), "cycle");
    assert_says(
        w.attach(floor, arm),
        "static `floor` cannot be attached to movable `arm`",
    );
    assert_says(w.set_mobility(hand, Mobility::Static), "static `hand`");
    assert_says(w.set_mobility(ball, Mobility::Static), "already bound");

    assert_says(
        w.bind("a", [BodySpec::new(arm).with_mass(0.0)]),
        "`arm`: mass",
    );
    assert_says(w.bind("bullet", [arm]), "no backend is named \"bullet\"");

    // `arm` has taken the slot of `gone`, and the made-up id differs from its id only in age.
    for stale in [
        gone,
        ComponentId(0),
        ComponentId(gone.0 + (1 << 32)),
        ComponentId(u64::MAX),
    ] {
        assert_says(w.set_transform(stale, Transform::IDENTITY), "stale");
        assert_says(w.attach(arm, stale), "stale");
        assert_says(w.bind("a", [arm, stale]), "stale");
        assert_says(w.destroy_component(stale), "stale");
        assert_says(
            w.add_component(actor, movable("new").with_parent(stale)),
            "stale",
        );
    }
    assert_says(w.add_component(gone_actor, movable("new")), "stale");
    assert_says(w.unbind(BindingId(77)), "stale");

    assert_eq!(snapshot(&rig.world), before);
    rig.frame(0.0);
    assert_eq!(rig.tape().updates.pop(), last_update);
}

#[test]
fn a_chain_of_attachments_is_refused_past_its_limit() {
    let mut rig = Rig::new();
    let root = rig.add(movable("root"));
    let mut tip = root;
    for _ in 0..MAX_ATTACHMENT_DEPTH {
        tip = rig.add(movable("link").with_parent(tip));
    }
    rig.world.set_transform(root, at(1.0, 0.0, 0.0)).unwrap();
    assert_eq!(rig.position(tip), DVec3::X);

    let one_more = movable("more").with_parent(tip);
    assert_says(rig.world.add_component(rig.actor, one_more), "over 1000");
    let above = rig.add(movable("above"));
    assert_says(rig.world.attach(root, above), "over 1000");
}

#[test]
fn gravity_must_be_finite() {
    assert_says(
        World::new(WorldDesc::default().with_gravity(DVec3::NAN)),
        "gravity",
    );
}
