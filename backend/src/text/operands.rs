//! Decodes the operands of an instruction by its signature.

use super::enumerants::Enumerant;
use super::fragment::Keyword;
use super::grammar::{GRAMMAR, Signature};
use super::literal::PackedString;
use super::module::{Instruction, Module, ParseError};
use rspirv::grammar::{LogicalOperand, OperandKind, OperandQuantifier};
use spirv::{Op, Word};

#[derive(Clone, Copy)]
pub(super) enum Operand<'a> {
    Id(Word),
    Integer(Word),
    String(PackedString<'a>),
    /// The value of a constant.
    Number {
        ty: Word,
        words: &'a [Word],
    },
    /// The value of a case of an `OpSwitch`.
    Selector(&'a [Word]),
    /// The name of an enumerant or a mask.
    Enumerant(&'a Keyword),
    /// The instruction of an `OpExtInst`.
    ExtendedOpcode {
        set: Word,
        number: Word,
    },
    /// The instruction of an `OpSpecConstantOp`.
    Opcode(&'static Signature),
}

const MISSING_OPERAND: ParseError = "an operand is missing";

/// Receives the operands of an instruction in order.
type OperandVisitor<'a> = dyn FnMut(Operand) -> Result<(), ParseError> + 'a;

/// Passes each operand after the result id of `instruction` to `visit`.
#[inline]
pub(super) fn visit_operands(
    module: &Module,
    instruction: &Instruction,
    visit: &mut impl FnMut(Operand) -> Result<(), ParseError>,
) -> Result<(), ParseError> {
    if instruction.signature.id_only_counts.contains(&instruction.operands.len()) {
        return instruction.operands.iter().try_for_each(|&id| visit(Operand::Id(id)));
    }
    let mut decoder = Decoder { module, instruction, words: instruction.operands };
    decoder.decode_operands(instruction.signature.operands, visit)?;
    if decoder.words.is_empty() { Ok(()) } else { Err("an instruction has too many operands") }
}

/// Like [`visit_operands`], with no calls. Returns `None` at an operand of an infrequent kind, at an
/// error, or if `visit` does.
#[inline(always)]
pub(super) fn visit_frequent_operands(
    &Instruction { signature, operands, .. }: &Instruction,
    mut visit: impl FnMut(Operand) -> Option<()>,
) -> Option<()> {
    if signature.id_only_counts.contains(&operands.len()) {
        for &id in operands {
            visit(Operand::Id(id))?;
        }
        return Some(());
    }
    let (ids, mut words) = operands.split_at_checked(signature.leading_id_count)?;
    for &id in ids {
        visit(Operand::Id(id))?;
    }
    let mut expected = signature.operands.get(ids.len()..)?;
    while let &[word, ref remaining @ ..] = words {
        let (LogicalOperand { kind, quantifier }, rest) = expected.split_first()?;
        if *quantifier != OperandQuantifier::ZeroOrMore {
            expected = rest;
        }
        let operand_words = std::mem::replace(&mut words, remaining);
        match kind {
            OperandKind::IdRef => visit(Operand::Id(word))?,
            OperandKind::LiteralInteger => visit(Operand::Integer(word))?,
            OperandKind::LiteralExtInstInteger => {
                visit(Operand::ExtendedOpcode { set: operands[0], number: word })?
            }
            OperandKind::LiteralString => {
                let string;
                (string, words) = PackedString::split(operand_words)?;
                visit(Operand::String(string))?;
            }
            &kind => {
                let Enumerant { name, parameters } = Enumerant::find_in_table(kind, word)?;
                if !parameters.is_empty() {
                    expected = expected.is_empty().then_some(parameters)?;
                }
                visit(Operand::Enumerant(name))?;
            }
        }
    }
    expected
        .first()
        .is_none_or(|operand| operand.quantifier != OperandQuantifier::One)
        .then_some(())
}

struct Decoder<'a> {
    module: &'a Module<'a>,
    instruction: &'a Instruction<'a>,
    /// The words that are not yet decoded.
    words: &'a [Word],
}

impl<'a> Decoder<'a> {
    fn decode_operands(
        &mut self,
        mut expected: &[LogicalOperand],
        visit: &mut OperandVisitor,
    ) -> Result<(), ParseError> {
        while let [LogicalOperand { kind, quantifier }, rest @ ..] = expected {
            if self.words.is_empty() {
                let is_required = *quantifier == OperandQuantifier::One;
                return if is_required { Err(MISSING_OPERAND) } else { Ok(()) };
            }
            self.decode_operand(*kind, visit)?;
            if *quantifier != OperandQuantifier::ZeroOrMore {
                expected = rest;
            }
        }
        Ok(())
    }

    fn decode_operand(
        &mut self,
        kind: OperandKind,
        visit: &mut OperandVisitor,
    ) -> Result<(), ParseError> {
        let Instruction { signature, result_type, operands, .. } = *self.instruction;
        match kind {
            OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics => {
                visit(Operand::Id(self.take_word()?))
            }
            OperandKind::LiteralInteger | OperandKind::LiteralFloat => {
                visit(Operand::Integer(self.take_word()?))
            }
            OperandKind::LiteralString => {
                let (string, remaining) =
                    PackedString::split(self.words).ok_or("a string has no terminator")?;
                self.words = remaining;
                visit(Operand::String(string))
            }
            OperandKind::LiteralContextDependentNumber => {
                let words = self.take_number(result_type)?;
                visit(Operand::Number { ty: result_type, words })
            }
            OperandKind::LiteralExtInstInteger => {
                let number = self.take_word()?;
                visit(Operand::ExtendedOpcode { set: operands[0], number })
            }
            OperandKind::LiteralSpecConstantOpInteger => {
                // Rejecting nesting bounds the recursion.
                let operation = (GRAMMAR.find_signature(self.take_word()?))
                    .filter(|operation| operation.op != signature.op)
                    .ok_or("the opcode of an `OpSpecConstantOp` is invalid")?;
                visit(Operand::Opcode(operation))?;
                self.decode_operands(operation.operands, visit)
            }
            OperandKind::PairLiteralIntegerIdRef => {
                let selector_type = self.module.get_definition(operands[0]).result_type;
                visit(Operand::Selector(self.take_number(selector_type)?))?;
                self.decode_operand(OperandKind::IdRef, visit)
            }
            OperandKind::PairIdRefLiteralInteger => {
                self.decode_operand(OperandKind::IdRef, visit)?;
                self.decode_operand(OperandKind::LiteralInteger, visit)
            }
            OperandKind::PairIdRefIdRef => {
                self.decode_operand(OperandKind::IdRef, visit)?;
                self.decode_operand(OperandKind::IdRef, visit)
            }
            _ => {
                let value = self.take_word()?;
                let enumerant = match Enumerant::find_in_table(kind, value) {
                    Some(enumerant) => enumerant,
                    None => &Enumerant::new(kind, value).ok_or("an enumerant is unknown")?,
                };
                visit(Operand::Enumerant(&enumerant.name))?;
                self.decode_operands(&enumerant.parameters, visit)
            }
        }
    }

    #[inline]
    fn take_word(&mut self) -> Result<Word, ParseError> {
        self.words.split_off_first().copied().ok_or(MISSING_OPERAND)
    }

    /// Takes the words of a literal of the type `type_id`.
    fn take_number(&mut self, type_id: Word) -> Result<&'a [Word], ParseError> {
        let ty = self.module.get_definition(type_id);
        let word_count = match (ty.signature.op, ty.operands) {
            (Op::TypeInt | Op::TypeFloat, [bit_width, ..]) => bit_width.div_ceil(Word::BITS).max(1),
            _ => 1,
        };
        self.words.split_off(..word_count as usize).ok_or(MISSING_OPERAND)
    }
}
