//! The input of the printer: the source text of a declaration, and what its names refer to.

use std::ops::Range;

use wgslc_ir::Span;

/// A module-scope declaration. The ranges of `edits` index `text`.
pub(super) struct Declaration<'s> {
    /// From its first attribute or leading comment to its last token.
    pub text: &'s str,
    /// The name that it should have, which is empty for a `const_assert`.
    pub name: &'s str,
    pub name_span: Span,
    pub priority: NamePriority,
    /// Sorted and disjoint.
    pub edits: Vec<(Range<usize>, Edit)>,
}

/// Of the declarations that have one name, the first in this order keeps it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NamePriority {
    /// The host selects it by name, so it cannot be renamed.
    Pipeline,
    Root,
    Imported,
    /// Reflection shows it by its path, so it does not get the plain name even if that is free.
    Qualified,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Edit {
    /// An inactive node, or syntax that WGSL does not have.
    Remove,
    /// A name or path of the declaration at this index.
    Global(usize),
    Predeclared,
    /// The declaration of a parameter or local, or a use of one.
    Local,
}

impl<'s> Declaration<'s> {
    pub fn iter_edits(&self) -> impl Iterator<Item = (&'s str, Edit)> {
        self.edits.iter().map(|(range, edit)| (&self.text[range.clone()], *edit))
    }
}
