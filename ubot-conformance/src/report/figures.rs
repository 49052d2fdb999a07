//! The scene and the plot of a failed motion check, as SVG.

use maud::{Markup, html};

use crate::contract::{Drawing, OutlineKind, Plot};

type Point = [f64; 2];

/// The size of a figure, and the corners of the area inside its axes, in pixels from the top left.
const SIZE: Point = [460.0, 300.0];
const BOTTOM_LEFT: Point = [62.0, 260.0];
const TOP_RIGHT: Point = [448.0, 10.0];

/// The space left around the data, as a share of its extent.
const MARGIN: f64 = 0.08;

/// A wild value must not overflow what a browser can draw, nor the arithmetic here.
const MAX_PIXELS: f64 = 1e6;
const MAX_VALUE: f64 = 1e100;

pub(super) fn drawing(drawing: &Drawing) -> Markup {
    let points_of = |scenery: bool| {
        let is_scenery = |kind| matches!(kind, OutlineKind::Static | OutlineKind::Kinematic);
        let outlines = drawing
            .outlines
            .iter()
            .filter(move |o| is_scenery(o.kind) == scenery);
        outlines.flat_map(|outline| outline.points.iter().copied())
    };
    // A floor may be far wider than the motion, so scenery counts only as far as it is near.
    let bodies = || points_of(false).chain(drawing.path.iter().copied());
    let near = View::around(bodies()).grown_by_its_size();
    let view = View::around(bodies().chain(points_of(true).map(|point| near.clamp(point))));
    let view = view.with_equal_scales();

    let class = |kind| match kind {
        OutlineKind::Own => "own",
        OutlineKind::Static => "static",
        OutlineKind::Kinematic => "kinematic",
        OutlineKind::Expected => "expected",
    };
    let marks = html! {
        @for outline in &drawing.outlines {
            polygon.(class(outline.kind)) points=(view.pixels(&outline.points)) {}
        }
        (curve(&view, "observed", &drawing.path))
    };
    let keys = [
        (OutlineKind::Own, "own body"),
        (OutlineKind::Expected, "expected"),
        (OutlineKind::Static, "static"),
        (OutlineKind::Kinematic, "kinematic"),
    ];
    let keys = keys
        .into_iter()
        .filter(|(kind, _)| drawing.outlines.iter().any(|o| o.kind == *kind));
    let mut legend: Vec<_> = keys.map(|(kind, label)| (class(kind), label)).collect();
    legend.extend((!drawing.path.is_empty()).then_some(("observed", "path")));
    let [across, up] = drawing.axes.each_ref().map(|axis| format!("{axis} (m)"));
    figure("The scene", &view, [&across, &up], marks, &legend)
}

pub(super) fn plot(plot: &Plot) -> Markup {
    let curves = [&plot.lowest, &plot.highest, &plot.observed];
    let view = View::around(curves.into_iter().flatten().copied());
    let band = band(plot, &view);
    let marks = html! {
        polygon.band points=(view.pixels(&band)) {}
        (curve(&view, "expected", &plot.expected))
        (curve(&view, "observed", &plot.observed))
    };
    let legend = [
        ("expected", "expected"),
        ("band", "tolerance"),
        ("observed", "observed"),
    ];
    figure(
        "Expected against observed",
        &view,
        ["time (s)", &plot.quantity],
        marks,
        &legend,
    )
}

/// The outline of the values that pass. A side with no limit reaches the edge of the view.
fn band(plot: &Plot, view: &View) -> Vec<Point> {
    let edge = |limit: &[Point], open: f64| match limit {
        [] => plot
            .expected
            .iter()
            .map(|[time, _]| [*time, open])
            .collect(),
        _ => limit.to_vec(),
    };
    let (bottom, top) = view.range(1);
    let mut outline = edge(&plot.highest, top);
    outline.extend(edge(&plot.lowest, bottom).into_iter().rev());
    outline
}

/// A ring marks the end. It also shows a curve of one point, and a body too small to see.
fn curve(view: &View, class: &str, points: &[Point]) -> Markup {
    html! {
        polyline.(class) points=(view.pixels(points)) {}
        @if let Some(&last) = points.last() {
            @let [x, y] = view.to_pixel(last);
            circle.(class) cx=(x) cy=(y) r="3" {}
        }
    }
}

fn figure(
    title: &str,
    view: &View,
    labels: [&str; 2],
    marks: Markup,
    legend: &[(&str, &str)],
) -> Markup {
    let ([left, bottom], [right, top]) = (BOTTOM_LEFT, TOP_RIGHT);
    let (width, height) = (right - left, bottom - top);
    html! {
        figure {
            svg role="img" aria-label=(title) viewBox={ "0 0 " (SIZE[0]) " " (SIZE[1]) } {
                @for (x, label) in view.ticks(0) {
                    line.grid x1=(x) x2=(x) y1=(top) y2=(bottom) {}
                    text x=(x) y=(bottom + 15.0) text-anchor="middle" { (label) }
                }
                @for (y, label) in view.ticks(1) {
                    line.grid x1=(left) x2=(right) y1=(y) y2=(y) {}
                    text x=(left - 5.0) y=(y + 4.0) text-anchor="end" { (label) }
                }
                // An inner `svg` cuts off what lies outside the axes.
                svg x=(left) y=(top) width=(width) height=(height)
                    viewBox={ (left) " " (top) " " (width) " " (height) } { (marks) }
                rect.frame x=(left) y=(top) width=(width) height=(height) {}
                text x=(left + width / 2.0) y=(SIZE[1] - 6.0) text-anchor="middle" { (labels[0]) }
                text transform={ "translate(11 " (top + height / 2.0) ") rotate(-90)" }
                    text-anchor="middle" { (labels[1]) }
            }
            figcaption {
                @for (class, label) in legend {
                    span {
                        svg viewBox="0 0 14 14" { rect.(class) x="1" y="1" width="12" height="12" {} }
                        (label)
                    }
                }
            }
        }
    }
}

/// The part of the plane that a figure shows.
struct View {
    centre: Point,
    half: Point,
}

impl View {
    fn around(points: impl Iterator<Item = Point>) -> Self {
        let points: Vec<Point> = points.collect();
        let [across, up] = [0, 1].map(|axis| {
            let values = || {
                points
                    .iter()
                    .map(|point| point[axis].clamp(-MAX_VALUE, MAX_VALUE))
            };
            let low = values().reduce(f64::min).unwrap_or(0.0);
            let high = values().reduce(f64::max).unwrap_or(0.0);
            let (centre, half) = (f64::midpoint(low, high), (high - low) * (0.5 + MARGIN));
            // Data that do not vary still need an axis.
            let is_flat = half <= 1e-9 * centre.abs().max(1e-3);
            (
                centre,
                if is_flat {
                    (0.1 * centre.abs()).max(0.5)
                } else {
                    half
                },
            )
        });
        Self {
            centre: [across.0, up.0],
            half: [across.1, up.1],
        }
    }

    fn grown_by_its_size(self) -> Self {
        let size = 2.0 * self.half[0].max(self.half[1]);
        let half = self.half.map(|half| half + size);
        Self { half, ..self }
    }

    /// Widens one axis until a circle is round.
    fn with_equal_scales(self) -> Self {
        let pixels = [0, 1].map(|axis| (TOP_RIGHT[axis] - BOTTOM_LEFT[axis]).abs());
        let per_pixel = (self.half[0] / pixels[0]).max(self.half[1] / pixels[1]);
        let half = pixels.map(|pixels| pixels * per_pixel);
        Self { half, ..self }
    }

    fn range(&self, axis: usize) -> (f64, f64) {
        (
            self.centre[axis] - self.half[axis],
            self.centre[axis] + self.half[axis],
        )
    }

    fn clamp(&self, point: Point) -> Point {
        [0, 1].map(|axis| {
            let (low, high) = self.range(axis);
            point[axis].clamp(low, high)
        })
    }

    fn to_pixel(&self, point: Point) -> Point {
        [0, 1].map(|axis| {
            let share = 0.5 + (point[axis] - self.centre[axis]) / (2.0 * self.half[axis]);
            let pixel = BOTTOM_LEFT[axis] + share * (TOP_RIGHT[axis] - BOTTOM_LEFT[axis]);
            (pixel.clamp(-MAX_PIXELS, MAX_PIXELS) * 10.0).round() / 10.0
        })
    }

    /// The value of a `points` attribute.
    fn pixels(&self, points: &[Point]) -> String {
        let mut pixels: Vec<Point> = points.iter().map(|&point| self.to_pixel(point)).collect();
        pixels.dedup();
        pixels.iter().map(|[x, y]| format!("{x},{y} ")).collect()
    }

    /// Up to seven round values on an axis, as pixels and labels.
    fn ticks(&self, axis: usize) -> Vec<(f64, String)> {
        let (low, high) = self.range(axis);
        let least_step = (high - low) / 7.0;
        let power = 10_f64.powf(least_step.log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|factor| factor * power);
        let step = steps
            .into_iter()
            .find(|step| *step >= least_step)
            .unwrap_or(10.0 * power);
        let decimals = (-step.log10()).ceil().max(0.0) as usize;

        let first = (low / step).ceil();
        let values = (0..8).map(|index| (first + f64::from(index)) * step);
        let ticks = values.filter(|value| *value <= high).map(|value| {
            let label = if step < 1e6 {
                format!("{value:.decimals$}")
            } else {
                format!("{value:.1e}")
            };
            (self.to_pixel([value; 2])[axis], label)
        });
        ticks.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_up_is_up() {
        let view = View::around([[0.0, -0.2], [10.0, 0.2]].into_iter());
        let labels = |axis| {
            view.ticks(axis)
                .into_iter()
                .map(|tick| tick.1)
                .collect::<Vec<_>>()
        };
        assert_eq!(labels(0), ["0", "2", "4", "6", "8", "10"]);
        assert_eq!(labels(1), ["-0.2", "-0.1", "0.0", "0.1", "0.2"]);
        assert_eq!(view.to_pixel([5.0, 0.0]), [255.0, 135.0]);
        assert!(view.to_pixel([5.0, 0.1])[1] < 135.0);
    }

    #[test]
    fn a_drawing_keeps_circles_round() {
        let view = View::around([[0.0, 0.0], [1.0, 10.0]].into_iter()).with_equal_scales();
        let ([x0, y0], [x1, y1]) = (view.to_pixel([0.0, 0.0]), view.to_pixel([2.0, 2.0]));
        assert!(((x1 - x0) - (y0 - y1)).abs() < 0.2);
    }

    #[test]
    fn a_band_is_drawn_at_its_own_limit_on_each_side() {
        let level = |value| vec![[0.0, value], [1.0, value]];
        let mut plot = Plot {
            quantity: "z".to_owned(),
            expected: level(0.0),
            lowest: level(-0.035),
            highest: level(0.025),
            observed: level(0.03),
        };
        let view = View::around([[0.0, -1.0], [1.0, 1.0]].into_iter());
        let heights = |plot: &Plot| band(plot, &view).iter().map(|it| it[1]).collect::<Vec<_>>();
        assert_eq!(heights(&plot), [0.025, 0.025, -0.035, -0.035]);
        plot.lowest.clear();
        assert_eq!(heights(&plot)[2], view.range(1).0);
    }

    #[test]
    fn empty_flat_and_wild_data_give_finite_figures() {
        for observed in [
            vec![],
            vec![[1.0, 3.0]],
            vec![[0.0, f64::MIN], [1.0, f64::MAX]],
        ] {
            let (quantity, expected) = ("z".to_owned(), observed.clone());
            let svg = plot(&Plot {
                quantity,
                expected,
                lowest: observed.clone(),
                highest: Vec::new(),
                observed,
            })
            .into_string();
            assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
        }
    }
}
