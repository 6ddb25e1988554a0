//! The extensions of the dialects, and wgpu's departures from the specification.

mod atomics;
mod binding_arrays;
mod departures;
mod floats;
mod integers;
mod matrices;
mod memory;
mod mesh;
mod ray_model;
mod ray_pipelines;
mod ray_queries;
mod stages;

use std::fmt::Debug;

use testkit::gpu::bytemuck::Pod;
use testkit::gpu::wgpu::Features;
use testkit::gpu::{Buffer, Shader, get_gpu};
use testkit::spirv;
use wgslc::{Dialect, Options};

fn create_options() -> Options {
    Options { dialect: Dialect::Wgpu, ..Options::default() }
}

/// A shader, and the ways in which a test compiles it.
struct Builds {
    source: String,
    options: Options,
    features: Features,
    includes_naga: bool,
}

impl Builds {
    /// Compiles `source` by default, with `-O -g`, and with naga, which defines the dialect.
    fn new(source: impl Into<String>, features: Features) -> Self {
        Self { source: source.into(), options: create_options(), features, includes_naga: true }
    }

    /// For a shader that naga rejects, or for which naga's code has undefined behavior.
    fn without_naga(self) -> Self {
        Self { includes_naga: false, ..self }
    }

    fn with_options(mut self, configure: impl FnOnce(&mut Options)) -> Self {
        configure(&mut self.options);
        self
    }

    /// Asserts that the listing contains each of `fragments`, even if the device cannot run it.
    #[track_caller]
    fn assert_instructions(self, fragments: &[&str]) -> Self {
        let output = wgslc::compile(&self.source, &self.options);
        let words = output.unwrap_or_else(|error| panic!("{error}")).words;
        let listing = spirv::disassemble(&words).unwrap();
        for fragment in fragments {
            assert!(listing.contains(fragment), "`{fragment}` is not in:\n{listing}");
        }
        self
    }

    /// Validates each build, and calls `test` with it if the device has the features.
    #[track_caller]
    fn run(&self, test: impl Fn(Shader)) {
        let optimized = Options { optimize: true, debug_info: true, ..self.options.clone() };
        let builds = [
            ("default", Some(Shader::with_options(&self.source, &self.options))),
            ("optimized", Some(Shader::with_options(&self.source, &optimized))),
            ("naga", self.includes_naga.then(|| Shader::compile_with_naga(&self.source))),
        ];
        let missing_features = self.features - get_gpu().device.features();
        if !get_gpu().check_features(missing_features) {
            return;
        }
        for (name, shader) in builds {
            if let Some(shader) = shader {
                println!("running the {name} build");
                test(shader);
            }
        }
    }

    /// Runs one workgroup with the bindings of `testkit::gpu::run_compute`, and compares its output.
    #[track_caller]
    fn assert_output<I: Pod, O: Pod + PartialEq + Debug>(&self, input: &[I], expected: &[O]) {
        self.run(|shader| {
            assert_eq!(dispatch_once::<I, O>(shader, input, expected.len()), expected);
        });
    }
}

/// Binds a zeroed output of `count` elements at 0:0 and `input` at 0:1, and runs one workgroup.
fn dispatch_once<I: Pod, O: Pod>(shader: Shader, input: &[I], count: usize) -> Vec<O> {
    let output = Buffer::zeroed::<O>(count);
    let shader = shader.bind(0, 0, output.as_storage());
    shader.bind(0, 1, Buffer::new(input).as_read_only_storage()).dispatch([1, 1, 1]);
    output.read()
}

/// Declares the bindings of [`dispatch_once`], with these element types.
fn declare_buffers(output_type: &str, input_type: &str) -> String {
    format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<{output_type}>;
         @group(0) @binding(1) var<storage> input: array<{input_type}>;"
    )
}
