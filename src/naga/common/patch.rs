//! Corrects the text from naga's writer, where no change to its input can.
//!
//! The writer emits structures, overrides, variables and functions in that order, each in the order
//! of its arena. Each declaration and each member is on its own line, and only declarations are not
//! indented.

use super::attributes::format_attributes;
use super::layout::MemberSizes;
use super::naga;
use crate::Extension;
use naga::{AddressSpace, ArraySize, Expression, Function, Handle, Type, TypeInner};
use std::fmt::Write;
use std::num::NonZeroU32;

/// naga does not enforce these rules, so their warnings would be computed only to be discarded.
const FILTERS: &str =
    "diagnostic(off, derivative_uniformity);\ndiagnostic(off, subgroup_uniformity);\n";

/// The writer emits this for any acceleration structure, so `audit` decides instead.
const RAY_PIPELINE_DIRECTIVE: &str = "enable wgpu_ray_tracing_pipeline;";

/// The element count that stands for the first override. No valid array is this long.
const FIRST_OVERRIDE_MARKER: NonZeroU32 = NonZeroU32::new(1 << 31).unwrap();

/// The writer omits the element type of an override-sized array. This gives each one a constant
/// element count that encodes the override's index, which [`patch_text`] replaces with its name.
pub(super) fn mark_override_sized_arrays(module: &mut naga::Module) {
    let handles: Vec<_> = module.types.iter().map(|(handle, _)| handle).collect();
    for handle in handles {
        let Type { name, mut inner } = module.types[handle].clone();
        if let TypeInner::Array { size, .. } | TypeInner::BindingArray { size, .. } = &mut inner
            && let ArraySize::Pending(count) = *size
        {
            *size = ArraySize::Constant(FIRST_OVERRIDE_MARKER.saturating_add(count.index() as u32));
            module.types.replace(handle, Type { name, inner });
        }
    }
}

pub(super) fn patch_text(
    text: &str,
    module: &naga::Module,
    extensions: &[Extension],
    member_sizes: &MemberSizes,
) -> String {
    let mut output: String =
        extensions.iter().map(|extension| format!("enable {};\n", extension.name())).collect();
    output += FILTERS;
    let mut structs = list_written_structs(module);
    let entry_points = module.entry_points.iter().map(|entry_point| &entry_point.function);
    let mut functions = module.functions.iter().map(|(_, function)| function).chain(entry_points);
    let mut names = DeclaredNames::default();
    let mut next_member = None;
    let mut entry_points = module.entry_points.iter();
    let mut lines = text.lines().filter(|&line| line != RAY_PIPELINE_DIRECTIVE).peekable();
    while let Some(line) = lines.next() {
        if line.starts_with('@')
            && lines.peek().is_some_and(|next| next.starts_with("fn "))
            && let Some(entry_point) = entry_points.next()
        {
            _ = writeln!(output, "{}", format_attributes(entry_point, &names.variables));
            continue;
        }
        if line == "}" {
            next_member = None;
        }
        if let Some(member @ (ty, index)) = next_member {
            output.extend(member_sizes.get(&member).map(|size| format!("    @size({size})\n")));
            next_member = Some((ty, index + 1));
        }
        if line.starts_with("struct ")
            && let Some((handle, _)) = structs.next()
        {
            if is_ray_struct(module, handle) {
                lines.find(|&line| line == "}");
                continue;
            }
            next_member = Some((handle, 0));
        }
        names.record_declaration(line);
        append_line(&mut output, line, &names);
        // The writer's polyfills follow the functions of the module.
        if line.starts_with("fn ")
            && let Some(function) = functions.next()
        {
            append_static_uses(&mut output, function, module, &names);
        }
    }
    output
}

/// The writer declares these structures, which would shadow the predeclared ones.
fn is_ray_struct(module: &naga::Module, ty: Handle<Type>) -> bool {
    [module.special_types.ray_desc, module.special_types.ray_intersection].contains(&Some(ty))
}

/// The structures that the patched text declares, in order, with their members.
pub(super) fn list_declared_structs(
    module: &naga::Module,
) -> impl Iterator<Item = (Handle<Type>, &[naga::StructMember])> {
    list_written_structs(module).filter(|&(handle, _)| !is_ray_struct(module, handle))
}

fn list_written_structs(
    module: &naga::Module,
) -> impl Iterator<Item = (Handle<Type>, &[naga::StructMember])> {
    let special = &module.special_types;
    module.types.iter().filter_map(|(handle, ty)| {
        let TypeInner::Struct { members, .. } = &ty.inner else { return None };
        let is_predeclared = special.predeclared_types.values().any(|&other| other == handle)
            || special.external_texture_params == Some(handle)
            || special.external_texture_transfer_function == Some(handle);
        (!is_predeclared).then_some((handle, &members[..]))
    })
}

/// The identifiers that the writer chose, by arena index.
#[derive(Default)]
struct DeclaredNames<'a> {
    overrides: Vec<&'a str>,
    variables: Vec<&'a str>,
}

impl<'a> DeclaredNames<'a> {
    fn record_declaration(&mut self, line: &'a str) {
        let Some((head, _)) = line.split_once(':') else { return };
        let name = head.rsplit(' ').next();
        if ["var", "@coherent", "@volatile"].iter().any(|prefix| line.starts_with(prefix)) {
            self.variables.extend(name);
        } else if line.starts_with("override ") || line.starts_with("@id(") {
            self.overrides.extend(name);
        }
    }
}

fn append_line(output: &mut String, line: &str, names: &DeclaredNames) {
    let is_delimiter = |character: char| !character.is_alphanumeric() && !"_.".contains(character);
    // The only string is the format of `debugPrintf`, which precedes any other token to correct.
    let (verbatim, code) = line.split_at(line.rfind('"').unwrap_or(0));
    output.push_str(verbatim);
    for piece in code.split_inclusive(is_delimiter) {
        let (token, delimiter) = piece.split_at(piece.trim_end_matches(is_delimiter).len());
        let count = token.parse::<u32>().ok().filter(|_| delimiter == ">");
        if let Some(index) = count.and_then(|count| count.checked_sub(FIRST_OVERRIDE_MARKER.get()))
        {
            output.push_str(names.overrides[index as usize]);
        } else if let Some(value) = find_misrounded_literal(token) {
            _ = write!(output, "{:e}f", f64::from(value));
        } else {
            output.push_str(token);
        }
        output.push_str(delimiter);
    }
    output.push('\n');
}

/// The writer emits the shortest decimal that rounds to an `f32`. Returns that `f32` if `token` is
/// such a literal, and changes when it is first rounded to `f64`.
fn find_misrounded_literal(token: &str) -> Option<f32> {
    let digits = token.strip_suffix('f').filter(|digits| digits.starts_with(char::is_numeric))?;
    let (value, wide) = (digits.parse::<f32>().ok()?, digits.parse::<f64>().ok()?);
    (wide as f32 != value).then_some(value)
}

/// The writer omits a phony assignment such as `_ = &buffer;`, which adds a resource or an override
/// to the interface of an entry point. naga represents it as a named expression.
fn append_static_uses(
    output: &mut String,
    function: &Function,
    module: &naga::Module,
    names: &DeclaredNames,
) {
    for &handle in function.named_expressions.keys() {
        if let Expression::Override(constant) = function.expressions[handle] {
            _ = writeln!(output, "    _ = {};", names.overrides[constant.index()]);
        } else if let Expression::GlobalVariable(variable) = function.expressions[handle] {
            let is_handle = module.global_variables[variable].space == AddressSpace::Handle;
            let operator = if is_handle { "" } else { "&" };
            _ = writeln!(output, "    _ = {operator}{};", names.variables[variable.index()]);
        }
    }
}
