//! A world that lets different physics backends move different bodies.
