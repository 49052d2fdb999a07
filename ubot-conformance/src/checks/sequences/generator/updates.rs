//! The generator's scene updates.

use super::{Generator, Lane, tidy};
use crate::checks::sequences::sequence::{
    Call, Floor, FloorId, FloorKind, FloorShape, Move, Update,
};

impl Generator<'_> {
    /// Changes the floors of up to three lanes.
    pub(super) fn update_scene(&mut self) {
        let mut update = Update {
            steps_ahead: self.random.pick(&[0, 0, 1, 2, 4]),
            ..Update::default()
        };
        let mut untouched: Vec<usize> = (0..self.lanes.len()).collect();
        for _ in 0..self.random.pick(&[0, 1, 1, 1, 2, 2, 3]) {
            if !untouched.is_empty() {
                let lane = untouched.swap_remove(self.random.below(untouched.len()));
                self.change_floor(lane, &mut untouched, &mut update);
            }
        }
        let has_moved = !update.moved.is_empty();
        if update.moved.iter().any(|moved| !moved.teleported) {
            // A floor moves from one update to the next, so start a short frame.
            self.calls.push(Call::UpdateScene(Update::default()));
        }
        self.calls.push(Call::UpdateScene(update));
        if has_moved && !self.allows_overlaps {
            self.let_floors_arrive();
        }
    }

    fn change_floor(&mut self, lane: usize, untouched: &mut Vec<usize>, update: &mut Update) {
        let Some(floor) = self.lanes[lane].floor.clone() else {
            if self.allows_overlaps || self.lanes[lane].can_take_floor() {
                self.add_floor(lane, update);
            }
            return;
        };
        let choices = if floor.kind == FloorKind::Kinematic {
            7
        } else {
            4
        };
        match self.random.below(choices) {
            0..2 => self.remove_floor(lane, update),
            2..4 => {
                self.remove_floor(lane, update);
                self.add_floor(lane, update);
            }
            4 => self.lift_floor(lane, floor, update),
            _ => self.teleport_floor(lane, floor, untouched, update),
        }
    }

    fn remove_floor(&mut self, lane: usize, update: &mut Update) {
        let lane = &mut self.lanes[lane];
        if let Some(floor) = lane.floor.take() {
            update.removed.push(floor.id);
            lane.former.push(floor);
        }
    }

    /// The lane's last floor comes back, or its component does under a new id, or both are new.
    fn add_floor(&mut self, lane: usize, update: &mut Update) {
        let at = self.lanes[lane].top;
        let last = self.lanes[lane].former.pop();
        let floor = match (self.random.below(3), last) {
            (0, Some(last)) if last.kind == FloorKind::Kinematic || last.at == at => {
                Floor { at, ..last }
            }
            (1, Some(last)) => Floor {
                component: last.component,
                ..self.new_floor(lane)
            },
            _ => self.new_floor(lane),
        };
        update.added.push(floor.clone());
        self.lanes[lane].floor = Some(floor);
    }

    fn new_floor(&mut self, lane: usize) -> Floor {
        let kind = self.random.pick(&self.palette.floors);
        let shapes = [
            FloorShape::Box,
            FloorShape::Box,
            FloorShape::Hull,
            FloorShape::Mesh,
        ];
        let exact = if kind == FloorKind::Static { 4 } else { 3 };
        Floor {
            id: self.new_id(),
            component: self.ids.len() as u32,
            kind,
            shape: self.random.pick(&shapes[..exact]),
            at: self.lanes[lane].top,
        }
    }

    /// In no order, and often alike in the low 32 bits, so that a backend cannot use them as indices.
    fn new_id(&mut self) -> FloorId {
        loop {
            let high = self.random.pick(&[0, 1, 1 << 21, -1]);
            let id = (high << 32) + self.random.below(4 + self.ids.len() / 2) as FloorId;
            if !self.ids.contains(&id) {
                self.ids.push(id);
                return id;
            }
        }
    }

    fn lift_floor(&mut self, lane: usize, floor: Floor, update: &mut Update) {
        if self.allows_overlaps || self.lanes[lane].is_clear() {
            let [.., z] = &mut self.lanes[lane].top;
            *z = tidy(*z - 0.5 * z.signum());
            update.steps_ahead = 4;
            self.place_floor(lane, floor, false, update);
        }
    }

    fn teleport_floor(
        &mut self,
        lane: usize,
        floor: Floor,
        untouched: &mut Vec<usize>,
        update: &mut Update,
    ) {
        let is_free =
            |lane: &Lane| lane.floor.is_none() && (self.allows_overlaps || lane.is_clear());
        if let Some(index) = untouched
            .iter()
            .position(|&lane| is_free(&self.lanes[lane]))
        {
            self.lanes[lane].floor = None;
            self.place_floor(untouched.swap_remove(index), floor, true, update);
        }
    }

    fn place_floor(&mut self, lane: usize, floor: Floor, teleported: bool, update: &mut Update) {
        let (id, to) = (floor.id, self.lanes[lane].top);
        update.moved.push(Move { id, to, teleported });
        self.lanes[lane].floor = Some(Floor { at: to, ..floor });
    }

    /// Runs another frame and enough steps for any legal solver to reach the new poses.
    fn let_floors_arrive(&mut self) {
        if self.random.one_in(2) {
            self.step();
        }
        self.calls.push(Call::UpdateScene(Update {
            steps_ahead: 5,
            ..Update::default()
        }));
        self.run(0.5);
    }
}
