//! The ubot-conformance program: tests a physics backend against the contract.
fn main() {}
