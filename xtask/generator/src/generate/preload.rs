//! A semantics-preserving transformation that avoids a crash in Mesa 26's lavapipe.
//!
//! lavapipe also executes branches that no invocation takes, with an empty execution mask. A buffer
//! descriptor's address that is first computed in a loop in such a branch stays null, and a load
//! after the loop dereferences it. A load at the start of the entry point computes the address
//! under a full mask.

use super::ReservedGlobal;
use super::observations::collect_scalars;
use crate::ast::{BinaryOp, Expression, FunctionId, Op, Program, Statement, U32, VariableId};

/// Prepends `checksum += zero * buffer[0]` to the entry point, for each buffer. Has no effect if
/// shrinking has removed `checksum` or `zero`.
pub fn preload_buffers(program: &mut Program) {
    let variables = program.globals.iter().map(|global| &global.variable);
    let find_reserved = |global: ReservedGlobal| {
        let variable =
            variables.clone().find(|variable| variable.id == VariableId(global as usize));
        variable.map(Expression::from_variable)
    };
    let (Some(zero), Some(checksum), Some(entry_point)) = (
        find_reserved(ReservedGlobal::Zero),
        find_reserved(ReservedGlobal::Checksum),
        program.functions.iter_mut().find(|function| function.id == FunctionId::MAIN),
    ) else {
        return;
    };
    for buffer in variables.filter(|variable| variable.is_buffer()) {
        let mut value = Expression::from_variable(buffer);
        if buffer.is_opaque_buffer() {
            value =
                Expression::new(&U32, Op::BufferView, [value, Expression::from_integer(&U32, 0)]);
        }
        let mut scalars = Vec::new();
        collect_scalars(value, &mut scalars);
        let product =
            scalars.swap_remove(0).convert_to(&U32).apply_binary(BinaryOp::Multiply, zero.clone());
        entry_point
            .body
            .insert(0, Statement::Assign(checksum.clone(), Some(BinaryOp::Add), product));
    }
}
