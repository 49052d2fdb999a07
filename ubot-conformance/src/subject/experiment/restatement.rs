//! Every restatement: its words in a report, and the layer that makes it.

use serde::{Deserialize, Serialize};
use ubot_physics_api::{BackendError, BackendFactory, Solver, WorldDesc};

use crate::subject::forms::bodies::{self, Edit, Unshared};
use crate::subject::forms::calls::{KeptAwake, NeverEmpty, ReadOnce};
use crate::subject::forms::frames::{self, Reframed};
use crate::subject::forms::ids::Renumbered;
use crate::subject::forms::layer::{Answer, over};
use crate::subject::forms::shapes::{self, Reshaped};
use crate::subject::forms::similarity::Similarity;
use crate::subject::forms::updates::{PosesEveryStep, Regrouped};

macro_rules! restatements {
    ($($variant:ident => $words:literal,)*) => {
        /// Another legal form of the same scene, which lacks one feature of the original.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub(crate) enum Restatement {
            $($variant,)*
        }

        impl Restatement {
            /// Those that name a mistake most exactly come first.
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            /// Completes "It passes with ...".
            pub(crate) fn words(self) -> &'static str {
                match self {
                    $(Self::$variant => $words,)*
                }
            }
        }
    };
}

restatements! {
    Shifted => "the whole scene moved by 2 mm",
    PackedArrays => "the arrays of the C interface packed, with no padding",
    LastingArguments => "the arguments of the C interface left intact after each call",
    Nudged => "bodies that start at rest given a speed of 0.004 mm/s",
    TinyFriction => "a friction of 0 raised to 0.0001",
    TinyRestitution => "a restitution of 0 raised to 0.0001",
    UnitScale => "a hand-over scale of 1",
    PositiveQuaternions => "each quaternion negated where w is negative",
    PlainNames => "short ASCII component names",
    Unshared => "a copy of the shapes for each body",
    RemovalsFirst => "removals sent in an update of their own",
    SmallIds => "scene ids renumbered from 1",
    FreshIds => "a new id for each scene body that returns",
    FreshComponents => "a new component and binding for each body",
    UniqueIds => "ids and components that no other solver has seen",
    PosesInOrder => "kinematic poses listed in the order of addition",
    TeleportAsAddition => "each teleport sent as a removal and an addition",
    FewAdditions => "scene bodies added in many small updates",
    NeverEmpty => "a distant body added before the last one is removed",
    KeptAwake => "resting bodies removed and added again, so that none sleeps",
    ExplicitInertia => "the shapes' inertia given explicitly",
    PrincipalAxes => "the body's frame turned to its principal axes",
    OriginAtCentreOfMass => "the body's origin moved to its centre of mass",
    ShapeUnrotated => "the shape's local rotation moved into its body's pose",
    ShapeCentred => "the shape's offset moved into its body's pose",
    NoLocalPose => "the shape's whole local pose moved into its body's pose",
    BodyUnrotated => "the own body's rotation baked into its shapes",
    SceneUnrotated => "the scene body's rotation baked into its shapes",
    SceneAtOrigin => "the scene body's position baked into its shapes",
    ShapesReversed => "each body's shapes in reverse order",
    HullReversed => "the hull's points in reverse order",
    HullReplaced => "the hull given as a box or a mesh",
    BoxAsHull => "boxes given as hulls",
    SphereAsCapsule => "spheres given as very short capsules",
    CapsuleAsSpheres => "capsules given as rows of spheres",
    MeshAsHulls => "each triangle given as a thin hull",
    MeshTwoSided => "each triangle given in both windings",
    MeshReversed => "the mesh's triangles in reverse order",
    MeshInPieces => "the mesh cut into pieces of 200 triangles",
    GravityDown => "the scene turned so that gravity points along -Z",
    NearOrigin => "the scene moved to the world's origin",
    Boosted => "a velocity of 1 m/s added to every body",
    Heavier => "every mass 1,000 times larger",
    Lighter => "every mass 1,000 times smaller",
    Larger => "every length 10 times larger",
    Smaller => "every length 10 times smaller",
    Slower => "time slowed 10 times, in as many steps",
    Faster => "time sped up 10 times, in as many steps",
    Substeps => "each step made as 8 shorter ones",
    PosesEveryStep => "one update of the kinematic poses before each step",
    SteadyClock => "end times that start at 0 and never jump",
    ReadOnce => "each state read exactly once after each step",
}

impl Restatement {
    /// Whether it leaves frames, units, handles and ids alone. Only then do the calls of an
    /// extension, which no layer rewrites, still mean the same.
    pub(crate) fn suits_extensions(self) -> bool {
        use Restatement::*;
        matches!(
            self,
            PackedArrays
                | LastingArguments
                | Nudged
                | TinyFriction
                | TinyRestitution
                | UnitScale
                | PositiveQuaternions
                | PlainNames
                | Unshared
                | FreshComponents
                | PosesInOrder
                | ExplicitInertia
                | ShapesReversed
                | HullReversed
                | HullReplaced
                | BoxAsHull
                | SphereAsCapsule
                | CapsuleAsSpheres
                | MeshAsHulls
                | MeshReversed
                | MeshInPieces
        )
    }

    /// Whether it gives one kind of shape as another.
    pub(crate) fn replaces_a_shape(self) -> bool {
        (Self::HullReplaced..=Self::MeshAsHulls).contains(&self)
    }

    /// Whether it changes own bodies in a way that a backend with a model of its own ignores.
    fn needs_plain_bodies(self) -> bool {
        use Restatement::*;
        matches!(
            self,
            ExplicitInertia
                | PrincipalAxes
                | OriginAtCentreOfMass
                | BodyUnrotated
                | GravityDown
                | Boosted
                | Heavier
                | Lighter
                | Larger
                | Smaller
                | Slower
                | Faster
        )
    }

    /// `number` tells this solver from the others of its check.
    pub(super) fn create_solver(
        self,
        factory: &dyn BackendFactory,
        world: &WorldDesc,
        number: usize,
    ) -> Answer<Box<dyn Solver>> {
        let is_plain = factory.capabilities().rigid_bodies;
        if self.needs_plain_bodies() && !is_plain {
            return Err(BackendError::new("the experiment needs plain bodies"));
        }
        let solver = || factory.create_solver(world);
        let without = |setting| factory.create_solver(&world.clone().with_setting(setting, false));
        let similar = |similarity: Similarity| similarity.create_solver(factory, world);
        let edit = |edit: Edit| Ok(over(solver()?, edit));
        let reframe = |form: Reframed| Ok(over(solver()?, form.for_own_bodies(is_plain)));
        let reshape = |change| Ok(over(solver()?, Reshaped::new(change, is_plain)));
        let renumber = |form: Renumbered| Ok(over(solver()?, form));
        let regroup = |form: Regrouped| Ok(over(solver()?, form));
        match self {
            Self::Shifted => similar(Similarity::shifted()),
            Self::PackedArrays => without("ubot.pad_arrays"),
            Self::LastingArguments => without("ubot.poison_arguments"),
            Self::Nudged => edit(Edit::bodies(bodies::nudge)),
            Self::TinyFriction => edit(Edit::materials(bodies::tiny_friction)),
            Self::TinyRestitution => edit(Edit::materials(bodies::tiny_restitution)),
            Self::UnitScale => edit(Edit::bodies(bodies::unit_scale)),
            Self::PositiveQuaternions => edit(Edit::quaternions(|it| *it *= it.w.signum())),
            Self::PlainNames => edit(Edit::plain_names()),
            Self::Unshared => Ok(over(solver()?, Unshared::default())),
            Self::RemovalsFirst => regroup(Regrouped::removals_first()),
            Self::SmallIds => renumber(Renumbered::small_ids()),
            Self::FreshIds => renumber(Renumbered::fresh_ids()),
            Self::FreshComponents => renumber(Renumbered::fresh_components()),
            Self::UniqueIds => renumber(Renumbered::unique_to_solver(number)),
            Self::PosesInOrder => regroup(Regrouped::poses_in_order()),
            Self::TeleportAsAddition => regroup(Regrouped::teleport_as_addition()),
            Self::FewAdditions => regroup(Regrouped::few_additions()),
            Self::NeverEmpty => Ok(over(solver()?, NeverEmpty::default())),
            Self::KeptAwake => Ok(over(solver()?, KeptAwake::default())),
            Self::ExplicitInertia => edit(Edit::bodies(bodies::explicit_inertia)),
            Self::PrincipalAxes => reframe(Reframed::own(frames::principal_axes)),
            Self::OriginAtCentreOfMass => reframe(Reframed::own(frames::centre_of_mass)),
            Self::ShapeUnrotated => reframe(Reframed::all(frames::shape_rotation)),
            Self::ShapeCentred => reframe(Reframed::all(frames::shape_centre)),
            Self::NoLocalPose => reframe(Reframed::all(frames::shape_pose)),
            Self::BodyUnrotated => reframe(Reframed::own(frames::world_axes)),
            Self::SceneUnrotated => reframe(Reframed::scene(frames::world_axes)),
            Self::SceneAtOrigin => reframe(Reframed::scene(frames::world_origin)),
            Self::ShapesReversed => edit(Edit::shape_lists(bodies::reverse)),
            Self::HullReversed => reshape(shapes::hull_reversed),
            Self::HullReplaced => reshape(shapes::hull_replaced),
            Self::BoxAsHull => reshape(shapes::box_as_hull),
            Self::SphereAsCapsule => reshape(shapes::sphere_as_capsule),
            Self::CapsuleAsSpheres => reshape(shapes::capsule_as_spheres),
            Self::MeshAsHulls => reshape(shapes::mesh_as_hulls),
            Self::MeshTwoSided => reshape(shapes::mesh_two_sided),
            Self::MeshReversed => reshape(shapes::mesh_reversed),
            Self::MeshInPieces => reshape(shapes::mesh_in_pieces),
            Self::GravityDown => similar(Similarity::gravity_down(world.gravity)),
            Self::NearOrigin => similar(Similarity::near_origin()),
            Self::Boosted => similar(Similarity::boosted(world.gravity)),
            Self::Heavier => similar(Similarity::mass(1e3)),
            Self::Lighter => similar(Similarity::mass(1e-3)),
            Self::Larger => similar(Similarity::length(10.0)),
            Self::Smaller => similar(Similarity::length(0.1)),
            Self::Slower => similar(Similarity::time(10.0)),
            Self::Faster => similar(Similarity::time(0.1)),
            Self::Substeps => similar(Similarity::substeps(8)),
            Self::PosesEveryStep | Self::SteadyClock => {
                let solver = solver()?;
                let form = PosesEveryStep::new(solver.step_seconds(), self == Self::SteadyClock);
                Ok(over(solver, form))
            }
            Self::ReadOnce => Ok(over(solver()?, ReadOnce::default())),
        }
    }
}
