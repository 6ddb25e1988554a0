//! Validation of the access modes and store types that each address space allows.

use wgslc_ir::{
    Access, AddressSpace, Diagnostic, Dialect, LanguageFeature, Span, TypeFlags, TypeId,
};

use crate::Departure;
use crate::check::{Checked, Checker};
use crate::syntax::ExprId;

impl Checker<'_> {
    /// Resolves the address space and access mode of a variable or pointer type.
    // WGSL: Address Spaces; `var` Declarations
    pub fn resolve_space_and_access(
        &mut self,
        space: ExprId,
        access: Option<ExprId>,
    ) -> Checked<(AddressSpace, Access)> {
        let space = self.resolve_address_space(space)?;
        let Some(expr) = access else { return Ok((space, space.default_access())) };
        let (access, span) = (self.resolve_access_mode(expr)?, self.get_span(expr));
        if !has_explicit_access_mode(space) {
            return Err(
                self.report_error(span, "only the `storage` address space takes an access mode")
            );
        }
        if access == Access::Write {
            return Err(self.report_diagnostic(|| {
                Diagnostic::error(span, "a storage buffer cannot be write-only")
                    .with_help("use `read_write`")
            }));
        }
        // Every writable buffer allows atomic operations.
        Ok((space, if access == Access::Atomic { Access::ReadWrite } else { access }))
    }

    /// Rejects `ty` if no variable in `space` can have it as its store type.
    // WGSL: Variable and Value Declarations
    pub fn check_store_type(
        &mut self,
        space: AddressSpace,
        access: Access,
        ty: TypeId,
        span: Span,
    ) -> Checked<()> {
        self.check_store_type_flags(space, access, ty, span, TypeFlags::empty())
    }

    /// Rejects `ty` if no pointer into `space` can have it as its store type.
    // WGSL: Reference and Pointer Types
    pub fn check_pointee_type(
        &mut self,
        space: AddressSpace,
        access: Access,
        ty: TypeId,
        span: Span,
    ) -> Checked<()> {
        if space == AddressSpace::Function && self.is_query_type(ty) {
            return Ok(());
        }
        // A buffer view, or a parameter that receives one, may be runtime-sized.
        let flags = self.module.types.flags(ty);
        let may_be_view = self.enabled_features.has(LanguageFeature::BufferView)
            && allows_buffer_views(space)
            && flags.is_host_shareable()
            && !flags.contains(TypeFlags::ATOMIC);
        let exempt = if may_be_view { TypeFlags::RUNTIME_SIZED } else { TypeFlags::empty() };
        self.check_store_type_flags(space, access, ty, span, exempt)
    }

    /// Rejects `ty` if it has a flag that `space` disallows, other than those in `exempt`.
    fn check_store_type_flags(
        &mut self,
        space: AddressSpace,
        access: Access,
        ty: TypeId,
        span: Span,
        exempt: TypeFlags,
    ) -> Checked<()> {
        let not_constructible = TypeFlags::ATOMIC
            | TypeFlags::BUFFER
            | TypeFlags::RUNTIME_SIZED
            | TypeFlags::OVERRIDE_SIZED;
        let mut disallowed = match space {
            AddressSpace::Workgroup => TypeFlags::RUNTIME_SIZED,
            AddressSpace::Storage if access == Access::ReadWrite => {
                TypeFlags::BOOL | TypeFlags::OVERRIDE_SIZED
            }
            AddressSpace::Storage => {
                TypeFlags::BOOL | TypeFlags::OVERRIDE_SIZED | TypeFlags::ATOMIC
            }
            AddressSpace::Uniform => TypeFlags::BOOL | (not_constructible - TypeFlags::BUFFER),
            AddressSpace::Immediate => TypeFlags::BOOL | TypeFlags::ARRAY | not_constructible,
            AddressSpace::Function
            | AddressSpace::Private
            | AddressSpace::Handle
            | AddressSpace::Input
            | AddressSpace::Output
            | AddressSpace::RayPayload
            | AddressSpace::IncomingRayPayload
            | AddressSpace::HitAttribute
            | AddressSpace::HitObjectAttribute => not_constructible,
            AddressSpace::TaskPayload => not_constructible - TypeFlags::ATOMIC,
        };
        // naga also allows a cooperative matrix in a `private` variable.
        let allows_private = self.dialect() == Dialect::Wgpu;
        if !(space == AddressSpace::Function || space == AddressSpace::Private && allows_private) {
            disallowed |= TypeFlags::SUBGROUP_MATRIX;
        }
        let mut violations =
            self.module.types.flags(ty) & ((disallowed | TypeFlags::NON_PLAIN) - exempt);
        if violations.is_empty() {
            return self.check_layout(space, ty, span);
        }
        // The `storage` address space allows atomics, so its error names only the other flags.
        let is_access_error = space == AddressSpace::Storage && violations == TypeFlags::ATOMIC;
        if space == AddressSpace::Storage && !is_access_error {
            violations -= TypeFlags::ATOMIC;
        }
        let build_error = || {
            let message = match is_access_error {
                true => format!(
                    "`storage` memory with the access mode `{access}` cannot hold `{}`",
                    self.display_type(ty)
                ),
                false => {
                    format!("the `{space}` address space cannot hold `{}`", self.display_type(ty))
                }
            };
            let mut error = Diagnostic::error(span, message);
            let members = self.module.types.members(ty).iter();
            let mut causes =
                members.filter(|member| self.module.types.flags(member.ty).intersects(violations));
            if let Some(member) = causes.next() {
                error = error.with_label(member.span, "because of this member");
            }
            if is_access_error {
                error
                    .with_note(
                        "atomics need the access mode `read_write`, and the default is `read`",
                    )
                    .with_help(
                        "write `var<storage, read_write>`, or for a pointer `ptr<storage, \
                        T, read_write>`",
                    )
            } else if violations.contains(TypeFlags::SUBGROUP_MATRIX) {
                let kind = self.describe_matrix_kind();
                let spaces = if allows_private { "`function` or `private`" } else { "`function`" };
                error.with_note(format!("{kind} can only be in the {spaces} address space"))
            } else if violations.contains(TypeFlags::BINDING_ARRAY) {
                error.with_note(self.explain_not_constructible(ty))
            } else if violations.contains(TypeFlags::ATOMIC) {
                error.with_note(
                    "atomics can only be in `var<workgroup>` and `var<storage, read_write>`",
                )
            } else if violations.contains(TypeFlags::RUNTIME_SIZED) {
                error.with_note(
                    "only a storage buffer can have a size that is not known until it is bound",
                )
            } else if violations.intersects(not_constructible | TypeFlags::NON_PLAIN) {
                error.with_note(self.explain_not_constructible(ty))
            } else if violations.contains(TypeFlags::BOOL) {
                error.with_note("`bool` is not host-shareable").with_help("use `u32` instead")
            } else {
                error.with_note("immediate data cannot contain arrays")
            }
        };
        match is_access_error {
            true => self.report_departure(Departure::ReadOnlyAtomic, build_error),
            false => Err(self.report_diagnostic(build_error)),
        }
    }
}

/// Whether a variable or pointer type in `space` may specify an access mode.
fn has_explicit_access_mode(space: AddressSpace) -> bool {
    match space {
        AddressSpace::Storage => true,
        AddressSpace::Function
        | AddressSpace::Private
        | AddressSpace::Workgroup
        | AddressSpace::Uniform
        | AddressSpace::Immediate
        | AddressSpace::Handle
        | AddressSpace::Input
        | AddressSpace::Output
        | AddressSpace::TaskPayload
        | AddressSpace::RayPayload
        | AddressSpace::IncomingRayPayload
        | AddressSpace::HitAttribute
        | AddressSpace::HitObjectAttribute => false,
    }
}

/// Whether a variable in `space` can have a buffer type.
// WGSL: Buffer Types
fn allows_buffer_views(space: AddressSpace) -> bool {
    match space {
        AddressSpace::Storage | AddressSpace::Uniform | AddressSpace::Workgroup => true,
        AddressSpace::Function
        | AddressSpace::Private
        | AddressSpace::Immediate
        | AddressSpace::Handle
        | AddressSpace::Input
        | AddressSpace::Output
        | AddressSpace::TaskPayload
        | AddressSpace::RayPayload
        | AddressSpace::IncomingRayPayload
        | AddressSpace::HitAttribute
        | AddressSpace::HitObjectAttribute => false,
    }
}
