//! The proof of the checks of `models`, on the reference with one mistake at a time.

mod drives;
mod fault;
mod joints;
mod legal;
mod links;
mod rig;
mod robot;
