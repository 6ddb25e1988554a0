//! Definite assignment analysis, which finds the workgroup variables that need no zeroing.
//!
//! An abstract interpreter runs a [slice] of the entry point for all invocations of a workgroup at
//! once. It knows constants, overrides and the local invocation ids, and takes both sides of a branch
//! on anything else.
//!
//! A variable is *initialized* at a `workgroupBarrier` if the writes that each
//! invocation has made on every path cover it. Uniformity analysis guarantees that all invocations
//! execute that barrier together. The variable needs no zeroing if every read follows such a
//! barrier, or reads what its own invocation has written.
//!
//! Whatever the interpreter does not model, or cannot finish within its fuel, keeps the zeroing.

mod bits;
mod control_flow;
mod expressions;
mod invocations;
mod memory;
mod slice;
mod state;
mod values;
mod writes;

use crate::function::FunctionLowering;
use crate::overrides::Overrides;
use bits::{Bits, Tables};
use invocations::{InvocationSet, MAX_INVOCATIONS};
use slice::Slice;
use state::{Flow, State, VariableSet};
use values::{AbstractValue, Values};
use wgslc_ir::{
    BinaryOp, BuiltinValue, EntryPoint, GlobalId, IndexVec, InstId, Io, Module, Stage, StaticUse,
    TypeFlags, TypeId, Value,
};
use writes::Writes;

/// The interpreter may take this many steps, and a multiple of the reachable instructions.
const BASE_FUEL: usize = 60_000;
const FUEL_PER_INSTRUCTION: usize = 16;
/// Larger variables are not analyzed. Few devices allow them.
const MAX_VARIABLE_BYTES: u32 = 1 << 17;

/// What the entry points of a pipeline share, so that the analysis is linear in their number.
pub struct AssignmentAnalysis {
    slice: Slice,
    /// The latest result of each instruction of the slice. No function has two activations.
    results: IndexVec<InstId, AbstractValue>,
}

struct Interpreter<'a> {
    source: &'a Module,
    slice: &'a Slice,
    results: &'a mut IndexVec<InstId, AbstractValue>,
    /// Has the types and constants that overrides resolve to.
    lowered: &'a Module,
    overrides: &'a Overrides<'a>,
    /// Each candidate variable and its resolved type.
    candidates: &'a [(GlobalId, TypeId)],
    values: Values,
    writes: Writes,
    /// The candidates that no read has yet ruled out.
    remaining: VariableSet,
    flow: Flow,
    fuel: usize,
    /// The number of open constructs and calls.
    depth: u32,
}

/// Removes from `variables` each one whose initial value `entry` provably never reads.
pub fn remove_assigned_variables(
    lowering: &mut FunctionLowering,
    entry: &EntryPoint,
    uses: &StaticUse,
    workgroup_size: [Value; 3],
    variables: &mut Vec<GlobalId>,
) {
    let source = lowering.source;
    let [Some(x), Some(y), Some(z)] = workgroup_size.map(|extent| lowering.b.as_u32(extent)) else {
        return;
    };
    let invocation_count = (x * y * z) as usize;
    // The other stages read their variables after the body.
    if entry.stage != Stage::Compute
        || source.has_non_uniform_calls
        || invocation_count > MAX_INVOCATIONS
    {
        return;
    }
    let mut candidates: Vec<_> =
        variables.iter().filter_map(|&id| Some((id, get_analyzable_type(lowering, id)?))).collect();
    candidates.truncate(VariableSet::BITS as usize);
    if candidates.is_empty() {
        return;
    }
    let inst_count: usize = uses.functions().map(|id| source.functions[id].body.ids().len()).sum();
    let AssignmentAnalysis { slice, results } =
        &mut **lowering.assignment_analysis.get_or_insert_with(|| {
            let slice = Slice::new(source, lowering.entry_points);
            let results = IndexVec::from_elem(slice.code.insts.len(), AbstractValue::Unknown);
            Box::new(AssignmentAnalysis { slice, results })
        });
    let active = InvocationSet::from_count(invocation_count);
    let mut interpreter = Interpreter {
        source,
        slice,
        results,
        lowered: &lowering.b.module,
        overrides: &lowering.operands.overrides,
        candidates: &candidates,
        values: Values::new(invocation_count),
        writes: Writes::default(),
        remaining: VariableSet::MAX >> (VariableSet::BITS as usize - candidates.len()),
        flow: Some(Box::new(State { active, initialized: 0, writes: None, locals: Vec::new() })),
        fuel: BASE_FUEL + FUEL_PER_INSTRUCTION * inst_count,
        depth: 0,
    };
    let parameters: Vec<_> = source.parameters(entry.function).collect();
    interpreter.run_function(entry.function, &|this, index| {
        let ty = source.code[parameters[index]].ty;
        get_input(source, &mut this.values, ty, entry.parameter_io[index], [x, y, z])
    });
    let remaining = interpreter.remaining;
    variables.retain(|&id| {
        let index = candidates.iter().position(|candidate| candidate.0 == id);
        index.is_none_or(|index| remaining >> index & 1 == 0)
    });
}

/// The resolved type of the variable `id`, if writing all its leaves defines all that it can read.
fn get_analyzable_type(lowering: &mut FunctionLowering, id: GlobalId) -> Option<TypeId> {
    let source = lowering.source;
    let ty = lowering.operands.overrides.resolve_type(&mut lowering.b, source.globals[id].ty);
    let types = &lowering.b.module.types;
    let mut excluded = TypeFlags::BUFFER | TypeFlags::OVERRIDE_SIZED;
    // A matrix load can read padding.
    excluded.set(TypeFlags::PADDING, source.types.has_subgroup_matrix());
    (!types.flags(ty).intersects(excluded) && types.layout(ty).size <= MAX_VARIABLE_BYTES)
        .then_some(ty)
}

/// The value of an entry point's parameter or member, in a workgroup of `size`.
fn get_input(
    source: &Module,
    values: &mut Values,
    ty: TypeId,
    io: Option<Io>,
    size: [u32; 3],
) -> AbstractValue {
    match io {
        Some(Io::Builtin { value: BuiltinValue::LocalInvocationIndex, .. }) => {
            AbstractValue::Scalar(Tables::INDEX)
        }
        // WGSL: `local_invocation_index` is the row-major index of `local_invocation_id`.
        Some(Io::Builtin { value: BuiltinValue::LocalInvocationId, .. }) => {
            values.add_composite(3, |values, axis| {
                let (stride, extent) = (size[..axis].iter().product::<u32>(), size[axis]);
                let mut apply = |op, left, right| {
                    values.tables.apply_binary(op, left, Bits::Uniform(right), false)
                };
                let coordinate = match extent {
                    1 => Some(Bits::Uniform(0)),
                    _ if extent == size.iter().product() => Some(Tables::INDEX),
                    _ => apply(BinaryOp::Divide, Tables::INDEX, stride)
                        .and_then(|row| apply(BinaryOp::Remainder, row, extent)),
                };
                coordinate.map_or(AbstractValue::Unknown, AbstractValue::Scalar)
            })
        }
        Some(_) => AbstractValue::Unknown,
        None => {
            let members = source.types.members(ty);
            values.add_composite(members.len(), |values, index| {
                get_input(source, values, members[index].ty, members[index].io, size)
            })
        }
    }
}

impl Interpreter<'_> {
    /// Without fuel, no variable is proven, which ends the analysis.
    fn consume_fuel(&mut self, step_count: usize) {
        self.fuel =
            self.fuel.saturating_sub(step_count + std::mem::take(&mut self.writes.visit_count) / 8);
        if self.fuel == 0 {
            self.remaining = 0;
        }
    }

    /// Accounts for an operation on a value of each invocation.
    fn consume_varying_fuel(&mut self) {
        let tables = &self.values.tables;
        self.consume_fuel(if tables.is_full() { self.fuel } else { tables.invocation_count / 64 });
    }
}
