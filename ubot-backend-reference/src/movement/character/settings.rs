//! A character's settings, from a body's extension or its text settings.

use std::ops::RangeInclusive;

use ubot_physics_api::{BackendError, BodyDesc, Settings};

/// Makes a body a character, when it is the body's extension.
///
/// The body setting `character = true` does the same, from the defaults. Each field can then be
/// set as text too, under `character.` and its name; the slope limit is
/// `character.slope_limit_degrees`. Text overrides the extension.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterSettings {
    /// The gap kept around the shapes, in metres: 0 to 1, by default 0.01.
    pub skin: f64,
    /// The steepest ground that is not a wall, in radians: 0 to 89°, by default 45°.
    pub slope_limit: f64,
    /// The highest step that is climbed, in metres: 0 to 100, by default 0.3.
    pub step_height: f64,
    /// The deepest drop that is followed without falling, in metres: 0 to 100, by default 0.3.
    pub snap_height: f64,
    /// The speed at full two-axis input, in m/s: 0 to 1,000, by default 4.
    pub walk_speed: f64,
    /// Multiplies the world's gravity: 0 to 1,000, by default 1. At 0 the character can fly.
    pub gravity_scale: f64,
    /// The most force put on a dynamic body in the way, in newtons: 0 to 1e12, by default 1,000.
    pub push_force: f64,
}

impl Default for CharacterSettings {
    fn default() -> Self {
        Self {
            skin: 0.01,
            slope_limit: 45_f64.to_radians(),
            step_height: 0.3,
            snap_height: 0.3,
            walk_speed: 4.0,
            gravity_scale: 1.0,
            push_force: 1000.0,
        }
    }
}

macro_rules! setters {
    ($($setter:ident => $field:ident,)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](Self::", stringify!($field), ").")]
        #[must_use]
        pub const fn $setter(mut self, $field: f64) -> Self {
            self.$field = $field;
            self
        }
    )*};
}

impl CharacterSettings {
    setters! {
        with_skin => skin,
        with_slope_limit => slope_limit,
        with_step_height => step_height,
        with_snap_height => snap_height,
        with_walk_speed => walk_speed,
        with_gravity_scale => gravity_scale,
        with_push_force => push_force,
    }

    /// `None` if `desc` asks for an ordinary body.
    pub(crate) fn of(desc: &BodyDesc) -> Result<Option<Self>, BackendError> {
        let typed = desc
            .extension
            .as_ref()
            .and_then(|any| any.downcast_ref::<Self>());
        if !desc.settings.parse("character")?.unwrap_or(typed.is_some()) {
            return Ok(None);
        }
        let typed = typed.copied().unwrap_or_default();
        let read = |name, default, range| read_number(&desc.settings, name, default, range);
        let typed_degrees = typed.slope_limit.to_degrees();
        let degrees = read("slope_limit_degrees", typed_degrees, 0.0..=89.0)?;
        Ok(Some(Self {
            skin: read("skin", typed.skin, 0.0..=1.0)?,
            // A round trip through degrees may change the last bit.
            slope_limit: if degrees == typed_degrees {
                typed.slope_limit
            } else {
                degrees.to_radians()
            },
            step_height: read("step_height", typed.step_height, 0.0..=100.0)?,
            snap_height: read("snap_height", typed.snap_height, 0.0..=100.0)?,
            walk_speed: read("walk_speed", typed.walk_speed, 0.0..=1e3)?,
            gravity_scale: read("gravity_scale", typed.gravity_scale, 0.0..=1e3)?,
            push_force: read("push_force", typed.push_force, 0.0..=1e12)?,
        }))
    }
}

fn read_number(
    settings: &Settings,
    name: &str,
    default: f64,
    range: RangeInclusive<f64>,
) -> Result<f64, BackendError> {
    let key = format!("character.{name}");
    let value = settings.parse(&key)?.unwrap_or(default);
    if range.contains(&value) {
        return Ok(value);
    }
    let (least, most) = range.into_inner();
    Err(BackendError::new(format!(
        "`{key}` is {value}, but must be from {least} to {most}"
    )))
}
