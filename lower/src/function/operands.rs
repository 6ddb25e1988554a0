//! The value map from operands of the checked module to their lowered form.

use crate::Options;
use crate::builder::Builder;
use crate::globals::Globals;
use crate::memory::{Memory, PathId};
use crate::overrides::Overrides;
use wgslc_ir::{IndexVec, InstId, Module, Value, ValueKind};

#[derive(Clone, Copy)]
pub enum LoweredOperand {
    Void,
    Value(Value),
    /// A pointer, or a texture or sampler, which is loaded at each use.
    Path(PathId),
    /// A value that is still in memory. `resolve_operand` loads it, and so never returns this.
    InMemory(PathId),
}

impl LoweredOperand {
    #[inline]
    pub fn as_value(self) -> Option<Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    #[inline]
    pub fn as_path(self) -> Option<PathId> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }
}

impl From<Option<Value>> for LoweredOperand {
    fn from(result: Option<Value>) -> Self {
        result.map_or(Self::Void, Self::Value)
    }
}

pub struct OperandMap<'a> {
    results: IndexVec<InstId, LoweredOperand>,
    pub globals: Globals<'a>,
    pub overrides: Overrides<'a>,
}

impl<'a> OperandMap<'a> {
    #[inline(always)]
    pub fn new(source: &'a Module, options: &'a Options) -> Self {
        Self {
            results: IndexVec::from_elem(source.code.insts.len(), LoweredOperand::Void),
            globals: Globals::new(source, options),
            overrides: Overrides::new(source, options),
        }
    }

    #[inline]
    pub fn set_result(&mut self, id: InstId, result: LoweredOperand) {
        self.results[id] = result;
    }

    #[inline]
    pub fn get_result(&self, id: InstId) -> LoweredOperand {
        self.results[id]
    }

    /// The memory that holds the value `operand`, if it has not been loaded.
    #[inline(always)]
    pub fn get_memory(&self, operand: Value) -> Option<PathId> {
        let LoweredOperand::InMemory(path) = self.results[operand.as_inst()?] else { return None };
        Some(path)
    }

    /// The lowered value of `operand`, if that needs no instruction.
    #[inline(always)]
    pub fn find_value(&self, operand: Value) -> Option<Value> {
        match operand.as_inst() {
            Some(id) => self.results[id].as_value(),
            None => operand.as_const().map(Value::from),
        }
    }

    /// The path of `operand`, unless it is a module-scope variable that has not been declared.
    #[inline(always)]
    pub fn find_path(&self, operand: Value) -> Option<PathId> {
        match operand.as_inst() {
            Some(id) => self.results[id].as_path(),
            None => self.globals.find_path(operand.as_global()?),
        }
    }

    /// May declare a module-scope variable, load a value, or emit an override-expression.
    pub fn resolve_operand(
        &mut self,
        b: &mut Builder,
        memory: &mut Memory,
        operand: Value,
    ) -> LoweredOperand {
        match operand.kind() {
            ValueKind::Inst(id) => match self.results[id] {
                LoweredOperand::InMemory(path) => LoweredOperand::Value(memory.load_value(b, path)),
                result => result,
            },
            ValueKind::Const(_) => LoweredOperand::Value(operand),
            ValueKind::Global(id) => LoweredOperand::Path(self.globals.get_or_declare(
                b,
                memory,
                &mut self.overrides,
                id,
            )),
            ValueKind::Override(id) => {
                LoweredOperand::Value(self.overrides.lower_expression(b, memory, id))
            }
        }
    }
}
