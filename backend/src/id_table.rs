//! The SPIR-V id of each IR value and type, in one allocation.

use spirv::Word;
use std::ops::{Index, IndexMut};
use wgslc_ir::hint::unlikely;
use wgslc_ir::{AddressSpace, GlobalId, Id, Module, TypeId, Value};

/// 0 is not a valid SPIR-V id, so it marks an entry that is not yet declared.
pub(crate) const UNASSIGNED_ID: Word = 0;

/// The words that the table has for each type that is not a pointer.
#[derive(Clone, Copy)]
enum TypeField {
    Id,
    /// The index of the row that has the id of the pointer to it in each address space. Most types
    /// have no pointer, and share the empty row at index 0.
    PointerRow,
    /// A bit for each [`TypeDecoration`].
    Decorations,
}

const TYPE_FIELD_COUNT: usize = TypeField::Decorations as usize + 1;
const ROW_LENGTH: usize = AddressSpace::ALL.len();

/// A kind of decoration that a type must get only once.
#[derive(Clone, Copy)]
pub(crate) enum TypeDecoration {
    ExplicitLayout,
    Block,
}

/// Indexed by anything that converts to a [`Value`].
pub(crate) struct IdTable {
    /// The empty pointer row, the types, the values, and then the other pointer rows.
    words: Vec<Word>,
    /// The index of the first instruction, constant, global and override-expression.
    value_starts: [usize; 4],
}

/// Globals take the first ids.
#[inline]
pub(crate) fn get_global_id(global: GlobalId) -> Word {
    1 + global.index() as Word
}

impl IdTable {
    #[inline]
    pub fn new(module: &Module) -> Self {
        /// Enough for most modules.
        const RESERVED_ROW_COUNT: usize = 16;
        let insts = ROW_LENGTH + module.types.type_count() * TYPE_FIELD_COUNT;
        let constants = insts + module.code.insts.len();
        let overrides = constants + module.constants.constant_count();
        let globals = overrides + module.override_exprs.insts.len();
        let row_count = RESERVED_ROW_COUNT + module.globals.len();
        let mut words = Vec::with_capacity(globals + module.globals.len() + row_count * ROW_LENGTH);
        words.resize(globals, UNASSIGNED_ID);
        words.extend(module.globals.ids().map(get_global_id));
        Self { words, value_starts: [insts, constants, globals, overrides] }
    }

    /// This needs no branch, as the kinds are numbered as in the encoding of `value`.
    #[inline(always)]
    fn locate_value(&self, value: Value) -> usize {
        let bits = value.to_bits() as usize;
        self.value_starts[bits & 3] + (bits >> 2)
    }

    #[inline(always)]
    fn locate_field(ty: TypeId, field: TypeField) -> usize {
        ROW_LENGTH + ty.index() * TYPE_FIELD_COUNT + field as usize
    }

    #[inline(always)]
    pub fn get_type(&self, ty: TypeId) -> Word {
        if unlikely(ty.is_pointer())
            && let Some((space, _)) = ty.space_and_access()
        {
            let row = self.words[Self::locate_field(ty.pointee(), TypeField::PointerRow)];
            return self.words[row as usize + space as usize];
        }
        self.words[Self::locate_field(ty, TypeField::Id)]
    }

    #[inline]
    pub fn set_type(&mut self, ty: TypeId, id: Word) {
        self.words[Self::locate_field(ty, TypeField::Id)] = id;
    }

    #[inline]
    pub fn set_pointer_type(&mut self, space: AddressSpace, store: TypeId, id: Word) {
        let field = Self::locate_field(store, TypeField::PointerRow);
        if self.words[field] == 0 {
            self.words[field] = self.words.len() as Word;
            self.words.extend_from_slice(&[UNASSIGNED_ID; ROW_LENGTH]);
        }
        let row = self.words[field] as usize;
        self.words[row + space as usize] = id;
    }

    /// Records that `ty` has `decoration`, and returns whether it is new.
    #[inline]
    pub fn insert_decoration(&mut self, ty: TypeId, decoration: TypeDecoration) -> bool {
        let bits = &mut self.words[Self::locate_field(ty, TypeField::Decorations)];
        let is_new = *bits & 1 << decoration as Word == 0;
        *bits |= 1 << decoration as Word;
        is_new
    }
}

impl<V: Into<Value>> Index<V> for IdTable {
    type Output = Word;

    #[inline(always)]
    fn index(&self, value: V) -> &Word {
        &self.words[self.locate_value(value.into())]
    }
}

impl<V: Into<Value>> IndexMut<V> for IdTable {
    #[inline(always)]
    fn index_mut(&mut self, value: V) -> &mut Word {
        let index = self.locate_value(value.into());
        &mut self.words[index]
    }
}
