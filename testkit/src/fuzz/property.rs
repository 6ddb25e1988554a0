//! The invariants that hold for any source and any options.

use std::cell::RefCell;
use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use spirv::{Capability, Op};
use wgslc::{
    Diagnostic, Error, ErrorKind, Module, Options, Output, Renderer, Severity, SourceFile,
};

use super::options::{OptionDecoder, detect_dialect};
use crate::spirv::{get_environment, iter_instructions, validate_for};

/// The result of compiling an input, ordered by the last phase reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    InvalidShader,
    /// Shader creation succeeds, and pipeline creation fails with the decoded options.
    InvalidPipeline,
    Compiled,
}

/// Compiles `input` with the options that it encodes. A debug build also verifies the IR.
///
/// # Panics
/// If the compiler panics or reports an internal error, a diagnostic cannot be rendered, or the
/// module is invalid, inconsistent with its reflection or nondeterministic.
pub fn check_input(input: &str) -> Outcome {
    let mut decoder = OptionDecoder::new(input);
    let files = split_into_files(input, &mut decoder);
    let module = match Module::parse_files(&files, &decoder.decode_features(detect_dialect(input)))
    {
        Ok(module) => module,
        Err(error) => {
            check_rejection(&files, &error, None);
            return Outcome::InvalidShader;
        }
    };
    check_module(&module, &files, &mut decoder)
        .map_or(Outcome::InvalidPipeline, |_| Outcome::Compiled)
}

/// Compiles `module` with the options that `decoder` yields, and returns them if that succeeds.
pub(super) fn check_module(
    module: &Module,
    files: &[SourceFile],
    decoder: &mut OptionDecoder,
) -> Option<Options> {
    check_diagnostics(files, module.warnings());
    let has_extra_checks = decoder.next_flag(8);
    let options = decoder.decode_options(module.reflection());
    let output = match module.compile(&options) {
        Ok(output) => output,
        Err(error) => {
            check_rejection(files, &error, Some(&options));
            return None;
        }
    };
    validate_cached(&output.words, &options);
    check_reflection(&output);
    if has_extra_checks {
        let second_output = module.compile(&options).expect("the first compilation succeeded");
        assert!(second_output.words == output.words, "nondeterministic output with {options:?}");
        wgslc::disassemble(&output.words).expect("a valid module has a listing");
        assert!(!module.lowered_ir(&options).expect("the first compilation succeeded").is_empty());
        std::hint::black_box(module.checked_ir());
    }
    Some(options)
}

/// Occasionally splits `input` into two files, after a line that probably ends a declaration.
fn split_into_files<'a>(input: &'a str, decoder: &mut OptionDecoder) -> Vec<SourceFile<'a>> {
    let texts = match input.find("\n}\n").filter(|_| decoder.next_flag(8)) {
        Some(offset) => <[_; 2]>::from(input.split_at(offset + 2)).to_vec(),
        None => vec![input],
    };
    texts.into_iter().map(|text| SourceFile { name: "input.wgsl", text }).collect()
}

pub(super) fn check_rejection(files: &[SourceFile], error: &Error, options: Option<&Options>) {
    assert_ne!(error.kind(), ErrorKind::Internal, "{error}\nwith {options:?}");
    let has_error =
        error.diagnostics().iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    assert!(has_error, "rejected without an error diagnostic: {error}");
    check_diagnostics(files, error.diagnostics());
}

fn check_diagnostics(files: &[SourceFile], diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        let label_locations = diagnostic.labels.iter().map(|label| &label.location);
        for location in diagnostic.location.iter().chain(label_locations) {
            let text = files[location.file].text.get(location.span.clone());
            assert!(
                text.is_some(),
                "{location:?} is not a valid range of the source: {diagnostic}"
            );
        }
    }
    if !diagnostics.is_empty() {
        let rendered = Renderer::for_files(files).render(diagnostics);
        assert!(!rendered.contains('\x1b'), "the diagnostic has an escape character: {rendered:?}");
    }
}

/// Caches results by hash, since validation dominates the run time and many mutations leave `words`
/// unchanged.
fn validate_cached(words: &[u32], options: &Options) {
    thread_local! {
        static VALIDATED_HASHES: RefCell<HashSet<u64, RandomState>> = RefCell::default();
    }
    let environment = get_environment(words, options.device.standard_uniform_layout);
    VALIDATED_HASHES.with_borrow_mut(|hashes| {
        let hash = hashes.hasher().hash_one((&environment, words));
        if !hashes.contains(&hash) {
            if let Err(message) = validate_for(&environment, words) {
                panic!("invalid SPIR-V: {message}\nwith {options:?}");
            }
            hashes.insert(hash);
        }
    });
}

fn check_reflection(Output { words, reflection, .. }: &Output) {
    let find_operands = |opcode| {
        iter_instructions(words)
            .filter_map(move |(op, operands)| (op == opcode).then_some(operands))
    };
    let capabilities: HashSet<_> = find_operands(Op::Capability)
        .map(|operands| {
            format!("{:?}", Capability::from_u32(operands[0]).expect("the module is valid"))
        })
        .collect();
    assert_eq!(capabilities, reflection.capabilities.iter().cloned().collect());

    // A shader without entry points gets a placeholder.
    assert_eq!(find_operands(Op::EntryPoint).count(), reflection.entry_points.len().max(1));

    // A host compares only the reflected matrices with the device's.
    let entry_points = reflection.entry_points.iter();
    let matrices: HashSet<_> = entry_points.flat_map(|entry| &entry.subgroup_matrices).collect();
    let declared_count = find_operands(Op::TypeCooperativeMatrixKHR).count();
    assert!(declared_count <= matrices.len(), "{declared_count} matrix types, not {matrices:?}");

    let find_decoration_values = |decoration: spirv::Decoration| {
        find_operands(Op::Decorate)
            .filter(move |operands| operands[1] == decoration as u32)
            .map(|operands| operands[2])
    };
    let constants = &reflection.specialization_constants;
    for id in find_decoration_values(spirv::Decoration::SpecId) {
        let is_listed =
            constants.iter().any(|constant| constant.id == id || constant.is_set_id == Some(id));
        assert!(is_listed, "specialization constant {id} is not among {constants:?}");
    }
}
