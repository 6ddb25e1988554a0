//! Identifier resolution, and the errors for unknown or misused identifiers.
//!
//! WGSL: Declaration and Scope

use wgslc_ir::{
    Access, AddressSpace, Builtin, Diagnostic, Dialect, Extension, Feature, FunctionId, Id,
    LanguageFeature, Scalar, ScalarValue, Span, TexelFormat, Type, TypeId, named_enum,
};

use crate::check::scalar_rules::{get_required_extension, is_core_scalar};
use crate::check::{Checked, Checker, DeclState, EvaluationStage, Operand, Reported};
use crate::message_format::{SpellingFilter, find_closest_match};
use crate::syntax::{
    DeclKind, ExprId, ExprKind, Ident, LocalId, LocalKind, MatrixFunction, Predeclared, Symbol,
    TypeGenerator,
};

/// The entity that an identifier resolves to.
#[derive(Clone, Copy)]
pub enum ResolvedIdentifier {
    Value(Operand),
    Type(TypeId),
    TypeGenerator(TypeGenerator),
    Function(FunctionId),
    Builtin(Builtin),
    MatrixFunction(MatrixFunction),
    AddressSpace(AddressSpace),
    Access(Access),
    TexelFormat(TexelFormat),
    VertexReturn,
}

impl ResolvedIdentifier {
    fn describe_kind(self) -> &'static str {
        match self {
            Self::Value(_) => "a value",
            Self::Type(_) | Self::TypeGenerator(_) => "a type",
            Self::Function(_) | Self::Builtin(_) | Self::MatrixFunction(_) => "a function",
            Self::AddressSpace(_) => "an address space",
            Self::Access(_) => "an access mode",
            Self::TexelFormat(_) => "a texel format",
            Self::VertexReturn => "a template argument",
        }
    }
}

named_enum! {
    /// The kind of declaration that introduces an identifier.
    pub enum DeclarationKind {
        Parameter = "a parameter",
        Let = "a `let`",
        Const = "a `const`",
        Var = "a `var`",
        Override = "an `override`",
        Function = "a function",
        Type = "a type",
    }
}

impl DeclarationKind {
    fn evaluation_stage(self) -> EvaluationStage {
        match self {
            Self::Const | Self::Type => EvaluationStage::Const,
            Self::Override => EvaluationStage::Override,
            Self::Parameter | Self::Let | Self::Var | Self::Function => EvaluationStage::Runtime,
        }
    }
}

impl<'t> Checker<'t> {
    /// Splits `expr` into its identifier and its template list, which may be empty.
    #[inline]
    pub fn split_template(&self, expr: ExprId) -> (ExprId, &'t [ExprId]) {
        match self.ast[expr].kind {
            ExprKind::Templated { name, arguments } => (name, &self.ast[arguments]),
            _ => (expr, &[]),
        }
    }

    #[inline]
    pub fn reject_template_list(&self, expr: ExprId, template: &[ExprId]) -> Checked<()> {
        let Some(&first) = template.first() else { return Ok(()) };
        Err(self.report_diagnostic(|| {
            Diagnostic::error(
                self.get_span(first),
                format!(
                    "`{}` takes no template arguments",
                    self.quote_expr(self.split_template(expr).0)
                ),
            )
        }))
    }

    /// Resolves `expr` if it is a predeclared identifier that no declaration shadows.
    #[inline(always)]
    pub fn resolve_predeclared(&self, expr: ExprId) -> Option<Predeclared> {
        let ExprKind::Name(symbol) = self.ast[expr].kind else { return None };
        symbol.as_predeclared().filter(|_| self.ast.find_global(symbol).is_none())
    }

    /// Resolves `expr`. `expected_kind` is used in the error for an unknown identifier.
    #[inline]
    pub fn resolve_identifier(
        &mut self,
        expr: ExprId,
        expected_kind: &str,
    ) -> Checked<ResolvedIdentifier> {
        let ExprKind::Name(symbol) = self.ast[expr].kind else {
            return self.resolve_non_global(expr);
        };
        if let Some(decl) = self.ast.find_global(symbol) {
            return match self.decl_states[decl] {
                DeclState::Value(value, _) => Ok(ResolvedIdentifier::Value(value)),
                DeclState::Type(ty, _) => Ok(ResolvedIdentifier::Type(ty)),
                DeclState::Function(function) => Ok(ResolvedIdentifier::Function(function)),
                DeclState::Unvisited
                | DeclState::InProgress
                | DeclState::Error
                | DeclState::ConstAssert => Err(Reported),
            };
        }
        Ok(match symbol.as_predeclared() {
            Some(Predeclared::Type(ty)) => {
                if let Some(scalar) = ty.scalar() {
                    self.require_scalar(scalar, expr);
                }
                ResolvedIdentifier::Type(ty)
            }
            Some(Predeclared::Sampler(kind)) => {
                ResolvedIdentifier::Type(self.module.types.intern(Type::Sampler(kind)))
            }
            Some(Predeclared::Texture(texture)) => {
                ResolvedIdentifier::Type(self.module.types.intern(Type::Texture(texture)))
            }
            Some(Predeclared::TypeGenerator(generator)) => {
                ResolvedIdentifier::TypeGenerator(generator)
            }
            Some(Predeclared::AddressSpace(space)) => ResolvedIdentifier::AddressSpace(space),
            Some(Predeclared::Access(access)) => ResolvedIdentifier::Access(access),
            Some(Predeclared::TexelFormat(format)) => ResolvedIdentifier::TexelFormat(format),
            Some(Predeclared::Builtin(builtin)) => ResolvedIdentifier::Builtin(builtin),
            Some(Predeclared::MatrixFunction(function)) => {
                ResolvedIdentifier::MatrixFunction(function)
            }
            Some(Predeclared::Struct(kind)) => {
                ResolvedIdentifier::Type(self.resolve_ray_struct(kind, expr))
            }
            Some(Predeclared::Constant(value)) => {
                self.require_identifier_dialect(Dialect::Wgpu, expr);
                ResolvedIdentifier::Value(Operand::from_scalar_value(ScalarValue::U32(value)))
            }
            Some(Predeclared::VertexReturn) => ResolvedIdentifier::VertexReturn,
            None => {
                return Err(self.report_unknown_identifier(
                    symbol,
                    self.get_span(expr),
                    expected_kind,
                ));
            }
        })
    }

    /// Reports the predeclared identifier `expr` unless the shader's dialect includes `dialect`.
    #[inline]
    pub fn require_identifier_dialect(&self, dialect: Dialect, expr: ExprId) {
        if !self.dialect().includes(dialect) {
            self.require_dialect(
                dialect,
                self.get_span(expr),
                format_args!("`{}`", self.quote_expr(expr)),
            );
        }
    }

    /// Reports the use of `scalar` in `expr` if it is not available. Checking continues.
    // WGSL: Floating Point Types
    #[inline]
    pub fn require_scalar(&self, scalar: Scalar, expr: ExprId) {
        if self.is_scalar_available(scalar) {
            return;
        }
        let span = self.get_span(expr);
        match get_required_extension(scalar) {
            Some(extension) => {
                _ = self.require_feature(
                    extension,
                    span,
                    format_args!("`{}`", self.quote_expr(expr)),
                )
            }
            None => self.require_dialect(scalar.dialect(), span, format_args!("`{scalar}`")),
        }
    }

    /// Whether the shader has the extension or the dialect that `scalar` needs.
    #[inline(always)]
    pub fn is_scalar_available(&self, scalar: Scalar) -> bool {
        is_core_scalar(scalar)
            || match get_required_extension(scalar) {
                Some(extension) => self.enabled_features.has(extension),
                None => self.dialect().includes(scalar.dialect()),
            }
    }

    /// Resolves a local, or an expression that is not a plain identifier.
    #[cold]
    fn resolve_non_global(&mut self, expr: ExprId) -> Checked<ResolvedIdentifier> {
        match self.ast[expr].kind {
            ExprKind::Templated { .. } => self.resolve_type(expr).map(ResolvedIdentifier::Type),
            _ => self.check_expression(expr).map(ResolvedIdentifier::Value),
        }
    }

    /// The error path for an identifier that is not a value or has an unexpected template list.
    #[cold]
    #[inline(never)]
    pub fn resolve_value_identifier(&mut self, expr: ExprId) -> Checked<Operand> {
        let (name, template) = self.split_template(expr);
        match self.resolve_identifier(name, "name")? {
            ResolvedIdentifier::Value(operand) => {
                self.reject_template_list(name, template).map(|()| operand)
            }
            resolved => Err(self.report_misused_identifier(expr, resolved, "a value")),
        }
    }

    // WGSL: Address Spaces
    pub fn resolve_address_space(&mut self, expr: ExprId) -> Checked<AddressSpace> {
        let dialect = self.dialect();
        let spaces = AddressSpace::PREDECLARED.iter().chain(AddressSpace::WGPU);
        let mut choices =
            spaces.filter(|space| dialect.includes(space.dialect())).map(|space| space.name());
        let space = match self.resolve_enumerant(expr, "address space", &mut choices)? {
            ResolvedIdentifier::AddressSpace(space) => space,
            resolved => {
                return Err(self.report_misused_identifier(expr, resolved, "an address space"));
            }
        };
        let feature: Feature = match space {
            AddressSpace::Immediate => LanguageFeature::ImmediateAddressSpace.into(),
            AddressSpace::TaskPayload => Extension::WgpuMeshShader.into(),
            AddressSpace::RayPayload | AddressSpace::IncomingRayPayload => {
                Extension::WgpuRayTracingPipeline.into()
            }
            AddressSpace::Function
            | AddressSpace::Private
            | AddressSpace::Workgroup
            | AddressSpace::Uniform
            | AddressSpace::Storage
            | AddressSpace::Handle
            | AddressSpace::Input
            | AddressSpace::Output
            | AddressSpace::HitAttribute
            | AddressSpace::HitObjectAttribute => return Ok(space),
        };
        self.require_feature(
            feature,
            self.get_span(expr),
            format_args!("the `{space}` address space"),
        )?;
        Ok(space)
    }

    // WGSL: Memory Access Mode
    pub fn resolve_access_mode(&mut self, expr: ExprId) -> Checked<Access> {
        let dialect = self.dialect();
        let choices = Access::ALL.iter().filter(|access| dialect.includes(access.dialect()));
        match self.resolve_enumerant(
            expr,
            "access mode",
            &mut choices.map(|access| access.name()),
        )? {
            ResolvedIdentifier::Access(access) => Ok(access),
            ResolvedIdentifier::TypeGenerator(TypeGenerator::Atomic) => {
                self.require_dialect(
                    Access::Atomic.dialect(),
                    self.get_span(expr),
                    "the access mode `atomic`",
                );
                Ok(Access::Atomic)
            }
            resolved => Err(self.report_misused_identifier(expr, resolved, "an access mode")),
        }
    }

    // WGSL: Texel Formats
    pub fn resolve_texel_format(&mut self, expr: ExprId) -> Checked<TexelFormat> {
        let dialect = self.dialect();
        let choices = TexelFormat::ALL.iter().filter(|format| dialect.includes(format.dialect()));
        match self.resolve_enumerant(
            expr,
            "texel format",
            &mut choices.map(|format| format.name()),
        )? {
            ResolvedIdentifier::TexelFormat(format) => {
                self.require_identifier_dialect(format.dialect(), expr);
                if let Some(feature) = format.feature() {
                    self.require_feature(feature, self.get_span(expr), format_args!("`{format}`"))?;
                }
                Ok(format)
            }
            resolved => Err(self.report_misused_identifier(expr, resolved, "a texel format")),
        }
    }

    #[inline(always)]
    pub(super) fn resolve_enumerant(
        &mut self,
        expr: ExprId,
        kind: &str,
        choices: &mut dyn Iterator<Item = &'static str>,
    ) -> Checked<ResolvedIdentifier> {
        match self.resolve_predeclared(expr) {
            Some(Predeclared::AddressSpace(space)) => Ok(ResolvedIdentifier::AddressSpace(space)),
            Some(Predeclared::Access(access)) => Ok(ResolvedIdentifier::Access(access)),
            _ => self.resolve_other_enumerant(expr, kind, choices),
        }
    }

    #[cold]
    fn resolve_other_enumerant(
        &mut self,
        expr: ExprId,
        kind: &str,
        choices: &mut dyn Iterator<Item = &'static str>,
    ) -> Checked<ResolvedIdentifier> {
        match self.ast[expr].kind {
            ExprKind::Name(symbol)
                if symbol.as_predeclared().is_none() && self.ast.find_global(symbol).is_none() =>
            {
                Err(self.report_unknown_enumerant(self.get_span(expr), kind, choices))
            }
            _ => self.resolve_identifier(expr, kind),
        }
    }

    /// Finds the declaration of the identifier `expr`, unless it is predeclared.
    #[cold]
    pub fn find_declaration(&self, expr: ExprId) -> Option<(Ident, DeclarationKind)> {
        Some(match self.ast[expr].kind {
            ExprKind::Local(local) => {
                let kind = match self.ast[local].kind {
                    LocalKind::Parameter => DeclarationKind::Parameter,
                    LocalKind::Let(_) => DeclarationKind::Let,
                    LocalKind::Const(_) => DeclarationKind::Const,
                    LocalKind::Var(_) => DeclarationKind::Var,
                    LocalKind::Invalid => return None,
                };
                (self.ast[local].name, kind)
            }
            ExprKind::Name(symbol) => {
                let decl = &self.ast[self.ast.find_global(symbol)?];
                let kind = match decl.kind {
                    DeclKind::Var(_) => DeclarationKind::Var,
                    DeclKind::Const(_) => DeclarationKind::Const,
                    DeclKind::Override { .. } => DeclarationKind::Override,
                    DeclKind::Function(_) => DeclarationKind::Function,
                    DeclKind::Alias(_)
                    | DeclKind::Struct(_)
                    | DeclKind::ConstAssert(_)
                    | DeclKind::Invalid => DeclarationKind::Type,
                };
                (decl.name, kind)
            }
            _ => return None,
        })
    }

    /// Returns a label for the first identifier in `expr` whose evaluation stage is after `latest`.
    #[cold]
    pub fn label_later_stage_identifier(
        &self,
        expr: ExprId,
        latest: EvaluationStage,
    ) -> Option<(Span, String)> {
        let start = self.get_span(expr).start;
        let subexprs = (0..=expr.index())
            .rev()
            .map(ExprId::from_index)
            .take_while(|&subexpr| self.get_span(subexpr).start >= start);
        let later_identifiers = subexprs.filter_map(|subexpr| {
            Some((
                subexpr,
                self.find_declaration(subexpr)
                    .filter(|(_, kind)| kind.evaluation_stage() > latest)?,
            ))
        });
        let (subexpr, (_, kind)) = later_identifiers.last()?;
        let when = if kind == DeclarationKind::Override {
            "the pipeline is created"
        } else {
            "the shader runs"
        };
        Some((self.get_span(subexpr), format!("this is {kind}, which has no value until {when}")))
    }

    /// Reports that `expr` resolves to `resolved` where the context requires `expected`.
    #[cold]
    pub fn report_misused_identifier(
        &self,
        expr: ExprId,
        resolved: ResolvedIdentifier,
        expected: &str,
    ) -> Reported {
        self.report_diagnostic(|| {
            let (text, (name, _)) = (self.quote_expr(expr), self.split_template(expr));
            let message =
                format!("expected {expected}, but `{text}` is {}", resolved.describe_kind());
            let mut error = Diagnostic::error(self.get_span(expr), message);
            if let Some((declared, _)) = self.find_declaration(name) {
                let shadowing = if declared.symbol.as_predeclared().is_some() {
                    ", which shadows the predeclared name"
                } else {
                    ""
                };
                error = error.with_label(declared.span, format!("declared here{shadowing}"));
            }
            let is_callable = matches!(
                resolved,
                ResolvedIdentifier::Type(_)
                    | ResolvedIdentifier::TypeGenerator(_)
                    | ResolvedIdentifier::Function(_)
                    | ResolvedIdentifier::Builtin(_)
                    | ResolvedIdentifier::MatrixFunction(_)
            );
            if expected == "a value" && is_callable {
                error.with_help(format!("to call it, write `{text}(...)`"))
            } else {
                error
            }
        })
    }

    #[cold]
    fn report_unknown_identifier(
        &self,
        symbol: Symbol,
        span: Span,
        expected_kind: &str,
    ) -> Reported {
        if self.ast.has_skipped_declarations || self.ast.reserved_names.contains_key(&symbol) {
            return Reported;
        }
        self.report_diagnostic(|| {
            let ast = self.ast;
            let text = ast.get_text(symbol);
            let error = Diagnostic::error(
                span,
                format!("unknown {expected_kind} `{}`", self.quote_span(span)),
            );
            if let Some(explained) = crate::suggestions::add_suggestion(text, &error) {
                return explained;
            }
            let locals = ast.find_locals_in_scope(span).map(|local| local.name.symbol);
            let filter = SpellingFilter::new(text);
            let symbols = ast.symbols.select_symbols(|candidate| filter.accepts(candidate));
            let globals = symbols.into_iter().rev().filter(|&symbol| {
                ast.find_global(symbol).is_some()
                    || symbol
                        .as_predeclared()
                        .is_some_and(|predeclared| self.dialect().includes(predeclared.dialect()))
            });
            match find_closest_match(text, locals.chain(globals).map(|symbol| ast.get_text(symbol)))
            {
                Some(same) if same == text => {
                    error.with_help("another module declares it, so import it")
                }
                Some(suggestion) => error.with_help(format!("did you mean `{suggestion}`?")),
                None => error,
            }
        })
    }

    /// Reports a use of `local` at `expr` if a `continue` bypasses its declaration. Otherwise the
    /// declaration already has an error.
    // WGSL: Continue Statement
    #[cold]
    pub fn report_unusable_local(&self, local: LocalId, expr: ExprId) -> Reported {
        let bypassed_locals = &self.function.bypassed_locals;
        let Ok(index) = bypassed_locals.binary_search_by_key(&local, |&(local, _)| local) else {
            return Reported;
        };
        self.report_diagnostic(|| {
            let message =
                format!("this `continue` skips the declaration of `{}`", self.quote_expr(expr));
            Diagnostic::error(bypassed_locals[index].1, message)
                .with_label(self.ast[local].name.span, "declared here")
                .with_label(self.get_span(expr), "used here, in the `continuing` block")
        })
    }
}
