//! The fast path of the printer, for a line that consists of fragments and plain strings.

use super::fragment::{Fragment, Keyword, encode_small_integer};
use super::literal::is_plain_word;
use super::module::{Instruction, Module};
use super::name_table::NameFragments;
use super::operands::{Operand, visit_frequent_operands};
use super::printer::find_extended_opcode;

/// Has room for a fragment at every offset that a `u8` can hold, so a write needs no bounds check.
pub(super) type LineWindow = [u8; u8::MAX as usize + Fragment::SIZE];

/// Each method returns `None` if the line needs the general printer.
pub(super) struct ShortLine<'a> {
    window: &'a mut LineWindow,
    length: u8,
}

impl<'a> ShortLine<'a> {
    /// Writes the first `prefix_length` bytes of a line feed and spaces, and then `instruction`.
    /// Returns the number of bytes.
    #[inline(always)]
    pub fn write(
        window: &'a mut LineWindow,
        (module, names): (&Module, NameFragments),
        prefix_length: u8,
        instruction: &Instruction,
    ) -> Option<usize> {
        let mut line = Self { window, length: 0 };
        line.push_prefix(b"\n   ", prefix_length.into())?;
        if instruction.result_id != 0 {
            let name = names.find(instruction.result_id)?;
            line.push_prefix(&name.0[" ".len()..], name.get_length() - " ".len())?;
        }
        line.push_keyword(&instruction.signature.mnemonic)?;
        if instruction.result_type != 0 {
            line.push_fragment(names.find(instruction.result_type)?)?;
        }
        visit_frequent_operands(
            instruction,
            #[inline(always)]
            |operand| line.push_operand(module, names, operand),
        )?;
        Some(line.length.into())
    }

    #[inline(always)]
    fn push_operand(
        &mut self,
        module: &Module,
        names: NameFragments,
        operand: Operand,
    ) -> Option<()> {
        if let Operand::Id(id) = operand {
            return self.push_fragment(names.find(id)?);
        }
        self.push_prefix(b" ", 1)?;
        match operand {
            Operand::Integer(value) => {
                let (digits, digit_count) = encode_small_integer(value)?;
                self.push_prefix(digits, digit_count)
            }
            Operand::Enumerant(name) => self.push_keyword(name),
            Operand::ExtendedOpcode { set, number } => {
                self.push_keyword(find_extended_opcode(module, set, number)?)
            }
            Operand::String(string) => {
                self.push_prefix(b"\"", 1)?;
                let (whole_words, last_word, last_byte_count) = string.split_last_word()?;
                for &word in whole_words {
                    is_plain_word(word, 4).then(|| self.push_prefix(&word.to_le_bytes(), 4))??;
                }
                is_plain_word(last_word, last_byte_count).then_some(())?;
                self.push_prefix(&last_word.to_le_bytes(), last_byte_count)?;
                self.push_prefix(b"\"", 1)
            }
            Operand::Id(_) | Operand::Number { .. } | Operand::Selector(_) | Operand::Opcode(_) => {
                None
            }
        }
    }

    #[inline(always)]
    fn push_keyword(&mut self, keyword: &Keyword) -> Option<()> {
        match keyword {
            Keyword::Short(fragment) => self.push_fragment(fragment),
            Keyword::Long(_) => None,
        }
    }

    #[inline(always)]
    fn push_fragment(&mut self, fragment: &Fragment) -> Option<()> {
        self.push_prefix(&fragment.0, fragment.get_length())
    }

    /// Appends `chunk[..length]`. `chunk` is no larger than a fragment.
    #[inline(always)]
    fn push_prefix(&mut self, chunk: &[u8], length: usize) -> Option<()> {
        self.window[self.length.into()..][..chunk.len()].copy_from_slice(chunk);
        self.length = self.length.checked_add(length as u8)?;
        Some(())
    }
}
