//! Large functions. Quadratic work on any of these would exceed the step limit.

use wgslc_frontend::parse_and_check;
use wgslc_ir::{Features, limits};

use crate::{
    assert_body_accepted, assert_body_rejected, assert_module_rejected, collect_diagnostics,
};

const COUNT: usize = 10_000;

fn concat_items(item: impl Fn(usize) -> String) -> String {
    (0..COUNT).map(item).collect()
}

/// Declares `COUNT` variables, runs `statements`, and requires `v7` to be uniform.
fn declare_variables(statements: &str) -> String {
    format!("{} {statements} require_uniform(v7);", concat_items(|i| format!("var v{i} = 0;")))
}

#[test]
fn many_variables_with_many_branches() {
    let branch = |i| format!("if uniform_value == {i} {{ v{i} = non_uniform; }}");
    assert_body_rejected(&declare_variables(&concat_items(branch)));
    assert_body_rejected(&declare_variables(&format!(
        "{} {{}}",
        concat_items(|i| branch(i) + " else ")
    )));
    let cases = concat_items(|i| format!("case {i} {{ v{i} = non_uniform; }}"));
    assert_body_rejected(&declare_variables(&format!(
        "switch uniform_value {{ {cases} default {{}} }}"
    )));
}

#[test]
fn many_variables_with_many_loops_and_exits() {
    assert_body_rejected(&declare_variables(&concat_items(|i| {
        format!("while uniform_value == 0 {{ v{i} = non_uniform; }}")
    })));
    let exits = concat_items(|i| {
        format!(
            "v{i} = non_uniform; if uniform_value == 0 {{ break; }} if uniform_value == 1 {{ continue; }}"
        )
    });
    assert_body_rejected(&declare_variables(&format!("loop {{ {exits} }}")));
}

#[test]
fn long_call_chain() {
    let chain = concat_items(|i| format!("fn f{}(a: i32) {{ f{i}(a); }}", i + 1));
    assert_module_rejected(&format!(
        "fn f0(a: i32) {{ require_uniform(a); }} {chain} fn f() {{ f{COUNT}(non_uniform); }}"
    ));
}

#[test]
fn long_failure_path_is_abbreviated() {
    let body = format!("var x = non_uniform; {} require_uniform(x);", "x += 1;".repeat(COUNT));
    let diagnostics = collect_diagnostics(&format!("fn f() {{ {body} }}"), Features::ALL);
    assert!(matches!(&diagnostics[..], [only] if only.labels.len() < 10));
}

/// A function whose analysis has a step count of `steps` at the last limit check, which is at `g()`.
fn generate_with_step_count(steps: usize) -> String {
    const DEPTH: usize = 100;
    // Each loop merges a variable again for each loop inside it. A plain store is one step.
    let (loop_steps, steps_per_variable) = (3 * DEPTH + 4, 2 * DEPTH * DEPTH + 3 * DEPTH + 2);
    let remaining = steps - loop_steps;
    let (variables, stores) = (0..remaining / steps_per_variable, remaining % steps_per_variable);
    let declarations: String = variables.clone().map(|i| format!("var v{i} = 0;")).collect();
    let assignments: String = variables.map(|i| format!("v{i} = a;")).collect();
    let (open, close) = ("while a == 0 {".repeat(DEPTH), "}".repeat(DEPTH));
    let stores = "v0 = a;".repeat(stores);
    format!(
        "fn g() {{}} fn f(a: i32) {{
            {declarations} {open} {assignments} workgroupBarrier(); {close}
            {stores} g(); workgroupBarrier();
        }}"
    )
}

#[test]
fn step_limit_is_exact() {
    let diagnostics = |steps| {
        parse_and_check(&generate_with_step_count(steps), Features::ALL).err().unwrap_or_default()
    };
    assert_eq!(diagnostics(limits::MAX_UNIFORMITY_STEPS), []);
    let limit = format!("more than {} steps", limits::MAX_UNIFORMITY_STEPS);
    let over_limit = diagnostics(limits::MAX_UNIFORMITY_STEPS + 1);
    assert!(matches!(&over_limit[..], [only] if only.message.contains(&limit)), "{over_limit:?}");
}

#[test]
fn long_pointer_chain_resolves_to_its_root_identifier() {
    let chain = concat_items(|i| format!("let p{} = p{i}; *p{i} = 0;", i + 1));
    assert_body_accepted(&format!(
        "var x = non_uniform; let p0 = &x; {chain} require_uniform(*p{COUNT});"
    ));
    assert_body_rejected(&format!(
        "var a = array(non_uniform); let p0 = &a[0]; {chain} require_uniform(*p{COUNT});"
    ));
}
