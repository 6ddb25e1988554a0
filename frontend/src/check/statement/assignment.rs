//! Validation of assignment, increment and decrement statements.

use wgslc_ir::{
    Access, AddressSpace, BinaryOp, Builtin, Diagnostic, LanguageFeature, Op, ScalarValue, Span,
    Type, TypeId, Value,
};

use crate::Departure;
use crate::check::operand::SwizzleIndices;
use crate::check::{Checked, Checker, ExprCategory, Operand};
use crate::syntax::{ExprId, ExprKind};

/// The kind of assignment, for diagnostics.
#[derive(Clone, Copy)]
enum AssignmentKind {
    Assign(ExprId),
    Compound(BinaryOp, ExprId),
    /// `++` or `--`.
    IncrementOrDecrement(BinaryOp),
}

impl Checker<'_> {
    // WGSL: Simple Assignment; Compound Assignment
    #[inline(never)]
    pub fn check_assignment(
        &mut self,
        target: ExprId,
        op: Option<BinaryOp>,
        expr: ExprId,
        span: Span,
    ) -> Checked<()> {
        let destination = self.check_assignment_target(
            target,
            op.map_or(AssignmentKind::Assign(expr), |op| AssignmentKind::Compound(op, expr)),
        );
        let old_value = op.map(|op| {
            destination
                .and_then(|destination| self.apply_load_rule(destination, target))
                .map(|old_value| (op, old_value))
        });
        let (mut value, destination) = (self.check_value_expression(expr)?, destination?);
        let ty = destination.value_type();
        if let Some((op, old_value)) = old_value.transpose()? {
            value = self.apply_binary(op, [old_value, value], [target, expr], span)?;
            if value.ty() != ty {
                let (result, ty) = (self.display_type(value.ty()), self.display_type(ty));
                return Err(self.report_error(
                    span,
                    format_args!(
                        "the result of `{op}` is `{result}`, which does not fit in `{ty}`"
                    ),
                ));
            }
        }
        if value.ty() != ty && !self.module.types.converts_to(value.ty(), ty) {
            if let Type::Atomic(scalar) = self.module.types.get(ty) {
                let value = self.convert_to_type(value, expr, TypeId::from_scalar(scalar))?;
                self.record_write(destination, span);
                self.emit_variadic_instruction(
                    Op::Builtin(Builtin::AtomicStore),
                    TypeId::VOID,
                    &[destination, value],
                    span,
                );
                return Ok(());
            }
            return Err(self.report_type_mismatch(
                value.ty(),
                expr,
                ty,
                self.find_declared_type(target),
            ));
        }
        let value = self.materialize_operand(value, ty, self.get_span(expr))?;
        self.emit_store(destination, value, span)
    }

    // WGSL: Phony Assignment
    #[inline(never)]
    pub fn check_phony_assignment(&mut self, expr: ExprId) -> Checked<()> {
        if self.find_handle_array(expr).is_some() {
            return Ok(());
        }
        let operand = self.check_value_expression(expr)?;
        if let ExprCategory::Override(_) = operand.category() {
            self.use_operand(operand);
        }
        Ok(())
    }

    /// Checks `target++` or `target--`.
    // WGSL: Increment and Decrement Statements
    #[inline(never)]
    pub fn check_increment_or_decrement(
        &mut self,
        op: BinaryOp,
        target: ExprId,
        span: Span,
    ) -> Checked<()> {
        let destination =
            self.check_assignment_target(target, AssignmentKind::IncrementOrDecrement(op))?;
        let ty = destination.value_type();
        let one = match ty.scalar().filter(|_| ty.is_scalar()) {
            Some(scalar) if scalar.is_integer() => ScalarValue::from_bits(scalar, 1),
            _ => {
                return Err(self.report_diagnostic(|| {
                    let found = self.display_type(ty);
                    Diagnostic::error(
                        span,
                        format!("`{op}{op}` takes an `i32` or `u32` variable, not `{found}`"),
                    )
                    .with_help(format!("write `{} {op}= 1`", self.quote_expr(target)))
                }));
            }
        };
        let old_value = self.apply_load_rule(destination, target)?;
        let new_value = self.apply_operation(
            Op::Binary(op),
            old_value.ty(),
            &[old_value, Operand::from_scalar_value(one)],
            span,
        )?;
        self.emit_store(destination, new_value, span)
    }

    /// Checks the left-hand side `target`, which must be a writable reference or swizzle view.
    fn check_assignment_target(
        &mut self,
        target: ExprId,
        kind: AssignmentKind,
    ) -> Checked<Operand> {
        let span = self.get_span(target);
        let destination = match self.ast[target].kind {
            ExprKind::Index { base: base_expr, index } => {
                // Without `swizzle_assignment` the result is a value, and the generic error would
                // not name the feature.
                let base =
                    self.check_expression(base_expr).and_then(|base| match base.category() {
                        ExprCategory::SwizzleView(..) => {
                            self.require_swizzle_assignment(target).and(Ok(base))
                        }
                        _ => Ok(base),
                    });
                self.check_index_expression(base, base_expr, index, span)?
            }
            _ => self.check_expression(target)?,
        };
        self.require_writable(destination, target, kind).map(|()| destination)
    }

    fn require_swizzle_assignment(&self, target: ExprId) -> Checked<()> {
        self.require_feature(
            LanguageFeature::SwizzleAssignment,
            self.get_span(target),
            "assigning to a swizzle",
        )
    }

    // WGSL: Simple Assignment
    #[inline]
    fn require_writable(
        &self,
        destination: Operand,
        target: ExprId,
        kind: AssignmentKind,
    ) -> Checked<()> {
        let store_type = destination.ty().pointee();
        let is_writable =
            matches!(destination.ty().space_and_access(), Some((_, Access::ReadWrite)))
                && self.module.types.flags(store_type).is_constructible();
        match destination.category() {
            ExprCategory::Reference(..) if is_writable => Ok(()),
            // WGSL: Swizzle Assignment. Only the final index list must be distinct.
            ExprCategory::SwizzleView(_, _, indices)
                if is_writable && !indices.has_duplicates() =>
            {
                self.require_swizzle_assignment(target)
            }
            _ => self.report_unwritable_target(destination, target, kind),
        }
    }

    /// Returns `Ok` for an assignment to an atomic that the dialect accepts.
    #[cold]
    fn report_unwritable_target(
        &self,
        destination: Operand,
        target: ExprId,
        kind: AssignmentKind,
    ) -> Checked<()> {
        let build_error = || {
            let text = self.quote_expr(target);
            let error =
                Diagnostic::error(self.get_span(target), format!("cannot assign to `{text}`"));
            let (Some(root), Some((space, access))) =
                (destination.root(), destination.ty().space_and_access())
            else {
                return self.explain_not_reference(error, target);
            };
            let declared = self.get_root_span(root);
            let store_type = destination.ty().pointee();
            match (destination.category(), space, access) {
                _ if matches!(self.module.types.get(store_type), Type::Atomic(_)) => error
                    .with_note("an atomic is accessed only through the atomic builtins")
                    .with_help(self.suggest_atomic_builtin(destination, target, kind)),
                (ExprCategory::Pointer(..), ..) => error.with_help(format!(
                    "it is a pointer; to write through it, assign to `*{text}`"
                )),
                (_, AddressSpace::Handle, _) => {
                    error.with_label(declared, "textures and samplers are set by the host")
                }
                (_, AddressSpace::Storage, Access::Read) => error
                    .with_label(declared, "this is read-only")
                    .with_help("give it the access mode `read_write`"),
                (_, _, Access::Read) => {
                    error.with_label(declared, format!("`{space}` memory is read-only"))
                }
                (ExprCategory::SwizzleView(..), ..) => {
                    error.with_note("the swizzle selects a component more than once")
                }
                _ => error.with_note(format!(
                    "a value of type `{}` cannot be written as a whole",
                    self.display_type(store_type)
                )),
            }
        };
        let is_atomic_store = matches!(kind, AssignmentKind::Assign(_))
            && destination.is_reference()
            && matches!(destination.ty().space_and_access(), Some((_, Access::ReadWrite)))
            && matches!(self.module.types.get(destination.ty().pointee()), Type::Atomic(_));
        match is_atomic_store {
            true => self.report_departure(Departure::AtomicAssignment, build_error),
            false => Err(self.report_diagnostic(build_error)),
        }
    }

    /// The help for an assignment to `target`, which is a reference or a pointer to an atomic.
    fn suggest_atomic_builtin(
        &self,
        atomic: Operand,
        target: ExprId,
        kind: AssignmentKind,
    ) -> String {
        let pointer = match atomic.is_reference() {
            true => self.format_address_of(target),
            false => self.quote_expr(target).into_owned(),
        };
        let (op, value) = match kind {
            AssignmentKind::IncrementOrDecrement(op) => (op, "1".into()),
            AssignmentKind::Compound(op, value) => (op, self.quote_expr(value)),
            AssignmentKind::Assign(value) => match self.ast[value].kind {
                // `atomicStore` of `x + 1` would lose concurrent updates.
                ExprKind::Binary { op, left, right }
                    if self.quote_expr(left) == self.quote_expr(target) =>
                {
                    (op, self.quote_expr(right))
                }
                _ => return format!("write `atomicStore({pointer}, {})`", self.quote_expr(value)),
            },
        };
        let builtin = match op {
            BinaryOp::Add => Builtin::AtomicAdd,
            BinaryOp::Subtract => Builtin::AtomicSub,
            BinaryOp::And => Builtin::AtomicAnd,
            BinaryOp::Or => Builtin::AtomicOr,
            BinaryOp::Xor => Builtin::AtomicXor,
            _ => {
                return format!(
                    "there is no atomic builtin for `{op}`; compute the new value in a loop until \
                     `atomicCompareExchangeWeak({pointer}, old_value, new_value).exchanged` is true"
                );
            }
        };
        format!("write `{builtin}({pointer}, {value})`")
    }

    #[inline]
    fn emit_store(&mut self, destination: Operand, value: Operand, span: Span) -> Checked<()> {
        self.record_write(destination, span);
        let (pointer, value) = match destination.category() {
            ExprCategory::SwizzleView(pointer, _, indices) => (
                pointer,
                self.insert_swizzle_components(
                    destination.ty().pointee(),
                    pointer,
                    indices,
                    value,
                    span,
                )?,
            ),
            _ => (self.intern_operand(destination), value),
        };
        let value = self.use_operand(value);
        self.emit_void_instruction(Op::Store, &[pointer, value], span);
        Ok(())
    }

    /// Loads the `vector` at `pointer` and replaces the components at `indices` with `value`.
    // WGSL: Swizzle Assignment
    #[inline(never)]
    fn insert_swizzle_components(
        &mut self,
        vector: TypeId,
        pointer: Value,
        indices: SwizzleIndices,
        value: Operand,
        span: Span,
    ) -> Checked<Operand> {
        let component_count = vector.component_count().unwrap_or(0);
        let old_value = match indices.count() < component_count {
            true => Operand::from_runtime_value(
                vector,
                self.emit_instruction(Op::Load, vector, &[pointer], span),
            ),
            false => value,
        };
        let mut components = [value; 4];
        for (component, component_index) in components.iter_mut().zip(0..component_count) {
            let (source, source_index) =
                match indices.iter().position(|selected| selected == component_index) {
                    Some(index) => (value, index as u32),
                    None => (old_value, component_index),
                };
            *component = self.apply_swizzle(
                source,
                SwizzleIndices::EMPTY.with_component(source_index),
                span,
            )?;
        }
        self.apply_operation(Op::Construct, vector, &components[..component_count as usize], span)
    }
}
