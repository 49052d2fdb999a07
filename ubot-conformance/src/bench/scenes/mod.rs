//! The scenes. Each file builds one and judges how it ended.

mod arm;
mod drones;
mod grasp;
mod herd;
mod humanoid;
mod level;
mod lidar;
mod links;
mod pile;
mod pyramids;
mod quadruped;
mod rain;
mod setup;
mod terrain;
mod tiny;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub(super) use lidar::{SCANS, wrong_hits};
pub(super) use setup::Setup;

use super::BenchError;

/// A benchmark scene. All are built from a fixed seed, with friction 0.5 and no restitution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Scene {
    /// 4,200 cubes in 20 flat pyramids, for 300 steps: the contact solver.
    Pyramids,
    /// 4,000 cubes and balls poured into a bin, for 400 steps: one large island.
    Pile,
    /// 4,000 mixed shapes dropped on 131,072 triangles, for 400 steps: the narrow phase.
    Rain,
    /// 1,000 boxes that tumble and touch nothing, for 2,000 steps at 1 kHz: integration.
    Drones,
    /// One resting box, for 100,000 steps at 1 kHz: the fixed cost of a step.
    Tiny,
    /// 100,000 static tiles, 1,000 kinematic boxes and 100 balls, for 300 steps: the scene mirror.
    Level,
    /// An arm of 7 hinges and two fingers that follows a path, for 20,000 steps at 1 kHz.
    Arm,
    /// A robot of 12 hinges that squats and rises on a floor, for 5,000 steps at 500 Hz.
    Quadruped,
    /// A robot of 30 hinges that stands and swings its arms, for 2,500 steps at 500 Hz.
    Humanoid,
    /// 256 of the quadrupeds on a rolling mesh, for 400 steps at 500 Hz.
    Herd,
    /// A gripper that lifts 100 g with 70 N and shakes it, for 5,000 steps at 1 kHz.
    Grasp,
    /// 65,536 rays in the rain's last state, 20 times. The rain itself is not timed.
    Lidar,
}

impl Scene {
    /// Every scene, in the order of reports.
    pub const ALL: &'static [Self] = &[
        Self::Pyramids,
        Self::Pile,
        Self::Rain,
        Self::Drones,
        Self::Tiny,
        Self::Level,
        Self::Arm,
        Self::Quadruped,
        Self::Humanoid,
        Self::Herd,
        Self::Grasp,
        Self::Lidar,
    ];

    /// Its name in reports and on the command line.
    #[must_use]
    pub fn name(self) -> &'static str {
        match self {
            Self::Pyramids => "pyramids",
            Self::Pile => "pile",
            Self::Rain => "rain",
            Self::Drones => "drones",
            Self::Tiny => "tiny",
            Self::Level => "level",
            Self::Arm => "arm",
            Self::Quadruped => "quadruped",
            Self::Humanoid => "humanoid",
            Self::Herd => "herd",
            Self::Grasp => "grasp",
            Self::Lidar => "lidar",
        }
    }

    pub(super) fn setup(self, scale: f64) -> Setup {
        match self {
            Self::Pyramids => pyramids::setup(scale),
            Self::Pile => pile::setup(scale),
            Self::Rain => rain::setup(scale),
            Self::Drones => drones::setup(scale),
            Self::Tiny => tiny::setup(scale),
            Self::Level => level::setup(scale),
            Self::Arm => arm::setup(scale),
            Self::Quadruped => quadruped::setup(scale),
            Self::Humanoid => humanoid::setup(scale),
            Self::Herd => herd::setup(scale),
            Self::Grasp => grasp::setup(scale),
            Self::Lidar => lidar::setup(scale),
        }
    }
}

impl fmt::Display for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Scene {
    type Err = BenchError;

    fn from_str(name: &str) -> Result<Self, BenchError> {
        Self::ALL
            .iter()
            .copied()
            .find(|scene| scene.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| {
                let names: Vec<_> = Self::ALL.iter().map(|scene| scene.name()).collect();
                BenchError::BadJob(format!(
                    "no scene is named {name:?}; there are {}",
                    names.join(", ")
                ))
            })
    }
}

#[cfg(test)]
mod tests;
