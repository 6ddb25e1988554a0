//! Writes instructions as lines of assembly.

use super::buffer::TextBuffer;
use super::enumerants::{DEBUG_INFO_NAMES, GLSL_NAMES};
use super::fragment::Keyword;
use super::literal::{write_number, write_selector};
use super::module::{Instruction, Module, ParseError, StringRole};
use super::name_table::NameTable;
use super::operands::{Operand, visit_operands};
use super::short_line::ShortLine;
use spirv::{Op, Word};

pub(super) struct Printer<'a> {
    module: &'a Module<'a>,
    names: &'a NameTable,
    pub text: TextBuffer,
    /// Initialized memory for consecutive [`ShortLine`]s, which are then copied to `text`.
    batch: [u8; 1536],
}

impl<'a> Printer<'a> {
    #[inline]
    pub fn new(module: &'a Module<'a>, names: &'a NameTable, text: TextBuffer) -> Self {
        Self { module, names, text, batch: [0; _] }
    }

    /// Writes a blank line and `instructions`, unless there are none.
    pub fn write_paragraph(&mut self, instructions: &[&Instruction]) -> Result<(), ParseError> {
        if !instructions.is_empty() {
            self.text.push("\n");
        }
        self.write_lines(instructions, false)
    }

    /// Writes each of `instructions` after a line feed. The blocks of a function are indented.
    pub fn write_lines(
        &mut self,
        mut instructions: &[&Instruction],
        is_function: bool,
    ) -> Result<(), ParseError> {
        loop {
            self.write_short_lines(&mut instructions, is_function);
            let Some(instruction) = instructions.split_off_first() else { return Ok(()) };
            self.text.push_prefix(b"\n   ", get_prefix_length(instruction, is_function).into());
            self.write_instruction(instruction)?;
        }
    }

    /// Writes and removes `instructions` until one is not a [`ShortLine`], or the batch is full.
    #[inline(never)]
    fn write_short_lines(&mut self, instructions: &mut &[&Instruction], is_function: bool) {
        let (tables, mut remaining, mut length) =
            ((self.module, self.names.get_fragments()), *instructions, 0);
        while let [instruction, rest @ ..] = remaining
            && instruction.signature.op != Op::Constant
            && let Some(window) = self.batch[length..].first_chunk_mut()
            && let prefix_length = get_prefix_length(instruction, is_function)
            && let Some(line_length) = ShortLine::write(window, tables, prefix_length, instruction)
        {
            (remaining, length) = (rest, length + line_length);
        }
        *instructions = remaining;
        self.text.push(&self.batch[..length]);
    }

    fn write_instruction(&mut self, instruction: &Instruction) -> Result<(), ParseError> {
        let Self { module, names, text, .. } = self;
        if instruction.result_id != 0 {
            text.push("%");
            names.write_name(text, instruction.result_id);
        }
        text.push_keyword(&instruction.signature.mnemonic);
        if instruction.result_type != 0 {
            text.push(" %");
            names.write_name(text, instruction.result_type);
        }
        visit_operands(module, instruction, &mut |operand| {
            if let Operand::Id(id) = operand {
                text.push(" %");
                names.write_name(text, id);
                return Ok(());
            }
            text.push(" ");
            write_literal(text, module, operand)
        })
    }
}

/// The length of the line feed and the indentation before `instruction`.
#[inline]
fn get_prefix_length(instruction: &Instruction, is_function: bool) -> u8 {
    1 + instruction.signature.indentation * u8::from(is_function)
}

/// Writes an operand that needs no name.
pub(super) fn write_literal(
    text: &mut TextBuffer,
    module: &Module,
    operand: Operand,
) -> Result<(), ParseError> {
    match operand {
        Operand::Id(value) | Operand::Integer(value) => text.push_integer(value),
        Operand::String(string) => string.write_quoted(text)?,
        Operand::Number { ty, words } => write_number(text, module.get_definition(ty), words),
        Operand::Selector(words) => write_selector(text, words),
        Operand::Enumerant(name) => text.push_keyword(name),
        Operand::ExtendedOpcode { set, number } => write_extended_opcode(text, module, set, number),
        Operand::Opcode(signature) => text.push(signature.name),
    }
    Ok(())
}

/// Writes the name of the instruction `number` in the imported `set`, or else the number.
pub(super) fn write_extended_opcode(
    text: &mut TextBuffer,
    module: &Module,
    set: Word,
    number: Word,
) {
    match find_extended_opcode(module, set, number) {
        Some(name) => text.push_keyword(name),
        None => text.push_integer(number),
    }
}

#[inline]
pub(super) fn find_extended_opcode(
    module: &Module,
    set: Word,
    number: Word,
) -> Option<&'static Keyword> {
    let names = match module.metadata[set].string_role {
        StringRole::GlslImport => &GLSL_NAMES,
        StringRole::DebugInfoImport => &DEBUG_INFO_NAMES,
        StringRole::Other | StringRole::FileName => return None,
    };
    names.get(number as usize)?.as_ref()
}
