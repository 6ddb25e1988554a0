//! Prints host types as a header for C11 and C++11.

use super::c_names::{derive_prefix, escape_global_name, escape_member_name};
use super::literal::{LiteralSyntax, write_literal};
use super::names::{Scope, assign_field_names};
use super::{Element, HostType, HostTypes, Item, ItemValue, NOTICE};
use crate::reflection::Scalar;
use std::fmt::{Result, Write};

/// Every header defines the same macros, which the languages allow.
const PROLOGUE: &str = "#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define WGSLC_ASSERT(condition) static_assert(condition, #condition)
#define WGSLC_MEMBER_SIZE(type, member) sizeof(type::member)
#else
#define WGSLC_ASSERT(condition) _Static_assert(condition, #condition)
#define WGSLC_MEMBER_SIZE(type, member) sizeof(((type *)0)->member)
#endif
#ifdef __GNUC__
#define WGSLC_CONSTANT __attribute__((__unused__)) static const
#else
#define WGSLC_CONSTANT static const
#endif
";

pub(super) fn format_header(types: &HostTypes, name: &str) -> String {
    let (prefix, mut scope) = (derive_prefix(name), Scope::new(escape_global_name));
    // Structures and constants share one scope, and have priority over the derived names.
    let struct_names = types.structs.iter().map(|host_struct| host_struct.name.as_str());
    let constant_names = types.constants.iter().map(|constant| constant.name.as_str());
    let mut names = scope.assign_names(struct_names.chain(constant_names));
    names.iter_mut().for_each(|name| *name = format!("{prefix}_{name}"));
    let constant_names = names.split_off(types.structs.len());
    let mut printer = Printer { types, prefix, scope, struct_names: names };
    let mut body = String::new();
    printer.write_body(&mut body, &constant_names).expect("a string accepts every write");
    // With the hash, a different header that has the same prefix is not silently skipped.
    let guard = format!("WGSLC_TYPES_{}_{:016X}", printer.prefix, compute_fnv_hash(&body));
    format!("/* {NOTICE} */\n#ifndef {guard}\n#define {guard}\n{PROLOGUE}{body}\n#endif\n")
}

/// FNV-1a, which unlike the standard library's hasher is the same in every release.
fn compute_fnv_hash(text: &str) -> u64 {
    let add_byte = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, add_byte)
}

struct Printer<'a> {
    types: &'a HostTypes,
    prefix: String,
    /// The file-scope identifiers, without the prefix.
    scope: Scope,
    struct_names: Vec<String>,
}

impl Printer<'_> {
    fn write_body(&mut self, text: &mut String, constant_names: &[String]) -> Result {
        let HostTypes { structs, constants, bindings, overrides, entry_points } = self.types;
        for index in 0..structs.len() {
            self.write_struct(text, index)?;
        }
        if !constants.is_empty() {
            writeln!(text, "\n/* Constants */")?;
        }
        for (constant, name) in constants.iter().zip(constant_names) {
            self.write_constant(text, name, &constant.value)?;
        }
        for (title, groups) in
            [("Bindings", bindings), ("Overrides", overrides), ("Entry points", entry_points)]
        {
            if !groups.is_empty() {
                writeln!(text, "\n/* {title} */")?;
            }
            for group in groups {
                for Item { name, value } in &group.items {
                    let name = self.assign_name(&[&group.name, name]);
                    self.write_constant(text, &name, value)?;
                }
            }
        }
        Ok(())
    }

    fn assign_name(&mut self, parts: &[&str]) -> String {
        format!("{}_{}", self.prefix, self.scope.assign_name(parts))
    }

    fn write_struct(&mut self, text: &mut String, index: usize) -> Result {
        let (host_struct, name) = (&self.types.structs[index], &self.struct_names[index]);
        let field_names = assign_field_names(host_struct, escape_member_name);
        let fields = host_struct.fields.iter().zip(&field_names);
        writeln!(text)?;
        // C has no empty structure, and C++ has no flexible array member.
        if !host_struct.fields.is_empty() {
            if host_struct.is_packed {
                writeln!(text, "#pragma pack(push, {})", host_struct.align)?;
            }
            writeln!(text, "typedef struct {name} {{")?;
            for (field, field_name) in fields.clone() {
                writeln!(text, "    {};", self.format_declaration(&field.ty, field_name))?;
            }
            writeln!(text, "}} {name};")?;
            if host_struct.is_packed {
                writeln!(text, "#pragma pack(pop)")?;
            }
            writeln!(text, "WGSLC_ASSERT(sizeof({name}) == {});", host_struct.size)?;
        }
        for (field, member) in fields {
            writeln!(text, "WGSLC_ASSERT(offsetof({name}, {member}) == {});", field.offset)?;
            writeln!(text, "WGSLC_ASSERT(WGSLC_MEMBER_SIZE({name}, {member}) == {});", field.size)?;
        }
        let Some(tail) = &host_struct.tail else { return Ok(()) };
        let member = tail.name.as_deref().unwrap_or_default();
        let [element, offset, stride] = ["Element", "OFFSET", "STRIDE"]
            .map(|suffix| self.assign_name(&[&host_struct.name, member, suffix]));
        writeln!(text, "typedef {};", self.format_declaration(&tail.ty, &element))?;
        writeln!(text, "#define {offset} {}u\n#define {stride} {}u", tail.offset, tail.size)?;
        writeln!(text, "WGSLC_ASSERT(sizeof({element}) == {stride});")
    }

    /// A scalar is a macro, since C accepts no `const` object as an array length.
    fn write_constant(&self, text: &mut String, name: &str, value: &ItemValue) -> Result {
        let (ty, value) = match value {
            ItemValue::Typed(ty, value) => (ty, value),
            ItemValue::Text(value) => {
                write!(text, "#define {name} \"")?;
                for byte in value.bytes() {
                    match byte.is_ascii_alphanumeric() || byte == b'_' {
                        true => text.push(byte.into()),
                        false => write!(text, "\\{byte:03o}")?,
                    }
                }
                return writeln!(text, "\"");
            }
        };
        let is_scalar = matches!(ty.element, Element::Scalar(_)) && ty.dimensions.is_empty();
        match is_scalar {
            true => write!(text, "#define {name} ")?,
            false => write!(text, "WGSLC_CONSTANT {} = ", self.format_declaration(ty, name))?,
        }
        write_literal(text, (self, &self.types.structs), (ty.element, &ty.dimensions), value);
        writeln!(text, "{}", if is_scalar { "" } else { ";" })
    }

    fn format_declaration(&self, ty: &HostType, name: &str) -> String {
        let element = match ty.element {
            Element::Struct(index) => &self.struct_names[index],
            Element::Byte => "uint8_t",
            Element::Scalar(Scalar::Bool) => "bool",
            Element::Scalar(Scalar::I16) => "int16_t",
            Element::Scalar(Scalar::U16 | Scalar::F16) => "uint16_t",
            Element::Scalar(Scalar::I32) => "int32_t",
            Element::Scalar(Scalar::U32) => "uint32_t",
            Element::Scalar(Scalar::I64 | Scalar::AbstractInt) => "int64_t",
            Element::Scalar(Scalar::U64) => "uint64_t",
            Element::Scalar(Scalar::F32) => "float",
            Element::Scalar(Scalar::F64 | Scalar::AbstractFloat) => "double",
        };
        let mut text = format!("{element} {name}");
        text.extend(ty.dimensions.iter().map(|length| format!("[{length}]")));
        text
    }
}

impl LiteralSyntax for Printer<'_> {
    const ARRAY_DELIMITERS: [char; 2] = ['{', '}'];

    fn format_scalar(scalar: Scalar, digits: String) -> String {
        let (sign, magnitude) = digits.split_at(usize::from(digits.starts_with('-')));
        let literal = match scalar {
            // The magnitude of the minimum is not a value of its type.
            Scalar::I32 if digits.parse() == Ok(i32::MIN) => return "INT32_MIN".into(),
            Scalar::I64 if digits.parse() == Ok(i64::MIN) => return "INT64_MIN".into(),
            Scalar::I64 => format!("INT64_C({magnitude})"),
            Scalar::U64 => format!("UINT64_C({magnitude})"),
            Scalar::U32 => format!("{magnitude}u"),
            Scalar::F32 => format!("{magnitude}f"),
            _ => magnitude.to_owned(),
        };
        if sign.is_empty() { literal } else { format!("(-{literal})") }
    }

    fn format_padding(_: u32) -> String {
        "{0}".into()
    }

    fn format_struct_prefix(&self, _: usize) -> String {
        String::new()
    }

    fn format_field_prefix(&self, _: usize, _: usize) -> String {
        String::new()
    }
}
