//! The loader, tested on small files. Expected values are closed forms in the contract's axes.

#![forbid(unsafe_code)]

mod errors;
mod fixtures;
mod joints;
mod masses;
mod meshes;
mod mutations;
mod packages;
mod second_reader;
mod text;
