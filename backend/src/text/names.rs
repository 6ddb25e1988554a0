//! Name assignment for ids: the debug name, a name derived from the definition, or a per-function
//! number.

use super::buffer::TextBuffer;
use super::enumerants::write_enumerant;
use super::grammar::ModuleSection;
use super::literal::{self, PackedString};
use super::module::{Instruction, Module, StringRole};
use super::name_table::NameTable;
use super::operands::{Operand, visit_operands};
use super::printer::{write_extended_opcode, write_literal};
use rspirv::grammar::OperandKind;
use spirv::{Decoration, Op, StorageClass, Word};

#[inline(never)]
pub(super) fn assign_names(module: &Module) -> NameTable {
    // Most ids are numbered values, whose names are distinct from each other and rarely collide
    // with another kind of name. So they are first assigned without a check.
    let names = Namer::new(module, true).name_module();
    let is_like_numbered_value = |name: &[u8]| {
        let stem_length = name.iter().rposition(|byte| !byte.is_ascii_digit()).unwrap_or(0) + 1;
        let Some(([prefix @ .., b'_'] | [prefix @ .., b'_', b'b'], [_, ..])) =
            name.split_at_checked(stem_length)
        else {
            return false;
        };
        names
            .find_id(prefix)
            .is_some_and(|id| module.get_definition(id).signature.op == Op::Function)
    };
    // Such a name starts with the name of a function and a `_`. A Bloom filter of the first two
    // bytes rejects most others.
    let get_filter_bit = |id| {
        let [first, second, ..] = names.get_sort_prefix(id).to_be_bytes();
        1_u64 << (first.wrapping_add(if second == 0 { b'_' } else { second }) % 64)
    };
    let functions = module.iter_functions();
    let filter =
        functions.fold(0, |filter, function| filter | get_filter_bit(function[0].result_id));
    let is_candidate = |&id: &Word| filter & get_filter_bit(id) != 0;
    if names
        .iter_reserved_ids()
        .filter(is_candidate)
        .any(|id| is_like_numbered_value(names.get_name(id)))
    {
        return Namer::new(module, false).name_module();
    }
    names
}

struct Namer<'a> {
    module: &'a Module<'a>,
    names: NameTable,
    /// The name that is being built.
    name: TextBuffer,
    /// Whether numbered names are assigned without a check for collisions.
    assumes_unique_numbers: bool,
}

impl<'a> Namer<'a> {
    fn new(module: &'a Module<'a>, assumes_unique_numbers: bool) -> Self {
        let reserved_count = module.get_section(ModuleSection::Declarations).len()
            + module.get_section(ModuleSection::Names).len() / 2
            + 4;
        let names = NameTable::new(module.dense_id_count, reserved_count);
        Self { module, names, name: TextBuffer::with_capacity(128), assumes_unique_numbers }
    }

    fn name_module(mut self) -> NameTable {
        let module = self.module;
        let mut globals: Vec<&Instruction> =
            Vec::with_capacity(module.get_section_start(ModuleSection::Functions));
        let preamble = module.get_section(ModuleSection::Preamble).iter();
        globals.extend(preamble.filter(|instruction| instruction.result_id != 0));
        globals.extend(module.get_section(ModuleSection::Declarations));
        globals.extend(module.iter_functions().map(|function| &function[0]));
        // Assign debug names first, so that a collision renames the derived name. Of a structure's
        // two layout variants, the explicit one keeps the name, regardless of declaration order.
        let mut named_ids = Vec::with_capacity(module.get_section(ModuleSection::Names).len());
        let ids = globals.iter().map(|instruction| instruction.result_id);
        named_ids.extend(ids.filter(|&id| {
            module.has_debug_name(id) && id != 0 && !module.has_sole_entry_point(id)
        }));
        for has_offsets in [true, false] {
            for &id in &named_ids {
                if module.metadata[id].has_offsets == has_offsets {
                    self.write_debug_name(id);
                    self.names.assign_name(id, &mut self.name);
                }
            }
        }
        for instruction @ &Instruction { result_id: id, .. } in globals {
            if id != 0 && !self.names.has_name(id) {
                self.derive_name(instruction);
                self.names.assign_name(id, &mut self.name);
            }
        }
        for function in module.iter_functions() {
            self.name_values(function);
        }
        self.names
    }

    /// Names are module-wide in assembly, so each local name is prefixed with the function name.
    #[inline(never)]
    fn name_values(&mut self, function: &[Instruction]) {
        /// For a value and for a block.
        const SEPARATORS: [&str; 2] = ["_", "_b"];
        let function_id = function[0].result_id;
        let is_unique =
            self.assumes_unique_numbers && self.names.has_short_numbered_names(function_id);
        let get_prefix =
            |separator| self.names.get_local_prefix(function_id, separator).filter(|_| is_unique);
        let prefixes = [get_prefix(SEPARATORS[0]), get_prefix(SEPARATORS[1])];
        let mut counts = [0, 0];
        for &Instruction { result_id: id, signature, .. } in &function[1..] {
            if id == 0 {
                continue;
            }
            if self.module.has_debug_name(id) {
                self.write_id_and_suffix(function_id, "_");
                self.write_debug_name(id);
                self.names.assign_name(id, &mut self.name);
                continue;
            }
            let kind = usize::from(signature.op == Op::Label);
            let number = counts[kind];
            counts[kind] += 1;
            if let Some(prefix) = &prefixes[kind]
                && self.names.try_assign_numbered_name(id, prefix, number).is_some()
            {
                continue;
            }
            self.write_id_and_suffix(function_id, SEPARATORS[kind]);
            self.name.push_integer(number);
            match is_unique {
                true => self.names.assign_unique_name(id, &mut self.name),
                false => self.names.assign_name(id, &mut self.name),
            }
        }
    }

    fn derive_name(&mut self, instruction: &Instruction) {
        let Instruction { signature, result_type: ty, result_id: id, operands } = *instruction;
        if let Some(scalar) = literal::parse_scalar_type(instruction) {
            return self.name.push(scalar.name());
        }
        match (signature.op, operands) {
            (Op::ExtInstImport | Op::String, _) => self.derive_string_name(instruction),
            (Op::ExtInst, &[set, number, ref arguments @ ..]) => {
                write_extended_opcode(&mut self.name, self.module, set, number);
                let first_name = arguments.first().map(|&argument| self.names.get_name(argument));
                if let Some(name) = first_name.and_then(|name| name.strip_prefix(b"string_")) {
                    self.name.push("_");
                    self.name.push(name);
                }
            }
            (Op::TypeVector, &[component, component_count]) => {
                self.name.push("vec");
                self.name.push_integer(component_count);
                self.write_id("_", component);
            }
            (Op::TypeMatrix, &[column, column_count]) => {
                let column = self.names.get_name(column);
                self.name.push("mat");
                self.name.push_integer(column_count);
                self.name.push("x");
                self.name.push(column.strip_prefix(b"vec").unwrap_or(column));
            }
            (Op::TypeArray | Op::TypeRuntimeArray, &[element, ref length @ ..]) => {
                self.write_id("array_", element);
                self.write_values(length);
                self.write_decorations(id);
            }
            (Op::TypePointer, &[class, store]) => {
                self.write_enumerant("ptr_", OperandKind::StorageClass, class);
                self.write_id("_", store);
            }
            (Op::TypeStruct, _) => {
                self.name.push(if operands.is_empty() { "struct_" } else { "struct" });
                self.write_operands(instruction);
                self.name.push(if self.module.metadata[id].has_offsets { "_host" } else { "" });
            }
            (Op::TypeFunction, _) => {
                self.name.push("fn");
                self.write_operands(instruction);
            }
            (Op::TypeSampledImage, &[image]) => self.write_id("sampled_", image),
            (Op::TypeImage, &[texel, dim, _, arrayed, multisampled, usage, format, ..]) => {
                self.write_enumerant("image_", OperandKind::Dim, dim);
                self.name.push(if arrayed == 1 { "_array" } else { "" });
                self.name.push(if multisampled == 1 { "_ms" } else { "" });
                self.write_id("_", texel);
                if usage == 2 {
                    self.write_enumerant("_", OperandKind::ImageFormat, format);
                }
            }
            (Op::ConstantTrue, _) => self.name.push("true"),
            (Op::ConstantFalse, _) => self.name.push("false"),
            (Op::ConstantNull, _) => self.write_id_and_suffix(ty, "_null"),
            (Op::Undef, _) => self.write_id_and_suffix(ty, "_undef"),
            (Op::Constant, _) => self.derive_constant_name(ty, operands),
            (Op::ConstantComposite, _) => {
                self.write_id("", ty);
                self.write_values(operands);
            }
            (Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse, _) => {
                self.write_id("", ty);
                self.write_decorations(id);
            }
            (Op::SpecConstantComposite | Op::SpecConstantOp, _) => {
                self.write_id("", ty);
                self.write_operands(instruction);
            }
            (Op::Variable, &[class, ..]) => self.derive_variable_name(id, class),
            _ => {
                self.name.push(signature.name.strip_prefix("Type").unwrap_or(signature.name));
                self.name.bytes.make_ascii_lowercase();
            }
        }
    }

    fn derive_string_name(&mut self, instruction: &Instruction) {
        let is_import = instruction.signature.op == Op::ExtInstImport;
        match self.module.metadata[instruction.result_id].string_role {
            StringRole::DebugInfoImport => return self.name.push("debug"),
            StringRole::FileName => self.name.push("file_"),
            StringRole::Other if !is_import => self.name.push("string_"),
            StringRole::Other | StringRole::GlslImport => {}
        }
        if let Some(string) = PackedString::parse(instruction.operands) {
            string.write_escaped(&mut self.name);
        }
        if is_import {
            self.name.bytes.make_ascii_lowercase();
        }
    }

    fn derive_constant_name(&mut self, ty: Word, words: &[Word]) {
        self.write_id_and_suffix(ty, "_");
        let start = self.name.position();
        literal::write_number(&mut self.name, self.module.get_definition(ty), words);
        let name = &mut self.name.bytes;
        match name[start..] {
            [b'!', ..] => _ = name.remove(start),
            [.., b'.', b'0'] => name.truncate(name.len() - 2),
            _ => {}
        }
        for byte in &mut name[start..] {
            match byte {
                b'-' => *byte = b'n',
                b'.' => *byte = b'p',
                _ => {}
            }
        }
    }

    /// Inputs and outputs are prefixed with their entry point, because their names often collide.
    fn derive_variable_name(&mut self, id: Word, class: Word) {
        let has_entry_point = self.module.has_sole_entry_point(id);
        let Some(entry_point) =
            has_entry_point.then(|| self.module.get_entry_point_name(id)).flatten()
        else {
            self.write_enumerant("", OperandKind::StorageClass, class);
            self.name.bytes.make_ascii_lowercase();
            return self.write_decorations(id);
        };
        entry_point.write_bytes(&mut self.name);
        self.name.push(if class == StorageClass::Input as Word { "_in" } else { "_out" });
        if !self.module.has_debug_name(id) {
            return self.write_decorations(id);
        }
        let prefix_length = self.name.position();
        self.name.push("_");
        self.write_debug_name(id);
        // `main_input` and `main_output` have the prefix already.
        let (prefix, suffix) = self.name.bytes.split_at(prefix_length);
        if suffix[1..].strip_suffix(b"put") == Some(prefix) {
            self.name.bytes.drain(..=prefix_length);
        }
    }

    fn write_debug_name(&mut self, id: Word) {
        if let Some(name) = self.module.get_debug_name(id) {
            name.write_bytes(&mut self.name);
        }
    }

    #[inline(always)]
    fn write_id(&mut self, prefix: &str, id: Word) {
        self.name.push(prefix);
        self.names.write_name(&mut self.name, id);
    }

    #[inline(always)]
    fn write_id_and_suffix(&mut self, id: Word, suffix: &str) {
        self.names.write_name(&mut self.name, id);
        self.name.push(suffix);
    }

    /// An invalid `value` is reported when its instruction is printed.
    #[inline(always)]
    fn write_enumerant(&mut self, prefix: &str, kind: OperandKind, value: Word) {
        self.name.push(prefix);
        write_enumerant(&mut self.name, kind, value);
    }

    /// Writes each operand after a `_`. An invalid one is reported when `instruction` is printed.
    fn write_operands(&mut self, instruction: &Instruction) {
        let module = self.module;
        _ = visit_operands(module, instruction, &mut |operand: Operand| {
            self.name.push("_");
            match operand {
                Operand::Id(id) => self.write_id("", id),
                literal => write_literal(&mut self.name, module, literal)?,
            }
            Ok(())
        });
    }

    /// Writes each of `constants` after a `_`, without the type prefix that the name of the
    /// enclosing declaration already implies.
    fn write_values(&mut self, constants: &[Word]) {
        for &constant in constants {
            let type_name = self.names.get_name(self.module.get_definition(constant).result_type);
            match self.names.get_name(constant).strip_prefix(type_name) {
                Some(value @ [b'_', ..]) => self.name.push(value),
                _ => self.write_id("_", constant),
            }
        }
    }

    /// Writes the decorations that distinguish `id` from similar ids.
    fn write_decorations(&mut self, id: Word) {
        for operands in self.module.iter_decorations(id) {
            let &[decoration, value] = operands else { continue };
            self.name.push(match Decoration::from_u32(decoration) {
                Some(Decoration::ArrayStride) => "_stride",
                Some(Decoration::Binding) => "_binding",
                Some(Decoration::DescriptorSet) => "_set",
                Some(Decoration::Index) => "_index",
                Some(Decoration::Location) => "_location",
                Some(Decoration::SpecId) => "_spec",
                Some(Decoration::BuiltIn) => {
                    self.write_enumerant("_", OperandKind::BuiltIn, value);
                    continue;
                }
                _ => continue,
            });
            self.name.push_integer(value);
        }
    }
}
