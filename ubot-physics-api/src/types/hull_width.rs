//! Finds and thickens hulls that are too thin, without building the hull.

use glam::DVec3;

use super::limits::MIN_HALF_SIZE;

const MIN_WIDTH: f64 = 2.0 * MIN_HALF_SIZE;
/// A width this close to the least, in metres, counts as legal: it covers rounding at the
/// farthest legal point.
const WIDTH_SLACK: f64 = 5e-7;
/// Each round of a golden-section search keeps 0.618 of the range: 40 leave a tilt of 1e-8.
const SEARCH_ROUNDS: usize = 40;
/// The most points that a search samples. A plate needs about ten.
const MAX_SAMPLE: usize = 64;
/// A search ends when no point lies this far outside the sample's slab, in metres.
const SAMPLE_TOLERANCE: f64 = 1e-9;

/// Two parallel planes with all the points between them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slab {
    pub(crate) normal: DVec3,
    pub(crate) width: f64,
}

impl Slab {
    fn around(points: &[DVec3], direction: DVec3) -> Self {
        let normal = direction.normalize();
        let width = extent(points, normal);
        Self { normal, width }
    }

    fn is_too_thin(&self) -> bool {
        self.width < MIN_WIDTH - WIDTH_SLACK
    }
}

/// A slab thinner than the legal least that holds all the points, which are finite and not empty.
///
/// The slab is its own proof, so a legal hull is never refused. The search is exact for plates.
/// It may overlook a needle or a tiny hull that is only a little too thin.
pub(crate) fn too_thin(points: &[DVec3]) -> Option<Slab> {
    let a = farthest(points, |p| p.distance_squared(points[0]));
    let b = farthest(points, |p| p.distance_squared(a));
    let along = (b - a).normalize_or(DVec3::X);
    let c = farthest(points, |p| (p - a).cross(along).length_squared());
    let normal = (along.cross(c - a).reject_from_normalized(along))
        .normalize_or(along.any_orthonormal_vector());
    let d = farthest(points, |p| (p - a).dot(normal).abs());
    if inscribed_diameter(a, b, c, d) >= MIN_WIDTH {
        return None;
    }

    let first = Slab::around(points, normal);
    if first.width <= WIDTH_SLACK {
        return Some(first);
    }
    // Every direction is one of these three, tilted by up to 45° towards each of the others.
    let across = normal.cross(along);
    [
        [normal, along, across],
        [across, normal, along],
        [along, across, normal],
    ]
    .into_iter()
    .map(|axes| thinnest_near(points, [a, b, c, d], axes))
    .chain([first])
    .filter(Slab::is_too_thin)
    .min_by(|x, y| x.width.total_cmp(&y.width))
}

/// Sweeps the points along each direction in which they are too thin. Each sweep doubles them.
pub(crate) fn thicken(mut points: Vec<DVec3>) -> Vec<DVec3> {
    let sweep = |points: &[DVec3], by: DVec3| -> Vec<DVec3> {
        (points.iter().flat_map(|&p| [p - 0.5 * by, p + 0.5 * by])).collect()
    };
    // A plate needs one sweep, a needle two and a point three.
    for _ in 0..3 {
        match too_thin(&points) {
            Some(slab) => points = sweep(&points, slab.normal * (MIN_WIDTH - slab.width)),
            None => return points,
        }
    }
    if too_thin(&points).is_some() {
        // Swept by a whole cube of the least size, nothing is too thin.
        for axis in DVec3::AXES {
            points = sweep(&points, axis * MIN_WIDTH);
        }
    }
    points
}

fn farthest(points: &[DVec3], distance: impl Fn(DVec3) -> f64) -> DVec3 {
    (points.iter().map(|&point| (distance(point), point)))
        .max_by(|x, y| x.0.total_cmp(&y.0))
        .map_or(DVec3::ZERO, |(_, point)| point)
}

fn extent(points: &[DVec3], direction: DVec3) -> f64 {
    let heights = points.iter().map(|&p| (p - points[0]).dot(direction));
    let (low, high) = heights.fold((0.0_f64, 0.0_f64), |(low, high), height| {
        (low.min(height), high.max(height))
    });
    high - low
}

/// The diameter of the ball inside a tetrahedron, 6 V / A. Nothing that holds it is thinner.
fn inscribed_diameter(a: DVec3, b: DVec3, c: DVec3, d: DVec3) -> f64 {
    let area = |a: DVec3, b: DVec3, c: DVec3| 0.5 * (b - a).cross(c - a).length();
    let surface = area(a, b, c) + area(a, b, d) + area(a, c, d) + area(b, c, d);
    (b - a).cross(c - a).dot(d - a).abs() / surface
}

/// Returns the thinnest slab whose normal is near the first of `axes`, by the cutting-plane method.
///
/// The search evaluates the extent some 1,800 times, so it runs on a sample of the points. The two
/// outermost points along its result join the sample, until they lie within its slab.
fn thinnest_near(points: &[DVec3], tetrahedron: [DVec3; 4], axes: [DVec3; 3]) -> Slab {
    let is_few = points.len() <= MAX_SAMPLE / 4;
    let mut sample = if is_few { points } else { &tetrahedron }.to_vec();
    loop {
        let direction = least_extent(&sample, axes);
        let sampled = extent(&sample, direction);
        // `direction` is at most √3 long, so no slab near this axis is too thin.
        let is_thick = sampled >= MIN_WIDTH * 3.0_f64.sqrt();
        if is_thick
            || sample.len() >= MAX_SAMPLE
            || extent(points, direction) <= sampled + SAMPLE_TOLERANCE
        {
            return Slab::around(points, direction);
        }
        let outermost = |side: DVec3| farthest(points, |p| (p - points[0]).dot(side));
        sample.extend([direction, -direction].map(outermost));
    }
}

/// The extent along `axis + s u + t v` is convex in (s, t), so a nested line search finds its least.
fn least_extent(points: &[DVec3], axes: [DVec3; 3]) -> DVec3 {
    let [axis, u, v] = axes;
    let best_t = |s: f64| minimise(|t| extent(points, axis + s * u + t * v));
    let (s, _) = minimise(|s| best_t(s).1);
    axis + s * u + best_t(s).0 * v
}

/// Where a convex function is least on [-1, 1], and its value there, by golden-section search.
fn minimise(function: impl Fn(f64) -> f64) -> (f64, f64) {
    const KEEP: f64 = 0.618_033_988_749_895;
    let probe = |from: f64, to: f64| {
        let at = from + KEEP * (to - from);
        (at, function(at))
    };
    let (mut low, mut high) = (-1.0, 1.0);
    let (mut left, mut right) = (probe(high, low), probe(low, high));
    for _ in 0..SEARCH_ROUNDS {
        if left.1 < right.1 {
            (high, right) = (right.0, left);
            left = probe(high, low);
        } else {
            (low, left) = (left.0, right);
            right = probe(low, high);
        }
    }
    left
}
