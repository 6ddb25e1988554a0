//! Differential test of random structured control flow with `Phi` values on every kind of edge. The
//! SPIR-V must be valid, and must store the same sequence of values as the source program.

mod interpreter;
mod program;
mod to_ir;

use wgslc_ir::{IrForm, SpirvVersion};

/// Programs may not terminate, so at most this many stores are compared.
const MAX_STORES: usize = 48;

#[test]
fn random_programs_preserve_their_stores() {
    let mut store_count = 0;
    for seed in 0..1500 {
        let program = program::generate_program(seed);
        let module = to_ir::build_module(&program);
        wgslc_ir::verify_module(&module, IrForm::Lowered)
            .unwrap_or_else(|error| panic!("{error:?}\n{module}"));
        // The latest version has the strictest rules for branches.
        let options = wgslc_backend::Options { version: SpirvVersion::V1_6, ..Default::default() };
        let words = wgslc_backend::emit(&module, &options).unwrap().words;
        let disassemble = || testkit::spirv::disassemble(&words).unwrap();
        if let Err(message) = testkit::spirv::validate_for("vulkan1.3", &words) {
            panic!("seed {seed}: {message}\n{module}\n{}", disassemble());
        }
        for initial_state in [1, 0x9e37_79b9, 0x5bd1_e995, 0xc2b2_ae35] {
            let expected = program::evaluate_program(&program, initial_state);
            assert_eq!(
                interpreter::execute_module(&words, initial_state),
                expected,
                "{module}\n{}",
                disassemble()
            );
            store_count += expected.len();
        }
    }
    assert!(store_count > 20_000, "the programs executed too few stores: {store_count} stores");
}
