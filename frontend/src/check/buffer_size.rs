//! Size constraints that buffer views and calls place on runtime-sized buffer parameters.
//!
//! WGSL: Buffer View Built-in Functions

use wgslc_ir::{
    ArraySize, BufferConstraint, BufferExtent, BufferSize, Builtin, InstId, Op, PipelineCheck,
    ScalarValue, Span, Type, TypeFlags, TypeId, Value, ValueKind,
};

use super::{Checker, EvaluationStage, Operand};
use crate::syntax::LocalId;

impl Checker<'_> {
    /// Records a view of type `view`, if `operands[0]` is derived from a runtime-sized parameter.
    pub fn constrain_viewed_buffer(&mut self, view: TypeId, operands: &[Operand], span: Span) {
        let Some(parameter) =
            self.find_root_parameter(operands[0]).filter(|_| !self.is_unevaluated)
        else {
            return;
        };
        let [offset, size] = [1, 2].map(|index| {
            let early_operand = operands
                .get(index)
                .filter(|operand| operand.evaluation_stage() != EvaluationStage::Runtime);
            early_operand.map(|&operand| self.intern_operand(operand))
        });
        let min_type_size = self.module.types.min_size(view);
        let extent = BufferExtent::View { offset, size, min_type_size };
        let buffer = BufferSize::Parameter(parameter);
        self.add_buffer_constraint(BufferConstraint { buffer, extent, span });
    }

    /// Records that `argument` is passed for `parameter`, if that is a runtime-sized buffer.
    pub fn constrain_buffer_argument(&mut self, argument: Operand, parameter: LocalId, span: Span) {
        let Some(parameter) = self.get_runtime_sized_parameter(parameter) else { return };
        let Some(buffer) = self.get_buffer_size(argument.ty(), argument) else { return };
        let extent = BufferExtent::Parameter(parameter);
        self.add_buffer_constraint(BufferConstraint { buffer, extent, span });
    }

    /// Records that `array` holds a subgroup matrix of `matrix_size` bytes, if it points to the
    /// runtime-sized array of a view that the current function creates.
    // gpuweb proposals/subgroup-matrix.md: Load/Store functions
    pub fn constrain_matrix_view(&mut self, array: Operand, matrix_size: u32, span: Span) {
        let Some((view, array_offset)) = self.find_view(array).filter(|_| !self.is_unevaluated)
        else {
            return;
        };
        let operands = self.module.code.operands(view);
        let (buffer, min_type_size) = (operands[0], array_offset.saturating_add(matrix_size));
        let [offset, size] = [1, 2]
            .map(|index| operands.get(index).copied().filter(|value| value.as_inst().is_none()));
        if let Some(size) = size {
            let extent = BufferExtent::View { offset: None, size: None, min_type_size };
            self.add_buffer_constraint(BufferConstraint {
                buffer: BufferSize::Fixed(size),
                extent,
                span,
            });
        }
        if let Some(buffer) = self.get_buffer_size(self.module.type_of(buffer), array) {
            let extent = BufferExtent::View { offset, size: None, min_type_size };
            self.add_buffer_constraint(BufferConstraint { buffer, extent, span });
        }
    }

    /// The view that `array` points to the runtime-sized array of, and the array's offset in it.
    fn find_view(&self, array: Operand) -> Option<(InstId, u32)> {
        let (code, types) = (&self.module.code, &self.module.types);
        // Unreachable code can refer to a removed instruction.
        let find_definition =
            |value| self.skip_lets(value).as_inst().filter(|&id| id < code.next_id());
        let mut view = find_definition(array.runtime_value()?)?;
        if let Op::AccessIndex(_) = code[view].op {
            view = find_definition(code.operands(view)[0])?;
        }
        let view_type = code[view].ty.pointee();
        let last_member = types.members(view_type).last();
        let is_view =
            matches!(code[view].op, Op::Builtin(Builtin::BufferView | Builtin::BufferArrayView))
                && types.flags(array.ty().pointee()).contains(TypeFlags::RUNTIME_SIZED)
                && code.operands(view)[0].as_inst().is_none_or(|buffer| buffer < view);
        is_view.then(|| (view, last_member.map_or(0, |member| member.offset)))
    }

    /// The size of the buffer behind a pointer of type `ty`, from which `derived` is derived.
    fn get_buffer_size(&mut self, ty: TypeId, derived: Operand) -> Option<BufferSize> {
        let Type::Buffer(count) = self.module.types.get(ty.pointee()) else { return None };
        Some(match count {
            ArraySize::Fixed(size) => BufferSize::Fixed(
                self.module.constants.intern_scalar(ScalarValue::U32(size)).into(),
            ),
            ArraySize::Override(size) => BufferSize::Fixed(size.into()),
            ArraySize::Runtime => BufferSize::Parameter(self.find_root_parameter(derived)?),
        })
    }

    /// The root identifier of `pointer`, if that is a runtime-sized buffer parameter.
    fn find_root_parameter(&self, pointer: Operand) -> Option<InstId> {
        self.get_runtime_sized_parameter(pointer.root()?.as_local(self.ast)?)
    }

    fn get_runtime_sized_parameter(&self, parameter: LocalId) -> Option<InstId> {
        let pointer = self.locals[parameter].ok()?;
        let store_type = self.module.types.get(pointer.ty().pointee());
        pointer
            .runtime_value()?
            .as_inst()
            .filter(|_| store_type == Type::Buffer(ArraySize::Runtime))
    }

    /// Applies `constraint` now with its const-expressions, and again at pipeline creation.
    fn add_buffer_constraint(&mut self, constraint: BufferConstraint) {
        let get_integer = |value: Value| {
            let ValueKind::Const(id) = value.kind() else { return None };
            self.module.constants.scalar_value(id)?.as_integer()
        };
        if let Err(error) = self.required_buffer_sizes.apply_constraint(constraint, get_integer) {
            self.report_diagnostic(|| error);
        }
        self.pipeline_checks.push(PipelineCheck::Buffer(constraint));
    }
}
