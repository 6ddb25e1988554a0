//! Rejection sampling of test cases: a program, its inputs and its compile flags, from one seed.

use std::fmt::{self, Display, Formatter};

use fastrand::Rng;

use crate::ast::{AddressSpace, Declaration, Dialect, Expression, Program, Scalar, VariableKind};
use crate::generate::{generate_inputs, generate_program, preload_buffers};
use crate::interpreter::{Inputs, decode_buffer, run_program};
use crate::options::CompileFlag;
use crate::worker::{BindingKind, Compiler, Job};

/// A dispatch costs much less than a pipeline, so each program runs on several inputs.
const MAX_DISPATCHES: usize = 3;

#[derive(Clone)]
pub struct TestCase {
    pub(crate) program: Program,
    /// One element for each dispatch.
    pub(crate) inputs: Vec<Inputs>,
    pub(crate) flags: Vec<CompileFlag>,
}

impl TestCase {
    /// `optimize` changes the compile flags, and not the program.
    pub fn new(seed: u64, dialect: Dialect, optimize: bool) -> Self {
        let mut rng = Rng::with_seed(seed);
        loop {
            let program = generate_program(&mut rng, dialect);
            let inputs: Vec<_> = (0..2 * MAX_DISPATCHES)
                .map(|_| generate_inputs(&mut rng, &program))
                .filter(|inputs| run_program(&program, inputs).is_ok())
                .take(MAX_DISPATCHES)
                .collect();
            if !inputs.is_empty() {
                let flags = CompileFlag::RANDOMIZED.into_iter().filter(|_| rng.u8(..4) == 0);
                let flags = flags.chain(optimize.then_some(CompileFlag::Optimize)).collect();
                return Self { program, inputs, flags };
            }
        }
    }

    /// Compiles the program with `Workarounds::ALL` if `is_enabled`.
    pub fn with_all_workarounds(mut self, is_enabled: bool) -> Self {
        self.flags.extend(is_enabled.then_some(CompileFlag::AllWorkarounds));
        self
    }

    pub(crate) fn to_job(&self, compiler: Compiler, preloads_buffers: bool) -> Job {
        let mut program = self.program.clone();
        if preloads_buffers {
            preload_buffers(&mut program);
        }
        if let Compiler::Naga = compiler {
            // The test harness passes no overrides to wgpu, so their values go into the source.
            for Declaration { variable, initializer } in &mut program.globals {
                if let VariableKind::Override { value, .. } = &variable.kind {
                    *initializer = Some(Expression::from_bits(&variable.ty, value[0]));
                }
            }
        }
        let bindings = program.iter_buffers().map(|buffer| match buffer.address_space() {
            Some(AddressSpace::Uniform) => BindingKind::Uniform,
            Some(AddressSpace::ReadOnlyStorage) => BindingKind::ReadOnlyStorage,
            _ => BindingKind::Storage,
        });
        let inputs = self.inputs.iter().map(|inputs| {
            program.iter_buffers().map(|buffer| inputs[&buffer.id].clone()).collect()
        });
        Job {
            compiler,
            dialect: program.dialect,
            source: program.to_string(),
            flags: self.flags.clone(),
            overrides: self.collect_overrides(),
            bindings: bindings.collect(),
            inputs: inputs.collect(),
        }
    }

    fn collect_overrides(&self) -> Vec<(String, f64)> {
        let overrides =
            self.program.globals.iter().filter_map(|Declaration { variable, .. }| {
                let VariableKind::Override { value, is_supplied: true } = &variable.kind else {
                    return None;
                };
                Some((variable.name.clone(), decode_scalar(variable.ty.first_scalar(), value[0])))
            });
        overrides.collect()
    }
}

fn decode_scalar(scalar: Scalar, bits: u64) -> f64 {
    match scalar {
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        _ => scalar.decode_integer(bits) as f64,
    }
}

/// WGSL, with the flags, overrides and inputs in comments.
impl Display for TestCase {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "// flags: {:?}", self.flags)?;
        for (name, value) in self.collect_overrides() {
            writeln!(f, "// override: {name} = {value}")?;
        }
        for inputs in &self.inputs {
            f.write_str("// input:")?;
            for buffer in self.program.iter_buffers() {
                write!(f, " {} =", buffer.name)?;
                for (scalar, bits) in decode_buffer(&buffer.ty, &inputs[&buffer.id]) {
                    match scalar {
                        Scalar::F32 => write!(f, " {}", decode_scalar(scalar, bits))?,
                        _ => write!(f, " {}", scalar.decode_integer(bits))?,
                    }
                }
                f.write_str(";")?;
            }
            writeln!(f)?;
        }
        self.program.fmt(f)
    }
}
