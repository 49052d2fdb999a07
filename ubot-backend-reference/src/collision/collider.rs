//! All the shapes of one body.

use std::sync::Arc;

use smallvec::SmallVec;
use ubot_physics_api::{DVec3, Inertia, InvalidInput, Pose, Shape, ext::Solid};

use super::{
    Aabb, Cast, Convex,
    bvh::Bvh,
    mesh::{Facet, Mesh},
};

/// With more pieces than this, a collider gets a BVH.
const FEW_PIECES: usize = 8;

/// A convex shape or one triangle, at a pose.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub(crate) pose: Pose,
    pub(crate) convex: Convex,
}

impl From<Facet> for Piece {
    fn from(facet: Facet) -> Self {
        Self {
            pose: Pose::IDENTITY,
            convex: Convex::Facet(facet),
        }
    }
}

impl Piece {
    /// The greatest `direction · x` over the piece, for a unit direction.
    pub(crate) fn extent(&self, direction: DVec3) -> f64 {
        let local = self.pose.rotation.conjugate() * direction;
        let core = self.convex.support(local).dot(local);
        self.pose.position.dot(direction) + core + self.convex.radius()
    }

    /// The same piece in the frame where its own frame lies at `pose`.
    pub(crate) fn placed(&self, pose: &Pose) -> Self {
        Self {
            pose: *pose * self.pose,
            convex: self.convex.clone(),
        }
    }
}

/// The shapes of a body, in the body's frame.
#[derive(Debug)]
pub(crate) struct Collider {
    /// Most bodies have one, and holding that in place saves every pair a cache miss.
    pub(crate) pieces: SmallVec<[Piece; 1]>,
    pub(crate) bounds: Aabb,
    /// A legal mesh has no pose of its own.
    pub(super) meshes: Vec<Arc<Mesh>>,
    tree: Option<Box<Bvh>>,
}

impl Collider {
    pub(super) fn new(pieces: SmallVec<[Piece; 1]>, meshes: Vec<Arc<Mesh>>) -> Self {
        let of_piece = |piece: &Piece| piece.convex.bounds(&piece.pose);
        let of_meshes = meshes.iter().map(|mesh| mesh.bounds);
        let all = pieces.iter().map(of_piece).chain(of_meshes);
        let bounds = all.fold(Aabb::EMPTY, |all, one| all.union(&one));
        let tree = (pieces.len() > FEW_PIECES)
            .then(|| Bvh::new(0..pieces.len() as u32, |i| of_piece(&pieces[i as usize])).into());
        Self {
            pieces,
            bounds,
            meshes,
            tree,
        }
    }

    /// Returns the inertia of a body of `mass` kilograms, without building its hulls again.
    /// `shapes` are those that the collider was built from, and none is a mesh.
    pub(crate) fn inertia(&self, shapes: &[Shape], mass: f64) -> Result<Inertia, InvalidInput> {
        let solid = |(piece, shape): (&Piece, &Shape)| match &piece.convex {
            Convex::Hull(hull) => Ok(hull.solid),
            _ => Solid::from_shape(shape),
        };
        let solids = self.pieces.iter().zip(shapes).map(solid);
        Inertia::from_solids(&solids.collect::<Result<SmallVec<[_; 1]>, _>>()?, mass)
    }

    /// The collider's piece, if it is one convex shape and nothing else.
    #[inline]
    pub(crate) fn only_piece(&self) -> Option<&Piece> {
        match (self.pieces.as_slice(), self.meshes.is_empty()) {
            ([piece], true) => Some(piece),
            _ => None,
        }
    }

    /// The bounds of the collider placed at `pose`.
    #[inline]
    pub(crate) fn bounds_at(&self, pose: &Pose) -> Aabb {
        match self.only_piece() {
            Some(piece) => piece.convex.bounds(&(*pose * piece.pose)),
            None => self.bounds.placed(pose),
        }
    }

    /// Visits each piece and triangle whose bounds, in the body's frame, are `wanted`.
    #[inline]
    pub(crate) fn search(&self, wanted: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(&Piece)) {
        self.search_pieces(&wanted, |index| visit(&self.pieces[index]));
        for mesh in &self.meshes {
            mesh.search(&wanted, |facet| visit(&facet.into()));
        }
    }

    /// Visits the index of each of [`pieces`](Self::pieces) whose bounds are `wanted`.
    #[inline]
    pub(crate) fn search_pieces(
        &self,
        wanted: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(usize),
    ) {
        let mut offer = |index: usize| {
            let piece = &self.pieces[index];
            if wanted(&piece.convex.bounds(&piece.pose)) {
                visit(index);
            }
        };
        match &self.tree {
            Some(tree) => tree.search(&wanted, |index| offer(index as usize)),
            None => (0..self.pieces.len()).for_each(offer),
        }
    }

    /// Visits at least the pieces that `cast` enters within `limit`, which `visit` may shorten.
    #[inline]
    pub(super) fn cast_pieces(
        &self,
        cast: &impl Cast,
        limit: &mut f64,
        mut visit: impl FnMut(&Piece, &mut f64),
    ) {
        match &self.tree {
            Some(tree) => tree.cast(cast, limit, |i, limit| {
                visit(&self.pieces[i as usize], limit)
            }),
            None => self.pieces.iter().for_each(|piece| visit(piece, limit)),
        }
    }
}
