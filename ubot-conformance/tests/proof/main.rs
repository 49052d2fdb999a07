//! The proof that the checks are right: each faulty backend fails under the rule that it breaks,
//! every check fails for one of them, and backends that are odd but legal pass.

mod causes;
mod ext;
mod faulty;
mod imprecise;
mod legal;
mod loners;
mod models;
mod probes;
mod rig;
mod subsets;
mod toy;
mod verdicts;
