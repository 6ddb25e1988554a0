//! Differential testing: generates a random program from a seed, computes its results with a
//! reference interpreter, and compares them with a dispatch of the compiled program.

mod ast;
mod failure;
mod generate;
mod interpreter;
mod options;
mod runner;
mod shrink;
mod test_case;
mod worker;

pub use ast::Dialect;
pub use failure::{Failure, FailureKind};
pub use interpreter::Feature;
pub use runner::{Report, Runner};
pub use shrink::shrink_case;
pub use test_case::TestCase;
pub use worker::{Compiler, WorkerConfig, serve_jobs};
