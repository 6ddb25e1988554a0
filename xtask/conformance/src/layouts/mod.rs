//! `--layouts`: builds each entry point's layout from reflection alone, cross-checks it against the
//! SPIR-V declarations, and creates the layout and the compute pipeline on the device.

mod descriptors;

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;
use testkit::gpu::wgpu::{self, BindingType, BufferBindingType};
use testkit::gpu::{Texture, get_gpu};
use testkit::panics;
use testkit::suite::header::{self, ExpectedResult};
use testkit::suite::{Case, Expectation};
use wgslc::wgpu::{Layout, options_for, required_features};
use wgslc::{ErrorKind, Module, Options, Output, Stage};

use crate::case_runner::{CaseResult, Failure};

const NO_ENTRY_POINT: &str = "no entry point";

#[derive(Debug, Default)]
struct Statistics {
    layout_count: usize,
    binding_count: usize,
    pipeline_count: usize,
    /// One for each case or entry point that was not passed to the device.
    skip_reasons: Vec<String>,
}

/// Returns the cases that failed or have a checked layout, and prints each skip reason.
pub fn run_cases(cases: Vec<Case>, options: &Options) -> (Vec<Case>, Vec<CaseResult>) {
    let run_case = |case| {
        panics::catch_panic(|| check_case(case, options))
            .unwrap_or_else(|panic| Err(anyhow!(panic)))
    };
    let results: Vec<_> = cases.par_iter().map(run_case).collect();
    let mut total = Statistics::default();
    let checked = cases.into_iter().zip(results).filter_map(|(case, result)| match result {
        Err(error) => Some((case, Err(Failure::new("layout", format!("{error:#}"))))),
        Ok(Statistics { layout_count, binding_count, pipeline_count, skip_reasons }) => {
            skip_reasons.iter().for_each(|reason| println!("not run: {}: {reason}", case.id));
            total.layout_count += layout_count;
            total.binding_count += binding_count;
            total.pipeline_count += pipeline_count;
            total.skip_reasons.extend(skip_reasons);
            (layout_count > 0).then_some((case, Ok(())))
        }
    });
    let checked = checked.unzip();
    let Statistics { layout_count, binding_count, pipeline_count, skip_reasons } = total;
    println!("{layout_count} layouts with {binding_count} bindings match the SPIR-V");
    println!("{pipeline_count} compute pipelines created, {} not run", skip_reasons.len());
    checked
}

fn find_skip_reason(case: &Case) -> Option<String> {
    use Expectation::*;
    match case.expectation {
        PipelineValid | Dispatch(_) => None,
        Valid | Invalid | Warning | PipelineInvalid => {
            Some(format!("expects `{}`, not a pipeline", case.expectation.as_str()))
        }
        // This mode checks no directive, so a file with an invalid header is still run.
        Header(_) => match header::Header::parse(&case.wgsl).unwrap_or_default() {
            header::Header { expected: ExpectedResult::Error, .. } => {
                Some("expects an error".into())
            }
            header => (!header.flags.is_empty()).then(|| "requires command-line flags".into()),
        },
    }
}

fn check_case(case: &Case, options: &Options) -> Result<Statistics> {
    let mut statistics = Statistics::default();
    if let Some(reason) = find_skip_reason(case) {
        statistics.skip_reasons.push(reason);
        return Ok(statistics);
    }
    let module =
        Module::parse_with(&case.wgsl, &case.get_features().context("unsupported dialect")?)?;
    let names: Vec<_> = match &case.entry_point {
        Some(name) => vec![name],
        None => module.reflection().entry_points.iter().map(|entry| &entry.name).collect(),
    };
    if names.is_empty() {
        statistics.skip_reasons.push(NO_ENTRY_POINT.into());
    }
    for name in names {
        let (entry_point, overrides) = (Some(name.clone()), case.overrides.clone());
        let options = Options { entry_point, overrides, ..options.clone() };
        let output = module.compile(&options)?;
        let layout = Layout::of(&output.reflection.entry_points)?;
        let descriptor = layout.descriptor(&output)?;
        let words = descriptor.spirv.as_deref().unwrap_or_default();
        descriptors::check_layout(&output.reflection.entry_points[0], &layout, words)
            .with_context(|| format!("`{name}`"))?;
        statistics.layout_count += 1;
        statistics.binding_count += layout.groups.values().map(Vec::len).sum::<usize>();

        let workgroup_limits = options_for(&get_gpu().device.limits()).workgroup_limits;
        let support = match module.compile(&Options { workgroup_limits, ..options }) {
            Err(error) if error.kind() == ErrorKind::Internal => return Err(error.into()),
            Err(error) => Err(error.into()),
            Ok(_) => check_device_support(&output, &layout),
        };
        match support {
            Ok(()) => {
                statistics.pipeline_count +=
                    usize::from(create_pipeline(&output, &layout, descriptor)?);
            }
            Err(error) => statistics.skip_reasons.push(format!("`{name}`: {error}")),
        }
    }
    Ok(statistics)
}

/// The error names the feature or limit that the device does not support.
fn check_device_support(output: &Output, layout: &Layout) -> Result<()> {
    let (features, limits) = (get_gpu().device.features(), get_gpu().device.limits());
    let Some(required) = required_features(&output.reflection) else {
        anyhow::bail!("wgpu cannot run one of {:?}", output.reflection.enabled);
    };
    ensure!(features.contains(required), "the device does not support {}", required - features);

    let iter_entries = || layout.groups.values().flatten();
    let mut counts = [0; 5];
    for entry in iter_entries() {
        counts[match entry.ty {
            BindingType::Buffer { ty: BufferBindingType::Uniform, .. } => 0,
            BindingType::Buffer { .. } => 1,
            BindingType::Sampler(_) => 2,
            BindingType::StorageTexture { format, access, .. } => {
                let is_supported = Texture::supports_storage(format, access);
                ensure!(is_supported, "the device has no {access:?} storage of {format:?}");
                3
            }
            _ => 4,
        }] += 1;
    }
    let group_count = layout.groups.keys().last().map_or(0, |last| last.saturating_add(1));
    let binding_range =
        iter_entries().map(|entry| entry.binding.saturating_add(1)).max().unwrap_or(0);
    for (resource_kind, required, limit) in [
        ("uniform buffers", counts[0], limits.max_uniform_buffers_per_shader_stage),
        ("storage buffers", counts[1], limits.max_storage_buffers_per_shader_stage),
        ("samplers", counts[2], limits.max_samplers_per_shader_stage),
        ("storage textures", counts[3], limits.max_storage_textures_per_shader_stage),
        ("textures", counts[4], limits.max_sampled_textures_per_shader_stage),
        ("groups", group_count, limits.max_bind_groups),
        ("binding numbers", binding_range, limits.max_bindings_per_bind_group),
        ("bytes of immediates", layout.immediate_size, limits.max_immediate_size),
    ] {
        ensure!(
            required <= limit,
            "requires {required} {resource_kind}, but the device limit is {limit}"
        );
    }
    Ok(())
}

/// Creates the layouts, and the pipeline of a compute entry point. Returns whether it created a
/// pipeline. wgpu panics on a validation error.
fn create_pipeline(
    output: &Output,
    layout: &Layout,
    descriptor: wgslc::wgpu::Descriptor,
) -> Result<bool> {
    let device = &get_gpu().device;
    let layouts = layout.create(device)?;
    if output.reflection.entry_points[0].stage != Stage::Compute {
        return Ok(false);
    }
    let words = descriptor.spirv.as_deref().unwrap_or_default();
    testkit::spirv::validate_for(testkit::spirv::get_min_environment(words), words)
        .map_err(anyhow::Error::msg)?;
    #[expect(unsafe_code, reason = "wgpu cannot check passthrough modules")]
    // SAFETY: the words are valid, and match the pipeline layout.
    let module = unsafe { device.create_shader_module_passthrough(descriptor) };
    _ = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&layouts.pipeline),
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    Ok(true)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use testkit::suite;

    #[test]
    fn project_shaders_match_their_layouts() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        for directory in ["tests/golden", "tests/seeds"] {
            let mut pipeline_count = 0;
            for path in suite::find_files(&root.join(directory)).unwrap() {
                let name = path.strip_prefix(&root).unwrap().display();
                let mut case = suite::read_cases(&path, 1).unwrap().remove(0);
                if path.parent().is_some_and(|directory| directory.ends_with("wgpu")) {
                    case.dialect = Some("wgpu".into());
                }
                let statistics = check_case(&case, &Options::default());
                let statistics = statistics.unwrap_or_else(|error| panic!("{name}: {error:#}"));
                // A shader without an entry point has no layout on any device.
                for reason in
                    statistics.skip_reasons.iter().filter(|&reason| reason != NO_ENTRY_POINT)
                {
                    get_gpu().check_support(&format!("{name}: {reason}"), false);
                }
                pipeline_count += statistics.pipeline_count;
            }
            assert_ne!(pipeline_count, 0, "{directory}");
        }
    }

    #[test]
    fn unsupported_entry_points_are_listed() {
        let source = "
            @group(1000) @binding(0) var s: sampler;
            @compute @workgroup_size(1) fn high_group() { _ = s; }
            @compute @workgroup_size(60000) fn wide() {}
            @compute @workgroup_size(1) fn supported() {}";
        let case = Case::from_wgsl(Path::new(""), source.into());
        let Statistics { layout_count, pipeline_count, skip_reasons: reasons, .. } =
            check_case(&case, &Options::default()).unwrap();
        assert_eq!((layout_count, pipeline_count, reasons.len()), (3, 1, 2));
        assert!(reasons[0].starts_with("`high_group`: requires 1001 groups"), "{reasons:?}");
        assert!(reasons[1].starts_with("`wide`: ") && reasons[1].contains("60000"), "{reasons:?}");
    }
}
