//! Generates the tests that prove a physics backend meets the contract.
mod random;
