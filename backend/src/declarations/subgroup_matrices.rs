//! Declaration of cooperative matrix types, and of their 8-bit component types.

use crate::capabilities::RequiredCapability;
use crate::emitter::Emitter;
use spirv::{CooperativeMatrixUse, Op, Scope, Word};
use wgslc_ir::{
    self as ir, MatrixComponent, MatrixRole, Module, SubgroupMatrix, TypeFlags, TypeId,
};

/// Whether emitting `module` declares a cooperative matrix type. The type table is not enough, as it
/// keeps the types of dead code and of other entry points.
pub(crate) fn declares_subgroup_matrix(module: &Module) -> bool {
    let has_matrix = |ty: TypeId| {
        let ty = if ty.is_pointer() { ty.pointee() } else { ty };
        module.types.flags(ty).contains(TypeFlags::SUBGROUP_MATRIX)
    };
    module.types.has_subgroup_matrix()
        && (module.globals.iter().any(|(_, global)| has_matrix(global.ty))
            || (module.code.insts.iter()).any(|(_, inst)| {
                matches!(inst.op, ir::Op::SubgroupMatrix(_)) || has_matrix(inst.ty)
            }))
}

impl Emitter<'_> {
    pub(super) fn declare_matrix_type(&mut self, matrix: SubgroupMatrix) -> Word {
        self.capabilities.add(RequiredCapability::CooperativeMatrixKHR);
        let matrix_use = match matrix.role {
            MatrixRole::Left => CooperativeMatrixUse::MatrixAKHR,
            MatrixRole::Right => CooperativeMatrixUse::MatrixBKHR,
            MatrixRole::Result => CooperativeMatrixUse::MatrixAccumulatorKHR,
        };
        let component = self.get_component_type_id(matrix.component);
        let [scope, rows, columns, matrix_use] =
            [Scope::Subgroup as u32, matrix.rows.into(), matrix.columns.into(), matrix_use as u32]
                .map(|operand| self.get_u32_constant(operand));
        self.write_type(
            Op::TypeCooperativeMatrixKHR,
            &[component, scope, rows, columns, matrix_use],
        )
    }

    pub(crate) fn get_component_type_id(&mut self, component: MatrixComponent) -> Word {
        use MatrixComponent::{F16, F32, I8, I32, U8, U32};
        match component {
            U8 | I8 => {
                self.capabilities.add(RequiredCapability::Int8);
                self.intern_declaration(Op::TypeInt, &[], &[8, (component == I8).into()])
            }
            F32 | F16 | U32 | I32 => {
                self.get_type_id(TypeId::from_scalar(component.shader_scalar()))
            }
        }
    }
}
