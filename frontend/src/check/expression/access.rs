//! Member access, swizzles, indexing, address-of and indirection.

use wgslc_ir::hint::cold_path;
use wgslc_ir::{
    AddressSpace, Diagnostic, LanguageFeature, Op, Scalar, ScalarValue, Span, Swizzle, Type,
    TypeFlags, TypeId,
};

use super::identifier::DeclarationKind;
use crate::check::operand::SwizzleIndices;
use crate::check::{
    Checked, Checker, EvaluationStage, ExprCategory, Operand, Reported, ViewExtent,
};
use crate::message_format::{find_closest_match, format_list, truncate_text};
use crate::syntax::{ExprId, ExprKind, Symbol};

impl Checker<'_> {
    /// Implicitly dereferences `base` if it is a pointer.
    // WGSL: Language Extensions
    #[inline]
    fn dereference_access_base(&self, base: Operand, expr: ExprId) -> Checked<Operand> {
        let ExprCategory::Pointer(value, root, view) = base.category() else { return Ok(base) };
        cold_path();
        self.require_feature(
            LanguageFeature::PointerCompositeAccess,
            self.get_span(expr),
            "access through a pointer with no `*`",
        )?;
        Ok(Operand::new(base.ty(), ExprCategory::Reference(value, root, view)))
    }

    /// Checks `access`, which is `base.name`.
    // WGSL: Vector Access Expression; Structure Access Expression
    #[inline(always)]
    pub fn check_member_access(
        &mut self,
        base: Operand,
        name: Symbol,
        access: ExprId,
    ) -> Checked<Operand> {
        let base = self.dereference_access_base(base, access)?;
        let (ty, span) = (base.value_type(), self.get_span(access));
        let Some(component_count @ 2..) = ty.component_count() else {
            let index = self
                .find_member(ty, name)
                .ok_or_else(|| self.report_unknown_member(ty, name, access))?;
            return self.access_constant_index(base, index, span);
        };
        let indices = parse_swizzle(self.ast.get_text(name), component_count)
            .ok_or_else(|| self.report_invalid_swizzle(ty, name, access))?;
        let category = match base.category() {
            // WGSL: Component Reference from Vector Memory View or Swizzle View
            ExprCategory::SwizzleView(pointer, root, outer)
                if indices.count() == 1 && self.has_swizzle_views() =>
            {
                let vector = Operand::new(
                    base.ty(),
                    ExprCategory::Reference(pointer, root, ViewExtent::Subobject),
                );
                return self.access_constant_index(vector, outer.get(indices.get(0)), span);
            }
            ExprCategory::SwizzleView(pointer, root, outer) => {
                ExprCategory::SwizzleView(pointer, root, outer.compose_with(indices))
            }
            ExprCategory::Reference(..) if indices.count() == 1 => {
                return self.access_constant_index(base, indices.get(0), span);
            }
            ExprCategory::Reference(pointer, root, _) => {
                ExprCategory::SwizzleView(pointer, root, indices)
            }
            _ => return self.apply_swizzle(base, indices, span),
        };
        Ok(Operand::new(base.ty(), category))
    }

    /// Without swizzle views, a swizzle of a reference is a value, loaded before any index into it.
    fn has_swizzle_views(&self) -> bool {
        self.enabled_features.has(LanguageFeature::SwizzleAssignment)
    }

    /// Selects the components `indices` of the value `vector`.
    #[inline]
    pub fn apply_swizzle(
        &mut self,
        vector: Operand,
        indices: SwizzleIndices,
        span: Span,
    ) -> Checked<Operand> {
        let op = match indices.count() {
            1 => Op::Extract(indices.get(0)),
            _ => Op::Swizzle(Swizzle([0, 1, 2, 3].map(|index| indices.get(index) as u8))),
        };
        self.apply_unary_operation(op, indices.get_result_type(vector.ty()), vector, span)
    }

    /// [`Self::apply_operation`] with a fast path, for a unary `op` that has no operand rules.
    #[inline(always)]
    fn apply_unary_operation(
        &mut self,
        op: Op,
        ty: TypeId,
        operand: Operand,
        span: Span,
    ) -> Checked<Operand> {
        match operand.category() {
            ExprCategory::Runtime(value) => {
                Ok(Operand::from_runtime_value(ty, self.emit_instruction(op, ty, &[value], span)))
            }
            _ => self.apply_operation(op, ty, &[operand], span),
        }
    }

    /// Selects element or member `index`, which must be in range, of the value or reference `base`.
    fn access_constant_index(&mut self, base: Operand, index: u32, span: Span) -> Checked<Operand> {
        let composite = base.ty().pointee();
        let ty = self.module.types.element_type(composite, index);
        if ty == TypeId::INVALID {
            return Err(Reported);
        }
        let ExprCategory::Reference(pointer, root, _) = base.category() else {
            return self.apply_unary_operation(Op::Extract(index), ty, base, span);
        };
        let ty = base.ty().with_pointee(ty);
        let pointer = self.emit_instruction(Op::AccessIndex(index), ty, &[pointer], span).into();
        Ok(Operand::new(
            ty,
            ExprCategory::Reference(pointer, root, ViewExtent::from_composite_type(composite)),
        ))
    }

    /// Checks `base_expr[index_expr]`.
    // WGSL: Vector Access Expression; Matrix Access Expression; Array Access Expression
    #[inline(never)]
    pub fn check_index_expression(
        &mut self,
        base: Checked<Operand>,
        base_expr: ExprId,
        index_expr: ExprId,
        span: Span,
    ) -> Checked<Operand> {
        let base = base.and_then(|base| match base.category() {
            ExprCategory::SwizzleView(..) if !self.has_swizzle_views() => {
                self.apply_load_rule(base, base_expr)
            }
            _ => self.dereference_access_base(base, base_expr),
        });
        let index = self.check_integer_expression(index_expr, "an index");
        let (base, index, exprs) = (base?, index?, [base_expr, index_expr]);
        let ExprCategory::SwizzleView(pointer, root, components) = base.category() else {
            return self.apply_index(base, index, exprs, span);
        };
        let vector =
            Operand::new(base.ty(), ExprCategory::Reference(pointer, root, ViewExtent::Subobject));
        self.index_swizzle_view(vector, components, index, exprs, span)
    }

    /// Returns the reference `vector[components[index]]`, which accesses no memory yet.
    // WGSL: Component Reference from Vector Memory View or Swizzle View
    #[cold]
    fn index_swizzle_view(
        &mut self,
        vector: Operand,
        components: SwizzleIndices,
        index: Operand,
        exprs: [ExprId; 2],
        span: Span,
    ) -> Checked<Operand> {
        let (ty, count) = (components.get_result_type(vector.value_type()), components.count());
        // Checked here so that the error names the swizzle's type, not that of the index list.
        if let Some(index) = index.as_integer()
            && !(0..count.into()).contains(&index)
            && !self.is_unevaluated
        {
            return Err(self.report_index_out_of_bounds(index, ty, Some(count), exprs[1]));
        }
        let indices: Vec<_> =
            components.iter().map(ScalarValue::U32).map(Operand::from_scalar_value).collect();
        let indices =
            self.apply_operation(Op::Construct, ty.with_scalar(Scalar::U32), &indices, span)?;
        let component = self.apply_index(indices, index, exprs, span)?;
        self.apply_index(vector, component, exprs, span)
    }

    /// Applies the integer `index` to the value or reference `base`.
    #[inline(never)]
    fn apply_index(
        &mut self,
        base: Operand,
        index: Operand,
        [base_expr, index_expr]: [ExprId; 2],
        span: Span,
    ) -> Checked<Operand> {
        let composite = base.ty().pointee();
        let types = &self.module.types;
        match types.get(composite) {
            Type::Vector { .. }
            | Type::Matrix { .. }
            | Type::Array { .. }
            | Type::BindingArray { .. } => {}
            Type::Void
            | Type::Invalid
            | Type::Scalar(_)
            | Type::Atomic(_)
            | Type::Struct(_)
            | Type::Buffer(_)
            | Type::Pointer { .. }
            | Type::Sampler(_)
            | Type::Texture(_)
            | Type::AccelerationStructure { .. }
            | Type::RayQuery { .. }
            | Type::SubgroupMatrix(_)
            | Type::HitObject => return Err(self.report_not_indexable(composite, base_expr)),
        }
        let count = types.element_count(composite);
        let flags = types.flags(composite);
        let index = self.concretize_integer(index, self.get_span(index_expr))?;
        if let Some(constant_index) = index.as_integer() {
            match u32::try_from(constant_index)
                .ok()
                .filter(|&value| count.is_none_or(|count| value < count))
            {
                Some(constant_index) => {
                    if flags.contains(TypeFlags::OVERRIDE_SIZED) {
                        self.defer_operand_check(
                            Op::AccessDynamic,
                            base.ty(),
                            &[base, index],
                            span,
                        );
                    }
                    return self.access_constant_index(base, constant_index, span);
                }
                None if self.is_unevaluated => return self.access_constant_index(base, 0, span),
                None => {
                    return Err(self.report_index_out_of_bounds(
                        constant_index,
                        composite,
                        count,
                        index_expr,
                    ));
                }
            }
        }
        let base = if base.evaluation_stage() == EvaluationStage::Const {
            self.concretize_operand(base, self.get_span(base_expr))?
        } else {
            base
        };
        let ty = self.module.types.element_type(base.ty().pointee(), 0);
        let ExprCategory::Reference(_, root, _) = base.category() else {
            return self.apply_operation(Op::ExtractDynamic, ty, &[base, index], span);
        };
        let ty = base.ty().with_pointee(ty);
        let pointer = self.emit_checked_instruction(Op::AccessDynamic, ty, &[base, index], span)?;
        if flags.contains(TypeFlags::BINDING_ARRAY) {
            // Uniformity analysis removes the accesses that it proves uniform.
            self.module.non_uniform_accesses.push(pointer);
        }
        Ok(Operand::new(
            ty,
            ExprCategory::Reference(
                pointer.into(),
                root,
                ViewExtent::from_composite_type(composite),
            ),
        ))
    }

    // WGSL: Address-Of Expression
    pub fn check_address_of(&self, operand: Operand, expr: ExprId, span: Span) -> Checked<Operand> {
        let is_handle = matches!(operand.ty().space_and_access(), Some((AddressSpace::Handle, _)));
        match operand.category() {
            ExprCategory::Reference(value, root, view)
                if view != ViewExtent::VectorComponent && !is_handle =>
            {
                Ok(Operand::new(operand.ty(), ExprCategory::Pointer(value, root, view)))
            }
            _ => Err(self.report_diagnostic(|| {
                let error = Diagnostic::error(
                    span,
                    format!("cannot take the address of `{}`", self.quote_expr(expr)),
                );
                match operand.category() {
                    _ if is_handle => error.with_note("textures and samplers are passed by value"),
                    ExprCategory::Reference(..) | ExprCategory::SwizzleView(..) => {
                        error.with_note("the components of a vector have no address")
                    }
                    ExprCategory::Pointer(..) => error.with_note("it is a pointer already"),
                    _ => self.explain_not_reference(error, expr),
                }
            })),
        }
    }

    // WGSL: Indirection Expression
    pub fn check_indirection(
        &self,
        operand: Operand,
        expr: ExprId,
        span: Span,
    ) -> Checked<Operand> {
        match operand.category() {
            ExprCategory::Pointer(value, root, view) => {
                Ok(Operand::new(operand.ty(), ExprCategory::Reference(value, root, view)))
            }
            _ => Err(self.report_diagnostic(|| {
                let (text, ty) =
                    (self.quote_expr(expr), self.format_type_of(expr, operand.value_type()));
                let error =
                    Diagnostic::error(span, format!("`*` needs a pointer, but `{text}` is `{ty}`"));
                match self
                    .ast
                    .source
                    .get_text(Span { start: span.start.saturating_sub(1), end: span.start })
                    == "*"
                {
                    true => error.with_help("for a power, write `pow(x, y)`"),
                    false => error,
                }
            })),
        }
    }

    /// Adds to `error` the reason that `expr` is a value instead of a reference.
    #[cold]
    pub fn explain_not_reference(&self, error: Diagnostic, expr: ExprId) -> Diagnostic {
        let get_base = |&access: &ExprId| match self.ast[access].kind {
            ExprKind::Index { base, .. } | ExprKind::Member { base, .. } => Some(base),
            _ => None,
        };
        let name = std::iter::successors(Some(expr), get_base).last().unwrap_or(expr);
        match self.find_declaration(name) {
            Some((_, DeclarationKind::Var)) => {
                error.with_note("an element of a swizzle has no memory of its own")
            }
            Some((declared, kind)) => error
                .with_label(
                    declared.span,
                    format!("this is {kind}, which is a value and has no memory"),
                )
                .with_help(if kind == DeclarationKind::Parameter {
                    "copy it into a `var` first"
                } else {
                    "declare it with `var` instead"
                }),
            None => error.with_note("it is a value, and not part of a variable"),
        }
    }

    /// Formats `ty`, the type of the base of the member `access`, as spelled in the source.
    fn format_base_type(&self, access: ExprId, ty: TypeId) -> String {
        let base = self.ast[access].kind.first_operand().unwrap_or(access);
        self.find_declared_store_type(base).map_or_else(
            || self.display_type(ty).to_string(),
            |type_expr| self.quote_expr(type_expr).into(),
        )
    }

    #[cold]
    fn report_unknown_member(&self, ty: TypeId, name: Symbol, access: ExprId) -> Reported {
        const MAX_LISTED_MEMBERS: usize = 8;
        self.report_diagnostic(|| {
            let (text, span) = (self.ast.get_text(name), self.ast.get_member_span(access, name));
            let error = Diagnostic::error(
                span,
                format!(
                    "`{}` has no member `{}`",
                    self.format_base_type(access, ty),
                    truncate_text(text)
                ),
            );
            let names =
                self.module.types.members(ty).iter().map(|member| &self.module.names[member.name]);
            match (find_closest_match(text, names.clone()), self.module.types.get(ty)) {
                (Some(suggestion), _) => error.with_help(format!("did you mean `{suggestion}`?")),
                (_, Type::Struct(_)) if names.len() <= MAX_LISTED_MEMBERS => {
                    error.with_note(format!("it has {}", format_list(names.map(truncate_text))))
                }
                (_, Type::Matrix { .. }) => {
                    error.with_help("select a column with `[0]`, and then a component of that")
                }
                (_, Type::Array { .. }) if text == "length" => {
                    error.with_help("for a runtime-sized array, use `arrayLength`")
                }
                _ => error,
            }
        })
    }

    #[cold]
    fn report_invalid_swizzle(&self, ty: TypeId, name: Symbol, access: ExprId) -> Reported {
        self.report_diagnostic(|| {
            let span = self.ast.get_member_span(access, name);
            let message = format!(
                "`{}` is not a swizzle of `{}`",
                self.quote_span(span),
                self.format_base_type(access, ty)
            );
            let letters = self.ast.get_text(name).as_bytes();
            let has_only_letters =
                |alphabet: &[u8]| letters.iter().all(|letter| alphabet.contains(letter));
            Diagnostic::error(span, message).with_note(
                match SWIZZLE_ALPHABETS.into_iter().find(|candidate| has_only_letters(*candidate)) {
                    Some(_) if letters.len() > 4 => "a swizzle has at most four letters".to_owned(),
                    Some(alphabet) => {
                        let valid_letters =
                            alphabet.iter().take(ty.component_count().unwrap_or(0) as usize);
                        format!(
                            "the vector has only {}",
                            format_list(valid_letters.map(|&letter| char::from(letter)))
                        )
                    }
                    None if has_only_letters(b"xyzwrgba") => {
                        "a swizzle cannot mix `xyzw` with `rgba`".to_owned()
                    }
                    None => "a swizzle is made of the letters `xyzw`, or of `rgba`".to_owned(),
                },
            )
        })
    }

    #[cold]
    fn report_not_indexable(&self, ty: TypeId, base: ExprId) -> Reported {
        self.report_diagnostic(|| {
            Diagnostic::error(
                self.get_span(base),
                format!("`{}` cannot be indexed", self.format_type_of(base, ty)),
            )
            .with_note("only arrays, matrices and vectors can")
        })
    }

    #[cold]
    fn report_index_out_of_bounds(
        &self,
        index: i64,
        ty: TypeId,
        count: Option<u32>,
        index_expr: ExprId,
    ) -> Reported {
        self.report_diagnostic(|| {
            let error = Diagnostic::error(
                self.get_span(index_expr),
                format!("index {index} is out of bounds for `{}`", self.display_type(ty)),
            );
            match count {
                Some(count) => error.with_note(format!("its indices run from 0 to {}", count - 1)),
                None => error,
            }
        })
    }
}

const SWIZZLE_ALPHABETS: [&[u8; 4]; 2] = [b"xyzw", b"rgba"];

/// Maps a letter to its component index (bits 0..2) and its alphabet (bit 2 or 3). Any other byte
/// has both alphabet bits set.
static SWIZZLE_LETTERS: [u8; 256] = {
    let mut letters = [0b1100; 256];
    let mut component = 0;
    while component < 4 {
        letters[SWIZZLE_ALPHABETS[0][component] as usize] = 0b0100 | component as u8;
        letters[SWIZZLE_ALPHABETS[1][component] as usize] = 0b1000 | component as u8;
        component += 1;
    }
    letters
};

/// Parses `text` as a swizzle of a vector with `component_count` components.
// WGSL: Swizzle Names
#[inline]
fn parse_swizzle(text: &str, component_count: u32) -> Option<SwizzleIndices> {
    if text.len() > 4 {
        return None;
    }
    let (mut indices, mut alphabets, mut max_index) = (SwizzleIndices::EMPTY, 0, 0);
    for letter in text.bytes() {
        let code = u32::from(SWIZZLE_LETTERS[usize::from(letter)]);
        (indices, alphabets, max_index) =
            (indices.with_component(code & 3), alphabets | code >> 2, max_index.max(code & 3));
    }
    (alphabets != 0b11 && max_index < component_count).then_some(indices)
}
