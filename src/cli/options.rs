//! The flags that map to `wgslc::Options` and `wgslc::Features`.

use crate::switches::{self, Switch};
use crate::values::{self, ExternalMapping};
use clap::{Arg, ArgAction, ArgMatches, Command};
use std::num::NonZeroU32;
use wgslc::{
    Binding, BindingMap, DepthRange, Device, Dialect, ExternalPlanes, ExternalTextureLayout,
    ExternalTextureOptions, Features, Options, Safety, SpirvVersion, TaskLimits, WorkgroupLimits,
};

#[derive(clap::Args)]
pub struct OptionArgs {
    #[command(flatten)]
    pipeline: PipelineArgs,
    #[command(flatten)]
    codegen: CodegenArgs,
    #[command(flatten)]
    host: HostArgs,
    #[command(flatten)]
    external: ExternalTextureArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Pipeline and code generation")]
struct PipelineArgs {
    /// Whose WGSL this is: webgpu (the default), wgpu or dawn
    #[arg(long, value_name = "DIALECT", hide_possible_values = true)]
    #[arg(value_parser = values::create_dialect_parser())]
    dialect: Option<Dialect>,

    /// Compile only this entry point [default: all, in one module]
    #[arg(long, value_name = "NAME")]
    entry_point: Option<String>,

    /// Set an override, by name or by @id; repeatable
    #[arg(long = "override", value_name = "NAME=VALUE", value_parser = values::parse_override)]
    overrides: Vec<(String, f64)>,

    /// Reject larger workgroups: webgpu, or X,Y,Z,INVOCATIONS,BYTES
    #[arg(long, value_name = "LIMITS", value_parser = values::parse_workgroup_limits)]
    workgroup_limits: Option<WorkgroupLimits>,

    /// Largest grid that a task shader dispatches: PER_DIMENSION,TOTAL
    #[arg(long, value_name = "LIMITS", value_parser = values::parse_task_limits)]
    task_limits: Option<TaskLimits>,

    /// Supported WGSL extensions, such as none, f16,subgroups or no-f16
    #[arg(long, value_name = "LIST", value_delimiter = ',', hide_possible_values = true)]
    #[arg(value_parser = switches::create_feature_parser())]
    features: Vec<Switch>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Pipeline and code generation")]
struct CodegenArgs {
    #[command(flatten)]
    flags: FlagArgs,

    /// 1.3, 1.4, 1.5 or 1.6 [default: auto, the lowest possible]
    #[arg(long, value_name = "VERSION", value_parser = values::parse_spirv_version)]
    spirv_version: Option<SpirvVersion>,

    /// Run-time checks to emit, such as none or no-loop-bounds
    #[arg(long, value_name = "LIST", value_delimiter = ',', hide_possible_values = true)]
    #[arg(value_parser = switches::create_flag_parser(Safety::FLAGS))]
    safety: Vec<Switch>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Host and device")]
struct HostArgs {
    /// Enabled device features, such as all or f16-io
    #[arg(long, value_name = "LIST", value_delimiter = ',', hide_possible_values = true)]
    #[arg(value_parser = switches::create_flag_parser(Device::FLAGS))]
    device: Vec<Switch>,

    /// Driver workarounds, such as qualcomm, arm, all or none
    #[arg(long, value_name = "PROFILE", value_delimiter = ',', hide_possible_values = true)]
    #[arg(value_parser = switches::create_driver_parser())]
    driver: Vec<Switch>,

    /// Clamp frag_depth: unit, unclamped or push-constants=OFFSET
    #[arg(long, value_name = "RANGE", value_parser = values::parse_depth_range)]
    depth_range: Option<DepthRange>,

    /// Remap a resource, as in 0:1=2:0; repeatable
    #[arg(long = "binding", value_name = "FROM=TO", value_parser = values::parse_moved_binding)]
    moved_bindings: Vec<(Binding, Binding)>,

    /// Descriptor count of a binding array, as in 0:1=64; repeatable
    #[arg(long = "array-count", value_name = "BINDING=COUNT")]
    #[arg(value_parser = values::parse_array_count)]
    array_counts: Vec<(Binding, NonZeroU32)>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "External textures")]
struct ExternalTextureArgs {
    /// Parameter block size: 272 (the default), or 288 for HDR
    #[arg(long, value_name = "BYTES", value_parser = values::parse_external_layout)]
    external_layout: Option<ExternalTextureLayout>,

    /// Such as three, ycbcr-sampler or 0:1=one; repeatable
    #[arg(long, value_name = "PLANES", value_parser = values::parse_external_planes)]
    external_planes: Vec<(Option<Binding>, ExternalPlanes)>,

    /// Emit no transfer functions and no gamut matrix
    #[arg(long)]
    external_skip_color_conversion: bool,

    /// Bind plane 1, parameters and any plane 2: 0:1=0:8,0:9,0:10
    #[arg(long = "external-binding", value_name = "MAP")]
    #[arg(value_parser = values::parse_external_binding)]
    mappings: Vec<ExternalMapping>,
}

impl ExternalTextureArgs {
    fn to_options(&self) -> ExternalTextureOptions {
        let mut options = ExternalTextureOptions {
            layout: self.external_layout.unwrap_or_default(),
            skip_color_conversion: self.external_skip_color_conversion,
            ..Default::default()
        };
        for &(texture, planes) in &self.external_planes {
            match texture {
                Some(texture) => _ = options.planes_by_binding.insert(texture, planes),
                None => options.planes = planes,
            }
        }
        options
    }
}

/// One command-line flag for each of `Options::FLAGS`. The other fields keep their defaults.
struct FlagArgs(Options);

impl clap::Args for FlagArgs {
    fn augment_args(command: Command) -> Command {
        command.args(Options::FLAGS.iter().map(|flag| {
            let arg = Arg::new(flag.name())
                .long(switches::to_kebab_case(flag))
                .help(flag.summary().trim_end_matches('.').replace('`', ""))
                .action(ArgAction::SetTrue);
            match flag.name() {
                "optimize" => arg.short('O'),
                "debug_info" => arg.short('g').conflicts_with("strip"),
                "debug_lines" => arg.conflicts_with_all(["strip", "debug_info"]),
                _ => arg,
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for FlagArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut args = Self(Options::default());
        args.update_from_arg_matches(matches).map(|()| args)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for flag in Options::FLAGS {
            flag.set(&mut self.0, matches.get_flag(flag.name()));
        }
        Ok(())
    }
}

impl OptionArgs {
    pub fn to_features(&self) -> Features {
        let dialect = self.pipeline.dialect.unwrap_or_default();
        switches::resolve_features(&self.pipeline.features).with_dialect(dialect)
    }

    pub fn to_options(&self) -> Options {
        let Self { pipeline, codegen, host, external } = self;
        let mappings = external.mappings.iter();
        Options {
            dialect: pipeline.dialect.unwrap_or_default(),
            entry_point: pipeline.entry_point.clone(),
            overrides: pipeline.overrides.clone(),
            workgroup_limits: pipeline.workgroup_limits,
            task_limits: pipeline.task_limits.unwrap_or_default(),
            version: codegen.spirv_version.unwrap_or_default(),
            safety: switches::resolve_flags(Safety::FLAGS, Safety::ALL, &codegen.safety),
            device: switches::resolve_flags(Device::FLAGS, Device::ALL, &host.device),
            workarounds: switches::resolve_workarounds(&host.driver),
            depth_range: host.depth_range.unwrap_or_default(),
            bindings: BindingMap {
                moved: host.moved_bindings.iter().copied().collect(),
                external: mappings.clone().map(|map| (map.texture, map.bindings)).collect(),
                external_plane2: mappings
                    .filter_map(|map| Some((map.texture, map.plane2?)))
                    .collect(),
                array_counts: host.array_counts.iter().copied().collect(),
            },
            external_textures: external.to_options(),
            ..codegen.flags.0
        }
    }
}
