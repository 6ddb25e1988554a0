//! Capability analysis: one scan of a checked module finds what each declaration requires.

use super::{Capabilities, Capability};
use crate::{
    Access, AddressSpace, ArraySize, Builtin, BuiltinCategory, BuiltinValue, EntryPoint,
    FunctionFlags, FunctionId, Global, GlobalId, IndexVec, InstId, Interpolation, Io,
    MemoryAttributes, MeshTopology, Module, Op, Scalar, Span, Stage, StaticUse, TexelFormat,
    Texture, TextureClass, Type, TypeFlags, TypeId,
};

/// The capabilities that a checked module and each of its entry points require.
#[derive(Clone, Debug)]
pub struct CapabilityAnalysis {
    entry_points: Vec<Capabilities>,
    module: Capabilities,
    /// A use of each member of `module`.
    first_uses: Vec<(Capability, Span)>,
}

impl CapabilityAnalysis {
    pub fn new(module: &Module) -> Self {
        let has_ray_pipeline = module.entry_points.iter().any(|entry| entry.stage.is_ray_tracing());
        let mut scanner = Scanner {
            module,
            has_ray_pipeline,
            current: Capabilities::NONE,
            span: Span::NONE,
            result: Self {
                entry_points: Vec::new(),
                module: Capabilities::NONE,
                first_uses: Vec::new(),
            },
        };
        let globals = module.globals.iter().map(|(_, global)| scanner.scan_global(global));
        let globals: IndexVec<GlobalId, _> = globals.collect::<Vec<_>>().into();
        let functions = module.functions.ids().map(|id| scanner.scan_function(id));
        let functions: IndexVec<FunctionId, _> = functions.collect::<Vec<_>>().into();
        let mut uses = StaticUse::default();
        for entry_point in &module.entry_points {
            uses.collect(module, entry_point.function);
            let own = scanner.scan_entry_point(entry_point, &uses);
            let used = uses
                .globals()
                .map(|id| globals[id])
                .chain(uses.functions().map(|id| functions[id]));
            scanner.result.entry_points.push(used.fold(own, Capabilities::union));
        }
        scanner.result
    }

    /// What any declaration requires, even one that no entry point uses.
    pub fn module_capabilities(&self) -> Capabilities {
        self.module
    }

    /// What the entry point at `index` requires, with the declarations that it statically uses.
    pub fn entry_point_capabilities(&self, index: usize) -> Capabilities {
        self.entry_points[index]
    }
}

impl Module {
    /// Checked only: each required capability that is not in `supported`, with a use of it.
    pub fn find_unsupported_capabilities(
        &self,
        mut supported: Capabilities,
    ) -> Vec<(Capability, Span)> {
        if supported.has(Capability::Int64AtomicAllOps) {
            supported = supported.with(Capability::Int64AtomicMinMax);
        }
        let mut uses = CapabilityAnalysis::new(self).first_uses;
        uses.retain(|&(capability, _)| !supported.has(capability));
        uses
    }
}

const TYPE_FLAG_CAPABILITIES: [(TypeFlags, Capability); 6] = [
    (TypeFlags::F64, Capability::Float64),
    (TypeFlags::INT64, Capability::Int64),
    (TypeFlags::INT16, Capability::Int16),
    (TypeFlags::ATOMIC_INT64, Capability::Int64AtomicMinMax),
    (TypeFlags::ATOMIC_F32, Capability::Float32Atomic),
    (TypeFlags::SUBGROUP_MATRIX, Capability::SubgroupMatrix),
];

struct Scanner<'a> {
    module: &'a Module,
    has_ray_pipeline: bool,
    /// The requirements of the declaration that is being scanned.
    current: Capabilities,
    /// The span of the item that is being scanned.
    span: Span,
    result: CapabilityAnalysis,
}

impl Scanner<'_> {
    fn require(&mut self, capability: Capability) {
        self.current = self.current.with(capability);
        if !self.result.module.has(capability) {
            self.result.module = self.result.module.with(capability);
            self.result.first_uses.push((capability, self.span));
        }
    }

    fn require_if(&mut self, condition: bool, capability: Capability) {
        if condition {
            self.require(capability);
        }
    }

    #[inline]
    fn scan_type(&mut self, ty: TypeId) {
        const RELEVANT: TypeFlags = TypeFlags::WIDTH_64
            .union(TypeFlags::INT16)
            .union(TypeFlags::ATOMIC_F32)
            .union(TypeFlags::SUBGROUP_MATRIX)
            .union(TypeFlags::NON_PLAIN);
        let flags = self.module.types.flags(ty);
        if flags.intersects(RELEVANT) && ty != TypeId::VOID {
            self.require_type_capabilities(ty, flags);
        }
    }

    fn require_type_capabilities(&mut self, ty: TypeId, flags: TypeFlags) {
        let types = &self.module.types;
        for (flag, capability) in TYPE_FLAG_CAPABILITIES {
            self.require_if(flags.contains(flag), capability);
        }
        if !flags.contains(TypeFlags::NON_PLAIN) {
            return;
        }
        match types.get(types.strip_binding_array(ty)) {
            Type::Texture(Texture { class: TextureClass::Storage(format, access), .. }) => {
                match format {
                    TexelFormat::R64Uint => self.require(Capability::TextureInt64Atomic),
                    _ => self.require_if(access == Access::Atomic, Capability::TextureAtomic),
                }
            }
            Type::AccelerationStructure { vertex_return } => {
                self.require_if(!self.has_ray_pipeline, Capability::RayQuery);
                self.require_if(vertex_return, Capability::RayHitVertexPosition);
            }
            Type::RayQuery { vertex_return } => {
                self.require(Capability::RayQuery);
                self.require_if(vertex_return, Capability::RayHitVertexPosition);
            }
            Type::HitObject => self.require(Capability::RayTracingInvocationReorder),
            Type::Void
            | Type::Invalid
            | Type::Scalar(_)
            | Type::Vector { .. }
            | Type::Matrix { .. }
            | Type::SubgroupMatrix(_)
            | Type::Atomic(_)
            | Type::Array { .. }
            | Type::Struct(_)
            | Type::Buffer(_)
            | Type::Pointer { .. }
            | Type::Sampler(_)
            | Type::Texture(_)
            | Type::BindingArray { .. } => {}
        }
    }

    /// For a pointer to a binding array: what declaring it and a non-uniform index require.
    fn classify_binding_array(&self, pointer: TypeId) -> (Capability, Option<Capability>) {
        use Capability::*;
        let types = &self.module.types;
        match (pointer.space_and_access(), types.get(types.strip_binding_array(pointer.pointee())))
        {
            (Some((AddressSpace::Uniform, _)), _) => {
                (UniformBufferBindingArray, Some(UniformBufferNonUniformIndexing))
            }
            (Some((AddressSpace::Storage, _)), _) => {
                (StorageBufferBindingArray, Some(StorageBufferNonUniformIndexing))
            }
            (_, Type::AccelerationStructure { .. }) => (AccelerationStructureBindingArray, None),
            (_, Type::Texture(Texture { class: TextureClass::Storage(..), .. })) => {
                (StorageTextureBindingArray, Some(StorageTextureNonUniformIndexing))
            }
            _ => (TextureBindingArray, Some(TextureNonUniformIndexing)),
        }
    }

    fn scan_global(&mut self, global: &Global) -> Capabilities {
        self.span = global.span;
        self.scan_type(global.ty);
        if let Type::BindingArray { count, .. } = self.module.types.get(global.ty) {
            self.require(self.classify_binding_array(global.pointer_type()).0);
            self.require_if(count == ArraySize::Runtime, Capability::RuntimeSizedBindingArray);
        }
        self.require_if(
            global.memory.contains(MemoryAttributes::COHERENT),
            Capability::CoherentMemory,
        );
        self.require_if(
            global.memory.contains(MemoryAttributes::VOLATILE),
            Capability::VolatileMemory,
        );
        self.require_if(global.space == AddressSpace::TaskPayload, Capability::MeshShader);
        let is_ray_payload =
            matches!(global.space, AddressSpace::RayPayload | AddressSpace::IncomingRayPayload);
        self.require_if(is_ray_payload, Capability::RayTracingPipeline);
        std::mem::take(&mut self.current)
    }

    fn scan_function(&mut self, function: FunctionId) -> Capabilities {
        let module = self.module;
        // The 64-bit `atomicMin` and `atomicMax` calls, which require more if their result is used.
        let mut min_max_calls = Vec::new();
        for id in module.functions[function].body.ids() {
            let (inst, operands) = (&module.code[id], module.code.operands(id));
            self.span = module.code[id].span;
            self.scan_type(inst.ty.pointee());
            if !min_max_calls.is_empty() {
                let mut results = operands.iter().filter_map(|operand| operand.as_inst());
                let uses_result =
                    results.any(|operand| min_max_calls.binary_search(&operand).is_ok());
                self.require_if(uses_result, Capability::Int64AtomicAllOps);
            }
            match inst.op {
                Op::AccessDynamic if module.is_non_uniform_access(id) => {
                    if let (_, Some(capability)) =
                        self.classify_binding_array(module.type_of(operands[0]))
                    {
                        self.require(capability);
                    }
                }
                Op::Builtin(builtin) => self.scan_builtin_call(builtin, id, &mut min_max_calls),
                Op::SubgroupMatrix(_) => self.require(Capability::SubgroupMatrix),
                Op::DebugPrintf(_) => self.require(Capability::DebugPrintf),
                _ => {}
            }
        }
        std::mem::take(&mut self.current)
    }

    fn scan_builtin_call(&mut self, builtin: Builtin, id: InstId, min_max_calls: &mut Vec<InstId>) {
        match builtin {
            Builtin::SubgroupBarrier => self.require(Capability::SubgroupBarrier),
            Builtin::ReorderThread => self.require(Capability::RayTracingInvocationReorder),
            Builtin::AtomicLoad | Builtin::AtomicStore => {}
            _ if builtin.category() == BuiltinCategory::Atomic => {
                let pointer = self.module.type_of(self.module.code.operands(id)[0]);
                if !matches!(
                    self.module.types.get(pointer.pointee()),
                    Type::Atomic(Scalar::I64 | Scalar::U64)
                ) {
                    return;
                }
                match (builtin, pointer.space_and_access()) {
                    (Builtin::AtomicMin | Builtin::AtomicMax, Some((AddressSpace::Storage, _))) => {
                        min_max_calls.push(id)
                    }
                    _ => self.require(Capability::Int64AtomicAllOps),
                }
            }
            _ => {}
        }
    }

    fn scan_entry_point(&mut self, entry_point: &EntryPoint, uses: &StaticUse) -> Capabilities {
        let module = self.module;
        let (stage, attributes) = (entry_point.stage, entry_point.attributes);
        let function = &module.functions[entry_point.function];
        self.span = function.span;
        self.require_if(matches!(stage, Stage::Task | Stage::Mesh), Capability::MeshShader);
        self.require_if(stage.is_ray_tracing(), Capability::RayTracingPipeline);
        self.require_if(attributes.early_depth_test.is_some(), Capability::EarlyDepthTest);
        let outputs_points =
            attributes.mesh.is_some_and(|mesh| mesh.topology == MeshTopology::Points);
        self.require_if(outputs_points, Capability::MeshShaderPointTopology);
        if stage == Stage::Vertex {
            self.require_if(
                function.flags.contains(FunctionFlags::SUBGROUP),
                Capability::SubgroupVertexStage,
            );
            let has_writable =
                uses.globals().any(|id| self.is_writable_storage(&module.globals[id]));
            self.require_if(has_writable, Capability::VertexWritableStorage);
        }
        self.scan_type(function.return_type);
        self.scan_interface(function.return_type, entry_point.result_io);
        for (parameter, &io) in
            module.parameters(entry_point.function).zip(&entry_point.parameter_io)
        {
            self.scan_interface(module.code[parameter].ty, io);
        }
        if let Some(variable) = attributes.mesh.and_then(|mesh| mesh.variable) {
            for member in module.types.members(module.globals[variable].ty) {
                self.scan_interface(module.types.element_type(member.ty, 0), None);
            }
        }
        std::mem::take(&mut self.current)
    }

    fn is_writable_storage(&self, global: &Global) -> bool {
        let types = &self.module.types;
        match types.get(types.strip_binding_array(global.ty)) {
            Type::Texture(Texture { class: TextureClass::Storage(_, access), .. }) => {
                access != Access::Read
            }
            _ => global.space == AddressSpace::Storage && global.access != Access::Read,
        }
    }

    fn scan_interface(&mut self, ty: TypeId, io: Option<Io>) {
        let members = self.module.types.members(ty).iter().filter_map(|member| member.io);
        for io in members.chain(io) {
            match io {
                Io::Builtin { value, .. } => match value {
                    BuiltinValue::ViewIndex => self.require(Capability::Multiview),
                    BuiltinValue::DrawIndex => self.require(Capability::DrawIndex),
                    BuiltinValue::CullDistances => self.require(Capability::CullDistances),
                    BuiltinValue::Barycentric | BuiltinValue::BarycentricNoPerspective => {
                        self.require(Capability::Barycentrics)
                    }
                    // The stage or an enable-extension implies what the others require.
                    _ => {}
                },
                Io::Location { interpolation, per_primitive, .. } => {
                    self.require_if(
                        interpolation == Interpolation::PerVertex,
                        Capability::PerVertex,
                    );
                    self.require_if(per_primitive, Capability::MeshShader);
                }
                Io::PointSize => {}
            }
        }
    }
}
