//! The interpretation of pointers, loads, stores and barriers.

use super::Interpreter;
use super::bits::{Bits, Tables};
use super::invocations::InvocationSet;
use super::state::VariableSet;
use super::values::{AbstractValue, INVALID_OFFSET, WorkgroupPointer};
use super::writes::{WriteList, WriteTarget};
use wgslc_ir::{AddressSpace, GlobalId, Type, TypeId};

impl Interpreter<'_> {
    pub(super) fn get_global_pointer(&self, id: GlobalId) -> AbstractValue {
        if self.source.globals[id].space == AddressSpace::Private {
            return AbstractValue::Local(id.into());
        }
        let found = (0..).zip(self.candidates).find(|(_, candidate)| candidate.0 == id);
        found.map_or(AbstractValue::Unknown, |(variable, &(_, ty))| {
            AbstractValue::Workgroup(WorkgroupPointer {
                variable,
                ty,
                offset: Some(Bits::Uniform(0)),
            })
        })
    }

    /// The variables whose accesses can still change the result.
    fn get_pending(&self) -> VariableSet {
        self.flow.as_ref().map_or(0, |state| self.remaining & !state.initialized)
    }

    fn is_pending(&self, variable: u8) -> bool {
        self.get_pending() >> variable & 1 == 1
    }

    fn count_leaves(&mut self, ty: TypeId) -> u32 {
        self.consume_fuel(1);
        let types = &self.lowered.types;
        match types.get(ty) {
            _ if self.remaining == 0 => 0,
            Type::Struct(_) => {
                types.members(ty).iter().map(|member| self.count_leaves(member.ty)).sum()
            }
            Type::Array { .. } | Type::Matrix { .. } => {
                let count = types.element_count(ty).expect("a candidate has a fixed size");
                count * self.count_leaves(types.element_type(ty, 0))
            }
            _ => 1,
        }
    }

    pub(super) fn access_element(
        &mut self,
        parent: AbstractValue,
        index: AbstractValue,
    ) -> AbstractValue {
        let index = if let AbstractValue::Scalar(bits) = index { Some(bits) } else { None };
        let constant = if let Some(Bits::Uniform(index)) = index { Some(index) } else { None };
        let parent = match parent {
            AbstractValue::Local(variable) => {
                return AbstractValue::LocalElement(variable, constant);
            }
            AbstractValue::LocalElement(variable, _) => {
                return AbstractValue::LocalElement(variable, None);
            }
            AbstractValue::Workgroup(pointer) => pointer,
            _ => return AbstractValue::Unknown,
        };
        let types = &self.lowered.types;
        let members = types.members(parent.ty);
        let member_index = constant.filter(|_| !members.is_empty()).unwrap_or(0);
        let ty = types.element_type(parent.ty, member_index);
        let is_tracked = self.is_pending(parent.variable) && !parent.ty.is_vector();
        let offset = parent.offset.zip(index).filter(|_| is_tracked).map(|(base, index)| {
            self.consume_varying_fuel();
            if !members.is_empty() {
                let earlier = members[..member_index as usize].iter();
                let offset = earlier.map(|member| self.count_leaves(member.ty)).sum();
                return add_element_offset(
                    &mut self.values.tables,
                    base,
                    Bits::Uniform(offset),
                    [u32::MAX, 1],
                );
            }
            let count = types.element_count(parent.ty).expect("a candidate has a fixed size");
            let stride = self.count_leaves(ty);
            add_element_offset(&mut self.values.tables, base, index, [count, stride])
        });
        AbstractValue::Workgroup(WorkgroupPointer { ty, offset, ..parent })
    }

    /// The memory at `pointer` if it is known, and the active invocations that have not written it.
    fn find_unwritten(
        &mut self,
        pointer: WorkgroupPointer,
    ) -> Option<(WriteTarget, InvocationSet)> {
        let WorkgroupPointer { variable, ty, offset } = pointer;
        let offset = offset.filter(|_| self.is_pending(variable))?;
        let target = WriteTarget { variable, leaf_count: self.count_leaves(ty), offset };
        let state = self.flow.as_ref()?;
        let writers = self.writes.find_writers(&self.values.tables, [state.writes, None], target);
        Some((target, state.active.difference(&writers)))
    }

    pub(super) fn store_value(&mut self, pointer: AbstractValue, value: AbstractValue) {
        let (variable, value) = match pointer {
            AbstractValue::Local(variable) => (variable, value),
            AbstractValue::LocalElement(variable, _) => (variable, AbstractValue::Unknown),
            AbstractValue::Workgroup(pointer) => return self.record_write(pointer),
            AbstractValue::Unknown | AbstractValue::Scalar(_) | AbstractValue::Composite(_) => {
                return;
            }
        };
        let Some(state) = &mut self.flow else { return };
        state.set_local(variable, value);
        let local_count = state.locals.len();
        self.consume_fuel(local_count / 8);
    }

    /// Adds no repeated write, so that a list changes only if it says more.
    fn record_write(&mut self, pointer: WorkgroupPointer) {
        if let Some((target, unwritten)) = self.find_unwritten(pointer)
            && let Some(state) = &mut self.flow
            && !unwritten.is_empty()
        {
            self.writes.append(&self.values.tables, &mut state.writes, target, unwritten);
        }
    }

    pub(super) fn load_value(&mut self, pointer: AbstractValue) -> AbstractValue {
        self.consume_fuel(self.flow.as_ref().map_or(0, |state| state.locals.len() / 8));
        match (pointer, &self.flow) {
            (AbstractValue::Local(variable), Some(state)) => return state.get_local(variable),
            (AbstractValue::LocalElement(variable, Some(index)), Some(state)) => {
                return self.values.get_element(state.get_local(variable), index as usize);
            }
            (AbstractValue::Workgroup(pointer), _) => self.record_read(pointer),
            _ => {}
        }
        AbstractValue::Unknown
    }

    fn record_read(&mut self, pointer: WorkgroupPointer) {
        if !self.is_own_write(pointer) {
            self.record_unknown_read(pointer.variable);
        }
    }

    /// Whether each active invocation has itself written the memory at `pointer`.
    fn is_own_write(&mut self, pointer: WorkgroupPointer) -> bool {
        let found = self.find_unwritten(pointer).filter(|(_, unwritten)| unwritten.is_empty());
        let Some((WriteTarget { offset, .. }, _)) = found else { return false };
        self.consume_varying_fuel();
        let tables = &mut self.values.tables;
        tables.get_range(offset).1 != INVALID_OFFSET
            || self.flow.as_ref().is_some_and(|state| {
                state.active.difference(&tables.select_unequal(offset, INVALID_OFFSET)).is_empty()
            })
    }

    /// Records a read of any part of `variable`.
    pub(super) fn record_unknown_read(&mut self, variable: u8) {
        if self.is_pending(variable) {
            self.remaining &= !(1 << variable);
        }
    }

    pub(super) fn run_barrier(&mut self) {
        let everyone = InvocationSet::from_count(self.values.tables.invocation_count);
        let Some(mut state) = self.flow.take_if(|state| state.active == everyone) else { return };
        let (mut written, mut write_count) = (0 as VariableSet, 0);
        for write in self.writes.iterate(state.writes, None) {
            (written, write_count) = (written | 1 << write.target.variable, write_count + 1);
        }
        written &= self.remaining & !state.initialized;
        self.consume_fuel(write_count * (1 + written.count_ones() as usize) / 8);
        for variable in
            (0..self.candidates.len() as u8).filter(|variable| written >> variable & 1 == 1)
        {
            state.initialized |=
                VariableSet::from(self.is_covered(state.writes, variable)) << variable;
        }
        // Otherwise no read after this barrier can rule out a variable.
        if self.remaining & !state.initialized != 0 {
            self.flow = Some(state);
        }
    }

    /// Whether the writes of `list` together write every leaf of `variable`.
    fn is_covered(&mut self, list: WriteList, variable: u8) -> bool {
        let leaf_count = self.count_leaves(self.candidates[usize::from(variable)].1) as usize;
        let tables = &self.values.tables;
        let get_writes = || {
            let writes = self.writes.iterate(list, None);
            writes.filter(move |write| write.target.variable == variable)
        };
        let most_leaves = get_writes().map(|write| write.target.leaf_count as usize).sum::<usize>();
        if most_leaves * tables.invocation_count < leaf_count {
            return false;
        }
        let (mut is_written, mut visit_count) = (vec![false; leaf_count], leaf_count / 16);
        let mut mark_written = |offset: u32, count: usize| {
            let leaves = is_written.get_mut(offset as usize..).unwrap_or_default();
            match leaves.get_mut(..count) {
                Some([leaf]) => *leaf = true,
                Some(leaves) => leaves.fill(true),
                None => {}
            }
            visit_count += 1 + count / 16;
        };
        let everyone = InvocationSet::from_count(tables.invocation_count);
        for write in get_writes() {
            let WriteTarget { leaf_count: count, offset, .. } = write.target;
            match (offset, tables.as_consecutive(offset)) {
                (Bits::Uniform(offset), _) => mark_written(offset, count as usize),
                (_, Some(first)) if count == 1 && write.invocations == everyone => {
                    mark_written(first, tables.invocation_count);
                }
                _ => (write.invocations)
                    .visit_members(|index| mark_written(tables.get(offset, index), count as usize)),
            }
        }
        self.consume_fuel(visit_count / 16);
        is_written.iter().fold(true, |all, is_written| all & is_written)
    }
}

/// `base + index * stride`, which is invalid where `base` is or where `index` is not below `count`.
fn add_element_offset(
    tables: &mut Tables,
    base: Bits,
    index: Bits,
    [count, stride]: [u32; 2],
) -> Bits {
    if tables.get_range(base).1 != INVALID_OFFSET && tables.get_range(index).1 < count {
        let displacement = tables.multiply(index, Bits::Uniform(stride));
        return tables.add(base, displacement);
    }
    tables.combine(base, index, |base, index| match index < count {
        true => base.saturating_add(index * stride),
        false => INVALID_OFFSET,
    })
}
