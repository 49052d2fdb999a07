//! Flies a quadrotor with a 1 kHz controller under 60 Hz frames, scans a room with its lidar, feels
//! its landing, and rewinds. It checks each result, and exits with an error if one is wrong.
//!
//! ```text
//! cargo run -p ubot-physics-host --example drone -- [BACKEND_NAME | LIBRARY_PATH]
//! ```
//!
//! The backend needs `body_inputs`, `rays`, `contact_reports` and `snapshots`.

mod flight;
#[path = "../support/mod.rs"]
mod support;

use std::{env, f64::consts::TAU, process::ExitCode};

use ubot_physics_api::{ext::*, *};
use ubot_physics_host::*;

use flight::{GRAVITY, MASS, SIZE};
use support::{Result, check, exit_code, find_backend};

const FRAME_SECONDS: f64 = 1.0 / 60.0;
/// The room's walls are this far from the origin along X and Y, in metres.
const ROOM: [f64; 2] = [4.0, 3.0];
const WAYPOINT: DVec3 = DVec3::new(1.0, 0.5, 1.5);
/// In m/s.
const DESCENT_SPEED: f64 = 0.5;
const BEAMS: usize = 360;

struct Sim {
    world: World,
    backend: String,
    drone: ComponentId,
    lidar: ComponentId,
    floor: ComponentId,
}

/// How a descent ended.
#[derive(Debug, PartialEq)]
struct Landing {
    /// From the start of the descent until the rotors were cut.
    seconds: f64,
    pose: Pose,
}

fn main() -> ExitCode {
    exit_code(run(&env::args().nth(1).unwrap_or("reference".to_owned())))
}

fn run(name_or_path: &str) -> Result<()> {
    let mut sim = Sim::new(find_backend(name_or_path)?)?;
    sim.fly_to_waypoint()?;
    sim.scan()?;

    let hovering = sim.world.save()?;
    let first = sim.land()?;
    sim.world.restore(&hovering)?;
    check(
        "rewound: distance from the waypoint, m",
        sim.pose()?.position.distance(WAYPOINT),
        0.0,
        0.005,
    )?;
    let second = sim.land()?;

    let is_deterministic = sim
        .world
        .capabilities(&sim.backend)
        .is_some_and(|c| c.deterministic);
    if is_deterministic && first != second {
        return Err(
            format!("a deterministic backend landed as {first:?}, then as {second:?}").into(),
        );
    }
    check(
        "distance between the two landings, m",
        first.pose.position.distance(second.pose.position),
        0.0,
        0.001,
    )
}

impl Sim {
    fn new(backend: String) -> Result<Self> {
        let desc = WorldDesc::default()
            .with_gravity(-GRAVITY * DVec3::Z)
            .with_setting(STEP_SECONDS_SETTING, 0.001);
        let mut world = World::new(desc)?;
        let cuboid = |name: &str, mobility, center: DVec3, size: DVec3| {
            ComponentDesc::new(name, mobility)
                .with_transform(Pose::from_position(center))
                .with_collision(CollisionSetup::cuboid(100.0 * size))
        };

        let room = world.add_actor("room");
        let slab = |name, center| cuboid(name, Mobility::Static, center, DVec3::splat(10.0));
        let floor = world.add_component(room, slab("floor", -5.0 * DVec3::Z))?;
        for (axis, distance) in DVec3::AXES.into_iter().zip(ROOM) {
            for side in [-1.0, 1.0] {
                world.add_component(room, slab("wall", side * (distance + 5.0) * axis))?;
            }
        }

        let actor = world.add_actor("quadrotor");
        let airframe = cuboid("airframe", Mobility::Movable, 0.5 * SIZE.z * DVec3::Z, SIZE);
        let drone = world.add_component(actor, airframe)?;
        let lidar = ComponentDesc::new("lidar", Mobility::Movable)
            .with_parent(drone)
            .with_translation_cm(10.0 * DVec3::X);
        let lidar = world.add_component(actor, lidar)?;
        let body = BodySpec::new(drone)
            .with_mass(MASS)
            .with_inertia(flight::inertia());
        world.bind(&backend, [body])?;
        world.watch_touches(drone, true)?;
        world.advance_to(0.0)?;
        println!(
            "{backend} offers {}",
            world.extensions(&backend).unwrap_or_default()
        );
        Ok(Self {
            world,
            backend,
            drone,
            lidar,
            floor,
        })
    }

    fn fly_to_waypoint(&mut self) -> Result<()> {
        let drone = self.drone;
        let mut calls = 0;
        for _ in 0..300 {
            self.world.advance_to_with(self.next_frame(), |step| {
                calls += 1;
                let state = step.body_state(drone)?;
                step.set_wrench(drone, flight::track(&state, WAYPOINT, DVec3::ZERO))
            })?;
        }
        check("controller calls in 300 frames", calls.into(), 5000.0, 0.0)?;
        check(
            "hovering: distance from the waypoint, m",
            self.pose()?.position.distance(WAYPOINT),
            0.0,
            0.005,
        )
    }

    fn scan(&mut self) -> Result<()> {
        let lidar = self.world.component(self.lidar)?.pose();
        let beam = |number: usize| {
            let (sin, cos) = (TAU * number as f64 / BEAMS as f64).sin_cos();
            Ray::new(
                lidar.position,
                lidar.rotation * DVec3::new(cos, sin, 0.0),
                20.0,
            )
        };
        let rays: Vec<Ray> = (0..BEAMS).map(beam).collect();
        let mut hits = [None; BEAMS];
        self.world
            .cast_rays(&self.backend, &rays, &[self.drone], &mut hits)?;

        let mut worst = 0.0_f64;
        for hit in hits {
            let point = hit.ok_or("a lidar beam left the room")?.point.abs();
            worst = worst.max((point.x - ROOM[0]).max(point.y - ROOM[1]).abs());
        }
        check("lidar: farthest point from a wall, m", worst, 0.0, 0.001)
    }

    /// Descends, cuts the rotors in the step that feels the floor, and waits for the airframe to rest.
    fn land(&mut self) -> Result<Landing> {
        let drone = self.drone;
        let (mut seconds, mut has_landed) = (0.0, false);
        let mut touchdown = None;
        for _ in 0..240 {
            self.world.advance_to_with(self.next_frame(), |step| {
                if has_landed {
                    return Ok(());
                }
                seconds += step.step_seconds();
                has_landed = step
                    .contacts(drone)?
                    .iter()
                    .any(|c| c.force != Some(DVec3::ZERO));
                let velocity = -DESCENT_SPEED * DVec3::Z;
                let wrench = flight::track(
                    &step.body_state(drone)?,
                    WAYPOINT + velocity * seconds,
                    velocity,
                );
                step.set_wrench(drone, if has_landed { Wrench::ZERO } else { wrench })
            })?;
            touchdown = touchdown.or(self.world.touches().find(|t| t.began.is_some()).copied());
        }
        if touchdown.is_none_or(|touch| touch.other != self.floor) {
            return Err(
                format!("the first touch should be the floor, but is {touchdown:?}").into(),
            );
        }

        // Without forces, a backend may list the floor from 5 cm away, which is 0.1 s early.
        let drop = WAYPOINT.z - 0.5 * SIZE.z;
        check(
            "landing: time to touchdown, s",
            seconds,
            drop / DESCENT_SPEED,
            0.11,
        )?;
        let pose = self.pose()?;
        check("landed: height, m", pose.position.z, 0.5 * SIZE.z, 0.005)?;
        let contacts = self.world.contacts(drone)?;
        if let Some(force) = contacts.iter().map(|c| c.force).sum::<Option<DVec3>>() {
            check(
                "landed: force from the floor, N",
                force.z,
                MASS * GRAVITY,
                0.1,
            )?;
        }
        Ok(Landing { seconds, pose })
    }

    fn next_frame(&self) -> f64 {
        self.world.time().unwrap_or_default() + FRAME_SECONDS
    }

    fn pose(&self) -> Result<Pose> {
        Ok(self.world.component(self.drone)?.pose())
    }
}

#[test]
fn it_flies_on_the_reference() -> Result<()> {
    run("reference")
}
