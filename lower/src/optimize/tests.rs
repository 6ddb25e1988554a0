//! The verifier runs before and after the optimizer.

use super::*;
use wgslc_ir::{EntryPoint, FunctionFlags, List, Module, Span, Stage};

/// An entry point that loads a private variable inside an `If`, and stores the value back.
fn build_module() -> Builder {
    let mut b = Builder::new(&Module::default());
    let name = b.add_name("main");
    let global = crate::builder::create_global(name, wgslc_ir::AddressSpace::Private, TypeId::BOOL);
    let variable = b.module.globals.push(global).into();
    let start = b.next_id();
    let condition = b.emit_load(variable);
    b.begin_if(condition);
    let value = b.emit_load(variable);
    b.emit_void(Op::Store, &[variable, value]);
    b.end_construct();
    b.emit_void(Op::Store, &[variable, condition]);
    b.emit_terminator(Op::Return, &[]);
    let function = b.module.functions.push(Function {
        name,
        span: Span::NONE,
        return_type: TypeId::VOID,
        body: InstRange { start, end: b.next_id() },
        flags: FunctionFlags::empty(),
        uses: List::EMPTY,
        pipeline_checks: List::EMPTY,
    });
    b.module.entry_points.push(EntryPoint {
        function,
        stage: Stage::Fragment,
        attributes: Default::default(),
        workgroup_size: None,
        subgroup_size: None,
        parameter_io: Default::default(),
        result_io: None,
        interface: Default::default(),
    });
    b
}

/// Makes the store after the `If` use the value that is loaded inside it.
fn break_dominance(b: &mut Builder) {
    let code = &b.module.code;
    let find_last = |op| code.insts.ids().rfind(|&id| code[id].op == op).unwrap();
    let (load, store) = (find_last(Op::Load), find_last(Op::Store));
    let variable = code.operands(store)[0];
    b.set_operands(store, &[variable, load.into()]);
}

#[track_caller]
fn assert_dominance_error(result: Result<(), Diagnostic>, expected_note: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.message, "internal compiler error: an operand does not dominate its use");
    assert_eq!(error.notes.last().unwrap(), expected_note);
}

#[test]
fn invalid_input_is_not_blamed_on_a_pass() {
    assert_eq!(optimize_module(&mut build_module(), Safety::default()), Ok(()));
    let mut b = build_module();
    break_dominance(&mut b);
    assert_dominance_error(optimize_module(&mut b, Safety::default()), "before the optimizer");
}

#[test]
fn a_pass_that_breaks_dominance_is_blamed() {
    assert_dominance_error(
        run_verified(&mut build_module(), break_dominance),
        "after the optimizer",
    );
}
