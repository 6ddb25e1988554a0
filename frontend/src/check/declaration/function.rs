//! Validation of function declarations.
//!
//! WGSL: Declaring a User-defined Function

use std::ops::Range;

use wgslc_ir::{
    Access, AddressSpace, Diagnostic, Function, FunctionId, InstRange, LanguageFeature, List, Op,
    Span, Type, TypeId, limits,
};

use crate::Departure;
use crate::check::aliasing::RootId;
use crate::check::{
    Checked, Checker, ExprCategory, FunctionState, Operand, Reported, RestrictionSet, ViewExtent,
};
use crate::syntax::{self, AttributeKind, Block, Decl, ExprId, Parameter, StmtKind};

/// The properties of a function that are needed to check a call to it.
pub struct Signature {
    pub parameters: List<Parameter>,
    /// The index of its first parameter in [`Checker::parameter_types`].
    pub first_type_index: usize,
    pub result: Checked<TypeId>,
    pub must_use: bool,
    pub is_entry_point: bool,
    pub stage_restrictions: RestrictionSet,
    /// Its range of [`Checker::restrictions`].
    pub restriction_range: Range<usize>,
}

impl Checker<'_> {
    pub fn check_function(&mut self, decl: &Decl, function: syntax::Function) -> FunctionId {
        let id = self.module.functions.next_id();
        let first_type_index = self.parameter_types.len();
        let (start, first_restriction) = (self.module.code.next_id(), self.restrictions.len());
        self.function = FunctionState {
            parameters: function.parameters,
            start: Some(start),
            ..FunctionState::default()
        };
        self.function.has_syntax_errors = function.has_syntax_errors;
        self.check_parameters(decl, function.parameters);
        self.function.return_type =
            function.return_type.map(|expr| (self.resolve_return_type(expr), expr));
        let result = self.function.return_type.map_or(Ok(TypeId::VOID), |(ty, _)| ty);
        let must_use = self.check_must_use_attribute(decl, function);
        let entry_point = self.check_entry_point(id, decl, function, first_type_index, result);

        if let Some(body) = function.body
            && self.check_function_body(body)
            && let Some(result) = function.return_type
        {
            self.check_missing_return(decl, body, result);
        }

        let uses = self.collect_uses_with(decl, |checker, variable, global, expr| {
            checker.record_global_access(id, variable, global);
            checker.restrict_stages_by_variable(global, checker.get_span(expr));
        });
        let body = InstRange { start, end: self.module.code.next_id() };
        if self.module.types.has_subgroup_matrix() {
            self.record_matrix_values(body);
        }
        let checked = Function {
            name: self.add_name(decl.name),
            span: decl.name.span,
            return_type: result.unwrap_or(TypeId::INVALID),
            body,
            flags: self.function.flags,
            uses,
            pipeline_checks: match self.pipeline_checks.is_empty() {
                true => List::EMPTY,
                false => self.module.pipeline_checks.add_list(self.pipeline_checks.drain(..)),
            },
        };
        self.module.functions.push(checked);
        self.function.start = None;
        self.signatures.push(Signature {
            parameters: function.parameters,
            first_type_index,
            result,
            must_use,
            is_entry_point: entry_point.is_some(),
            stage_restrictions: self.function.stage_restrictions,
            restriction_range: first_restriction..self.restrictions.len(),
        });
        if let Some(entry_point) = entry_point {
            self.check_stage_restrictions(id, entry_point.stage);
            self.module.entry_points.push(entry_point);
        }
        id
    }

    // WGSL: Limits
    fn check_parameters(&mut self, decl: &Decl, parameters: List<Parameter>) {
        let exceeds_limit = parameters.len() > limits::MAX_PARAMETERS;
        if exceeds_limit {
            let limit = limits::MAX_PARAMETERS;
            self.report_error(
                decl.name.span,
                format_args!("a function can have at most {limit} parameters"),
            );
        }
        for parameter in &self.ast[parameters] {
            let ty = self.resolve_parameter_type(parameter.ty);
            self.parameter_types.push(if exceeds_limit { Err(Reported) } else { ty });
            let Ok(ty) = ty else { continue };
            let name = self.ast[parameter.local].name;
            let op = Op::Param(self.add_name(name));
            let value = self.emit_instruction(op, ty, &[], name.span).into();
            let root = RootId::from_local(parameter.local);
            let category = match ty.space_and_access() {
                Some((AddressSpace::Handle, _)) => {
                    ExprCategory::Reference(value, root, ViewExtent::Full)
                }
                Some(_) => ExprCategory::Pointer(value, root, ViewExtent::Full),
                None => ExprCategory::Runtime(value),
            };
            self.locals[parameter.local] = Ok(Operand::new(ty, category));
        }
    }

    // WGSL: Restrictions on Functions
    fn resolve_parameter_type(&mut self, expr: ExprId) -> Checked<TypeId> {
        let (ty, span) = (self.resolve_type(expr)?, self.get_span(expr));
        match self.module.types.get(ty) {
            Type::Pointer { space, .. } => match space {
                AddressSpace::Function | AddressSpace::Private => {}
                AddressSpace::Workgroup
                | AddressSpace::Uniform
                | AddressSpace::Storage
                | AddressSpace::Immediate
                | AddressSpace::Handle
                | AddressSpace::Input
                | AddressSpace::Output => self.require_feature(
                    LanguageFeature::UnrestrictedPointerParameters,
                    span,
                    format_args!("a parameter that points to `{space}` memory"),
                )?,
                AddressSpace::TaskPayload
                | AddressSpace::RayPayload
                | AddressSpace::IncomingRayPayload
                | AddressSpace::HitAttribute
                | AddressSpace::HitObjectAttribute => {
                    return Err(self.report_error(
                        span,
                        format_args!("a parameter cannot point to `{space}` memory"),
                    ));
                }
            },
            _ if self.is_handle_type(ty) => {}
            _ if self.is_passed_by_reference(ty) => {
                return Ok(TypeId::pointer(AddressSpace::Handle, Access::Read, ty));
            }
            _ => self.require_constructible(ty, span, "a parameter")?,
        }
        Ok(ty)
    }

    // WGSL: Restrictions on Functions
    fn resolve_return_type(&mut self, expr: ExprId) -> Checked<TypeId> {
        let ty = self.resolve_type(expr)?;
        self.require_constructible(ty, self.get_span(expr), "the result of a function")?;
        Ok(ty)
    }

    /// Returns whether `function` has a valid `@must_use` attribute.
    // WGSL: `must_use`
    fn check_must_use_attribute(&self, decl: &Decl, function: syntax::Function) -> bool {
        let mut attributes = self.ast[decl.attributes].iter();
        let attribute =
            attributes.find(|attribute| matches!(attribute.kind, AttributeKind::MustUse));
        if let (Some(attribute), None) = (attribute, function.return_type) {
            self.report_error(
                attribute.span,
                "only a function that returns a value can be `@must_use`",
            );
        }
        attribute.is_some() && function.return_type.is_some()
    }

    // WGSL: Statements Behavior Analysis
    #[cold]
    fn check_missing_return(&mut self, decl: &Decl, body: Block, result: ExprId) {
        if self.function.has_syntax_errors
            || matches!(self.function.return_type, Some((Err(Reported), _)))
        {
            return;
        }
        let brace = Span { start: decl.span.end - 1, end: decl.span.end };
        let build_error = || {
            let message = format!(
                "`{}` can reach its end without returning a value",
                self.quote_span(decl.name.span)
            );
            let error = Diagnostic::error(brace, message)
                .with_label(self.get_span(result), "it must return this type");
            let Some(discard) = self.find_final_discard(body) else { return error };
            // `discard` has the behavior {Next}.
            error
                .with_label(discard, "execution continues after this statement")
                .with_note("`discard` does not return: it makes the invocation a helper invocation")
                .with_help(format!(
                    "add `return {}();` after the `discard`; the fragment is still discarded",
                    self.quote_expr(result)
                ))
        };
        if !self.ends_with_jump(body) {
            self.report_diagnostic(build_error);
        } else if self.report_departure(Departure::MissingReturn, build_error).is_ok() {
            self.emit_zero_return(brace);
        }
    }

    /// Whether every path through `block` ends with a `return`, `break` or `discard` statement.
    fn ends_with_jump(&self, block: Block) -> bool {
        let ast = self.ast;
        ast[block].last().is_some_and(|last| match last.kind {
            StmtKind::Return(_) | StmtKind::Break | StmtKind::Discard => true,
            StmtKind::Block(body) => self.ends_with_jump(body),
            StmtKind::If { arms, else_block } => ast[arms]
                .iter()
                .map(|arm| arm.body)
                .chain([else_block])
                .all(|body| self.ends_with_jump(body)),
            StmtKind::Switch { cases, .. } => {
                ast[cases].iter().all(|case| self.ends_with_jump(case.body))
            }
            _ => false,
        })
    }

    /// Finds a `discard` that is the last statement on some path through `block`.
    fn find_final_discard(&self, block: Block) -> Option<Span> {
        let ast = self.ast;
        let last =
            ast[block].iter().rfind(|statement| !matches!(statement.kind, StmtKind::Break))?;
        let search = |block| self.find_final_discard(block);
        match last.kind {
            StmtKind::Discard => Some(last.span),
            StmtKind::Block(body) | StmtKind::Loop { body, .. } | StmtKind::While { body, .. } => {
                search(body)
            }
            StmtKind::For(id) => search(ast[id].body),
            StmtKind::If { arms, else_block } => {
                ast[arms].iter().map(|arm| arm.body).chain([else_block]).find_map(search)
            }
            StmtKind::Switch { cases, .. } => {
                ast[cases].iter().map(|case| case.body).find_map(search)
            }
            StmtKind::Declare(_)
            | StmtKind::Assign { .. }
            | StmtKind::Phony(_)
            | StmtKind::Increment(_)
            | StmtKind::Decrement(_)
            | StmtKind::Call(_)
            | StmtKind::Break
            | StmtKind::BreakIf(_)
            | StmtKind::Continue
            | StmtKind::Return(_)
            | StmtKind::ConstAssert(_) => None,
        }
    }
}
