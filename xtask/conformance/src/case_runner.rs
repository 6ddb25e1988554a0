//! Runs one case and compares the result with its expectation: a suite case in process, and a
//! `.wgsl` file through the `wgslc` binary. Validation is memoized by the module's words.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Mutex;

use testkit::suite::header::Header;
use testkit::suite::{Case, CliRunner, Expectation};
use testkit::{panics, spirv};
use wgslc::{Error, ErrorKind, Module, Options, Severity};

/// The last stage that a case is run through.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum FinalStage {
    Compile,
    /// Validates each module, and dispatches it if the case has expected results.
    Validate,
    /// Also reassembles each module's text, and compares the two modules.
    RoundTrip,
}

#[derive(Debug)]
pub struct Failure {
    /// One line, by which the report groups failures after normalizing it.
    pub cause: String,
    pub detail: String,
}

impl Failure {
    pub fn new(category: &str, detail: String) -> Self {
        let cause = match detail.lines().next() {
            Some(first_line) => format!("{category}: {first_line}"),
            None => category.to_owned(),
        };
        Self { cause, detail }
    }

    pub fn from_compiler_error(category: &str, error: &Error) -> Self {
        let mut diagnostics = error.diagnostics().iter();
        let first_error = diagnostics.find(|diagnostic| diagnostic.severity == Severity::Error);
        let message = first_error.map_or("", |diagnostic| &diagnostic.message);
        Self { cause: format!("{category}: {message}"), detail: error.to_string() }
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        let detail = format!("{error:#}");
        Self { cause: detail.lines().next().unwrap_or_default().to_owned(), detail }
    }
}

pub type CaseResult = Result<(), Failure>;

pub struct CaseRunner<'a> {
    final_stage: FinalStage,
    /// The options of every suite case, apart from its entry point and overrides.
    options: Options,
    cli_runner: &'a CliRunner,
    /// Many cases differ only in constants that are folded away.
    validated_modules: Mutex<HashSet<Vec<u32>>>,
}

impl<'a> CaseRunner<'a> {
    pub fn new(final_stage: FinalStage, options: Options, cli_runner: &'a CliRunner) -> Self {
        Self { final_stage, options, cli_runner, validated_modules: Mutex::default() }
    }

    pub fn run_case(&self, case: &Case) -> CaseResult {
        let result = panics::catch_panic(|| match &case.expectation {
            Expectation::Header(path) => self.run_header_file(path, &case.wgsl),
            _ => self.run_in_process(case),
        });
        result.unwrap_or_else(|panic| Err(Failure::new("panic", panic)))
    }

    fn run_header_file(&self, path: &Path, source: &str) -> CaseResult {
        if self.final_stage == FinalStage::Compile {
            self.cli_runner.check_compilation(path, &Header::parse(source)?)?;
        } else if let Some(words) = self.cli_runner.run_file(path)? {
            self.check_round_trip(&words)?;
        }
        Ok(())
    }

    fn run_in_process(&self, case: &Case) -> CaseResult {
        let expects_error = matches!(case.expectation, Expectation::Invalid);
        let features = case.get_features().expect("cases in other dialects are not run");
        let result = Module::parse_with(&case.wgsl, &features);
        let Some(module) = check_creation("shader", result, expects_error)? else { return Ok(()) };
        if matches!(case.expectation, Expectation::Warning) && module.warnings().is_empty() {
            return Err(Failure::new("no warning", String::new()));
        }

        let mut options = self.options.clone();
        options.entry_point.clone_from(&case.entry_point);
        options.overrides.clone_from(&case.overrides);
        // The suites of dialects record no override values.
        if matches!(case.expectation, Expectation::Valid | Expectation::Warning)
            || case.dialect.is_some() && case.overrides.is_empty()
        {
            options.overrides = choose_override_values(&module);
        }
        let expects_error = matches!(case.expectation, Expectation::PipelineInvalid);
        let output = check_creation("pipeline", module.compile(&options), expects_error)?;
        let Some(output) = output.filter(|_| self.final_stage >= FinalStage::Validate) else {
            return Ok(());
        };

        let has_standard_layout = options.device.standard_uniform_layout;
        let environment = spirv::get_environment(&output.words, has_standard_layout);
        self.validate_module(&environment, &output.words)?;
        if let Expectation::Dispatch(dispatch) = &case.expectation {
            dispatch.check_module(&environment, output.words)?;
        }
        Ok(())
    }

    fn validate_module(&self, environment: &str, words: &[u32]) -> CaseResult {
        let lock_cache = || self.validated_modules.lock().expect("no panic occurs under the lock");
        if !lock_cache().contains(words) {
            spirv::validate_for(environment, words)
                .map_err(|message| Failure::new("invalid SPIR-V", message))?;
            self.check_round_trip(words)?;
            lock_cache().insert(words.to_vec());
        }
        Ok(())
    }

    fn check_round_trip(&self, words: &[u32]) -> CaseResult {
        if self.final_stage < FinalStage::RoundTrip {
            return Ok(());
        }
        let text = wgslc::disassemble(words)
            .map_err(|error| Failure::from_compiler_error("disassembly", &error))?;
        testkit::round_trip::check_round_trip(words, &text)
            .map_err(|error| Failure::new("round trip", error))
    }
}

/// Compares the `result` of creating a shader or a pipeline with `expects_error`, and returns `None`
/// for an expected error. An internal error is never expected.
fn check_creation<T>(
    object_kind: &str,
    result: Result<T, Error>,
    expects_error: bool,
) -> Result<Option<T>, Failure> {
    match (result, expects_error) {
        (Ok(object), false) => Ok(Some(object)),
        (Ok(_), true) => Err(Failure::new(&format!("{object_kind} accepted"), String::new())),
        (Err(error), true) if error.kind() != ErrorKind::Internal => Ok(None),
        (Err(error), _) => {
            Err(Failure::from_compiler_error(&format!("{object_kind} rejected"), &error))
        }
    }
}

/// Gives 1 to each override that has no initializer. It is valid as an element count, a workgroup
/// size, a divisor and a shift amount.
pub fn choose_override_values(module: &Module) -> Vec<(String, f64)> {
    let required = module.reflection().overrides.iter().filter(|declaration| declaration.required);
    required.map(|declaration| (declaration.name.clone(), 1.0)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run_valid_case(declaration: &str) -> CaseResult {
        let wgsl = format!("{declaration}; @compute @workgroup_size(size) fn main() {{}}");
        let case = Case::from_json(&format!(r#"{{"id":"","expect":"valid","wgsl":"{wgsl}"}}"#));
        let cli_runner =
            CliRunner { compiler: "".into(), flags: Vec::new(), has_standard_layout: false };
        CaseRunner::new(FinalStage::Validate, Options::default(), &cli_runner).run_case(&case?)
    }

    #[test]
    fn an_internal_error_is_never_expected() {
        let result = wgslc::catch_panic::<(), Error>(|| panic!("a compiler bug"));
        let failure = check_creation("shader", result, true).unwrap_err();
        assert!(failure.cause.contains("internal compiler error"), "{failure:?}");
    }

    #[test]
    fn a_valid_case_must_create_a_pipeline() {
        run_valid_case("override size: u32").unwrap();
        let failure = run_valid_case("override size = 0u").unwrap_err();
        assert!(failure.cause.starts_with("pipeline rejected"), "{failure:?}");
    }
}
