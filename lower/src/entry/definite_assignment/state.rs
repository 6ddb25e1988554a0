//! The dataflow state: what holds for each invocation on every path to a point.

use super::invocations::InvocationSet;
use super::values::{AbstractValue, Values};
use super::writes::{WriteList, Writes};
use wgslc_ir::Value;

/// A set of candidate variables, by index.
pub type VariableSet = u64;

/// The state of a point that some invocation may reach.
#[derive(Clone)]
pub struct State {
    /// The invocations that may reach the point. The other fields say nothing about the rest.
    pub active: InvocationSet,
    /// The variables that were completely written before a barrier.
    pub initialized: VariableSet,
    pub writes: WriteList,
    /// The function and private variables whose value is known.
    pub locals: Vec<(Value, AbstractValue)>,
}

/// `None` at an unreachable point.
pub type Flow = Option<Box<State>>;

impl State {
    pub fn get_local(&self, variable: Value) -> AbstractValue {
        let entry = self.locals.iter().find(|entry| entry.0 == variable);
        entry.map(|entry| entry.1).unwrap_or_default()
    }

    pub fn set_local(&mut self, variable: Value, value: AbstractValue) {
        match (self.locals.iter().position(|entry| entry.0 == variable), value.is_unknown()) {
            (Some(index), true) => _ = self.locals.swap_remove(index),
            (Some(index), false) => self.locals[index].1 = value,
            (None, true) => {}
            (None, false) => self.locals.push((variable, value)),
        }
    }

    /// Joins the paths of `other`.
    pub fn merge(&mut self, other: &Self, values: &mut Values, writes: &mut Writes) {
        let paths = [(self.writes, &self.active), (other.writes, &other.active)];
        self.writes = writes.merge(&values.tables, paths);
        let is_disjoint = self.active.intersection(&other.active).is_empty();
        self.locals.retain_mut(|(variable, value)| {
            let other_value = other.get_local(*variable);
            if !values.are_equal(*value, other_value) {
                *value = match is_disjoint {
                    true => values.map_components(*value, other_value, &|tables, here, there| {
                        Some(tables.blend(&self.active, here, there))
                    }),
                    false => AbstractValue::Unknown,
                };
            }
            !value.is_unknown()
        });
        self.initialized &= other.initialized;
        self.active = self.active.union(&other.active);
    }
}
