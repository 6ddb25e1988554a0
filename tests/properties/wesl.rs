//! Checks the invariants of WESL programs (`testkit::fuzz::check_wesl_input`).

use proptest::prelude::*;
use testkit::fuzz::{check_wesl_input, generate_wesl, link_wesl_input, mutate_wesl};
use testkit::stress::{SCALABLE_PACKAGES, run_on_small_stack};
use testkit::wesl::check_emitted_wgsl;
use wgslc::wesl::{MemoryResolver, Packages};
use wgslc::{Features, Options};

use crate::{check_sample_with, mutation_seeds, valid_shader};

fn valid_program() -> impl Strategy<Value = String> {
    any::<u64>().no_shrink().prop_map(generate_wesl)
}

#[test]
fn generated_programs_compile() {
    let check_valid = |input: &str| {
        link_wesl_input(input, &Features::ALL).unwrap_or_else(|error| panic!("{error}"));
        check_wesl_input(input)
    };
    assert_eq!(check_sample_with(check_valid, valid_program()), 1.0);
}

#[test]
fn mutated_programs_compile_or_are_rejected() {
    let inputs = (valid_program(), mutation_seeds()).prop_map(|(text, seeds)| {
        seeds.into_iter().fold(text, |text, seed| mutate_wesl(&text, seed))
    });
    let compiled_fraction = check_sample_with(check_wesl_input, inputs);
    assert!(compiled_fraction > 0.05, "only {compiled_fraction} of the mutations compiled");
}

#[test]
fn wgsl_shaders_compile_as_root_modules() {
    let compiled_fraction = check_sample_with(check_wesl_input, valid_shader());
    assert!(compiled_fraction > 0.5, "only {compiled_fraction} of the shaders compiled");
}

#[test]
fn scalable_packages_compile_on_a_small_stack() {
    for shape in SCALABLE_PACKAGES {
        let mut packages = Packages::new();
        packages.add_package("app", MemoryResolver::from_iter((shape.generate)(10_000))).unwrap();
        let result = run_on_small_stack(|| {
            let module = packages.link("app::main", &["ON"], &Features::ALL);
            let module = module.map_err(|error| error.to_string())?;
            check_emitted_wgsl(&module, &Features::ALL, &Options::default())
        });
        assert_eq!(result, Ok(()), "{}", shape.name);
    }
}
