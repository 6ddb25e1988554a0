//! Each `.wgsl` file under this directory has two adjacent snapshots: its lowered IR, and its
//! SPIR-V assembly. The SPIR-V is validated, and must round-trip through the assembler.
//!
//! A first line such as `// options: 1.6 strip` changes the options; [`apply_option`] lists them.
//! The files in `wgpu/` are in that dialect.
//! `cargo test --test golden` compares the snapshots; with `INSTA_UPDATE=always` it rewrites them.

#[path = "../support/snapshot.rs"]
mod snapshot;

use testkit::{round_trip, spirv};
use wgslc::{Device, Dialect, Features, Module, Options, Safety, SpirvVersion};

fn apply_option(option_name: &str, options: &mut Options) {
    if let Some(flag) = Options::FLAGS.iter().find(|flag| flag.name() == option_name) {
        flag.set(options, true);
    } else if let Some(flag) = Device::FLAGS.iter().find(|flag| flag.name() == option_name) {
        flag.set(&mut options.device, true);
    } else if option_name == "unchecked" {
        options.safety = Safety::NONE;
    } else {
        options.version = SpirvVersion::from_name(option_name).expect("a known option name");
    }
}

#[test]
fn shaders_match_their_snapshots() {
    insta::glob!("**/*.wgsl", |path| {
        let source = std::fs::read_to_string(path).unwrap();
        let mut options = Options::default();
        let option_names = source.lines().next().and_then(|line| line.strip_prefix("// options:"));
        option_names
            .unwrap_or_default()
            .split_whitespace()
            .for_each(|option_name| apply_option(option_name, &mut options));
        let name = path.display();

        let is_wgpu = path.parent().is_some_and(|directory| directory.ends_with("wgpu"));
        let features =
            Features::ALL.with_dialect(if is_wgpu { Dialect::Wgpu } else { Dialect::Webgpu });
        let module = Module::parse_with(&source, &features)
            .unwrap_or_else(|error| panic!("{name}: {error}"));
        let words =
            module.compile(&options).unwrap_or_else(|error| panic!("{name}: {error}")).words;
        let text = wgslc::disassemble(&words).unwrap();
        spirv::validate_for(spirv::get_min_environment(&words), &words)
            .unwrap_or_else(|message| panic!("{name}: {message}\n{text}"));

        assert_eq!(round_trip::check_round_trip(&words, &text), Ok(()), "{name}");

        let debug_options = Options { debug_info: true, ..options.clone() };
        let debug_words = module.compile(&debug_options).unwrap().words;
        let debug_text = wgslc::disassemble(&debug_words).unwrap();
        assert_eq!(round_trip::check_round_trip(&debug_words, &debug_text), Ok(()), "{name}");

        snapshot::assert_adjacent_snapshot(path, "ir", &module.lowered_ir(&options).unwrap());
        snapshot::assert_adjacent_snapshot(path, "spvasm", &text);
    });
}
