//! Emission of debug names and decorations.

use crate::emitter::Emitter;
use crate::section::truncate_to_bytes;
use spirv::{Decoration, Op, Word};
use wgslc_ir::{Name, limits};

impl Emitter<'_> {
    #[inline]
    pub fn emit_name(&mut self, id: Word, name: Name) {
        self.emit_debug_name(Op::Name, [id], name);
    }

    pub fn emit_member_name(&mut self, structure: Word, member: Word, name: Name) {
        self.emit_debug_name(Op::MemberName, [structure, member], name);
    }

    fn emit_debug_name<const N: usize>(&mut self, op: Op, target: [Word; N], name: Name) {
        if self.options.strip_names || self.names.position() * 4 > limits::MAX_DEBUG_NAME_BYTES {
            return;
        }
        let text = truncate_to_bytes(&self.module.names[name], limits::spirv::MAX_STRING_BYTES);
        if !text.is_empty() {
            self.names.write_with_string(op, target, text);
        }
    }

    #[inline]
    pub fn decorate(&mut self, id: Word, decoration: Decoration) {
        self.decorations.write(Op::Decorate, [id, decoration as Word]);
    }

    #[inline]
    pub fn decorate_with(&mut self, id: Word, decoration: Decoration, operand: Word) {
        self.decorations.write(Op::Decorate, [id, decoration as Word, operand]);
    }
}
