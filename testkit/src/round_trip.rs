//! Checks that Khronos's assembler turns a module's text back into an equivalent module.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use rspirv::binary::Assemble;
use rspirv::dr::Instruction;
use spirv::{Op, Word};

use crate::spirv::{
    HEADER_WORDS, assemble_for, get_min_environment, iter_instructions, validate_for,
};

/// Assembles `text`, and compares the result with `words`. Only id numbering may differ, and the
/// order of debug names, decorations and declarations.
pub fn check_round_trip(words: &[u32], text: &str) -> Result<(), String> {
    let environment = get_min_environment(words);
    let assembled = assemble_for(environment, text)?;
    validate_for(environment, &assembled)?;
    let (original, reassembled) = (canonicalize(words)?, canonicalize(&assembled)?);
    if let Some((original, _)) =
        original.iter().zip(&reassembled).find(|(original, reassembled)| original != reassembled)
    {
        return Err(format!("the modules differ at an {:?}", Op::from_u32(original[0] & 0xffff)));
    }
    match words.len() == assembled.len() {
        true => Ok(()),
        false => Err(format!("the word count changed from {} to {}", words.len(), assembled.len())),
    }
}

/// Returns the words of each instruction, with ids in a canonical numbering.
fn canonicalize(words: &[u32]) -> Result<Vec<Vec<Word>>, String> {
    let words = replace_unsupported_instructions(words);
    let mut module = rspirv::dr::load_words(words).map_err(|error| error.to_string())?;
    let declarations = std::mem::take(&mut module.types_global_values);
    let mut annotations = std::mem::take(&mut module.annotations);
    annotations.append(&mut module.debug_names);

    // The remaining instructions keep their order, so ids are numbered by first occurrence.
    let mut ids = HashMap::new();
    for inst in module.all_inst_iter() {
        for id in iter_ids_mut(&mut inst.clone()) {
            let next = ids.len() as Word + 1;
            ids.entry(*id).or_insert(next);
        }
    }
    // A declaration's id is the hash of its instruction, decorations and debug names.
    let mut annotation_hashes = HashMap::<_, Word>::new();
    for annotation in &annotations {
        let sum = annotation_hashes.entry(annotation.operands[0].id_ref_any()).or_default();
        *sum = sum.wrapping_add(hash_to_word(renumber_ids(annotation, &HashMap::new())));
    }
    for inst in &declarations {
        let identity =
            hash_to_word((renumber_ids(inst, &ids), annotation_hashes.get(&inst.result_id)));
        ids.extend(inst.result_id.map(|id| (id, identity)));
    }

    let mut instructions: Vec<_> =
        declarations.iter().chain(&annotations).map(|inst| renumber_ids(inst, &ids)).collect();
    instructions.sort();
    instructions.extend(module.all_inst_iter().map(|inst| renumber_ids(inst, &ids)));
    Ok(instructions)
}

/// rspirv 0.13 cannot load `OpExecutionModeId`, but takes the same operands in `OpExecutionMode`.
/// Nor can it load a module-level `OpExtInst`, so those move in order to the start of the first block.
fn replace_unsupported_instructions(words: &[u32]) -> Vec<Word> {
    let (mut replaced, mut deferred) = (words[..HEADER_WORDS].to_vec(), Some(Vec::new()));
    for (op, operands) in iter_instructions(words) {
        let op = if op == Op::ExecutionModeId { Op::ExecutionMode } else { op };
        let output = deferred.as_mut().filter(|_| op == Op::ExtInst).unwrap_or(&mut replaced);
        output.push((operands.len() as Word + 1) << 16 | op as Word);
        output.extend(operands);
        replaced.extend(deferred.take_if(|_| op == Op::Label).into_iter().flatten());
    }
    replaced
}

fn iter_ids_mut(inst: &mut Instruction) -> impl Iterator<Item = &mut Word> {
    let operands = inst.operands.iter_mut().filter_map(|operand| operand.id_ref_any_mut());
    inst.result_type.iter_mut().chain(&mut inst.result_id).chain(operands)
}

/// Maps each id through `ids`. An id that is not a key becomes 0.
fn renumber_ids(inst: &Instruction, ids: &HashMap<Word, Word>) -> Vec<Word> {
    let mut inst = inst.clone();
    iter_ids_mut(&mut inst).for_each(|id| *id = ids.get(id).copied().unwrap_or(0));
    inst.assemble()
}

fn hash_to_word(value: impl Hash) -> Word {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value) as Word
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = r#"
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        OpName %one "one"
        %void = OpTypeVoid
        %u32 = OpTypeInt 32 0
        %fn = OpTypeFunction %void
        %one = OpConstant %u32 1 %two = OpConstant %u32 2
        %main = OpFunction %void None %fn
        %start = OpLabel
        %a = OpISub %u32 %two %one
        %b = OpISub %u32 %a %one
        %c = OpISub %u32 %a %b
        OpReturn
        OpFunctionEnd"#;

    fn check_edit(old: &str, new: &str) -> Result<(), String> {
        assert!(TEXT.contains(old));
        check_round_trip(&assemble_for("vulkan1.1", TEXT).unwrap(), &TEXT.replace(old, new))
    }

    #[test]
    fn declarations_may_be_reordered() {
        let (one, two) = ("%one = OpConstant %u32 1", "%two = OpConstant %u32 2");
        assert_eq!(check_edit(&format!("{one} {two}"), &format!("{two} {one}")), Ok(()));
    }

    #[test]
    fn wrong_id_or_literal_is_detected() {
        let edits = [
            ("%a %b", "%b %a"),
            ("%two %one", "%one %two"),
            ("Name %one", "Name %two"),
            (" 2", " 3"),
        ];
        for (old, new) in edits {
            assert!(check_edit(old, new).unwrap_err().contains("differ"), "{new}");
        }
    }
}
