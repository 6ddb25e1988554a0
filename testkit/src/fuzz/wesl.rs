//! The invariants of a WESL program, and its mutator.
//!
//! An input is the sources of [`MODULE_PATHS`], joined by [`MODULE_SEPARATOR`].

use fastrand::Rng;
use wgslc::wesl::{MemoryResolver, Packages};
use wgslc::{Error, Features, Module};

use super::options::{OptionDecoder, detect_dialect, randomize_options};
use super::property::{Outcome, check_module, check_rejection};
use super::{generate_wesl, mutate_tokens};
use crate::wesl::check_emitted_wgsl;

pub(super) const MODULE_SEPARATOR: &str = "\n// module\n";
/// The first is the root.
pub(super) const MODULE_PATHS: [&str; 6] =
    ["app::main", "app::util", "app::util::inner", "app", "lib::math", "lib"];
pub(super) const TRUE_FLAGS: [&str; 2] = ["A", "B"];

/// The WESL syntax that mutations insert.
const FRAGMENTS: [&str; 16] = [
    "@if(A)",
    "@if(!B)",
    "@elif(A)",
    "@else",
    "public",
    "private",
    "import",
    "package::",
    "super::",
    "lib::",
    "::",
    "::*",
    "as y",
    "@!wildcardable;",
    "public import package::util::run as f;",
    "diagnostic(off, derivative_uniformity);",
];

pub fn link_wesl_input(input: &str, features: &Features) -> Result<Module, Error> {
    let mut packages = Packages::new();
    for package in MODULE_PATHS.into_iter().filter(|path| !path.contains("::")) {
        let modules =
            MODULE_PATHS.iter().zip(input.split(MODULE_SEPARATOR)).filter_map(|(path, text)| {
                Some((path.strip_prefix(package)?.trim_start_matches("::"), text))
            });
        packages.add_package(package, MemoryResolver::from_iter(modules)).expect("a valid name");
    }
    packages.link(MODULE_PATHS[0], &TRUE_FLAGS, features)
}

/// Links and compiles `input` with the options that it encodes.
///
/// # Panics
/// As [`check_input`](super::check_input) does, and if the emitted WGSL compiles differently.
pub fn check_wesl_input(input: &str) -> Outcome {
    let mut decoder = OptionDecoder::new(input);
    let features = decoder.decode_features(detect_dialect(input));
    let module = match link_wesl_input(input, &features) {
        Ok(module) => module,
        Err(error) => {
            check_rejection(&error.files(), &error, None);
            return Outcome::InvalidShader;
        }
    };
    let Some(options) = check_module(&module, &module.files(), &mut decoder) else {
        return Outcome::InvalidPipeline;
    };
    if let Err(message) = check_emitted_wgsl(&module, &features, &options) {
        panic!("{message}\nwith {options:?}\n{}", module.to_wgsl().unwrap_or_default());
    }
    Outcome::Compiled
}

/// Mutates one module of `input` or its options, or occasionally starts from a new program.
pub fn mutate_wesl(input: &str, seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut modules: Vec<String> = input.split(MODULE_SEPARATOR).map(String::from).collect();
    let donor = modules[rng.usize(..modules.len())].clone();
    let index = rng.usize(..modules.len());
    let module = &mut modules[index];
    match rng.u8(..16) {
        0 => return generate_wesl(seed),
        1 | 2 => return randomize_options(input, &mut rng),
        3..8 => *module = mutate_tokens(module, &donor, seed),
        8..11 => {
            let mut lines: Vec<&str> = module.split('\n').collect();
            let line = lines.remove(rng.usize(..lines.len()));
            for _ in 0..rng.u8(..3) {
                lines.insert(rng.usize(..=lines.len()), line);
            }
            *module = lines.join("\n");
        }
        choice => {
            let delimiter = if choice < 14 { '\n' } else { ' ' };
            let offsets: Vec<_> =
                module.match_indices(delimiter).map(|(index, _)| index + 1).collect();
            let fragment = FRAGMENTS[rng.usize(..FRAGMENTS.len())];
            module.insert_str(rng.choice(offsets).unwrap_or(0), &format!("{fragment} "));
        }
    }
    modules.join(MODULE_SEPARATOR)
}
