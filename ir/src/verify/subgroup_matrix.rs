//! The operand and result types of the subgroup matrix operations.

use super::IrForm;
use crate::{AddressSpace, MatrixOp, Scalar, Type, TypeId, Types};

pub(super) fn is_valid_matrix_op(
    types: &Types,
    form: IrForm,
    op: MatrixOp,
    ty: TypeId,
    operands: &[TypeId],
) -> bool {
    if let MatrixOp::Length | MatrixOp::LoadComponent | MatrixOp::StoreComponent = op {
        return matches!(form, IrForm::Lowered) && is_valid_component_op(types, op, ty, operands);
    }
    let Some(result) = types.as_subgroup_matrix(ty) else {
        let (MatrixOp::Store(_), [address @ .., matrix]) = (op, operands) else { return false };
        return ty == TypeId::VOID
            && types.as_subgroup_matrix(*matrix).is_some()
            && is_valid_address(types, form, address);
    };
    let scalar = TypeId::from_scalar(result.component.shader_scalar());
    match op {
        MatrixOp::Splat => operands == [scalar],
        MatrixOp::Load(_) => is_valid_address(types, form, operands),
        MatrixOp::Store(_)
        | MatrixOp::Length
        | MatrixOp::LoadComponent
        | MatrixOp::StoreComponent => false,
        MatrixOp::MultiplyAccumulate => {
            let &[left, right, accumulator] = operands else { return false };
            let factors = types.as_subgroup_matrix(left).zip(types.as_subgroup_matrix(right));
            accumulator == ty
                && factors.is_some_and(|(left, right)| result.is_product_of(left, right))
        }
        MatrixOp::Add | MatrixOp::Subtract => operands == [ty, ty],
        MatrixOp::Scale => operands == [ty, scalar],
    }
}

fn is_valid_component_op(types: &Types, op: MatrixOp, ty: TypeId, operands: &[TypeId]) -> bool {
    let [variable, rest @ ..] = operands else { return false };
    let Some((AddressSpace::Function, _)) = variable.space_and_access() else { return false };
    let Some(matrix) = types.as_subgroup_matrix(variable.pointee()) else { return false };
    let scalar = TypeId::from_scalar(matrix.component.shader_scalar());
    match *rest {
        [] => (op, ty) == (MatrixOp::Length, TypeId::U32),
        [TypeId::U32] => (op, ty) == (MatrixOp::LoadComponent, scalar),
        [TypeId::U32, value] => (op, ty, value) == (MatrixOp::StoreComponent, TypeId::VOID, scalar),
        _ => false,
    }
}

fn is_valid_address(types: &Types, form: IrForm, operands: &[TypeId]) -> bool {
    let ((IrForm::Checked, &[pointer, TypeId::U32, TypeId::U32])
    | (IrForm::Lowered, &[pointer, TypeId::U32])) = (form, operands)
    else {
        return false;
    };
    let element = match (form, types.get(pointer.pointee())) {
        (IrForm::Checked, Type::Array { element, .. }) => element,
        (IrForm::Lowered, Type::Atomic(scalar)) => TypeId::from_scalar(scalar),
        _ => pointer.pointee(),
    };
    // VUID-StandaloneSpirv-Pointer-08973
    matches!(pointer.space_and_access(), Some((AddressSpace::Storage | AddressSpace::Workgroup, _)))
        && element.component_count().is_some()
        && element.scalar() != Some(Scalar::Bool)
}
