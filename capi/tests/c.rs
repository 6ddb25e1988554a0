//! Builds C programs against both libraries, and runs them under LeakSanitizer.

mod abi;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use wgslc::external_texture::{
    ColorSpace, Crop, ExternalTextureBlock, Frame, Planes, Primaries, Rotation, SampleAlignment,
    Transfer, YuvEncoding, YuvMatrix, YuvRange,
};
use wgslc::{
    Binding, DepthRange, Device, Dialect, ExternalBindings, ExternalPlanes, ExternalTextureLayout,
    ExternalTextureOptions, Features, Options, Reflection, Safety, SpirvVersion, TaskLimits,
};

const CRATE_DIRECTORY: &str = env!("CARGO_MANIFEST_DIR");
const TEMP_DIRECTORY: &str = env!("CARGO_TARGET_TMPDIR");

#[derive(Clone, Copy, Debug)]
enum Linkage {
    Static,
    Shared,
}

#[derive(Clone, Copy, Debug)]
enum Language {
    C,
    Cpp,
}

/// `cargo test` builds neither library, since no Rust code can link them.
static LIBRARY_DIRECTORY: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(CRATE_DIRECTORY).args(["build", "--message-format=json-render-diagnostics"]);
    let directory = capture_stdout(&mut cargo).lines().rev().find_map(|line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        let is_library = message["target"]["name"] == "wgslc_c";
        let path = message["filenames"][0].as_str().filter(|_| is_library)?;
        Some(Path::new(path).parent()?.to_owned())
    });
    directory.expect("cargo should report the library paths")
});

fn run_command(command: &mut Command) -> Output {
    command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"))
}

/// Panics if `command` fails.
fn capture_stdout(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = run_command(command);
    assert!(status.success(), "{command:?}: {status}\n{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// Compiles and links `source`, and returns the command that runs it.
fn build_program(source: &str, linkage: Linkage) -> Command {
    build_variant(source, &source.replace(['/', '.'], "-"), Language::C, linkage, &[])
}

/// `name` distinguishes the binary from others that have the same language and linkage.
fn build_variant(
    source: &str,
    name: &str,
    language: Language,
    linkage: Linkage,
    flags: &[&str],
) -> Command {
    let binary = Path::new(TEMP_DIRECTORY).join(format!("{name}-{language:?}-{linkage:?}"));
    let (variable, default, language_flags) = match language {
        Language::C => ("CC", "cc", &["-std=c99", "-Wextra"]),
        // In C++, `-Wextra` warns about each member that an initializer omits.
        Language::Cpp => ("CXX", "c++", &["-std=c++20", "-xc++"]),
    };
    let mut cc = Command::new(std::env::var_os(variable).unwrap_or(default.into()));
    cc.current_dir(CRATE_DIRECTORY).args(language_flags).args(["-Wall", "-Werror", "-pedantic"]);
    cc.args(["-g", "-fsanitize=address", "-Iinclude", "-I", TEMP_DIRECTORY]).args(flags);
    cc.args([source, "-o"]).arg(&binary);
    match linkage {
        Linkage::Static => {
            cc.arg(LIBRARY_DIRECTORY.join("libwgslc_c.a")).args(["-lpthread", "-ldl", "-lm"])
        }
        Linkage::Shared => {
            cc.arg("-L").arg(&*LIBRARY_DIRECTORY).arg("-lwgslc_c");
            cc.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(&*LIBRARY_DIRECTORY)
        }
    };
    capture_stdout(&mut cc);
    let mut command = Command::new(binary);
    // Cargo's search path may contain a library that another command built.
    command.env("ASAN_OPTIONS", "detect_leaks=1").env_remove("LD_LIBRARY_PATH");
    command
}

#[test]
fn example_runs_with_both_libraries() {
    for linkage in [Linkage::Static, Linkage::Shared] {
        let path = Path::new(TEMP_DIRECTORY).join(format!("scale-{linkage:?}.spv"));
        let json = capture_stdout(build_program("examples/compile.c", linkage).arg(&path));
        let reflection: Reflection = serde_json::from_str(&json).unwrap();
        assert_eq!(reflection.resources[0].emitted, Binding { group: 1, binding: 0 });

        let bytes = std::fs::read(path).unwrap();
        let words: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
        testkit::spirv::assert_valid(&words);
        assert!(words.contains(&2.5f32.to_bits()), "the override's value should be in the code");
    }
}

#[test]
fn invalid_arguments_are_errors_and_do_not_leak() {
    let mut program = build_program("tests/misuse.c", Linkage::Shared);
    capture_stdout(&mut program);
    let leaked = run_command(program.arg("leak"));
    let report = String::from_utf8_lossy(&leaked.stderr);
    assert!(!leaked.status.success() && report.contains("detected memory leaks"), "{report}");
}

#[test]
fn wesl_links_from_a_callback_and_from_disk() {
    let example = Path::new(CRATE_DIRECTORY).join("../examples/wesl");
    let mut program = build_program("tests/wesl.c", Linkage::Shared);
    assert_eq!(capture_stdout(program.arg(example)), "passed\n");
}

#[test]
fn reflection_structures_describe_vulkan_layouts() {
    capture_stdout(&mut build_program("tests/reflection.c", Linkage::Shared));
}

#[test]
fn host_types_are_the_same_as_in_rust() {
    let source = "
        struct Light { position: vec3f, range: f32 }
        @group(0) @binding(1) var<uniform> light: Light;
        @fragment fn main() { _ = light; }";
    let mut options = Options::default();
    options
        .bindings
        .moved
        .insert(Binding { group: 0, binding: 1 }, Binding { group: 2, binding: 3 });
    let types = wgslc::Module::parse(source).unwrap().host_types(&options).unwrap();
    let stdout = capture_stdout(build_program("tests/host_types.c", Linkage::Shared).arg(source));
    assert_eq!(stdout, [types.to_c("scene"), types.to_c("other"), types.to_rust()].concat());
}

#[test]
fn header_and_library_have_the_package_version() {
    let version = env!("CARGO_PKG_VERSION");
    let numbers = version.split(['-', '+']).next().unwrap();
    let stdout = capture_stdout(&mut build_program("tests/version.c", Linkage::Shared));
    assert_eq!(stdout, format!("{numbers} {version}"));
}

#[cfg(target_os = "linux")]
#[test]
fn compiler_panic_is_an_internal_error() {
    let text = capture_stdout(&mut build_program("tests/panic.c", Linkage::Shared));
    assert!(text.starts_with("error: internal compiler error: "), "{text}");
}

/// A name that `options.c` prints, and the equivalent Rust options.
type OptionCase = (String, Options);

fn create_case(name: impl Into<String>, modify: impl FnOnce(&mut Options)) -> OptionCase {
    let mut options = Options::default();
    modify(&mut options);
    (name.into(), options)
}

/// The `WITH` lines of `options.c`.
fn list_value_cases() -> Vec<OptionCase> {
    let slot = |group, binding| Binding { group, binding };
    let create_planes_case = |planes| {
        create_case(format!("{planes:?}"), |options| options.external_textures.planes = planes)
    };
    vec![
        create_case("default", |_| {}),
        create_case("entry_point", |options| options.entry_point = Some("count".into())),
        create_case("overrides", |options| options.overrides.push(("gain".into(), 3.0))),
        create_case("moved_bindings", |options| {
            options.bindings.moved.insert(slot(0, 1), slot(2, 3));
        }),
        create_case("external_bindings", |options| {
            let additional = ExternalBindings { plane1: slot(1, 2), params: slot(3, 5) };
            options.bindings.external.insert(slot(0, 4), additional);
        }),
        create_case("layout", |options| {
            options.external_textures.layout = ExternalTextureLayout::Bytes288;
        }),
        create_planes_case(ExternalPlanes::UpToThree),
        create_planes_case(ExternalPlanes::One),
        create_planes_case(ExternalPlanes::Two),
        create_planes_case(ExternalPlanes::Three),
        create_case("planes_by_binding", |options| {
            let planes_by_binding = &mut options.external_textures.planes_by_binding;
            planes_by_binding.insert(slot(0, 4), ExternalPlanes::YcbcrSampler);
        }),
        create_case("skip_color_conversion", |options| {
            options.external_textures.skip_color_conversion = true;
        }),
        create_case("external_plane2", |options| {
            options.external_textures.planes = ExternalPlanes::Three;
            options.bindings.external_plane2.insert(slot(0, 4), slot(2, 7));
        }),
        create_case("array_counts", |options| {
            options.bindings.array_counts.insert(slot(0, 5), 9.try_into().unwrap());
        }),
        create_case("task_limits", |options| {
            options.task_limits = TaskLimits { workgroups_per_dimension: 10, workgroup_count: 20 };
        }),
        create_case("spirv_minor_version", |options| options.version = SpirvVersion::V1_5),
        create_case("pushed_depth", |options| {
            options.depth_range = DepthRange::PushConstants { offset: 8 };
        }),
        create_case("unclamped_depth", |options| options.depth_range = DepthRange::Unclamped),
        create_case("driver", |options| {
            let adreno = wgslc::Driver { vendor_id: 0x5143, driver_id: 8, ..Default::default() };
            options.workarounds = wgslc::Workarounds::for_driver(adreno);
        }),
        create_case("profile", |options| options.workarounds = wgslc::Workarounds::NONE),
        create_case("workaround", |options| {
            options.workarounds = wgslc::Workarounds::NONE;
            options.workarounds.atomic_store_as_exchange = true;
        }),
    ]
}

/// One case for each `bool` member, named by its designator.
fn list_flag_cases() -> Vec<OptionCase> {
    let general = Options::FLAGS
        .iter()
        .map(|flag| create_case(flag.name(), |options| flag.set(options, true)));
    let device = Device::FLAGS.iter().map(|flag| {
        let name = format!("device.{}", flag.name());
        create_case(name, |options| {
            flag.set(&mut options.device, true);
            // A module that has a task or mesh shader zeroes its own workgroup memory.
            options.entry_point = options.device.zero_workgroup_memory.then(|| "count".into());
        })
    });
    let unchecked = Safety::FLAGS.iter().map(|flag| {
        let name = format!("unchecked.{}", flag.name());
        create_case(name, |options| flag.set(&mut options.safety, false))
    });
    general.chain(device).chain(unchecked).collect()
}

#[test]
fn each_option_gives_the_same_words_as_in_rust() {
    let flag_cases = list_flag_cases();
    let calls: String = flag_cases
        .iter()
        .map(|(name, options)| match &options.entry_point {
            Some(entry_point) => format!("FLAG({name}, {entry_point:?});\n"),
            None => format!("FLAG({name}, NULL);\n"),
        })
        .collect();
    std::fs::write(Path::new(TEMP_DIRECTORY).join("flags.inc"), calls).unwrap();
    let cases = [list_value_cases(), flag_cases].concat();

    let source = include_str!("options.wgsl");
    let module =
        wgslc::Module::parse_with(source, &Features::ALL.with_dialect(Dialect::Wgpu)).unwrap();
    let stdout = capture_stdout(build_program("tests/options.c", Linkage::Shared).arg(source));
    assert_eq!(stdout.lines().count(), cases.len());
    let mut outputs = Vec::new();
    for (line, (name, options)) in stdout.lines().zip(cases) {
        let words = module.compile(&options).unwrap().words;
        let expected: String = words.iter().map(|word| format!(" {word}")).collect();
        assert!(line == format!("{name}{expected}"), "`{name}` gives different words in C");
        assert!(!outputs.contains(&words), "extend options.wgsl so that `{name}` has an effect");
        outputs.push(words);
    }
}

/// The frames of `frames.c`, in groups that have the same options.
fn list_frame_cases() -> [(ExternalTextureLayout, ExternalPlanes, Vec<Frame>); 4] {
    use ExternalTextureLayout::{Bytes272, Bytes288};
    let size = [64, 48];
    let rgba = Frame::new(Planes::Rgba { size });
    let with_transfer =
        |transfer| Frame { source: ColorSpace { transfer, ..ColorSpace::SRGB }, ..rgba };
    let crop = Some(Crop { origin: [2, 4], size: [10, 6] });
    let ntsc = ColorSpace { primaries: Primaries::Bt601Ntsc, ..ColorSpace::SRGB };
    let pal = ColorSpace { primaries: Primaries::Bt601Pal, transfer: Transfer::Bt1886 };
    let sdr_frames = vec![
        rgba,
        Frame::nv12(size),
        Frame { crop, rotation: Rotation::Clockwise90, ..rgba },
        Frame { rotation: Rotation::Clockwise180, mirrored: true, ..rgba },
        Frame { rotation: Rotation::Clockwise270, ..rgba },
        Frame { source: ntsc, destination: ColorSpace::LINEAR_SRGB, ..rgba },
        Frame { source: pal, destination: ColorSpace::DISPLAY_P3, ..rgba },
    ];
    let i422 = Frame::new(Planes::Planar {
        luma_size: size,
        chroma_size: [32, 48],
        encoding: YuvEncoding { matrix: YuvMatrix::Bt601, range: YuvRange::Full, bits: 12 },
        alignment: SampleAlignment::LowBits,
    });
    let hdr_frames = vec![
        Frame { destination: ColorSpace::SRGB, ..Frame::p010_hlg(size) },
        with_transfer(Transfer::Hlg { peak_luminance: 600, reference_white: 100 }),
        with_transfer(Transfer::PQ),
        with_transfer(Transfer::Pq { reference_white: 80 }),
    ];
    let ycbcr_frames = [None, Some(YuvEncoding::BT709)]
        .map(|encoding| Frame::new(Planes::YcbcrSampler { size, encoding }));
    [
        (Bytes272, ExternalPlanes::OneOrTwo, sdr_frames),
        (Bytes272, ExternalPlanes::UpToThree, vec![i422]),
        (Bytes288, ExternalPlanes::UpToThree, hdr_frames),
        (Bytes288, ExternalPlanes::YcbcrSampler, ycbcr_frames.to_vec()),
    ]
}

#[test]
fn each_frame_gives_the_same_block_as_in_rust() {
    let stdout = capture_stdout(&mut build_program("tests/frames.c", Linkage::Shared));
    let mut lines = stdout.lines();
    for (layout, planes, frames) in list_frame_cases() {
        let options = ExternalTextureOptions { layout, planes, ..Default::default() };
        for frame in frames {
            let block = ExternalTextureBlock::new(&frame, &options).unwrap();
            let bytes: String = block.to_bytes().iter().map(|byte| format!(" {byte}")).collect();
            let [width, height] = block.dimensions();
            assert_eq!(lines.next(), Some(&*format!("{width} {height}{bytes}")), "{frame:?}");
        }
    }
    assert_eq!(lines.next(), None);
}
