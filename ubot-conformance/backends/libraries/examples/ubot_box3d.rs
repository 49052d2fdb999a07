//! Box3D as a shared library, for programs that take a backend by its path.

ubot_physics_ffi::export_backend!(ubot_backend_box3d::Box3dFactory);
