//! A disassembler with stable names and ordering, so that a small shader change gives a small diff.

mod buffer;
mod enumerants;
mod fragment;
mod grammar;
mod id_map;
mod literal;
mod module;
mod name_table;
mod names;
mod operands;
mod order;
mod printer;
mod short_line;

use buffer::TextBuffer;
use grammar::ModuleSection;
use module::{Module, ParseError};
use order::DeclarationOrder;
use printer::Printer;
use spirv::Word;
use wgslc_ir::Diagnostic;

/// Disassembles `words` into text from which `spirv-as` assembles an equivalent module.
///
/// # Errors
/// If `words` are not a well-formed module.
pub fn disassemble(words: &[Word]) -> Result<String, Diagnostic> {
    format_module(words).map_err(|error| {
        Diagnostic::error(None, format!("the words are not a SPIR-V module: {error}"))
    })
}

fn format_module(words: &[Word]) -> Result<String, ParseError> {
    /// Enough for most modules.
    const BYTES_PER_WORD: usize = 16;
    let module = &Module::parse(words)?;
    let names = &names::assign_names(module);
    let order = DeclarationOrder::new(module, names)?;
    let text = TextBuffer::with_capacity(words.len().saturating_mul(BYTES_PER_WORD));
    let mut printer = Printer::new(module, names, text);

    let [major, minor] = module.version;
    for (prefix, number) in [("; SPIR-V ", major), (".", minor)] {
        printer.text.push(prefix);
        printer.text.push_integer(number.into());
    }
    let mut lines = Vec::with_capacity(module.instructions.len());
    lines.extend(module.get_section(ModuleSection::Preamble));
    printer.write_lines(&lines, false)?;
    order.sort_by_target(ModuleSection::Names, &mut lines);
    lines.extend(module.get_section(ModuleSection::Processes));
    printer.write_paragraph(&lines)?;
    order.sort_by_target(ModuleSection::Annotations, &mut lines);
    printer.write_paragraph(&lines)?;
    order.list_declarations(&mut lines);
    printer.write_paragraph(&lines)?;
    for function in module.iter_functions() {
        lines.clear();
        lines.extend(function);
        printer.text.push("\n");
        printer.write_lines(&lines, true)?;
    }
    printer.text.push("\n");
    String::from_utf8(printer.text.bytes).map_err(|_| "a string is not UTF-8")
}
