//! Shader modules, which are parsed once and then compiled for each pipeline.

use super::compilation_info::convert_diagnostics;
use super::context::Context;
use super::device::Device;
use super::error_sink::Operation;
use super::wgpu::{self, CompilationMessageType, ShaderRuntimeChecks, ShaderSource};
use crate::{Binding, Error, ErrorKind, Module, Renderer, Safety, SourceFile};
use std::borrow::Cow;
use std::future::ready;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use wgpu::custom::*;

/// A module that wgslc has parsed.
#[derive(Debug)]
pub(super) struct ShaderModule {
    pub context: Arc<Context>,
    pub module: Module,
    label: Option<String>,
    checks: ShaderRuntimeChecks,
    /// The source, unless it was WGSL.
    naga_module: Option<Cow<'static, wgpu::naga::Module>>,
    /// wgpu's own module, which is created only for a pipeline that wgslc cannot compile.
    inner: OnceLock<wgpu::ShaderModule>,
}

/// A module that wgslc has rejected. It is valid if wgpu's compiler has accepted it.
#[derive(Debug)]
struct RejectedModule {
    inner: wgpu::ShaderModule,
    info: wgpu::CompilationInfo,
}

pub(super) fn create_shader_module(
    device: &Device,
    descriptor: wgpu::ShaderModuleDescriptor,
    checks: ShaderRuntimeChecks,
) -> DispatchShaderModule {
    let context = &device.context;
    let parsed = match &descriptor.source {
        ShaderSource::Wgsl(text) => Module::parse_with(text, &context.shader_features),
        ShaderSource::Naga(module) => super::super::parse_naga(module, &context.shader_features),
        // SPIR-V and GLSL, whose variants exist only with Cargo features of wgpu.
        _ => return device.inner.create_shader_module(descriptor, checks),
    };
    let module = match parsed.and_then(|module| check_group_numbers(module, context)) {
        Ok(module) => module,
        Err(error) => {
            return DispatchShaderModule::custom(fall_back(context, descriptor, checks, error));
        }
    };
    context.update_statistics(|statistics| statistics.shader_modules += 1);
    DispatchShaderModule::custom(ShaderModule {
        context: Arc::clone(context),
        module,
        label: descriptor.label.map(String::from),
        checks,
        naga_module: match descriptor.source {
            ShaderSource::Naga(module) => Some(module),
            _ => None,
        },
        inner: OnceLock::new(),
    })
}

/// wgpu checks this when it creates the module, so unused resources count too.
fn check_group_numbers(module: Module, context: &Context) -> Result<Module, Error> {
    let limit = context.max_bind_groups;
    for (_, global) in module.checked.globals.iter() {
        if let Some(Binding { group, .. }) = global.binding.filter(|slot| slot.group >= limit) {
            let message = format!("`@group({group})` is beyond the device's {limit} groups");
            let diagnostic = wgslc_ir::Diagnostic::error(global.span, message);
            let source = module.source.as_source();
            return Err(Error::new(ErrorKind::ShaderCreation, source, [diagnostic]));
        }
    }
    Ok(module)
}

/// An application has to keep working if it has a shader that only wgpu's compiler accepts.
/// `error` is reported if wgpu's compiler rejects it too, and is otherwise only a warning.
#[cold]
fn fall_back(
    context: &Context,
    descriptor: wgpu::ShaderModuleDescriptor,
    checks: ShaderRuntimeChecks,
    error: Error,
) -> RejectedModule {
    let (inner, wgpu_error) =
        context.errors.capture(|| create_inner(context, descriptor.clone(), checks));
    let label = descriptor.label;
    let file = match &descriptor.source {
        ShaderSource::Wgsl(text) => Some(create_source_file(label, text)),
        _ => None,
    };
    let mut info = convert_diagnostics(file, error.diagnostics());
    match (wgpu_error, file) {
        (Some(_), Some(file)) => {
            let operation = Operation { name: "Device::create_shader_module", label };
            context.errors.report(describe_error(operation, file, error));
        }
        (Some(wgpu_error), None) => context.errors.report(wgpu_error),
        (None, _) => {
            let messages = info.messages.iter_mut();
            for message in
                messages.filter(|message| message.message_type == CompilationMessageType::Error)
            {
                message.message_type = CompilationMessageType::Warning;
                message.message.insert_str(0, "wgpu compiles this module, since wgslc reports:\n");
            }
        }
    }
    RejectedModule { inner, info }
}

#[expect(unsafe_code, reason = "forwards the application's run-time checks")]
fn create_inner(
    context: &Context,
    descriptor: wgpu::ShaderModuleDescriptor,
    checks: ShaderRuntimeChecks,
) -> wgpu::ShaderModule {
    // SAFETY: `checks` are all enabled, unless the application has made this same call.
    unsafe { context.device.create_shader_module_trusted(descriptor, checks) }
}

fn create_source_file<'a>(label: wgpu::Label<'a>, text: &'a str) -> SourceFile<'a> {
    SourceFile { name: label.unwrap_or("shader"), text }
}

fn describe_error(operation: Operation, file: SourceFile, error: Error) -> wgpu::Error {
    let text = Renderer::for_files(&[file]).render(error.diagnostics());
    operation.describe(error, &text)
}

/// Returns the module that wgpu-core takes in place of `module`.
pub(super) fn unwrap_shader_module(module: &wgpu::ShaderModule) -> &wgpu::ShaderModule {
    if let Some(parsed) = module.as_custom::<ShaderModule>() {
        parsed.get_inner()
    } else {
        module.as_custom::<RejectedModule>().map_or(module, |rejected| &rejected.inner)
    }
}

impl ShaderModule {
    fn get_file(&self) -> SourceFile<'_> {
        create_source_file(self.label.as_deref(), self.module.files()[0].text)
    }

    fn get_inner(&self) -> &wgpu::ShaderModule {
        self.inner.get_or_init(|| {
            let source = match &self.naga_module {
                Some(module) => ShaderSource::Naga(module.clone()),
                None => ShaderSource::Wgsl(self.get_file().text.into()),
            };
            let descriptor = wgpu::ShaderModuleDescriptor { label: self.label.as_deref(), source };
            create_inner(&self.context, descriptor, self.checks)
        })
    }

    pub fn get_safety(&self) -> Safety {
        Safety {
            index_bounds: self.checks.bounds_checks,
            texture_bounds: self.checks.bounds_checks,
            division: self.checks.int_div_checks,
            loop_bounds: self.checks.force_loop_bounding,
            ray_queries: self.checks.ray_query_initialization_tracking,
            task_dispatch: self.checks.task_shader_dispatch_tracking,
            mesh_indices: self.checks.mesh_shader_primitive_indices_clamp,
            ..Safety::ALL
        }
    }

    /// Returns `error` as wgpu's type, with the source lines that it refers to.
    pub fn describe_error(&self, operation: Operation, error: Error) -> wgpu::Error {
        describe_error(operation, self.get_file(), error)
    }
}

impl ShaderModuleInterface for ShaderModule {
    fn get_compilation_info(&self) -> Pin<Box<dyn ShaderCompilationInfoFuture>> {
        // The warnings of a naga module would refer to text that the application has never seen.
        let warnings = if self.naga_module.is_none() { self.module.warnings() } else { &[] };
        Box::pin(ready(convert_diagnostics(Some(self.get_file()), warnings)))
    }
}

impl ShaderModuleInterface for RejectedModule {
    fn get_compilation_info(&self) -> Pin<Box<dyn ShaderCompilationInfoFuture>> {
        Box::pin(ready(self.info.clone()))
    }
}
