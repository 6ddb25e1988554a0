//! Callee resolution, and validation of calls to user-defined functions.
//!
//! WGSL: Function Calls

use wgslc_ir::hint::cold_path;
use wgslc_ir::{
    ArraySize, ConstId, Diagnostic, FunctionFlags, FunctionId, Id, LanguageFeature, Op, Span, Type,
    TypeId,
};

use super::identifier::ResolvedIdentifier;
use crate::check::{
    Checked, Checker, DeclState, ExprCategory, Operand, Reported, RestrictionCause, ViewExtent,
};
use crate::message_format::format_count;
use crate::syntax::{Expr, ExprId, ExprKind, Parameter, Predeclared};

/// A call with at most this many arguments keeps them on the stack.
const INLINE_ARGUMENT_COUNT: usize = 6;

/// The syntax of a call.
#[derive(Clone, Copy)]
pub struct Call<'t> {
    pub span: Span,
    /// The callee identifier, with its template list if it has one.
    pub callee: ExprId,
    pub template: &'t [ExprId],
    pub arguments: &'t [ExprId],
    /// Whether this is a function call statement, whose result is discarded.
    pub is_statement: bool,
}

impl<'t> Checker<'t> {
    /// Checks the call `expr`. The result has type [`TypeId::VOID`] only if `is_statement`.
    #[inline(never)]
    pub fn check_call(&mut self, expr: ExprId, is_statement: bool) -> Checked<Operand> {
        let Expr { kind: ExprKind::Call { callee, arguments }, span } = self.ast[expr] else {
            return self.check_expression(expr);
        };
        let arguments = &self.ast[arguments];
        let placeholder = Operand::from_runtime_value(TypeId::INVALID, ConstId::FALSE);
        let (mut inline_operands, mut heap_operands) = ([placeholder; INLINE_ARGUMENT_COUNT], None);
        let operands = match inline_operands.get_mut(..arguments.len()) {
            Some(operands) => operands,
            None => {
                cold_path();
                heap_operands.insert(vec![placeholder; arguments.len()])
            }
        };
        let mut arguments_status = Ok(());
        for (operand, &argument) in operands.iter_mut().zip(arguments) {
            match self.check_argument_expression(argument, callee) {
                Ok(checked) => *operand = checked,
                Err(reported) => {
                    cold_path();
                    arguments_status = Err(reported);
                }
            }
        }
        let (name, template) = self.split_template(callee);
        let call = Call { span, callee, template, arguments, is_statement };
        self.dispatch_call(name, &call, operands, arguments_status)
    }

    /// `arguments_status` is an error if any argument is invalid. Its operand is then a
    /// placeholder.
    #[inline(never)]
    fn dispatch_call(
        &mut self,
        name: ExprId,
        call: &Call<'t>,
        operands: &mut [Operand],
        arguments_status: Checked<()>,
    ) -> Checked<Operand> {
        if let Some(ty) = self.resolve_type_fast(call.callee) {
            return self.check_constructor(ty, call, arguments_status.and(Ok(operands))?);
        }
        let resolved = match self.resolve_predeclared(name) {
            Some(Predeclared::Builtin(builtin)) => ResolvedIdentifier::Builtin(builtin),
            _ => self.resolve_identifier(name, "function")?,
        };
        let result = match resolved {
            ResolvedIdentifier::Builtin(builtin) => {
                self.check_builtin_call(builtin, call, arguments_status.and(Ok(operands))?)?
            }
            ResolvedIdentifier::MatrixFunction(function) => {
                self.check_matrix_call(function, call, arguments_status.and(Ok(operands))?)?
            }
            ResolvedIdentifier::Function(function) => {
                self.reject_template_list(name, call.template)?;
                self.check_user_function_call(function, call, operands, arguments_status)?
            }
            ResolvedIdentifier::TypeGenerator(generator) if call.template.is_empty() => self
                .check_inferred_constructor(generator, call, arguments_status.and(Ok(operands))?)?,
            resolved @ (ResolvedIdentifier::Type(_) | ResolvedIdentifier::TypeGenerator(_)) => {
                let ty = self.instantiate_type(resolved, call.callee)?;
                self.check_constructor(ty, call, arguments_status.and(Ok(operands))?)?
            }
            resolved => return Err(self.report_misused_identifier(name, resolved, "a function")),
        };
        if result.ty() == TypeId::VOID && !call.is_statement {
            let name = self.quote_expr(name);
            return Err(
                self.report_error(call.span, format_args!("`{name}` does not return a value"))
            );
        }
        Ok(result)
    }

    /// Rejects `call` if it is a statement. For `@must_use` functions and value constructors.
    // WGSL: Function Call Statement
    #[inline]
    pub fn require_result_used(&self, call: &Call) -> Checked<()> {
        if !call.is_statement {
            return Ok(());
        }
        Err(self.report_diagnostic(|| {
            let message = format!("the result of `{}` must be used", self.quote_expr(call.callee));
            Diagnostic::error(call.span, message)
                .with_help("to discard the result, write `_ = ` before the call")
        }))
    }

    fn check_user_function_call(
        &mut self,
        function: FunctionId,
        call: &Call,
        operands: &mut [Operand],
        mut status: Checked<()>,
    ) -> Checked<Operand> {
        let signature = &self.signatures[function.index()];
        let (parameters, first_type_index) =
            (&self.ast[signature.parameters], signature.first_type_index);
        let (result, restrictions) = (signature.result, signature.stage_restrictions);
        let declared = self.module.functions[function].span;
        // WGSL: Restrictions on Functions
        if signature.is_entry_point {
            return Err(self.report_diagnostic(|| {
                let message =
                    format!("cannot call `{}`, which is an entry point", self.quote_span(declared));
                Diagnostic::error(call.span, message)
                    .with_label(declared, "declared here")
                    .with_help("move the shared code into a function of its own")
            }));
        }
        if signature.must_use {
            self.require_result_used(call)?;
        }
        if parameters.len() != call.arguments.len() {
            return Err(self.report_wrong_argument_count(call, parameters.len(), Some(declared)));
        }

        let mut has_pointers = false;
        for (index, operand) in operands.iter_mut().enumerate() {
            let Ok(ty) = self.parameter_types[first_type_index + index] else { continue };
            has_pointers |= ty.is_pointer();
            if operand.ty() != ty || ty.is_pointer() {
                let argument =
                    self.check_argument(*operand, call.arguments[index], ty, &parameters[index]);
                status = status.and(argument.map(|argument| *operand = argument));
            }
        }
        status?;
        if has_pointers {
            self.check_pointer_arguments(function, parameters, operands, call.arguments);
        }
        self.function.flags |= self.module.functions[function].flags & FunctionFlags::INHERITED;
        self.add_restrictions(restrictions, call.span, RestrictionCause::Call(function));
        let ty = result?;
        Ok(Operand::from_runtime_value(
            ty,
            self.emit_checked_instruction(Op::Call(function), ty, operands, call.span)?,
        ))
    }

    // WGSL: Function Calls; Restrictions on Functions
    fn check_argument(
        &mut self,
        operand: Operand,
        expr: ExprId,
        ty: TypeId,
        parameter: &Parameter,
    ) -> Checked<Operand> {
        const UNRESTRICTED: LanguageFeature = LanguageFeature::UnrestrictedPointerParameters;
        let span = self.get_span(expr);
        if let ExprCategory::Pointer(_, _, ViewExtent::Subobject) = operand.category() {
            self.require_feature(UNRESTRICTED, span, "passing a pointer to part of a variable")?;
        }
        if self.is_buffer_pointer_conversion(operand.ty(), ty) {
            self.constrain_buffer_argument(operand, parameter.local, span);
            return Ok(operand);
        }
        self.convert_to_declared_type(operand, expr, ty, parameter.ty)
    }

    /// Whether `from` and `to` point to buffers with the same address space and access mode, and
    /// the buffer of `to` is smaller or runtime-sized.
    // WGSL: Conversion Rank
    fn is_buffer_pointer_conversion(&self, from: TypeId, to: TypeId) -> bool {
        let types = &self.module.types;
        from.space_and_access() == to.space_and_access()
            && match (types.get(from.pointee()), types.get(to.pointee())) {
                (Type::Buffer(_), Type::Buffer(ArraySize::Runtime)) => true,
                (
                    Type::Buffer(ArraySize::Fixed(from_size)),
                    Type::Buffer(ArraySize::Fixed(to_size)),
                ) => to_size < from_size,
                _ => false,
            }
    }

    /// Finds the callee that `argument` is passed to, if the parameter is a pointer. Searches the
    /// AST, so that checking a valid call tracks no context.
    #[cold]
    pub fn find_callee_expecting_pointer(&self, argument: ExprId) -> Option<ExprId> {
        // Expressions are stored in postorder, so a call follows its arguments.
        let (callee, index) =
            self.ast.exprs.as_slice()[argument.index()..].iter().find_map(|expr| {
                let ExprKind::Call { callee, arguments } = expr.kind else { return None };
                Some((callee, self.ast[arguments].iter().position(|&other| other == argument)?))
            })?;
        let (name, _) = self.split_template(callee);
        let expects_pointer = if let Some(Predeclared::Builtin(builtin)) =
            self.resolve_predeclared(name)
        {
            builtin.overloads().iter().any(|overload| {
                overload.parameters.get(index).is_some_and(wgslc_ir::Parameter::is_pointer)
            })
        } else {
            let ExprKind::Name(symbol) = self.ast[name].kind else { return None };
            let DeclState::Function(function) = self.decl_states[self.ast.find_global(symbol)?]
            else {
                return None;
            };
            let signature = &self.signatures[function.index()];
            index < signature.parameters.len()
                && self.parameter_types[signature.first_type_index + index]
                    .is_ok_and(TypeId::is_pointer)
        };
        expects_pointer.then_some(name)
    }

    #[cold]
    pub fn suggest_pointer_argument(&self, argument: ExprId) -> String {
        format!("to pass a pointer, write `{}`", self.format_address_of(argument))
    }

    #[cold]
    pub fn report_wrong_argument_count(
        &self,
        call: &Call,
        expected: usize,
        declared: Option<Span>,
    ) -> Reported {
        self.report_diagnostic(|| {
            let (callee, actual) = (self.quote_expr(call.callee), call.arguments.len());
            let expected = format_count(expected, "argument");
            let mut error = Diagnostic::error(
                call.span,
                format!("`{callee}` takes {expected}, but is given {actual}"),
            );
            error.labels.extend(declared.map(|span| (span, "declared here".to_owned())));
            error
        })
    }
}
