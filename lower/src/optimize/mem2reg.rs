//! mem2reg: loads and stores of the variables that [`super::variables`] selects become extracts and
//! inserts on the values in their slots.

use super::Rewriter;
use super::variables::{Variable, VariableId, get_indices};
use crate::builder::Builder;
use wgslc_ir::{InstId, Op, Span, Value};

impl Rewriter<'_> {
    /// Returns false unless the input instruction `id` points into or accesses a promoted variable.
    #[inline]
    pub(super) fn try_rewrite_promoted(&mut self, id: InstId) -> bool {
        let Some(variable) = self.variables.find_promoted(id) else { return false };
        match (self.code[id].op, self.code.operands(id)) {
            (Op::Load, &[pointer]) => {
                let value = self.load_promoted(variable, get_indices(self.code, pointer));
                self.value_map[id] = Some(value);
            }
            (Op::Store, &[pointer, value]) => {
                let value = self.map_value(value);
                self.store_promoted(variable, get_indices(self.code, pointer), value);
            }
            _ => {}
        }
        true
    }

    fn load_promoted(&mut self, id: VariableId, indices: &[Value]) -> Value {
        let variable = self.variables[id];
        let (member, indices) = match indices {
            _ if !variable.is_split => (0, indices),
            [first, rest @ ..] => (get_constant_index(self.b, *first), rest),
            [] => return self.join_members(variable),
        };
        // The extracts may all fold or be reused, and then only this accounts for them.
        self.b.consume_fuel(indices.len() / 2);
        let value = self.variables.get_value(variable.get_slot(member));
        indices.iter().fold(value, |composite, &index| {
            self.b.emit_extract(composite, get_constant_index(self.b, index))
        })
    }

    /// The value of the split structure `variable`.
    fn join_members(&mut self, variable: Variable) -> Value {
        self.operands.clear();
        self.operands.extend(variable.slots().map(|slot| self.variables.get_value(slot)));
        self.b.consume_scan_fuel(self.operands.len());
        let mut definitions = self.operands.iter().map(|&member| self.b.get_definition(member));
        match definitions.next().flatten() {
            Some((Op::Extract(0), source @ &[whole]))
                if self.b.type_of(whole) == variable.ty
                    && (1..).zip(definitions).all(|(index, definition)| {
                        definition == Some((Op::Extract(index), source))
                    }) =>
            {
                whole
            }
            _ => self.b.emit_construct(variable.ty, &self.operands),
        }
    }

    pub(super) fn store_promoted(&mut self, id: VariableId, indices: &[Value], value: Value) {
        let variable = self.variables[id];
        let (member, indices) = match indices {
            _ if !variable.is_split => (0, indices),
            [first, rest @ ..] => (get_constant_index(self.b, *first), rest),
            [] => {
                for (member, slot) in (0..).zip(variable.slots()) {
                    self.b.consume_fuel(1);
                    self.variables.set_value(slot, self.b.emit_extract(value, member));
                }
                return;
            }
        };
        self.b.consume_fuel(indices.len() / 2);
        let slot = variable.get_slot(member);
        let value = insert_nested(self.b, self.variables.get_value(slot), indices, value);
        self.variables.set_value(slot, value);
        if self.b.preserves_variables {
            self.emit_debug_values();
        }
    }

    /// Describes the variables that the start of a block has changed, unless the input operation
    /// `next` is still one of its `Phi`s. No location makes a debugger stop halfway through.
    #[inline]
    pub(super) fn describe_merged_variables(&mut self, next: Op) {
        if !self.variables.undescribed.is_empty() && !matches!(next, Op::Phi(_)) {
            self.b.span = Span::NONE;
            self.emit_debug_values();
        }
    }

    #[cold]
    fn emit_debug_values(&mut self) {
        let mut undescribed = std::mem::take(&mut self.variables.undescribed);
        undescribed.sort_unstable();
        undescribed.dedup();
        for id in undescribed.drain(..) {
            if let Some(declaration) = self.variables[id].source_declaration
                && self.b.is_reachable()
            {
                let value = self.load_promoted(id, &[]);
                self.b.emit_void(Op::DebugValue(declaration), &[value]);
            }
        }
        self.variables.undescribed = undescribed;
    }
}

fn get_constant_index(b: &Builder, index: Value) -> u32 {
    b.as_u32(index).expect("a promoted variable has constant indices")
}

/// `composite` with `element` at `indices`. The recursion depth is bounded by that of its type.
fn insert_nested(b: &mut Builder, composite: Value, indices: &[Value], element: Value) -> Value {
    let Some((&first, rest)) = indices.split_first() else { return element };
    let index = get_constant_index(b, first);
    let element = match rest {
        [] => element,
        _ => {
            let inner = b.emit_extract(composite, index);
            insert_nested(b, inner, rest, element)
        }
    };
    b.emit_insert(composite, index, element)
}
