//! The memory locations that the analysis follows, and the loads and stores that access them.

use super::LoweredLoop;
use crate::builder::Builder;
use wgslc_ir::{AddressSpace, InstId, Op, Scalar, Value};

/// The number of operators between a comparison and the load of its variable.
const MAX_SEARCH_DEPTH: u32 = 4;
/// The number of stores to other elements of a variable that a search passes.
const MAX_SKIPPED_STORES: usize = 4;

/// A scalar variable, or a scalar element of a variable, that only this invocation can access.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Location {
    pub variable: Value,
    pub index: Option<u32>,
    pub scalar: Scalar,
}

/// The variable that `pointer` points into, and its indices there.
fn split_pointer(b: &Builder, pointer: Value) -> (Value, &[Value]) {
    match b.get_definition(pointer) {
        Some((Op::AccessChain, operands)) => (operands[0], &operands[1..]),
        _ => (pointer, &[]),
    }
}

pub fn is_invocation_local(b: &Builder, pointer: Value) -> bool {
    let space_and_access = b.type_of(pointer).space_and_access();
    matches!(space_and_access, Some((AddressSpace::Function | AddressSpace::Private, _)))
}

/// The load that the scalar `value` is, or is an element of, and the location that it reads.
pub fn match_load(b: &Builder, value: Value) -> Option<(InstId, Location)> {
    let (load, extracted) = match b.get_definition(value)? {
        (Op::Extract(index), &[composite]) => (composite, Some(index)),
        _ => (value, None),
    };
    let (Op::Load, &[pointer]) = b.get_definition(load)? else { return None };
    let (variable, index) = match (split_pointer(b, pointer), extracted) {
        ((variable, []), index) => (variable, index),
        ((variable, &[index]), None) => (variable, Some(b.as_u32(index)?)),
        _ => return None,
    };
    let location = Location { variable, index, scalar: b.scalar_of(value) };
    load.as_inst().zip(is_invocation_local(b, variable).then_some(location))
}

impl LoweredLoop {
    /// A location that outlives an iteration, and from which the scalar `value` is computed.
    pub(super) fn find_location(&self, b: &Builder, value: Value) -> Option<Location> {
        self.search_location(b, value, MAX_SEARCH_DEPTH)
    }

    fn search_location(&self, b: &Builder, value: Value, depth: u32) -> Option<Location> {
        value.as_inst().filter(|&id| id > self.header && b.type_of(value).is_scalar())?;
        match b.get_definition(value)? {
            (Op::Binary(_) | Op::Bitcast, operands) if depth > 0 => {
                operands.iter().find_map(|&operand| self.search_location(b, operand, depth - 1))
            }
            _ => match_load(b, value)
                .map(|(_, location)| location)
                .filter(|location| location.variable.as_inst() < Some(self.header)),
        }
    }
}

pub enum StoredValue {
    Unchanged,
    Value(Value),
    Unknown,
}

/// What `write`, which may write to the variable of `location`, leaves in `location`.
pub fn get_stored_value(b: &mut Builder, write: InstId, location: Location) -> StoredValue {
    let Some((Op::Store, &[pointer, value])) = b.get_definition(write.into()) else {
        return StoredValue::Unknown;
    };
    let stored_index = split_pointer(b, pointer).1.first().map(|&index| b.as_u32(index));
    match (stored_index, location.index) {
        (None, Some(index)) => StoredValue::Value(b.emit_extract(value, index)),
        (None, None) => StoredValue::Value(value),
        (Some(stored), index) if stored == index => StoredValue::Value(value),
        (Some(Some(_)), _) => StoredValue::Unchanged,
        (Some(None), _) => StoredValue::Unknown,
    }
}

/// The content of `location` at `position`, if a store in the preceding straight-line code shows it.
pub fn find_content(b: &mut Builder, location: Location, mut position: InstId) -> Option<Value> {
    for _ in 0..MAX_SKIPPED_STORES {
        position = b.find_preceding_write(location.variable, position)?;
        match get_stored_value(b, position, location) {
            StoredValue::Value(value) => return Some(value),
            StoredValue::Unknown => break,
            StoredValue::Unchanged => {}
        }
    }
    None
}
