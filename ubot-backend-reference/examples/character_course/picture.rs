//! Draws the walk from the side and from above.

use ubot_backend_reference::movement::Touch;
use ubot_physics_api::glam::{DVec2, DVec3};

use crate::Sample;
use crate::scenery::{self, BASE, LANDING, Solid};

const PIXELS_PER_METRE: f64 = 56.0;
/// The length of a normal, and the least distance between two, in metres.
const ARROW: f64 = 0.42;
const SPACING: f64 = 0.3;

const HEAD: &str = r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 960 540" font-family="sans-serif" font-size="14">
<title>A character's path through a course, with the normals of what it touched</title>
<style>
.deck { fill: #e4e7eb; stroke: #7b8794 } .wall { fill: #9aa5b1; stroke: #7b8794 }
.behind { fill: #9aa5b1; fill-opacity: 0.08; stroke: #cbd2d9 } .lift { fill: #fdf0c2; stroke: #b08800 }
.path { fill: none; stroke: #1f6feb; stroke-width: 2.5; stroke-linejoin: round }
.ground { stroke: #1a7f5a; stroke-width: 1.5; marker-end: url(#ground) }
.side { stroke: #d1410c; stroke-width: 1.5; marker-end: url(#side) }
</style>
<marker id="ground" orient="auto" refX="3" refY="2" markerWidth="4" markerHeight="4"><path d="M0 0L4 2L0 4" fill="#1a7f5a"/></marker>
<marker id="side" orient="auto" refX="3" refY="2" markerWidth="4" markerHeight="4"><path d="M0 0L4 2L0 4" fill="#d1410c"/></marker>
<rect width="960" height="540" fill="#fff"/>
<text x="20" y="30" font-weight="bold">From the side</text>
<text x="20" y="272" font-weight="bold">From above</text>
<path class="path" d="M200 25h28"/><text x="236" y="30">path of the capsule's centre</text>
<path class="ground" d="M470 25h26"/><text x="506" y="30">ground normal</text>
<path class="side" d="M640 25h26"/><text x="676" y="30">wall normal</text>
<g text-anchor="middle" fill="#52606d"><text x="190" y="240">ramp</text><text x="385" y="240">stairs</text><text x="642" y="240">acute corner</text><text x="793" y="240">lift</text></g>
"##;

/// Gives a point's place in the picture, in metres from its top left corner.
type View = fn(DVec3) -> DVec2;

fn from_the_side(point: DVec3) -> DVec2 {
    DVec2::new(point.x + 0.96, 3.7 - point.z)
}

fn from_above(point: DVec3) -> DVec2 {
    DVec2::new(point.x + 0.96, 7.2 + point.y)
}

pub(crate) fn draw(samples: &[Sample]) -> String {
    let mut svg = HEAD.to_owned();
    let profile = |Solid {
                       top: [a, _, b, _], ..
                   }: &Solid| [a.with_z(BASE), *a, *b, b.with_z(BASE)];
    for solid in scenery::fixed() {
        let [side, top] = if solid.is_wall {
            ["behind", "wall"]
        } else {
            ["deck"; 2]
        };
        svg += &shape("polygon", side, from_the_side, profile(&solid));
        svg += &shape("polygon", top, from_above, solid.top);
    }
    let lift = scenery::lift();
    svg += &shape("polygon", "lift", from_above, lift.top);
    for height in [0.0, LANDING] {
        svg += &shape(
            "polygon",
            "lift",
            from_the_side,
            profile(&lift).map(|p| p + DVec3::Z * height),
        );
    }

    for view in [from_the_side, from_above] {
        svg += &shape(
            "polyline",
            "path",
            view,
            samples.iter().step_by(2).map(|s| s.position),
        );
    }
    let reports = || samples.iter().map(|sample| &sample.report);
    svg += &arrows(
        "ground",
        from_the_side,
        reports().flat_map(|report| &report.ground),
    );
    svg += &arrows(
        "side",
        from_above,
        reports().flat_map(|report| &report.walls),
    );
    svg + "</svg>\n"
}

fn arrows<'a>(class: &str, view: View, touches: impl Iterator<Item = &'a Touch>) -> String {
    let mut shown: Vec<&Touch> = Vec::new();
    for touch in touches {
        let crowds = |other: &&Touch| {
            let distance = view(touch.point).distance(view(other.point));
            distance < SPACING && other.normal.dot(touch.normal) > 0.0
        };
        if !shown.iter().any(crowds) {
            shown.push(touch);
        }
    }
    let arrow = |touch: &Touch| {
        shape(
            "polyline",
            class,
            view,
            [touch.point, touch.point + touch.normal * ARROW],
        )
    };
    shown.into_iter().map(arrow).collect()
}

fn shape(
    element: &str,
    class: &str,
    view: View,
    points: impl IntoIterator<Item = DVec3>,
) -> String {
    let pixels = points
        .into_iter()
        .map(|point| view(point) * PIXELS_PER_METRE);
    let points: Vec<String> = pixels.map(|p| format!("{:.1},{:.1}", p.x, p.y)).collect();
    format!(
        "<{element} class=\"{class}\" points=\"{}\"/>\n",
        points.join(" ")
    )
}
