//! Matrix loads and stores.
//!
//! gpuweb proposals/subgroup-matrix.md: Load/Store functions

use wgslc_ir::{
    Access, AddressSpace, BinaryOp, Diagnostic, Majorness, MatrixComponent, MatrixOp, Op, Scalar,
    ScalarValue, SubgroupMatrix, Type, TypeId,
};

use crate::check::{Call, Checked, Checker, EvaluationStage, MemoryAccess, Operand, Reported};
use crate::syntax::ExprId;

/// The value of an argument, and its expression.
type Argument = (Operand, ExprId);

/// The arguments that locate a matrix in an array.
struct ArrayArguments {
    pointer: Argument,
    offset: Argument,
    stride: Argument,
    majorness: Majorness,
    /// Set for the older overloads, whose offset and stride count components.
    counts_components: bool,
}

const LOAD_SIGNATURES: &[&str] =
    &["<T, Majorness>(pointer, offset, stride)", "<T>(pointer, offset, col_major, stride)"];
const STORE_SIGNATURES: &[&str] = &[
    "<Majorness>(pointer, offset, matrix, stride)",
    "(pointer, offset, matrix, col_major, stride)",
];

fn create_u32(value: u32) -> Operand {
    Operand::from_scalar_value(ScalarValue::U32(value))
}

impl Checker<'_> {
    pub(super) fn check_subgroup_load(
        &mut self,
        call: &Call,
        operands: &[Operand],
    ) -> Checked<Operand> {
        let ([type_expr, majorness @ ..], 3 | 4) = (call.template, operands.len()) else {
            return Err(self.report_invalid_signature(call, LOAD_SIGNATURES));
        };
        let arguments =
            self.split_array_arguments(call, operands, majorness, 3, LOAD_SIGNATURES)?;
        let (ty, matrix) = self.resolve_matrix_type(*type_expr)?;
        let address = self.check_array_address(&arguments, matrix, MemoryAccess::READ)?;
        self.emit_array_access(MatrixOp::Load(arguments.majorness), ty, &address, call)
    }

    pub(super) fn check_subgroup_store(
        &mut self,
        call: &Call,
        operands: &[Operand],
    ) -> Checked<Operand> {
        let arguments =
            self.split_array_arguments(call, operands, call.template, 4, STORE_SIGNATURES)?;
        let matrix = self.require_matrix(operands[2].ty(), call.arguments[2])?;
        let [pointer, offset, stride] =
            self.check_array_address(&arguments, matrix, MemoryAccess::WRITE)?;
        let op = MatrixOp::Store(arguments.majorness);
        self.emit_array_access(op, TypeId::VOID, &[pointer, offset, stride, operands[2]], call)
    }

    /// A call has `argument_count` arguments and its majorness in `template`, or else one more
    /// argument before the stride, which is `true` for column-major.
    fn split_array_arguments(
        &mut self,
        call: &Call,
        operands: &[Operand],
        template: &[ExprId],
        argument_count: usize,
        signatures: &[&str],
    ) -> Checked<ArrayArguments> {
        let get_argument = |index: usize| (operands[index], call.arguments[index]);
        let majorness = match template {
            &[expr] if operands.len() == argument_count => self.resolve_majorness(expr)?,
            [] if operands.len() == argument_count + 1 => {
                let (flag, expr) = get_argument(argument_count - 1);
                let flag = self.convert_to_type(flag, expr, TypeId::BOOL)?;
                let subject = "the `col_major` argument";
                self.require_evaluation_stage(flag, EvaluationStage::Const, expr, subject)?;
                match flag.as_scalar_value() == Some(ScalarValue::Bool(true)) {
                    true => Majorness::ColumnMajor,
                    false => Majorness::RowMajor,
                }
            }
            _ => return Err(self.report_invalid_signature(call, signatures)),
        };
        let [pointer, offset, stride] = [0, 1, operands.len() - 1].map(get_argument);
        let counts_components = template.is_empty();
        Ok(ArrayArguments { pointer, offset, stride, majorness, counts_components })
    }

    /// Returns the pointer, and the offset and the stride as `u32` counts of array elements.
    fn check_array_address(
        &mut self,
        arguments: &ArrayArguments,
        matrix: SubgroupMatrix,
        access: MemoryAccess,
    ) -> Checked<[Operand; 3]> {
        let (pointer, pointer_expr) = arguments.pointer;
        let expected = "an array of numeric scalars or vectors";
        self.check_matrix_pointer(arguments.pointer, access, expected)?;
        let element = match self.module.types.get(pointer.ty().pointee()) {
            Type::Array { element, .. }
                if element.component_count().is_some()
                    && element.scalar() != Some(Scalar::Bool) =>
            {
                element
            }
            _ => return Err(self.report_invalid_pointer(arguments.pointer, expected)),
        };
        let (component, element_stride) =
            (matrix.component, self.module.types.layout(element).stride());
        let scalar = component.shader_scalar();
        if arguments.counts_components && element != TypeId::from_scalar(scalar) {
            return Err(
                self.report_invalid_pointer(arguments.pointer, &format!("an array of `{scalar}`"))
            );
        }
        if element_stride < component.size() {
            let element = self.display_type(element);
            let message = format_args!(
                "the array's `{element}` elements are smaller than the `{component}` components"
            );
            return Err(self.report_error(self.get_span(pointer_expr), message));
        }
        self.constrain_matrix_view(pointer, matrix.min_storage_size(), self.get_span(pointer_expr));
        let divisor =
            if arguments.counts_components { element_stride / component.size() } else { 1 };
        let offset = self.convert_element_count(arguments.offset, "an offset", divisor);
        let stride = self.convert_element_count(arguments.stride, "a stride", divisor)?;
        Ok([pointer, offset?, stride])
    }

    /// Converts an offset or a stride to `u32`, and divides it by `divisor`.
    fn convert_element_count(
        &mut self,
        (operand, expr): Argument,
        subject: &str,
        divisor: u32,
    ) -> Checked<Operand> {
        let (ty, span) = (operand.ty(), self.get_span(expr));
        let count = match (ty, operand.as_integer()) {
            (_, Some(value)) if !self.is_unevaluated => {
                create_u32(self.require_range(value, 0..=u32::MAX, expr, subject)?)
            }
            (_, Some(_)) => create_u32(0),
            (TypeId::U32, None) => operand,
            (TypeId::I32, None) => {
                self.apply_operation(Op::Convert, TypeId::U32, &[operand], span)?
            }
            _ => return Err(self.report_non_index_type(ty, expr, subject)),
        };
        if divisor == 1 {
            return Ok(count);
        }
        let operands = [count, create_u32(divisor)];
        self.apply_operation(Op::Binary(BinaryOp::Divide), TypeId::U32, &operands, span)
    }

    /// Emits a load or a store, and checks its extent even if all `operands` are runtime values.
    fn emit_array_access(
        &mut self,
        op: MatrixOp,
        ty: TypeId,
        operands: &[Operand],
        call: &Call,
    ) -> Checked<Operand> {
        self.check_const_operands(Op::SubgroupMatrix(op), ty, operands, call.span)?;
        self.defer_operand_check(Op::SubgroupMatrix(op), ty, operands, call.span);
        Ok(self.emit_matrix_op(op, ty, operands, call.span))
    }

    pub(super) fn check_coop_load(
        &mut self,
        majorness: Majorness,
        call: &Call,
        operands: &[Operand],
    ) -> Checked<Operand> {
        let (&[type_expr], 1 | 2) = (call.template, operands.len()) else {
            let signatures = ["<T>(pointer)", "<T>(pointer, stride)"];
            return Err(self.report_invalid_signature(call, &signatures));
        };
        let (_, mut matrix) = self.resolve_matrix_type(type_expr)?;
        // naga takes the component type from the pointer, whatever the template argument has.
        if let Some(scalar @ (Scalar::F32 | Scalar::F16)) = operands[0].ty().pointee().scalar()
            && let Some(component) = MatrixComponent::from_type(TypeId::from_scalar(scalar))
            && component != matrix.component
        {
            let message = format!("the result has `{component}` components, as the pointer has");
            self.report_warning(self.get_span(type_expr), &message, |warning| warning);
            matrix.component = component;
        }
        let address = self.check_element_address(call, operands, 0, matrix, majorness)?;
        let ty = self.intern_matrix_type(matrix, type_expr)?;
        Ok(self.emit_matrix_op(MatrixOp::Load(majorness), ty, &address, call.span))
    }

    pub(super) fn check_coop_store(
        &mut self,
        majorness: Majorness,
        call: &Call,
        operands: &[Operand],
    ) -> Checked<Operand> {
        let ([], 2 | 3) = (call.template, operands.len()) else {
            let signatures = ["(matrix, pointer)", "(matrix, pointer, stride)"];
            return Err(self.report_invalid_signature(call, &signatures));
        };
        let matrix = self.require_matrix(operands[0].ty(), call.arguments[0])?;
        let [pointer, offset, stride] =
            self.check_element_address(call, operands, 1, matrix, majorness)?;
        let operands = [pointer, offset, stride, operands[0]];
        Ok(self.emit_matrix_op(MatrixOp::Store(majorness), TypeId::VOID, &operands, call.span))
    }

    /// Checks the pointer to an element at `pointer_index`, which is 0 in a load and 1 in a store,
    /// and the optional stride after it. Returns the pointer, a zero offset and the stride.
    fn check_element_address(
        &mut self,
        call: &Call,
        operands: &[Operand],
        pointer_index: usize,
        matrix: SubgroupMatrix,
        majorness: Majorness,
    ) -> Checked<[Operand; 3]> {
        let get_argument = |index: usize| Some((*operands.get(index)?, call.arguments[index]));
        let pointer = get_argument(pointer_index).ok_or(Reported)?;
        let access = if pointer_index == 0 { MemoryAccess::READ } else { MemoryAccess::WRITE };
        let scalar = matrix.component.shader_scalar();
        let expected = if scalar == Scalar::F16 {
            "an `f16` scalar or vector in an array"
        } else {
            "an `f32` scalar or vector in an array"
        };
        self.check_matrix_pointer(pointer, access, expected)?;
        let element = pointer.0.ty().pointee();
        if element.is_matrix() || element.scalar() != Some(scalar) {
            return Err(self.report_invalid_pointer(pointer, expected));
        }
        let stride = match get_argument(pointer_index + 1) {
            Some(stride) => self.convert_element_count(stride, "a stride", 1)?,
            None => create_u32(matrix.minor_size(majorness)),
        };
        Ok([pointer.0, create_u32(0), stride])
    }

    /// Checks the address space and access mode of a pointer to `expected`, and records `access`.
    fn check_matrix_pointer(
        &mut self,
        (pointer, expr): Argument,
        access: MemoryAccess,
        expected: &str,
    ) -> Checked<()> {
        let message = match pointer.ty().space_and_access() {
            None => return Err(self.report_invalid_pointer((pointer, expr), expected)),
            Some((AddressSpace::Storage, Access::Read)) if access == MemoryAccess::WRITE => {
                "cannot store a matrix through a pointer with the access mode `read`".to_owned()
            }
            Some((AddressSpace::Storage | AddressSpace::Workgroup, _)) => {
                self.record_access(pointer, access);
                return Ok(());
            }
            Some((space, _)) => {
                format!("the pointer must be into `storage` or `workgroup` memory, not `{space}`")
            }
        };
        Err(self.report_error(self.get_span(expr), message))
    }

    #[cold]
    fn report_invalid_pointer(&self, (pointer, expr): Argument, expected: &str) -> Reported {
        self.report_diagnostic(|| {
            let found = self.display_type(pointer.ty());
            let message = format!("expected a pointer to {expected}, found `{found}`");
            let error = Diagnostic::error(self.get_span(expr), message);
            match pointer.ty().is_pointer() {
                true => error,
                false => error.with_help(self.suggest_pointer_argument(expr)),
            }
        })
    }
}
