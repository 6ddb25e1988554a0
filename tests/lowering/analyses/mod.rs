//! The analyses that remove a guard or a memory access, each tested on both sides of its boundary.

mod coherence;
mod copy_elision;
mod definite_assignment;
mod discard;
mod forwarding;
mod hoisting;
mod range_analysis;
mod range_facts;
mod speculation;
mod termination;
