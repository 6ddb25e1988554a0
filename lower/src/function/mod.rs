//! Single-pass translation of a checked function. Each instruction is dispatched to the component
//! that lowers it, and each component owns its state.

mod builtin_call;
mod call;
mod control_flow;
mod copy_elision;
mod debug_info;
mod discard;
mod loop_condition;
mod loop_guards;
mod loop_induction;
mod loop_summary;
mod matrix_call;
mod operands;
mod parameter_bounds;
mod returns;
mod termination;
mod value_uses;

pub use operands::LoweredOperand;
pub use returns::ReturnMode;

use crate::Options;
use crate::builder::Builder;
use crate::callees::Callees;
use crate::entry::AssignmentAnalysis;
use crate::memory::{Memory, PathId, Uniformity, WriteTarget};
use crate::polyfill::{SubgroupInputs, lower_pure_operation};
use crate::ray::RayGlobals;
use crate::subgroup_matrix::{IndexTables, MatrixDiagnostics};
use crate::texture::Textures;
use copy_elision::CopyElision;
use discard::DiscardLowering;
use loop_guards::LoopGuards;
use operands::OperandMap;
use returns::ReturnLowering;
use smallvec::SmallVec;
use wgslc_ir::hint::unlikely;
use wgslc_ir::{
    AddressSpace, ConstructStack, Diagnostic, EntryPoint, FunctionFlags, FunctionId, IndexVec,
    Inst, InstId, InstRange, Module, Name, Op, Stage, StaticUse, TypeFlags, TypeId, Value,
};

pub struct FunctionLowering<'a> {
    pub source: &'a Module,
    pub options: &'a Options,
    /// The selected entry points.
    pub entry_points: &'a [EntryPoint],
    pub b: Builder,
    pub memory: Memory,
    pub operands: OperandMap<'a>,
    pub textures: Textures,
    pub subgroup_inputs: SubgroupInputs,
    /// The stage that runs the current function. A callee has one only if it uses subgroups.
    pub stage: Option<Stage>,
    pub matrix_diagnostics: MatrixDiagnostics,
    pub index_tables: IndexTables,
    /// Computed for the first entry point that has workgroup memory to zero.
    pub assignment_analysis: Option<Box<AssignmentAnalysis>>,
    ray_globals: RayGlobals,
    callees: Callees,
    constructs: ConstructStack<control_flow::SourceConstruct>,
    loops: LoopGuards,
    returns: ReturnLowering,
    discard: DiscardLowering,
    copies: CopyElision<'a>,
    parameter_bounds: parameter_bounds::ParameterBounds,
    /// For each function, the union of the flags of the selected entry points that reach it.
    entry_point_flags: IndexVec<FunctionId, FunctionFlags>,
    /// The arguments of the call being lowered.
    arguments: SmallVec<[Value; 8]>,
}

impl<'a> FunctionLowering<'a> {
    #[inline(always)]
    pub fn new(source: &'a Module, entry_points: &'a [EntryPoint], options: &'a Options) -> Self {
        Self {
            source,
            options,
            entry_points,
            b: Builder::new(source),
            memory: Memory::new(source, options),
            operands: OperandMap::new(source, options),
            textures: Textures::default(),
            subgroup_inputs: SubgroupInputs::default(),
            stage: None,
            matrix_diagnostics: MatrixDiagnostics::default(),
            index_tables: IndexTables::default(),
            assignment_analysis: None,
            ray_globals: RayGlobals::default(),
            callees: Callees::default(),
            constructs: ConstructStack::default(),
            loops: LoopGuards::new(options.safety),
            returns: ReturnLowering::default(),
            discard: DiscardLowering::new(options.device),
            copies: CopyElision::new(source, entry_points),
            parameter_bounds: parameter_bounds::ParameterBounds::default(),
            entry_point_flags: IndexVec::default(),
            arguments: SmallVec::new(),
        }
    }

    /// Propagates the flags of `entry` to its callees. Must precede the lowering of any function.
    pub fn propagate_flags(&mut self, entry: &EntryPoint, uses: &mut StaticUse) {
        self.operands.globals.require_coherence(entry, uses);
        let mut flags = self.source.functions[entry.function].flags & FunctionFlags::INHERITED;
        // A barrier follows the body of these stages.
        if matches!(entry.stage, Stage::Task | Stage::Mesh) {
            flags |= FunctionFlags::BARRIER;
        }
        if flags.is_empty() {
            return;
        }
        let needs_flag = self.discard.analyze_entry_point(&mut self.b, self.source, entry.function);
        flags.set(FunctionFlags::DISCARD, needs_flag);
        uses.collect(self.source, entry.function);
        for function in uses.functions() {
            *self.entry_point_flags.get_or_grow(function) |= flags;
        }
    }

    /// Gives the lowered function `id` the body that `emit_body` emits.
    pub fn define_function(
        &mut self,
        id: FunctionId,
        emit_body: impl FnOnce(&mut Self),
    ) -> Result<(), Diagnostic> {
        let span = self.b.module.functions[id].span;
        self.b.span = span;
        let start = self.b.begin_function();
        emit_body(self);
        self.b.end_function(id, start);
        self.matrix_diagnostics.error.take().map_or_else(|| self.b.check_fuel(span), Err)
    }

    #[inline]
    pub fn collect_warnings(&self) -> Vec<Diagnostic> {
        let matrix_warnings = &self.matrix_diagnostics.warnings;
        if !self.memory.has_unbounded_arrays() && matrix_warnings.is_empty() {
            return Vec::new();
        }
        let mut warnings = self.memory.report_unbounded_arrays(&self.b.module);
        warnings.extend(matrix_warnings.values().cloned());
        warnings
    }

    /// Lowers the body of the source function `id`, whose parameters have been mapped.
    pub fn lower_body(&mut self, id: FunctionId, mode: ReturnMode) {
        let function = &self.source.functions[id];
        let entry_point_flags = self.entry_point_flags.get(id).copied().unwrap_or_default();
        self.memory.set_write_guard(self.discard.get_write_guard(entry_point_flags));
        self.returns = ReturnLowering::new(&mut self.b, function, mode, entry_point_flags);
        let last_parameter = self.source.parameters(id).last();
        let start = last_parameter.map_or(function.body.start, |parameter| parameter.next());
        let body = InstRange { start, end: function.body.end };
        match self.options.debug_info {
            true => self.lower_with_debug_info(id, body),
            false => self.lower_range(body),
        }
        if !self.b.is_out_of_fuel() {
            self.returns.end_function(&mut self.b, &mut self.memory);
        }
    }

    fn lower_range(&mut self, body: InstRange) {
        self.lower_until(body, body.end);
    }

    /// Lowers the instructions of `body` that precede `stop`, and returns the next to lower.
    fn lower_until(&mut self, body: InstRange, stop: InstId) -> InstId {
        let (code, mut id) = (&self.source.code, body.start);
        while id < stop && !self.b.is_out_of_fuel() {
            if unlikely(!self.b.is_reachable()) {
                id = code.find_block_end(InstRange { start: id, end: body.end });
                if id == body.end {
                    break;
                }
            }
            let inst @ &Inst { op, ty, span, .. } = &code[id];
            self.b.span = span;
            id = match self.lower_inst(id, op, ty, code.operands_of(inst)) {
                Some(result) => {
                    self.operands.set_result(id, result);
                    id.next()
                }
                None => self.lower_control_flow(InstRange { start: id, end: body.end }),
            };
        }
        id
    }

    /// Lowers an instruction, unless it is control flow.
    #[inline(always)]
    fn lower_inst(
        &mut self,
        id: InstId,
        op: Op,
        ty: TypeId,
        operands: &[Value],
    ) -> Option<LoweredOperand> {
        Some(match op {
            Op::Var(name)
                if self.source.types.flags(ty.pointee()).contains(TypeFlags::NON_PLAIN) =>
            {
                LoweredOperand::Path(self.as_ray_lowering().declare_variable(name, ty.pointee()))
            }
            Op::Var(name) => {
                LoweredOperand::Path(self.lower_variable(id, name, operands.first().copied()))
            }
            Op::Let(_) => self.resolve_without_load(operands[0]),
            Op::Load => match self.get_path(operands[0]) {
                handle if self.memory.get_address_space(handle) == AddressSpace::Handle => {
                    LoweredOperand::Path(handle)
                }
                path if self.is_large(ty) => self.lower_large_load(id, operands[0], path),
                path => LoweredOperand::Value(self.memory.load_value(&mut self.b, path)),
            },
            Op::Store => {
                let path = self.get_path(operands[0]);
                if !self.may_be_aliased(self.memory.get_store_type(path))
                    || self.try_elide_store(id, operands[1]).is_none()
                {
                    let value = self.get_value(operands[1]);
                    self.memory.store_value(&mut self.b, path, value);
                }
                LoweredOperand::Void
            }
            Op::AccessIndex(index) => {
                let parent = self.get_path(operands[0]);
                if self.memory.is_binding_array(parent) {
                    let index = self.b.intern_u32(index);
                    return Some(self.lower_access(id, parent, index));
                }
                LoweredOperand::Path(self.memory.access_constant(&mut self.b, parent, index))
            }
            Op::AccessDynamic => {
                let (parent, index) = (self.get_path(operands[0]), self.get_value(operands[1]));
                self.lower_access(id, parent, index)
            }
            Op::DebugPrintf(_) => self.with_values(operands, |this, values| {
                let result =
                    this.memory.emit_write(&mut this.b, WriteTarget::DebugOutput, |_, b| {
                        b.emit_void(op, values);
                        None
                    });
                result.into()
            }),
            Op::Call(callee) => self.lower_call(id, callee),
            Op::Builtin(builtin) => self.lower_builtin_call(builtin, ty, operands),
            Op::SubgroupMatrix(op) => self.lower_matrix_op(op, ty, operands),
            // The most frequent operation skips the operand buffer.
            Op::Binary(_) => {
                let values = [self.get_value(operands[0]), self.get_value(operands[1])];
                let (b, memory) = (&mut self.b, &mut self.memory);
                LoweredOperand::Value(lower_pure_operation(
                    b,
                    memory,
                    self.options,
                    op,
                    ty,
                    &values,
                ))
            }
            Op::Extract(_) | Op::ExtractDynamic => self.lower_extract(op, ty, operands),
            Op::Construct
            | Op::Splat
            | Op::Swizzle(_)
            | Op::Convert
            | Op::Bitcast
            | Op::Unary(_) => self.lower_pure_inst(op, ty, operands),
            _ => return None,
        })
    }

    #[inline(always)]
    fn lower_variable(&mut self, id: InstId, name: Name, initializer: Option<Value>) -> PathId {
        let ty = self.source.code[id].ty.pointee();
        if let Some(initializer) = initializer.filter(|_| self.may_be_aliased(ty))
            && let Some(alias) = self.find_variable_alias(id, initializer)
        {
            return alias;
        }
        let variable = self.b.emit_variable(name, ty, None);
        let path = self.memory.add_root(&self.b, variable, ty);
        // WGSL initializes at each execution, and an `OpVariable` initializer once per call.
        let initial_value = match initializer {
            Some(initializer) => self.get_value(initializer),
            None => self.b.intern_zero(ty),
        };
        self.memory.store_value(&mut self.b, path, initial_value);
        path
    }

    #[inline(always)]
    fn lower_extract(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> LoweredOperand {
        let Some(parent) = self.operands.get_memory(operands[0]) else {
            let Op::Extract(index) = op else { return self.lower_pure_inst(op, ty, operands) };
            let composite = self.get_value(operands[0]);
            return LoweredOperand::Value(self.b.emit_extract(composite, index));
        };
        let index = match op {
            Op::Extract(index) => self.b.intern_u32(index),
            _ => self.get_value(operands[1]),
        };
        self.extract_in_memory(parent, index, ty)
    }

    fn lower_access(&mut self, access: InstId, parent: PathId, index: Value) -> LoweredOperand {
        let (b, memory) = (&mut self.b, &mut self.memory);
        if !memory.is_binding_array(parent) {
            return LoweredOperand::Path(memory.access_clamped(b, parent, index));
        }
        let uniformity = match self.source.is_non_uniform_access(access) {
            true => Uniformity::NonUniform,
            false => Uniformity::Uniform,
        };
        LoweredOperand::Path(memory.access_binding_array(b, parent, index, uniformity))
    }

    #[inline]
    fn lower_pure_inst(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> LoweredOperand {
        LoweredOperand::Value(self.with_values(operands, |this, values| {
            lower_pure_operation(&mut this.b, &mut this.memory, this.options, op, ty, values)
        }))
    }

    #[cold]
    #[inline(never)]
    fn resolve_operand(&mut self, operand: Value) -> LoweredOperand {
        self.operands.resolve_operand(&mut self.b, &mut self.memory, operand)
    }

    #[inline(always)]
    pub fn get_value(&mut self, operand: Value) -> Value {
        (self.operands.find_value(operand))
            .or_else(|| self.resolve_operand(operand).as_value())
            .expect("the operand is a value that dominates its use")
    }

    #[inline(always)]
    pub fn get_path(&mut self, operand: Value) -> PathId {
        (self.operands.find_path(operand))
            .or_else(|| self.resolve_operand(operand).as_path())
            .expect("the operand is a pointer or a handle")
    }

    /// Calls `body` with the lowered values of `operands`.
    #[inline]
    fn with_values<T>(
        &mut self,
        operands: &[Value],
        body: impl FnOnce(&mut Self, &[Value]) -> T,
    ) -> T {
        let (mut on_stack, on_heap);
        let values: &[Value] = if let [first, ..] = *operands
            && operands.len() <= 4
        {
            on_stack = [first; 4];
            for (value, &operand) in on_stack.iter_mut().zip(operands) {
                *value = self.get_value(operand);
            }
            &on_stack[..operands.len()]
        } else {
            on_heap = operands.iter().map(|&operand| self.get_value(operand)).collect::<Vec<_>>();
            &on_heap
        };
        body(self, values)
    }
}
