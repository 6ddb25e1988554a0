//! The verifier rejects each kind of invalid function, and accepts the corrected version.

use wgslc_ir::{
    BinaryOp, ConstId, Function, FunctionFlags, Id, InstId, InstRange, Intrinsic, IrForm, List,
    Module, Op, Span, TypeId, Value, verify_module,
};

/// An operation, the type of its result, and its operands.
type TestInst = (Op, TypeId, Vec<Value>);

fn get_true() -> Value {
    ConstId::TRUE.into()
}

fn get_result(index: usize) -> Value {
    InstId::from_index(index).into()
}

fn make_void_inst(op: Op, operands: &[Value]) -> TestInst {
    (op, TypeId::VOID, operands.to_vec())
}

fn make_and_inst(left: Value) -> TestInst {
    (Op::Binary(BinaryOp::And), TypeId::BOOL, vec![left, get_true()])
}

/// The verifier's message for a function with `return_type`, or an empty string if it is valid.
fn verify_function(form: IrForm, return_type: TypeId, insts: &[TestInst]) -> String {
    let mut module = Module::default();
    let (span, start) = (Span::NONE, module.code.next_id());
    for (op, ty, operands) in insts {
        module.code.push(*op, *ty, operands, span);
    }
    let (name, body) = (module.names.add("f"), InstRange { start, end: module.code.next_id() });
    let (flags, uses, pipeline_checks) = (FunctionFlags::empty(), List::EMPTY, List::EMPTY);
    module.functions.push(Function { name, span, return_type, body, flags, uses, pipeline_checks });
    let error = verify_module(&module, form).err();
    error.map_or(String::new(), |error| error.message.replace("internal compiler error: ", ""))
}

fn verify_lowered(insts: &[TestInst]) -> String {
    verify_function(IrForm::Lowered, TypeId::VOID, insts)
}

#[test]
fn definition_must_dominate_its_uses() {
    let verify_use_after_if = |else_terminator| {
        let [start, else_marker, end] = [
            make_void_inst(Op::If, &[get_true()]),
            make_void_inst(Op::Else, &[]),
            make_void_inst(Op::End, &[]),
        ];
        verify_lowered(&[
            start,
            make_and_inst(get_true()),
            else_marker,
            make_void_inst(else_terminator, &[]),
            end,
            make_and_inst(get_result(1)),
        ])
    };
    assert_eq!(verify_use_after_if(Op::Return), "");
    assert_eq!(verify_use_after_if(Op::Yield), "an operand does not dominate its use");
    assert_eq!(
        verify_lowered(&[make_and_inst(get_result(1)), make_and_inst(get_true())]),
        "an operand is defined after its use"
    );
}

#[test]
fn definition_after_continue_does_not_dominate_the_continuing_block() {
    let verify_use_after_terminator = |terminator| {
        let start = [
            make_void_inst(Op::Loop, &[]),
            make_void_inst(Op::If, &[get_true()]),
            make_void_inst(terminator, &[]),
            make_void_inst(Op::End, &[]),
        ];
        let rest = [
            make_and_inst(get_true()),
            make_void_inst(Op::Continuing, &[]),
            make_and_inst(get_result(4)),
            make_void_inst(Op::End, &[]),
        ];
        verify_lowered(&[start, rest].concat())
    };
    assert_eq!(verify_use_after_terminator(Op::Break), "");
    assert_eq!(verify_use_after_terminator(Op::Continue), "an operand does not dominate its use");
}

#[test]
fn each_edge_needs_an_operand_of_each_phi_type() {
    let verify_second_edge = |values: &[Value], ty| {
        let arms = [
            make_void_inst(Op::Yield, &[get_true()]),
            make_void_inst(Op::Else, &[]),
            make_void_inst(Op::Yield, values),
        ];
        let end = [make_void_inst(Op::End, &[]), (Op::Phi(0), ty, Vec::new())];
        verify_lowered(&[&[make_void_inst(Op::If, &[get_true()])], &arms[..], &end].concat())
    };
    assert_eq!(verify_second_edge(&[get_true()], TypeId::BOOL), "");
    assert_eq!(verify_second_edge(&[], TypeId::BOOL), "an edge has no operand for a phi");
    assert_eq!(verify_second_edge(&[get_true()], TypeId::U32), "a phi operand has the wrong type");
}

#[test]
fn markers_must_be_balanced_and_terminators_last() {
    assert_eq!(
        verify_lowered(&[make_void_inst(Op::If, &[get_true()])]),
        "a construct has no end marker"
    );
    assert_eq!(
        verify_lowered(&[make_void_inst(Op::Loop, &[]), make_void_inst(Op::End, &[])]),
        "a loop has no continuing block"
    );
    assert_eq!(verify_lowered(&[make_void_inst(Op::Break, &[])]), "a branch has no target");
    assert_eq!(
        verify_lowered(&[make_void_inst(Op::Return, &[]), make_and_inst(get_true())]),
        "an instruction follows a terminator"
    );
    let end = make_void_inst(Op::End, &[]);
    assert_eq!(
        verify_lowered(&[make_void_inst(Op::Else, &[])]),
        "a marker is invalid in its construct"
    );
    let [header, continuing] = [make_void_inst(Op::Loop, &[]), make_void_inst(Op::Continuing, &[])];
    assert_eq!(
        verify_lowered(&[header, continuing, make_void_inst(Op::Return, &[]), end]),
        "a terminator exits a continuing block"
    );
    let missing_return =
        verify_function(IrForm::Lowered, TypeId::BOOL, &[make_and_inst(get_true())]);
    assert_eq!(missing_return, "a path has no return value");
}

#[test]
fn operation_must_be_well_typed_and_allowed_in_its_form() {
    let type_error = "the operand or result types are invalid for the operation";
    assert_eq!(
        verify_lowered(&[(Op::Binary(BinaryOp::Add), TypeId::BOOL, vec![get_true(), get_true()])]),
        type_error
    );
    assert_eq!(
        verify_lowered(&[make_void_inst(Op::If, &[]), make_void_inst(Op::End, &[])]),
        type_error
    );
    let terminate = Op::Intrinsic(Intrinsic::RayQueryTerminate);
    assert_eq!(verify_lowered(&[make_void_inst(terminate, &[])]), type_error);
    assert_eq!(verify_lowered(&[(Op::NonUniform, TypeId::BOOL, vec![get_true()])]), type_error);
    let kill = [make_void_inst(Op::Kill, &[])];
    assert_eq!(verify_lowered(&kill), "");
    assert_eq!(
        verify_function(IrForm::Checked, TypeId::VOID, &kill),
        "the operation is not allowed in this form"
    );
}

#[test]
fn a_matrix_operation_has_the_operands_of_its_form() {
    use wgslc_ir::{
        Access, AddressSpace, Majorness, MatrixComponent, MatrixOp, MatrixRole, SubgroupMatrix,
        Type,
    };
    let mut template = Module::default();
    let [left, right, result] =
        [MatrixRole::Left, MatrixRole::Right, MatrixRole::Result].map(|role| {
            let matrix =
                SubgroupMatrix { role, component: MatrixComponent::I8, columns: 8, rows: 8 };
            template.types.intern(Type::SubgroupMatrix(matrix))
        });
    let is_valid = |form, op, ty, operand_types: &[TypeId]| {
        let mut module = template.clone();
        let (name, span, start) = (module.names.add("f"), Span::NONE, module.code.next_id());
        let add_parameter = |&ty: &TypeId| module.code.push(Op::Param(name), ty, &[], span).into();
        let operands: Vec<Value> = operand_types.iter().map(add_parameter).collect();
        let end = module.code.push(Op::SubgroupMatrix(op), ty, &operands, span).next();
        let (body, return_type) = (InstRange { start, end }, TypeId::VOID);
        let (flags, uses, pipeline_checks) = (FunctionFlags::empty(), List::EMPTY, List::EMPTY);
        module.functions.push(Function {
            name,
            span,
            return_type,
            body,
            flags,
            uses,
            pipeline_checks,
        });
        verify_module(&module, form).is_ok()
    };
    let [pointer, private] = [AddressSpace::Storage, AddressSpace::Private]
        .map(|space| TypeId::pointer(space, Access::ReadWrite, TypeId::U32));
    let (load, store) = (MatrixOp::Load(Majorness::RowMajor), MatrixOp::Store(Majorness::RowMajor));
    let (count, void) = (TypeId::U32, TypeId::VOID);
    assert!(is_valid(IrForm::Checked, load, left, &[pointer, count, count]));
    assert!(!is_valid(IrForm::Checked, load, left, &[pointer, count]));
    for (op, ty, valid, invalid) in [
        (load, left, &[pointer, count][..], &[private, count][..]),
        (store, void, &[pointer, count, left], &[pointer, count, count, left]),
        (MatrixOp::Splat, left, &[TypeId::I32], &[TypeId::U32]),
        (MatrixOp::Scale, left, &[left, TypeId::I32], &[TypeId::I32, left]),
        (MatrixOp::Add, left, &[left, left], &[left, right]),
        (MatrixOp::MultiplyAccumulate, result, &[left, right, result], &[right, left, result]),
    ] {
        assert!(is_valid(IrForm::Lowered, op, ty, valid), "{op}");
        assert!(!is_valid(IrForm::Lowered, op, ty, invalid), "{op}");
    }
}
