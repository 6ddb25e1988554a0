//! Constant-time access to rspirv's tables of the SPIR-V grammar.

use super::fragment::Keyword;
use rspirv::grammar::{self, LogicalOperand, OperandKind, OperandQuantifier};
use spirv::{Op, Word};
use std::ops::Range;
use std::sync::LazyLock;

/// The parts of a module, in order.
///
/// SPIR-V: Logical Layout of a Module
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ModuleSection {
    /// From the capabilities to the source text.
    Preamble,
    Names,
    Processes,
    Annotations,
    /// Types, constants and global variables.
    Declarations,
    Functions,
}

impl ModuleSection {
    /// The bit of [`Signature::plain_sections`].
    pub fn get_mask(self) -> u8 {
        1 << self as u8
    }
}

/// The syntax of the instructions that have one opcode.
pub(super) struct Signature {
    pub op: Op,
    /// Without the `Op` prefix.
    pub name: &'static str,
    /// The text that follows the result id, or starts the line if there is none.
    pub mnemonic: Keyword,
    pub has_result_type: bool,
    pub has_result: bool,
    /// The operands that follow the result id.
    pub operands: &'static [LogicalOperand],
    /// The numbers of `operands` that are valid and leave only ids, which need no decoding.
    pub id_only_counts: Range<usize>,
    /// The number of single ids that `operands` starts with.
    pub leading_id_count: usize,
    /// The first section that can hold the instruction.
    pub section: ModuleSection,
    /// Whether a declaration is also valid in a function.
    pub is_valid_in_function: bool,
    pub is_terminator: bool,
    /// Whether it opens or closes a function, or opens a block, or declares a parameter.
    pub is_structural: bool,
    /// The number of spaces before it in a function.
    pub indentation: u8,
    /// The sections that can hold it with no effect on the structure. For functions, in a block.
    pub plain_sections: u8,
}

impl Signature {
    fn new(syntax: &'static grammar::Instruction) -> Self {
        let has_operand = |kind| syntax.operands.iter().any(|operand| operand.kind == kind);
        let [has_result_type, has_result] =
            [OperandKind::IdResultType, OperandKind::IdResult].map(has_operand);
        let op = syntax.opcode;
        let is_valid_in_function =
            matches!(op, Op::Variable | Op::Undef | Op::ExtInst | Op::Line | Op::NoLine);
        let section = match op {
            Op::Capability
            | Op::Extension
            | Op::ExtInstImport
            | Op::MemoryModel
            | Op::EntryPoint
            | Op::ExecutionMode
            | Op::ExecutionModeId
            | Op::String
            | Op::SourceExtension
            | Op::Source
            | Op::SourceContinued => ModuleSection::Preamble,
            Op::Name | Op::MemberName => ModuleSection::Names,
            Op::ModuleProcessed => ModuleSection::Processes,
            _ if op.is_annotation() => ModuleSection::Annotations,
            _ if op.is_type() || op.is_constant() || is_valid_in_function => {
                ModuleSection::Declarations
            }
            _ => ModuleSection::Functions,
        };
        let operands = &syntax.operands[usize::from(has_result_type) + usize::from(has_result)..];
        let required =
            operands.iter().filter(|operand| operand.quantifier == OperandQuantifier::One);
        let ids = operands.iter().take_while(|operand| operand.kind == OperandKind::IdRef);
        let is_variadic = ids.clone().any(|id| id.quantifier == OperandQuantifier::ZeroOrMore);
        let is_terminator = grammar::reflect::is_block_terminator(op);
        let is_structural =
            matches!(op, Op::Function | Op::FunctionParameter | Op::Label | Op::FunctionEnd);
        let plain_sections = match is_valid_in_function {
            _ if is_terminator || is_structural => 0,
            true => section.get_mask() | ModuleSection::Functions.get_mask(),
            false => section.get_mask(),
        };
        let prefix: &[u8] = if has_result { b" = Op" } else { b"Op" };
        Self {
            op,
            name: syntax.opname,
            mnemonic: Keyword::concatenate(&[prefix, syntax.opname.as_bytes()]),
            has_result_type,
            has_result,
            operands,
            leading_id_count: ids
                .clone()
                .take_while(|id| id.quantifier == OperandQuantifier::One)
                .count(),
            id_only_counts: required.count()..if is_variadic {
                usize::MAX
            } else {
                ids.count() + 1
            },
            section,
            is_valid_in_function,
            is_terminator,
            is_structural,
            indentation: if is_structural && op != Op::FunctionParameter { 0 } else { 2 },
            plain_sections,
        }
    }
}

/// An index of rspirv's instruction table, whose own lookup is a linear search.
pub(super) struct Grammar {
    signatures: Vec<Signature>,
    index_by_opcode: Vec<u16>,
}

pub(super) static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    let signatures: Vec<_> = grammar::INSTRUCTION_TABLE.iter().map(Signature::new).collect();
    let max_opcode = signatures.iter().map(|signature| signature.op as usize).max();
    let mut index_by_opcode = vec![u16::MAX; max_opcode.unwrap_or(0) + 1];
    for (index, signature) in signatures.iter().enumerate().rev() {
        index_by_opcode[signature.op as usize] = index as u16;
    }
    Grammar { signatures, index_by_opcode }
});

impl Grammar {
    #[inline]
    pub fn find_signature(&self, opcode: Word) -> Option<&Signature> {
        self.signatures.get(usize::from(*self.index_by_opcode.get(opcode as usize)?))
    }
}
