//! Built-in functions with a type template argument: `bitcast` and the buffer views.

use wgslc_ir::{
    AddressSpace, ArraySize, Builtin, Diagnostic, LanguageFeature, Op, Scalar, ScalarValue, Type,
    TypeFlags, TypeId, count_variants, resolve_bitcast_source,
};

use crate::check::{
    Call, Checked, Checker, EvaluationStage, ExprCategory, Operand, Reported, ViewExtent,
};
use crate::syntax::ExprId;

const _: () = assert!(
    count_variants!(Builtin, |builtin| builtin.takes_template()) == 3,
    "add the new builtin to `check_templated_call`"
);

impl Checker<'_> {
    #[inline(never)]
    pub(super) fn check_templated_call(
        &mut self,
        builtin: Builtin,
        call: &Call,
        operands: &mut [Operand],
    ) -> Checked<Operand> {
        let &[type_expr] = call.template else {
            return Err(self.report_diagnostic(|| {
                let example =
                    if builtin == Builtin::BufferArrayView { "array<u32>" } else { "u32" };
                Diagnostic::error(self.get_span(call.callee), format!("`{builtin}` takes one type"))
                    .with_help(format!("write it as in `{builtin}<{example}>(...)`"))
            }));
        };
        let ty = self.resolve_type(type_expr)?;
        match (builtin, &*operands) {
            (Builtin::Bitcast, &[operand]) => self.check_bitcast(call, operand, ty),
            (Builtin::Bitcast, _) => Err(self.report_wrong_argument_count(call, 1, None)),
            (Builtin::BufferView | Builtin::BufferArrayView, _) => {
                self.check_buffer_view(builtin, call, operands, ty, type_expr)
            }
            _ => unreachable!("`{builtin}` takes a template list but has no check"),
        }
    }

    // WGSL: `bitcast`
    fn check_bitcast(&mut self, call: &Call, operand: Operand, to: TypeId) -> Checked<Operand> {
        let Some(mut from) = resolve_bitcast_source(operand.ty(), to) else {
            return Err(self.report_diagnostic(|| self.build_bitcast_error(call, operand.ty(), to)));
        };
        // WGSL rejects `bitcast<u32>(-1)`, but Chrome converts the operand to `i32`, and existing
        // shaders depend on that.
        let is_negative =
            |component: ScalarValue| component.as_integer().is_some_and(i64::is_negative);
        if operand.ty().scalar() == Some(Scalar::AbstractInt)
            && self
                .intern_constant(operand)
                .is_some_and(|id| self.module.constants.components(id).any(is_negative))
        {
            from = from.with_scalar(Scalar::I32);
        }
        let operand = self.materialize_operand(operand, from, self.get_span(call.arguments[0]))?;
        self.apply_operation(Op::Bitcast, to, &[operand], call.span)
    }

    fn build_bitcast_error(&self, call: &Call, from: TypeId, to: TypeId) -> Diagnostic {
        let type_expr = call.template[0];
        let message = format!(
            "cannot bitcast `{}` to `{}`",
            self.display_type(from),
            self.quote_expr(type_expr)
        );
        let mut error = Diagnostic::error(call.span, message);
        for (ty, expr) in [(to, type_expr), (from, call.arguments[0])] {
            let size = match (ty.scalar(), ty.component_count()) {
                (Some(scalar), Some(count)) if scalar != Scalar::Bool => {
                    format!("{} bits", scalar.size() * count * 8)
                }
                _ => "not a number or a vector of numbers".to_owned(),
            };
            error = error.with_label(self.get_span(expr), size);
        }
        error.with_note(
            "`bitcast` takes a number or a vector of numbers to another of the same size",
        )
    }

    // WGSL: `bufferView`; `bufferArrayView`
    fn check_buffer_view(
        &mut self,
        builtin: Builtin,
        call: &Call,
        operands: &mut [Operand],
        view: TypeId,
        type_expr: ExprId,
    ) -> Checked<Operand> {
        self.require_viewable_type(builtin, view, type_expr)?;
        let (op, ty) = (Op::Builtin(builtin), self.apply_overload(builtin, call, operands, view)?);
        if let Some((AddressSpace::Uniform, _)) = ty.space_and_access() {
            self.check_uniform_view_layout(view, type_expr, operands, call)?;
        }
        // Even if all operands are runtime values, `view` may be larger than the buffer.
        if operands.iter().all(|operand| operand.evaluation_stage() == EvaluationStage::Runtime) {
            self.check_const_operands(op, ty, operands, call.span)?;
            self.defer_operand_check(op, ty, operands, call.span);
        }
        let root = operands[0].root().ok_or(Reported)?;
        let pointer = self.emit_checked_instruction(op, ty, operands, call.span)?;
        self.constrain_viewed_buffer(view, operands, call.span);
        Ok(Operand::new(ty, ExprCategory::Pointer(pointer.into(), root, ViewExtent::Subobject)))
    }

    fn require_viewable_type(
        &self,
        builtin: Builtin,
        view: TypeId,
        type_expr: ExprId,
    ) -> Checked<()> {
        let flags = self.module.types.flags(view);
        let reason = if !flags.is_host_shareable() {
            "a view's type must be host-shareable: numeric data, in a layout \
                that no `override` sets"
        } else if flags.intersects(TypeFlags::ATOMIC | TypeFlags::BUFFER) {
            "a view's type cannot be, or contain, an atomic or a buffer"
        } else if builtin == Builtin::BufferArrayView && !flags.contains(TypeFlags::RUNTIME_SIZED) {
            "the type must be, or end in, a runtime-sized array; for \
                others use `bufferView`"
        } else {
            return Ok(());
        };
        Err(self.report_diagnostic(|| {
            let message =
                format!("`{builtin}` cannot view a buffer as `{}`", self.quote_expr(type_expr));
            Diagnostic::error(self.get_span(type_expr), message).with_note(reason)
        }))
    }

    /// Validates a view of a uniform buffer on a device without `uniform_buffer_standard_layout`.
    // WGSL: `bufferView`; Address Space Layout Constraints
    fn check_uniform_view_layout(
        &mut self,
        view: TypeId,
        type_expr: ExprId,
        operands: &[Operand],
        call: &Call,
    ) -> Checked<()> {
        const STANDARD_LAYOUT: LanguageFeature = LanguageFeature::UniformBufferStandardLayout;
        if self.enabled_features.has(STANDARD_LAYOUT) {
            return Ok(());
        }
        self.check_layout(AddressSpace::Uniform, view, self.get_span(type_expr))?;
        if view.scalar().is_some() {
            return Ok(());
        }
        let (buffer, offset) = (operands[0], operands[1]);
        if offset.as_integer().is_some_and(|offset| offset % 16 != 0) {
            let subject = "an array or structure at an offset that is not a multiple of 16";
            self.require_feature(STANDARD_LAYOUT, self.get_span(call.arguments[1]), subject)?;
        }
        // An override `offset` must also be a multiple of 16. Check it as a `vec4u` view of a
        // runtime-sized buffer.
        let runtime_sized_pointer =
            buffer.ty().with_pointee(self.module.types.intern(Type::Buffer(ArraySize::Runtime)));
        let aligned_pointer = buffer.ty().with_pointee(TypeId::vector(Scalar::U32, 4));
        let operands = [Operand::new(runtime_sized_pointer, buffer.category()), offset];
        self.defer_operand_check(
            Op::Builtin(Builtin::BufferView),
            aligned_pointer,
            &operands,
            call.span,
        );
        Ok(())
    }
}
