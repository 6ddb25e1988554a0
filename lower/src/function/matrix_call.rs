//! Dispatch of subgroup matrix operations.

use super::{FunctionLowering, LoweredOperand};
use crate::subgroup_matrix::{MatrixAccess, MatrixLowering, lower_matrix_arithmetic};
use wgslc_ir::{Majorness, MatrixOp, TypeId, Value};

impl FunctionLowering<'_> {
    #[cold]
    #[inline(never)]
    pub(super) fn lower_matrix_op(
        &mut self,
        op: MatrixOp,
        ty: TypeId,
        operands: &[Value],
    ) -> LoweredOperand {
        match op {
            MatrixOp::Load(majorness) => {
                let access = self.resolve_matrix_access(ty, majorness, operands);
                LoweredOperand::Value(self.as_matrix_lowering().lower_load(access))
            }
            MatrixOp::Store(majorness) => {
                let matrix = self.get_value(operands[3]);
                let access =
                    self.resolve_matrix_access(self.b.type_of(matrix), majorness, operands);
                self.as_matrix_lowering().lower_store(access, matrix);
                LoweredOperand::Void
            }
            MatrixOp::Splat
            | MatrixOp::MultiplyAccumulate
            | MatrixOp::Add
            | MatrixOp::Subtract
            | MatrixOp::Scale => self.with_values(operands, |this, values| {
                LoweredOperand::Value(lower_matrix_arithmetic(&mut this.b, op, ty, values))
            }),
            MatrixOp::Length | MatrixOp::LoadComponent | MatrixOp::StoreComponent => {
                unreachable!("{op} is not in the checked form")
            }
        }
    }

    fn resolve_matrix_access(
        &mut self,
        matrix_ty: TypeId,
        majorness: Majorness,
        operands: &[Value],
    ) -> MatrixAccess {
        let path = self.get_path(operands[0]);
        let (offset, stride) = (self.get_value(operands[1]), self.get_value(operands[2]));
        MatrixAccess { matrix_ty, majorness, path, offset, stride }
    }

    fn as_matrix_lowering(&mut self) -> MatrixLowering<'_> {
        MatrixLowering {
            progressions: self.loops.list_progressions(&self.memory),
            b: &mut self.b,
            memory: &mut self.memory,
            diagnostics: &mut self.matrix_diagnostics,
            index_tables: &mut self.index_tables,
            safety: self.options.safety,
        }
    }
}
