//! wgpu does not enable `VK_KHR_shader_non_semantic_info` for debug information. Only a SPIR-V 1.6
//! module may keep its symbols, because that version requires Vulkan 1.3, which has the extension.

use super::passthrough::HEADER_WORDS;
use crate::{Options, SpirvVersion};
use spirv::Op;
use std::borrow::Cow;

/// Replaces `debug_info` with `debug_lines`, unless `options` selects SPIR-V 1.6.
pub(super) fn restrict_debug_level(options: &Options) -> Cow<'_, Options> {
    match options.debug_info && options.version != SpirvVersion::V1_6 {
        true => Cow::Owned(Options { debug_info: false, debug_lines: true, ..options.clone() }),
        false => Cow::Borrowed(options),
    }
}

/// Removes `NonSemantic.Shader.DebugInfo.100` from the module `words`, if it needs the extension.
pub(super) fn remove_unsupported_debug_info(words: &mut Vec<u32>) {
    let (mut debug_import, mut has_extension, mut has_other_import) = (None, false, false);
    for inst in iter_instructions(words) {
        match (get_opcode(inst), inst) {
            (Some(Op::Extension), _) => has_extension |= is_non_semantic_extension(inst),
            (Some(Op::ExtInstImport), &[_, id, ref name @ ..]) => {
                if has_prefix(name, "NonSemantic.Shader.DebugInfo.") {
                    debug_import = Some(id);
                } else {
                    has_other_import |= has_prefix(name, "NonSemantic.");
                }
            }
            (Some(Op::MemoryModel), _) => break,
            _ => {}
        }
    }
    // `debugPrintf` requires a feature for which wgpu enables the extension.
    let Some(import) = debug_import.filter(|_| has_extension && !has_other_import) else { return };
    let is_kept = |inst: &&[u32]| match get_opcode(inst) {
        Some(Op::Extension) => !is_non_semantic_extension(inst),
        Some(Op::ExtInstImport) => inst.get(1) != Some(&import),
        Some(Op::ExtInst) => inst.get(3) != Some(&import),
        _ => true,
    };
    let kept = iter_instructions(words).filter(is_kept).flatten();
    *words = words[..HEADER_WORDS].iter().chain(kept).copied().collect();
}

/// Stops at the first malformed instruction.
fn iter_instructions(words: &[u32]) -> impl Iterator<Item = &[u32]> {
    let mut remaining = words.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let word_count = (*remaining.first()? >> 16) as usize;
        remaining.split_off(..word_count).filter(|inst| !inst.is_empty())
    })
}

fn get_opcode(inst: &[u32]) -> Option<Op> {
    Op::from_u32(inst[0] & 0xffff)
}

fn is_non_semantic_extension(inst: &[u32]) -> bool {
    has_prefix(&inst[1..], "SPV_KHR_non_semantic_info\0")
}

fn has_prefix(literal: &[u32], prefix: &str) -> bool {
    literal.iter().flat_map(|word| word.to_le_bytes()).take(prefix.len()).eq(prefix.bytes())
}
