//! Rejects each part of a naga module that cannot be converted, by name.
//!
//! Patterns list every field and variant, so that an addition to naga's IR fails to compile until
//! it is classified. A field bound to `_` is written faithfully, is corrected by another module of
//! this directory, or is rejected by naga's writer with its own message.

use super::{create_error, naga};
use crate::{Error, Extension};
use naga::{
    AddressSpace, Binding, BuiltIn, Constant, EntryPoint, Expression, Function, FunctionArgument,
    FunctionResult, GlobalVariable, ImageClass, ImageDimension, Interpolation, Literal,
    LocalVariable, Override, ResourceBinding, Scalar, ScalarKind, ShaderStage, Statement,
    StructMember, SwitchCase, Type, TypeInner,
};
use std::fmt::Display;

type Result<T = ()> = std::result::Result<T, Error>;

/// Returns the required extensions for which naga's writer can omit the `enable` directive.
pub(super) fn check_module(module: &naga::Module) -> Result<Vec<Extension>> {
    let naga::Module {
        types,
        constants,
        overrides,
        global_variables,
        global_expressions,
        functions,
        entry_points,
        // An index into `types`.
        special_types: _,
        // The rules that filters control are all turned off.
        diagnostic_filters: _,
        diagnostic_filter_leaf: _,
        doc_comments: _,
    } = module;
    let mut audit = Audit::default();
    entry_points.iter().try_for_each(|entry_point| audit.check_entry_point(entry_point))?;
    global_variables.iter().try_for_each(|(_, variable)| audit.check_variable(variable, types))?;
    types.iter().try_for_each(|(_, ty)| audit.check_type(ty))?;
    functions.iter().try_for_each(|(_, function)| audit.check_function(function))?;
    for (_, Constant { name: _, ty: _, init: _ }) in constants.iter() {}
    for (_, Override { name: _, id: _, ty: _, init: _ }) in overrides.iter() {}
    for (_, expression) in global_expressions.iter() {
        use Expression::{Compose, Constant, Literal, Override, Splat, ZeroValue};
        audit.check_expression(expression)?;
        // The writer panics at any other expression at module scope.
        let (Literal(_) | Constant(_) | ZeroValue(_) | Compose { .. } | Splat { .. } | Override(_)) =
            expression
        else {
            return reject_unresolved("an initializer or a size that is computed from overrides");
        };
    }
    Ok(audit.extensions)
}

fn reject<T>(feature: impl Display) -> Result<T> {
    Err(create_error(format!(
        "the naga module uses {feature}, which naga's WGSL writer cannot express"
    )))
}

fn reject_unresolved<T>(feature: &str) -> Result<T> {
    Err(create_error(format!(
        "naga's WGSL writer cannot write {feature}; run its `process_overrides` first"
    )))
}

fn check_image(dimension: ImageDimension, is_arrayed: bool, class: ImageClass) -> Result {
    match class {
        _ if is_arrayed && dimension == ImageDimension::D1 => reject("a 1D array texture"),
        ImageClass::Sampled { kind: _, multi } | ImageClass::Depth { multi }
            if multi && is_arrayed =>
        {
            reject("a multisampled array texture")
        }
        ImageClass::Sampled { .. }
        | ImageClass::Depth { .. }
        | ImageClass::Storage { .. }
        | ImageClass::External => Ok(()),
    }
}

#[derive(Default)]
struct Audit {
    extensions: Vec<Extension>,
}

impl Audit {
    fn require_extension(&mut self, extension: Extension) -> Result {
        if !self.extensions.contains(&extension) {
            self.extensions.push(extension);
        }
        Ok(())
    }

    fn check_variable(
        &mut self,
        variable: &GlobalVariable,
        types: &naga::UniqueArena<Type>,
    ) -> Result {
        let GlobalVariable { name: _, space, binding, ty, init: _, memory_decorations: _ } =
            variable;
        let get_inner = |ty| types.get_handle(ty).ok().map(|ty| &ty.inner);
        let element = match get_inner(*ty) {
            Some(&TypeInner::BindingArray { base, .. }) => get_inner(base),
            inner => inner,
        };
        if let Some(&TypeInner::Image { dim, arrayed, class }) = element {
            check_image(dim, arrayed, class)?;
        }
        let (None | Some(ResourceBinding { group: _, binding: _ })) = binding;
        match space {
            AddressSpace::Function
            | AddressSpace::Private
            | AddressSpace::WorkGroup
            | AddressSpace::Uniform
            | AddressSpace::Storage { access: _ }
            | AddressSpace::Handle
            | AddressSpace::Immediate
            | AddressSpace::TaskPayload => Ok(()),
            AddressSpace::RayPayload | AddressSpace::IncomingRayPayload => {
                self.require_extension(Extension::WgpuRayTracingPipeline)
            }
        }
    }

    fn check_entry_point(&mut self, entry_point: &EntryPoint) -> Result {
        use ShaderStage::*;
        let EntryPoint {
            name: _,
            stage,
            early_depth_test: _,
            workgroup_size: _,
            workgroup_size_overrides,
            function,
            mesh_info: _,
            task_payload: _,
            incoming_ray_payload: _,
        } = entry_point;
        match stage {
            Vertex | Fragment | Compute | Task | Mesh => {}
            RayGeneration | AnyHit | ClosestHit | Miss => {
                self.require_extension(Extension::WgpuRayTracingPipeline)?;
            }
        }
        if workgroup_size_overrides.is_some() {
            return reject_unresolved("a workgroup size that depends on overrides");
        }
        self.check_function(function)
    }

    fn check_function(&mut self, function: &Function) -> Result {
        let Function {
            name: _,
            arguments,
            result,
            local_variables,
            expressions,
            named_expressions: _,
            body,
            diagnostic_filter_leaf: _,
        } = function;
        for FunctionArgument { name: _, ty: _, binding } in arguments {
            self.check_binding(binding.as_ref())?;
        }
        if let Some(FunctionResult { ty: _, binding }) = result {
            self.check_binding(binding.as_ref())?;
        }
        for (_, LocalVariable { name: _, ty: _, init: _ }) in local_variables.iter() {}
        expressions.iter().try_for_each(|(_, expression)| self.check_expression(expression))?;
        self.check_block(body)
    }

    fn check_binding(&mut self, binding: Option<&Binding>) -> Result {
        match binding {
            None => Ok(()),
            Some(&Binding::BuiltIn(builtin)) => self.check_builtin(builtin),
            Some(&Binding::Location {
                location: _,
                interpolation,
                sampling: _,
                blend_src: _,
                per_primitive,
            }) => {
                if per_primitive {
                    self.require_extension(Extension::WgpuMeshShader)?;
                }
                match interpolation {
                    Some(Interpolation::PerVertex) => {
                        self.require_extension(Extension::WgpuPerVertex)
                    }
                    Some(
                        Interpolation::Perspective | Interpolation::Linear | Interpolation::Flat,
                    )
                    | None => Ok(()),
                }
            }
        }
    }

    fn check_builtin(&mut self, builtin: BuiltIn) -> Result {
        use BuiltIn::*;
        let extension = match_by_version!(builtin, {
            Position { invariant: _ } | ClipDistances | InstanceIndex | VertexIndex | FragDepth
            | FrontFacing | PrimitiveIndex | SampleIndex | SampleMask | GlobalInvocationId
            | LocalInvocationId | LocalInvocationIndex | WorkGroupId | NumWorkGroups | ViewIndex
            | DrawIndex | Barycentric { perspective: _ } => return Ok(()),
            NumSubgroups | SubgroupId | SubgroupSize | SubgroupInvocationId => Extension::Subgroups,
            MeshTaskSize | CullPrimitive | PointIndex | LineIndices | TriangleIndices | VertexCount
            | Vertices | PrimitiveCount | Primitives => Extension::WgpuMeshShader,
            RayInvocationId | NumRayInvocations | InstanceCustomData | GeometryIndex
            | WorldRayOrigin | WorldRayDirection | ObjectRayOrigin | ObjectRayDirection | RayTmin
            | RayTCurrentMax | ObjectToWorld | WorldToObject | HitKind => {
                Extension::WgpuRayTracingPipeline
            }
            BaseInstance | BaseVertex | CullDistance | PointSize | PointCoord | WorkGroupSize => {
                return reject(format_args!("the built-in value `{builtin:?}`"));
            }
        } since_31 {
            HitBarycentrics => Extension::WgpuRayTracingPipeline,
        });
        self.require_extension(extension)
    }

    fn check_scalar(&mut self, Scalar { kind, width }: Scalar) -> Result {
        use ScalarKind::{AbstractFloat, AbstractInt, Bool, Float, Sint, Uint};
        match (kind, width) {
            (Float, 2) => self.require_extension(Extension::F16),
            (Float, 8) => self.require_extension(Extension::WgpuF64),
            (Sint | Uint, 2) => self.require_extension(Extension::WgpuInt16),
            // naga's validator rejects a width that has no type.
            (Float | Sint | Uint | Bool | AbstractInt | AbstractFloat, _) => Ok(()),
        }
    }

    fn check_type(&mut self, Type { name: _, inner }: &Type) -> Result {
        match_by_version!(*inner, {
            TypeInner::Scalar(scalar)
            | TypeInner::Atomic(scalar)
            | TypeInner::Vector { size: _, scalar }
            | TypeInner::Matrix { columns: _, rows: _, scalar }
            | TypeInner::ValuePointer { size: _, scalar, space: _ } => self.check_scalar(scalar),
            TypeInner::Pointer { base: _, space: _ }
            | TypeInner::Array { base: _, size: _, stride: _ }
            | TypeInner::BindingArray { base: _, size: _ }
            | TypeInner::Sampler { comparison: _ } => Ok(()),
            TypeInner::Struct { ref members, span: _ } => members.iter().try_for_each(
                |StructMember { name: _, ty: _, binding, offset: _ }| {
                    self.check_binding(binding.as_ref())
                },
            ),
            // Checked where a variable has it, since the GLSL front end adds unused image types.
            TypeInner::Image { .. } => Ok(()),
            TypeInner::AccelerationStructure { vertex_return } => {
                self.check_acceleration_structure(vertex_return)
            }
            TypeInner::CooperativeMatrix { columns: _, rows: _, scalar, role: _ } => {
                self.check_scalar(scalar)
            }
            TypeInner::RayQuery { .. } => reject("a ray query"),
        } since_31 {
            TypeInner::HitObject => self.require_extension(Extension::WgpuRayTracingPipeline),
        })
    }

    /// Either of two extensions declares the type. Entry points and variables are checked first.
    fn check_acceleration_structure(&mut self, vertex_return: bool) -> Result {
        if vertex_return {
            self.require_extension(Extension::WgpuRayQueryVertexReturn)?;
        }
        match self.extensions.contains(&Extension::WgpuRayTracingPipeline) {
            true => Ok(()),
            false => self.require_extension(Extension::WgpuRayQuery),
        }
    }

    fn check_expression(&mut self, expression: &Expression) -> Result {
        use Expression as E;
        match_by_version!(*expression, {
            E::Literal(
                literal @ (Literal::F64(_)
                | Literal::F32(_)
                | Literal::F16(_)
                | Literal::U16(_)
                | Literal::I16(_)
                | Literal::U32(_)
                | Literal::I32(_)
                | Literal::U64(_)
                | Literal::I64(_)
                | Literal::Bool(_)
                | Literal::AbstractInt(_)
                | Literal::AbstractFloat(_)),
            ) => self.check_scalar(literal.scalar()),
            E::Constant(_)
            | E::Override(_)
            | E::ZeroValue(_)
            | E::Compose { ty: _, components: _ }
            | E::Access { base: _, index: _ }
            | E::AccessIndex { base: _, index: _ }
            | E::Splat { size: _, value: _ }
            | E::Swizzle { size: _, vector: _, pattern: _ }
            | E::FunctionArgument(_)
            | E::GlobalVariable(_)
            | E::LocalVariable(_)
            | E::Load { pointer: _ }
            // The writer ignores `level` and `clamp_to_edge` of a gather, but naga's validator
            // allows only their defaults there.
            | E::ImageSample {
                image: _,
                sampler: _,
                gather: _,
                coordinate: _,
                array_index: _,
                offset: _,
                level: _,
                depth_ref: _,
                clamp_to_edge: _,
            }
            | E::ImageLoad { image: _, coordinate: _, array_index: _, sample: _, level: _ }
            | E::ImageQuery { image: _, query: _ }
            | E::Unary { op: _, expr: _ }
            | E::Binary { op: _, left: _, right: _ }
            | E::Select { condition: _, accept: _, reject: _ }
            | E::Derivative { axis: _, ctrl: _, expr: _ }
            | E::Relational { fun: _, argument: _ }
            | E::Math { fun: _, arg: _, arg1: _, arg2: _, arg3: _ }
            | E::CallResult(_)
            | E::AtomicResult { ty: _, comparison: _ }
            | E::WorkGroupUniformLoadResult { ty: _ }
            | E::ArrayLength(_)
            | E::SubgroupBallotResult
            | E::SubgroupOperationResult { ty: _ } => Ok(()),
            E::RayQueryVertexPositions { .. }
            | E::RayQueryProceedResult
            | E::RayQueryGetIntersection { .. } => reject("a ray query"),
            // The type of a loaded matrix need not be among the module's types.
            E::CooperativeLoad { columns: _, rows: _, role: _, data: _ }
            | E::CooperativeMultiplyAdd { a: _, b: _, c: _ } => {
                self.require_extension(Extension::WgpuCooperativeMatrix)
            }
        } since_31 {
            E::As { expr: _, target } => self.check_scalar(target),
            E::Bitcast { expr: _, ty: _ } | E::HitObjectQuery { hit_object: _, query: _ } => Ok(()),
        } before_31 {
            E::As { expr: _, kind, convert } => {
                convert.map_or(Ok(()), |width| self.check_scalar(Scalar { kind, width }))
            }
        })
    }

    fn check_block(&mut self, block: &naga::Block) -> Result {
        block.iter().try_for_each(|statement| self.check_statement(statement))
    }

    fn check_statement(&mut self, statement: &Statement) -> Result {
        use Statement as S;
        match_by_version!(statement, {
            S::Block(block) => self.check_block(block),
            S::If { condition: _, accept: first, reject: second }
            | S::Loop { body: first, continuing: second, break_if: _ } => {
                self.check_block(first).and_then(|()| self.check_block(second))
            }
            S::Switch { selector: _, cases } => {
                cases.iter().try_for_each(|SwitchCase { value: _, body, fall_through: _ }| {
                    self.check_block(body)
                })
            }
            S::Emit(_)
            | S::ControlBarrier(_)
            | S::MemoryBarrier(_)
            | S::Break
            | S::Continue
            | S::Return { value: _ }
            | S::Kill
            | S::Store { pointer: _, value: _ }
            | S::ImageStore { image: _, coordinate: _, array_index: _, value: _ }
            | S::ImageAtomic { image: _, coordinate: _, array_index: _, fun: _, value: _ }
            | S::Atomic { pointer: _, fun: _, value: _, result: _ }
            | S::CooperativeStore { target: _, data: _ }
            | S::WorkGroupUniformLoad { pointer: _, result: _ }
            | S::Call { function: _, arguments: _, result: _ } => Ok(()),
            S::SubgroupBallot { result: _, predicate: _ }
            | S::SubgroupGather { mode: _, argument: _, result: _ }
            | S::SubgroupCollectiveOperation { op: _, collective_op: _, argument: _, result: _ } => {
                self.require_extension(Extension::Subgroups)
            }
            S::RayPipelineFunction(_) => self.require_extension(Extension::WgpuRayTracingPipeline),
            S::RayQuery { .. } => reject("a ray query"),
        } since_31 {
            S::SubgroupBallotFindBit { order: _, argument: _, result: _ } => {
                self.require_extension(Extension::Subgroups)
            }
            S::HitObject { hit_object: _, fun: _ } => Ok(()),
            S::DebugPrintf { format, arguments: _ } => match format.contains(['"', '\n', '\r']) {
                true => reject("a quote or a line break in the format of `debugPrintf`"),
                false => Ok(()),
            },
        })
    }
}
