//! Instructions and their operands, stored in flat arenas and referenced by 32-bit ids.

use crate::hint::unlikely;
use crate::{ConstId, GlobalId, Id, IndexVec, Marker, Op, Span, TypeId, define_id};
use std::ops::Range;

define_id!(
    /// An instruction in [`Module::code`](crate::Module::code).
    pub InstId
);
define_id!(
    /// A node of [`Module::override_exprs`](crate::Module::override_exprs).
    pub OverrideExprId
);

/// An operand: a [`ValueKind`] packed into 32 bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Inst(InstId),
    Const(ConstId),
    /// A pointer to a module-scope variable.
    Global(GlobalId),
    /// An override-expression. In the lowered form, a specialization constant.
    Override(OverrideExprId),
}

impl Value {
    /// The raw encoding, for packing into a larger bit field.
    #[inline]
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    #[inline]
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    #[inline]
    pub fn kind(self) -> ValueKind {
        let index = self.0 as usize >> 2;
        // Two bit tests are cheaper than the indirect jump that a `match` on the tag becomes.
        match (self.0 & 2 != 0, self.0 & 1 != 0) {
            (false, false) => ValueKind::Inst(Id::from_index(index)),
            (false, true) => ValueKind::Const(Id::from_index(index)),
            (true, false) => ValueKind::Global(Id::from_index(index)),
            (true, true) => ValueKind::Override(Id::from_index(index)),
        }
    }

    #[inline]
    pub fn as_inst(self) -> Option<InstId> {
        (self.0 & 3 == 0).then_some(InstId(self.0 >> 2))
    }

    #[inline]
    pub fn as_const(self) -> Option<ConstId> {
        (self.0 & 3 == 1).then(|| Id::from_index(self.0 as usize >> 2))
    }

    #[inline]
    pub fn as_global(self) -> Option<GlobalId> {
        (self.0 & 3 == 2).then(|| Id::from_index(self.0 as usize >> 2))
    }
}

macro_rules! value_from {
    ($($id:ty = $tag:literal),*) => {$(
        impl From<$id> for Value {
            #[inline]
            fn from(id: $id) -> Self {
                Self((id.index() as u32) << 2 | $tag)
            }
        }
    )*};
}

value_from!(InstId = 0, ConstId = 1, GlobalId = 2, OverrideExprId = 3);

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.kind().fmt(f)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    /// The type of the result, or [`TypeId::VOID`].
    pub ty: TypeId,
    pub operands: Operands,
    pub span: Span,
}

const _: () = assert!(size_of::<Inst>() == 32);

/// Most instructions have at most this many operands.
const INLINE_OPERAND_COUNT: usize = 2;

/// The operands of an instruction, which its [`InstructionArena`] reads.
#[derive(Clone, Copy, Debug)]
pub struct Operands {
    count: u32,
    /// If there are too many, the bits of the first are the index of the list in the arena.
    inline: [Value; INLINE_OPERAND_COUNT],
}

impl Operands {
    pub const EMPTY: Self = Self { count: 0, inline: [Value(0); _] };

    #[inline]
    pub fn count(self) -> usize {
        self.count as usize
    }

    #[inline]
    fn get_long_range(self) -> Range<usize> {
        let start = self.inline[0].0 as usize;
        start..start + self.count()
    }
}

/// Instructions in order, with their operands.
#[derive(Clone, Debug)]
pub struct InstructionArena<I = InstId> {
    pub insts: IndexVec<I, Inst>,
    /// The operand lists that are not inline.
    long_lists: Vec<Value>,
}

impl<I: Id> InstructionArena<I> {
    #[inline]
    pub fn with_capacity(inst_count: usize) -> Self {
        Self {
            insts: IndexVec::with_capacity(inst_count),
            long_lists: Vec::with_capacity(inst_count),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, op: Op, ty: TypeId, operands: &[Value], span: Span) -> I {
        let operands = self.add_operands(operands);
        self.insts.push(Inst { op, ty, operands, span })
    }

    #[inline(always)]
    fn add_operands(&mut self, values: &[Value]) -> Operands {
        let inline = match *values {
            [] => Operands::EMPTY.inline,
            [first] => [first, Value(0)],
            [first, second] => [first, second],
            _ => [self.add_long_list(values), Value(0)],
        };
        Operands { count: values.len() as u32, inline }
    }

    #[inline(never)]
    fn add_long_list(&mut self, values: &[Value]) -> Value {
        let start = self.long_lists.len();
        self.long_lists.extend(values.iter().copied());
        Value(start as u32)
    }

    pub fn set_operands(&mut self, id: I, values: &[Value]) {
        self.insts[id].operands = self.add_operands(values);
    }

    #[inline]
    pub fn operands(&self, id: I) -> &[Value] {
        self.operands_of(&self.insts[id])
    }

    /// The operands of `inst`, which is from this arena.
    #[inline]
    pub fn operands_of<'a>(&'a self, Inst { operands, .. }: &'a Inst) -> &'a [Value] {
        match unlikely(operands.count() > INLINE_OPERAND_COUNT) {
            true => &self.long_lists[operands.get_long_range()],
            false => &operands.inline[..operands.count()],
        }
    }

    #[inline]
    pub fn operands_mut(&mut self, id: I) -> &mut [Value] {
        let operands = &mut self.insts[id].operands;
        let (count, long_range) = (operands.count(), operands.get_long_range());
        operands.inline.get_mut(..count).unwrap_or_else(|| &mut self.long_lists[long_range])
    }

    /// The number of operands that have been added in lists too long to be inline.
    #[inline]
    pub fn long_operand_count(&self) -> usize {
        self.long_lists.len()
    }

    /// An upper bound on the number of operands of all instructions.
    pub fn max_operand_count(&self) -> usize {
        INLINE_OPERAND_COUNT * self.insts.len() + self.long_lists.len()
    }

    #[inline]
    pub fn next_id(&self) -> I {
        self.insts.next_id()
    }

    /// Removes `first` and every instruction after it.
    pub fn truncate(&mut self, first: I) {
        self.insts.truncate(first);
    }
}

impl InstructionArena {
    /// Returns the marker that ends the block in which `rest` starts, or else `rest.end`.
    ///
    /// The cost is linear in the distance, which suits skipping the block. For lookahead, use a
    /// [`ConstructTree`](crate::ConstructTree).
    pub fn find_block_end(&self, rest: InstRange) -> InstId {
        let mut depth = 0u32;
        let found = rest.ids().find(|&id| match self[id].op.as_marker() {
            Some(Marker::Header(_)) => {
                depth += 1;
                false
            }
            Some(Marker::End) if depth > 0 => {
                depth -= 1;
                false
            }
            Some(Marker::NextBlock(_) | Marker::End) => depth == 0,
            None => false,
        });
        found.unwrap_or(rest.end)
    }
}

impl<I> InstructionArena<I> {
    pub const EMPTY: Self = Self { insts: IndexVec::EMPTY, long_lists: Vec::new() };
}

impl<I> Default for InstructionArena<I> {
    #[inline]
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<I: Id> std::ops::Index<I> for InstructionArena<I> {
    type Output = Inst;

    #[inline]
    fn index(&self, id: I) -> &Inst {
        &self.insts[id]
    }
}

/// The instructions from `start` up to, and not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstRange {
    pub start: InstId,
    pub end: InstId,
}

impl InstRange {
    pub const EMPTY: Self = Self { start: InstId(0), end: InstId(0) };

    #[inline]
    pub fn ids(self) -> impl DoubleEndedIterator<Item = InstId> + ExactSizeIterator + Clone {
        (self.start.0..self.end.0).map(InstId)
    }

    #[inline]
    pub fn contains(self, id: InstId) -> bool {
        self.start <= id && id < self.end
    }

    /// The offset of `id` from `start`.
    #[inline]
    pub fn position(self, id: InstId) -> usize {
        (id.0 - self.start.0) as usize
    }
}

impl InstId {
    #[inline]
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}
