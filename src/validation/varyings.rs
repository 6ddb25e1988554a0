//! Views of an entry point's inputs and outputs.

use crate::reflection::{BuiltinValue, EntryPoint, Scalar, Slot, Type, Varying};
use std::fmt::{self, Display, Formatter};

/// A `@location` input or output. It displays as the subject of an error.
#[derive(Clone, Copy)]
pub(super) struct UserVarying<'a> {
    pub varying: &'a Varying,
    pub location: u32,
    pub ty: NumericType,
    entry_point: &'a EntryPoint,
    direction: &'static str,
}

/// A scalar or a vector type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct NumericType {
    pub scalar: Scalar,
    pub component_count: u32,
}

impl UserVarying<'_> {
    /// Returns the location after the variable's last. A 64-bit vector can need two of 16 bytes.
    pub fn compute_end_location(&self) -> u64 {
        let size = self.ty.scalar.size() * self.ty.component_count;
        u64::from(self.location) + u64::from(size.div_ceil(16))
    }
}

impl Display for UserVarying<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "the {} {} ", self.entry_point.stage, self.direction)?;
        if !self.varying.name.is_empty() {
            write!(f, "`{}` ", self.varying.name)?;
        }
        write!(f, "at `@location({})` of `{}`", self.location, self.entry_point.name)
    }
}

impl Display for NumericType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.component_count {
            1 => write!(f, "`{}`", self.scalar),
            count => write!(f, "`vec{count}<{}>`", self.scalar),
        }
    }
}

pub(super) fn list_user_inputs(entry_point: &EntryPoint) -> impl Iterator<Item = UserVarying<'_>> {
    list_user_varyings(entry_point, &entry_point.inputs, "input")
}

pub(super) fn list_user_outputs(entry_point: &EntryPoint) -> impl Iterator<Item = UserVarying<'_>> {
    list_user_varyings(entry_point, &entry_point.outputs, "output")
}

fn list_user_varyings<'a>(
    entry_point: &'a EntryPoint,
    varyings: &'a [Varying],
    direction: &'static str,
) -> impl Iterator<Item = UserVarying<'a>> {
    varyings.iter().filter_map(move |varying| {
        let Slot::Location { location, .. } = varying.slot else { return None };
        let ty = convert_type(&varying.ty)?;
        Some(UserVarying { varying, location, ty, entry_point, direction })
    })
}

fn convert_type(ty: &Type) -> Option<NumericType> {
    match *ty {
        Type::Scalar { scalar } => Some(NumericType { scalar, component_count: 1 }),
        Type::Vector { scalar, lanes } => Some(NumericType { scalar, component_count: lanes }),
        // A per-vertex input, which has the value of each vertex.
        Type::Array { ref element, .. } => convert_type(element),
        Type::Atomic { .. } | Type::Matrix { .. } | Type::Struct { .. } | Type::Buffer { .. } => {
            None
        }
    }
}

pub(super) fn list_builtins(varyings: &[Varying]) -> impl Iterator<Item = (BuiltinValue, &Type)> {
    varyings.iter().filter_map(|varying| match varying.slot {
        Slot::Builtin { value, .. } => Some((value, &varying.ty)),
        Slot::Location { .. } => None,
    })
}

pub(super) fn has_builtin(varyings: &[Varying], builtin: BuiltinValue) -> bool {
    list_builtins(varyings).any(|(value, _)| value == builtin)
}
