//! Edge cases of validation rules, and error recovery.

use wgslc_ir::{Builtin, FunctionFlags, PipelineCheck, Use};

use crate::{assert_rejected, assert_valid};

#[test]
fn a_short_circuited_operand_is_type_checked_but_not_evaluated() {
    assert_valid(
        "const a = false && 1 / 0 == 1; const b = true || i32(1 << 40) == 0; const_assert b && !a;",
    );
    assert_valid("const a = false && array(1, 2)[5] == 0;");
    assert_rejected("const a = true && 1 / 0 == 1;", "division by zero");
    assert_rejected("const a = false && 1 == true;", "cannot apply");
    assert_rejected("const a = false && array<i32, 1 - 1>()[0] == 0;", "at least 1");
    assert_rejected("override o: bool; const a = false && o;", "const-expression");
}

#[test]
fn a_phony_assignment_does_not_concretize() {
    assert_valid("fn f() { _ = 1 << 40; }");
    assert_rejected("fn f() { let x = 1 << 40; }", "out of range");
}

#[test]
fn a_runtime_operand_concretizes_the_others() {
    assert_valid(
        "fn f(n: u32) { let x: i32 = 1 << n; let y: f32 = array(1.0, 2)[n]; let z: u32 = array(1, 2)[0]; }",
    );
    assert_rejected("fn f(n: u32) { let x: u32 = 1 << n; }", "found `i32`");
    assert_rejected("override n: u32; fn f() { let x: u32 = vec2(1, 2)[n]; }", "found `i32`");
}

#[test]
fn override_sized_arrays_match_only_if_the_count_is_an_identifier() {
    let build_source = |count| {
        format!(
            "override n = 4; var<workgroup> a: array<u32, {count}>;
             fn f(p: ptr<workgroup, array<u32, {count}>>) {{}} fn g() {{ f(&a); }}"
        )
    };
    assert_valid(&build_source("n"));
    assert_rejected(&build_source("n + 0"), "expected");
    assert_rejected(&build_source("i32(n)"), "expected");
}

#[test]
fn static_use_follows_aliases_and_dead_code() {
    let module = assert_valid(
        "override n = 4; alias A = array<u32, n>; alias P = ptr<workgroup, A>; var<private> x: u32;
         fn f(p: P) { return; _ = x; discard; }
         fn g(p: P) { _ = n; }",
    );
    let [f, g] = module.functions.as_slice() else { panic!("there are two functions") };
    assert!(matches!(module.uses[f.uses], [Use::Global(_), Use::Override(_)]));
    assert!(matches!(module.uses[g.uses], [Use::Override(_)]));
    assert_eq!(f.flags, FunctionFlags::empty());
}

#[test]
fn function_flags_propagate_to_callers() {
    let module =
        assert_valid("fn f(c: bool) { if c { discard; return; } } fn g() { f(true); return; }");
    let flags: Vec<_> = module.functions.as_slice().iter().map(|function| function.flags).collect();
    assert_eq!(
        flags,
        [FunctionFlags::DISCARD | FunctionFlags::NESTED_RETURN, FunctionFlags::DISCARD]
    );
}

#[test]
fn outermost_override_expressions_are_checked_at_pipeline_creation() {
    let collect_checks = |body| {
        let module = assert_valid(&format!(
            "override o: i32; var<workgroup> a: array<i32, o>; fn f(x: i32) {{ {body} }}"
        ));
        let list = module.functions.as_slice()[0].pipeline_checks;
        let describe_check = |check: &PipelineCheck| match check {
            PipelineCheck::Evaluate(id) => format!("evaluate {:?}", module.override_exprs[*id].op),
            PipelineCheck::Operands { op, .. } => format!("operands {op:?}"),
            PipelineCheck::Buffer(_) => "buffer".to_owned(),
        };
        module.pipeline_checks[list].iter().map(describe_check).collect::<Vec<_>>()
    };
    assert_eq!(collect_checks("_ = o * o + 1;"), ["evaluate Binary(Add)"]);
    assert_eq!(collect_checks("_ = o > 0 && 1 / o > 0;"), ["evaluate Binary(LogicalAnd)"]);
    assert_eq!(
        collect_checks("return; _ = x / -o;"),
        ["operands Binary(Divide)", "evaluate Unary(Negate)"]
    );
    assert_eq!(collect_checks("_ = a[3];"), ["operands AccessDynamic"]);
    assert!(collect_checks("_ = false && x / o > 0;").is_empty());
}

#[test]
fn alias_analysis_follows_transitive_calls() {
    // More variables than one pass over the call graph handles.
    let build_source = |last_read_index: usize| {
        let declarations = (0..100).map(|index| {
            let read_index = if index == 99 { last_read_index } else { index + 1 };
            format!(
                "var<private> v{index}: i32; fn get{index}() -> i32 {{ return v{read_index}; }}
                 fn set{index}(p: ptr<private, i32>) {{ *p = get{index}(); }} fn use{index}() {{ set{index}(&v{index}); }}"
            )
        });
        declarations.collect::<String>()
    };
    assert_valid(&build_source(0));
    assert_rejected(&build_source(99), "`set99` accesses `v99`");
}

#[test]
fn errors_do_not_cascade() {
    for source in [
        "struct S { a: Nope, b: f32 } fn f(s: S) -> f32 { let t = S(1, 2); return s.a + s.b + t.b; }",
        "fn f(x: Nope) -> f32 { return x; } fn g() { _ = f(1) + 1; }",
        "const a = nope; var<private> b: array<f32, a>; fn f() { b[0] = a; }",
        "fn f() -> i32 { var x: i32 = nope; x++; if x > 0 { return x; } return 0; }",
        "struct S { @builtin(nope) p: vec4f } @vertex fn f() -> S { return S(); }",
    ] {
        assert_rejected(source, "unknown");
    }
}

/// The checker dispatches on these by name, and panics on one that it does not handle.
#[test]
fn every_templated_builtin_is_checked() {
    for builtin in Builtin::ALL.iter().filter(|builtin| builtin.takes_template()) {
        assert_rejected(&format!("fn f() {{ _ = {builtin}<array<u32>>(); }}"), "but is given 0");
    }
}
