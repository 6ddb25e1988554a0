//! Operands that hide a loop's trip count from Mesa's loop analysis, which has two bugs.
//!
//! Mesa 22 and 26 miscompute the trip count of a wrapping loop with constant bounds. This loop runs
//! 10 times instead of 2:
//!
//! ```wgsl
//! if zero == 0u { for (var i = zero + 4294967294u; i >= 9u; i++) { count++; } }
//! ```
//!
//! Mesa 26 hangs in `nir_loop_analyze_impl` on this loop, also with naga's SPIR-V:
//!
//! ```wgsl
//! if zero == 0u { for (var i = 1u; i > zero; i += 2u) { count++; if count > zero { break; } } }
//! ```
//!
//! In both, Mesa folds `zero` because a dominating branch tests it. Generated branches test
//! `ReservedGlobal::Zero`, so these operands use a second uniform that no branch compares with 0.

use std::rc::Rc;

use super::Generator;
use crate::ast::{
    AddressSpace, BinaryOp, Builtin, Declaration, Expression, U32, Variable, VariableId,
    VariableKind,
};

/// Outside the range of sequential ids, since the variable is declared last, and only if it is used.
pub(super) const LOOP_ZERO_ID: VariableId = VariableId(usize::MAX);

fn create_loop_zero() -> Rc<Variable> {
    let kind = VariableKind::Var(AddressSpace::Uniform);
    Rc::new(Variable { id: LOOP_ZERO_ID, name: "loop_zero".to_owned(), ty: U32, kind })
}

impl Generator {
    fn reference_loop_zero(&mut self) -> Expression {
        self.loop_zero_use_count += 1;
        Expression::from_variable(&create_loop_zero())
    }

    /// The value of `bound`, which static analysis can only prove to be `bound` or 0. Each call has
    /// a different condition, so one loop's test implies nothing about another loop's bound.
    pub(super) fn make_opaque_loop_bound(&mut self, bound: &Expression) -> Expression {
        let loop_zero = self.reference_loop_zero();
        let nonzero = Expression::from_integer(&U32, self.loop_zero_use_count);
        let opaque_false = loop_zero.apply_binary(BinaryOp::Equal, nonzero);
        let zero = Expression::from_integer(&bound.ty, 0);
        bound.clone().apply_builtin(Builtin::Select, [zero, opaque_false])
    }

    /// The value of the integer expression `step`, with no statically known range.
    pub(super) fn make_opaque_loop_step(&mut self, step: Expression) -> Expression {
        self.reference_loop_zero().convert_to(&step.ty).apply_binary(BinaryOp::Add, step)
    }

    pub(super) fn declare_loop_zero(&mut self) {
        if self.loop_zero_use_count > 0 {
            let variable = create_loop_zero();
            self.program.globals.push(Declaration { variable, initializer: None });
        }
    }
}
