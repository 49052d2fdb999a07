//! All the shapes of one body.

use smallvec::SmallVec;
use ubot_physics_api::{DVec3, InvalidInput, Pose};

use super::{Aabb, Convex, bvh::Bvh, mesh::Mesh};

/// With more pieces than this, a collider gets a tree.
const FEW_PIECES: usize = 8;

/// Why shapes could not be made into a collider.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ShapeError {
    #[error(transparent)]
    Illegal(#[from] InvalidInput),
    #[error("no convex hull could be built from its {0} points")]
    NoHull(usize),
    #[error("it has a kind of shape that this backend does not know")]
    UnknownKind,
}

/// A convex shape or one triangle, at a pose.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub(crate) pose: Pose,
    pub(crate) convex: Convex,
}

impl Piece {
    /// The greatest `direction · x` over the piece, for a unit direction.
    pub(super) fn extent(&self, direction: DVec3) -> f64 {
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
    meshes: Vec<Mesh>,
    tree: Option<Box<Bvh>>,
}

impl Collider {
    pub(super) fn new(pieces: SmallVec<[Piece; 1]>, meshes: Vec<Mesh>) -> Self {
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
        let mut offer = |piece: &Piece| {
            if wanted(&piece.convex.bounds(&piece.pose)) {
                visit(piece);
            }
        };
        match &self.tree {
            Some(tree) => tree.search(&wanted, |index| offer(&self.pieces[index as usize])),
            None => self.pieces.iter().for_each(offer),
        }
        for mesh in &self.meshes {
            mesh.search(&wanted, |facet| {
                visit(&Piece {
                    pose: Pose::IDENTITY,
                    convex: Convex::Facet(facet),
                });
            });
        }
    }
}
