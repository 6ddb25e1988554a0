//! Validation of `const`, `let` and `override` declarations, and of const assertions.

use wgslc_ir::eval::LiteralDisplay;
use wgslc_ir::{
    Diagnostic, LanguageFeature, Op, Override, ScalarValue, TypeFlags, TypeId, Use, Value,
};

use super::DeclState;
use crate::check::scalar_rules::is_override_scalar;
use crate::check::{Checked, Checker, EvaluationStage, ExprCategory, Operand, Reported};
use crate::syntax::{self, AttributeKind, Decl, ExprId, ExprKind, Ident};

/// The effective type and initializer of a declaration. `ty` can be valid when `value` is not.
pub struct TypedInitializer {
    pub ty: TypeId,
    pub value: Checked<Option<Operand>>,
}

impl Checker<'_> {
    /// Checks `name: ty = initializer`, where either may be absent. An inferred type is
    /// concretized.
    // WGSL: Variable and Value Declarations
    #[inline(always)]
    pub fn check_type_and_initializer(
        &mut self,
        name: Ident,
        ty: Option<ExprId>,
        initializer: Option<ExprId>,
    ) -> Checked<TypedInitializer> {
        match (ty, initializer) {
            (None, Some(expr)) => {
                let operand = self.check_value_expression(expr)?;
                let operand = self.concretize_operand(operand, self.get_span(expr))?;
                Ok(TypedInitializer { ty: operand.ty(), value: Ok(Some(operand)) })
            }
            (Some(type_expr), _) => self.check_typed_initializer(type_expr, initializer),
            (None, None) => Err(self.report_error(
                name.span,
                format_args!("`{}` needs a type or an initializer", self.quote_span(name.span)),
            )),
        }
    }

    #[inline(always)]
    fn check_typed_initializer(
        &mut self,
        type_expr: ExprId,
        initializer: Option<ExprId>,
    ) -> Checked<TypedInitializer> {
        let ty = self.resolve_type(type_expr);
        let value = initializer.map(|expr| {
            let operand = self.check_value_expression(expr)?;
            // No value has this type. The caller reports an error specific to the declaration.
            let flags = self.module.types.flags(ty?);
            if !flags.is_constructible() && !flags.contains(TypeFlags::NON_PLAIN) {
                return Err(Reported);
            }
            self.convert_to_declared_type(operand, expr, ty?, type_expr)
        });
        Ok(TypedInitializer { ty: ty?, value: value.transpose() })
    }

    // WGSL: `const` Declarations
    pub fn check_const_declaration(&mut self, value: syntax::ValueDecl) -> Checked<Operand> {
        let operand = match value.ty {
            Some(type_expr) => {
                let TypedInitializer { ty, value } =
                    self.check_typed_initializer(type_expr, Some(value.initializer))?;
                self.require_constructible(ty, self.get_span(type_expr), "a `const`")?;
                value?.ok_or(Reported)?
            }
            None => self.check_value_expression(value.initializer)?,
        };
        self.require_evaluation_stage(
            operand,
            EvaluationStage::Const,
            value.initializer,
            "the value of a `const`",
        )
    }

    /// Records a module-scope `const` for reflection.
    pub fn record_constant(&mut self, name: Ident, operand: Operand) {
        use crate::check::ExprCategory::{ConstComposite, ConstScalar};
        use wgslc_ir::{DeclaredConstant, DeclaredValue, ScalarValue};
        let ty = operand.ty();
        let value = match (operand.category(), ty.scalar()) {
            (ConstScalar(bits), Some(scalar)) => {
                DeclaredValue::Scalar(ScalarValue::from_bits(scalar, bits))
            }
            (ConstComposite(id), _) => DeclaredValue::Composite(id),
            _ => return,
        };
        let constant = DeclaredConstant { name: self.add_name(name), span: name.span, ty, value };
        self.module.declared_constants.push(constant);
    }

    // WGSL: `let` Declarations
    #[inline]
    pub fn check_let_declaration(
        &mut self,
        name: Ident,
        declared: syntax::ValueDecl,
    ) -> Checked<Operand> {
        if let Some(array) = self.find_handle_array(declared.initializer)
            && declared.ty.is_none()
        {
            return Ok(array);
        }
        let TypedInitializer { ty, value } =
            self.check_type_and_initializer(name, declared.ty, Some(declared.initializer))?;
        if !ty.is_pointer() && !self.module.types.flags(ty).is_constructible() {
            let span = self.get_span(declared.ty.unwrap_or(declared.initializer));
            if self.is_handle_type(ty) {
                self.require_feature(
                    LanguageFeature::TextureAndSamplerLet,
                    span,
                    "a `let` of a texture or sampler",
                )?;
            } else {
                self.require_constructible(ty, span, "a `let`")?;
            }
        }
        let Ok(Some(operand)) = value else {
            // Error recovery: uses are still checked against the declared type.
            return if ty.is_pointer() { Err(Reported) } else { Ok(Operand::placeholder(ty)) };
        };
        let (op, value) = (Op::Let(self.add_name(name)), self.use_operand(operand));
        let value = self.emit_instruction(op, ty, &[value], name.span).into();
        let category = match operand.category() {
            ExprCategory::Pointer(_, root, view) => ExprCategory::Pointer(value, root, view),
            _ => ExprCategory::Runtime(value),
        };
        Ok(Operand::new(ty, category))
    }

    // WGSL: `override` Declarations; `id`
    pub fn check_override_declaration(
        &mut self,
        decl: &Decl,
        type_expr: Option<ExprId>,
        initializer: Option<ExprId>,
    ) -> Checked<DeclState> {
        let id = self.ast[decl.attributes].iter().find_map(|attribute| match attribute.kind {
            AttributeKind::Id(expr) => {
                self.check_integer_attribute(expr, "`@id`", 0..=u16::MAX.into()).ok()
            }
            _ => None,
        });
        let TypedInitializer { ty, value } =
            self.check_type_and_initializer(decl.name, type_expr, initializer)?;
        if !ty.is_scalar() {
            let span = type_expr.or(initializer).map_or(decl.name.span, |expr| self.get_span(expr));
            if !self.module.types.flags(ty).contains(TypeFlags::INVALID) {
                self.report_error(
                    span,
                    format_args!("an `override` must be a scalar, not `{}`", self.display_type(ty)),
                );
            }
            return Ok(DeclState::Error);
        }
        if let Some(scalar) = ty.scalar().filter(|&scalar| !is_override_scalar(scalar)) {
            return Err(self.report_diagnostic(|| {
                Diagnostic::error(
                    decl.name.span,
                    format!("an `override` cannot have type `{scalar}`"),
                )
                .with_note(
                    "the host gives its value as an `f64`, which cannot hold every 64-bit integer",
                )
            }));
        }
        let default =
            self.check_module_scope_initializer(value, initializer, "the default of an `override`");
        let declared = Override {
            name: self.add_name(decl.name),
            span: decl.name.span,
            ty,
            id: id.map(|id| id as u16),
            default,
            uses: self.collect_uses(decl),
        };
        let id = self.module.overrides.push(declared);
        let node = self.module.override_exprs.push(Op::Override(id), ty, &[], decl.name.span);
        Ok(DeclState::Value(
            Operand::new(ty, ExprCategory::Override(node)),
            Some(Use::Override(id)),
        ))
    }

    /// Returns the initializer `value` if it is a valid const-expression or override-expression.
    // WGSL: Variable and Value Declarations
    pub fn check_module_scope_initializer(
        &mut self,
        value: Checked<Option<Operand>>,
        expr: Option<ExprId>,
        subject: &str,
    ) -> Option<Value> {
        let operand = self
            .require_evaluation_stage(value.ok()??, EvaluationStage::Override, expr?, subject)
            .ok()?;
        Some(self.intern_operand(operand))
    }

    // WGSL: `override` Declarations
    pub fn check_override_ids(&self) {
        let overrides = self.module.overrides.as_slice().iter();
        let mut ids: Vec<_> =
            overrides.filter_map(|declaration| Some((declaration.id?, declaration.span))).collect();
        ids.sort_unstable();
        for pair in ids.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            self.report_diagnostic(|| {
                Diagnostic::error(pair[1].1, format!("two overrides have `@id({})`", pair[1].0))
                    .with_label(pair[0].1, "the other one")
            });
        }
    }

    // WGSL: Const Assertion Statement
    pub fn check_const_assert(&mut self, condition: ExprId) -> Checked<()> {
        let operand = self.check_condition(condition)?;
        let operand = self.require_evaluation_stage(
            operand,
            EvaluationStage::Const,
            condition,
            "the condition of a `const_assert`",
        )?;
        if operand.as_scalar_value() == Some(ScalarValue::Bool(true)) {
            return Ok(());
        }
        let operands = match self.ast[condition].kind {
            ExprKind::Binary { op, left, right } if op.is_comparison() => Some([left, right]),
            _ => None,
        };
        let non_literals = operands
            .into_iter()
            .flatten()
            .filter(|&expr| !matches!(self.ast[expr].kind, ExprKind::Literal(..)));
        let values: Vec<_> = non_literals
            .filter_map(|expr| {
                Some((expr, self.check_value_expression(expr).ok()?.as_scalar_value()?))
            })
            .collect();
        Err(self.report_diagnostic(|| {
            let error = Diagnostic::error(self.get_span(condition), "this assertion is false");
            values.iter().fold(error, |error, &(expr, value)| {
                error
                    .with_label(self.get_span(expr), format!("this is `{}`", LiteralDisplay(value)))
            })
        }))
    }
}
