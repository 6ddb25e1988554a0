//! Uniformity analysis, rule by rule.

mod calls;
mod control_flow;
mod scale;
mod sources;
mod variables;

use wgslc_frontend::parse_and_check;
use wgslc_ir::{Diagnostic, Features, Severity};

/// The declarations that precede every test's source.
const PRELUDE: &str = "
    enable subgroups;
    @group(0) @binding(0) var<uniform> uniform_value: i32;
    var<private> non_uniform: i32;
    fn barrier() { workgroupBarrier(); }
    fn require_uniform(value: i32) { if value == 0 { barrier(); } }
";

/// The diagnostics of `declarations`, all of which must be about uniformity.
#[track_caller]
fn collect_diagnostics(declarations: &str, features: Features) -> Vec<Diagnostic> {
    let source = format!("{PRELUDE}{declarations}");
    let diagnostics =
        parse_and_check(&source, features).map_or_else(|errors| errors, |checked| checked.warnings);
    for diagnostic in &diagnostics {
        let message = &diagnostic.message;
        let is_uniformity_failure =
            message.ends_with("uniform control flow") || message.ends_with("uniform");
        assert!(is_uniformity_failure, "{message} in `{declarations}`");
    }
    diagnostics
}

#[track_caller]
fn collect_severities(declarations: &str) -> Vec<Severity> {
    collect_diagnostics(declarations, Features::ALL)
        .iter()
        .map(|diagnostic| diagnostic.severity)
        .collect()
}

#[track_caller]
fn assert_module_accepted(declarations: &str) {
    assert_eq!(collect_severities(declarations), [], "in `{declarations}`");
}

#[track_caller]
fn assert_module_rejected(declarations: &str) {
    assert_eq!(collect_severities(declarations), [Severity::Error], "in `{declarations}`");
}

#[track_caller]
fn assert_body_accepted(body: &str) {
    assert_module_accepted(&format!("fn f() {{ {body} }}"));
}

/// Asserts that `body` has one error, and none with `uniform_value` in place of `non_uniform`.
#[track_caller]
fn assert_body_rejected(body: &str) {
    assert_module_rejected(&format!("fn f() {{ {body} }}"));
    assert_body_accepted(&body.replace("non_uniform", "uniform_value"));
}
