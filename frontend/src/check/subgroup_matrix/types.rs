//! The matrix type-generators and their template arguments.

use wgslc_ir::{
    Diagnostic, Extension, Majorness, MatrixComponent, MatrixRole, SubgroupMatrix, Type, TypeId,
    limits,
};

use crate::check::{Checked, Checker};
use crate::message_format::format_list;
use crate::syntax::{ExprId, ExprKind};

impl Checker<'_> {
    /// Resolves `expr`, which is `subgroup_matrix_ROLE<component, columns, rows>`.
    pub fn resolve_subgroup_matrix_type(
        &mut self,
        role: MatrixRole,
        [component, columns, rows]: [ExprId; 3],
        expr: ExprId,
    ) -> Checked<TypeId> {
        self.require_matrix_extension(Extension::ChromiumExperimentalSubgroupMatrix, expr)?;
        let component = self.resolve_matrix_component(component, MatrixComponent::ALL);
        let columns = self.evaluate_matrix_dimension(columns, "a column count");
        let rows = self.evaluate_matrix_dimension(rows, "a row count")?;
        let (component, columns) = (component?, columns?);
        self.intern_matrix_type(SubgroupMatrix { role, component, columns, rows }, expr)
    }

    /// Resolves `expr`, which is `coop_matNxN<component, role>` where N is `size`.
    pub fn resolve_cooperative_matrix_type(
        &mut self,
        size: u16,
        [component, role]: [ExprId; 2],
        expr: ExprId,
    ) -> Checked<TypeId> {
        self.require_matrix_extension(Extension::WgpuCooperativeMatrix, expr)?;
        let floats = [MatrixComponent::F32, MatrixComponent::F16];
        let component = self.resolve_matrix_component(component, &floats);
        let role =
            self.resolve_matrix_enumerant(role, "role", MatrixRole::ALL, MatrixRole::wgpu_name)?;
        let component = component?;
        self.intern_matrix_type(SubgroupMatrix { role, component, columns: size, rows: size }, expr)
    }

    /// Interns `matrix`, which `expr` determines.
    pub(super) fn intern_matrix_type(
        &mut self,
        matrix: SubgroupMatrix,
        expr: ExprId,
    ) -> Checked<TypeId> {
        const LIMIT: usize = limits::MAX_SUBGROUP_MATRIX_TYPES;
        let previous_count = self.module.types.subgroup_matrix_count();
        let ty = self.module.types.intern(Type::SubgroupMatrix(matrix));
        if previous_count == LIMIT && self.module.types.subgroup_matrix_count() > LIMIT {
            let message = format_args!("a shader can have at most {LIMIT} subgroup matrix types");
            return Err(self.report_error(self.get_span(expr), message));
        }
        Ok(ty)
    }

    fn require_matrix_extension(&self, extension: Extension, expr: ExprId) -> Checked<()> {
        let name = self.split_template(expr).0;
        let subject = format_args!("`{}`", self.quote_expr(name));
        self.require_feature(extension, self.get_span(name), subject)
    }

    /// A dimension is part of a type, so it is evaluated even in an unevaluated operand.
    fn evaluate_matrix_dimension(&mut self, expr: ExprId, subject: &str) -> Checked<u16> {
        let was_unevaluated = std::mem::take(&mut self.is_unevaluated);
        let dimension = self.check_integer_attribute(expr, subject, 1..=u16::MAX.into());
        self.is_unevaluated = was_unevaluated;
        dimension.map(|dimension| dimension as u16)
    }

    /// The 8-bit component type that `expr` names. It is not a type in any other context.
    pub(super) fn find_narrow_component(&self, expr: ExprId) -> Option<MatrixComponent> {
        MatrixComponent::from_name(self.get_undeclared_name(expr)?)
            .filter(|component| component.size() == 1)
    }

    fn resolve_matrix_component(
        &mut self,
        expr: ExprId,
        allowed: &[MatrixComponent],
    ) -> Checked<MatrixComponent> {
        let component = match self.find_narrow_component(expr) {
            None => MatrixComponent::from_type(self.resolve_type(expr)?),
            narrow => narrow,
        };
        component.filter(|component| allowed.contains(component)).ok_or_else(|| {
            self.report_diagnostic(|| {
                let (kind, text) = (self.describe_matrix_kind(), self.quote_expr(expr));
                Diagnostic::error(self.get_span(expr), format!("{kind} cannot hold `{text}`"))
                    .with_help(format!("the component types are {}", format_list(allowed)))
            })
        })
    }

    pub(super) fn resolve_matrix_type(
        &mut self,
        expr: ExprId,
    ) -> Checked<(TypeId, SubgroupMatrix)> {
        let ty = self.resolve_type(expr)?;
        Ok((ty, self.require_matrix(ty, expr)?))
    }

    pub(super) fn resolve_majorness(&self, expr: ExprId) -> Checked<Majorness> {
        self.resolve_matrix_enumerant(expr, "majorness", Majorness::ALL, Majorness::name)
    }

    /// These enumerants are not in the table of predeclared identifiers, where a name such as `A`
    /// would change the diagnostics of standard shaders. A declaration shadows them all the same.
    fn resolve_matrix_enumerant<T: Copy>(
        &self,
        expr: ExprId,
        kind: &str,
        candidates: &[T],
        get_name: fn(T) -> &'static str,
    ) -> Checked<T> {
        let (name, mut candidates) = (self.get_undeclared_name(expr), candidates.iter().copied());
        let mut names = candidates.clone().map(get_name);
        candidates.find(|&item| Some(get_name(item)) == name).ok_or_else(|| {
            let span = self.get_span(expr);
            let Some((declared, _)) = self.find_declaration(expr) else {
                return self.report_unknown_enumerant(span, kind, &mut names);
            };
            self.report_diagnostic(|| {
                let text = self.quote_expr(expr);
                Diagnostic::error(span, format!("expected a {kind}, but `{text}` is declared"))
                    .with_label(declared.span, "declared here")
                    .with_help(format!("the choices are {}", format_list(names)))
            })
        })
    }

    /// The text of `expr`, if it is an identifier that resolves to no declaration.
    fn get_undeclared_name(&self, expr: ExprId) -> Option<&str> {
        let ExprKind::Name(symbol) = self.ast[expr].kind else { return None };
        self.ast.find_global(symbol).is_none().then(|| self.ast.get_text(symbol))
    }
}
