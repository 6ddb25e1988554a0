//! Emission of `OpEntryPoint` and execution modes.

use crate::capabilities::RequiredCapability;
use crate::emitter::Emitter;
use crate::id_table::get_global_id;
use crate::section::Section;
use spirv::{Decoration, ExecutionMode, ExecutionModel, Op, Word};
use wgslc_ir::{
    AddressSpace, ArraySize, BuiltinValue, DepthMode, EarlyDepthTest, EntryPoint, Io, MeshOutput,
    MeshTopology, Scalar, Stage, limits,
};

impl Emitter<'_> {
    /// Adds the capability of each entry point's stage, and collects `self.ray_interface`.
    pub fn require_stage_capabilities(&mut self) {
        for entry_point in &self.module.entry_points {
            match entry_point.stage {
                Stage::Vertex | Stage::Fragment | Stage::Compute => {}
                Stage::Task | Stage::Mesh => {
                    self.capabilities.add(RequiredCapability::MeshShadingEXT)
                }
                Stage::RayGeneration | Stage::AnyHit | Stage::ClosestHit | Stage::Miss => {
                    self.capabilities.add(RequiredCapability::RayTracingKHR);
                    self.ray_interface.extend(entry_point.interface.iter());
                }
            }
        }
        if let Some(variables) = self.ray_interface.get_mut_if_created() {
            variables.sort_unstable();
        }
    }

    pub fn emit_entry_points(&mut self, output: &mut Section) {
        let entry_points = &self.module.entry_points;
        for entry_point in entry_points {
            self.emit_entry_point(output, entry_point);
        }
        let uses_local_size_id = self.module.find_workgroup_size_conflict().is_some();
        for entry_point in entry_points {
            self.emit_execution_modes(output, entry_point, uses_local_size_id);
        }
        self.decorate_flat_builtins();
    }

    fn emit_entry_point(&mut self, output: &mut Section, entry_point: &EntryPoint) {
        let module = self.module;
        let function = &module.functions[entry_point.function];
        self.current_span = function.span;
        let model = match entry_point.stage {
            Stage::Vertex => ExecutionModel::Vertex,
            Stage::Fragment => ExecutionModel::Fragment,
            Stage::Compute => ExecutionModel::GLCompute,
            Stage::Task => ExecutionModel::TaskEXT,
            Stage::Mesh => ExecutionModel::MeshEXT,
            Stage::RayGeneration => ExecutionModel::RayGenerationKHR,
            Stage::AnyHit => ExecutionModel::AnyHitKHR,
            Stage::ClosestHit => ExecutionModel::ClosestHitKHR,
            Stage::Miss => ExecutionModel::MissKHR,
        };
        let name = &module.names[function.name];
        self.check_limit(
            name.len(),
            limits::spirv::MAX_STRING_BYTES,
            "bytes in an entry point's name",
        );
        let start = output.begin_instruction(
            Op::EntryPoint,
            [model as Word, self.get_function_id(entry_point.function)],
        );
        output.push_string(name);
        output.words.extend(entry_point.interface.iter().map(|&global| get_global_id(global)));
        let word_count = output.end_instruction(start);
        self.check_word_count(word_count);
    }

    fn emit_execution_modes(
        &mut self,
        output: &mut Section,
        entry_point: &EntryPoint,
        uses_local_size_id: bool,
    ) {
        let module = self.module;
        let id = self.get_function_id(entry_point.function);
        if let Some(size) = entry_point.workgroup_size.filter(|_| uses_local_size_id) {
            let [x, y, z] = size.map(|dimension| self.get_value_id(dimension));
            output.write(Op::ExecutionModeId, [id, ExecutionMode::LocalSizeId as Word, x, y, z]);
        } else if let Some(size) = entry_point.workgroup_size {
            // An unspecialized dimension is written as 1. The `WorkgroupSize` constant takes
            // precedence.
            let [x, y, z] = size.map(|value| {
                let constant_value =
                    value.as_const().and_then(|constant| module.constants.scalar_value(constant));
                constant_value.map_or(1, |dimension| dimension.to_bits() as Word)
            });
            output.write(Op::ExecutionMode, [id, ExecutionMode::LocalSize as Word, x, y, z]);
        }
        if let Some((mode, _)) = self.select_reconvergence_mode(entry_point.stage) {
            output.write(Op::ExecutionMode, [id, mode as Word]);
        }
        match entry_point.stage {
            Stage::Fragment => self.emit_fragment_execution_modes(output, entry_point),
            Stage::Mesh => match entry_point.attributes.mesh {
                Some(mesh) => self.emit_mesh_execution_modes(output, id, mesh),
                None => self.report_unlowered("a mesh shader without an output"),
            },
            Stage::Vertex
            | Stage::Compute
            | Stage::Task
            | Stage::RayGeneration
            | Stage::AnyHit
            | Stage::ClosestHit
            | Stage::Miss => {}
        }
    }

    /// The execution mode that makes subgroups reconverge in `stage`, and its extension.
    pub fn select_reconvergence_mode(&self, stage: Stage) -> Option<(ExecutionMode, &'static str)> {
        // VUID-RuntimeSpirv-SubgroupUniformControlFlowKHR-06379: the stage must support subgroups.
        let has_subgroups = match stage {
            Stage::Compute | Stage::Fragment => true,
            Stage::Vertex | Stage::Task | Stage::Mesh => false,
            // Neither mode allows an invocation repack instruction.
            Stage::RayGeneration | Stage::AnyHit | Stage::ClosestHit | Stage::Miss => return None,
        };
        if self.options.maximal_reconvergence {
            return Some((ExecutionMode::MaximallyReconvergesKHR, "SPV_KHR_maximal_reconvergence"));
        }
        (self.options.subgroup_uniform_control_flow && has_subgroups).then_some((
            ExecutionMode::SubgroupUniformControlFlowKHR,
            "SPV_KHR_subgroup_uniform_control_flow",
        ))
    }

    fn emit_mesh_execution_modes(&mut self, output: &mut Section, id: Word, mesh: MeshOutput) {
        let topology = match mesh.topology {
            MeshTopology::Points => ExecutionMode::OutputPoints,
            MeshTopology::Lines => ExecutionMode::OutputLinesEXT,
            MeshTopology::Triangles => ExecutionMode::OutputTrianglesEXT,
        };
        output.write(Op::ExecutionMode, [id, topology as Word]);
        for (mode, count) in [
            (ExecutionMode::OutputVertices, mesh.max_vertices),
            (ExecutionMode::OutputPrimitivesEXT, mesh.max_primitives),
        ] {
            match count {
                ArraySize::Fixed(count) => {
                    output.write(Op::ExecutionMode, [id, mode as Word, count])
                }
                ArraySize::Override(_) | ArraySize::Runtime => self.report_unlowered(count),
            }
        }
    }

    fn emit_fragment_execution_modes(&self, output: &mut Section, entry_point: &EntryPoint) {
        let module = self.module;
        let id = self.get_function_id(entry_point.function);
        let mut emit_mode =
            |mode: ExecutionMode| output.write(Op::ExecutionMode, [id, mode as Word]);
        // VUID-StandaloneSpirv-OriginLowerLeft-04653
        emit_mode(ExecutionMode::OriginUpperLeft);
        // SPIR-V: an entry point has at most one of the three depth modes.
        let mut depth_restriction = match entry_point.attributes.early_depth_test {
            Some(EarlyDepthTest::Force) => {
                emit_mode(ExecutionMode::EarlyFragmentTests);
                None
            }
            Some(EarlyDepthTest::GreaterEqual) => Some(ExecutionMode::DepthGreater),
            Some(EarlyDepthTest::LessEqual) => Some(ExecutionMode::DepthLess),
            Some(EarlyDepthTest::Unchanged) => Some(ExecutionMode::DepthUnchanged),
            None => None,
        };
        for &global in &entry_point.interface {
            if let Some(Io::Builtin { value: BuiltinValue::FragDepth, depth_mode, .. }) =
                module.globals[global].io
            {
                // VUID-FragDepth-FragDepth-04216
                emit_mode(ExecutionMode::DepthReplacing);
                match depth_mode {
                    Some(DepthMode::Less) => depth_restriction = Some(ExecutionMode::DepthLess),
                    Some(DepthMode::Greater) => {
                        depth_restriction = Some(ExecutionMode::DepthGreater)
                    }
                    None => {}
                }
            }
        }
        depth_restriction.into_iter().for_each(emit_mode);
    }

    /// Decorates the integer built-in inputs of fragment shaders with `Flat`.
    ///
    /// VUID-StandaloneSpirv-Flat-04744
    fn decorate_flat_builtins(&mut self) {
        let module = self.module;
        let mut flat_inputs = Vec::new();
        for entry_point in
            module.entry_points.iter().filter(|entry_point| entry_point.stage == Stage::Fragment)
        {
            for &id in &entry_point.interface {
                let global = &module.globals[id];
                // The only built-in input without a scalar type is the sample mask, an integer array.
                if global.space == AddressSpace::Input
                    && matches!(global.io, Some(Io::Builtin { .. }))
                    && global.ty.scalar().is_none_or(Scalar::is_integer)
                {
                    flat_inputs.push(id);
                }
            }
        }
        flat_inputs.sort_unstable();
        flat_inputs.dedup();
        for global in flat_inputs {
            self.decorate(get_global_id(global), Decoration::Flat);
        }
    }
}
