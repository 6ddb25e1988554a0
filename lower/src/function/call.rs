//! Calls to user-defined functions, with monomorphization on the arguments that are in memory.

use super::{FunctionLowering, LoweredOperand, ReturnMode};
use crate::callees::Instance;
use crate::memory::{PathId, PathShape};
use wgslc_ir::{
    AddressSpace, Diagnostic, Function, FunctionFlags, FunctionId, Inst, InstId, Module, Op, Stage,
    TypeFlags, Value,
};

/// Visiting this many source instructions costs about as much as emitting one.
const VISITS_PER_INSTRUCTION: usize = 4;

/// The indices of in-memory arguments must not take a call past SPIR-V's 255 parameters.
const MAX_LOWERED_ARGUMENTS: usize = 255;

impl FunctionLowering<'_> {
    pub(super) fn lower_call(&mut self, call: InstId, function: FunctionId) -> LoweredOperand {
        if let Some(result) = self.try_inline_accessor(call, function) {
            return result;
        }
        let (mut instance, elides_copy) = self.lower_arguments(call, function, true);
        if elides_copy
            && !self.callees.has_instance(&instance)
            && (self.arguments.len() > MAX_LOWERED_ARGUMENTS
                || !self.copies.try_charge_copy(self.source, function))
        {
            (instance, _) = self.lower_arguments(call, function, false);
        }
        LoweredOperand::Value(self.emit_instance_call(function, instance))
    }

    /// Sets `self.arguments`. Returns the callee, and whether an elided copy makes it distinct.
    #[inline]
    fn lower_arguments(
        &mut self,
        call: InstId,
        function: FunctionId,
        may_elide: bool,
    ) -> (Instance, bool) {
        let source = self.source;
        let (mut shapes, mut in_memory, mut has_alias) = (Vec::new(), 0, false);
        self.arguments.clear();
        self.memory.begin_argument_list();
        let operands = source.code.operands(call).iter().zip(source.parameters(function));
        for (position, (&operand, parameter)) in (0..).zip(operands) {
            let path = if may_elide
                && position < u64::BITS
                && let Some(path) = self.find_argument_memory(operand, parameter)
            {
                in_memory |= 1 << position;
                path
            } else {
                let path = match self.resolve_operand(operand) {
                    LoweredOperand::Path(path) => self.convert_pointer_argument(path, parameter),
                    operand => {
                        self.arguments.push(operand.as_value().expect("an argument has a value"));
                        continue;
                    }
                };
                // Only a function variable that is never written can be in another address space.
                let declared = source.code[parameter].ty.space_and_access();
                let is_alias = matches!(declared, Some((AddressSpace::Function, _)))
                    && self.memory.get_address_space(path) != AddressSpace::Function;
                has_alias |= is_alias;
                match is_alias && !may_elide {
                    true => self.memory.copy_to_temporary(&mut self.b, path),
                    false => path,
                }
            };
            self.memory.decompose_argument(&mut self.b, path, &mut shapes, &mut self.arguments);
        }
        self.b.consume_fuel(shapes.len());
        let needs_helpers = source.functions[function].flags.contains(FunctionFlags::DISCARD)
            && self.discard.needs_helper(call);
        let stage = self.get_callee_stage(function);
        let instance = Instance::Source { function, shapes, in_memory, needs_helpers, stage };
        (instance, in_memory != 0 || has_alias)
    }

    /// The pointer or handle `path`, as the type of `parameter`.
    pub(super) fn convert_pointer_argument(&mut self, path: PathId, parameter: InstId) -> PathId {
        let ty = self.source.code[parameter].ty.pointee();
        let ty = self.operands.overrides.resolve_type(&mut self.b, ty);
        self.memory.truncate_buffer(&mut self.b, path, ty)
    }

    fn get_callee_stage(&self, function: FunctionId) -> Option<Stage> {
        let flags = self.source.functions[function].flags;
        self.stage.filter(|_| flags.contains(FunctionFlags::SUBGROUP))
    }

    /// Calls a source function whose parameters are all values, and which does not discard.
    pub fn emit_call(&mut self, function: FunctionId, arguments: Vec<Value>) -> Value {
        self.arguments = arguments.into();
        let (shapes, stage) = (Vec::new(), self.get_callee_stage(function));
        let instance =
            Instance::Source { function, shapes, in_memory: 0, needs_helpers: false, stage };
        self.emit_instance_call(function, instance)
    }

    /// Calls an `instance` of `function` with `self.arguments`.
    fn emit_instance_call(&mut self, function: FunctionId, instance: Instance) -> Value {
        let Function { name, span, return_type, .. } = self.source.functions[function];
        let (b, bounds) = (&mut self.b, &mut self.parameter_bounds);
        let id = match self.callees.find_instance(&instance) {
            Some(id) if bounds.try_admit_call(b, id, &self.arguments) => id,
            too_narrow => {
                if too_narrow.is_some() {
                    self.callees.remove_instance(&instance);
                }
                let id = self.callees.request_instance(b, instance, |_| (name, span, return_type));
                if too_narrow.is_none() {
                    bounds.record_first_call(b, self.source, function, id, &self.arguments);
                }
                id
            }
        };
        self.memory.record_control_transfer(&self.b);
        self.memory.invalidate_globals();
        self.b.emit_impure(Op::Call(id), return_type, &self.arguments)
    }

    /// Lowers every function that has been called, transitively.
    pub fn lower_callees(&mut self) -> Result<(), Diagnostic> {
        while let Some((instance, id)) = self.callees.pop_pending() {
            self.define_function(id, |this| match instance {
                Instance::Source { function, shapes, in_memory, needs_helpers, stage } => {
                    this.discard.caller_needs_helpers = needs_helpers;
                    this.stage = stage;
                    this.lower_parameters(function, &shapes, in_memory, id);
                    this.lower_body(function, ReturnMode::Direct);
                }
                Instance::Kill => _ = this.b.emit_terminator(Op::Kill, &[]),
                Instance::ExternalLoad { texture } => {
                    this.as_texture_lowering().define_external_load(texture);
                }
                Instance::ExternalSample { texture, sampler } => {
                    this.as_texture_lowering().define_external_sample(texture, sampler);
                }
            })?;
        }
        Ok(())
    }

    fn lower_parameters(
        &mut self,
        function: FunctionId,
        shapes: &[PathShape],
        in_memory: u64,
        instance: FunctionId,
    ) {
        let source = self.source;
        if !shapes.is_empty() {
            // Each instance visits the whole body, however little of it is emitted.
            let body = source.functions[function].body.ids();
            self.b.consume_fuel(body.len() / VISITS_PER_INSTRUCTION);
            self.b.consume_scan_fuel(body.map(|id| source.code[id].operands.count()).sum());
        }
        // Rebuilding a path may emit instructions, which must follow all parameters.
        let mut next_parameter = self.b.next_id();
        for (parameter, shapes) in split_shapes(source, function, shapes, in_memory) {
            let Inst { op: Op::Param(name), ty, .. } = source.code[parameter] else { continue };
            if shapes.is_empty() {
                self.b.emit_parameter(name, ty);
            }
            for (ty, suffix) in shapes.iter().flat_map(|shape| shape.list_parameters()) {
                let name = self.callees.derive_parameter_name(&mut self.b, name, suffix);
                self.b.emit_parameter(name, ty);
            }
        }
        self.parameter_bounds.assume_bounds(&mut self.b, instance, next_parameter);
        let mut take_parameter = || {
            let following = next_parameter.next();
            std::mem::replace(&mut next_parameter, following).into()
        };
        self.memory.begin_argument_list();
        for (parameter, shapes) in split_shapes(source, function, shapes, in_memory) {
            let result = match shapes.is_empty() {
                true => LoweredOperand::Value(take_parameter()),
                false => {
                    let path =
                        self.memory.recompose_parameter(&mut self.b, shapes, &mut take_parameter);
                    match is_pointer_or_handle(source, parameter) {
                        true => LoweredOperand::Path(path),
                        false => LoweredOperand::InMemory(path),
                    }
                }
            };
            self.operands.set_result(parameter, result);
        }
    }
}

fn is_pointer_or_handle(source: &Module, parameter: InstId) -> bool {
    source.types.flags(source.code[parameter].ty).contains(TypeFlags::NON_PLAIN)
}

/// Pairs each parameter of `function` with its part of `shapes`, which is empty for a value.
fn split_shapes<'a>(
    source: &'a Module,
    function: FunctionId,
    mut shapes: &'a [PathShape],
    mut in_memory: u64,
) -> impl Iterator<Item = (InstId, &'a [PathShape])> {
    source.parameters(function).map(move |parameter| {
        let is_path = is_pointer_or_handle(source, parameter) || in_memory & 1 == 1;
        in_memory >>= 1;
        let count = match is_path {
            true => 1 + shapes[1..].iter().take_while(|shape| !shape.is_root()).count(),
            false => 0,
        };
        (parameter, shapes.split_off(..count).expect("each path has a root"))
    })
}
