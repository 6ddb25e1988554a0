//! The order of declarations, debug names and annotations, which is independent of first use.

use super::grammar::ModuleSection;
use super::id_map::IdMap;
use super::module::{Instruction, Module, ParseError};
use super::name_table::NameTable;
use super::operands::{Operand, visit_operands};
use spirv::Op;

pub(super) struct DeclarationOrder<'a> {
    module: &'a Module<'a>,
    /// The index of each declaration in the module, in the order of the text.
    sorted: Vec<SortKey>,
    /// The index in the text of each instruction that defines a declaration.
    positions: IdMap<u32>,
}

/// A rank, the first bytes of a name and an instruction index, from the most significant bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey(u128);

impl SortKey {
    fn new(rank: u32, prefix: u64, index: usize) -> Self {
        Self(u128::from(rank) << 96 | u128::from(prefix) << 32 | index as u128)
    }

    fn get_index(self) -> usize {
        self.0 as u32 as usize
    }

    fn is_tied_with(&self, other: &Self) -> bool {
        self.0 >> 32 == other.0 >> 32
    }
}

impl<'a> DeclarationOrder<'a> {
    /// Sorts types and constants by dependency depth and name. Variables follow, and then debug
    /// instructions, whose order is significant.
    #[inline(never)]
    pub fn new(module: &'a Module<'a>, names: &NameTable) -> Result<Self, ParseError> {
        let start = module.get_section_start(ModuleSection::Declarations);
        let declarations = module.get_section(ModuleSection::Declarations);
        let mut ranks = IdMap::<u32>::new(module.dense_id_count);
        let mut sorted = Vec::with_capacity(declarations.len());
        for (index, instruction) in (start..).zip(declarations) {
            if instruction.signature.op == Op::ExtInst {
                sorted.push(SortKey::new(u32::MAX, index as u64, index));
                continue;
            }
            let depth = find_max_operand_rank(module, instruction, &ranks)?;
            let min_rank = if instruction.signature.op == Op::Variable { u32::MAX / 2 } else { 0 };
            let rank = (depth + 1).max(min_rank);
            if instruction.result_id != 0 {
                ranks[instruction.result_id] = rank;
            }
            sorted.push(SortKey::new(rank, names.get_sort_prefix(instruction.result_id), index));
        }
        sorted.sort_unstable();
        let get_id = |key: &SortKey| module.instructions[key.get_index()].result_id;
        for tied in sorted.chunk_by_mut(SortKey::is_tied_with).filter(|tied| tied.len() > 1) {
            tied.sort_unstable_by_key(|key| (names.get_name(get_id(key)), key.get_index()));
        }
        // Every id that has a rank is overwritten.
        let mut positions = ranks;
        for (position, key) in (start as u32..).zip(&sorted) {
            positions[get_id(key)] = position;
        }
        Ok(Self { module, sorted, positions })
    }

    /// Replaces `lines` with the declarations.
    pub fn list_declarations(&self, lines: &mut Vec<&'a Instruction<'a>>) {
        lines.clear();
        lines.extend(self.sorted.iter().map(|key| &self.module.instructions[key.get_index()]));
    }

    /// Replaces `lines` with the instructions of `section`, in the order in which the text defines
    /// their first operands.
    pub fn sort_by_target(&self, section: ModuleSection, lines: &mut Vec<&'a Instruction<'a>>) {
        let instructions = self.module.get_section(section);
        let get_position = |target| match self.positions[target] {
            0 => self.module.metadata[target].definition,
            position => position,
        };
        let keys = instructions.iter().enumerate().map(|(index, instruction)| {
            let position = instruction.operands.first().copied().map_or(0, get_position);
            u64::from(position) << 32 | index as u64
        });
        let mut keys: Vec<_> = keys.collect();
        keys.sort_unstable();
        lines.clear();
        lines.extend(keys.iter().map(|&key| &instructions[key as u32 as usize]));
    }
}

#[inline]
fn find_max_operand_rank(
    module: &Module,
    instruction: &Instruction,
    ranks: &IdMap<u32>,
) -> Result<u32, ParseError> {
    let type_rank = ranks[instruction.result_type];
    // The most frequent declarations need no decoding. The printer validates them.
    Ok(match (instruction.signature.op, instruction.operands) {
        (Op::Constant | Op::TypeInt | Op::TypeFloat, _) | (Op::Variable, [_]) => type_rank,
        (Op::TypeVector, &[id, _]) | (Op::TypePointer, &[_, id]) => type_rank.max(ranks[id]),
        _ => {
            let mut max_rank = type_rank;
            visit_operands(module, instruction, &mut |operand| {
                if let Operand::Id(id) = operand {
                    max_rank = max_rank.max(ranks[id]);
                }
                Ok(())
            })?;
            max_rank
        }
    })
}
