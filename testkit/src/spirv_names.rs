//! A dictionary of the names in a `spirv-dis` listing, enumerated from the SPIR-V grammar.
//!
//! An assertion that a name is absent from a listing cannot fail if the name is misspelt, so
//! negative assertions look it up here first.

use std::collections::HashSet;
use std::fmt::Debug;
use std::sync::LazyLock;

/// Core opcodes without the `Op` prefix, and GLSL.std.450 instructions.
static OPCODES: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let core = list_variants(spirv::Op::from_u32);
    core.chain(list_variants(spirv::GlslStd450Op::from_u32)).collect()
});

static ENUMERANTS: LazyLock<HashSet<String>> = LazyLock::new(|| {
    use spirv::*;
    let mut names = HashSet::from(["None".to_owned()]);
    macro_rules! add_names {
        (values: $($value_kind:ty),*; masks: $($mask_kind:ty),*) => {
            $(names.extend(list_variants(<$value_kind>::from_u32));)*
            $(names.extend(<$mask_kind>::all().iter_names().map(|(name, _)| to_camel_case(name)));)*
        };
    }
    add_names!(
        values: AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel,
            FPRoundingMode, GroupOperation, ImageFormat, MemoryModel, PackedVectorFormat,
            SourceLanguage, StorageClass;
        masks: FunctionControl, ImageOperands, LoopControl, MemoryAccess, SelectionControl
    );
    names.extend(list_variants(Dim::from_u32).map(|name| name.replacen("Dim", "", 1)));
    names
});

fn list_variants<T: Debug>(from_u32: fn(u32) -> Option<T>) -> impl Iterator<Item = String> {
    (0..=u16::MAX.into()).filter_map(from_u32).map(|variant| format!("{variant:?}"))
}

/// Converts `CONST_OFFSET` to `ConstOffset`.
fn to_camel_case(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_owned() + &word[1..].to_lowercase()).collect()
}

/// Whether `name` is a core opcode without its `Op` prefix, or a GLSL.std.450 instruction.
pub fn is_opcode(name: &str) -> bool {
    OPCODES.contains(name)
}

/// Whether `name` is a named operand value, such as a capability, decoration or storage class.
pub fn is_enumerant(name: &str) -> bool {
    ENUMERANTS.contains(name)
}

/// Whether `text` is a substring of an opcode, with its `Op` prefix, or of an enumerant.
pub fn is_name_substring(text: &str) -> bool {
    let is_prefix = |prefix| OPCODES.iter().any(|name| name.starts_with(prefix));
    text.strip_prefix("Op").is_some_and(is_prefix)
        || OPCODES.iter().chain(&*ENUMERANTS).any(|name| name.contains(text))
}
