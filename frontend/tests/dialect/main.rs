//! The dialects: what each accepts and means, and what the default dialect says about it. The
//! rendered diagnostics have snapshots in the root package, under `tests/diagnostics/dialect`.

mod capabilities;
mod cooperative_matrices;
mod dawn;
mod departures;
mod extensions;
mod non_uniform;
mod subgroup_matrices;

use wgslc_frontend::{CheckedModule, parse_and_check};
use wgslc_ir::{Diagnostic, Dialect, Features, IrForm, Severity, verify_module};

const WGPU: Features = Features::ALL.with_dialect(Dialect::Wgpu);
const DAWN: Features = Features::ALL.with_dialect(Dialect::Dawn);

/// Checks `source` in the `wgpu` dialect, and verifies its IR.
#[track_caller]
fn assert_valid(source: &str) -> CheckedModule {
    assert_valid_with(source, WGPU)
}

#[track_caller]
fn assert_valid_with(source: &str, features: Features) -> CheckedModule {
    let checked = parse_and_check(source, features)
        .unwrap_or_else(|errors| panic!("{source}\nwas rejected: {errors:#?}"));
    verify_module(&checked.module, IrForm::Checked)
        .unwrap_or_else(|error| panic!("{source}\nhas invalid IR: {error:?}"));
    checked
}

#[track_caller]
fn collect_errors(source: &str, features: Features) -> Vec<Diagnostic> {
    let Err(diagnostics) = parse_and_check(source, features) else {
        panic!("{source}\nwas accepted")
    };
    diagnostics.into_iter().filter(|diagnostic| diagnostic.severity == Severity::Error).collect()
}

/// Asserts that `source` has one error in the `wgpu` dialect, whose message contains `expected`.
#[track_caller]
fn assert_rejected(source: &str, expected: &str) {
    assert_rejected_with(source, WGPU, expected);
}

#[track_caller]
fn assert_rejected_with(source: &str, features: Features, expected: &str) {
    let errors = collect_errors(source, features);
    let is_expected = matches!(&errors[..], [error] if error.message.contains(expected));
    assert!(is_expected, "{source}\nshould have one error with \"{expected}\": {errors:#?}");
}

/// The subgroup matrix instructions of `checked` in the text form, without their result ids.
fn list_matrix_ops(checked: &CheckedModule) -> Vec<String> {
    let text = checked.module.to_string();
    let ops = text.lines().map(|line| line.split_once(" = ").map_or(line.trim(), |(_, op)| op));
    ops.filter(|op| op.starts_with("matrix_")).map(str::to_owned).collect()
}

fn names_flag(diagnostic: &Diagnostic) -> bool {
    diagnostic.notes.iter().any(|note| note.contains("`--dialect wgpu`"))
}
