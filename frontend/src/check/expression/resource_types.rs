//! The resource types of the dialects: binding arrays, and the types for tracing rays.

use wgslc_ir::hint::unlikely;
use wgslc_ir::{
    AddressSpace, ArraySize, Diagnostic, Dialect, Extension, Feature, LanguageFeature,
    ResultStruct, Texture, TextureClass, Type, TypeFlags, TypeId,
};

use super::identifier::ResolvedIdentifier;
use crate::check::{Checked, Checker, DeclState, ExprCategory, Operand, Reported};
use crate::syntax::{ExprId, ExprKind};

impl Checker<'_> {
    /// Resolves `expr`, which is `binding_array<element, count>`.
    pub(super) fn resolve_binding_array_type(
        &mut self,
        element: ExprId,
        count: Option<ExprId>,
        expr: ExprId,
    ) -> Checked<Type> {
        let name_span = self.get_span(self.split_template(expr).0);
        let is_dawn = self.dialect() == Dialect::Dawn;
        let feature: Feature = match is_dawn {
            true => LanguageFeature::SizedBindingArray.into(),
            false => Extension::WgpuBindingArray.into(),
        };
        _ = self.require_feature(feature, name_span, "`binding_array`");
        // gpuweb proposals/sized-binding-arrays.md
        if is_dawn && count.is_none() {
            self.require_dialect(
                Dialect::Wgpu,
                self.get_span(expr),
                "a binding array without a count",
            );
        }
        let ty = self.resolve_type(element);
        let count = count.map_or(Ok(ArraySize::Runtime), |count| {
            self.evaluate_element_count(count, "an element count")
        });
        let (ty, types) = (ty?, &self.module.types);
        if types.flags(ty).contains(TypeFlags::INVALID) {
            return Err(Reported);
        }
        let note = match types.get(ty) {
            Type::Texture(Texture { class: TextureClass::External, .. }) => {
                "an external texture takes several bindings"
            }
            _ if self.is_handle_type(ty) || types.as_struct(ty).is_some() => {
                return Ok(Type::BindingArray { element: ty, count: count? });
            }
            _ => {
                "it holds textures, samplers or acceleration structures, or buffers that each have \
                 a structure type"
            }
        };
        Err(self.report_diagnostic(|| {
            let message = format!("a binding array cannot hold `{}`", self.quote_expr(element));
            Diagnostic::error(self.get_span(element), message).with_note(note)
        }))
    }

    /// The reference that `expr` denotes, if it names a binding array of handles. Such an array has
    /// no value, but a `let` or a phony assignment may name it.
    #[inline(always)]
    pub fn find_handle_array(&self, expr: ExprId) -> Option<Operand> {
        (self.enabled_features.has(Extension::WgpuBindingArray) || self.dialect() == Dialect::Dawn)
            .then(|| self.resolve_handle_array(expr))?
    }

    #[inline(never)]
    fn resolve_handle_array(&self, expr: ExprId) -> Option<Operand> {
        let operand = match self.ast[expr].kind {
            ExprKind::Local(local) => self.locals[local].ok()?,
            ExprKind::Name(symbol) => match self.decl_states[self.ast.find_global(symbol)?] {
                DeclState::Value(operand, _) => operand,
                _ => return None,
            },
            _ => return None,
        };
        let is_handle = matches!(operand.ty().space_and_access(), Some((AddressSpace::Handle, _)));
        (is_handle && !self.is_handle_type(operand.ty().pointee())).then_some(operand)
    }

    /// Whether `ty` is a binding array of handles that a function may take, as in Tint. The IR
    /// passes a pointer to it.
    #[inline(always)]
    pub fn is_passed_by_reference(&self, ty: TypeId) -> bool {
        let types = &self.module.types;
        unlikely(self.dialect() == Dialect::Dawn)
            && matches!(types.get(ty), Type::BindingArray { element, .. } if self.is_handle_type(element))
    }

    /// Checks `argument` and applies the load rule, unless it is passed to `callee` by reference.
    #[inline(always)]
    pub(super) fn check_argument_expression(
        &mut self,
        argument: ExprId,
        callee: ExprId,
    ) -> Checked<Operand> {
        let operand = self.check_expression(argument)?;
        if self.is_passed_by_reference(operand.ty().pointee())
            && let ExprCategory::Reference(pointer, root, extent) = operand.category()
            && self.resolve_predeclared(self.split_template(callee).0).is_none()
        {
            return Ok(Operand::new(operand.ty(), ExprCategory::Pointer(pointer, root, extent)));
        }
        self.apply_load_rule(operand, argument)
    }

    /// Whether `ty` is the store type of an opaque, mutable object in a function.
    pub fn is_query_type(&self, ty: TypeId) -> bool {
        matches!(self.module.types.get(ty), Type::RayQuery { .. } | Type::HitObject)
    }

    /// Reports the identifier `name` unless either extension for tracing rays is enabled.
    fn require_ray_extension(&self, name: ExprId) {
        if !self.enabled_features.has(Extension::WgpuRayTracingPipeline) {
            let subject = format_args!("`{}`", self.quote_expr(name));
            _ = self.require_feature(Extension::WgpuRayQuery, self.get_span(name), subject);
        }
    }

    /// The predeclared structure `kind`, which the identifier `name` denotes.
    #[cold]
    pub(super) fn resolve_ray_struct(&mut self, kind: ResultStruct, name: ExprId) -> TypeId {
        self.require_ray_extension(name);
        self.module.types.intern_result_struct(&mut self.module.names, kind)
    }

    /// Returns whether the ray query or acceleration structure type `expr` has `vertex_return`.
    pub(super) fn resolve_ray_template(&mut self, expr: ExprId) -> Checked<bool> {
        let (name, template) = self.split_template(expr);
        self.require_ray_extension(name);
        let &[flag] = template else { return Ok(false) };
        match self.resolve_enumerant(flag, "flag", &mut ["vertex_return"].into_iter())? {
            ResolvedIdentifier::VertexReturn => {
                _ = self.require_feature(
                    Extension::WgpuRayQueryVertexReturn,
                    self.get_span(flag),
                    "`vertex_return`",
                );
                Ok(true)
            }
            resolved => Err(self.report_misused_identifier(flag, resolved, "`vertex_return`")),
        }
    }
}
