//! Resolution of type expressions and instantiation of type-generators.
//!
//! WGSL: Type Expressions

use wgslc_ir::{
    Access, ArraySize, Diagnostic, Dialect, Dimension, Extension, LanguageFeature, Op,
    PipelineCheck, Scalar, Texture, TextureClass, Type, TypeId,
};

use super::identifier::ResolvedIdentifier;
use crate::check::scalar_rules::{get_atomic_dialect, is_matrix_scalar, is_sampled_scalar};
use crate::check::{Checked, Checker, DeclState, EvaluationStage, ExprCategory, Reported};
use crate::syntax::{ExprId, ExprKind, Predeclared, TypeGenerator};

impl Checker<'_> {
    /// Whether a value of type `ty` is a handle to a resource.
    // WGSL: Texture and Sampler Types
    #[inline]
    pub fn is_handle_type(&self, ty: TypeId) -> bool {
        match self.module.types.get(ty) {
            Type::Texture(_) | Type::Sampler(_) | Type::AccelerationStructure { .. } => true,
            Type::Void
            | Type::Invalid
            | Type::Scalar(_)
            | Type::Vector { .. }
            | Type::Matrix { .. }
            | Type::Atomic(_)
            | Type::Array { .. }
            | Type::Struct(_)
            | Type::Buffer(_)
            | Type::Pointer { .. }
            | Type::BindingArray { .. }
            | Type::RayQuery { .. }
            | Type::HitObject
            | Type::SubgroupMatrix(_) => false,
        }
    }

    #[inline(never)]
    pub fn resolve_type(&mut self, expr: ExprId) -> Checked<TypeId> {
        self.resolve_type_fast(expr).map_or_else(|| self.resolve_type_slow(expr), Ok)
    }

    /// The fast path for the most frequent type expressions, such as `f32`, `vec3f` and
    /// `vec3<f32>`.
    #[inline(always)]
    pub fn resolve_type_fast(&self, expr: ExprId) -> Option<TypeId> {
        let resolve_plain_type = |expr| match self.resolve_predeclared(expr)? {
            Predeclared::Type(ty) => Some(ty),
            _ => None,
        };
        let ty = match self.split_template(expr) {
            (_, []) => resolve_plain_type(expr)?,
            (name, &[component]) => {
                match (self.resolve_predeclared(name)?, resolve_plain_type(component)?) {
                    (
                        Predeclared::TypeGenerator(TypeGenerator::Vector { components }),
                        component,
                    ) if component.is_scalar() => {
                        TypeId::vector(component.scalar()?, components.into())
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        ty.scalar().is_none_or(|scalar| self.is_scalar_available(scalar)).then_some(ty)
    }

    #[inline(never)]
    fn resolve_type_slow(&mut self, expr: ExprId) -> Checked<TypeId> {
        if let ExprKind::Name(symbol) = self.ast[expr].kind
            && let Some(decl) = self.ast.find_global(symbol)
            && let DeclState::Type(ty, _) = self.decl_states[decl]
        {
            return Ok(ty);
        }
        let (name, _) = self.split_template(expr);
        let resolved = self.resolve_identifier(name, "type")?;
        self.instantiate_type(resolved, expr)
    }

    /// Returns the type that `expr` denotes, given that its identifier resolves to `resolved`.
    #[inline]
    pub fn instantiate_type(
        &mut self,
        resolved: ResolvedIdentifier,
        expr: ExprId,
    ) -> Checked<TypeId> {
        let (name, template) = self.split_template(expr);
        match resolved {
            ResolvedIdentifier::Type(ty) => self.reject_template_list(name, template).map(|()| ty),

            ResolvedIdentifier::TypeGenerator(generator) => {
                self.instantiate_generator(generator, template, expr)
            }
            _ => Err(self.report_misused_identifier(name, resolved, "a type")),
        }
    }

    // WGSL: Predeclared Types and Type-Generators Summary
    #[inline(never)]
    fn instantiate_generator(
        &mut self,
        generator: TypeGenerator,
        template: &[ExprId],
        expr: ExprId,
    ) -> Checked<TypeId> {
        let ty = match (generator, template) {
            // WGSL: Vector Types
            (TypeGenerator::Vector { components }, &[element]) => {
                let scalar =
                    self.resolve_scalar_argument(element, |_| true, "a vector must hold scalars")?;
                return Ok(TypeId::vector(scalar, components.into()));
            }
            // WGSL: Matrix Types
            (TypeGenerator::Matrix { columns, rows }, &[element]) => {
                let scalar = self.resolve_scalar_argument(
                    element,
                    is_matrix_scalar,
                    "a matrix must hold `f32` or `f16`",
                )?;
                return Ok(TypeId::matrix(scalar, columns.into(), rows.into()));
            }
            (TypeGenerator::Array, &[element]) => {
                return self.resolve_array_type(element, None, expr);
            }
            (TypeGenerator::Array, &[element, count]) => {
                return self.resolve_array_type(element, Some(count), expr);
            }
            (TypeGenerator::Pointer, &[space, store]) => {
                return self.resolve_pointer_type(space, store, None);
            }
            (TypeGenerator::Pointer, &[space, store, access]) => {
                return self.resolve_pointer_type(space, store, Some(access));
            }
            // WGSL: Atomic Types
            (TypeGenerator::Atomic, &[element]) => self.resolve_atomic_type(element, expr)?,
            (TypeGenerator::Buffer, [] | [_]) => {
                Type::Buffer(self.resolve_buffer_size(template.first().copied(), expr)?)
            }
            (TypeGenerator::SampledTexture(dimension), &[element]) => Type::Texture(Texture {
                dimension,
                class: TextureClass::Sampled(self.resolve_sampled_type(element)?),
            }),
            (TypeGenerator::MultisampledTexture, &[element]) => {
                let class = TextureClass::Multisampled(self.resolve_sampled_type(element)?);
                Type::Texture(Texture { dimension: Dimension::D2, class })
            }
            (TypeGenerator::StorageTexture(dimension), &[format, access]) => {
                Type::Texture(Texture {
                    dimension,
                    class: self.resolve_storage_texture_class(format, access)?,
                })
            }
            (TypeGenerator::BindingArray, [_] | [_, _]) => {
                self.resolve_binding_array_type(template[0], template.get(1).copied(), expr)?
            }
            (TypeGenerator::AccelerationStructure, [] | [_]) => {
                Type::AccelerationStructure { vertex_return: self.resolve_ray_template(expr)? }
            }
            (TypeGenerator::RayQuery, [] | [_]) => {
                Type::RayQuery { vertex_return: self.resolve_ray_template(expr)? }
            }
            (TypeGenerator::HitObject, _) => {
                self.require_feature(
                    Extension::WgpuRayTracingInvocationReorder,
                    self.get_span(expr),
                    "`hit_object`",
                )?;
                self.reject_template_list(expr, template).map(|()| Type::HitObject)?
            }
            (TypeGenerator::SubgroupMatrix(role), &[component, columns, rows]) => {
                return self.resolve_subgroup_matrix_type(role, [component, columns, rows], expr);
            }
            (TypeGenerator::CooperativeMatrix { size }, &[component, role]) => {
                return self.resolve_cooperative_matrix_type(size.into(), [component, role], expr);
            }
            _ => return Err(self.report_invalid_template_list(generator, expr)),
        };
        Ok(self.module.types.intern(ty))
    }

    #[cold]
    fn report_invalid_template_list(&self, generator: TypeGenerator, expr: ExprId) -> Reported {
        self.report_diagnostic(|| {
            let (parameters, example) = match generator {
                TypeGenerator::Vector { .. } | TypeGenerator::Matrix { .. } => {
                    ("one scalar type", "f32")
                }
                TypeGenerator::Array => ("an element type and an optional count", "f32, 4"),
                TypeGenerator::Atomic => ("one integer type", "u32"),
                TypeGenerator::BindingArray => {
                    ("an element type and an optional count", "texture_2d<f32>, 4")
                }
                TypeGenerator::AccelerationStructure
                | TypeGenerator::RayQuery
                | TypeGenerator::HitObject => ("at most one flag", "vertex_return"),
                TypeGenerator::SubgroupMatrix(_) => {
                    ("a component type, a column count and a row count", "f32, 8, 8")
                }
                TypeGenerator::CooperativeMatrix { .. } => {
                    ("a component type and a role", "f32, A")
                }
                TypeGenerator::Buffer => ("an optional size in bytes", "64"),
                TypeGenerator::Pointer => {
                    ("an address space, a type and an optional access mode", "function, f32")
                }
                TypeGenerator::SampledTexture(_) | TypeGenerator::MultisampledTexture => {
                    ("one sampled type", "f32")
                }
                TypeGenerator::StorageTexture(_) => {
                    ("a texel format and an access mode", "rgba8unorm, write")
                }
            };
            let name = self.quote_expr(self.split_template(expr).0);
            Diagnostic::error(
                self.get_span(expr),
                format!("`{name}` takes {parameters}, in angle brackets"),
            )
            .with_help(format!("for example, `{name}<{example}>`"))
        })
    }

    fn resolve_scalar_argument(
        &mut self,
        expr: ExprId,
        is_allowed: fn(Scalar) -> bool,
        rule: &str,
    ) -> Checked<Scalar> {
        let ty = self.resolve_type(expr)?;
        let scalar = ty.scalar().filter(|&scalar| ty.is_scalar() && is_allowed(scalar));
        scalar.ok_or_else(|| {
            self.report_diagnostic(|| {
                Diagnostic::error(
                    self.get_span(expr),
                    format!("{rule}, not `{}`", self.quote_expr(expr)),
                )
            })
        })
    }

    // WGSL: Atomic Types
    fn resolve_atomic_type(&mut self, element: ExprId, expr: ExprId) -> Checked<Type> {
        let rule = match self.dialect().includes(Dialect::Wgpu) {
            true => "an atomic must hold `i32`, `u32`, `i64`, `u64` or `f32`",
            false => "an atomic must hold `i32` or `u32`",
        };
        let scalar = self.resolve_scalar_argument(
            element,
            |scalar| get_atomic_dialect(scalar).is_some(),
            rule,
        )?;
        // A scalar of another dialect is already reported.
        if let Some(dialect) =
            get_atomic_dialect(scalar).filter(|_| self.is_scalar_available(scalar))
        {
            self.require_dialect(dialect, self.get_span(expr), format_args!("`atomic<{scalar}>`"));
        }
        Ok(Type::Atomic(scalar))
    }

    // WGSL: Sampled Texture Types
    fn resolve_sampled_type(&mut self, expr: ExprId) -> Checked<Scalar> {
        self.resolve_scalar_argument(
            expr,
            is_sampled_scalar,
            "a texture must hold `f32`, `i32` or `u32`",
        )
    }

    // WGSL: Storage Texture Types
    fn resolve_storage_texture_class(
        &mut self,
        format: ExprId,
        access: ExprId,
    ) -> Checked<TextureClass> {
        let (format, mode) = (self.resolve_texel_format(format), self.resolve_access_mode(access)?);
        if mode != Access::Write {
            let feature = LanguageFeature::ReadonlyAndReadwriteStorageTextures;
            self.require_feature(feature, self.get_span(access), "reading a storage texture")?;
        }
        Ok(TextureClass::Storage(format?, mode))
    }

    // WGSL: Array Types
    fn resolve_array_type(
        &mut self,
        element: ExprId,
        count: Option<ExprId>,
        expr: ExprId,
    ) -> Checked<TypeId> {
        let ty = self.resolve_type(element);
        let count = count.map_or(Ok(ArraySize::Runtime), |count| {
            self.evaluate_element_count(count, "an element count")
        });
        let element = self.require_fixed_footprint(ty?, element, "an array element")?;
        let ty = self.module.types.intern_array(element, count?);
        self.check_type_limits(ty, self.get_span(expr))
    }

    // WGSL: Buffer Types
    fn resolve_buffer_size(&mut self, size: Option<ExprId>, expr: ExprId) -> Checked<ArraySize> {
        self.require_feature(
            LanguageFeature::BufferView,
            self.get_span(expr),
            "the `buffer` type",
        )?;
        let Some(size) = size else { return Ok(ArraySize::Runtime) };
        let unit =
            if self.enabled_features.has(Extension::F16) { Scalar::F16 } else { Scalar::U32 }
                .size();
        match self.evaluate_element_count(size, "a buffer's size")? {
            ArraySize::Fixed(bytes) if !bytes.is_multiple_of(unit) => Err(self.report_error(
                self.get_span(size),
                format_args!("a buffer's size must be a multiple of {unit}, but this is {bytes}"),
            )),
            count => Ok(count),
        }
    }

    /// The count is part of a type, so it is evaluated even in an unevaluated operand.
    // WGSL: Array Types
    pub(super) fn evaluate_element_count(
        &mut self,
        expr: ExprId,
        subject: &str,
    ) -> Checked<ArraySize> {
        let was_unevaluated = std::mem::take(&mut self.is_unevaluated);
        let count = self.check_early_integer(expr, EvaluationStage::Override, subject);
        self.is_unevaluated = was_unevaluated;
        let count = count?;
        let ExprCategory::Override(mut node) = count.category() else {
            return self
                .require_range(count.as_integer().ok_or(Reported)?, 1..=u32::MAX, expr, subject)
                .map(ArraySize::Fixed);
        };
        // Two override-sized arrays have the same type only if both counts are identifiers that
        // resolve to one override. Any other count gets a distinct node.
        let (span, nodes) = (self.get_span(expr), &mut self.module.override_exprs);
        if !matches!(self.ast[expr].kind, ExprKind::Name(_))
            && matches!(nodes[node].op, Op::Override(_))
        {
            node = nodes.push(Op::Convert, count.ty(), &[node.into()], span);
        }
        self.pipeline_checks.push(PipelineCheck::Evaluate(node));
        Ok(ArraySize::Override(node))
    }

    fn resolve_pointer_type(
        &mut self,
        space: ExprId,
        store: ExprId,
        access: Option<ExprId>,
    ) -> Checked<TypeId> {
        let (space_and_access, ty) =
            (self.resolve_space_and_access(space, access), self.resolve_type(store)?);
        let (space, access) = space_and_access?;
        self.check_pointee_type(space, access, ty, self.get_span(store))?;
        Ok(TypeId::pointer(space, access, ty))
    }
}
