//! Symbols: interned identifiers, represented as dense indices.

use wgslc_ir::{Id, Span, define_id};

use super::predeclared::{PREDECLARED, PREDECLARED_COUNT, Predeclared};

define_id!(
    /// An interned identifier. Predeclared identifiers have fixed symbols and user-defined ones
    /// follow densely, so a vector of [`SymbolTable::symbol_count`] entries can replace a map.
    pub Symbol
);

impl Symbol {
    /// The empty name, for anonymous declarations and keywords.
    pub const NONE: Self = Self(0);

    /// The index of the first predeclared symbol.
    pub(crate) const FIRST_PREDECLARED: usize = 1;
    pub(crate) const FIRST_USER_DEFINED: usize = Self::FIRST_PREDECLARED + PREDECLARED_COUNT;

    /// The symbol's index among the user-defined ones.
    #[inline]
    pub(crate) fn as_user_defined(self) -> Option<usize> {
        self.index().checked_sub(Self::FIRST_USER_DEFINED)
    }

    /// The predeclared object that the symbol denotes unless a declaration shadows it.
    #[inline]
    pub fn as_predeclared(self) -> Option<Predeclared> {
        let row = PREDECLARED.get(self.index().wrapping_sub(Self::FIRST_PREDECLARED));
        row.map(|&(_, predeclared)| predeclared)
    }
}

/// The text of every symbol of one source.
#[derive(Debug, Default)]
pub struct SymbolTable<'s> {
    user_defined: Vec<&'s str>,
}

impl<'s> SymbolTable<'s> {
    /// `user_defined` has the texts in symbol order.
    pub(super) fn from_texts(user_defined: Vec<&'s str>) -> Self {
        Self { user_defined }
    }

    /// A table of `symbol_count` symbols, whose user-defined ones have no text yet.
    pub(crate) fn with_len(symbol_count: usize) -> Self {
        Self { user_defined: vec![""; symbol_count.saturating_sub(Symbol::FIRST_USER_DEFINED)] }
    }

    /// Sets the texts of consecutive user-defined symbols.
    pub(crate) fn set_texts(&mut self, first: Symbol, texts: impl IntoIterator<Item = &'s str>) {
        let slots = &mut self.user_defined[first.index() - Symbol::FIRST_USER_DEFINED..];
        slots.iter_mut().zip(texts).for_each(|(slot, text)| *slot = text);
    }

    /// The spans of the user-defined symbols, whose texts must be slices of `source`.
    pub(super) fn list_spans(&self, source: &str) -> Vec<Span> {
        let get_span = |text: &&str| {
            let start = (text.as_ptr().addr() - source.as_ptr().addr()) as u32;
            Span { start, end: start + text.len() as u32 }
        };
        self.user_defined.iter().map(get_span).collect()
    }

    /// Allocates the symbol for `text`, which must not be interned yet.
    #[inline]
    pub(super) fn add_symbol(&mut self, text: &'s str) -> Symbol {
        self.user_defined.push(text);
        Symbol::from_index(self.symbol_count() - 1)
    }

    /// The symbols whose text satisfies `predicate`, in ascending order.
    pub(crate) fn select_symbols(&self, predicate: impl Fn(&str) -> bool) -> Vec<Symbol> {
        let texts = PREDECLARED.iter().map(|row| row.0).chain(self.user_defined.iter().copied());
        let mut symbols = Vec::new();
        texts.enumerate().filter(|(_, text)| predicate(text)).for_each(|(index, _)| {
            symbols.push(Symbol::from_index(Symbol::FIRST_PREDECLARED + index));
        });
        symbols
    }

    /// One more than the highest index of a symbol.
    #[inline]
    pub fn symbol_count(&self) -> usize {
        Symbol::FIRST_USER_DEFINED + self.user_defined.len()
    }

    #[inline]
    pub fn get_text(&self, symbol: Symbol) -> &'s str {
        match symbol.index() {
            0 => "",
            index @ ..Symbol::FIRST_USER_DEFINED => {
                PREDECLARED[index - Symbol::FIRST_PREDECLARED].0
            }
            index => self.user_defined[index - Symbol::FIRST_USER_DEFINED],
        }
    }
}
