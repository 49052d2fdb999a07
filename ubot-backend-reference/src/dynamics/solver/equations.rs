//! What each pass does to one batch. Speeds are those of side 0 against side 1, so along the
//! normal a positive speed means parting.

use fearless_simd::prelude::*;

use super::{
    batch::{Batch, Point},
    coupling::Demand,
    lanes::{Motion, Vector, Wide, inverse, splat},
    rows::Row,
    softness::Softness,
};
use crate::tuning::{ARRIVAL_GAP, BOUNCE_SPEED, SEPARATION_SPEED};

/// The motion of both sides.
type Pair<S> = [Motion<S>; 2];

impl<S: Simd, const N: usize> Batch<S, N> {
    /// Applies the impulses that the last tick ended with.
    #[inline(always)]
    pub(super) fn warm_start(&mut self, simd: S, velocities: &mut [Row]) {
        let (mut pair, mut impulses) = (self.gather(simd, velocities), [splat(simd, 0.0); N]);
        for (impulse, point) in impulses.iter_mut().zip(&self.points) {
            *impulse = point.impulse;
        }
        self.prefetch_next(1..2);
        self.press(simd, &mut pair, &impulses);
        self.rub(&mut pair, self.friction.sliding);
        self.twist(&mut pair, self.friction.twisting);
        self.scatter(simd, pair, velocities);
    }

    /// Before the bodies move: a gap may just be closed in this substep, and an overlap is a spring.
    #[inline(always)]
    pub(super) fn push(&mut self, simd: S, velocities: &mut [Row], softness: &Softness) {
        let (mut pair, mut demand) = (self.gather(simd, velocities), Demand::new(simd));
        for i in 0..N {
            let Point { gap, impulse, .. } = self.points[i];
            let is_apart = gap.simd_gt(0.0);
            let sag = impulse * self.coupling.give(i) * softness.compliance;
            let spring = (gap * softness.rate).max(-SEPARATION_SPEED) + sag;
            demand.impulses[i] = impulse;
            demand.excess[i] =
                self.parting(&pair, i) + is_apart.select(gap * softness.substep.recip(), spring);
            demand.compliance[i] =
                is_apart.select(splat(simd, 0.0), splat(simd, softness.compliance));
        }
        let impulses = self.meet(simd, &mut pair, demand);
        for (point, impulse) in self.points.iter_mut().zip(impulses) {
            point.impulse = impulse;
        }
        self.scatter(simd, pair, velocities);
    }

    /// After they have moved: takes back the speed that the springs gave, and applies friction.
    #[inline(always)]
    pub(super) fn relax(
        &mut self,
        simd: S,
        velocities: &mut [Row],
        moves: &[Row],
        softness: &Softness,
    ) {
        self.measure(simd, moves);
        let (mut pair, mut demand) = (self.gather(simd, velocities), Demand::new(simd));
        for i in 0..N {
            let Point { gap, impulse, .. } = self.points[i];
            demand.impulses[i] = impulse;
            demand.excess[i] = self.parting(&pair, i) + gap.max(0.0) * softness.substep.recip();
            // A point that has not arrived is not braked, or it would bounce off thin air.
            demand.cap[i] = gap
                .simd_gt(ARRIVAL_GAP as f32)
                .select(splat(simd, 0.0), demand.cap[i]);
        }
        let impulses = self.meet(simd, &mut pair, demand);
        let (mut pressure, mut grip) = (splat(simd, 0.0), splat(simd, 0.0));
        for (point, impulse) in self.points.iter_mut().zip(impulses) {
            (point.impulse, point.total) = (impulse, point.total + impulse);
            (pressure, grip) = (pressure + impulse, grip + impulse * point.distance);
        }
        self.resist_twisting(&mut pair, grip * self.friction.coefficient);
        self.resist_sliding(simd, &mut pair, pressure * self.friction.coefficient);
        self.scatter(simd, pair, velocities);
    }

    /// Brings the gaps up to date with the bodies' displacements.
    #[inline(always)]
    pub(super) fn measure(&mut self, simd: S, displacements: &[Row]) {
        let pair = self.gather(simd, displacements);
        for i in 0..N {
            self.points[i].gap = self.points[i].first_gap + self.parting(&pair, i);
        }
    }

    /// Aims each point that was struck at parting with e times its speed. False if none was.
    #[inline(always)]
    pub(super) fn aim_bounces(
        &mut self,
        simd: S,
        initial: &[Row],
        gains: &[Row],
        softness: &Softness,
    ) -> bool {
        let (before, gain) = (self.gather(simd, initial), self.gather(simd, gains));
        let mut any = false;
        for i in 0..N {
            let point = &self.points[i];
            let speed = (-self.parting(&before, i)).max(0.0);
            let pull = -self.parting(&gain, i) * softness.substep.recip();
            // v² = v₀² + 2 a s. Leaving out the fall within the tick would lose 5% of a 2 m drop.
            let fall = point.first_gap - point.gap;
            let impact = (speed * speed + pull * fall * 2.0).max(0.0).sqrt();
            let least = pull.max(0.0) * (2.0 * softness.tick) + BOUNCE_SPEED;
            let bounces = speed.simd_gt(least) & (point.total * self.restitution).simd_gt(0.0);
            let stays_out = -point.gap.max(0.0) * softness.substep.recip();
            // A point that has all but arrived was braked only so far that it would close its gap.
            let has_arrived = point.gap.simd_le(ARRIVAL_GAP as f32);
            let to_stop = has_arrived.select(-stays_out * self.coupling.mass[i], splat(simd, 0.0));
            // Poisson's law caps the impulse. Newton's alone gains energy where contacts are coupled.
            let cap = to_stop + (point.total + to_stop) * self.restitution;
            self.aims[i].parting = bounces.select(impact * self.restitution, stays_out);
            self.aims[i].impulse = splat(simd, 0.0);
            self.aims[i].cap = bounces.select(cap, splat(simd, f32::MAX));
            any |= bounces.any_true();
        }
        any
    }

    /// Adds the bounces to the tick's totals, but not to the impulses that the next tick starts from.
    #[inline(always)]
    pub(super) fn count_bounces(&mut self) {
        for i in 0..N {
            self.points[i].total += self.aims[i].impulse;
        }
    }

    /// Aims each point at losing the overlap that its spring does not see, and at gaining none.
    #[inline(always)]
    pub(super) fn aim_separation(&mut self, simd: S, softness: &Softness) {
        self.prefetch_next(2..4);
        for i in 0..N {
            let wanted = self.aims[i].hidden - self.points[i].gap.max(0.0);
            self.aims[i].parting = wanted.min(SEPARATION_SPEED * softness.tick);
            self.aims[i].cap = splat(simd, f32::MAX);
            self.aims[i].impulse = splat(simd, 0.0);
        }
    }

    /// One pass towards the aims, on velocities or on displacements.
    #[inline(always)]
    pub(super) fn reach_aims(&mut self, simd: S, rows: &mut [Row]) {
        let (mut pair, mut demand) = (self.gather(simd, rows), Demand::new(simd));
        for i in 0..N {
            let aim = self.aims[i];
            (demand.impulses[i], demand.cap[i]) = (aim.impulse, aim.cap);
            demand.excess[i] = self.parting(&pair, i) - aim.parting;
        }
        let impulses = self.meet(simd, &mut pair, demand);
        for (aim, impulse) in self.aims.iter_mut().zip(impulses) {
            aim.impulse = impulse;
        }
        self.scatter(simd, pair, rows);
    }

    #[inline(always)]
    fn resist_twisting(&mut self, pair: &mut Pair<S>, limit: Wide<S>) {
        let (before, speed) = (
            self.friction.twisting,
            self.normal.dot(pair[0].angular - pair[1].angular),
        );
        self.friction.twisting = (before - self.friction.twist_mass * speed)
            .max(-limit)
            .min(limit);
        self.twist(pair, self.friction.twisting - before);
    }

    /// Coulomb's law, with a round cone (PHYS-3). With no friction, nothing is lost (PHYS-6).
    #[inline(always)]
    fn resist_sliding(&mut self, simd: S, pair: &mut Pair<S>, limit: Wide<S>) {
        let friction = &self.friction;
        let own = pair[0].linear + pair[0].angular.cross(friction.arm);
        let slip = own - pair[1].linear - pair[1].angular.cross(friction.arm + self.offset);
        let (u, v) = (
            slip.dot(friction.tangents[0]),
            slip.dot(friction.tangents[1]),
        );
        let ([uu, uv, vv], before) = (friction.mass, friction.sliding);

        let stick = [before[0] - (uu * u + uv * v), before[1] - (uv * u + vv * v)];
        let sticks = (stick[0] * stick[0] + stick[1] * stick[1]).simd_le(limit * limit);
        // With one mass for both directions, sliding friction ends up straight against the slip.
        let slide = [
            before[0] - friction.least_mass * u,
            before[1] - friction.least_mass * v,
        ];
        let size = (slide[0] * slide[0] + slide[1] * slide[1]).sqrt();
        let scale = (limit * inverse(simd, size)).min(1.0);
        let after = [
            sticks.select(stick[0], slide[0] * scale),
            sticks.select(stick[1], slide[1] * scale),
        ];
        self.friction.sliding = after;
        self.rub(pair, [after[0] - before[0], after[1] - before[1]]);
    }

    /// How fast, or how far, point `i` parts.
    #[inline(always)]
    fn parting(&self, [own, other]: &Pair<S>, i: usize) -> Wide<S> {
        let at_center = own.linear - other.linear - other.angular.cross(self.offset);
        self.normal.dot(at_center) + self.points[i].lever.dot(own.angular - other.angular)
    }

    /// Finds the impulses that meet `demand`, and applies what is new of them.
    #[inline(always)]
    fn meet(&self, simd: S, pair: &mut Pair<S>, demand: Demand<S, N>) -> [Wide<S>; N] {
        self.prefetch_next(1..2);
        let impulses = self.coupling.solve(simd, demand);
        let mut changes = impulses;
        for (change, before) in changes.iter_mut().zip(demand.impulses) {
            *change -= before;
        }
        self.press(simd, pair, &changes);
        impulses
    }

    /// Applies an impulse along the normal at each point.
    #[inline(always)]
    fn press(&self, simd: S, [own, other]: &mut Pair<S>, impulses: &[Wide<S>; N]) {
        let (mut sum, mut moment) = (splat(simd, 0.0), Vector::zero(simd));
        for (point, &impulse) in self.points.iter().zip(impulses) {
            (sum, moment) = (sum + impulse, moment + point.lever.times(impulse));
        }
        self.prefetch_next(2..3);
        let ([near, far], impulse) = (&self.yields, self.normal.times(sum));
        own.linear = own.linear + impulse.times(near.linear);
        own.angular = own.angular + near * moment;
        other.linear = other.linear - impulse.times(far.linear);
        other.angular = other.angular - far * (moment + self.offset.cross(impulse));
    }

    /// Applies an impulse along the tangents at the centre of friction.
    #[inline(always)]
    fn rub(&self, [own, other]: &mut Pair<S>, [u, v]: [Wide<S>; 2]) {
        let ([near, far], friction) = (&self.yields, &self.friction);
        let impulse = friction.tangents[0].times(u) + friction.tangents[1].times(v);
        own.linear = own.linear + impulse.times(near.linear);
        own.angular = own.angular + near * friction.arm.cross(impulse);
        other.linear = other.linear - impulse.times(far.linear);
        other.angular = other.angular - far * (friction.arm + self.offset).cross(impulse);
    }

    /// Applies an angular impulse about the normal.
    #[inline(always)]
    fn twist(&self, [own, other]: &mut Pair<S>, impulse: Wide<S>) {
        own.angular = own.angular + &self.yields[0] * self.normal.times(impulse);
        other.angular = other.angular - &self.yields[1] * self.normal.times(impulse);
    }

    #[inline(always)]
    fn gather(&self, simd: S, rows: &[Row]) -> Pair<S> {
        let own = Motion::gather(simd, rows, &self.slots[0]);
        self.prefetch_next(0..1);
        if self.is_two_sided {
            [own, Motion::gather(simd, rows, &self.slots[1])]
        } else {
            [own, Motion::zero(simd)]
        }
    }

    #[inline(always)]
    fn scatter(&self, simd: S, [own, other]: Pair<S>, rows: &mut [Row]) {
        self.prefetch_next(3..4);
        own.scatter(simd, rows, &self.slots[0]);
        if self.is_two_sided {
            other.scatter(simd, rows, &self.slots[1]);
        }
    }
}
