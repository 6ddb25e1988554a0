//! Checksumming: statements that hash a program's intermediate values into its output.

use super::{Generator, ReservedGlobal, ScopeEntry};
use crate::ast::{BinaryOp, Block, Expression, F32, I32, Op, Scalar, Statement, Type, U32};

/// Hashing every scalar of a large value would dominate the cost of pipeline creation.
const MAX_OBSERVED_SCALARS: usize = 6;

impl Generator {
    /// Appends a statement to `block` that hashes some scalars of `value`.
    pub(super) fn observe_value(&mut self, value: Expression, block: &mut Block) {
        // A composite and a 64-bit integer are hashed in several parts, but evaluated once.
        let has_parts = value.ty.element_count() > 0 || value.ty.size_in_bytes() > 4;
        if has_parts && !matches!(value.op, Op::Variable(_)) {
            // The `let` has its own block, since it may shadow a name that the caller uses next.
            let mut nested = Block::new();
            self.with_block_scope(|this| {
                let value = this.declare_let(value, &mut nested);
                this.observe_value(value, &mut nested);
            });
            return block.push(Statement::Block(nested));
        }
        let mut scalars = Vec::new();
        collect_scalars(value, &mut scalars);
        self.rng.shuffle(&mut scalars);
        scalars.truncate(MAX_OBSERVED_SCALARS);
        let checksum = self.reference_reserved(ReservedGlobal::Checksum);
        let hash = scalars.into_iter().fold(checksum.clone(), |hash, scalar| {
            let bits = match scalar.ty {
                U32 => scalar,
                F32 => Expression::new(&I32, Op::ToFixedPoint, [scalar]).convert_to(&U32),
                Type::Scalar(Scalar::I64 | Scalar::U64) => {
                    let high = scalar
                        .clone()
                        .apply_binary(BinaryOp::ShiftRight, Expression::from_integer(&U32, 32));
                    let scaled = high
                        .convert_to(&U32)
                        .apply_binary(BinaryOp::Multiply, Expression::from_integer(&U32, 17));
                    scaled.apply_binary(BinaryOp::Add, scalar.convert_to(&U32))
                }
                _ => scalar.convert_to(&I32).convert_to(&U32),
            };
            hash.apply_binary(BinaryOp::Multiply, Expression::from_integer(&U32, 31))
                .apply_binary(BinaryOp::Add, bits)
        });
        block.push(Statement::Assign(checksum, None, hash));
    }

    /// Observes most of the variables from index `scope_start` of the scope on. The others have
    /// dead stores. Buffers are skipped, since the runner compares their whole contents.
    pub(super) fn observe_variables(&mut self, scope_start: usize, block: &mut Block) {
        let Some(first_id) = self.context.scope.get(scope_start).map(|entry| entry.variable.id)
        else {
            return;
        };
        let is_observable = |ScopeEntry { variable, .. }: &ScopeEntry| {
            variable.id >= first_id && !variable.is_buffer()
        };
        for ScopeEntry { variable, .. } in self.find_visible(is_observable) {
            if self.sample_bool(if variable.address_space().is_some() { 80 } else { 50 }) {
                let value = self.generate_path_root(&variable);
                self.observe_value(value, block);
            }
        }
    }

    pub(super) fn create_checksum_store(&self) -> Statement {
        let output = self.reference_reserved(ReservedGlobal::Output);
        Statement::Assign(output, None, self.reference_reserved(ReservedGlobal::Checksum))
    }
}

pub fn collect_scalars(value: Expression, scalars: &mut Vec<Expression>) {
    for (index, ty) in value.ty.iter_elements().enumerate() {
        let element = if let Type::Struct(_) | Type::Vector(..) = value.ty {
            Expression::new(&ty, Op::Member(index), [value.clone()])
        } else {
            let index = Expression::from_integer(&I32, index as u32);
            Expression::new(&ty, Op::Index, [value.clone(), index])
        };
        collect_scalars(element, scalars);
    }
    if value.ty.element_count() == 0 {
        scalars.push(value);
    }
}
