//! Validation of structure declarations, and member lookup by name.

use smallvec::SmallVec;
use wgslc_ir::{
    Diagnostic, Id, IndexVec, Layout, List, Member, Span, Type, TypeFlags, TypeId, limits,
};

use crate::check::interface::IoOwner;
use crate::check::{Checked, Checker};
use crate::syntax::{self, AttributeKind, Decl, ExprId, Symbol};

/// A structure with more members than this is searched through `Checker::member_index_cache`.
const MAX_UNCACHED_MEMBERS: usize = 16;

impl Checker<'_> {
    /// A member with an error gets [`TypeId::INVALID`], so that uses of the others are still
    /// checked.
    // WGSL: Structure Types; Limits
    pub fn check_structure(&mut self, decl: &Decl, list: List<syntax::Member>) -> Checked<TypeId> {
        let declared = &self.ast[list];
        if declared.len() > limits::MAX_STRUCT_MEMBERS {
            let limit = limits::MAX_STRUCT_MEMBERS;
            return Err(self.report_error(
                decl.name.span,
                format_args!("a structure can have at most {limit} members"),
            ));
        }

        let is_cached = declared.len() > MAX_UNCACHED_MEMBERS;
        if is_cached && self.member_index_cache.is_empty() {
            self.member_index_cache = IndexVec::from_elem(self.ast.symbols.symbol_count(), 0);
        }
        let mut members = SmallVec::<[Member; MAX_UNCACHED_MEMBERS]>::new();
        for (index, member) in declared.iter().enumerate() {
            self.check_member_name(&declared[..index], member.name, is_cached);
            let ty = self.resolve_member_type(member.ty, index + 1 == declared.len());
            let layout = self.compute_member_layout(member, ty);
            let io = self.check_io_attributes(member.attributes, ty, member.ty, IoOwner::Member);
            let ty = ty.ok().filter(|_| io.is_ok()).unwrap_or(TypeId::INVALID);
            let (name, span) = (self.add_name(member.name), member.name.span);
            members.push(Member { name, span, ty, offset: 0, layout, io: io.unwrap_or(None) });
        }
        self.check_member_locations(&members);
        let name = self.add_name(decl.name);
        let ty = self.module.types.add_struct(name, decl.name.span, members.iter().copied());
        if let Type::Struct(id) = self.module.types.get(ty) {
            while self.declared_members.len() < id.index() {
                self.declared_members.push(List::EMPTY);
            }
            self.declared_members.push(list);
        }
        self.check_type_limits(ty, decl.name.span)
    }

    // WGSL: Structure Types
    fn check_member_name(
        &mut self,
        preceding: &[syntax::Member],
        name: syntax::Ident,
        is_cached: bool,
    ) {
        let has_name = |member: &&syntax::Member| member.name.symbol == name.symbol;
        let duplicate = if is_cached {
            let hint = &mut self.member_index_cache[name.symbol];
            preceding
                .get(usize::from(std::mem::replace(hint, preceding.len() as u16)))
                .filter(has_name)
        } else {
            preceding.iter().rfind(has_name)
        };
        if let Some(duplicate) = duplicate {
            self.report_diagnostic(|| {
                Diagnostic::error(
                    name.span,
                    format!("two members are named `{}`", self.quote_span(name.span)),
                )
                .with_label(duplicate.name.span, "the other one")
            });
        }
    }

    // WGSL: Structure Types
    fn resolve_member_type(&mut self, expr: ExprId, is_last: bool) -> Checked<TypeId> {
        let ty = self.resolve_type(expr)?;
        let types = &self.module.types;
        if types.flags(ty).contains(TypeFlags::RUNTIME_SIZED)
            && matches!(types.get(ty), Type::Array { .. })
        {
            if is_last {
                return Ok(ty);
            }
            return Err(self.report_error(
                self.get_span(expr),
                "only the last member can be a runtime-sized array",
            ));
        }
        self.require_fixed_footprint(ty, expr, "a structure member")
    }

    // WGSL: Structure Member Layout
    fn compute_member_layout(&mut self, member: &syntax::Member, ty: Checked<TypeId>) -> Layout {
        let ty = ty.unwrap_or(TypeId::INVALID);
        let mut layout = self.module.types.layout(ty);
        for attribute in &self.ast[member.attributes] {
            match attribute.kind {
                AttributeKind::Align(expr) => {
                    layout.align = self.check_align_attribute(expr, ty).unwrap_or(layout.align)
                }
                AttributeKind::Size(expr) => {
                    layout.size = self.check_size_attribute(expr, ty).unwrap_or(layout.size)
                }
                _ => {}
            }
        }
        layout
    }

    // WGSL: `align`
    fn check_align_attribute(&mut self, expr: ExprId, ty: TypeId) -> Checked<u32> {
        let align = self.check_integer_attribute(expr, "`@align`", 1..=u32::MAX)?;
        let (span, natural) = (self.get_span(expr), self.module.types.layout(ty).align);
        if !align.is_power_of_two() {
            return Err(self.report_error(
                span,
                format_args!("`@align` must be a power of two, but this is {align}"),
            ));
        }
        if align < natural {
            let ty = self.display_type(ty);
            return Err(self.report_error(
                span,
                format_args!(
                    "`@align({align})` is less than the {natural} bytes that `{ty}` is aligned to"
                ),
            ));
        }
        Ok(align)
    }

    // WGSL: `size`
    fn check_size_attribute(&mut self, expr: ExprId, ty: TypeId) -> Checked<u32> {
        let size = self.check_integer_attribute(expr, "`@size`", 1..=u32::MAX)?;
        let (span, natural) = (self.get_span(expr), self.module.types.layout(ty).size);
        if self.module.types.flags(ty).contains(TypeFlags::RUNTIME_SIZED) {
            return Err(self.report_error(span, "a runtime-sized array cannot have a `@size`"));
        }
        if size < natural {
            let ty = self.display_type(ty);
            return Err(self.report_error(
                span,
                format_args!("`@size({size})` is less than the {natural} bytes that `{ty}` takes"),
            ));
        }
        Ok(size)
    }

    /// Rejects `ty` if it cannot be an array element or structure member.
    // WGSL: Fixed-Footprint Types
    pub fn require_fixed_footprint(
        &self,
        ty: TypeId,
        expr: ExprId,
        subject: &str,
    ) -> Checked<TypeId> {
        let disallowed = TypeFlags::RUNTIME_SIZED
            | TypeFlags::OVERRIDE_SIZED
            | TypeFlags::BUFFER
            | TypeFlags::NON_PLAIN;
        let flags = self.module.types.flags(ty);
        if !flags.intersects(disallowed) {
            return Ok(ty);
        }
        Err(self.report_diagnostic(|| {
            let message = format!("{subject} cannot have type `{}`", self.quote_expr(expr));
            let error = Diagnostic::error(self.get_span(expr), message);
            if flags.contains(TypeFlags::RUNTIME_SIZED) && !flags.contains(TypeFlags::BINDING_ARRAY)
            {
                return error.with_note(
                    "its size is not fixed, so it can only be the entire type of a \
                        storage buffer",
                );
            }
            let error = error.with_note(self.explain_not_constructible(ty));
            match flags.contains(TypeFlags::OVERRIDE_SIZED | TypeFlags::ARRAY) {
                true => error.with_help(
                    "make the element count a `const`, or declare the array as a \
                    separate `var<workgroup>`",
                ),
                false => error,
            }
        }))
    }

    /// Rejects the array or structure `ty` if it exceeds the nesting depth or size limit.
    // WGSL: Limits
    pub fn check_type_limits(&self, ty: TypeId, span: Span) -> Checked<TypeId> {
        if self.module.types.nesting_depth(ty) > limits::MAX_TYPE_DEPTH {
            let limit = limits::MAX_TYPE_DEPTH;
            return Err(
                self.report_error(span, format_args!("types can nest at most {limit} deep"))
            );
        }
        if self.module.types.layout(ty).size == Layout::TOO_LARGE {
            return Err(self.report_error(span, "a type must be smaller than 4 GiB"));
        }
        Ok(ty)
    }

    /// The index of the member `name` in the structure `ty`.
    #[inline(always)]
    pub fn find_member(&mut self, ty: TypeId, name: Symbol) -> Option<u32> {
        let Type::Struct(id) = self.module.types.get(ty) else { return None };
        let Some(&list) = self.declared_members.get(id.index()).filter(|list| !list.is_empty())
        else {
            let mut members = self.module.types.members(ty).iter();
            let index = members
                .position(|member| &self.module.names[member.name] == self.ast.get_text(name));
            return index.map(|index| index as u32);
        };
        let (members, has_name) =
            (&self.ast[list], |member: &syntax::Member| member.name.symbol == name);
        if members.len() <= MAX_UNCACHED_MEMBERS {
            // Of two members with one name, which is an error, the last one is used.
            return members.iter().rposition(has_name).map(|index| index as u32);
        }
        let hint = &mut self.member_index_cache[name];
        if !members.get(usize::from(*hint)).is_some_and(has_name) {
            *hint = members.iter().position(has_name)? as u16;
        }
        Some((*hint).into())
    }
}
