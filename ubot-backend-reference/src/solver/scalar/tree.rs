//! An articulation in reduced coordinates: its equations of motion, and its Jacobians.
//!
//! ```text
//! M(q) v̇ = τ + Σ J_iᵀ f_i - c(q, v)      v holds the joints' velocities, and those of a floating base
//! J_i v  = v_base + Σ S_j v_j            link i's twist; j runs over the joints from it to the root
//! ```
//!
//! M comes from the composite rigid body algorithm (CRBA), and the forces from the recursive
//! Newton-Euler algorithm (RNEA). The origin is the root's centre of mass.

use std::iter::successors;

use ubot_physics_api::{DMat3, DVec3};

use super::{
    Problem,
    spatial::{Spatial, SpatialInertia},
};

/// What the dynamics need of one link. Vectors are in world axes, from the origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TreeLink {
    /// An earlier link. The root has none, and no joint.
    pub(crate) parent: usize,
    /// S: the twist of a unit velocity of its joint.
    pub(crate) axis: Spatial,
    pub(crate) armature: f64,
    pub(crate) mass: f64,
    pub(crate) center: DVec3,
    /// About `center`.
    pub(crate) tensor: DMat3,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    link: TreeLink,
    dof: usize,
    inertia: SpatialInertia,
    /// Of the link and all below it.
    composite: SpatialInertia,
    /// Its twist, relative to a frame that moves with the origin.
    velocity: Spatial,
    /// J̇ v: its spatial acceleration when v̇ = 0.
    bias: Spatial,
    /// The wrench that a backward pass sums, or the twist that a forward pass does.
    sum: Spatial,
}

#[derive(Debug, Default)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    /// The first of a floating base's six degrees of freedom.
    base_dof: Option<usize>,
}

impl Tree {
    /// Takes the links, the root first, and adds their degrees of freedom and M to `problem`.
    /// `order` lists the other links, each after all below it, so that M's factor has no fill-in.
    pub(crate) fn build(
        &mut self,
        links: impl Iterator<Item = TreeLink>,
        order: &[usize],
        is_floating: bool,
        problem: &mut Problem,
    ) {
        self.nodes.clear();
        self.nodes.extend(links.map(|link| {
            let (inertia, zero) = (
                SpatialInertia::new(link.mass, link.center, link.tensor),
                Spatial::default(),
            );
            Node {
                link,
                dof: 0,
                inertia,
                composite: inertia,
                velocity: zero,
                bias: zero,
                sum: zero,
            }
        }));
        for &index in order {
            let Node {
                link, composite, ..
            } = self.nodes[index];
            self.nodes[link.parent].composite += composite;
            self.nodes[index].dof =
                problem.add_dof(link.axis.dot(&composite * link.axis) + link.armature, 1.0);
        }
        let whole = self.nodes[0].composite;
        self.base_dof = is_floating.then(|| {
            let [first, ..] = base_axes().map(|axis| problem.add_dof(axis.dot(&whole * axis), 1.0));
            first
        });

        // M_jk = S_jᵀ I_k S_k, for each j between k and the base. I_k is k's composite inertia.
        for node in &self.nodes[1..] {
            let momentum = &node.composite * node.link.axis;
            for (dof, axis) in self.axes(node.link.parent) {
                problem.add_mass(dof, node.dof, axis.dot(momentum));
            }
        }
        for (column, axis) in self.axes(0) {
            for (row, other) in self.axes(0).filter(|&(row, _)| row > column) {
                problem.add_mass(row, column, other.dot(&whole * axis));
            }
        }
    }

    /// The degree of freedom of the joint that moves `link`.
    pub(crate) fn dof(&self, link: usize) -> usize {
        self.nodes[link].dof
    }

    /// The columns of J_i: each degree of freedom that moves `link`, with its twist.
    fn axes(&self, link: usize) -> impl Iterator<Item = (usize, Spatial)> {
        let path = successors(Some(link), |&link| Some(self.nodes[link].link.parent));
        let joints = path
            .take_while(|&link| link > 0)
            .map(|link| (self.nodes[link].dof, self.nodes[link].link.axis));
        let base = self
            .base_dof
            .into_iter()
            .flat_map(|first| (first..).zip(base_axes()));
        joints.chain(base)
    }

    /// The same columns, as the velocity of the link's centre of mass and its angular velocity.
    pub(crate) fn jacobian(&self, link: usize) -> impl Iterator<Item = (usize, [DVec3; 2])> {
        let center = self.nodes[link].link.center;
        self.axes(link)
            .map(move |(dof, axis)| (dof, [axis.at(center), axis.angular]))
    }

    /// RNEA's forward pass. `rate` returns the velocity of the joint that moves a link.
    pub(crate) fn set_velocities(&mut self, base_angular: DVec3, rate: impl Fn(usize) -> f64) {
        self.nodes[0].velocity = Spatial::new(base_angular, DVec3::ZERO);
        for index in 1..self.nodes.len() {
            let link = &self.nodes[index].link;
            let (Node { velocity, bias, .. }, relative) =
                (self.nodes[link.parent], link.axis * rate(index));
            self.nodes[index].velocity = velocity + relative;
            self.nodes[index].bias = bias + velocity.cross_twist(relative);
        }
    }

    /// The acceleration of a link's centre of mass, and its angular one, when v̇ = 0.
    pub(crate) fn bias_acceleration(&self, link: usize) -> [DVec3; 2] {
        let Node {
            link,
            velocity,
            bias,
            ..
        } = &self.nodes[link];
        [
            bias.at(link.center) + velocity.angular.cross(velocity.at(link.center)),
            bias.angular,
        ]
    }

    /// RNEA's backward pass: sets f in `problem` for a kick of `seconds`. `external` returns the
    /// force at a link's centre of mass, and the torque.
    pub(crate) fn set_impulses(
        &mut self,
        external: impl Fn(usize) -> [DVec3; 2],
        seconds: f64,
        problem: &mut Problem,
    ) {
        for (index, node) in self.nodes.iter_mut().enumerate() {
            let [force, torque] = external(index);
            let inertial = &node.inertia * node.bias
                + node.velocity.cross_wrench(&node.inertia * node.velocity);
            node.sum =
                Spatial::new(torque + node.link.center.cross(force), force) + inertial * -1.0;
        }
        for index in (1..self.nodes.len()).rev() {
            let Node { link, dof, sum, .. } = self.nodes[index];
            problem.set_impulse(dof, link.axis.dot(sum) * seconds);
            self.nodes[link.parent].sum = self.nodes[link.parent].sum + sum;
        }
        for (dof, axis) in self.axes(0) {
            problem.set_impulse(dof, axis.dot(self.nodes[0].sum) * seconds);
        }
    }

    /// Calls `visit` with each link and J_i x, at its centre of mass.
    pub(crate) fn for_each_motion(&mut self, x: &[f64], mut visit: impl FnMut(usize, [DVec3; 2])) {
        self.nodes[0].sum = self
            .axes(0)
            .fold(Spatial::default(), |sum, (dof, axis)| sum + axis * x[dof]);
        for index in 0..self.nodes.len() {
            let Node { link, dof, .. } = self.nodes[index];
            if index > 0 {
                self.nodes[index].sum = self.nodes[link.parent].sum + link.axis * x[dof];
            }
            let twist = self.nodes[index].sum;
            visit(index, [twist.at(link.center), twist.angular]);
        }
    }
}

/// The twists of a floating base's degrees of freedom: three translations, and three rotations.
fn base_axes() -> [Spatial; 6] {
    std::array::from_fn(|i| match i {
        0..3 => Spatial::new(DVec3::ZERO, DVec3::AXES[i]),
        _ => Spatial::new(DVec3::AXES[i - 3], DVec3::ZERO),
    })
}
