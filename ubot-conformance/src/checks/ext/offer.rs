//! EXT-1: what is offered is constant, consistent and reachable.

use ubot_physics_api::ext::Extensions;

use super::extension::Extension;
use super::fixtures::{advance, flight_lab};
use crate::checks::Check;
use crate::contract::{Because, Failure, Outcome, THIS_RULE};
use crate::lab::Lab;
use crate::lab::props::SPOT;

pub(super) fn offer_is_constant() -> Check {
    let scene = "`ext_offered` is called many times: before a solver exists, while one does, and \
                 after it is dropped.";
    Check::new(
        "EXT-1",
        "ext::offer_is_constant_and_complete",
        scene,
        |subject| {
            let factory = subject.factory();
            let first = factory.ext_offered();
            if let Err(error) = first.validate() {
                let failure = Failure::new(
                    THIS_RULE,
                    "",
                    "each flag with those that it needs",
                    error.to_string(),
                );
                return Err(failure
                    .because("Add the missing flag, or use `with_prerequisites`.")
                    .into());
            }
            let expect_same = || -> Outcome {
                let mut offers = (0..20).map(|_| factory.ext_offered());
                let Some(other) = offers.find(|offer| *offer != first) else {
                    return Ok(());
                };
                let list = |offer: Extensions| {
                    format!("[{}]", offer.declared().collect::<Vec<_>>().join(", "))
                };
                let failure = Failure::new(THIS_RULE, "", list(first), list(other));
                Err(failure
                    .because("`ext_offered` depends on the factory's state. Return a constant.")
                    .into())
            };
            expect_same()?;
            // A factory that makes no solver is a matter for FACTORY-3.
            let solver = factory.create_solver(&subject.world);
            expect_same()?;
            drop(solver);
            expect_same()
        },
    )
}

pub(super) fn accessor_returns_the_trait(extension: &'static Extension) -> Check {
    let flag = extension.flag.name();
    let scene = format!(
        "`ext_{flag}` is called on three solvers: when they are new, after a body is added, after \
         a step, and after the body is removed."
    );
    let name = format!("ext::accessor_returns_the_trait::{flag}");
    Check::new("EXT-1", name, scene, move |subject| {
        let expect_trait = |lab: &mut Lab, when: &str| {
            let has_trait = (extension.has_trait)(lab.solver.unchecked_mut());
            lab.require(has_trait, format!("the trait, {when}"), "`None`").because(
                "The accessor is not implemented, a wrapper does not forward it, or it depends on \
                 the solver's state. Return `Some(self)`.",
            )
        };
        let mut labs = Vec::new();
        for number in 1..=3 {
            let mut lab = flight_lab(subject)?;
            lab.note(format!("This is solver {number}."));
            expect_trait(&mut lab, "from a new solver")?;
            let body = lab.add_test_body(SPOT)?;
            expect_trait(&mut lab, "after a body is added")?;
            advance(&mut lab, 1)?;
            expect_trait(&mut lab, "after a step")?;
            lab.remove(body)?;
            expect_trait(&mut lab, "after the last body is removed")?;
            labs.push(lab);
        }
        Ok(())
    })
    .needing(&[extension.flag])
    .foundation()
}
