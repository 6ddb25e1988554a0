//! IR emission: constant folding, override-expressions, instructions and automatic conversions.

use smallvec::SmallVec;
use wgslc_ir::eval::{self, EvalError};
use wgslc_ir::{
    ConstId, InstId, Op, PipelineCheck, Scalar, ScalarValue, Span, TypeFlags, TypeId, Value,
};

use super::constant_departures::has_tolerated_constraints;
use super::{Checked, Checker, EvaluationStage, ExprCategory, Operand};
use crate::Departure;

/// The fast path of automatic conversion, for an abstract scalar that fits the 32-bit type `to`.
#[inline(always)]
pub fn materialize_number(operand: Operand, to: TypeId) -> Option<Operand> {
    use Scalar::*;
    let ExprCategory::ConstScalar(bits) = operand.category() else { return None };
    // Constant arguments specialize the conversion.
    macro_rules! convert {
        ($from:ident, $to:ident) => {{
            let value = eval::materialize_scalar(ScalarValue::from_bits($from, bits), $to).ok()?;
            Some(Operand::from_scalar_value(value))
        }};
    }
    match (operand.ty(), to) {
        (TypeId::ABSTRACT_FLOAT, TypeId::F32) => convert!(AbstractFloat, F32),
        (TypeId::ABSTRACT_INT, TypeId::F32) => convert!(AbstractInt, F32),
        (TypeId::ABSTRACT_INT, TypeId::I32) => convert!(AbstractInt, I32),
        (TypeId::ABSTRACT_INT, TypeId::U32) => convert!(AbstractInt, U32),
        _ => None,
    }
}

impl Checker<'_> {
    /// Folds the pure operation `op`, or emits it at the evaluation stage of `operands`. They must
    /// be loaded and converted, so none is abstract unless all are constants.
    #[inline]
    pub fn apply_operation(
        &mut self,
        op: Op,
        ty: TypeId,
        operands: &[Operand],
        span: Span,
    ) -> Checked<Operand> {
        match EvaluationStage::from_operands(operands) {
            EvaluationStage::Runtime => Ok(Operand::from_runtime_value(
                ty,
                self.emit_checked_instruction(op, ty, operands, span)?,
            )),
            EvaluationStage::Const => self.fold_constant(op, ty, operands, span),
            EvaluationStage::Override => self.emit_override_expression(op, ty, operands, span),
        }
    }

    /// Emits `op` as a runtime instruction and validates its const and override `operands`.
    #[inline]
    pub fn emit_checked_instruction(
        &mut self,
        op: Op,
        ty: TypeId,
        operands: &[Operand],
        span: Span,
    ) -> Checked<InstId> {
        if eval::has_operand_constraints(op)
            && operands.iter().any(|operand| operand.evaluation_stage() != EvaluationStage::Runtime)
        {
            self.check_const_operands(op, ty, operands, span)?;
            self.defer_operand_check(op, ty, operands, span);
        }
        Ok(match *operands {
            [operand] => {
                let operand = self.use_operand(operand);
                self.emit_instruction(op, ty, &[operand], span)
            }
            [first, second] => {
                let values = [self.use_operand(first), self.use_operand(second)];
                self.emit_instruction(op, ty, &values, span)
            }
            _ => self.emit_variadic_instruction(op, ty, operands, span),
        })
    }

    /// Emits `op` without validating its `operands`.
    #[inline]
    pub fn emit_variadic_instruction(
        &mut self,
        op: Op,
        ty: TypeId,
        operands: &[Operand],
        span: Span,
    ) -> InstId {
        let mut values = SmallVec::<[Value; 16]>::new();
        for &operand in operands {
            values.push(self.use_operand(operand));
        }
        self.emit_instruction(op, ty, &values, span)
    }

    #[inline(always)]
    pub fn emit_instruction(
        &mut self,
        op: Op,
        ty: TypeId,
        operands: &[Value],
        span: Span,
    ) -> InstId {
        self.module.code.push(op, ty, operands, span)
    }

    /// Follows `value` through a chain of `let` declarations to their initializer. The chain length
    /// is bounded, because unreachable code can refer to removed instructions and so form a cycle.
    pub fn skip_lets(&self, value: Value) -> Value {
        const MAX_CHAIN_LENGTH: usize = 64;
        let code = &self.module.code;
        let get_initializer = |value: &Value| {
            let id = value.as_inst().filter(|&id| id < code.next_id())?;
            matches!(code[id].op, Op::Let(_)).then(|| code.operands(id)[0])
        };
        std::iter::successors(Some(value), get_initializer)
            .take(MAX_CHAIN_LENGTH)
            .last()
            .unwrap_or(value)
    }

    /// Emits an instruction that has no result.
    pub fn emit_void_instruction(&mut self, op: Op, operands: &[Value], span: Span) {
        self.emit_instruction(op, TypeId::VOID, operands, span);
    }

    /// Returns the IR value of the concrete `operand` for use by an instruction. An
    /// override-expression is recorded for evaluation at pipeline creation.
    #[inline(always)]
    pub fn use_operand(&mut self, operand: Operand) -> Value {
        operand.runtime_value().unwrap_or_else(|| self.use_early_operand(operand))
    }

    /// The const-expression and override-expression cases of [`Self::use_operand`].
    #[inline(never)]
    fn use_early_operand(&mut self, operand: Operand) -> Value {
        match operand.category() {
            ExprCategory::ConstScalar(bits) => {
                self.module.constants.intern_bits(operand.ty(), bits).into()
            }
            _ => self.use_composite_or_override(operand),
        }
    }

    #[inline(never)]
    fn use_composite_or_override(&mut self, operand: Operand) -> Value {
        match operand.category() {
            ExprCategory::Override(_) if self.is_unevaluated => {
                self.module.constants.intern_zero(operand.ty()).into()
            }
            ExprCategory::Override(id) => {
                self.pipeline_checks.push(PipelineCheck::Evaluate(id));
                id.into()
            }
            _ => self.intern_operand(operand),
        }
    }

    /// Returns the IR value of `operand` without recording a pipeline-creation check, for operands
    /// of lazily evaluated expressions.
    #[inline]
    pub fn intern_operand(&mut self, operand: Operand) -> Value {
        operand.runtime_value().unwrap_or_else(|| match operand.category() {
            ExprCategory::Override(id) => id.into(),
            _ => self.intern_constant(operand).unwrap_or(ConstId::FALSE).into(),
        })
    }

    /// Returns the constant id of `operand`, or `None` if it is not a const-expression.
    #[inline]
    pub fn intern_constant(&mut self, operand: Operand) -> Option<ConstId> {
        match operand.category() {
            ExprCategory::ConstComposite(id) => Some(id),
            ExprCategory::ConstScalar(bits) => {
                Some(self.module.constants.intern_bits(operand.ty(), bits))
            }
            _ => None,
        }
    }

    #[inline]
    pub fn get_constant_operand(&self, id: ConstId) -> Operand {
        match self.module.constants.scalar_value(id) {
            Some(value) => Operand::from_scalar_value(value),
            None => {
                Operand::new(self.module.constants.type_of(id), ExprCategory::ConstComposite(id))
            }
        }
    }

    // WGSL: Zero Value Built-in Functions
    pub fn get_zero_value(&mut self, ty: TypeId) -> Operand {
        let id = self.module.constants.intern_zero(ty);
        self.get_constant_operand(id)
    }

    // WGSL: `const` Expressions
    #[inline(never)]
    fn fold_constant(
        &mut self,
        op: Op,
        ty: TypeId,
        operands: &[Operand],
        span: Span,
    ) -> Checked<Operand> {
        let mut ids = SmallVec::<[ConstId; 16]>::new();
        for &operand in operands {
            ids.push(self.intern_constant(operand).unwrap_or(ConstId::FALSE));
        }
        let module = &mut self.module;
        match eval::evaluate(&module.types, &mut module.constants, op, ty, &ids) {
            Ok(id) => Ok(self.get_constant_operand(id)),
            Err(error) => self.recover_from_fold_error(&error, op, ty, operands, span),
        }
    }

    /// Reports `error`. In an unevaluated operand, returns the zero value of `ty` instead.
    // WGSL: `const` Expressions
    #[cold]
    pub fn handle_evaluation_error(
        &mut self,
        error: &EvalError,
        ty: TypeId,
        span: Span,
    ) -> Checked<Operand> {
        if self.is_unevaluated {
            Ok(self.get_zero_value(ty))
        } else {
            Err(self.report_diagnostic(|| error.to_diagnostic(span)))
        }
    }

    // WGSL: `override` Expressions
    #[cold]
    #[inline(never)]
    fn emit_override_expression(
        &mut self,
        op: Op,
        ty: TypeId,
        operands: &[Operand],
        span: Span,
    ) -> Checked<Operand> {
        if eval::has_operand_constraints(op) {
            self.check_const_operands(op, ty, operands, span)?;
        }
        let values: SmallVec<[Value; 4]> =
            operands.iter().map(|&operand| self.intern_operand(operand)).collect();
        let id = self.module.override_exprs.push(op, ty, &values, span);
        Ok(Operand::new(ty, ExprCategory::Override(id)))
    }

    /// Reports constant `operands` outside the domain of `op`, such as the divisor of `x / 0`.
    // WGSL: Arithmetic Expressions; Bit Expressions; Built-in Functions
    #[inline(never)]
    pub fn check_const_operands(
        &mut self,
        op: Op,
        ty: TypeId,
        operands: &[Operand],
        span: Span,
    ) -> Checked<()> {
        /// The maximum arity of an operation with operand rules.
        const MAX_OPERANDS: usize = 8;
        if self.is_unevaluated {
            return Ok(());
        }
        let mut constants = [(TypeId::VOID, None); MAX_OPERANDS];
        for (slot, &operand) in constants.iter_mut().zip(operands) {
            *slot = (operand.ty(), self.intern_constant(operand));
        }
        let constants = &constants[..operands.len().min(MAX_OPERANDS)];
        eval::check_operands(&self.module.types, &self.module.constants, op, ty, constants).or_else(
            |error| match has_tolerated_constraints(op) {
                true => {
                    self.report_departure(Departure::ConstantArgument, || error.to_diagnostic(span))
                }
                false => Err(self.report_error(span, error)),
            },
        )
    }

    /// Records a pipeline-creation check of `operands` if a value or type depends on an override.
    #[inline(never)]
    pub fn defer_operand_check(
        &mut self,
        op: Op,
        result: TypeId,
        operands: &[Operand],
        span: Span,
    ) {
        let depends_on_override = |operand: &Operand| {
            operand.evaluation_stage() == EvaluationStage::Override
                || self
                    .module
                    .types
                    .flags(operand.ty().pointee())
                    .contains(TypeFlags::OVERRIDE_SIZED)
        };
        if self.is_unevaluated
            || !operands.iter().any(depends_on_override)
            || has_tolerated_constraints(op)
                && Departure::ConstantArgument.is_accepted(self.dialect())
        {
            return;
        }
        let get_type_and_value = |&operand: &Operand| {
            (
                operand.ty(),
                (operand.evaluation_stage() != EvaluationStage::Runtime)
                    .then(|| self.intern_operand(operand)),
            )
        };
        let operands = operands.iter().map(get_type_and_value).collect();
        self.pipeline_checks.push(PipelineCheck::Operands { op, result, operands, span });
    }

    /// Converts the loaded `operand` to type `to`. The automatic conversion must be feasible.
    // WGSL: Conversion Rank
    #[inline(always)]
    pub fn materialize_operand(
        &mut self,
        operand: Operand,
        to: TypeId,
        span: Span,
    ) -> Checked<Operand> {
        if operand.ty() == to {
            return Ok(operand);
        }
        materialize_number(operand, to)
            .map_or_else(|| self.materialize_abstract_operand(operand, to, span), Ok)
    }

    #[cold]
    #[inline(never)]
    fn materialize_abstract_operand(
        &mut self,
        operand: Operand,
        to: TypeId,
        span: Span,
    ) -> Checked<Operand> {
        self.try_materialize(operand, to)
            .or_else(|error| self.recover_from_range_error(&error, operand, to, span))
    }

    /// Like [`Self::materialize_operand`], but reports no error.
    #[inline(always)]
    pub fn try_materialize(&mut self, operand: Operand, to: TypeId) -> Result<Operand, EvalError> {
        match (operand.category(), operand.as_scalar_value(), to.scalar()) {
            (_, Some(value), Some(scalar)) => {
                eval::materialize_scalar(value, scalar).map(Operand::from_scalar_value)
            }
            (ExprCategory::ConstComposite(id), ..) => {
                eval::materialize(&self.module.types, &mut self.module.constants, id, to)
                    .map(|id| Operand::new(to, ExprCategory::ConstComposite(id)))
            }
            _ => Ok(operand),
        }
    }

    /// Converts the loaded `operand` to the concretization of its type.
    // WGSL: Conversion Rank
    #[inline(always)]
    pub fn concretize_operand(&mut self, operand: Operand, span: Span) -> Checked<Operand> {
        if operand.evaluation_stage() == EvaluationStage::Const {
            self.concretize_constant(operand, &[Scalar::U32, Scalar::F32], span)
        } else {
            Ok(operand)
        }
    }

    /// Like [`Self::concretize_operand`], in a context where an integer must stay an integer.
    #[inline(always)]
    pub fn concretize_integer(&mut self, operand: Operand, span: Span) -> Checked<Operand> {
        if operand.evaluation_stage() == EvaluationStage::Const {
            self.concretize_constant(operand, &[Scalar::U32], span)
        } else {
            Ok(operand)
        }
    }

    /// `fallbacks` are the types that the dialect tries for an integer that does not fit `i32`.
    #[inline]
    fn concretize_constant(
        &mut self,
        operand: Operand,
        fallbacks: &[Scalar],
        span: Span,
    ) -> Checked<Operand> {
        let concrete = match operand.ty() {
            TypeId::ABSTRACT_INT => materialize_number(operand, TypeId::I32),
            TypeId::ABSTRACT_FLOAT => materialize_number(operand, TypeId::F32),
            _ => None,
        };
        concrete.map_or_else(|| self.concretize_constant_slow(operand, fallbacks, span), Ok)
    }

    #[cold]
    #[inline(never)]
    fn concretize_constant_slow(
        &mut self,
        operand: Operand,
        fallbacks: &[Scalar],
        span: Span,
    ) -> Checked<Operand> {
        let to = self.module.types.concretize(&mut self.module.names, operand.ty());
        if to == operand.ty() {
            return Ok(operand);
        }
        self.try_materialize(operand, to).or_else(|error| {
            self.recover_from_concretization_error(&error, operand, to, fallbacks, span)
        })
    }
}
