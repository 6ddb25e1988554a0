//! Source-level debug information. This file has the level with only lines, which is core SPIR-V:
//! `OpSource`, `OpString` and `OpLine`. The others have `NonSemantic.Shader.DebugInfo.100`.

mod function;
mod symbols;
mod types;
mod unit;

pub use symbols::*;

use crate::emitter::Emitter;
use crate::section::{Section, truncate_to_bytes};
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use spirv::{Op, SourceLanguage, Word};
use std::borrow::Cow;
use wgslc_ir::{
    self as ir, FunctionId, Id, IndexVec, InstId, Lazy, LazyBTreeMap, LazyVec, TypeId, limits,
};

/// The source files, and the source location of each instruction.
#[derive(Clone, Debug)]
pub struct DebugInfo<'a> {
    pub files: Vec<DebugFile<'a>>,
    /// One entry per instruction of the module. `None` for a compiler-generated instruction.
    pub lines: Vec<Option<Line>>,
    /// `None` for the level that has only lines.
    pub symbols: Option<DebugSymbols<'a>>,
}

#[derive(Clone, Debug)]
pub struct DebugFile<'a> {
    pub name: &'a str,
    pub text: Cow<'a, str>,
}

/// A location in one of [`DebugInfo::files`]. Lines and columns are 1-based.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    pub file: usize,
    pub line: u32,
    pub column: u32,
}

/// The emitter's state for debug information.
#[derive(Default)]
pub(crate) struct DebugState {
    /// The `OpString` id of the first file. The other files have consecutive ids.
    first_file_id: Word,
    /// The last `OpLine` and the label of its block. Its scope ends with that block.
    last_line: Option<(Word, Line)>,

    /// The id of the `NonSemantic.Shader.DebugInfo.100` import. The other fields apply only to it.
    pub import_id: Word,
    unit_id: Word,
    /// The empty `DebugExpression`.
    expression_id: Option<Word>,
    source_ids: LazyVec<Word>,
    /// The hash of each shared `OpString`, and its offset in the section of strings.
    string_offsets: HashTable<(u64, usize)>,
    hasher: Option<RandomState>,
    /// The id of each small `u32` constant, by value. Lines and columns are such constants.
    pub number_ids: LazyVec<Word>,
    /// The operands of the instruction that is being interned.
    operands: LazyVec<Word>,
    type_ids: LazyBTreeMap<TypeId, Word>,
    /// The `DebugLexicalBlock` of a scope in a `DebugFunction`.
    block_ids: LazyBTreeMap<(Word, ScopeId), Word>,
    /// The `DebugFunction` of each emitted function.
    definition_ids: Lazy<IndexVec<FunctionId, Option<Word>>>,
    function: function::FunctionState,
}

/// Whether the span of an instruction with `op` is the location of the code that it emits.
fn has_own_location(op: ir::Op) -> bool {
    use ir::Op::{Case, Continuing, Else, End, Nop, Var, Yield};
    !matches!(op, Nop | Var(_) | Else | Case { .. } | Continuing | End | Yield)
}

impl Emitter<'_> {
    /// Must precede all debug names, which are written to the same section.
    #[cold]
    pub fn emit_sources(&mut self, info: &DebugInfo) {
        /// WGSL has no versions.
        const VERSION: Word = 0;
        if let Some(symbols) = &info.symbols {
            self.names.write(Op::Source, [SourceLanguage::WGSL as Word, VERSION]);
            return self.declare_compilation_unit(info, symbols);
        }
        let ids: Vec<Word> = info.files.iter().map(|_| self.allocate_id()).collect();
        self.debug.first_file_id = ids.first().copied().unwrap_or_default();
        let section = &mut self.names;
        for (file, &id) in info.files.iter().zip(&ids) {
            write_string_chunk(file.name, section, Op::String, [id]);
            let operands = [SourceLanguage::WGSL as Word, VERSION, id];
            let mut remaining = write_string_chunk(&file.text, section, Op::Source, operands);
            while !remaining.is_empty() {
                remaining = write_string_chunk(remaining, section, Op::SourceContinued, []);
            }
        }
    }

    /// Emits the location of `inst` if it differs from the current one. `block` is the label of the
    /// current block.
    #[cold]
    pub fn emit_line(&mut self, info: &DebugInfo, inst: InstId, block: Word) {
        if let Some(symbols) = &info.symbols {
            return self.emit_location((info, symbols), inst, block);
        }
        if !has_own_location(self.module.code[inst].op) {
            return;
        }
        let current_line =
            self.debug.last_line.filter(|&(label, _)| label == block).map(|(_, line)| line);
        let next_line = info.lines[inst.index()];
        match next_line {
            _ if next_line == current_line => return,
            Some(Line { file, line, column }) => {
                self.code.write(Op::Line, [self.debug.first_file_id + file as Word, line, column]);
            }
            None => self.code.write(Op::NoLine, []),
        }
        self.debug.last_line = next_line.map(|line| (block, line));
    }
}

/// Writes an instruction whose last operand is the longest prefix of `text` that fits in a literal
/// string. Returns the remainder.
pub(crate) fn write_string_chunk<'t, const N: usize>(
    text: &'t str,
    section: &mut Section,
    op: Op,
    operands: [Word; N],
) -> &'t str {
    let (chunk, remaining) =
        text.split_at(truncate_to_bytes(text, limits::spirv::MAX_STRING_BYTES).len());
    let start = section.begin_instruction(op, operands);
    // A null byte would terminate the literal string early.
    match chunk.bytes().fold(u8::MAX, u8::min) {
        0 => section.push_string(&chunk.replace('\0', "?")),
        _ => section.push_string(chunk),
    }
    section.end_instruction(start);
    remaining
}
