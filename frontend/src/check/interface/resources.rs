//! Validation of the resources that each entry point statically accesses.

use wgslc_ir::{AddressSpace, Diagnostic, Global, GlobalId, StaticUse, limits};

use crate::check::{Checked, Checker};

/// Reflection copies each name per entry point, so a long name counts as several uses.
const NAME_BYTES_PER_USE: usize = 64;

impl Checker<'_> {
    /// Limits the total static uses of all entry points. They are recomputed for each pipeline and
    /// for reflection, so the total bounds the compile time.
    #[inline]
    pub fn check_entry_point_uses(&self) -> Checked<()> {
        let module = &self.module;
        let upper_bound =
            module.uses.item_count() + self.ast.source.byte_count() / NAME_BYTES_PER_USE;
        if upper_bound.saturating_mul(module.entry_points.len()) <= limits::MAX_ENTRY_POINT_USES {
            return Ok(());
        }
        self.count_entry_point_uses()
    }

    #[cold]
    fn count_entry_point_uses(&self) -> Checked<()> {
        let module = &self.module;
        let (mut static_use, mut total) = (StaticUse::default(), 0);
        for entry_point in &module.entry_points {
            total += static_use.collect(module, entry_point.function);
            let names = static_use.globals().map(|id| module.globals[id].name);
            let names = names.chain(static_use.overrides().map(|id| module.overrides[id].name));
            total += names.map(|name| module.names[name].len() / NAME_BYTES_PER_USE).sum::<usize>();
            if total > limits::MAX_ENTRY_POINT_USES {
                let limit = limits::MAX_ENTRY_POINT_USES;
                return Err(self.report_error(
                    module.functions[entry_point.function].span,
                    format_args!(
                        "the entry points together reach more than {limit} uses of declarations"
                    ),
                ));
            }
        }
        Ok(())
    }

    /// Reports entry points that use two variables with one binding, or two immediate variables.
    // WGSL: Resource Interface; `var` Declarations
    pub fn check_resources(&self) {
        let globals = &self.module.globals;
        // Immediate variables all have the key `None`, so any two of them conflict.
        let get_binding_key = |id: GlobalId| {
            let Global { binding, space, span, .. } = globals[id];
            (binding.is_some() || space == AddressSpace::Immediate).then_some((binding, span))
        };
        // Most shaders declare their resources in order of binding.
        let is_increasing =
            globals.ids().filter_map(get_binding_key).is_sorted_by(|left, right| left.0 < right.0);
        if is_increasing || self.module.entry_points.is_empty() {
            return;
        }
        let mut keys = Vec::with_capacity(globals.len());
        keys.extend(globals.ids().filter_map(get_binding_key));
        keys.sort_unstable();
        if keys.windows(2).all(|pair| pair[0].0 != pair[1].0) {
            return;
        }
        let mut static_use = StaticUse::default();
        for entry in &self.module.entry_points {
            static_use.collect(&self.module, entry.function);
            keys.clear();
            keys.extend(static_use.globals().filter_map(get_binding_key));
            keys.sort_unstable();
            for pair in keys.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
                self.report_diagnostic(|| {
                    let ((binding, first), (_, second)) = (pair[0], pair[1]);
                    let entry = self.module.functions[entry.function].span;
                    let names =
                        format!("`{}` and `{}`", self.quote_span(first), self.quote_span(second));
                    let message = match binding {
                        Some(binding) => format!(
                            "{names} both have `@group({}) @binding({})`",
                            binding.group, binding.binding
                        ),
                        None => format!("{names} are both immediate variables"),
                    };
                    Diagnostic::error(second, message)
                        .with_label(first, "the other variable")
                        .with_label(entry, "this entry point uses both, and may use only one")
                });
            }
        }
    }
}
