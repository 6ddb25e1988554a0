//! Lowering of `return`, with return merging.
//!
//! Invocations that return from different points need not reconverge after the call, which
//! derivatives, barriers and subgroup operations require. If one of those may follow, the body is
//! wrapped in a one-case `Switch`, each `return` breaks out of it, and the function has one exit.

use crate::builder::{Builder, get_bool};
use crate::entry::StageOutputs;
use crate::memory::Memory;
use wgslc_ir::{Function, FunctionFlags, Op, TypeId, Value};

/// What `return` does in the current function.
#[derive(Default)]
pub enum ReturnMode {
    #[default]
    Direct,
    Merged(MergedReturn),
    /// It writes the outputs of the stage.
    EntryPoint(StageOutputs),
}

#[derive(Clone, Copy)]
pub struct MergedReturn {
    result_variable: Option<Value>,
    /// True while a `return` is exiting the enclosing loops and switches.
    returning_flag: Value,
    /// The number of `return`s so far that are inside a loop or a switch.
    nested_count: u32,
}

#[derive(Default)]
pub struct ReturnLowering {
    mode: ReturnMode,
    return_type: Option<TypeId>,
}

impl ReturnLowering {
    /// Begins the body of `function`, which entry points with `entry_point_flags` reach.
    pub fn new(
        b: &mut Builder,
        function: &Function,
        mut mode: ReturnMode,
        entry_point_flags: FunctionFlags,
    ) -> Self {
        let return_type = Some(function.return_type).filter(|&ty| ty != TypeId::VOID);
        if matches!(mode, ReturnMode::Direct)
            && function.flags.contains(FunctionFlags::NESTED_RETURN)
            && entry_point_flags.intersects(FunctionFlags::COLLECTIVE)
        {
            let result_variable = return_type.map(|ty| {
                let name = b.add_name("result");
                b.emit_variable(name, ty, None)
            });
            let name = b.add_name("is_returning");
            let returning_flag = b.emit_variable(name, TypeId::BOOL, Some(get_bool(false)));
            b.begin_breakable_block();
            mode = ReturnMode::Merged(MergedReturn {
                result_variable,
                returning_flag,
                nested_count: 0,
            });
        }
        Self { mode, return_type }
    }

    pub fn end_function(&mut self, b: &mut Builder, memory: &mut Memory) {
        if let ReturnMode::Merged(merged) = self.mode {
            b.end_construct();
            self.mode = ReturnMode::Direct;
            if let Some(variable) = merged.result_variable.filter(|_| b.is_reachable()) {
                let value = b.emit_load(variable);
                self.lower_return(b, memory, Some(value), false);
            }
        }
        if b.is_reachable() {
            self.emit_default_return(b, memory, false);
        }
    }

    pub fn count_nested_returns(&self) -> u32 {
        if let ReturnMode::Merged(merged) = self.mode { merged.nested_count } else { 0 }
    }

    /// `is_in_breakable` says whether a loop or a switch of the source encloses the `return`.
    pub fn lower_return(
        &mut self,
        b: &mut Builder,
        memory: &mut Memory,
        value: Option<Value>,
        is_in_breakable: bool,
    ) {
        memory.record_control_transfer(b);
        match &mut self.mode {
            ReturnMode::Direct => _ = b.emit_terminator(Op::Return, value.as_slice()),
            ReturnMode::Merged(merged) => {
                if let Some((variable, value)) = merged.result_variable.zip(value) {
                    memory.store_untracked(b, variable, value);
                }
                if is_in_breakable {
                    memory.store_untracked(b, merged.returning_flag, get_bool(true));
                    merged.nested_count += 1;
                }
                b.emit_return_break();
            }
            ReturnMode::EntryPoint(outputs) => {
                memory.emit_kill_if_discarded(b);
                if let Some(value) = value {
                    outputs.store_result(b, memory, value);
                }
                b.emit_terminator(Op::Return, &[]);
            }
        }
    }

    /// Returns zero from a point that has no `return` in the source, such as after an infinite loop.
    pub fn emit_default_return(
        &mut self,
        b: &mut Builder,
        memory: &mut Memory,
        is_in_breakable: bool,
    ) {
        let value = self.return_type.map(|ty| b.intern_zero(ty));
        self.lower_return(b, memory, value, is_in_breakable);
    }

    /// After a loop or a switch, continues a merged `return` that exited it. `earlier_count` is the
    /// nested return count at its header. Unless it `can_complete_normally`, only a `return` exits it.
    pub fn propagate_returns(
        &self,
        b: &mut Builder,
        memory: &mut Memory,
        earlier_count: u32,
        can_complete_normally: bool,
    ) {
        if let ReturnMode::Merged(merged) = self.mode
            && merged.nested_count > earlier_count
            && b.is_reachable()
        {
            memory.record_control_transfer(b);
            if !can_complete_normally {
                return b.emit_return_break();
            }
            let is_returning = b.emit_load(merged.returning_flag);
            b.begin_if(is_returning);
            b.emit_return_break();
            b.end_construct();
        }
    }
}
