//! The disassembler on words that the emitter does not produce: malformed or sparsely numbered.

use spirv::{Op, Word};
use wgslc_backend::disassemble;

fn encode_string(text: &str) -> Vec<Word> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().map(|&chunk| Word::from_le_bytes(chunk)).collect()
}

/// A compute shader whose ids start at `first_id`, and whose variable is called `variable_name`.
fn build_instructions(first_id: Word, variable_name: &str) -> Vec<(Op, Vec<Word>)> {
    let [main, void, signature, uint, seven, sum, pointer, variable, entry, value, merge] =
        std::array::from_fn(|index| first_id + index as Word);
    let private = spirv::StorageClass::Private as Word;
    let compute = spirv::ExecutionModel::GLCompute as Word;
    vec![
        (Op::Capability, vec![spirv::Capability::Shader as Word]),
        (Op::MemoryModel, vec![0, spirv::MemoryModel::GLSL450 as Word]),
        (Op::EntryPoint, [vec![compute, main], encode_string("main"), vec![variable]].concat()),
        (Op::ExecutionMode, vec![main, spirv::ExecutionMode::LocalSize as Word, 1, 1, 1]),
        (Op::Name, [vec![variable], encode_string(variable_name)].concat()),
        (Op::Decorate, vec![variable, spirv::Decoration::RelaxedPrecision as Word]),
        (Op::TypeVoid, vec![void]),
        (Op::TypeFunction, vec![signature, void]),
        (Op::TypeInt, vec![uint, 32, 0]),
        (Op::Constant, vec![uint, seven, 7]),
        (Op::SpecConstantOp, vec![uint, sum, Op::IAdd as Word, seven, seven]),
        (Op::TypePointer, vec![pointer, private, uint]),
        (Op::Variable, vec![pointer, variable, private]),
        (Op::Function, vec![void, main, 0, signature]),
        (Op::Label, vec![entry]),
        (Op::Load, vec![uint, value, variable, spirv::MemoryAccess::ALIGNED.bits(), 4]),
        (Op::SelectionMerge, vec![merge, 0]),
        (Op::Switch, vec![value, merge, Word::MAX, merge]),
        (Op::Label, vec![merge]),
        (Op::Return, vec![]),
        (Op::FunctionEnd, vec![]),
    ]
}

fn encode_module(instructions: &[(Op, Vec<Word>)]) -> Vec<Word> {
    let mut words = vec![spirv::MAGIC_NUMBER, 0x0001_0400, 0, Word::MAX, 0];
    for (op, operands) in instructions {
        words.push((operands.len() as Word + 1) << 16 | *op as Word);
        words.extend(operands);
    }
    words
}

fn disassemble_shader(first_id: Word, variable_name: &str) -> String {
    disassemble(&encode_module(&build_instructions(first_id, variable_name))).unwrap()
}

#[test]
fn text_does_not_depend_on_the_ids() {
    let text = disassemble_shader(1, "total");
    assert!(text.contains("  %main_0 = OpLoad %u32 %total Aligned 4\n"), "{text}");
    assert!(text.contains("OpSwitch %main_0 %main_b1 !0xffffffff %main_b1\n"), "{text}");
    assert_eq!(disassemble_shader(Word::MAX - 20, "total"), text);
}

#[test]
fn numbered_name_yields_to_a_debug_name() {
    assert!(disassemble_shader(1, "main_0").contains("%main_0_v2 = OpLoad %u32 %main_0 "));
    assert!(disassemble_shader(1, "main_b1").contains("%main_b1_v2 = OpLabel"));
}

#[test]
fn each_kind_of_malformed_instruction_is_reported() {
    let unknown_class = 0xdead;
    let nested_op = Op::SpecConstantOp as Word;
    for (replaced, replacement, message) in [
        (Op::TypeInt, (Op::TypeInt, vec![4, 32]), "an operand is missing"),
        (Op::Return, (Op::Return, vec![1]), "too many operands"),
        (Op::TypeVoid, (Op::TypeVoid, vec![]), "result id is missing"),
        (Op::TypeVoid, (Op::TypeVoid, vec![1]), "defined twice"),
        (Op::TypePointer, (Op::TypePointer, vec![7, unknown_class, 4]), "enumerant is unknown"),
        (Op::Name, (Op::Name, vec![8, 0x4141_4141]), "no terminator"),
        (Op::Name, (Op::Name, vec![8, 0xff]), "not UTF-8"),
        (Op::SpecConstantOp, (Op::SpecConstantOp, vec![4, 6, nested_op]), "is invalid"),
        (Op::Variable, (Op::Capability, vec![1]), "outside of its section"),
        (Op::Label, (Op::Nop, vec![]), "outside of its function or block"),
        (Op::Return, (Op::Nop, vec![]), "a block has no terminator"),
        (Op::FunctionEnd, (Op::NoLine, vec![]), "has no end"),
    ] {
        let mut instructions = build_instructions(1, "total");
        *instructions.iter_mut().find(|(op, _)| *op == replaced).unwrap() = replacement;
        let error = disassemble(&encode_module(&instructions)).expect_err(message);
        assert!(error.message.contains(message), "{}", error.message);
    }
}

#[test]
fn corrupted_words_never_cause_a_panic() {
    let valid = encode_module(&build_instructions(1, "total"));
    let mut random = fastrand::Rng::with_seed(0);
    let mut error_count = 0;
    for _ in 0..50_000 {
        let mut words = valid.clone();
        for _ in 0..random.usize(1..4) {
            let word = &mut words[random.usize(..valid.len())];
            *word = match random.u8(..4) {
                0 => random.u32(..16),
                1 => *word & !0xffff | random.u32(..400),
                2 => *word ^ 1 << random.u32(..Word::BITS),
                _ => random.u32(..),
            };
        }
        words.truncate(random.usize(..valid.len() * 10));
        error_count += usize::from(disassemble(&words).is_err());
    }
    assert!((1..50_000).contains(&error_count), "{error_count} errors");
}

#[test]
fn names_of_every_length_are_printed_whole() {
    for length in 1..=60 {
        let name = "n".repeat(length);
        let text = disassemble_shader(1, &name);
        assert!(text.contains(&format!("\nOpName %{name} \"{name}\"\n")), "{text}");
        assert!(text.contains(&format!("\n%{name} = OpVariable %ptr_Private_u32 Private\n")));
        assert_eq!(disassemble_shader(Word::MAX - 20, &name), text);
    }
}
