//! Selection of the variables to promote to SSA values. A small variable qualifies if it is only
//! loaded and stored, whole or at constant indices, once its callees are inlined. Each entry point
//! has its own copy of a private variable, which qualifies if no function that is kept uses it.
//!
//! The analysis visits instructions in the order of the output: an inlined body at its call.

use super::callees::{Callees, ExitKind, Inlining};
use crate::builder::Builder;
use smallvec::SmallVec;
use wgslc_ir::{
    AddressSpace, FunctionId, Global, GlobalId, Id, IndexVec, InstId, InstRange, InstructionArena,
    MemoryAttributes, Op, TypeFlags, TypeId, Value, ValueKind, define_id,
};

/// Drivers copy a larger value at each update, so it stays in memory.
const MAX_PROMOTED_BYTES: u32 = 256;

define_id!(pub VariableId);
define_id!(
    /// Holds a promoted variable, or one member of a structure that is split.
    pub SlotId
);
define_id!(RegionId);

/// The index of an instruction among those that the analysis visits, from 1.
type Position = u32;

pub struct Variables {
    roles: IndexVec<InstId, Role>,
    variables: IndexVec<VariableId, Variable>,
    slots: IndexVec<SlotId, Slot>,
    regions: IndexVec<RegionId, Region>,
    /// Every store to a candidate in order, with the first index of its access chain.
    stores: Vec<(VariableId, Option<u32>)>,
    /// The variables whose new values the debug information does not have yet.
    pub undescribed: Vec<VariableId>,
}

#[derive(Clone, Copy)]
enum Role {
    None,
    /// A `Var`, an `AccessChain` or the `Param` of an inlined function.
    Pointer(VariableId),
    /// A `Load`, a `Store` or a `DebugDeclare`.
    Access(VariableId),
    /// The header of a construct, or a call that needs a block around the inlined body.
    Header(RegionId),
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub ty: TypeId,
    global: Option<GlobalId>,
    is_promoted: bool,
    /// Whether each member has a slot, so that only the members that change need a `Phi`.
    pub is_split: bool,
    first_slot: SlotId,
    slot_count: u32,
    /// After this, a store precedes every load. It is 0 for a private variable.
    declaration: Position,
    last_access: Position,
    /// The declaration in its `DebugDeclare`.
    pub source_declaration: Option<InstId>,
}

impl Variable {
    pub fn get_slot(&self, member: u32) -> SlotId {
        SlotId(self.first_slot.0 + member)
    }

    pub fn slots(&self) -> impl Iterator<Item = SlotId> + use<> {
        (self.first_slot.0..self.first_slot.0 + self.slot_count).map(SlotId)
    }
}

struct Slot {
    /// The reaching definition at the current position of the rewriter.
    value: Value,
    variable: VariableId,
    /// The header of the last region for which `visit_modified` returned it.
    last_collected_for: Position,
}

/// A construct of the output.
#[derive(Clone, Copy)]
struct Region {
    header: Position,
    /// It is 0 unless the construct is a loop.
    continuing: Position,
    end: Position,
    /// A range of `Variables::stores`.
    first_store: u32,
    end_store: u32,
}

impl Variables {
    /// Also completes the selection of `callees`, which depends on the depth of each call.
    pub fn analyze(b: &mut Builder, callees: &mut Callees) -> Self {
        let mut analysis = Analysis {
            b,
            callees,
            result: Self {
                roles: IndexVec::from_elem(b.module.code.insts.len(), Role::None),
                variables: IndexVec::with_capacity(16),
                slots: IndexVec::default(),
                regions: IndexVec::with_capacity(16),
                stores: Vec::with_capacity(32),
                undescribed: Vec::new(),
            },
            privates: IndexVec::default(),
            first_entry_variable: None,
            position: 0,
            open_regions: SmallVec::new(),
            callers: SmallVec::new(),
            worklist: SmallVec::new(),
        };
        analysis.visit_functions();
        let Analysis { mut result, privates, .. } = analysis;
        result.assign_slots(b, &privates);
        result
    }

    fn assign_slots(&mut self, b: &mut Builder, privates: &IndexVec<GlobalId, PrivateUses>) {
        self.slots = IndexVec::with_capacity(self.variables.len() * 2);
        for id in self.variables.ids() {
            let variable = &mut self.variables[id];
            variable.is_promoted &= variable.global.is_none_or(|id| !privates[id].is_in_callee);
            if !variable.is_promoted {
                continue;
            }
            let initializer = variable.global.and_then(|id| b.module.globals[id].initializer);
            let value = initializer.unwrap_or_else(|| b.intern_zero(variable.ty));
            let member_count = b.module.types.members(variable.ty).len() as u32;
            variable.is_split &= member_count > 0 && !b.preserves_variables;
            variable.first_slot = self.slots.next_id();
            variable.slot_count = if variable.is_split { member_count } else { 1 };
            for member in 0..variable.slot_count {
                let value = if variable.is_split { b.emit_extract(value, member) } else { value };
                self.slots.push(Slot { value, variable: id, last_collected_for: 0 });
            }
        }
    }

    pub fn count_regions(&self) -> usize {
        self.regions.len()
    }

    pub fn has_promoted(&self) -> bool {
        !self.slots.is_empty()
    }

    /// The promoted variable that the input instruction `id` points into or accesses.
    #[inline]
    pub fn find_promoted(&self, id: InstId) -> Option<VariableId> {
        match self.roles[id] {
            Role::Pointer(id) | Role::Access(id) => self.variables[id].is_promoted.then_some(id),
            Role::None | Role::Header(_) => None,
        }
    }

    pub fn get_value(&self, slot: SlotId) -> Value {
        self.slots[slot].value
    }

    pub fn set_value(&mut self, slot: SlotId, value: Value) {
        let slot = &mut self.slots[slot];
        slot.value = value;
        if self.variables[slot.variable].source_declaration.is_some() {
            self.undescribed.push(slot.variable);
        }
    }

    fn get_region(&self, header: InstId) -> Region {
        let Role::Header(id) = self.roles[header] else { unreachable!("a header has a region") };
        self.regions[id]
    }

    /// Calls `visit` once for each slot whose value may differ between the edges of the construct
    /// at `header`, with the value.
    pub fn visit_modified(
        &mut self,
        b: &mut Builder,
        header: InstId,
        mut visit: impl FnMut(SlotId, Value),
    ) {
        let Region { header, continuing, end, first_store, end_store } = self.get_region(header);
        let mut scanned_count = 0;
        for &(id, member) in &self.stores[first_store as usize..end_store as usize] {
            let variable = &self.variables[id];
            // A variable that is declared inside needs a phi only if it is live at a merge point.
            let next_merge = if variable.declaration < continuing { continuing } else { end };
            let is_dead_at_merge =
                header < variable.declaration && variable.last_access < next_merge;
            let members = match member {
                _ if !variable.is_promoted || is_dead_at_merge => 0..0,
                Some(member) if variable.is_split => member..member + 1,
                _ => 0..variable.slot_count,
            };
            scanned_count += members.len().max(1);
            for id in members.map(|member| variable.get_slot(member)) {
                let slot = &mut self.slots[id];
                if std::mem::replace(&mut slot.last_collected_for, header) != header {
                    visit(id, slot.value);
                }
            }
        }
        b.consume_scan_fuel(scanned_count);
    }

    /// Whether the live range of `slot` is inside the construct at `header`.
    pub fn is_local_to(&self, slot: SlotId, header: InstId) -> bool {
        let (variable, region) = (&self[self.slots[slot].variable], self.get_region(header));
        region.header < variable.declaration && variable.last_access < region.end
    }
}

impl std::ops::Index<VariableId> for Variables {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id]
    }
}

#[derive(Clone, Copy, Default)]
struct PrivateUses {
    /// Its copy in the last entry point that uses it.
    variable: Option<VariableId>,
    is_in_callee: bool,
}

struct Analysis<'a> {
    b: &'a Builder,
    callees: &'a mut Callees,
    result: Variables,
    privates: IndexVec<GlobalId, PrivateUses>,
    /// The first variable of the current function, if that is an entry point.
    first_entry_variable: Option<VariableId>,
    position: Position,
    open_regions: SmallVec<[RegionId; 16]>,
    /// For each call being inlined: the rest of the caller, and whether the body has a region.
    callers: SmallVec<[(InstRange, bool); 8]>,
    /// The callees that are kept, and not yet visited.
    worklist: SmallVec<[FunctionId; 16]>,
}

impl Analysis<'_> {
    fn visit_functions(&mut self) {
        for entry in &self.b.module.entry_points {
            self.first_entry_variable = Some(self.result.variables.next_id());
            self.visit_function(entry.function);
        }
        self.first_entry_variable = None;
        while let Some(function) = self.worklist.pop() {
            self.visit_function(function);
        }
    }

    fn visit_function(&mut self, function: FunctionId) {
        let code = &self.b.module.code;
        let mut rest = self.enter_function(function);
        loop {
            self.position += 1;
            let Some(id) = rest.ids().find(|&id| may_take_pointer(code[id].op)) else {
                let Some((caller_rest, has_region)) = self.callers.pop() else { return };
                rest = caller_rest;
                if has_region {
                    self.close_region();
                }
                continue;
            };
            rest.start = id.next();
            match code[id].op {
                Op::If | Op::Switch | Op::Loop => self.open_region(id),
                Op::Continuing => {
                    let region = *self.open_regions.last().expect("markers are balanced");
                    self.result.regions[region].continuing = self.position;
                }
                Op::End => self.close_region(),
                Op::Var(_) => _ = self.record_use(id.into()),
                Op::Call(callee) => rest = self.visit_call(id, callee, rest),
                Op::AccessChain | Op::Load | Op::Store | Op::DebugDeclare(_) => {
                    if let Some(variable) = self.record_use(code.operands(id)[0]) {
                        self.visit_access(id, variable);
                    }
                }
                _ => self.escape_operands(id),
            }
        }
    }

    /// Adds the variables of `function`, and returns its body.
    fn enter_function(&mut self, function: FunctionId) -> InstRange {
        let module = &self.b.module;
        self.position += 1;
        for &id in self.callees.get_variables(function) {
            let has_initializer = !module.code.operands(id).is_empty();
            let declaration = if has_initializer { self.position } else { Position::MAX };
            let variable = create_variable(self.b, module.code[id].ty.pointee(), declaration, None);
            self.result.roles[id] = Role::Pointer(self.result.variables.push(variable));
        }
        module.functions[function].body
    }

    /// Returns the instructions to visit next: the body of `callee`, or the `rest` of the caller.
    fn visit_call(&mut self, call: InstId, callee: FunctionId, rest: InstRange) -> InstRange {
        match self.callees.select_inlining(callee, self.open_regions.len()) {
            Inlining::Always => rest,
            Inlining::Never => {
                if !std::mem::replace(&mut self.callees[callee].is_analyzed, true) {
                    self.worklist.push(callee);
                }
                self.escape_operands(call);
                rest
            }
            Inlining::Once => {
                let (code, body) = (&self.b.module.code, self.b.module.functions[callee].body);
                for (parameter, &argument) in body.ids().zip(code.operands(call)) {
                    if let Some(id) = self.record_use(argument) {
                        let is_whole = get_indices(code, argument).is_empty();
                        self.result.variables[id].is_promoted &= is_whole;
                        self.result.roles[parameter] = Role::Pointer(id);
                    }
                }
                let has_region = self.callees[callee].exits == ExitKind::InsideIf;
                if has_region {
                    self.open_region(call);
                }
                self.callers.push((rest, has_region));
                self.enter_function(callee)
            }
        }
    }

    fn open_region(&mut self, header: InstId) {
        let first_store = self.result.stores.len() as u32;
        let region =
            Region { header: self.position, continuing: 0, end: 0, first_store, end_store: 0 };
        let id = self.result.regions.push(region);
        self.result.roles[header] = Role::Header(id);
        self.open_regions.push(id);
    }

    fn close_region(&mut self) {
        let region =
            &mut self.result.regions[self.open_regions.pop().expect("markers are balanced")];
        (region.end, region.end_store) = (self.position, self.result.stores.len() as u32);
    }

    /// Extends the live range of the variable that `operand` points into, and returns it.
    #[inline]
    fn record_use(&mut self, operand: Value) -> Option<VariableId> {
        let id = match operand.kind() {
            ValueKind::Inst(id) => match self.result.roles[id] {
                Role::Pointer(variable) => variable,
                Role::None | Role::Access(_) | Role::Header(_) => return None,
            },
            ValueKind::Global(id) if self.b.module.globals[id].space == AddressSpace::Private => {
                self.find_private_copy(id)?
            }
            ValueKind::Global(_) | ValueKind::Const(_) | ValueKind::Override(_) => return None,
        };
        let variable = &mut self.result.variables[id];
        variable.declaration = variable.declaration.min(self.position);
        variable.last_access = self.position;
        Some(id)
    }

    /// The copy of the private variable `id` in the current function, if that is an entry point.
    fn find_private_copy(&mut self, id: GlobalId) -> Option<VariableId> {
        let (uses, global) = (self.privates.get_or_grow(id), &self.b.module.globals[id]);
        uses.is_in_callee |= self.first_entry_variable.is_none();
        // A debugger reads a global variable only from its memory.
        if uses.is_in_callee || global.initializer.is_none() || self.b.preserves_variables {
            return None;
        }
        if uses.variable < self.first_entry_variable {
            let variable = create_variable(self.b, global.ty, 0, Some(id));
            uses.variable = Some(self.result.variables.push(variable));
        }
        uses.variable
    }

    /// Keeps each variable that an operand of `id` points into in memory.
    fn escape_operands(&mut self, id: InstId) {
        for &operand in self.b.module.code.operands(id) {
            if let Some(variable) = self.record_use(operand) {
                self.result.variables[variable].is_promoted = false;
            }
        }
    }

    /// Visits the instruction `id`, whose first operand points into `variable_id`.
    fn visit_access(&mut self, id: InstId, variable_id: VariableId) {
        let code = &self.b.module.code;
        let variable = &mut self.result.variables[variable_id];
        let indices = get_indices(code, code.operands(id)[0]);
        self.result.roles[id] = Role::Access(variable_id);
        match code[id].op {
            Op::AccessChain => {
                self.result.roles[id] = Role::Pointer(variable_id);
                variable.is_promoted &=
                    are_constant_indices(self.b, variable.ty, &code.operands(id)[1..]);
            }
            // A second one is for a pointer to the variable.
            Op::DebugDeclare(declaration) => {
                variable.is_promoted &= indices.is_empty()
                    && variable.source_declaration.replace(declaration).is_none();
            }
            Op::Store => {
                let member = indices.first().and_then(|&index| self.b.as_u32(index));
                variable.is_split |= member.is_some();
                self.result.stores.push((variable_id, member));
            }
            _ => {}
        }
    }
}

/// Lets the analysis skip the most frequent operations.
#[inline]
fn may_take_pointer(op: Op) -> bool {
    match op {
        Op::Nop | Op::Binary(_) | Op::Extract(_) | Op::Construct | Op::Swizzle(_) => false,
        Op::Convert | Op::Bitcast | Op::Unary(_) => false,
        Op::Builtin(builtin) => !builtin.is_pure(),
        _ => true,
    }
}

/// Whether `global` is a private variable, other than a constant table. Lowering has folded each
/// load from one at constant indices.
pub fn may_promote_global(b: &Builder, global: &Global) -> bool {
    global.space == AddressSpace::Private
        && (global.memory.contains(MemoryAttributes::WRITTEN)
            || !b.module.types.flags(global.ty).contains(TypeFlags::ARRAY))
}

fn create_variable(
    b: &Builder,
    ty: TypeId,
    declaration: Position,
    global: Option<GlobalId>,
) -> Variable {
    let types = &b.module.types;
    Variable {
        ty,
        global,
        is_promoted: types.flags(ty).is_constructible()
            && types.layout(ty).size <= MAX_PROMOTED_BYTES,
        is_split: false,
        first_slot: SlotId::from_index(0),
        slot_count: 0,
        declaration,
        last_access: 0,
        source_declaration: None,
    }
}

/// The indices of an input `pointer`, if it is an access chain.
pub fn get_indices(code: &InstructionArena, pointer: Value) -> &[Value] {
    let chain = pointer.as_inst().filter(|&id| matches!(code[id].op, Op::AccessChain));
    chain.map_or(&[], |chain| &code.operands(chain)[1..])
}

/// Whether each of the `indices` into a `ty` is a constant in range.
fn are_constant_indices(b: &Builder, ty: TypeId, indices: &[Value]) -> bool {
    let types = &b.module.types;
    let get_element_type = |ty, &index| {
        let index = b.as_u32(index)?;
        (index < types.element_count(ty)?).then(|| types.element_type(ty, index))
    };
    indices.iter().try_fold(ty, get_element_type).is_some()
}
