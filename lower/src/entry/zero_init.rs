//! Zero-initialization of workgroup memory, distributed over the invocations by
//! `local_invocation_index`.
//!
//! WGSL: `var` Declarations

use super::workgroup::emit_invocation_count;
use crate::builder::Builder;
use crate::function::FunctionLowering;
use crate::memory::{Memory, PathId};
use std::cmp::Ordering;
use wgslc_ir::{
    AddressSpace, ArraySize, BinaryOp, Builtin, GlobalId, OverrideExprId, Stage, Type, TypeFlags,
    TypeId, Value,
};

/// A value that one store zeroes. It occurs once for each element of the arrays that enclose it.
struct Leaf {
    variable: PathId,
    /// The element count of the variable, if that is a specialization constant.
    unspecialized_count: Option<OverrideExprId>,
    /// From the variable, or from its element if it has an unspecialized count.
    steps: Vec<Step>,
    /// The product of the array counts in `steps`.
    instance_count: u32,
}

#[derive(Clone, Copy)]
enum Step {
    Member(u32),
    Array { count: u32 },
}

/// The variables among `globals` that start as zero, and that the driver does not zero.
pub fn list_zeroed_variables(lowering: &FunctionLowering, globals: &[GlobalId]) -> Vec<GlobalId> {
    let (source, options) = (lowering.source, lowering.options);
    if !options.safety.workgroup_zeroing || options.device.zero_workgroup_memory {
        return Vec::new();
    }
    // A task shader's payload is shared like workgroup memory, and is the mesh shader's input.
    let is_task = lowering.stage == Some(Stage::Task);
    let is_zeroed =
        |space| space == AddressSpace::Workgroup || is_task && space == AddressSpace::TaskPayload;
    globals.iter().copied().filter(|&id| is_zeroed(source.globals[id].space)).collect()
}

pub fn zero_workgroup_memory(
    lowering: &mut FunctionLowering,
    variables: &[GlobalId],
    workgroup_size: [Value; 3],
    load_invocation_index: impl FnOnce(&mut FunctionLowering) -> Value,
) {
    let mut leaves = Vec::new();
    for &id in variables {
        // The root of a word-backed variable is its array of words.
        let path = lowering.get_path(id.into());
        let variable = lowering.memory.get_root_path(path);
        let ty = lowering.memory.get_store_type(variable);
        let (ty, unspecialized_count) = match lowering.b.module.types.get(ty) {
            Type::Array { element, count: ArraySize::Override(count), .. } => {
                (element, Some(count))
            }
            _ => (ty, None),
        };
        let mut prefix =
            Leaf { variable, unspecialized_count, steps: Vec::new(), instance_count: 1 };
        collect_leaves(&mut lowering.b, ty, &mut prefix, &mut leaves);
    }
    if leaves.is_empty() {
        return;
    }
    let get_counts = |leaf: &Leaf| (leaf.unspecialized_count, leaf.instance_count);
    leaves.sort_by_key(get_counts);
    let invocation_count = emit_invocation_count(&mut lowering.b, workgroup_size);
    let invocation_index = load_invocation_index(lowering);
    let FunctionLowering { b, memory, .. } = lowering;
    for group in leaves.chunk_by(|left, right| get_counts(left) == get_counts(right)) {
        zero_leaf_group(b, memory, group, invocation_index, invocation_count);
    }
    memory.emit_barrier(b, Builtin::WorkgroupBarrier);
}

/// Appends the leaves of a `ty` that is at the path `prefix`.
fn collect_leaves(b: &mut Builder, ty: TypeId, prefix: &mut Leaf, leaves: &mut Vec<Leaf>) {
    if !b.require_capacity(leaves.len() * (prefix.steps.len() + 1)) {
        return;
    }
    let types = &b.module.types;
    match types.get(ty) {
        Type::Array { element, count: ArraySize::Fixed(count), .. } => {
            prefix.steps.push(Step::Array { count });
            prefix.instance_count *= count;
            collect_leaves(b, element, prefix, leaves);
            prefix.instance_count /= count;
            prefix.steps.pop();
        }
        Type::Struct(_) if types.flags(ty).intersects(TypeFlags::ARRAY | TypeFlags::ATOMIC) => {
            for member in 0..types.members(ty).len() as u32 {
                prefix.steps.push(Step::Member(member));
                collect_leaves(b, b.module.types.element_type(ty, member), prefix, leaves);
                prefix.steps.pop();
            }
        }
        _ => leaves.push(Leaf { steps: prefix.steps.clone(), ..*prefix }),
    }
}

/// Zeroes this invocation's instances of `leaves`, which have equal counts.
fn zero_leaf_group(
    b: &mut Builder,
    memory: &mut Memory,
    leaves: &[Leaf],
    invocation_index: Value,
    invocation_count: Value,
) {
    let mut instance_count = b.intern_u32(leaves[0].instance_count);
    if let Some(element_count) = leaves[0].unspecialized_count {
        instance_count = b.emit_binary(BinaryOp::Multiply, instance_count, element_count.into());
    }
    let counts = b.as_integer(instance_count).zip(b.as_integer(invocation_count));
    let ordering =
        counts.map_or(Ordering::Greater, |(instances, invocations)| instances.cmp(&invocations));
    let mut index = invocation_index;
    match ordering {
        Ordering::Greater => index = b.begin_counted_loop(invocation_index, instance_count),
        Ordering::Less => {
            let has_instance = b.emit_binary(BinaryOp::Less, invocation_index, instance_count);
            b.begin_if(has_instance);
        }
        Ordering::Equal => {}
    }
    for leaf in leaves {
        let path = access_instance(b, memory, leaf, index);
        emit_zero_store(b, memory, path);
    }
    match ordering {
        Ordering::Greater => b.end_counted_loop(index, invocation_count),
        Ordering::Less => b.end_construct(),
        Ordering::Equal => {}
    }
}

/// Delinearizes `index`, which is below the number of instances of `leaf`.
fn access_instance(b: &mut Builder, memory: &mut Memory, leaf: &Leaf, index: Value) -> PathId {
    let (mut path, mut stride) = (leaf.variable, leaf.instance_count);
    if leaf.unspecialized_count.is_some() {
        let element_index = b.emit_binary_imm(BinaryOp::Divide, index, stride);
        path = memory.access_unchecked(b, path, element_index);
    }
    for &step in &leaf.steps {
        let element_index = match step {
            Step::Member(member) => b.intern_u32(member),
            Step::Array { count: 1 } => b.intern_u32(0),
            Step::Array { count } => {
                let is_outermost =
                    stride == leaf.instance_count && leaf.unspecialized_count.is_none();
                stride /= count;
                let quotient = b.emit_binary_imm(BinaryOp::Divide, index, stride);
                if is_outermost {
                    quotient
                } else {
                    b.emit_binary_imm(BinaryOp::Remainder, quotient, count)
                }
            }
        };
        path = memory.access_unchecked(b, path, element_index);
    }
    path
}

fn emit_zero_store(b: &mut Builder, memory: &mut Memory, path: PathId) {
    let ty = memory.get_store_type(path);
    if let Type::Atomic(scalar) = b.module.types.get(ty) {
        let zero = b.intern_zero(TypeId::from_scalar(scalar));
        memory.lower_atomic(b, Builtin::AtomicStore, TypeId::VOID, path, &[zero]);
    } else {
        let zero = b.intern_zero(ty);
        memory.store_value(b, path, zero);
    }
}
