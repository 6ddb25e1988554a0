//! Root identifier analysis by use-def traversal, with path compression.
//!
//! WGSL: Root Identifier

use crate::{AddressSpace, InstId, LazyBTreeMap, Module, Op, Value};

/// A chain of at most this many instructions is traversed on every query, so that a typical shader
/// allocates nothing.
const MAX_UNCACHED_STEPS: usize = 8;

/// Finds the variable or parameter that a pointer, texture or sampler is derived from. One tracer
/// serves all functions of a module, in either form.
#[derive(Debug, Default)]
pub struct RootTracer {
    /// The root of each instruction in a long chain that has been traversed.
    cache: LazyBTreeMap<InstId, Value>,
}

impl RootTracer {
    /// Returns the module-scope variable, `Var` or `Param` at the root of `value`. For a value that
    /// is not a pointer, texture or sampler, returns its definition behind any `Let`s.
    #[inline]
    pub fn find_root(&mut self, module: &Module, value: Value) -> Value {
        let (mut root, mut step_count) = (value, 0);
        while let Some((id, base)) = get_base(module, root) {
            if step_count >= MAX_UNCACHED_STEPS
                && let Some(&cached) = self.cache.get(&id)
            {
                (root, step_count) = (cached, step_count + 1);
                break;
            }
            (root, step_count) = (base, step_count + 1);
        }
        if step_count > MAX_UNCACHED_STEPS {
            self.compress_path(module, value, root);
        }
        root
    }

    #[cold]
    fn compress_path(&mut self, module: &Module, mut value: Value, root: Value) {
        while let Some((id, base)) = get_base(module, value)
            && self.cache.insert(id, root).is_none()
        {
            value = base;
        }
    }

    /// Invalidates the cached roots of `first` and of every later instruction.
    pub fn truncate(&mut self, first: InstId) {
        if !self.cache.is_empty() {
            self.cache.split_off(&first);
        }
    }
}

/// The instruction that defines `value` and the operand that it derives `value` from, if any.
#[inline]
fn get_base(module: &Module, value: Value) -> Option<(InstId, Value)> {
    let id = value.as_inst()?;
    let &base = module.code.operands(id).first()?;
    // Unreachable code may refer to a removed instruction, whose id is not in use or was reused.
    if base.as_inst().is_some_and(|base| base >= id) {
        return None;
    }
    let inst = &module.code[id];
    let is_derived = match inst.op {
        Op::Var(_) => false,
        Op::Let(_) => true,
        Op::Load => {
            matches!(module.type_of(base).space_and_access(), Some((AddressSpace::Handle, _)))
        }
        // Every other operation with a pointer result takes the base pointer first.
        _ => inst.ty.is_pointer(),
    };
    is_derived.then_some((id, base))
}
