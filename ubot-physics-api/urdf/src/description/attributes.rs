//! Values that links and joints have in common.

use ubot_physics_api::{DQuat, DVec3, Pose, right_handed};

use crate::{error::Result, limits::MAX_NAME_BYTES, xml::Element};

/// The `name` attribute. Applications look names up, so one that was decoded wrongly is refused.
pub(super) fn name(element: Element<'_>) -> Result<String> {
    let name = element.required_attribute("name")?;
    if name.len() > MAX_NAME_BYTES {
        let message = format!("a name exceeds the limit of {MAX_NAME_BYTES} bytes");
        return Err(element.error(message));
    }
    if name.contains(char::REPLACEMENT_CHARACTER) {
        let message = format!("the name \"{name}\" is not UTF-8: save the file as UTF-8");
        return Err(element.error(message));
    }
    Ok(name.to_owned())
}

/// The element's `<origin>`, in the contract's axes.
pub(super) fn origin(element: Element<'_>) -> Result<Pose> {
    let Some(origin) = element.child("origin") else {
        return Ok(Pose::IDENTITY);
    };
    let position = DVec3::from(origin.numbers("xyz")?.unwrap_or_default());
    let [roll, pitch, yaw] = origin.numbers("rpy")?.unwrap_or_default();
    // About the fixed axes X, Y and Z, in that order.
    let rotation =
        DQuat::from_rotation_z(yaw) * DQuat::from_rotation_y(pitch) * DQuat::from_rotation_x(roll);
    let pose = Pose::new(position, rotation);
    pose.validate().map_err(|error| origin.error(error))?;
    Ok(right_handed::pose(pose))
}

/// A required attribute of `N` numbers, none of them negative.
pub(super) fn magnitudes<const N: usize>(element: Element<'_>, name: &str) -> Result<[f64; N]> {
    let numbers = element
        .numbers(name)?
        .ok_or_else(|| element.missing(name))?;
    match numbers.iter().find(|&&number| number < 0.0) {
        None => Ok(numbers),
        Some(number) => Err(element.error(format_args!(
            "`{name}` of <{}> must be at least 0, but is {number:?}",
            element.name()
        ))),
    }
}
