//! What a backend promises.

flags! {
    /// What a backend promises. Start from [`NONE`](Self::NONE) and add each flag by name.
    ///
    /// Flags are only ever appended, and false always means the behaviour from before the flag
    /// existed. There is no `ALL`, since it would come to promise things not yet invented.
    ///
    /// ```
    /// use ubot_physics_api::Capabilities;
    ///
    /// const MINE: Capabilities = Capabilities::NONE.with_rigid_bodies().with_deterministic();
    /// assert_eq!(MINE.to_string(), "rigid_bodies, deterministic");
    /// ```
    pub struct Capabilities {
        /// It takes ordinary bodies and moves them freely under gravity.
        rigid_bodies, with_rigid_bodies;
        /// Its own bodies collide with each other.
        contacts, with_contacts;
        /// It wants static scene bodies and collides with them.
        static_scene_geometry, with_static_scene_geometry;
        /// It wants kinematic scene bodies and collides with them.
        kinematic_foreign_bodies, with_kinematic_foreign_bodies;
        /// Its states carry both accelerations.
        accelerations, with_accelerations;
        /// The same calls give the same bits, on one build and machine.
        deterministic, with_deterministic;
        /// Its own model has articulations in reduced coordinates. The kit does not check this.
        articulations, with_articulations;
        /// Its own model has joints between free bodies. The kit does not check this.
        maximal_coordinate_joints, with_maximal_coordinate_joints;
        /// Its own model gives gradients. The kit does not check this.
        differentiable, with_differentiable;
        /// Its own model has soft bodies. The kit does not check this.
        soft_bodies, with_soft_bodies;
        /// Its own model has cloth. The kit does not check this.
        cloth, with_cloth;
        /// Its own model has particles. The kit does not check this.
        particles, with_particles;
    }
}
