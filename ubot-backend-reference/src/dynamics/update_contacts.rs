//! Stage 3: the narrow phase. Each body brings the contacts that it keeps up to date.
//!
//! A pair is left alone until its odometers say that something could have changed, so a pile at
//! rest costs one comparison per pair.

use ubot_physics_api::{DVec3, Pose};

use super::{
    Body, Key, Layers, Links, Physics, World,
    contact::{Manifold, Neighbour, Partner},
    manifolds::ManifoldBuilder,
    prefetch::{AHEAD, prefetch},
};
use crate::{
    collision::{Approach, Collider, PatchFinder, PatchPoint, Piece, Seams, Touch},
    tuning::{CONTACT_MARGIN, REUSE_DISTANCE, REUSE_SHARE},
};

impl World {
    pub(super) fn update_contacts(&mut self) {
        let (layers, physics, spares) = (&self.layers, &self.physics, &self.narrow_phases);
        self.workers
            .for_each_chunk(&self.awake, &mut self.links, 0, &|chunk, links, first| {
                spares.lend(|narrow_phase| {
                    narrow_phase.update_all(chunk, (links, first), layers, physics)
                });
            });
    }
}

impl Links {
    /// Marks the pairs to look at, and asks for their memory. False if all is as it was.
    #[inline]
    fn mark_due_pairs(&mut self, index: u32, layers: &Layers) -> bool {
        let (mut any_due, mut scene_due) = (false, false);
        for neighbour in &mut self.neighbours {
            let theirs = match neighbour.key {
                Key::Body(other) => layers.forecasts.get(other),
                Key::Static(_) => 0.0,
                kinematic => match layers.opponent(index, kinematic) {
                    Some(Partner::Obstacle(other)) => other.odometer + other.travel,
                    _ => f64::INFINITY,
                },
            };
            if layers.forecasts.get(index) + theirs >= neighbour.expiry {
                (neighbour.is_due, any_due) = (true, true);
                scene_due |= !matches!(neighbour.key, Key::Body(_));
            }
        }
        if !any_due {
            return false;
        }
        for neighbour in &mut self.neighbours {
            // Seams lie between scene bodies, so these are looked at together.
            neighbour.is_due |= scene_due && !matches!(neighbour.key, Key::Body(_));
            if neighbour.is_due {
                layers.prefetch(neighbour.key);
            }
        }
        true
    }

    /// Drops those of the marked pairs that have parted.
    fn drop_parted_pairs(&mut self, index: u32, layers: &Layers) {
        let room = layers.bodies.rooms.get(index);
        // A slot may have gone to a new body since, so who keeps the pair is asked again.
        self.neighbours.retain(|&Neighbour { key, is_due, .. }| {
            !is_due
                || (layers.room(key).overlaps(room)
                    && layers.opponent(index, key).is_some()
                    && layers.keeps_pair(index, key))
        });
    }
}

/// The buffers for one body's contacts. Points have world axes, and start at its centre of mass,
/// so they are as precise 100 km out as at the origin.
#[derive(Debug, Default)]
pub(super) struct NarrowPhase {
    finder: PatchFinder,
    touches: Vec<Touch>,
    points: Vec<PatchPoint>,
    /// What each of the present piece's touches with the scene touches.
    scene_pieces: Vec<Piece>,
    seams: Seams,
    /// The manifolds that are being replaced.
    old: Vec<Manifold>,
    builder: ManifoldBuilder,
}

impl NarrowPhase {
    /// Updates the sorted `bodies`. The first of `links` is that of body number `first`.
    #[inline]
    fn update_all(
        &mut self,
        bodies: &[u32],
        (links, first): (&mut [Links], usize),
        layers: &Layers,
        physics: &Physics,
    ) {
        // A body waits until the next is marked, while the memory that it needs arrives.
        let mut waiting = None;
        for (number, &index) in bodies.iter().enumerate() {
            let own = &mut links[index as usize - first];
            if own.neighbours.is_empty() {
                continue;
            }
            if own.mark_due_pairs(index, layers) {
                layers.bodies.prefetch(index);
                prefetch(own.manifolds.as_slice());
                if let Some(index) = waiting.replace(index) {
                    self.update(index, &mut links[index as usize - first], layers, physics);
                }
            }
            if let Some(&later) = bodies.get(number + AHEAD) {
                prefetch(links[later as usize - first].neighbours.as_slice());
            }
        }
        if let Some(index) = waiting {
            self.update(index, &mut links[index as usize - first], layers, physics);
        }
    }

    /// Replaces the manifolds of one body's marked pairs.
    fn update(&mut self, index: u32, links: &mut Links, layers: &Layers, physics: &Physics) {
        links.drop_parted_pairs(index, layers);
        let body = &layers.bodies[index];
        let neighbours = &mut links.neighbours;
        self.old.clear();
        self.old.extend(links.manifolds.extract_if(.., |manifold| {
            (neighbours.iter()).all(|neighbour| neighbour.is_due || neighbour.key != manifold.other)
        }));
        self.touches.clear();
        self.points.clear();
        for neighbour in neighbours.iter_mut().filter(|neighbour| neighbour.is_due) {
            neighbour.expiry = f64::INFINITY;
        }

        let reuse = REUSE_DISTANCE.min(REUSE_SHARE * body.course.reach);
        let frame = Pose::new(body.pose.position - body.center, body.pose.rotation);
        for piece in &body.collider.pieces {
            let own = piece.placed(&frame);
            self.scene_pieces.clear();
            // The scene comes last, so that its touches stand together.
            for in_scene in [false, true] {
                for (number, neighbour) in neighbours.iter_mut().enumerate() {
                    if neighbour.is_due && in_scene != matches!(neighbour.key, Key::Body(_)) {
                        let Some(partner) = layers.partner(neighbour.key) else {
                            continue;
                        };
                        let clear = match Encounter::new(body, partner) {
                            Ok(encounter) => self.touch(&own, &encounter, neighbour, number),
                            Err(distance) => distance,
                        };
                        let odometers = body.course.odometer + partner.odometer();
                        let slack = reuse + (clear - CONTACT_MARGIN).max(0.0);
                        neighbour.expiry = neighbour.expiry.min(odometers + slack);
                    }
                }
            }
            let first = self.touches.len() - self.scene_pieces.len();
            (self.seams).hide(&own, &mut self.touches[first..], &self.scene_pieces);
        }

        (neighbours.iter_mut()).for_each(|neighbour| neighbour.is_due = false);

        self.touches.retain(|touch| !touch.points.is_empty());
        (self.touches)
            .sort_unstable_by(|a, b| (a.neighbour.cmp(&b.neighbour)).then(a.gap.total_cmp(&b.gap)));
        for touches in self.touches.chunk_by_mut(|a, b| a.neighbour == b.neighbour) {
            let neighbour = &mut neighbours[touches[0].neighbour];
            if touches.iter().any(|touch| touch.gap > CONTACT_MARGIN) {
                // Found by looking ahead, so it holds for this tick's path alone.
                neighbour.expiry = f64::NEG_INFINITY;
            }
            let key = neighbour.key;
            let Some(partner) = layers.partner(key) else {
                continue;
            };
            let blank = Manifold::between(body, (key, partner), physics);
            self.builder
                .build(&blank, touches, &self.points, |mut manifold| {
                    manifold.inherit_impulses(&mut self.old);
                    links.manifolds.push(manifold);
                });
        }
    }

    /// Adds the touches of one piece with one neighbour. Gives a distance that they are at least
    /// apart, which is 0 if they touch.
    fn touch(
        &mut self,
        own: &Piece,
        other: &Encounter,
        neighbour: &mut Neighbour,
        number: usize,
    ) -> f64 {
        let to_own = own.pose.inverse();
        let other_in_own = to_own * other.pose;
        let drift = to_own.rotation * other.drift;
        let (key, warm_start) = (neighbour.key, &mut neighbour.warm_start);
        let mut touch_piece = |piece: &Piece, guess: Option<DVec3>| {
            let approach = Approach {
                pose: other_in_own * piece.pose,
                drift,
                margin: other.margin,
                guess,
            };
            let finder = &mut self.finder;
            let distance = finder.find((&own.convex, &piece.convex), &approach, warm_start);
            if finder.points.is_empty() {
                return distance;
            }
            let (first, mut gap) = (self.points.len(), f64::INFINITY);
            for point in &finder.points {
                gap = gap.min(point.gap);
                let at = own.pose.transform_point(point.at);
                self.points.push(PatchPoint { at, ..*point });
            }
            self.touches.push(Touch {
                normal: own.pose.rotation * finder.normal,
                gap,
                points: first..self.points.len(),
                radius: own.convex.radius(),
                neighbour: number,
                advance: other.drift * finder.arrival,
            });
            if !matches!(key, Key::Body(_)) {
                self.scene_pieces.push(piece.placed(&other.pose));
            }
            0.0
        };

        if let Some(piece) = other.collider.only_piece() {
            let guess = (to_own.rotation * neighbour.axis.as_dvec3()).try_normalize();
            let distance = touch_piece(piece, guess);
            neighbour.axis = (own.pose.rotation * self.finder.normal).as_vec3();
            return distance;
        }
        let own_in_other = other_in_own.inverse();
        let region = own.convex.bounds(&own_in_other);
        let region = region
            .swept(own_in_other.rotation * drift)
            .grown(other.margin);
        other.collider.search(
            |bounds| bounds.overlaps(&region),
            |piece| _ = touch_piece(piece, None),
        );
        0.0
    }
}

/// A neighbour, as a body sees it from its centre of mass.
struct Encounter<'a> {
    collider: &'a Collider,
    pose: Pose,
    /// How far the body would move against it in this tick.
    drift: DVec3,
    /// The contact margin, and what turning can add.
    margin: f64,
}

impl<'a> Encounter<'a> {
    /// Gives their least distance instead if they plainly cannot meet in this tick.
    #[inline]
    fn new(body: &Body, partner: Partner<'a>) -> Result<Self, f64> {
        let (collider, pose, drift, swing) = match partner {
            Partner::Body(other) => (
                &other.collider,
                other.pose,
                other.course.drift,
                other.course.swing,
            ),
            Partner::Obstacle(other) => {
                let swing = other.turn().length() * body.course.reach;
                (
                    &other.collider,
                    other.start,
                    other.shift_at(body.center),
                    swing,
                )
            }
        };
        let drift = body.course.drift - drift;
        if let Partner::Body(other) = partner {
            let distance =
                body.center.distance(other.center) - body.course.reach - other.course.reach;
            if distance > CONTACT_MARGIN + drift.length() {
                return Err(distance);
            }
        }
        Ok(Self {
            collider,
            pose: Pose::new(pose.position - body.center, pose.rotation),
            drift,
            margin: CONTACT_MARGIN + body.course.swing + swing,
        })
    }
}

impl Partner<'_> {
    #[inline]
    fn odometer(self) -> f64 {
        match self {
            Self::Body(body) => body.course.odometer,
            Self::Obstacle(obstacle) => obstacle.odometer,
        }
    }
}
