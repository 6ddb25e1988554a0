//! Range analysis across calls: a parameter gets the upper bound of its arguments.
//!
//! A callee is lowered after its caller, so the bounds are complete if it has only one. Should
//! another instance of that caller exceed them, it gets a second copy of the callee with no bounds.

use crate::builder::{Builder, UNBOUNDED};
use wgslc_ir::{FunctionId, Id, IndexVec, InstId, InstRange, Module, Scalar, Use, Value};

/// The upper bound of each component of an argument. Unused entries are [`UNBOUNDED`].
type ComponentBounds = [u32; 4];

struct CalleeBounds {
    parameters: Vec<ComponentBounds>,
    /// Whether the callee has been lowered, and so relies on the bounds.
    is_final: bool,
}

#[derive(Default)]
pub struct ParameterBounds {
    /// The number of callers of each source function, counted at the first bounded argument.
    caller_counts: Option<IndexVec<FunctionId, u32>>,
    /// By lowered function.
    callees: IndexVec<FunctionId, Option<CalleeBounds>>,
}

impl ParameterBounds {
    fn find_bounds(&mut self, callee: FunctionId) -> Option<&mut CalleeBounds> {
        self.callees.as_mut_slice().get_mut(callee.index())?.as_mut()
    }

    /// Records the first call of `callee`, which is an instance of `source_function`.
    pub fn record_first_call(
        &mut self,
        b: &mut Builder,
        source: &Module,
        source_function: FunctionId,
        callee: FunctionId,
        arguments: &[Value],
    ) {
        if arguments.iter().any(|&argument| is_bounded(b, argument))
            && self.caller_counts.get_or_insert_with(|| count_callers(source))[source_function] == 1
        {
            let parameters =
                arguments.iter().map(|&argument| compute_bounds(b, argument)).collect();
            *self.callees.get_or_grow(callee) = Some(CalleeBounds { parameters, is_final: false });
        }
    }

    /// Widens the bounds of `callee` to those of `arguments`. Returns false if that is too late.
    pub fn try_admit_call(
        &mut self,
        b: &mut Builder,
        callee: FunctionId,
        arguments: &[Value],
    ) -> bool {
        let Some(CalleeBounds { parameters, is_final }) = self.find_bounds(callee) else {
            return true;
        };
        for (bounds, &argument) in parameters.iter_mut().zip(arguments) {
            for (bound, required) in bounds.iter_mut().zip(compute_bounds(b, argument)) {
                if *is_final && required > *bound {
                    return false;
                }
                *bound = required.max(*bound);
            }
        }
        true
    }

    /// Applies the bounds of `callee` to its parameters, which are the instructions from `first` on.
    pub fn assume_bounds(&mut self, b: &mut Builder, callee: FunctionId, first: InstId) {
        let Some(CalleeBounds { parameters, is_final }) = self.find_bounds(callee) else {
            return;
        };
        *is_final = true;
        let ids = InstRange { start: first, end: b.next_id() }.ids();
        debug_assert_eq!(ids.len(), parameters.len());
        for (parameter, bounds) in ids.map(Value::from).zip(parameters) {
            if bounds[0] != UNBOUNDED {
                b.assume_component_bounds(
                    parameter,
                    &bounds[..b.count_components(parameter) as usize],
                );
            }
        }
    }
}

fn is_bounded(b: &Builder, value: Value) -> bool {
    b.type_of(value).scalar().is_some_and(Scalar::is_integer)
        && b.get_upper_bound(value) != UNBOUNDED
}

fn compute_bounds(b: &mut Builder, argument: Value) -> ComponentBounds {
    let mut bounds = [UNBOUNDED; 4];
    if is_bounded(b, argument) {
        let count = b.count_components(argument);
        for (index, bound) in (0..count).zip(&mut bounds) {
            let component = if count == 1 { argument } else { b.emit_extract(argument, index) };
            *bound = b.get_upper_bound(component).min(b.get_upper_bound(argument));
        }
    }
    bounds
}

fn count_callers(source: &Module) -> IndexVec<FunctionId, u32> {
    let mut counts = IndexVec::from_elem(source.functions.len(), 0);
    let mut last_callers = IndexVec::from_elem(source.functions.len(), None);
    for (caller, function) in source.functions.iter() {
        for &used in &source.uses[function.uses] {
            if let Use::Function(callee) = used {
                counts[callee] += u32::from(last_callers[callee].replace(caller) != Some(caller));
            }
        }
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;
    use wgslc_ir::{Span, TypeId};

    #[test]
    fn bounds_widen_only_until_the_callee_is_lowered() {
        let b = &mut Builder::new(&Module::default());
        let name = b.add_name("callee");
        let callee = b.declare_function(name, Span::NONE, TypeId::VOID);
        let [three, four, five] = [3, 4, 5].map(|value| b.intern_u32(value));
        let mut bounds = ParameterBounds::default();
        let parameters = vec![compute_bounds(b, three)];
        *bounds.callees.get_or_grow(callee) = Some(CalleeBounds { parameters, is_final: false });
        assert!(bounds.try_admit_call(b, callee, &[four]));

        let first = b.next_id();
        let parameter = b.emit_parameter(name, TypeId::U32);
        bounds.assume_bounds(b, callee, first);
        assert_eq!(b.get_upper_bound(parameter), 4);
        assert!(bounds.try_admit_call(b, callee, &[four]));
        assert!(!bounds.try_admit_call(b, callee, &[five]));
    }
}
