//! Layout validation for the uniform address space, without `uniform_buffer_standard_layout`.
//!
//! WGSL: Address Space Layout Constraints

use wgslc_ir::{AddressSpace, ArraySize, Diagnostic, LanguageFeature, Member, Span, Type, TypeId};

use crate::check::{Checked, Checker, Reported};

/// The alignment of arrays and structures in the uniform address space without
/// `uniform_buffer_standard_layout`.
const UNIFORM_ALIGN: u32 = 16;

const STRICT_LAYOUT_NOTE: &str = "the device does not support `uniform_buffer_standard_layout`";

impl Checker<'_> {
    fn has_strict_layout(&self, space: AddressSpace) -> bool {
        space == AddressSpace::Uniform
            && !self.enabled_features.has(LanguageFeature::UniformBufferStandardLayout)
    }

    /// The required alignment of a value of type `ty` in `space`.
    pub fn get_required_alignment(&self, space: AddressSpace, ty: TypeId) -> u32 {
        let align = self.module.types.layout(ty).align;
        let is_aggregate =
            matches!(self.module.types.get(ty), Type::Array { .. } | Type::Struct(_));
        if is_aggregate && self.has_strict_layout(space) { align.max(UNIFORM_ALIGN) } else { align }
    }

    /// Rejects `ty` if its layout is invalid in `space`. The recursion depth is the nesting depth
    /// of `ty`.
    pub fn check_layout(&mut self, space: AddressSpace, ty: TypeId, span: Span) -> Checked<()> {
        if !self.has_strict_layout(space) || *self.has_uniform_layout.get_or_grow(ty) {
            return Ok(());
        }
        if let Type::Array { element, count, .. } = self.module.types.get(ty) {
            self.check_layout(space, element, span)?;
            let stride = self.module.types.layout(element).stride();
            let is_view = count == ArraySize::Runtime;
            let align =
                if is_view { self.get_required_alignment(space, element) } else { UNIFORM_ALIGN };
            if !stride.is_multiple_of(align) {
                return Err(self.report_invalid_uniform_stride(ty, stride, span));
            }
        }
        let mut min_offset = 0;
        for index in 0..self.module.types.members(ty).len() {
            let member = self.module.types.members(ty)[index];
            self.check_layout(space, member.ty, span)?;
            let align = self.get_required_alignment(space, member.ty);
            if member.offset < min_offset || !member.offset.is_multiple_of(align) {
                return Err(self.report_invalid_uniform_offset(&member, align, min_offset, span));
            }
            if self.module.types.as_struct(member.ty).is_some() {
                let size = u64::from(self.module.types.layout(member.ty).size);
                let end = u64::from(member.offset) + size.next_multiple_of(UNIFORM_ALIGN.into());
                min_offset = end.try_into().unwrap_or(u32::MAX);
            }
        }
        self.has_uniform_layout[ty] = true;
        Ok(())
    }

    #[cold]
    fn report_invalid_uniform_stride(&self, array: TypeId, stride: u32, span: Span) -> Reported {
        self.report_diagnostic(|| {
            let array = self.display_type(array);
            let message = format!(
                "the elements of `{array}` are {stride} bytes apart, but a uniform \
                buffer needs a multiple of {UNIFORM_ALIGN}"
            );
            Diagnostic::error(span, message).with_note(STRICT_LAYOUT_NOTE).with_help(
                "use four-component vectors, or a structure whose member has `@size(16)`",
            )
        })
    }

    #[cold]
    fn report_invalid_uniform_offset(
        &self,
        member: &Member,
        align: u32,
        min_offset: u32,
        span: Span,
    ) -> Reported {
        self.report_diagnostic(|| {
            let (name, offset) = (self.quote_span(member.span), member.offset);
            let requirement = match offset < min_offset {
                true => format!("at least {min_offset} after a structure"),
                false => format!("a multiple of {align}"),
            };
            Diagnostic::error(
                member.span,
                format!("`{name}` is at offset {offset}, but a uniform buffer needs {requirement}"),
            )
            .with_label(span, "used in a uniform buffer here")
            .with_note(STRICT_LAYOUT_NOTE)
            .with_help(format!("put `@align({})` on it", align.max(UNIFORM_ALIGN)))
        })
    }
}
