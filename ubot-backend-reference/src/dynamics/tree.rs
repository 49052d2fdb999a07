//! An articulation in reduced coordinates: its equations of motion, and its Jacobians.
//!
//! ```text
//! M(q) v̇ = τ + Σ J_iᵀ f_i - c(q, v)      v holds the joints' velocities, and those of a floating base
//! J_i v  = v_base + Σ S_j v_j            link i's twist; j runs over the joints from it to the root
//! ```
//!
//! M comes from the composite rigid body algorithm (CRBA), and the forces from the recursive
//! Newton-Euler algorithm (RNEA). The origin is the root's centre of mass.
//!
//! Each joint is numbered after all below it, and a floating base last. A joint's row of M then
//! spans just its subtree, and M's factor has no fill-in.

use ubot_physics_api::{DMat3, DVec3, ext::Joint};

use super::{
    Skyline,
    spatial::{Spatial, SpatialInertia},
};

/// One link at the present pose. Vectors are in world axes, from the origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkGeometry {
    /// S: the twist of a unit velocity of its joint. The root has none.
    pub(crate) axis: Spatial,
    pub(crate) mass: f64,
    pub(crate) center: DVec3,
    /// About `center`.
    pub(crate) tensor: DMat3,
}

#[derive(Clone, Debug, Default)]
struct Node {
    /// An earlier link. The root has none, and no joint.
    parent: usize,
    dof: usize,
    armature: f64,
    axis: Spatial,
    center: DVec3,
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

#[derive(Clone, Debug)]
pub(crate) struct Tree {
    /// By link, the root first.
    nodes: Vec<Node>,
    /// By a joint's degree of freedom: its link, and I S for that link's composite inertia I.
    order: Vec<usize>,
    momenta: Vec<Spatial>,
    /// 6 for a floating base, or 0: three translations, and three rotations.
    base_dofs: usize,
    mass: Skyline,
}

impl Tree {
    /// Joint `i` moves link `i + 1`.
    pub(crate) fn new(joints: &[Joint], is_floating: bool) -> Self {
        let mut nodes = vec![Node::default(); joints.len() + 1];
        let mut children = vec![Vec::new(); nodes.len()];
        for (joint, link) in joints.iter().zip(1..) {
            (nodes[link].parent, nodes[link].armature) = (joint.parent, joint.armature);
            children[joint.parent].push(link);
        }
        let (mut order, mut stack) = (Vec::new(), children[0].clone());
        while let Some(link) = stack.pop() {
            order.push(link);
            stack.extend(&children[link]);
        }
        order.reverse();

        let (mut mass, mut subtree) = (Skyline::default(), vec![1; nodes.len()]);
        for (dof, &link) in order.iter().enumerate() {
            nodes[link].dof = dof;
            subtree[nodes[link].parent] += subtree[link];
            mass.push_row(&vec![0.0; subtree[link]]);
        }
        let base_dofs = if is_floating { 6 } else { 0 };
        (1..=base_dofs).for_each(|dof| mass.push_row(&vec![0.0; order.len() + dof]));
        Self {
            nodes,
            momenta: vec![Spatial::default(); order.len() + base_dofs],
            order,
            base_dofs,
            mass,
        }
    }

    /// Once every link is set, call [`update_mass_matrix`](Self::update_mass_matrix).
    #[inline]
    pub(crate) fn set_link(&mut self, link: usize, geometry: &LinkGeometry) {
        let node = &mut self.nodes[link];
        (node.axis, node.center) = (geometry.axis, geometry.center);
        node.inertia = SpatialInertia::new(geometry.mass, geometry.center, geometry.tensor);
        node.composite = node.inertia;
    }

    /// CRBA: M_jk = S_jᵀ I_k S_k for each k in j's subtree, where I_k is k's composite inertia.
    pub(crate) fn update_mass_matrix(&mut self) {
        for (dof, &link) in self.order.iter().enumerate() {
            let Node {
                parent,
                axis,
                armature,
                composite,
                ..
            } = self.nodes[link];
            self.nodes[parent].composite += composite;
            self.momenta[dof] = &composite * axis;
            let (first, row) = self.mass.row_mut(dof);
            for (term, momentum) in row.iter_mut().zip(&self.momenta[first..]) {
                *term = axis.dot(*momentum);
            }
            row[dof - first] += armature;
        }
        for (index, dof) in self.base() {
            self.momenta[dof] = &self.nodes[0].composite * Spatial::UNITS[index];
            for (term, momentum) in self.mass.row_mut(dof).1.iter_mut().zip(&self.momenta) {
                *term = momentum.component(index);
            }
        }
    }

    pub(crate) fn mass_matrix(&self) -> &Skyline {
        &self.mass
    }

    /// The degree of freedom of the joint that moves `link`.
    #[inline]
    pub(crate) fn dof(&self, link: usize) -> usize {
        self.nodes[link].dof
    }

    /// Each component of a floating base's twist, with its degree of freedom.
    #[inline]
    fn base(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        (0..self.base_dofs).zip(self.order.len()..)
    }

    /// Visits the columns of J_i in order: each degree of freedom that moves `link`, with the
    /// twist that it gives, at the link's centre of mass.
    #[inline]
    pub(crate) fn for_each_column(&self, mut link: usize, mut visit: impl FnMut(usize, Spatial)) {
        let center = self.nodes[link].center;
        while link > 0 {
            let node = &self.nodes[link];
            visit(node.dof, node.axis.shifted(center));
            link = node.parent;
        }
        for (index, dof) in self.base() {
            visit(dof, Spatial::UNITS[index].shifted(center));
        }
    }

    /// RNEA's forward pass. `rates` are the joints' velocities.
    #[inline]
    pub(crate) fn set_velocities(&mut self, base_angular: DVec3, rates: impl Iterator<Item = f64>) {
        self.nodes[0].velocity = Spatial::new(base_angular, DVec3::ZERO);
        for (link, rate) in (1..self.nodes.len()).zip(rates) {
            let Node { velocity, bias, .. } = self.nodes[self.nodes[link].parent];
            let node = &mut self.nodes[link];
            let relative = node.axis * rate;
            (node.velocity, node.bias) =
                (velocity + relative, bias + velocity.cross_twist(relative));
        }
    }

    /// The acceleration of a link's centre of mass, and its angular one, when v̇ = 0.
    #[inline]
    pub(crate) fn bias_acceleration(&self, link: usize) -> [DVec3; 2] {
        let Node {
            center,
            velocity,
            bias,
            ..
        } = self.nodes[link];
        [
            bias.at(center) + velocity.angular.cross(velocity.at(center)),
            bias.angular,
        ]
    }

    /// RNEA's backward pass: visits each degree of freedom with its term of Σ J_iᵀ f_i - c.
    /// `external` returns the force at a link's centre of mass, and the torque.
    #[inline]
    pub(crate) fn for_each_force(
        &mut self,
        external: impl Fn(usize) -> [DVec3; 2],
        mut visit: impl FnMut(usize, f64),
    ) {
        for (link, node) in self.nodes.iter_mut().enumerate() {
            let [force, torque] = external(link);
            let inertial = &node.inertia * node.bias
                + node.velocity.cross_wrench(&node.inertia * node.velocity);
            node.sum = Spatial::new(torque + node.center.cross(force), force) - inertial;
        }
        for link in (1..self.nodes.len()).rev() {
            let Node {
                parent,
                dof,
                axis,
                sum,
                ..
            } = self.nodes[link];
            visit(dof, axis.dot(sum));
            self.nodes[parent].sum = self.nodes[parent].sum + sum;
        }
        for (index, dof) in self.base() {
            visit(dof, self.nodes[0].sum.component(index));
        }
    }

    /// Visits each link with J_i x, at its centre of mass.
    #[inline]
    pub(crate) fn for_each_motion(&mut self, x: &[f64], mut visit: impl FnMut(usize, [DVec3; 2])) {
        let base = &x[self.order.len()..][..self.base_dofs];
        self.nodes[0].sum = match *base {
            [x, y, z, a, b, c] => Spatial::new(DVec3::new(a, b, c), DVec3::new(x, y, z)),
            _ => Spatial::default(),
        };
        for link in 0..self.nodes.len() {
            let of_parent = self.nodes[self.nodes[link].parent].sum;
            let node = &mut self.nodes[link];
            if link > 0 {
                node.sum = of_parent + node.axis * x[node.dof];
            }
            visit(link, [node.sum.at(node.center), node.sum.angular]);
        }
    }
}
