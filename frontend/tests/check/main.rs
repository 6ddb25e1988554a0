//! Tests of the checker's validation results and emitted IR. Its diagnostics have snapshots in the
//! root package, under `tests/diagnostics/check`.

mod buffer_views;
mod code;
mod features;
mod limits;
mod rules;

use wgslc_ir::{Diagnostic, Features, IrForm, Module, Severity, verify_module};

/// The verified module, or the errors.
fn check_source(source: &str, features: Features) -> Result<Module, Vec<Diagnostic>> {
    match wgslc_frontend::parse_and_check(source, features) {
        Ok(checked) => {
            verify_module(&checked.module, IrForm::Checked)
                .expect("the checker's IR is well formed");
            Ok(std::sync::Arc::unwrap_or_clone(checked.module))
        }
        Err(diagnostics) => Err(diagnostics
            .into_iter()
            .filter(|diagnostic| diagnostic.severity == Severity::Error)
            .collect()),
    }
}

fn truncate_source(source: &str) -> &str {
    source.get(..400).unwrap_or(source)
}

#[track_caller]
fn assert_valid_with(source: &str, features: Features) -> Module {
    match check_source(source, features) {
        Ok(module) => module,
        Err(errors) => panic!("{}\nwas rejected: {errors:#?}", truncate_source(source)),
    }
}

#[track_caller]
fn assert_valid(source: &str) -> Module {
    assert_valid_with(source, Features::ALL)
}

/// Asserts that there is exactly one error, and that its message contains `expected`.
#[track_caller]
fn assert_rejected_with(source: &str, features: Features, expected: &str) {
    let errors = check_source(source, features).err().unwrap_or_default();
    let is_expected = matches!(&errors[..], [error] if error.message.contains(expected));
    assert!(
        is_expected,
        "{}\nshould have one error with \"{expected}\": {errors:#?}",
        truncate_source(source)
    );
}

#[track_caller]
fn assert_rejected(source: &str, expected: &str) {
    assert_rejected_with(source, Features::ALL, expected);
}
