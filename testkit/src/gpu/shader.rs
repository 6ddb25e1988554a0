//! A compiled shader with its resources, and compute dispatches of it.

use std::sync::LazyLock;

use bytemuck::Pod;
use spirv::{Op, StorageClass};

use super::binding::{Binding, Inputs, PipelineBindings};
use super::{Buffer, get_gpu};

/// A shader module and its resources. Its SPIR-V has been validated.
#[derive(Clone)]
pub struct Shader {
    code: Code,
    pub(super) inputs: Inputs,
    compute_entry: Option<String>,
}

#[derive(Clone)]
enum Code {
    Spirv(Vec<u32>),
    Wgsl(String),
}

impl Shader {
    /// Compiles `source` with the default options.
    #[track_caller]
    pub fn new(source: &str) -> Self {
        Self::with_options(source, &wgslc::Options::default())
    }

    #[track_caller]
    pub fn with_options(source: &str, options: &wgslc::Options) -> Self {
        match wgslc::compile(source, &super::apply_test_environment(options)) {
            Ok(output) if options.dialect == wgslc::Dialect::Webgpu => {
                Self::from_words(output.words)
            }
            // A dialect's stages can require a later SPIR-V version.
            Ok(wgslc::Output { words, .. }) => {
                Self::try_from_words(crate::spirv::get_min_environment(&words), words)
                    .unwrap_or_else(|message| panic!("invalid SPIR-V: {message}"))
            }
            Err(error) => panic!("the shader should compile:\n{error}"),
        }
    }

    #[track_caller]
    pub fn from_words(words: Vec<u32>) -> Self {
        crate::spirv::assert_valid(&words);
        Self::from_code(Code::Spirv(words))
    }

    /// Validates `words` for `environment`. The error is the validator's message.
    pub fn try_from_words(environment: &str, words: Vec<u32>) -> Result<Self, String> {
        crate::spirv::validate_for(environment, &words)?;
        Ok(Self::from_code(Code::Spirv(words)))
    }

    /// Compiles `source` with wgpu's naga, as a reference implementation.
    pub fn compile_with_naga(source: &str) -> Self {
        Self::from_code(Code::Wgsl(source.to_owned()))
    }

    fn from_code(code: Code) -> Self {
        Self { code, inputs: Inputs::default(), compute_entry: None }
    }

    /// Binds `resource`, replacing any at (`group`, `binding`). The numbers need not be contiguous.
    #[must_use]
    pub fn bind(mut self, group: u32, binding: u32, resource: Binding) -> Self {
        self.inputs.groups.entry(group).or_default().insert(binding, resource);
        self
    }

    /// Sets the contents of the `var<immediate>`.
    #[must_use]
    pub fn with_immediates<T: Pod>(mut self, contents: &[T]) -> Self {
        self.inputs.immediates = bytemuck::cast_slice(contents).to_vec();
        self
    }

    /// Selects the compute entry point, for a module that has several.
    #[must_use]
    pub fn with_entry_point(mut self, name: &str) -> Self {
        self.compute_entry = Some(name.to_owned());
        self
    }

    /// Runs the compute entry point over a grid of workgroups.
    ///
    /// Workgroup memory is first filled with non-zero bytes, to expose missing initialization.
    #[track_caller]
    pub fn dispatch(&self, workgroups: [u32; 3]) {
        let kernel = self.create_kernel();
        if matches!(&self.code, Code::Spirv(words) if has_workgroup_memory(words)) {
            poison_workgroup_memory();
        }
        kernel.dispatch(workgroups);
    }

    /// Creates the compute pipeline, to dispatch more than once.
    #[track_caller]
    pub fn create_kernel(&self) -> Kernel {
        let bindings = self.inputs.create_bindings(wgpu::ShaderStages::COMPUTE);
        let pipeline = get_gpu().device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&bindings.layout),
            module: &self.create_module(wgpu::ShaderStages::COMPUTE),
            entry_point: self.compute_entry.as_deref(),
            compilation_options: Default::default(),
            cache: None,
        });
        Kernel { pipeline, bindings }
    }

    /// Creates the module for `stage`. wgpu does not parse passthrough SPIR-V, so the descriptor
    /// lists the entry points of `stage`. wgpu selects the only one, or rejects an unlisted name.
    pub(super) fn create_module(&self, stage: wgpu::ShaderStages) -> wgpu::ShaderModule {
        let device = &get_gpu().device;
        match &self.code {
            Code::Wgsl(source) => device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: None,
                source: wgpu::ShaderSource::Wgsl(source.into()),
            }),
            Code::Spirv(words) => {
                let layout = self.inputs.to_layout(stage);
                let descriptor =
                    layout.unchecked_descriptor(words.clone(), stage).expect("the SPIR-V is valid");
                // SAFETY: the words are valid SPIR-V for Vulkan.
                #[expect(unsafe_code, reason = "wgpu cannot check passthrough modules")]
                unsafe {
                    device.create_shader_module_passthrough(descriptor)
                }
            }
        }
    }
}

fn has_workgroup_memory(words: &[u32]) -> bool {
    crate::spirv::iter_instructions(words).any(|(opcode, operands)| {
        opcode == Op::Variable && operands[2] == StorageClass::Workgroup as u32
    })
}

fn poison_workgroup_memory() {
    // A load at a dynamic index prevents dead store elimination.
    const SOURCE: &str = "
        @group(0) @binding(0) var<storage, read_write> sink: array<u32, 2>;
        var<workgroup> memory: array<u32, 4096>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) index: u32) {
            for (var i = index; i < 4096; i += 64) { memory[i] = 0xdeadbeef; }
            workgroupBarrier();
            sink[1] = memory[sink[0]];
        }";
    static KERNEL: LazyLock<Kernel> = LazyLock::new(|| {
        Shader::compile_with_naga(SOURCE)
            .bind(0, 0, Buffer::zeroed::<u32>(2).as_storage())
            .create_kernel()
    });
    // Enough workgroups to reach each of the device's threads or cores.
    KERNEL.dispatch([256, 1, 1]);
}

/// A compute pipeline with its resources.
pub struct Kernel {
    pipeline: wgpu::ComputePipeline,
    bindings: PipelineBindings,
}

impl Kernel {
    /// Runs a grid of workgroups to completion.
    pub fn dispatch(&self, [x, y, z]: [u32; 3]) {
        let submission = get_gpu().submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline);
            for (index, group) in &self.bindings.groups {
                pass.set_bind_group(*index, group, &[]);
            }
            if !self.bindings.immediates.is_empty() {
                pass.set_immediates(0, &self.bindings.immediates);
            }
            pass.dispatch_workgroups(x, y, z);
        });
        get_gpu().wait_for_submission(submission);
    }
}
