//! Compiles and validates the stages of a pipeline of any kind.

use super::super::ShaderStage;
use super::super::stage::{PipelineKind, create_shader_modules};
use super::context::Context;
use super::error_sink::Operation;
use super::layouts::{BindGroupLayout, PipelineId, PipelineLayout, unwrap_pipeline_layout};
use super::shader_module::{ShaderModule, unwrap_shader_module};
use super::wgpu;
use crate::reflection::ResourceKind;
use crate::validation::{self, Requirements, Rules, Shader};
use crate::{Binding, Error, ExternalBindings, ExternalPlanes, Options, Stage};
use std::sync::Arc;
use wgpu::custom::DispatchBindGroupLayout;

/// A pipeline that wgslc has compiled. `P` is wgpu-core's handle.
#[derive(Debug)]
pub(super) struct Pipeline<P> {
    pub inner: P,
    pub state: Arc<PipelineState>,
}

#[derive(Debug)]
pub(super) struct PipelineState {
    context: Arc<Context>,
    owner: Option<PipelineId>,
    pub groups: Vec<Option<BindGroupLayout>>,
    pub requirements: Requirements,
}

impl PipelineState {
    /// Returns `None` if `index` is beyond the device's limit, which wgpu-core then reports.
    pub fn get_bind_group_layout(&self, index: u32) -> Option<DispatchBindGroupLayout> {
        let layout = match self.groups.get(index as usize) {
            Some(Some(layout)) => layout.clone(),
            _ if index >= self.context.max_bind_groups => return None,
            _ => {
                let empty = wgpu::BindGroupLayoutDescriptor { label: None, entries: &[] };
                BindGroupLayout::new(&self.context, &empty, self.owner)
            }
        };
        Some(DispatchBindGroupLayout::custom(layout))
    }
}

/// The fields that wgpu's `VertexState`, `FragmentState` and the like have in common.
pub(super) struct StageDescriptor<'a> {
    pub stage: Stage,
    pub module: &'a wgpu::ShaderModule,
    pub entry_point: Option<&'a str>,
    pub compilation_options: wgpu::PipelineCompilationOptions<'a>,
}

/// Returns the [`StageDescriptor`] of `$state`, which is any structure with those fields.
macro_rules! describe_stage {
    ($stage:ident, $state:expr) => {
        StageDescriptor {
            stage: $crate::Stage::$stage,
            module: $state.module,
            entry_point: $state.entry_point,
            compilation_options: $state.compilation_options.clone(),
        }
    };
}
pub(super) use describe_stage;

pub(super) struct PipelineRequest<'a> {
    pub operation: Operation<'a>,
    pub layout: Option<&'a wgpu::PipelineLayout>,
    /// In pipeline order.
    pub stages: Vec<StageDescriptor<'a>>,
    pub kind: PipelineKind,
}

/// What wgpu-core receives in place of the application's objects.
pub(super) struct Substitutes<'a> {
    pub layout: Option<&'a wgpu::PipelineLayout>,
    /// One for each stage of the request.
    pub modules: &'a [wgpu::ShaderModule],
}

impl PipelineRequest<'_> {
    /// Creates the pipeline, or reports an error and returns an invalid one.
    ///
    /// `create_inner` must pass the application's descriptor to wgpu-core, changed only by the
    /// substitutes. `wrap` converts a compiled pipeline to a handle.
    pub fn create<P>(
        &self,
        context: &Arc<Context>,
        create_inner: impl Fn(Substitutes) -> P,
        wrap: impl FnOnce(Pipeline<P>) -> P,
    ) -> P {
        let modules: Option<Vec<&ShaderModule>> =
            self.stages.iter().map(|stage| stage.module.as_custom()).collect();
        let layout = self.layout.map(|layout| layout.as_custom::<PipelineLayout>().ok_or(()));
        let (Some(modules), Ok(layout)) = (modules, layout.transpose()) else {
            return self.fall_back(context, create_inner);
        };
        // One failure can cause several errors, such as one for a derived layout and one for its use.
        match context.errors.capture(|| self.compile(context, &modules, layout, &create_inner)) {
            (Ok(pipeline), None) => {
                context.update_statistics(|statistics| statistics.pipelines += 1);
                wrap(pipeline)
            }
            (_, Some(error)) | (Err(error), None) => context.errors.fail(error, || {
                let modules = &vec![create_invalid_module(context); self.stages.len()];
                create_inner(Substitutes { layout: None, modules })
            }),
        }
    }

    /// wgpu-core validates the interface between stages only if it compiles all of them.
    fn fall_back<P>(&self, context: &Context, create_inner: impl Fn(Substitutes) -> P) -> P {
        let (pipeline, error) = context.errors.capture(|| {
            let modules =
                self.stages.iter().map(|stage| unwrap_shader_module(stage.module).clone());
            let layout = self.layout.map(unwrap_pipeline_layout);
            create_inner(Substitutes { layout, modules: &modules.collect::<Vec<_>>() })
        });
        match error {
            Some(error) => context.errors.report(error),
            None => context.update_statistics(|statistics| statistics.fallback_pipelines += 1),
        }
        pipeline
    }

    fn compile<P>(
        &self,
        context: &Arc<Context>,
        modules: &[&ShaderModule],
        layout: Option<&PipelineLayout>,
        create_inner: impl Fn(Substitutes) -> P,
    ) -> Result<Pipeline<P>, wgpu::Error> {
        let convert_error = |error| self.operation.convert_error(error);
        let stages = self.select_stages(context, modules).map_err(convert_error)?;
        let derived_layout;
        let layout = match layout {
            Some(layout) => layout,
            None => {
                let description = derive_layout(context, &stages).map_err(convert_error)?;
                derived_layout =
                    PipelineLayout::from_derived(context, description).map_err(convert_error)?;
                &derived_layout
            }
        };

        let mut outputs = Vec::with_capacity(stages.len());
        for (module, (stage, shader)) in modules.iter().zip(stages) {
            let options = Options { safety: module.get_safety(), ..context.options.clone() };
            let output = stage.compile(
                shader,
                &layout.description,
                add_hidden_bindings(options, shader, layout),
            );
            let output = output.map_err(|error| module.describe_error(self.operation, error))?;
            context.vulkan.check_capabilities(&output).map_err(convert_error)?;
            outputs.push(output);
        }
        let requirements = self.kind.validate(&context.validator, &outputs, &layout.description);
        let requirements = requirements.map_err(convert_error)?;

        // SAFETY: the modules were parsed with the device's features, and go only into the pipeline
        // that is validated above. The wrapped passes check `requirements` at each use.
        #[expect(unsafe_code, reason = "wgpu does not validate a passthrough module")]
        let modules = unsafe {
            create_shader_modules(
                &context.device,
                self.operation.label,
                &layout.inner_description,
                outputs,
            )
        };
        let modules = &modules.map_err(convert_error)?;
        Ok(Pipeline {
            inner: create_inner(Substitutes { layout: Some(&layout.inner), modules }),
            state: Arc::new(PipelineState {
                context: Arc::clone(context),
                owner: layout.owner,
                groups: layout.groups.clone(),
                requirements,
            }),
        })
    }

    fn select_stages<'a>(
        &'a self,
        context: &Arc<Context>,
        modules: &[&'a ShaderModule],
    ) -> Result<Vec<(ShaderStage<'a>, Shader<'a>)>, Error> {
        let select = |(descriptor, module): (&'a StageDescriptor, &&'a ShaderModule)| {
            if !Arc::ptr_eq(&module.context, context) {
                let message =
                    format!("the {} stage's module is of another device", descriptor.stage);
                return Err(Error::from_message(message));
            }
            let stage = ShaderStage {
                module: &module.module,
                entry_point: descriptor.entry_point,
                compilation_options: descriptor.compilation_options.clone(),
            };
            stage.select(descriptor.stage).map(|shader| (stage, shader))
        };
        self.stages.iter().zip(modules).map(select).collect()
    }
}

fn derive_layout(
    context: &Context,
    stages: &[(ShaderStage, Shader)],
) -> Result<validation::PipelineLayout, Error> {
    let shaders = stages.iter().map(|&(_, shader)| shader);
    let mut layout =
        context.validator.derive_layout(shaders.clone().map(|shader| shader.entry_point))?;
    // wgpu 30 takes the size from the whole module, and checks `set_immediates` against it.
    if super::super::RULES == Rules::Wgpu30 {
        let entry_points = shaders.flat_map(|shader| &shader.reflection.entry_points);
        let sizes = entry_points.map(|entry_point| entry_point.push_constant_size);
        layout.immediate_size = sizes.max().unwrap_or(0);
    }
    Ok(layout)
}

/// Validation reports an external texture that `layout` lacks.
fn add_hidden_bindings(mut options: Options, shader: Shader, layout: &PipelineLayout) -> Options {
    // A pipeline accepts a texture of any `ExternalTextureFormat`.
    options.external_textures.planes = ExternalPlanes::UpToThree;
    for resource in &shader.entry_point.resources {
        let Binding { group, binding } = resource.declared;
        let Some(Some(BindGroupLayout(group_layout))) = layout.groups.get(group as usize) else {
            continue;
        };
        if let ResourceKind::ExternalTexture { .. } = resource.kind
            && let Some(hidden) = group_layout.external_textures.get(&binding)
        {
            let [_, plane1, plane2, params] =
                hidden.list_numbers(binding).map(|binding| Binding { group, binding });
            options.bindings.external_plane2.insert(resource.declared, plane2);
            options
                .bindings
                .external
                .insert(resource.declared, ExternalBindings { plane1, params });
        }
    }
    options
}

#[expect(unsafe_code, reason = "a passthrough module without code is the simplest invalid one")]
fn create_invalid_module(context: &Context) -> wgpu::ShaderModule {
    // SAFETY: the module has no code.
    unsafe { context.device.create_shader_module_passthrough(Default::default()) }
}
