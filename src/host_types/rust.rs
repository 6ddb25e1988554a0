//! Prints host types as Rust. The text has no inner attribute, so that `include!` accepts it.

use super::literal::{LiteralSyntax, write_literal};
use super::names::{Scope, WordList, assign_field_names};
use super::{Element, HostType, HostTypes, Item, ItemGroup, ItemValue, NOTICE};
use crate::reflection::Scalar;
use std::fmt::{Result, Write};

const ALLOW: &str = "#[allow(dead_code, missing_docs, nonstandard_style, unreachable_pub, \
    clippy::all, clippy::pedantic)]";

/// The strict and the reserved keywords of every edition.
static KEYWORDS: WordList = WordList::new(
    "Self abstract as async await become box break const continue crate do dyn \
    else enum extern false final fn for gen if impl in let loop macro match mod move mut override \
    priv pub ref return self static struct super trait true try type typeof unsafe unsized use \
    virtual where while yield",
);

/// The types and modules that the generated code refers to or declares.
static TYPE_NAMES: WordList = WordList::new(
    "bool f32 f64 i16 i32 i64 str u8 u16 u32 u64 usize isize bytemuck core \
    bindings constants entry_points overrides",
);

fn escape_value_name(name: String) -> String {
    if KEYWORDS.contains(&name) { name + "_" } else { name }
}

fn escape_type_name(name: String) -> String {
    if TYPE_NAMES.contains(&name) { name + "_" } else { escape_value_name(name) }
}

pub(super) fn format_items(types: &HostTypes) -> String {
    let names = types.structs.iter().map(|host_struct| host_struct.name.as_str());
    let mut printer = Printer {
        types,
        struct_names: Scope::new(escape_type_name).assign_names(names),
        field_names: (types.structs.iter())
            .map(|host_struct| assign_field_names(host_struct, escape_value_name))
            .collect(),
        depth: 0,
    };
    let field_count: usize = printer.field_names.iter().map(Vec::len).sum();
    let mut text = String::with_capacity(2048 + 256 * (field_count + types.bindings.len()));
    text.extend(["// ", NOTICE, "\n"]);
    printer.write_items(&mut text).expect("a string accepts every write");
    text
}

struct Printer<'a> {
    types: &'a HostTypes,
    struct_names: Vec<String>,
    field_names: Vec<Vec<String>>,
    /// The number of enclosing generated modules.
    depth: usize,
}

impl Printer<'_> {
    fn write_items(&mut self, text: &mut String) -> Result {
        let HostTypes { structs, constants, bindings, overrides, entry_points } = self.types;
        for index in 0..structs.len() {
            self.write_struct(text, index)?;
            self.write_assertions(text, index)?;
        }
        if !constants.is_empty() {
            writeln!(text, "\n{ALLOW}\npub mod constants {{")?;
            self.write_constants(text, constants, 1)?;
            writeln!(text, "}}")?;
        }
        self.write_groups(text, "bindings", bindings)?;
        self.write_groups(text, "overrides", overrides)?;
        self.write_groups(text, "entry_points", entry_points)
    }

    fn write_struct(&self, text: &mut String, index: usize) -> Result {
        let (host_struct, name) = (&self.types.structs[index], &self.struct_names[index]);
        let packing = host_struct.is_packed.then(|| format!(", packed({})", host_struct.align));
        writeln!(text, "\n{ALLOW}\n#[repr(C{})]", packing.unwrap_or_default())?;
        writeln!(text, "#[derive(Clone, Copy, Debug, PartialEq)]\npub struct {name} {{")?;
        let field_names = &self.field_names[index];
        for (field, field_name) in host_struct.fields.iter().zip(field_names) {
            text.extend(["    pub ", field_name, ": ", &self.format_type(&field.ty), ",\n"]);
        }
        if let Some((tail, tail_name)) = host_struct.tail.as_ref().zip(field_names.last()) {
            writeln!(text, "    pub {tail_name}: [{}; 0],", self.format_type(&tail.ty))?;
            let prefix = tail_name.trim_end_matches('_').to_ascii_uppercase();
            writeln!(text, "}}\n{ALLOW}\nimpl {name} {{")?;
            writeln!(text, "    pub const {prefix}_OFFSET: usize = {};", tail.offset)?;
            writeln!(text, "    pub const {prefix}_STRIDE: usize = {};", tail.size)?;
        }
        writeln!(text, "}}")
    }

    /// The derive macros of `bytemuck` would need its features for arbitrary array lengths.
    fn write_assertions(&self, text: &mut String, index: usize) -> Result {
        let (host_struct, name) = (&self.types.structs[index], &self.struct_names[index]);
        writeln!(
            text,
            "#[allow(unsafe_code, unused_qualifications, clippy::all, clippy::pedantic)]
const _: () = {{
    // SAFETY: every field is plain data, and by the assertions the fields cover every byte.
    unsafe impl ::bytemuck::Zeroable for {name} {{}}
    unsafe impl ::bytemuck::Pod for {name} {{}}
    impl ::core::default::Default for {name} {{
        fn default() -> Self {{
            ::bytemuck::Zeroable::zeroed()
        }}
    }}
    assert!(::core::mem::size_of::<{name}>() == {});",
            host_struct.size
        )?;
        let fields = host_struct.fields.iter().chain(&host_struct.tail);
        for (field, field_name) in fields.zip(&self.field_names[index]) {
            let (offset, size, ty) = (field.offset, field.size, self.format_type(&field.ty));
            writeln!(
                text,
                "    assert!(::core::mem::offset_of!({name}, {field_name}) == {offset});"
            )?;
            writeln!(text, "    assert!(::core::mem::size_of::<{ty}>() == {size});")?;
        }
        writeln!(text, "}};")
    }

    fn write_groups(&mut self, text: &mut String, module: &str, groups: &[ItemGroup]) -> Result {
        if groups.is_empty() {
            return Ok(());
        }
        let names = groups.iter().map(|group| group.name.as_str());
        writeln!(text, "\n{ALLOW}\npub mod {module} {{")?;
        for (group, name) in groups.iter().zip(Scope::new(escape_value_name).assign_names(names)) {
            text.extend(["    pub mod ", &name, " {\n"]);
            self.write_constants(text, &group.items, 2)?;
            writeln!(text, "    }}")?;
        }
        writeln!(text, "}}")
    }

    fn write_constants(&mut self, text: &mut String, items: &[Item], depth: usize) -> Result {
        self.depth = depth;
        let names = items.iter().map(|item| item.name.as_str());
        for (item, name) in items.iter().zip(Scope::new(escape_value_name).assign_names(names)) {
            text.extend(std::iter::repeat_n("    ", depth).chain(["pub const ", &name, ": "]));
            match &item.value {
                ItemValue::Text(value) => write!(text, "&str = \"{}\"", value.escape_default())?,
                ItemValue::Typed(ty, value) => {
                    text.extend([&self.format_type(ty), " = "]);
                    let context = (&*self, &*self.types.structs);
                    write_literal(text, context, (ty.element, &ty.dimensions), value);
                }
            }
            writeln!(text, ";")?;
        }
        Ok(())
    }

    fn format_type(&self, ty: &HostType) -> String {
        let mut text = String::with_capacity(32);
        text.extend(ty.dimensions.iter().map(|_| '['));
        match ty.element {
            Element::Scalar(Scalar::F16) => text += "u16",
            Element::Scalar(scalar) => text += scalar.to_ir().name(),
            Element::Byte => text += "u8",
            Element::Struct(index) => text += &self.format_struct_path(index),
        }
        for length in ty.dimensions.iter().rev() {
            _ = write!(text, "; {length}]");
        }
        text
    }

    fn format_struct_path(&self, index: usize) -> String {
        "super::".repeat(self.depth) + &self.struct_names[index]
    }
}

impl LiteralSyntax for Printer<'_> {
    const ARRAY_DELIMITERS: [char; 2] = ['[', ']'];

    fn format_scalar(_: Scalar, digits: String) -> String {
        digits
    }

    fn format_padding(size: u32) -> String {
        format!("[0; {size}]")
    }

    fn format_struct_prefix(&self, index: usize) -> String {
        self.format_struct_path(index) + " "
    }

    fn format_field_prefix(&self, struct_index: usize, field_index: usize) -> String {
        format!("{}: ", self.field_names[struct_index][field_index])
    }
}
