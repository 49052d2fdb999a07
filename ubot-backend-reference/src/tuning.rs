//! The constants that shape the dynamics, each with its unit and its reason.

// ---- Time ----

/// The longest tick, in seconds. Longer steps are divided, so all step sizes behave alike.
pub(crate) const MAX_TICK: f64 = 1.0 / 60.0;
/// The wide solver's longest substep unless the options give a count, in seconds. It bounds the contacts' stiffness.
pub(crate) const MAX_SUBSTEP: f64 = 1.0 / 360.0;
/// The same where there are small bodies, which would sink by too much of their size.
pub(crate) const MAX_FINE_SUBSTEP: f64 = 1.0 / 720.0;
/// The same for the scalar solver, which is of second order and shortens its substeps as needed.
pub(crate) const MAX_SCALAR_SUBSTEP: f64 = 1.0 / 240.0;

// ---- Broad phase ----

/// The margin of a fat AABB, in metres, so that small moves need no new query.
pub(crate) const AABB_MARGIN: f64 = 0.05;
/// How far ahead a fat AABB follows the body's velocity, in seconds.
pub(crate) const AABB_PREDICTION: f64 = 0.06;
/// A body that moves further than this many of its radii in a tick is a bullet.
pub(crate) const BULLET_TRAVEL: f64 = 4.0;
/// The most pairs that one body has with dynamic bodies of its size or larger. It bounds the work
/// for bodies spawned in one place. A sphere in a close packing has 12.
pub(crate) const MAX_PAIRS: usize = 256;
/// Speeds, in m/s and rad/s, past which the solver's `f32` products overflow and spoil an island.
pub(crate) const MAX_SPEED: f64 = 1e12;

// ---- Contacts ----

/// Surfaces this close get a contact, in metres, so that a body struck within a tick is stopped too.
pub(crate) const CONTACT_MARGIN: f64 = 0.01;
/// For a small body, the margin is this fraction of its bounding radius.
pub(crate) const MARGIN_SHARE: f64 = 0.25;
/// A body is small if a shape of it has no greater inscribed radius, in metres. Its tolerances then
/// shrink with it.
pub(crate) const SMALL_RADIUS: f64 = 0.1;
/// Contacts are kept until their bodies have moved this far in all, in metres. It must stay well
/// under the margin, or a pair could close unseen.
pub(crate) const REUSE_DISTANCE: f64 = 0.006;
/// For a small body, that distance is at most this fraction of its bounding radius.
pub(crate) const REUSE_SHARE: f64 = 0.02;
/// In the wide solver, surfaces this close touch, in metres.
pub(crate) const TOUCHING_GAP: f64 = 0.0005;
/// A ledge lower than this, in metres, is a seam. It is half the thinnest legal shape.
pub(crate) const FLUSH: f64 = 0.0005;
/// The cosine of 5°. Normals this close are one contact, and a mesh edge this flat is no edge.
pub(crate) const SMOOTH_COSINE: f64 = 0.996_194_698;
/// Points this far above a contact's deepest, in metres, count half when four are chosen.
pub(crate) const SUPPORT_GAP: f64 = 0.001;
/// Friction is capped here, where nothing slides any more, to keep it within `f32`.
pub(crate) const MAX_FRICTION: f64 = 1e6;

// ---- The choice of solver ----

/// A world with more bodies in contact is crowded. Fewer leave most vector lanes empty.
pub(crate) const CROWD: usize = 64;
/// An island is loaded if a mass or force in it is this many times its lightest body's weight.
pub(crate) const LOAD_RATIO: f32 = 50.0;
/// The scalar solver's work grows with the square of a pile's size, so larger ones stay wide.
pub(crate) const MAX_SCALAR_MANIFOLDS: u32 = 64;
/// The same for a loaded island, in which the wide solver would be wrong, and not just coarse.
pub(crate) const MAX_LOADED_MANIFOLDS: u32 = 512;
/// Bodies within reach of an impact join its island until it has this many.
pub(crate) const MAX_JOINED_BODIES: usize = 24;

// ---- The scalar solver ----

/// The linear slop, as a fraction of a body's inscribed radius, and at most in metres.
pub(crate) const SLOP_SHARE: f64 = 1e-3;
pub(crate) const MAX_SLOP: f64 = 1e-4;
/// A body near a contact rotates at most this far in a substep, in radians. Its corners then stay
/// within 0.06% of its radius of their linearised paths.
pub(crate) const MAX_SUBSTEP_ANGLE: f64 = 0.035;
/// For that, the bodies of an island may have this many substeps in all in 1/60 s.
pub(crate) const SUBSTEP_BUDGET: f64 = 1024.0;
/// Past this rotation in a substep, in radians, a jointed island's energy is bounded.
pub(crate) const MAX_STABLE_ANGLE: f64 = 0.1;
/// Impacts that an island resolves at their exact times in one tick, times its number of bodies.
pub(crate) const IMPACT_BUDGET: usize = 64;
/// A larger island goes without two refinements that keep a rolling or spinning body's energy exact.
/// Its impacts take far more than they would save.
pub(crate) const FEW_BODIES: usize = 4;
/// An approach by this fraction of a body's radius in one substep is an impact, even with no bounce.
pub(crate) const IMPACT_TRAVEL: f64 = 0.05;
/// The error that the solver leaves in an acceleration, in m/s².
pub(crate) const ACCELERATION_TOLERANCE: f64 = 1e-5;
/// A body that is crushed by the scene resists with this many times its island's weight and momentum.
pub(crate) const MAX_CRUSH: f64 = 100.0;

// ---- The wide solver ----

/// A contact's natural frequency as a share of the substep rate. Softer, and tall stacks buckle.
/// Stiffer, and one pass per substep cannot keep up, so that piles jitter.
pub(crate) const CONTACT_STIFFNESS: f64 = 0.19;
/// The highest natural frequency, in hertz. Beyond it, nothing visible is gained.
pub(crate) const MAX_CONTACT_HERTZ: f64 = 240.0;
/// A contact's damping ratio. Far above 1, so that its spring never shows as a bounce.
pub(crate) const CONTACT_DAMPING: f64 = 20.0;
/// The speed that a contact's spring may give beyond carrying its load, in m/s. Deeper overlap is
/// hidden from it and corrected by moving the bodies, since the spring would throw them.
pub(crate) const SPRING_SPEED: f32 = 0.005;
/// How fast overlapping bodies are moved apart, in m/s. It never becomes their velocity.
pub(crate) const SEPARATION_SPEED: f32 = 3.0;
/// Passes that correct overlap. An acute corner needs several.
pub(crate) const SEPARATION_PASSES: usize = 4;
/// Slower impacts do not bounce, in m/s, on top of what gravity adds in two ticks.
pub(crate) const RESTITUTION_SPEED: f32 = 0.02;
/// Passes that apply restitution. A box that lands flat needs several to leave flat.
pub(crate) const RESTITUTION_PASSES: usize = 8;
/// Islands are solved in groups of at least this many contacts: enough to fill the vector lanes,
/// few enough to stay in the cache through all substeps.
pub(crate) const GROUP_CONTACTS: usize = 512;
/// The batches of up to this many contacts stay in one core's cache from pass to pass.
pub(crate) const CACHED_CONTACTS: usize = 1024;
/// A group of this many bodies is solved in two halves, which two threads can share.
pub(crate) const HALVED_BODIES: usize = 1024;
/// It is halved again until no part has more bodies than this, so that each stays in the cache.
pub(crate) const PART_BODIES: usize = 4096;
/// Below this rotation in one tick, in radians, the cheaper midpoint rule is as good as splitting.
pub(crate) const MIDPOINT_ANGLE: f64 = 0.02;
/// An asymmetric body rotates at most this far in one step of the splitting method, in radians.
pub(crate) const MAX_SPLITTING_ANGLE: f64 = 0.1;

// ---- CCD, sleeping, threads ----

/// The share of a shape's inner radius that is swept when it moves further than that in a tick.
pub(crate) const SWEPT_CORE: f64 = 0.5;
/// A supported body whose every point is slower than this, in m/s, is at rest.
pub(crate) const SLEEP_SPEED: f64 = 0.001;
/// For a small body, that speed is this many times its radius in a second.
pub(crate) const SLEEP_SPIN: f64 = 0.004;
/// An island sleeps when all of it has been at rest this long, in seconds.
pub(crate) const SLEEP_TIME: f64 = 0.5;
/// Islands are tested for sleep this often, in seconds.
pub(crate) const SLEEP_INTERVAL: f64 = 0.1;
/// Below this many bodies in contact, waking a thread costs more than it saves.
pub(crate) const MIN_THREADED_BODIES: usize = 256;
