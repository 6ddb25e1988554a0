//! The code that follows the body of a task or mesh shader (SPV_EXT_mesh_shader).
//!
//! It must run once, in uniform control flow, so the body is a function that the entry point calls.
//! A mesh shader writes its geometry to a workgroup variable, which the invocations copy together to
//! one output array for each member of a vertex or a primitive.

use super::outputs::convert_output;
use super::stage_variables::StageVariables;
use crate::TaskLimits;
use crate::builder::{Builder, get_bool};
use crate::function::FunctionLowering;
use crate::memory::{Memory, PathId};
use wgslc_ir::{
    BinaryOp, Builtin, BuiltinValue, EntryPoint, Intrinsic, Io, MeshOutput, MeshTopology, Module,
    Op, TypeId, Value,
};

/// Calls the source function of `entry`, whose parameters are loaded, and waits for the workgroup.
fn call_body(lowering: &mut FunctionLowering, entry: &EntryPoint) -> Value {
    let parameters = lowering.source.parameters(entry.function);
    let arguments = parameters.map(|parameter| lowering.get_value(parameter.into())).collect();
    let result = lowering.emit_call(entry.function, arguments);
    lowering.memory.emit_barrier(&mut lowering.b, Builtin::WorkgroupBarrier);
    result
}

/// Dispatches the mesh workgroups that the body returns: a size, or a structure that has one.
#[cold]
pub fn lower_task_body(
    lowering: &mut FunctionLowering,
    entry: &EntryPoint,
    payload: Option<Value>,
) {
    let result = call_body(lowering, entry);
    let FunctionLowering { options, b, .. } = lowering;
    let mut size = match find_member(&b.module, b.type_of(result), BuiltinValue::MeshTaskSize) {
        Some(member) => b.emit_extract(result, member),
        None => result,
    };
    if options.safety.task_dispatch {
        let (is_allowed, empty) =
            (emit_limit_test(b, size, options.task_limits), b.intern_zero(b.type_of(size)));
        size = b.emit_select(is_allowed, size, empty);
    }
    let operands: Vec<_> = (0..3).map(|axis| b.emit_extract(size, axis)).chain(payload).collect();
    b.emit_intrinsic(Intrinsic::EmitMeshTasks, TypeId::VOID, &operands);
    b.emit_terminator(Op::Return, &[]);
}

/// Whether a grid of `size` is within `limits`. It may be false for an empty grid.
// VUID-RuntimeSpirv-TaskEXT-07299 to -07302
fn emit_limit_test(b: &mut Builder, size: Value, limits: TaskLimits) -> Value {
    let fits_axis = b.emit_binary_imm(BinaryOp::LessEqual, size, limits.workgroups_per_dimension);
    let fits_all_axes = b.emit_all(fits_axis);
    // The product of the extents could overflow, so the limit is divided by each.
    let one = b.intern_splat(b.type_of(size), 1);
    let divisors = b.emit_builtin(Builtin::Max, &[size, one]);
    let quotient = (0..3).fold(b.intern_u32(limits.workgroup_count), |quotient, axis| {
        let divisor = b.emit_extract(divisors, axis);
        b.emit_binary(BinaryOp::Divide, quotient, divisor)
    });
    let fits_total = b.emit_binary_imm(BinaryOp::NotEqual, quotient, 0);
    b.emit_binary(BinaryOp::And, fits_all_axes, fits_total)
}

fn find_member(module: &Module, ty: TypeId, builtin: BuiltinValue) -> Option<u32> {
    let position = (module.types.members(ty).iter()).position(
        |member| matches!(member.io, Some(Io::Builtin { value, .. }) if value == builtin),
    );
    position.map(|position| position as u32)
}

#[derive(Clone, Copy)]
enum OutputRate {
    Vertex,
    /// With the greatest valid vertex index, if indices are clamped.
    Primitive {
        last_vertex: Option<Value>,
    },
}

/// Determines the elements that an invocation copies.
#[derive(Clone, Copy)]
pub struct WorkgroupPosition {
    pub invocation_index: Value,
    pub invocation_count: Value,
}

#[cold]
pub fn lower_mesh_body(
    lowering: &mut FunctionLowering,
    entry: &EntryPoint,
    position: WorkgroupPosition,
    variables: &mut StageVariables,
) {
    let Some(MeshOutput { variable: Some(id), topology, .. }) = entry.attributes.mesh else {
        unreachable!("a mesh shader has an output variable");
    };
    call_body(lowering, entry);
    let geometry = lowering.get_path(id.into());
    MeshCopy { variables, topology, position }.emit_outputs(lowering, geometry);
    lowering.b.emit_terminator(Op::Return, &[]);
}

struct MeshCopy<'a> {
    variables: &'a mut StageVariables,
    topology: MeshTopology,
    position: WorkgroupPosition,
}

impl MeshCopy<'_> {
    /// Outputs the geometry in the workgroup variable `geometry`.
    fn emit_outputs(&mut self, lowering: &mut FunctionLowering, geometry: PathId) {
        use BuiltinValue::{PrimitiveCount, Primitives, VertexCount, Vertices};
        let FunctionLowering { options, b, memory, .. } = lowering;
        // VUID-RuntimeSpirv-MeshEXT-07332, VUID-RuntimeSpirv-MeshEXT-07333
        let [(vertices, vertex_count), (primitives, mut primitive_count)] =
            [[Vertices, VertexCount], [Primitives, PrimitiveCount]].map(|builtins| {
                let [array, count] = builtins.map(|builtin| {
                    let member = find_member(&b.module, memory.get_store_type(geometry), builtin);
                    memory.access_constant(b, geometry, member.expect("the output has each member"))
                });
                let (count, capacity) =
                    (memory.load_value(b, count), get_capacity(b, memory.get_store_type(array)));
                (array, b.emit_min_imm(count, capacity))
            });
        let last_vertex = options.safety.mesh_indices.then(|| {
            // Without a vertex, no index is valid.
            let has_vertex = b.emit_binary_imm(BinaryOp::NotEqual, vertex_count, 0);
            primitive_count = b.emit_select(has_vertex, primitive_count, vertex_count);
            b.emit_binary_imm(BinaryOp::Subtract, vertex_count, 1)
        });
        b.emit_intrinsic(Intrinsic::SetMeshOutputs, TypeId::VOID, &[vertex_count, primitive_count]);
        self.copy_array(lowering, vertices, vertex_count, OutputRate::Vertex);
        self.copy_array(
            lowering,
            primitives,
            primitive_count,
            OutputRate::Primitive { last_vertex },
        );
    }

    /// Copies the first `count` elements of `array`.
    fn copy_array(
        &mut self,
        lowering: &mut FunctionLowering,
        array: PathId,
        count: Value,
        rate: OutputRate,
    ) {
        use BuiltinValue::{LineIndices, PointIndex, TriangleIndices};
        let FunctionLowering { source, options, b, memory, .. } = lowering;
        let capacity = get_capacity(b, memory.get_store_type(array));
        let index = b.begin_counted_loop(self.position.invocation_index, count);
        let element = memory.access_unchecked(b, array, index);
        let members = source.types.members(memory.get_store_type(element));
        let mut outputs = Vec::with_capacity(members.len() + 1);
        for (member_index, member) in (0..).zip(members) {
            let mut value = memory.load_element(b, element, member_index);
            let mut io = member.io.expect("each member is an output");
            match (&mut io, rate) {
                (Io::Location { per_primitive, .. }, _) => {
                    *per_primitive = matches!(rate, OutputRate::Primitive { .. });
                }
                (
                    Io::Builtin { value: PointIndex | LineIndices | TriangleIndices, .. },
                    OutputRate::Primitive { last_vertex: Some(last_vertex) },
                ) => {
                    let last_vertex = b.emit_splat(last_vertex, b.count_components(value));
                    value = b.emit_builtin(Builtin::Min, &[value, last_vertex]);
                }
                _ => {}
            }
            outputs.push((member.name, io, value));
        }
        // Vulkan: Points
        let is_point = matches!((self.topology, rate), (MeshTopology::Points, OutputRate::Vertex));
        if is_point && !options.omit_point_size {
            outputs.push((b.add_name("point_size"), Io::PointSize, b.intern_splat(TypeId::F32, 1)));
        }
        for (name, io, value) in outputs {
            let variable =
                self.variables.declare_output_array(b, name, b.type_of(value), io, capacity);
            let output = memory.add_root(b, variable.into(), b.module.globals[variable].ty);
            let output = memory.access_unchecked(b, output, index);
            let value = convert_output(b, value, io, memory.get_store_type(output), options.flip_y);
            match b.type_of(value) {
                TypeId::BOOL => store_bool_by_branch(b, memory, output, value),
                _ => memory.store_value(b, output, value),
            }
        }
        b.end_counted_loop(index, self.position.invocation_count);
    }
}

/// Mesa 26's lavapipe aborts on a store to `CullPrimitiveEXT` of anything but a constant.
fn store_bool_by_branch(b: &mut Builder, memory: &mut Memory, output: PathId, value: Value) {
    memory.emit_pointer(b, output);
    b.begin_if(value);
    memory.store_value(b, output, get_bool(true));
    b.begin_else();
    memory.store_value(b, output, get_bool(false));
    b.end_construct();
}

fn get_capacity(b: &Builder, array_ty: TypeId) -> u32 {
    b.module.types.element_count(array_ty).expect("an output array has a constant count")
}
