//! Stress shaders compile to a valid module or fail with short diagnostics, on a small stack.
//!
//! `cargo xtask bench-scale` times the same shaders.

use testkit::spirv::{get_min_environment, validate_for};
use testkit::stress::{EXTREME_SHADERS, SCALABLE_SHADERS, run_on_small_stack};
use wgslc::{Options, Renderer, SpirvVersion};

/// The validator takes minutes on larger modules.
const MAX_VALIDATED_WORDS: usize = 40_000;

fn list_option_sets() -> [Options; 2] {
    let all_passes = Options {
        optimize: true,
        specialization_constants: true,
        version: SpirvVersion::V1_4,
        ..Options::default()
    };
    [Options::default(), all_passes]
}

fn compile(name: &str, source: &str, options: &Options) -> Result<(), wgslc::Error> {
    let output = run_on_small_stack(|| {
        wgslc::compile(source, options)
            .inspect(|output| assert!(!output.reflection.capabilities.is_empty()))
    })?;
    if output.words.len() <= MAX_VALIDATED_WORDS {
        assert_eq!(
            validate_for(get_min_environment(&output.words), &output.words),
            Ok(()),
            "{name}"
        );
    }
    Ok(())
}

#[test]
fn scalable_shaders_compile() {
    for shader in SCALABLE_SHADERS {
        for (item_count, options) in [100, 10_000]
            .into_iter()
            .flat_map(|item_count| list_option_sets().map(|options| (item_count, options)))
        {
            let result = compile(shader.name, &(shader.generate)(item_count), &options);
            assert!(result.is_ok(), "{item_count} of {}: {result:.500?}", shader.name);
        }
    }
}

#[test]
fn extreme_shaders_compile_or_fail_with_short_diagnostics() {
    for shader in EXTREME_SHADERS {
        let (name, source) = (shader.name, (shader.generate)());
        // Identifies the shader if a stack overflow aborts the process.
        eprintln!("{name}");
        // Only a shader that is lowered without error reaches the optimizer.
        for options in
            list_option_sets().iter().take(if shader.expected_error.is_some() { 1 } else { 2 })
        {
            match (compile(name, &source, options), shader.expected_error) {
                (Ok(()), None) => {}
                (Err(error), Some(message)) => {
                    let renderer = Renderer::new("shader.wgsl", &source);
                    let rendered = error
                        .diagnostics()
                        .iter()
                        .map(|diagnostic| renderer.render(std::slice::from_ref(diagnostic)));
                    let rendered: Vec<String> = rendered.collect();
                    assert!(rendered.concat().contains(message), "{name}: {:.500}", rendered[0]);
                    assert!(
                        rendered.len() <= 100 && rendered.iter().all(|text| text.len() < 2000),
                        "{name}"
                    );
                }
                (result, _) => panic!("{name}: {:.500}", format!("{result:?}")),
            }
        }
    }
}
