//! The contract between a robot simulator and its physics backends: traits, types, units and a registry.
