//! Draws where handling one contact at a time goes wrong, beside the exact answers.
//!
//! ```text
//! cargo run -p ubot-backend-reference --example corners -- corners.svg
//! ```

use ubot_backend_reference::movement::{
    AccumulatedCorrection, Contact, push_out, slide, slide_along,
};
use ubot_physics_api::DVec3;

const PIXELS_PER_METRE: f64 = 520.0;

const HEAD: &str = r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 960 320" font-family="sans-serif" font-size="14">
<title>Pushing out and sliding in corners, one contact at a time and exactly</title>
<style>
.wall { fill: #52606d; fill-opacity: 0.16; stroke: #52606d }
.wanted { stroke: #323f4b; stroke-width: 2; stroke-dasharray: 4 3; marker-end: url(#wanted) }
.single { stroke: #d1410c; stroke-width: 2; marker-end: url(#single) }
.exact { fill: none; stroke: #1f6feb; stroke-width: 2.5 }
</style>
<marker id="wanted" orient="auto" refX="4" refY="2.5" markerWidth="5" markerHeight="5"><path d="M0 0L5 2.5L0 5" fill="#323f4b"/></marker>
<marker id="single" orient="auto" refX="4" refY="2.5" markerWidth="5" markerHeight="5"><path d="M0 0L5 2.5L0 5" fill="#d1410c"/></marker>
<rect width="960" height="320" fill="#fff"/>
<circle cx="24" cy="300" r="4"/><text x="36" y="305">start</text>
<path class="single" d="M110 300h28"/><text x="148" y="305">one contact at a time</text>
<circle class="exact" cx="340" cy="300" r="7"/><text x="355" y="305">exact answer</text>
<path class="wanted" d="M490 300h28"/><text x="528" y="305">wanted motion</text>
<rect class="wall" x="670" y="292" width="16" height="16"/><text x="694" y="305">inside a wall</text>
"##;

fn main() -> std::io::Result<()> {
    let obtuse = DVec3::new(0.6, 0.8, 0.0);
    let acute = DVec3::new(-0.6, 0.8, 0.0);
    let panels = [
        (
            "Push out of a square corner",
            "both agree",
            pushing_out(DVec3::Y),
        ),
        (
            "…of an obtuse corner",
            "one at a time overshoots",
            pushing_out(obtuse),
        ),
        (
            "…of an acute corner",
            "one at a time stays inside",
            pushing_out(acute),
        ),
        (
            "Slide into an acute corner",
            "one at a time goes through",
            sliding(acute),
        ),
    ];

    let mut svg = HEAD.to_owned();
    for (index, (title, outcome, drawing)) in panels.into_iter().enumerate() {
        svg += &format!(
            r##"<g transform="translate({} 0)"><text y="24" font-weight="bold">{title}</text><text y="44">{outcome}</text>
<svg y="56" width="220" height="220">
{drawing}</svg><rect y="56" width="220" height="220" fill="none" stroke="#cbd2d9"/></g>
"##,
            16 + 236 * index
        );
    }
    let path = std::env::args_os().nth(1).unwrap_or("corners.svg".into());
    std::fs::write(&path, svg + "</svg>\n")?;
    println!("wrote {}", path.display());
    Ok(())
}

fn pushing_out(second_normal: DVec3) -> String {
    let contacts = [
        Contact::new(DVec3::X, 0.15),
        Contact::new(second_normal, 0.15),
    ];
    let mut drawing: String = contacts.iter().map(wall).collect();
    let mut correction = AccumulatedCorrection::new();
    for contact in contacts {
        let from = correction.total();
        drawing += &line(
            "single",
            &[from, from + correction.add(contact.normal, contact.depth)],
        );
    }
    drawing + &ends(DVec3::ZERO, push_out(&contacts).offset)
}

fn sliding(second_normal: DVec3) -> String {
    let (start, motion) = (DVec3::new(0.15, 0.2, 0.0), DVec3::new(0.0, -0.2, 0.0));
    let normals = [DVec3::X, second_normal];
    let walls = normals.map(|normal| wall(&Contact::new(normal, normal.dot(start))));
    walls.concat()
        + &line("wanted", &[start, start + motion])
        + &line(
            "single",
            &[start, start + normals.into_iter().fold(motion, slide_along)],
        )
        + &ends(start, start + slide(motion, &normals))
}

fn wall(contact: &Contact) -> String {
    let (surface, along) = (
        contact.normal * contact.depth,
        contact.normal.cross(DVec3::Z),
    );
    let behind = surface - contact.normal;
    line(
        "wall",
        &[
            behind - along,
            surface - along,
            surface + along,
            behind + along,
        ],
    )
}

fn ends(start: DVec3, exact: DVec3) -> String {
    let ([x0, y0], [x1, y1]) = (pixel(start), pixel(exact));
    format!(
        "<circle cx=\"{x0}\" cy=\"{y0}\" r=\"4\"/><circle class=\"exact\" cx=\"{x1}\" cy=\"{y1}\" r=\"7\"/>\n"
    )
}

fn line(class: &str, points: &[DVec3]) -> String {
    let points: Vec<String> = points.iter().map(|&point| pixel(point).join(",")).collect();
    format!(
        "<polyline class=\"{class}\" points=\"{}\"/>\n",
        points.join(" ")
    )
}

fn pixel(point: DVec3) -> [String; 2] {
    [
        40.0 + point.x * PIXELS_PER_METRE,
        190.0 - point.y * PIXELS_PER_METRE,
    ]
    .map(|p| format!("{p:.1}"))
}
