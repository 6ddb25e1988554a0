//! Copy elision: a large value stays in the memory that it was loaded from, and only the elements
//! that the shader uses are loaded.
//!
//! Such a value is a [`LoweredOperand::InMemory`]. Its memory does not change while the value, or
//! anything derived from it, is live, so any use may load it.

use super::value_uses::{Origin, ValueUses, can_stay_in_memory};
use super::{FunctionLowering, LoweredOperand};
use crate::memory::PathId;
use crate::small_map::LazyMap;
use wgslc_ir::{
    AddressSpace, EntryPoint, FunctionId, GlobalId, InstId, InstRange, Module, TypeFlags, TypeId,
    Value,
};

/// A structure without an array is copied up to this size: drivers split it into scalars.
const MAX_COPIED_STRUCT_BYTES: u32 = 128;
/// A value up to this size does not justify a copy of a callee.
const MAX_PASSED_BYTES: u32 = 32;
/// The copies of callees may have this many source instructions, and a multiple of the module's.
const BASE_BUDGET: usize = 4096;
const BUDGET_FACTOR: usize = 4;
/// Bounds the recursion of [`FunctionLowering::try_inline_accessor`].
const MAX_INLINE_DEPTH: u32 = 16;

pub struct CopyElision<'a> {
    entry_points: &'a [EntryPoint],
    /// Computed when the first value needs it.
    uses: Option<Box<ValueUses>>,
    /// The source variable of each root path in which a value has stayed.
    origins: LazyMap<PathId, GlobalId>,
    /// The number of source instructions that may still be lowered again.
    budget: usize,
    inline_depth: u32,
}

impl<'a> CopyElision<'a> {
    pub fn new(source: &Module, entry_points: &'a [EntryPoint]) -> Self {
        let budget = BASE_BUDGET + BUDGET_FACTOR * source.code.insts.len();
        Self { entry_points, uses: None, origins: LazyMap::default(), budget, inline_depth: 0 }
    }

    fn get_uses(&mut self, source: &Module) -> &mut ValueUses {
        self.uses.get_or_insert_with(|| Box::new(ValueUses::new(source, self.entry_points)))
    }

    /// Charges the budget for a copy of `function`. Returns false if it does not suffice.
    pub fn try_charge_copy(&mut self, source: &Module, function: FunctionId) -> bool {
        let remaining = self.budget.checked_sub(source.functions[function].body.ids().len());
        self.budget = remaining.unwrap_or(self.budget);
        remaining.is_some()
    }
}

impl FunctionLowering<'_> {
    #[inline(always)]
    pub(super) fn is_large(&self, ty: TypeId) -> bool {
        let types = &self.b.module.types;
        ty.scalar().is_none() && {
            let flags = types.flags(ty);
            !flags.intersects(TypeFlags::NON_PLAIN | TypeFlags::SUBGROUP_MATRIX)
                && (flags.contains(TypeFlags::ARRAY)
                    || types.layout(ty).size > MAX_COPIED_STRUCT_BYTES)
                && !self.b.preserves_variables
        }
    }

    #[inline]
    fn is_passed_in_memory(&self, ty: TypeId) -> bool {
        self.is_large(ty) && self.source.types.layout(ty).size > MAX_PASSED_BYTES
    }

    /// Lowers the `load` of a large value through `pointer`, whose path is `path`.
    #[cold]
    #[inline(never)]
    pub(super) fn lower_large_load(
        &mut self,
        load: InstId,
        pointer: Value,
        path: PathId,
    ) -> LoweredOperand {
        if self.memory.is_immutable(path) {
            return LoweredOperand::InMemory(path);
        }
        if let Some(value) = self.memory.forward_value(&mut self.b, path)
            && value.as_const().is_some()
        {
            return LoweredOperand::Value(value);
        }
        let origin = self.copies.get_uses(self.source).find_origin(self.source, pointer);
        if let Origin::Global(id) = origin {
            self.copies.origins.insert(self.memory.get_root_path(path), id);
        }
        self.keep_if_unchanged(load, origin, path)
    }

    /// The result of `definition`, which is the current value of `path` in writable memory.
    #[cold]
    fn keep_if_unchanged(
        &mut self,
        definition: InstId,
        origin: Origin,
        path: PathId,
    ) -> LoweredOperand {
        use AddressSpace::{Function, Private, Storage, Workgroup};
        let space = self.memory.get_address_space(path);
        if matches!(space, Function | Private | Storage | Workgroup)
            && !self.b.is_volatile(self.memory.get_variable(path))
            && !self.copies.get_uses(self.source).may_change(self.source, origin, definition)
        {
            return LoweredOperand::InMemory(path);
        }
        LoweredOperand::Value(self.memory.load_value(&mut self.b, path))
    }

    /// The element of type `ty` at `index` of the value at `parent`.
    #[cold]
    #[inline(never)]
    pub(super) fn extract_in_memory(
        &mut self,
        parent: PathId,
        index: Value,
        ty: TypeId,
    ) -> LoweredOperand {
        let path = self.memory.access_clamped(&mut self.b, parent, index);
        match can_stay_in_memory(ty) {
            true => LoweredOperand::InMemory(path),
            false => LoweredOperand::Value(self.memory.load_value(&mut self.b, path)),
        }
    }

    /// Whether a variable of type `ty` may be replaced by the memory of its only value.
    #[inline(always)]
    pub(super) fn may_be_aliased(&self, ty: TypeId) -> bool {
        ty.is_matrix() && !self.b.preserves_variables || self.is_large(ty)
    }

    /// The memory of `initializer`, if `variable` is never written and so needs none of its own.
    #[cold]
    #[inline(never)]
    pub(super) fn find_variable_alias(
        &mut self,
        variable: InstId,
        initializer: Value,
    ) -> Option<PathId> {
        if !self.has_memory(initializer) || self.copies.get_uses(self.source).is_written(variable) {
            return None;
        }
        self.get_alias(variable, initializer)
    }

    /// Makes a variable an alias of `value`, if `store` is in effect its initializer.
    #[cold]
    #[inline(never)]
    pub(super) fn try_elide_store(&mut self, store: InstId, value: Value) -> Option<()> {
        let source = self.source;
        self.has_memory(value).then_some(())?;
        let variable = self.copies.get_uses(source).find_initialized_variable(source, store)?;
        let alias = self.get_alias(variable, value)?;
        self.operands.set_result(variable, LoweredOperand::Path(alias));
        Some(())
    }

    /// Whether `value` is in memory, or is a constant, for which a variable can be declared.
    fn has_memory(&mut self, value: Value) -> bool {
        self.operands.get_memory(value).is_some() || self.get_value(value).as_const().is_some()
    }

    fn get_alias(&mut self, variable: InstId, value: Value) -> Option<PathId> {
        // Store forwarding serves the constant indices into a constant.
        self.operands.get_memory(value).or_else(|| {
            self.copies.get_uses(self.source).is_indexed(variable).then(|| self.spill_value(value))
        })
    }

    fn spill_value(&mut self, operand: Value) -> PathId {
        let value = self.get_value(operand);
        self.memory.get_spill_slot(&mut self.b, value)
    }

    /// The memory in which to pass the value `argument` for `parameter`.
    #[inline]
    pub(super) fn find_argument_memory(
        &mut self,
        argument: Value,
        parameter: InstId,
    ) -> Option<PathId> {
        if !self.is_passed_in_memory(self.source.code[parameter].ty) {
            return None;
        }
        self.operands.get_memory(argument).or_else(|| {
            // The callee would spill the value at each call.
            self.copies
                .get_uses(self.source)
                .is_indexed(parameter)
                .then(|| self.spill_value(argument))
        })
    }

    /// Lowers the body of an accessor in place of `call`, so that its result can stay in memory.
    #[inline]
    pub(super) fn try_inline_accessor(
        &mut self,
        call: InstId,
        callee: FunctionId,
    ) -> Option<LoweredOperand> {
        let source = self.source;
        (self.is_passed_in_memory(source.code[call].ty)
            && self.copies.inline_depth < MAX_INLINE_DEPTH
            && self.copies.get_uses(source).is_accessor(callee)
            && self.copies.try_charge_copy(source, callee))
        .then(|| self.inline_accessor(call, callee))
    }

    #[cold]
    #[inline(never)]
    fn inline_accessor(&mut self, call: InstId, callee: FunctionId) -> LoweredOperand {
        let source = self.source;
        let body = source.functions[callee].body;
        let mut start = body.start;
        for (&argument, parameter) in source.code.operands(call).iter().zip(body.ids()) {
            let mut operand = self.resolve_without_load(argument);
            if let LoweredOperand::Path(path) = operand {
                operand = LoweredOperand::Path(self.convert_pointer_argument(path, parameter));
            }
            self.operands.set_result(parameter, operand);
            start = parameter.next();
        }
        let end = body.ids().next_back().expect("an accessor ends with `return`");
        self.copies.inline_depth += 1;
        self.lower_range(InstRange { start, end });
        self.copies.inline_depth -= 1;
        self.b.span = source.code[call].span;
        if self.b.is_out_of_fuel() {
            return LoweredOperand::Value(self.b.intern_zero(source.code[call].ty));
        }
        match self.resolve_without_load(source.code.operands(end)[0]) {
            // The callee has checked its own writes, up to the `return`.
            LoweredOperand::InMemory(path) if !self.memory.is_immutable(path) => {
                let origin = match self.copies.origins.get(&self.memory.get_root_path(path)) {
                    Some(id) => Origin::Global(id),
                    None => Origin::Unknown(self.memory.get_address_space(path)),
                };
                self.keep_if_unchanged(call, origin, path)
            }
            result => result,
        }
    }

    #[inline(always)]
    pub(super) fn resolve_without_load(&mut self, operand: Value) -> LoweredOperand {
        match operand.as_inst() {
            Some(id) => self.operands.get_result(id),
            None => self.resolve_operand(operand),
        }
    }
}
