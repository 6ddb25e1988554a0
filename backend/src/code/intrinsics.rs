//! Emission of ray tracing and mesh instructions, and of `debugPrintf`.

use super::instruction::ValueInst;
use crate::capabilities::RequiredCapability;
use crate::debug_info::write_string_chunk;
use crate::emitter::Emitter;
use crate::id_table::UNASSIGNED_ID;
use spirv::{Op, Word};
use wgslc_ir::{self as ir, Inst, Intrinsic, Name, TypeId, limits};

impl Emitter<'_> {
    #[cold]
    #[inline(never)]
    pub(super) fn emit_intrinsic(&mut self, intrinsic: Intrinsic, inst: ValueInst) {
        if inst.ty == TypeId::VOID {
            let start = self.code.begin_instruction(intrinsic.opcode(), []);
            self.push_operands(inst.operands);
            self.code.end_instruction(start);
        } else {
            self.emit_with_operands(intrinsic.opcode(), inst);
        }
        match intrinsic {
            Intrinsic::RayQueryGetIntersectionTriangleVertexPositions => {
                self.capabilities.add(RequiredCapability::RayQueryPositionFetchKHR);
            }
            Intrinsic::ReorderThreadWithHint => {
                self.capabilities.add(RequiredCapability::ShaderInvocationReorderEXT);
            }
            // It is a terminator in SPIR-V, and replaces the function's `Return`.
            Intrinsic::EmitMeshTasks => {
                self.body.block = None;
                if let Some(Inst { op: ir::Op::Return, .. }) = self.body.peek() {
                    self.body.next_inst();
                }
                if self.body.peek().is_some() {
                    self.report_unlowered("an instruction after `EmitMeshTasks`");
                }
            }
            // The stage or an operand's type declares the capability of the others.
            _ => {}
        }
    }

    #[cold]
    pub(super) fn emit_debug_printf(&mut self, format: Name, inst: ValueInst) {
        /// The only instruction of `NonSemantic.DebugPrintf`.
        const DEBUG_PRINTF: Word = 1;
        if self.printf_import_id == UNASSIGNED_ID {
            self.printf_import_id = self.allocate_id();
        }
        let text = &self.module.names[format];
        self.check_limit(text.len(), limits::spirv::MAX_STRING_BYTES, "bytes in a format string");
        // Inlining copies a call, so each string is written once.
        let string = self.format_string_ids.get(&format).copied().unwrap_or_else(|| {
            let id = self.allocate_id();
            write_string_chunk(text, &mut self.strings, Op::String, [id]);
            self.format_string_ids.insert(format, id);
            id
        });
        self.emit_with_prefix(Op::ExtInst, inst, [self.printf_import_id, DEBUG_PRINTF, string]);
    }
}
