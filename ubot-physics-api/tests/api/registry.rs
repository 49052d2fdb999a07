//! HOST-1, HOST-2 and HOST-4, as far as the registry keeps them.

use std::sync::Arc;

use ubot_physics_api::*;

struct Named(&'static str, ContractVersion);

fn named(name: &'static str) -> Named {
    Named(name, ContractVersion::V0_1)
}

impl BackendFactory for Named {
    fn name(&self) -> &str {
        assert_ne!(self.0, "panics");
        if self.0 == "meddles" {
            assert!(Registry::global().unregister_package("any").is_err());
        }
        self.0
    }

    fn contract_version(&self) -> ContractVersion {
        self.1
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::NONE
    }

    fn create_solver(&self, _: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        Err(BackendError::new("only a name"))
    }
}

register_backend!(named("Zebra"));
register_backend!(named("apple"));
register_backend!(named("apple"));
register_backend!(named("meddles"));
register_backend!(named("panics"));

#[test]
fn linked_backends_come_first_and_sorted() {
    let registry = Registry::global();
    registry.register("late", named("b")).unwrap();
    registry.register("late", Box::new(named("a"))).unwrap();
    assert_eq!(registry.names(), ["apple", "meddles", "Zebra", "b", "a"]);
    assert_eq!(registry.package_of("ZEBRA").unwrap(), "ubot-physics-api");
    assert!(matches!(
        registry.link_errors(),
        [
            RegistryError::Panicked { .. },
            RegistryError::DuplicateName { .. }
        ]
    ));
}

#[test]
fn a_refused_registration_changes_nothing() {
    let registry = Registry::new();
    registry.register("first", named("Mine")).unwrap();
    let revision = registry.revision();
    for (factory, cause) in [
        (named("mINE"), "package `first` has already registered"),
        (named(" padded"), "no space"),
        (Named("future", ContractVersion::new(0, 2)), "contract 0.2"),
    ] {
        let message = registry
            .register("second", factory)
            .unwrap_err()
            .to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(registry.unregister_package("second").is_err());
    assert_eq!(
        (registry.names(), registry.revision()),
        (vec!["Mine".into()], revision)
    );
}

#[test]
fn a_package_goes_as_a_whole_and_is_in_use_until_let_go() {
    let registry = Registry::new();
    let shared: Arc<dyn BackendFactory> = Arc::new(named("a"));
    registry.register("pair", Arc::clone(&shared)).unwrap();
    registry.register("other", named("b")).unwrap();
    registry.register("pair", named("c")).unwrap();
    let held = registry.find("A").unwrap();

    let gone = registry.unregister_package("pair").unwrap();
    assert_eq!(gone.names(), ["a", "c"]);
    let message = registry.require("a").unwrap_err().to_string();
    assert!(message.contains("known backends: b.") && message.contains("use my_backend as _;"));

    registry.register("pair", shared).unwrap();
    assert!(!Arc::ptr_eq(&held, &registry.find("a").unwrap()));
    assert!(gone.is_in_use());
    drop(held);
    assert!(!gone.is_in_use());
}

#[test]
fn a_callback_cannot_change_the_registry_and_its_attempt_is_kept() {
    let registry = Registry::new();
    registry.register("mine", named("a")).unwrap();
    let panicked = std::panic::catch_unwind(|| {
        let _inside = callback::enter("step");
        drop(callback::enter("body_state"));
        assert!(registry.unregister_package("mine").is_err());
        assert!(registry.register("mine", named("b")).is_err());
        std::panic::resume_unwind(Box::new(()));
    });
    assert!(panicked.unwrap_err().is::<()>());
    assert_eq!(registry.names(), ["a"]);

    let refused = callback::take_refused().unwrap();
    assert_eq!(
        (refused.action, refused.callback),
        ("unregister a package", "step")
    );
    assert_eq!(callback::require_outside("go on"), Ok(()));
    assert_eq!(callback::take_refused(), None);
}
