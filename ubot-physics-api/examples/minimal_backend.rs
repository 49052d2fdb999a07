//! The least that a backend's author writes: a cart that drives along at its hand-over velocity.
//!
//! It declares no `rigid_bodies`, so it owes no gravity, inertia or shapes. For a backend that has
//! those, and a conformance test, start from `ubot-conformance new NAME`.

#![forbid(unsafe_code)]

use ubot_physics_api::ext::BodyTable;
use ubot_physics_api::{
    BackendError, BackendFactory, BodyDesc, BodyHandle, BodyState, Capabilities, ComponentId,
    ContractVersion, DVec3, Registry, Shape, Solver, StepInfo, Transform, WorldDesc,
    register_backend,
};

struct CartFactory;

register_backend!(CartFactory);

impl BackendFactory for CartFactory {
    fn name(&self) -> &str {
        "cart"
    }

    fn contract_version(&self) -> ContractVersion {
        ContractVersion::V0_1
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::NONE.with_deterministic()
    }

    fn create_solver(&self, world: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        Ok(Box::new(CartSolver {
            step_seconds: world.requested_step_seconds()?.unwrap_or(0.01),
            carts: BodyTable::new(),
        }))
    }
}

struct CartSolver {
    step_seconds: f64,
    carts: BodyTable<BodyState>,
}

impl Solver for CartSolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        // `initial_state` turns the hand-over's centimetres into metres (UNIT-1).
        let state = desc.initial_state().with_angular_velocity(DVec3::ZERO);
        self.carts.add(desc, |_handle| Ok(state))
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        self.carts.remove(handle).map(drop)
    }

    fn step_seconds(&self) -> f64 {
        self.step_seconds
    }

    fn step(&mut self, _: &StepInfo) -> Result<(), BackendError> {
        for (_, cart) in self.carts.iter_mut() {
            cart.pose.position += cart.linear_velocity * self.step_seconds;
        }
        self.carts.mark_stepped();
        Ok(())
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        // There is no state before the first step (CALL-3).
        self.carts.stepped(handle).cloned()
    }
}

fn main() -> Result<(), BackendError> {
    let factory = Registry::global().require("cart")?;
    let mut solver = factory.create_solver(&WorldDesc::default())?;
    let start = Transform::from_translation_cm(DVec3::new(100.0, 0.0, 0.0));
    let cart = BodyDesc::new(ComponentId(1), start, [Shape::sphere(0.5)])
        .with_linear_velocity(DVec3::new(2.0, 0.0, 0.0));
    let handle = solver.add_body(&cart)?;
    for step in 1..=100 {
        solver.step(&StepInfo::new(f64::from(step) * solver.step_seconds()))?;
    }
    if let Some(state) = solver.body_state(handle) {
        println!("after 1 s the cart is at {:.2} m", state.pose.position);
    }
    Ok(())
}
