//! Fuel accounting, which bounds the size of the lowered module and the time spent on it.
//!
//! Each emitted instruction uses one unit. Work that can grow faster than the source consumes
//! more, and stops early once the fuel runs out.

use super::Builder;
use wgslc_ir::hint::unlikely;
use wgslc_ir::{Diagnostic, Span, limits};

/// Scanning this many items costs about as much as emitting one instruction.
const SCANNED_ITEMS_PER_INSTRUCTION: usize = 16;

pub struct Fuel {
    max_instructions: usize,
    /// The instruction count at which the fuel runs out. Other work lowers it.
    exhausted_at: usize,
}

impl Fuel {
    pub fn new(source_inst_count: usize) -> Self {
        let max_instructions = (source_inst_count.saturating_mul(limits::EXPANSION_FACTOR))
            .saturating_add(limits::EXPANSION_INSTRUCTIONS)
            .min(limits::MAX_INSTRUCTIONS);
        Self { max_instructions, exhausted_at: max_instructions + 1 }
    }
}

impl Builder {
    #[inline]
    pub fn is_out_of_fuel(&self) -> bool {
        unlikely(self.inst_info.len() >= self.fuel.exhausted_at || self.has_too_many_operands())
    }

    #[inline]
    fn has_too_many_operands(&self) -> bool {
        self.module.code.long_operand_count() > limits::MAX_OPERANDS
    }

    /// Returns whether `inst_count` more instructions fit. If not, all fuel is consumed.
    pub fn require_capacity(&mut self, inst_count: usize) -> bool {
        if self.inst_info.len().saturating_add(inst_count) >= self.fuel.exhausted_at {
            self.fuel.exhausted_at = 0;
        }
        !self.is_out_of_fuel()
    }

    /// Accounts for work that costs as much as `inst_count` instructions.
    pub fn consume_fuel(&mut self, inst_count: usize) {
        self.fuel.exhausted_at = self.fuel.exhausted_at.saturating_sub(inst_count);
    }

    /// Accounts for a scan over `item_count` operands or instructions that may emit nothing.
    pub fn consume_scan_fuel(&mut self, item_count: usize) {
        self.consume_fuel(item_count / SCANNED_ITEMS_PER_INSTRUCTION);
    }

    pub fn check_fuel(&self, span: Span) -> Result<(), Diagnostic> {
        if !self.is_out_of_fuel() {
            return Ok(());
        }
        let (limit, unit) = match self.has_too_many_operands() {
            true => (limits::MAX_OPERANDS, "operands"),
            false => (self.fuel.max_instructions, "instructions"),
        };
        let message = format!("the shader expands past the limit of {limit} {unit}");
        Err(Diagnostic::error(span, message).with_note(
            "a function is copied for each kind of pointer or texture that it is passed, and a \
             structure may be copied member by member",
        ))
    }
}
