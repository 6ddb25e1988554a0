//! Feature coverage: which error-prone constructs a program executes, as opposed to only contains.

use std::collections::BTreeSet;

use super::arithmetic::{Operand, apply_binary};
use super::fixed_point::ONE;
use crate::ast::{AddressSpace, BinaryOp, Builtin, Expression, Op, Scalar, Type, VariableKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Feature {
    FractionalFloat,
    MatrixProduct,
    FloatDerivedIndex,
    FloatDerivedDivisor,
    SignedOverflow,
    AbsOfMinimum,
    /// A load of a composite with an array stride or a column stride below 16 bytes.
    PackedUniformLoad,
    /// A run-time index into an array or matrix in a `let` or a parameter.
    DynamicIndexIntoValue,
    /// An index that equals the element count, which a proof that is off by one would not clamp.
    IndexJustPastEnd,
    ArrayLength,
    CompositeViewLoad,
    ViewStore,
    SwizzleAssignment,
    CompoundSwizzleAssignment,
    ChainedSwizzleAssignment,
    IndexedSwizzleAssignment,
    SwizzleAssignmentWithCall,
    /// An index expression changed the value of the composite that it indexes.
    IndexModifiesBase,
    IndexModifiesSwizzle,
    /// A run-time operator or builtin call on 64-bit integers.
    Int64Operation,
    Int16Operation,
    /// A load from a uniform or storage buffer of a value with a 64-bit integer.
    Int64BufferLoad,
    Int16BufferLoad,
}

#[derive(Default)]
pub struct Coverage {
    pub features: BTreeSet<Feature>,
}

fn contains_float(expression: &Expression) -> bool {
    expression.contains_match(&|node| node.ty.first_scalar() == Scalar::F32)
}

fn is_runtime_expression(expression: &Expression) -> bool {
    expression.contains_match(
        &|node| matches!(&node.op, Op::Variable(variable) if variable.address_space().is_some()),
    )
}

fn is_swizzle(expression: &Expression) -> bool {
    matches!(expression.op, Op::Swizzle(_))
}

impl Coverage {
    pub fn record_if(&mut self, feature: Feature, condition: bool) {
        self.features.extend(condition.then_some(feature));
    }

    pub fn record_indexing(
        &mut self,
        base: &Expression,
        index: &Expression,
        is_base_modified: bool,
    ) {
        if is_runtime_expression(index) {
            let is_value =
                base.find_root_variable().is_some_and(|root| root.kind == VariableKind::Let);
            self.record_if(Feature::DynamicIndexIntoValue, is_value && base.ty.is_aggregate());
            self.record_if(Feature::FloatDerivedIndex, contains_float(index));
        }
        self.record_if(Feature::IndexModifiesBase, is_base_modified);
        self.record_if(Feature::IndexModifiesSwizzle, is_base_modified && is_swizzle(base));
    }

    pub fn record_load(&mut self, reference: &Expression) {
        let Some(root) = reference.find_root_variable() else { return };
        let is_packed = |ty: &Type| {
            matches!(ty, Type::Array(..) | Type::Matrix { .. })
                && ty.element_type(0).stride_in_bytes() < 16
        };
        for (feature, width) in [(Feature::Int64BufferLoad, 64), (Feature::Int16BufferLoad, 16)] {
            let has_width = |ty: &Type| ty.first_scalar().bit_width() == width;
            self.record_if(feature, root.is_buffer() && reference.ty.contains_match(&has_width));
        }
        let is_uniform = root.address_space() == Some(AddressSpace::Uniform);
        self.record_if(
            Feature::PackedUniformLoad,
            is_uniform && reference.ty.contains_match(&is_packed),
        );
        self.record_if(
            Feature::CompositeViewLoad,
            root.is_opaque_buffer() && reference.ty.is_aggregate(),
        );
    }

    pub fn record_assignment(
        &mut self,
        target: &Expression,
        op: Option<BinaryOp>,
        source: &Expression,
    ) {
        let is_view = target.find_root_variable().is_some_and(|root| root.is_opaque_buffer());
        self.record_if(Feature::ViewStore, is_view);
        let is_base_swizzle = target.operands.first().is_some_and(is_swizzle);
        if is_swizzle(target) {
            self.record_if(Feature::SwizzleAssignment, op.is_none());
            self.record_if(Feature::CompoundSwizzleAssignment, op.is_some());
            self.record_if(Feature::ChainedSwizzleAssignment, is_base_swizzle);
            self.record_if(Feature::SwizzleAssignmentWithCall, source.contains_call());
        }
        self.record_if(
            Feature::IndexedSwizzleAssignment,
            is_base_swizzle && matches!(target.op, Op::Index),
        );
    }

    pub fn record_operation(&mut self, expression: &Expression, values: &[Operand]) {
        use BinaryOp::{Add, Divide, Multiply, Remainder, Subtract};
        if !matches!(expression.op, Op::Binary(_) | Op::Builtin(_))
            || !is_runtime_expression(expression)
        {
            return;
        }
        let width = values[0].ty.first_scalar().bit_width();
        self.record_if(Feature::Int64Operation, width == 64);
        self.record_if(Feature::Int16Operation, width == 16);
        let x = values[0].get_component(0);
        match (&expression.op, values[0].ty.first_scalar()) {
            (op, Scalar::F32) => {
                self.record_if(Feature::FractionalFloat, x % ONE != 0);
                let has_matrix = values.iter().any(|operand| operand.ty.is_aggregate());
                self.record_if(
                    Feature::MatrixProduct,
                    has_matrix && matches!(op, Op::Binary(Multiply)),
                );
            }
            (Op::Binary(Divide | Remainder), _) => {
                self.record_if(
                    Feature::FloatDerivedDivisor,
                    contains_float(&expression.operands[1]),
                );
            }
            (Op::Binary(op @ (Add | Subtract | Multiply)), Scalar::I32) => {
                let result = apply_binary(*op, Scalar::I32, x, values[1].get_component(0));
                self.record_if(Feature::SignedOverflow, i32::try_from(result).is_err());
            }
            (Op::Builtin(Builtin::Abs), Scalar::I32) => {
                self.record_if(Feature::AbsOfMinimum, x == i128::from(i32::MIN));
            }
            _ => {}
        }
    }
}
