//! Static use analysis: breadth-first reachability over the references between declarations.
//!
//! WGSL: Shader Interface ("statically accessed")

use crate::{EntryPoint, FunctionId, GlobalId, Id, IndexVec, Module, OverrideId, Use};
use smallvec::SmallVec;

/// The declarations that are reachable from a function. It can be reused for the functions of one
/// module, at a cost proportional to the reachable declarations and not to the size of the module.
#[derive(Debug, Default)]
pub struct StaticUse {
    reachable: SmallVec<[Use; 32]>,
    is_reachable: SmallVec<[bool; 64]>,
    edge_count: usize,
}

impl Module {
    /// Checked only: the functions that any of `entry_points` reaches, callees first.
    pub fn list_reachable_functions(
        &self,
        entry_points: &[EntryPoint],
    ) -> impl Iterator<Item = FunctionId> + use<> {
        let mut is_reachable = IndexVec::from_elem(self.functions.len(), false);
        entry_points.iter().for_each(|entry| is_reachable[entry.function] = true);
        for (id, function) in self.functions.iter().rev() {
            if is_reachable[id] {
                for &used in &self.uses[function.uses] {
                    if let Use::Function(callee) = used {
                        is_reachable[callee] = true;
                    }
                }
            }
        }
        is_reachable.ids().filter(move |&id| is_reachable[id])
    }
}

impl StaticUse {
    /// Replaces the contents with the declarations reachable from `root`, including `root`.
    /// Returns the number of references traversed.
    pub fn collect(&mut self, module: &Module, root: FunctionId) -> usize {
        if self.reachable.first() == Some(&Use::Function(root)) {
            return self.edge_count;
        }
        let first_override = module.globals.len();
        let first_function = first_override + module.overrides.len();
        let get_index = |used| match used {
            Use::Global(id) => id.index(),
            Use::Override(id) => first_override + id.index(),
            Use::Function(id) => first_function + id.index(),
        };
        let declaration_count = first_function + module.functions.len();
        if self.is_reachable.is_empty() {
            self.is_reachable = SmallVec::from_elem(false, declaration_count);
        }
        let is_reachable = self.is_reachable.as_mut_slice();
        for &used in &self.reachable {
            is_reachable[get_index(used)] = false;
        }
        self.reachable.clear();
        self.reachable.push(Use::Function(root));
        let (mut next, mut edge_count) = (0, 0);
        while let Some(&user) = self.reachable.get(next) {
            next += 1;
            let uses = match user {
                Use::Global(id) => module.globals[id].uses,
                Use::Override(id) => module.overrides[id].uses,
                Use::Function(id) => module.functions[id].uses,
            };
            edge_count += uses.len();
            for &used in &module.uses[uses] {
                if !std::mem::replace(&mut is_reachable[get_index(used)], true) {
                    self.reachable.push(used);
                }
            }
        }
        self.edge_count = edge_count;
        edge_count
    }

    pub fn globals(&self) -> impl Iterator<Item = GlobalId> + '_ {
        self.reachable
            .iter()
            .filter_map(|&used| if let Use::Global(id) = used { Some(id) } else { None })
    }

    pub fn overrides(&self) -> impl Iterator<Item = OverrideId> + '_ {
        self.reachable
            .iter()
            .filter_map(|&used| if let Use::Override(id) = used { Some(id) } else { None })
    }

    pub fn functions(&self) -> impl Iterator<Item = FunctionId> + '_ {
        self.reachable
            .iter()
            .filter_map(|&used| if let Use::Function(id) = used { Some(id) } else { None })
    }
}
