//! The C ABI of the physics backend contract: header, loader and export macro.
