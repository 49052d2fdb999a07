//! FACTORY rules: what the factory says of itself, and that its solvers share nothing.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use ubot_physics_api::{BodyState, DVec3, STEP_SECONDS_SETTING, WorldDesc, validate_backend_name};

use super::Check;
use super::neighbours::{joined, refusal_fails};
use crate::contract::{Because, Failure, Outcome, THIS_RULE};
use crate::lab::assortment::{add_distant_scenery, every_shape};
use crate::lab::props::{self, Place, SPOT};
use crate::lab::{Body, Lab};
use crate::subject::Subject;

const SHARED_STATE: &str = "Solvers seem to share state, through a global or through the factory.";

/// Once the solvers that come and go have stepped for this long, only every fiftieth steps.
const STEPPING_TIME: Duration = Duration::from_secs(2);

pub(super) fn list(checks: &mut Vec<Check>) {
    checks.extend([
        name_is_legal(),
        answers_never_change(),
        creates_a_solver(),
        unusual_worlds(),
        sixteen_solvers(),
        solvers_come_and_go(),
    ]);
    checks.extend(scenes_are_separate());
    checks.push(solvers_on_threads());
}

fn name_is_legal() -> Check {
    let scene = "The factory is asked for its name.";
    Check::new("FACTORY-1", "factory::name_is_legal", scene, |subject| {
        let name = subject.factory().name().to_owned();
        validate_backend_name(&name).map_err(|error| {
            let expected = "1 to 64 characters, no control character, no space at either end";
            Failure::new(THIS_RULE, "", expected, error.to_string()).into()
        })
    })
}

fn answers_never_change() -> Check {
    let scene = "The factory is asked for its name, version and capabilities again and again: \
                 before, during and after the lives of 16 solvers, and from another thread.";
    let name = "factory::answers_never_change";
    Check::new("FACTORY-2", name, scene, |subject| {
        let factory = subject.factory();
        let ask = || {
            let flags: Vec<_> = factory.capabilities().declared().collect();
            let (name, version) = (factory.name(), factory.contract_version());
            format!(
                "{name:?}, version {version}, declaring [{}]",
                flags.join(", ")
            )
        };
        let first = ask();
        let expect_the_same = |answer: String, event: &str| -> Outcome {
            let cause = format!("The factory's answers change {event}.");
            match answer == first {
                true => Ok(()),
                false => Err(Failure::new(THIS_RULE, "", &first, answer).into()).measured(cause),
            }
        };
        let after = |event: &str| expect_the_same(ask(), event);
        (0..100).try_for_each(|_| after("from one call to the next"))?;
        // The answers have to stay the same even if the factory refuses this world.
        let mut alive = Vec::new();
        for count in 1..=16 {
            let Ok(mut lab) = Lab::try_world(subject, subject.world.clone())? else {
                break;
            };
            after(&format!("when solver {count} is made"))?;
            if alive.is_empty() {
                if let Ok(desc) = lab.test_body(SPOT) {
                    let _taken = lab.offer(desc)?;
                }
                after("when a body is added")?;
                lab.step()?;
                after("with the first step of a solver")?;
            }
            alive.push(lab);
        }
        drop(alive);
        after("when the solvers are dropped")?;
        // Whether these calls succeed is for other checks to judge.
        if let Ok(mut lab) =
            Lab::try_world(subject, subject.world.clone().with_gravity(DVec3::ZERO))?
        {
            let _sent = add_distant_scenery(&mut lab);
            after("with a scene, or a world without gravity")?;
            let shapes = every_shape().map(|(_, shapes)| shapes).into_iter().cycle();
            for (lane, shapes) in shapes.take(140).chain([[].into()]).enumerate() {
                let _offered = lab.offer(props::body(shapes).at(lab.lane(lane)));
            }
            let _stepped = lab.step();
            after("with many bodies of every kind, or a refusal")?;
        }
        let long_step = subject
            .world
            .clone()
            .with_setting(STEP_SECONDS_SETTING, 100);
        drop(Lab::try_world(subject, long_step)?);
        after("when a step of 100 s is requested")?;
        let elsewhere = thread::scope(|scope| joined(scope.spawn(ask)));
        expect_the_same(elsewhere, "with the thread that asks")
    })
}

fn creates_a_solver() -> Check {
    let scene = "The factory is asked for a solver for an ordinary world.";
    Check::new("FACTORY-3", "factory::creates_a_solver", scene, |subject| {
        Lab::in_world(subject, subject.world.clone()).map(drop)
    })
    .foundation()
}

fn unusual_worlds() -> Check {
    let scene = "The factory is asked for solvers for unusual worlds. It may refuse them with a \
                 reason, but has to ignore settings that it does not know.";
    let name = "factory::unusual_worlds_get_an_answer";
    Check::new("FACTORY-3", name, scene, |subject| {
        let world = || subject.world.clone();
        drop(Lab::in_world(subject, world())?);
        for unusual in [
            world().with_gravity(DVec3::ZERO),
            world().with_gravity(DVec3::new(30.0, -40.0, 250.0)),
            world().with_gravity(DVec3::Z * 9.8),
            world().with_gravity(DVec3::X * 9.8),
            world().with_name("Größe <世界> \"7\" %s\n".repeat(40)),
            world().with_name(""),
            world().with_gravity(DVec3::NEG_Z * 1e-9),
        ] {
            if let Ok(mut lab) = Lab::try_world(subject, unusual)? {
                lab.step()?;
            }
        }
        let many = (0..100).map(|index| (format!("other.key_{index}"), "1".repeat(index * 9)));
        let odd = [("some.other.backend's key".to_owned(), "ünknown".to_owned())];
        for settings in [Vec::from(odd), Vec::from_iter(many)] {
            let (mut foreign, count) = (world(), settings.len());
            for (key, value) in settings {
                foreign.settings.set(key, value);
            }
            Lab::try_world(subject, foreign)?.map_err(|error| {
                let expected = "a solver, as without the unknown setting";
                Failure::new(THIS_RULE, "", expected, format!("the error \"{error}\"")).because(
                    format!(
                        "A world with settings that the backend does not know ({count}) is refused."
                    ),
                )
            })?;
        }
        Ok(())
    })
}

/// One of several flights that differ in all that solvers might wrongly share.
struct Flight {
    lab: Lab,
    body: Body,
}

impl Flight {
    /// `usual` is the world of a free flight. A probe's gravity is left as it is.
    fn start(subject: &Subject, usual: &WorldDesc, index: usize) -> Outcome<Self> {
        // A name need not be unique.
        let mut world = usual.clone().with_name(format!("world {}", index % 12));
        if subject.factory().capabilities().rigid_bodies {
            world.gravity *= 1.0 + 0.05 * index as f64;
        }
        let mut lab = match index % 3 {
            1 => Lab::asking_for(subject, world, 0.01)?,
            _ => Lab::in_world(subject, world)?,
        };
        lab.note(format!("This is solver {}.", index + 1));
        let body = lab.throw_test_body(lab.lane(index))?;
        Ok(Self { lab, body })
    }

    fn world(subject: &Subject) -> Outcome<WorldDesc> {
        Ok(Lab::for_flight(subject)?.world)
    }

    fn finish_alone(mut self, steps: u64) -> Outcome<BodyState> {
        self.lab.fly(steps)?;
        self.lab.control_state(self.body)
    }
}

fn sixteen_solvers() -> Check {
    let scene = "Sixteen solvers with a body each, some of whose worlds share a name, take turns to step, and half of them are replaced \
                 on the way. Each flight is compared with the same one in a solver that is alone.";
    let name = "factory::sixteen_solvers_are_independent";
    Check::new("FACTORY-4", name, scene, |subject| {
        let world = Flight::world(subject)?;
        let mut flights = Vec::new();
        let alone = (0..16).map(|index| Flight::start(subject, &world, index)?.finish_alone(6));
        for (index, twin) in alone.collect::<Outcome<Vec<_>>>()?.into_iter().enumerate() {
            let expected = format!("solver {} of 16 works beside the others", index + 1);
            let flight = refusal_fails(Flight::start(subject, &world, index), expected).because(
                match index {
                    ..12 => "The number of live solvers seems to be limited.",
                    _ => "Two live worlds cannot have one name, or their number is limited.",
                },
            )?;
            flights.push((index, flight, twin));
        }
        let mut successors = Vec::new();
        for step in 0..6 {
            if step == 3 {
                flights.retain(|(index, ..)| matches!(index % 4, 1 | 2));
                for index in 0..8 {
                    let expected = "a new solver works after others were dropped".to_owned();
                    let flight = Flight::start(subject, &world, index)
                        .and_then(|mut it| it.lab.fly(1).map(|()| it));
                    successors.push(refusal_fails(flight, expected).because(SHARED_STATE)?);
                }
            }
            for (_, flight, _) in &mut flights {
                flight.lab.fly(1)?;
            }
        }
        for (_, Flight { lab, body }, twin) in &mut flights {
            let step = lab.solver.unchecked().step_seconds();
            let expected = format!("its step is still {} s", lab.step);
            lab.require(step == lab.step, expected, format!("{step} s"))
                .because(SHARED_STATE)?;
            lab.expect_like(*body, twin).because(SHARED_STATE)?;
        }
        Ok(())
    })
}

fn solvers_come_and_go() -> Check {
    let scene = "1,100 solvers are made and dropped one after another, each with bodies and scene bodies \
                 of several kinds in it.";
    let name = "factory::solvers_come_and_go_without_end";
    Check::new("FACTORY-4", name, scene, |subject| {
        let world = Flight::world(subject)?;
        let start = |count: usize| {
            let mut flight = Flight::start(subject, &world, 0)?;
            let lab = &mut flight.lab;
            if lab.probe.is_none() {
                // A hull or a compound, which an engine may cook and keep.
                let (_, shapes) = every_shape()[3 + count % 2].clone();
                lab.add(props::body(shapes).at(lab.lane(1)))?;
            }
            add_distant_scenery(lab)?;
            Outcome::Ok(flight)
        };
        let first = start(1)?;
        let notes = first.lab.reported().len();
        let first = first.finish_alone(2)?;
        let mut stepping = Duration::ZERO;
        for count in 2..=1100 {
            let expected = format!("solver number {count} works as the first did");
            let leaked = "A dropped solver does not release its resources in the engine, such as \
                          the slots of its bodies, hulls or meshes, or what its first step took.";
            let Flight { mut lab, body } = refusal_fails(start(count), expected.clone())
                .blaming_only_this_rule()
                .measured(leaked)?;
            let observed = "it skips or approximates more of the same scene";
            lab.require(lab.reported().len() <= notes, expected, observed)
                .measured(leaked)?;
            // Engines that compile a model at their first step would take too long for all.
            if count % 50 == 0 || stepping < STEPPING_TIME {
                let started = Instant::now();
                lab.note(format!("This is solver {count}."));
                lab.fly(2).blaming_only_this_rule().measured(leaked)?;
                lab.expect_like(body, &first).because(SHARED_STATE)?;
                stepping += started.elapsed();
            }
        }
        Ok(())
    })
}

fn scenes_are_separate() -> [Check; 2] {
    let scene = "A body rests on a {kind} floor in one solver. In a second solver, where the same \
                 id is a lower floor, a body lands from the same place. Then that one is dropped.";
    let name = "factory::scenes_are_separate";
    Check::for_each_kind("FACTORY-4", name, scene, |subject, kind| {
        let mut first = Lab::for_contact(subject)?;
        first.add_scene(props::floor(kind));
        let resting = first.land_test_body().blaming("SCENE-1")?;

        let mut second = Lab::for_contact(subject)?;
        second.add_scene(props::floor_at(kind, SPOT - DVec3::Z * 0.4));
        let falling = second.land_test_body_on(SPOT)?;
        second.run_for(second.fall_time(0.5))?;
        second
            .expect_resting_on(falling, SPOT.z - 0.4)
            .because(SHARED_STATE)?;
        drop(second);

        first.run_for(first.fall_time(0.5))?;
        first
            .expect_resting_on(resting, SPOT.z)
            .because(SHARED_STATE)
    })
}

fn solvers_on_threads() -> Check {
    const THREADS: usize = 4;
    let scene = "Four threads make, step and drop solvers at the same time. Each flight is \
                 compared with the same one in a solver that is alone.";
    let name = "factory::solvers_run_on_several_threads";
    Check::new("FACTORY-5", name, scene, |subject| {
        let world = Flight::world(subject)?;
        let alone =
            (0..THREADS).map(|index| Flight::start(subject, &world, index)?.finish_alone(12));
        let twins = alone.collect::<Outcome<Vec<_>>>()?;
        let ready = AtomicUsize::new(0);
        let fly = |index: usize| -> Outcome {
            for round in 1..=5 {
                let Flight { mut lab, body } = Flight::start(subject, &world, index)?;
                meet(&ready, round * THREADS);
                for _ in 0..12 {
                    lab.fly(1)?;
                    thread::yield_now();
                }
                lab.expect_like(body, &twins[index]).because(SHARED_STATE)?;
            }
            Ok(())
        };
        let outcome = thread::scope(|scope| {
            let threads: Vec<_> = (0..THREADS)
                .map(|it| scope.spawn(move || fly(it)))
                .collect();
            let outcomes: Vec<_> = threads.into_iter().map(joined).collect();
            outcomes.into_iter().collect::<Outcome>()
        });
        refusal_fails(outcome, "a solver on each thread".to_owned()).blaming_only_this_rule()
    })
    .beyond_the_must_rules()
}

/// A barrier with a time-out, because a thread that has failed never arrives.
fn meet(arrived: &AtomicUsize, wanted: usize) {
    let deadline = Instant::now() + Duration::from_millis(200);
    arrived.fetch_add(1, Ordering::SeqCst);
    while arrived.load(Ordering::SeqCst) < wanted && Instant::now() < deadline {
        thread::yield_now();
    }
}
