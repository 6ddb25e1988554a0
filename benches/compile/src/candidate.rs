//! The compiler under test: wgslc, end to end and per phase.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use wgslc::{Features, Module, Options};
use wgslc_frontend::syntax::lex_files;
use wgslc_frontend::{check, parse, uniformity};

use crate::Shader;

pub const PHASES: [&str; 7] = ["lex", "parse", "check", "uniformity", "lower", "emit", "free"];

/// The value of each override without a default. It is valid for every type, as an array count and
/// as a divisor.
const OVERRIDE_VALUE: f64 = 1.0;

/// A shader that wgslc has compiled once, with the options to repeat the compilation.
pub struct CompiledShader {
    pub options: Options,
    pub module: Module,
    pub words: Vec<u32>,
    /// The options and the words of `-O`.
    pub optimized: (Options, Vec<u32>),
}

impl CompiledShader {
    pub fn new(&Shader { ref source, dialect, .. }: &Shader) -> Result<Self> {
        let module = Module::parse_with(source, &Features::ALL.with_dialect(dialect))?;
        let overrides = (module.reflection().overrides.iter())
            .filter(|declaration| declaration.required)
            // WebGPU, and so naga, identifies an override that has an `@id` only by that id.
            .map(|declaration| {
                (
                    declaration.id.map_or_else(|| declaration.name.clone(), |id| id.to_string()),
                    OVERRIDE_VALUE,
                )
            })
            .collect();
        let options = Options { dialect, overrides, ..Options::default() };
        let words = module.compile(&options)?.words;
        let optimized_options = Options { optimize: true, ..options.clone() };
        let optimized_words = module.compile(&optimized_options)?.words;
        Ok(Self { options, module, words, optimized: (optimized_options, optimized_words) })
    }

    /// The minor number of the SPIR-V version, which is above 3 only if the shader requires it.
    pub fn minor_version(&self) -> u8 {
        self.words[1].to_le_bytes()[1]
    }

    /// Compiles `source` once, as `wgslc::compile` does, timing each of the [`PHASES`].
    pub fn time_phases(&self, source: &str) -> [Duration; PHASES.len()] {
        let mut phase_start = Instant::now();
        let mut end_phase = || {
            let start = std::mem::replace(&mut phase_start, Instant::now());
            phase_start - start
        };
        let mut diagnostics = Vec::new();
        let features = wgslc_ir::Features::ALL.with_dialect(self.options.dialect);
        let tokens = black_box(lex_files(source, &[], features.dialect));
        let lexing = end_phase();
        let ast = black_box(parse(tokens, &mut diagnostics));
        let parsing = end_phase();
        let mut checked = black_box(check(&ast, features, &mut diagnostics));
        let checking = end_phase();
        uniformity::check(&checked, &ast.filters, &features, &mut diagnostics);
        uniformity::remove_uniform_accesses(&mut checked);
        let analysing = end_phase();
        let lowered = black_box(wgslc_lower::lower_module(&checked, &self.options))
            .expect("the shader is valid");
        let lowering = end_phase();
        let options = wgslc_backend::Options { version: lowered.version, ..Default::default() };
        let spirv = black_box(wgslc_backend::emit(&lowered.module, &options));
        let emitting = end_phase();
        drop((ast, checked, lowered, spirv, diagnostics));
        [lexing, parsing, checking, analysing, lowering, emitting, end_phase()]
    }
}
