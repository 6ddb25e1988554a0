//! The meaning that a dialect gives to const-expressions whose evaluation is an error in WGSL.

use wgslc_ir::eval::{self, EvalError};
use wgslc_ir::{
    Builtin, ConstId, Constant, Constants, LazyBTreeMap, Op, Scalar, ScalarValue, Span, Type,
    TypeFlags, TypeId,
};

use super::{Checked, Checker, Operand};
use crate::Departure;
use crate::float_limit::round_to_limit;
use crate::syntax::{ExprKind, Predeclared};

/// Whether [`Departure::ConstantArgument`] covers the constraints on the constant operands of `op`.
pub fn has_tolerated_constraints(op: Op) -> bool {
    use Builtin::*;
    matches!(
        op,
        Op::Builtin(
            Clamp
                | Smoothstep
                | Ldexp
                | SubgroupShuffle
                | SubgroupShuffleDown
                | SubgroupShuffleUp
                | SubgroupShuffleXor
        )
    )
}

/// Whether naga 31 has no constant evaluation for `builtin`, so that a call is a run-time
/// expression.
fn is_deferred_builtin(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(
        builtin,
        Bitcast | Determinant | Frexp | Ldexp | Mix | Modf | QuantizeToF16 | Smoothstep | Transpose
    ) || ["pack", "unpack"].iter().any(|prefix| builtin.name().starts_with(prefix))
}

/// The results of [`round_constant`] for composites, by constant and target type.
pub type RoundingCache = LazyBTreeMap<(ConstId, Scalar), ConstId>;

/// Replaces each scalar in `id` that rounds to a finite limit of `target` with that limit. `cache`
/// keeps the time linear where composites are shared.
fn round_constant(
    constants: &mut Constants,
    id: ConstId,
    target: Scalar,
    cache: &mut RoundingCache,
) -> ConstId {
    if let Some(value) = constants.scalar_value(id) {
        let float = value.as_float().or_else(|| Some(value.as_integer()? as f64));
        let limit = float.and_then(|float| round_to_limit(float, target));
        return limit.map_or(id, |limit| {
            constants.intern_scalar(ScalarValue::from_f64(value.scalar(), limit))
        });
    }
    if let Some(&rounded) = cache.get(&(id, target)) {
        return rounded;
    }
    let Constant::Composite(elements) = constants.get(id) else { return id };
    let mut elements = elements.to_vec();
    for element in &mut elements {
        *element = round_constant(constants, *element, target, cache);
    }
    let rounded = constants.intern_composite(constants.type_of(id), &elements);
    cache.insert((id, target), rounded);
    rounded
}

impl Checker<'_> {
    /// Reports `error` as `departure` if there is a `value` for it, and returns that value.
    fn report_recovered_value(
        &mut self,
        recovered: Option<(Departure, Operand)>,
        error: &EvalError,
        ty: TypeId,
        span: Span,
    ) -> Checked<Operand> {
        match recovered.filter(|_| !self.is_unevaluated) {
            Some((departure, value)) => {
                self.report_departure(departure, || error.to_diagnostic(span)).map(|()| value)
            }
            None => self.handle_evaluation_error(error, ty, span),
        }
    }

    /// Returns `operand` with its values rounded, if `error` says that one is beyond a float limit.
    fn round_operand(&mut self, error: &EvalError, operand: Operand) -> Option<ConstId> {
        let EvalError::OutOfRange { to, .. } = *error else { return None };
        let id = self.intern_constant(operand).filter(|_| to.is_float() && !self.is_unevaluated)?;
        Some(round_constant(&mut self.module.constants, id, to, &mut self.rounding_cache))
    }

    /// Handles the `error` of the automatic conversion of `operand` to `to`.
    #[cold]
    pub fn recover_from_range_error(
        &mut self,
        error: &EvalError,
        operand: Operand,
        to: TypeId,
        span: Span,
    ) -> Checked<Operand> {
        let rounded = self.round_operand(error, operand).map(|id| self.get_constant_operand(id));
        let value = rounded.and_then(|rounded| self.try_materialize(rounded, to).ok());
        self.report_recovered_value(
            value.map(|value| (Departure::RoundedFloatLimit, value)),
            error,
            to,
            span,
        )
    }

    /// Handles the `error` of the conversion of `operand` to its concretization, `to`.
    #[cold]
    pub fn recover_from_concretization_error(
        &mut self,
        error: &EvalError,
        operand: Operand,
        to: TypeId,
        fallbacks: &[Scalar],
        span: Span,
    ) -> Checked<Operand> {
        if !matches!(error, EvalError::OutOfRange { to: Scalar::I32, .. }) {
            return self.recover_from_range_error(error, operand, to, span);
        }
        let value = fallbacks.iter().find_map(|&scalar| {
            let ty = self.replace_leaf_scalar(to, scalar)?;
            self.try_materialize(operand, ty).ok()
        });
        self.report_recovered_value(
            value.map(|value| (Departure::LargeAbstractInteger, value)),
            error,
            to,
            span,
        )
    }

    /// The scalar, vector or nested array `ty` with `scalar` as its innermost component type.
    fn replace_leaf_scalar(&mut self, ty: TypeId, scalar: Scalar) -> Option<TypeId> {
        if let Type::Array { element, count, .. } = self.module.types.get(ty) {
            let element = self.replace_leaf_scalar(element, scalar)?;
            return Some(self.module.types.intern_array(element, count));
        }
        ty.component_count().map(|_| ty.with_scalar(scalar))
    }

    /// Handles the `error` of evaluating `op` on the constant `operands`.
    #[cold]
    pub fn recover_from_fold_error(
        &mut self,
        error: &EvalError,
        op: Op,
        ty: TypeId,
        operands: &[Operand],
        span: Span,
    ) -> Checked<Operand> {
        let constant = match (op, error, operands) {
            (Op::Convert, _, &[operand]) => {
                self.round_operand(error, operand).and_then(|rounded| {
                    let module = &mut self.module;
                    let id =
                        eval::evaluate(&module.types, &mut module.constants, op, ty, &[rounded]);
                    Some((Departure::RoundedFloatLimit, id.ok()?))
                })
            }
            (Op::Bitcast, EvalError::NotFiniteBits(_), &[operand]) => {
                self.intern_constant(operand).and_then(|bits| {
                    let id = eval::reinterpret_constant(&mut self.module.constants, ty, bits);
                    Some((Departure::NonFiniteBitcast, id.ok()?))
                })
            }
            _ => None,
        };
        if constant.is_none() && self.is_deferred_expression(op, operands, span) {
            self.report_departure(Departure::RuntimeEvaluation, || error.to_diagnostic(span))?;
            return self.emit_deferred_operation(op, ty, operands, span);
        }
        let recovered = constant.map(|(departure, id)| (departure, self.get_constant_operand(id)));
        self.report_recovered_value(recovered, error, ty, span)
    }

    /// Whether the operation `op` at `span` is in a function, and naga leaves it to run time: it is
    /// 64-bit arithmetic, or it contains a call to a deferred builtin.
    fn is_deferred_expression(&self, op: Op, operands: &[Operand], span: Span) -> bool {
        if self.function.start.is_none() || self.is_unevaluated || self.is_error_limit_exceeded() {
            return false;
        }
        let is_64_bit = |operand: &Operand| {
            self.module.types.flags(operand.ty()).intersects(TypeFlags::WIDTH_64)
        };
        // Expressions are stored in postorder, so their end offsets never decrease.
        let exprs = self.ast.exprs.as_slice();
        let end = exprs.partition_point(|expr| expr.span.end <= span.end);
        let mut subexprs = exprs[..end].iter().rev().take_while(|expr| expr.span.end > span.start);
        matches!(op, Op::Binary(_)) && operands.iter().any(is_64_bit) || subexprs.any(|expr| {
            let ExprKind::Call { callee, .. } = expr.kind else { return false };
            let callee = self.resolve_predeclared(self.split_template(callee).0);
            matches!(callee, Some(Predeclared::Builtin(builtin)) if is_deferred_builtin(builtin))
        })
    }

    fn emit_deferred_operation(
        &mut self,
        op: Op,
        ty: TypeId,
        operands: &[Operand],
        span: Span,
    ) -> Checked<Operand> {
        let operands = operands.iter().map(|&operand| {
            let concrete = self.module.types.concretize(&mut self.module.names, operand.ty());
            self.materialize_operand(operand, concrete, span)
        });
        let operands = operands.collect::<Checked<Vec<_>>>()?;
        let ty = self.module.types.concretize(&mut self.module.names, ty);
        Ok(Operand::from_runtime_value(ty, self.emit_variadic_instruction(op, ty, &operands, span)))
    }
}
