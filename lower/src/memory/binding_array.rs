//! Binding arrays. Each accessed element is a root of its own, with its own length and layout, whose
//! access chains begin with its index.

use super::{Addressing, Memory, PathId};
use crate::builder::Builder;
use wgslc_ir::{ArraySize, Diagnostic, Global, Module, Op, Severity, Span, Type, TypeId, Value};

/// Whether an index is known to be the same in all invocations.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Uniformity {
    Uniform,
    NonUniform,
}

impl Uniformity {
    /// Separates a lowered `index` of a binding array from its marker.
    pub(super) fn split_index(b: &Builder, index: Value) -> (Value, Self) {
        match b.get_definition(index) {
            Some((Op::NonUniform, operands)) => (operands[0], Self::NonUniform),
            _ => (index, Self::Uniform),
        }
    }
}

impl Memory {
    /// The path of the lowered binding array `variable`, whose source type is `ty`.
    pub fn add_binding_array(
        &mut self,
        b: &Builder,
        variable: Value,
        ty: TypeId,
        root_ty: TypeId,
    ) -> PathId {
        let path = self.add_root(b, variable, ty);
        self.paths[path].addressing = Addressing::Descriptors { root_ty };
        path
    }

    #[inline]
    pub fn is_binding_array(&self, path: PathId) -> bool {
        matches!(self.paths[path].addressing, Addressing::Descriptors { .. })
    }

    /// The element of the binding array `array` at any 32-bit `index`, which is clamped.
    #[cold]
    #[inline(never)]
    pub fn access_binding_array(
        &mut self,
        b: &mut Builder,
        array: PathId,
        index: Value,
        uniformity: Uniformity,
    ) -> PathId {
        let Type::BindingArray { count, .. } = b.module.types.get(self.paths[array].ty) else {
            unreachable!("`array` is a binding array");
        };
        let index = match count {
            ArraySize::Fixed(count) => self.clamp_index(b, index, count),
            ArraySize::Override(count) if self.clamps_indices => {
                let index = b.cast_to_unsigned(index);
                b.emit_index_clamp(index, count.into())
            }
            // No instruction gives the length of a descriptor array.
            ArraySize::Runtime if self.clamps_indices && b.get_upper_bound(index) > 0 => {
                let variable = self.get_variable(array);
                self.unbounded_arrays.entry(variable).or_insert(b.span);
                b.cast_to_unsigned(index)
            }
            ArraySize::Override(_) | ArraySize::Runtime => b.cast_to_unsigned(index),
        };
        self.access_descriptor(b, array, index, uniformity)
    }

    #[inline]
    pub fn has_unbounded_arrays(&self) -> bool {
        !self.unbounded_arrays.is_empty()
    }

    /// A warning for each binding array that has no count, and an index that would need a clamp.
    pub fn report_unbounded_arrays(&self, module: &Module) -> Vec<Diagnostic> {
        let report = |(variable, &span): (&Value, &Span)| {
            let id = variable.as_global()?;
            let Global { name, span: declaration, .. } = module.globals[id];
            let message = format!("the index into `{}` cannot be clamped", &module.names[name]);
            let warning = Diagnostic::new(Severity::Warning, span, message)
                .with_label(declaration, "declared with no count")
                .with_help(
                    "give the array its descriptor count, in its type or in the binding map",
                );
            Some(warning)
        };
        self.unbounded_arrays.iter().filter_map(report).collect()
    }

    /// The element of the binding array `array` at a `u32` `index` that needs no clamp.
    pub(super) fn access_descriptor(
        &mut self,
        b: &mut Builder,
        array: PathId,
        index: Value,
        uniformity: Uniformity,
    ) -> PathId {
        let index = match uniformity {
            Uniformity::Uniform => index,
            Uniformity::NonUniform => b.emit_non_uniform(index),
        };
        if let Some(element) = self.find_child(array, index) {
            return element;
        }
        let Addressing::Descriptors { root_ty } = self.paths[array].addressing else {
            unreachable!("`array` is a binding array");
        };
        let variable = self.get_variable(array);
        let [ty, stored_ty] = [self.paths[array].ty, b.type_of(variable).pointee()]
            .map(|array_ty| b.module.types.strip_binding_array(array_ty));
        let root = self.add_root(b, variable, root_ty);
        self.paths[root].addressing = Addressing::Chain { index: Some(index), stored_ty };
        self.get_root_mut(root).descriptor = Some((array, index));
        let element = if root_ty == ty { root } else { self.reinterpret_words(b, root, ty) };
        self.add_child(array, index, element);
        element
    }
}
