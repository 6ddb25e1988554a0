//! Overload signatures, and their formatting for diagnostics.

use super::pattern::{TYPE_VARIABLES, TypePattern};
use super::scalar_set::ScalarSet;
use crate::Dialect;
use std::fmt::{self, Display, Formatter};
use std::ops::RangeInclusive;

/// A family of overloads that differ only in their type variables.
#[derive(Debug)]
pub struct Overload {
    /// The domain of the type variable `S`.
    pub(super) scalar_domain: ScalarSet,
    pub dialect: Dialect,
    pub parameters: &'static [Parameter],
    pub(super) result: TypePattern,
    pub(super) result_spelling: &'static str,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: &'static str,
    /// The parameter type as written in the table.
    pub spelling: &'static str,
    pub(super) pattern: TypePattern,
    pub(super) constraint: ConstConstraint,
}

/// The kinds of parameter that require a const-expression in a fixed range.
// WGSL: Texture Built-in Functions, Subgroup Built-in Functions, Quad Operations
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ConstConstraint {
    None,
    /// An optional last parameter.
    TexelOffset,
    Component,
    SubgroupId,
    QuadId,
}

impl Parameter {
    pub fn is_pointer(&self) -> bool {
        matches!(self.pattern, TypePattern::Pointer(_))
    }

    /// The range of each component, if the argument must be a const-expression.
    #[inline]
    pub fn const_range(&self) -> Option<RangeInclusive<i64>> {
        match self.constraint {
            ConstConstraint::None => None,
            ConstConstraint::TexelOffset => Some(-8..=7),
            ConstConstraint::Component | ConstConstraint::QuadId => Some(0..=3),
            ConstConstraint::SubgroupId => Some(0..=127),
        }
    }
}

impl Overload {
    /// The valid argument counts.
    #[inline]
    pub fn arity(&self) -> RangeInclusive<usize> {
        let has_optional = self
            .parameters
            .last()
            .is_some_and(|last| last.constraint == ConstConstraint::TexelOffset);
        self.parameters.len() - usize::from(has_optional)..=self.parameters.len()
    }

    /// Describes the domain of each type variable that `text` refers to, directly or indirectly.
    pub fn describe_type_variables(&self, text: &str, dialect: Dialect) -> Vec<String> {
        let has_variable = |text: &str, variable: &str| {
            text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|token| token == variable)
        };
        let variables = TYPE_VARIABLES.iter().filter(|(variable, _)| has_variable(text, variable));
        let mut lines: Vec<_> =
            variables.map(|(name, domain)| format!("`{name}` is {domain}")).collect();
        if has_variable(text, "S") || lines.iter().any(|line| has_variable(line, "S")) {
            let concrete = self.scalar_domain.restrict_to(dialect).difference(ScalarSet::ABSTRACT);
            let mut names: Vec<_> = concrete.iter().map(|scalar| format!("`{scalar}`")).collect();
            let last = names.pop().unwrap_or_default();
            let conjunction = if names.is_empty() { "" } else { " or " };
            lines.push(format!("`S` is {}{conjunction}{last}", names.join(", ")));
        }
        lines
    }
}

/// Writes the parameter list and the result type, with `?` after an optional parameter's name.
impl Display for Overload {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("(")?;
        for (index, Parameter { name, spelling, constraint, .. }) in
            self.parameters.iter().enumerate()
        {
            let separator = if index == 0 { "" } else { ", " };
            let optional = if *constraint == ConstConstraint::TexelOffset { "?" } else { "" };
            write!(f, "{separator}{name}{optional}: {spelling}")?;
        }
        match self.result {
            TypePattern::Void => f.write_str(")"),
            _ => write!(f, ") -> {}", self.result_spelling),
        }
    }
}
