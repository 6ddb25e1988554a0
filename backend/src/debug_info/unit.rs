//! The module-level part of `NonSemantic.Shader.DebugInfo.100`: the sources, the compilation unit,
//! global variables and entry points. Every number in this instruction set is the id of a constant.

use super::{DebugInfo, DebugSymbols, Line, write_string_chunk};
use crate::emitter::Emitter;
use crate::id_table::{UNASSIGNED_ID, get_global_id};
use hashbrown::HashTable;
use spirv::{NonsemanticShaderDebuginfo100Op as DebugOp, Op, SourceLanguage, Word};
use std::hash::BuildHasher;
use wgslc_ir::TypeId;

/// The values of "Debug Info Flags".
pub(super) mod flags {
    pub const NONE: u32 = 0;
    pub const PUBLIC: u32 = 0x3;
    pub const LOCAL: u32 = 0x4;
    pub const DEFINITION: u32 = 0x8;
    pub const FORWARD_DECLARATION: u32 = 0x10;
    pub const OPTIMIZED: u32 = 0x2000;
}

const DEBUG_INFO_VERSION: u32 = 100;
const DWARF_VERSION: u32 = 5;

impl Emitter<'_> {
    #[cold]
    pub(super) fn declare_compilation_unit(&mut self, info: &DebugInfo, symbols: &DebugSymbols) {
        self.reserve_debug_tables(info, symbols);
        self.debug.import_id = self.allocate_id();
        for file in &info.files {
            let name = self.get_string_id(file.name);
            let (text, mut remaining) = self.declare_string_chunk(&file.text);
            let source = self.declare_debug(DebugOp::DebugSource, &[name, text]);
            self.debug.source_ids.push(source);
            while !remaining.is_empty() {
                let text;
                (text, remaining) = self.declare_string_chunk(remaining);
                self.declare_debug(DebugOp::DebugSourceContinued, &[text]);
            }
        }
        let [version, dwarf_version, language] =
            self.get_u32_constants([DEBUG_INFO_VERSION, DWARF_VERSION, SourceLanguage::WGSL as _]);
        let operands = [version, dwarf_version, self.debug.source_ids[symbols.root_file], language];
        self.debug.unit_id = self.declare_debug(DebugOp::DebugCompilationUnit, &operands);
    }

    /// Must precede the first constant. The capacities suffice for most modules.
    fn reserve_debug_tables(&mut self, info: &DebugInfo, symbols: &DebugSymbols) {
        let text_length: usize = info.files.iter().map(|file| file.text.len()).sum();
        let name_count =
            16 + symbols.locals.len() + symbols.globals.len() + symbols.type_names.len();
        *self.debug.number_ids = vec![UNASSIGNED_ID; 256 + text_length / 16];
        self.debug.string_offsets = HashTable::with_capacity(name_count);
        self.debug.operands.reserve(32);
        self.declaration_cache.reserve(name_count * 2);
        self.strings.words.reserve(text_length / 4 + name_count * 8);
        self.declarations.words.reserve(name_count * 32 + info.lines.len() * 2);
        self.code.words.reserve(info.lines.len() * 16);
    }

    /// Describes the global variables and the entry points, after all functions are emitted.
    #[cold]
    pub fn describe_interface(&mut self, symbols: &DebugSymbols) {
        let unit = self.debug.unit_id;
        for (global, name) in &symbols.globals {
            let ty = self.get_debug_type_id(symbols, self.module.globals[*global].ty);
            let [source, line, column] = self.get_location_ids(name.line);
            let (name, variable) = (self.get_string_id(name.text), get_global_id(*global));
            let flags = self.get_u32_constant(flags::DEFINITION);
            let operands = [name, ty, source, line, column, unit, name, variable, flags];
            self.declare_debug(DebugOp::DebugGlobalVariable, &operands);
        }
        for entry_point in &self.module.entry_points {
            let Some(&Some(function)) = self.debug.definition_ids.get(entry_point.function) else {
                continue;
            };
            // The signature has no version, so that the output does not change with each release.
            let [compiler, arguments] = ["wgslc", ""].map(|text| self.get_string_id(text));
            self.declare_debug(DebugOp::DebugEntryPoint, &[function, unit, compiler, arguments]);
        }
    }

    /// Returns the id of an `OpString` with a prefix of `text`, and the remainder.
    fn declare_string_chunk<'t>(&mut self, text: &'t str) -> (Word, &'t str) {
        let id = self.allocate_id();
        (id, write_string_chunk(text, &mut self.strings, Op::String, [id]))
    }

    pub(super) fn get_string_id(&mut self, text: &str) -> Word {
        // The instruction is written first, so that the section holds the keys of the table.
        let start = self.strings.position();
        write_string_chunk(text, &mut self.strings, Op::String, [UNASSIGNED_ID]);
        let hash = self.debug.hasher.get_or_insert_default().hash_one(text);
        let words = &self.strings.words;
        let is_equal =
            |&(_, other): &(u64, usize)| words[other + 2..].starts_with(&words[start + 2..]);
        if let Some(&(_, other)) = self.debug.string_offsets.find(hash, is_equal) {
            self.strings.words.truncate(start);
            return self.strings.words[other + 1];
        }
        self.debug.string_offsets.insert_unique(hash, (hash, start), |entry| entry.0);
        let id = self.allocate_id();
        self.strings.words[start + 1] = id;
        id
    }

    #[inline]
    pub(super) fn get_u32_constants<const N: usize>(&mut self, values: [u32; N]) -> [Word; N] {
        values.map(|value| self.get_u32_constant(value))
    }

    /// The Source, Line and Column operands.
    #[inline]
    pub(super) fn get_location_ids(&mut self, Line { file, line, column }: Line) -> [Word; 3] {
        [self.debug.source_ids[file], self.get_u32_constant(line), self.get_u32_constant(column)]
    }

    /// Returns the id of a module-level instruction, and writes it if it is new.
    pub(super) fn intern_debug(&mut self, op: DebugOp, operands: &[Word]) -> Word {
        let void = self.get_type_id(TypeId::VOID);
        let mut words = std::mem::take(&mut self.debug.operands);
        words.clear();
        words.extend([self.debug.import_id, op as Word]);
        words.extend_from_slice(operands);
        self.check_word_count(3 + words.len());
        let id = self.intern_declaration(Op::ExtInst, &[void], &words);
        self.debug.operands = words;
        id
    }

    /// Writes a module-level instruction that is distinct from any equal one.
    pub(super) fn declare_debug(&mut self, op: DebugOp, operands: &[Word]) -> Word {
        let header = self.allocate_debug_header(op);
        let start = self.declarations.begin_instruction(Op::ExtInst, header);
        self.declarations.words.extend(operands);
        self.declarations.end_instruction(start);
        header[1]
    }

    /// Writes an instruction to the current block.
    #[inline]
    pub(super) fn emit_debug<const N: usize>(&mut self, op: DebugOp, operands: &[Word; N]) {
        let header = self.allocate_debug_header(op);
        self.code.write_parts(Op::ExtInst, header, *operands, 0);
    }

    #[inline]
    fn allocate_debug_header(&mut self, op: DebugOp) -> [Word; 4] {
        debug_assert_ne!(self.debug.import_id, UNASSIGNED_ID);
        [self.get_type_id(TypeId::VOID), self.allocate_id(), self.debug.import_id, op as Word]
    }
}
