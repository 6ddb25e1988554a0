//! Validation of `var` declarations.
//!
//! WGSL: `var` Declarations

use wgslc_ir::{
    Access, AddressSpace, Binding, Diagnostic, Dialect, Global, MemoryAttributes, Op, Span, Type,
    TypeId, Use,
};

use super::DeclState;
use super::value::TypedInitializer;
use crate::check::aliasing::RootId;
use crate::check::interface::{RestrictionCause, TRACING_STAGES};
use crate::check::{Checked, Checker, ExprCategory, Operand, Reported, ViewExtent};
use crate::syntax::{AttributeKind, Decl, DeclId, LocalId, Var};

/// Whether a variable in `space` is a resource, and so needs `@group` and `@binding`.
fn is_resource_space(space: AddressSpace) -> bool {
    match space {
        AddressSpace::Uniform | AddressSpace::Storage | AddressSpace::Handle => true,
        AddressSpace::Function
        | AddressSpace::Private
        | AddressSpace::Workgroup
        | AddressSpace::Immediate
        | AddressSpace::Input
        | AddressSpace::Output
        | AddressSpace::TaskPayload
        | AddressSpace::RayPayload
        | AddressSpace::IncomingRayPayload
        | AddressSpace::HitAttribute
        | AddressSpace::HitObjectAttribute => false,
    }
}

fn allows_initializer(space: AddressSpace) -> bool {
    match space {
        AddressSpace::Function | AddressSpace::Private => true,
        AddressSpace::Workgroup
        | AddressSpace::Uniform
        | AddressSpace::Storage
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

impl Checker<'_> {
    pub fn check_local_variable(&mut self, local: LocalId, var: Var) -> Checked<Operand> {
        let name = self.ast[local].name;
        if !var.template.is_empty()
            && let Ok(Some((space, _))) = self.resolve_var_template(var)
            && space != AddressSpace::Function
        {
            let span = self.get_span(self.ast[var.template][0]);
            self.report_error(
                span,
                format_args!("a `{space}` variable must be declared outside any function"),
            );
        }
        let TypedInitializer { ty, value } =
            self.check_type_and_initializer(name, var.ty, var.initializer)?;
        if !self.module.types.flags(ty).is_constructible() {
            self.check_query_variable(ty, var, name.span)?;
        }
        let initializer = value.ok().flatten().map(|operand| self.use_operand(operand));
        let ty = TypeId::pointer(AddressSpace::Function, Access::ReadWrite, ty);
        let op = Op::Var(self.add_name(name));
        let pointer = self.emit_instruction(op, ty, initializer.as_slice(), name.span);
        Ok(Operand::new(
            ty,
            ExprCategory::Reference(pointer.into(), RootId::from_local(local), ViewExtent::Full),
        ))
    }

    /// A ray query or hit object is the only store type of a local `var` that is not constructible.
    #[cold]
    fn check_query_variable(&mut self, ty: TypeId, var: Var, name: Span) -> Checked<()> {
        if !self.is_query_type(ty) {
            return self.require_constructible(
                ty,
                self.get_type_span(var, name),
                "a `function` variable",
            );
        }
        if let Some(initializer) = var.initializer {
            let message = format_args!("a `{}` cannot have an initializer", self.display_type(ty));
            return Err(self.report_error(self.get_span(initializer), message));
        }
        if self.module.types.get(ty) == Type::HitObject {
            self.restrict_stages(TRACING_STAGES, name, RestrictionCause::HitObject);
        }
        Ok(())
    }

    pub fn check_global_variable(&mut self, id: DeclId, var: Var) -> Checked<DeclState> {
        let decl = &self.ast[id];
        let span = decl.name.span;
        let space_and_access = self.resolve_var_template(var);
        let TypedInitializer { ty, value } =
            self.check_type_and_initializer(decl.name, var.ty, var.initializer)?;
        let element = self.module.types.strip_binding_array(ty);
        let is_handle = self.is_handle_type(element);
        let (space, access) = match space_and_access? {
            None if is_handle => (AddressSpace::Handle, Access::Read),
            None if self.is_query_type(ty) => {
                return self
                    .require_constructible(
                        ty,
                        self.get_type_span(var, span),
                        "a module-scope variable",
                    )
                    .and(Err(Reported));
            }
            None => return Err(self.report_missing_address_space(decl)),
            Some((AddressSpace::Function, _)) => {
                return Err(self.report_diagnostic(|| {
                    Diagnostic::error(
                        span,
                        "a `function` variable must be declared inside a function",
                    )
                    .with_help("at module scope, write `var<private>`")
                }));
            }
            Some(space_and_access) => space_and_access,
        };
        if space != AddressSpace::Handle {
            let store_type = if is_resource_space(space) { element } else { ty };
            self.check_store_type(space, access, store_type, self.get_type_span(var, span))?;
        }
        let initializer = match var.initializer {
            Some(expr) if !allows_initializer(space) => {
                let message = "only `private` and `function` variables can have an initializer";
                self.report_error(self.get_span(expr), message);
                None
            }
            expr => self.check_module_scope_initializer(
                value,
                expr,
                "the initializer of a module-scope variable",
            ),
        };
        let global = Global {
            name: self.add_name(decl.name),
            span,
            space,
            access,
            ty,
            binding: self.check_binding_attributes(decl, space),
            initializer,
            io: None,
            memory: self.check_memory_attributes(decl, space),
            uses: self.collect_uses(decl),
        };
        let pointer = self.module.globals.push(global);
        let category =
            ExprCategory::Reference(pointer.into(), self.get_global_root(id), ViewExtent::Full);
        Ok(DeclState::Value(
            Operand::new(global.pointer_type(), category),
            Some(Use::Global(pointer)),
        ))
    }

    /// Resolves the address space and access mode in the template list of `var`, if it has one.
    fn resolve_var_template(&mut self, var: Var) -> Checked<Option<(AddressSpace, Access)>> {
        match self.ast[var.template] {
            [] => Ok(None),
            [space] => self.resolve_space_and_access(space, None).map(Some),
            [space, access] => self.resolve_space_and_access(space, Some(access)).map(Some),
            [_, _, extra, ..] => Err(self.report_error(
                self.get_span(extra),
                "`var` takes only an address space and an access mode",
            )),
        }
    }

    /// The span that determines the type of `var`: its type expression, initializer or `name`.
    #[inline]
    fn get_type_span(&self, var: Var, name: Span) -> Span {
        var.ty.or(var.initializer).map_or(name, |expr| self.get_span(expr))
    }

    #[cold]
    fn report_missing_address_space(&self, decl: &Decl) -> Reported {
        self.report_diagnostic(|| {
            let message = format!("`{}` needs an address space", self.quote_span(decl.name.span));
            Diagnostic::error(decl.name.span, message).with_help(match decl.attributes.is_empty() {
                true => "write `var<private>` or `var<workgroup>`",
                false => "write `var<uniform>` or `var<storage>`",
            })
        })
    }

    fn check_memory_attributes(&self, decl: &Decl, space: AddressSpace) -> MemoryAttributes {
        let mut memory = MemoryAttributes::empty();
        for attribute in &self.ast[decl.attributes] {
            memory |= match attribute.kind {
                AttributeKind::Coherent => MemoryAttributes::COHERENT,
                AttributeKind::Volatile => MemoryAttributes::VOLATILE,
                _ => continue,
            };
            let (span, name) = (attribute.span, self.quote_span(attribute.span));
            self.require_dialect(Dialect::Wgpu, span, format_args!("`{name}`"));
            if space != AddressSpace::Storage {
                self.report_error(span, format_args!("only a `storage` variable can be `{name}`"));
            }
        }
        memory
    }

    // WGSL: Resource Interface; `group`; `binding`
    fn check_binding_attributes(&mut self, decl: &Decl, space: AddressSpace) -> Option<Binding> {
        let attributes = &self.ast[decl.attributes];
        if !is_resource_space(space) {
            let mut bindings = attributes.iter().filter(|attribute| {
                matches!(attribute.kind, AttributeKind::Group(_) | AttributeKind::Binding(_))
            });
            let first = bindings.next()?.span;
            let span = bindings.next().map_or(first, |last| first.to(last.span));
            self.report_error(
                span,
                format_args!("a variable in the `{space}` address space has no group or binding"),
            );
            return None;
        }
        let (mut group, mut binding) = (None, None);
        for attribute in attributes {
            match attribute.kind {
                AttributeKind::Group(expr) => {
                    group = Some(self.check_integer_attribute(expr, "`@group`", 0..=u32::MAX))
                }
                AttributeKind::Binding(expr) => {
                    binding = Some(self.check_integer_attribute(expr, "`@binding`", 0..=u32::MAX))
                }
                _ => {}
            }
        }
        let missing = match (group, binding) {
            (Some(group), Some(binding)) => {
                return Some(Binding { group: group.ok()?, binding: binding.ok()? });
            }
            (Some(_), None) => "a `@binding` attribute",
            (None, Some(_)) => "a `@group` attribute",
            (None, None) => "`@group` and `@binding` attributes",
        };
        let name = decl.name.span;
        self.report_error(
            name,
            format_args!("`{}` is a resource, so it needs {missing}", self.quote_span(name)),
        );
        None
    }
}
