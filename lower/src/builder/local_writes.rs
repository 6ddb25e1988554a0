//! Queries for the emitted instructions that write to a `function` or `private` variable.

use super::Builder;
use crate::effects::has_side_effect;
use wgslc_ir::{AddressSpace, Id, InstId, InstRange, Op, TypeId, Value};

/// The number of instructions that a backward search visits.
const MAX_SEARCH_DISTANCE: usize = 32;

fn is_private(pointer_ty: TypeId) -> bool {
    matches!(pointer_ty.space_and_access(), Some((AddressSpace::Private, _)))
}

impl Builder {
    /// The last write to `variable` in the straight-line code that ends at `position`.
    pub fn find_preceding_write(&self, variable: Value, position: InstId) -> Option<InstId> {
        let scope = self.inst_info[position].scope;
        let start = InstId::from_index(position.index().saturating_sub(MAX_SEARCH_DISTANCE));
        let ids = InstRange { start, end: position }.ids().rev();
        ids.take_while(|&id| self.inst_info[id].scope == scope)
            .find(|&id| self.may_write(id, variable))
    }

    /// Whether `id` may write to `variable`, which only this invocation can access.
    #[inline]
    pub fn may_write(&self, id: InstId, variable: Value) -> bool {
        let points_into = |&pointer: &Value| self.get_base_pointer(pointer) == variable;
        match self.module.code[id].op {
            Op::Store => points_into(&self.module.code.operands(id)[0]),
            Op::Call(_) if is_private(self.type_of(variable)) => true,
            op => has_side_effect(op) && self.module.code.operands(id).iter().any(points_into),
        }
    }
}
