//! Diagnostics for a built-in function call that matches no overload.

use wgslc_ir::{Builtin, Diagnostic, Dialect, OverloadMismatch, Parameter, Scalar, TypeId};

use crate::check::{Call, Checker, Operand};
use crate::message_format::format_count;
use crate::syntax::ExprId;

/// The maximum number of candidate overloads that an error lists.
const MAX_LISTED_OVERLOADS: usize = 3;

impl Checker<'_> {
    /// Labels the mismatched arguments of the closest overload, and lists the closest candidates.
    #[cold]
    pub(super) fn build_overload_error(
        &self,
        builtin: Builtin,
        call: &Call,
        operands: &[Operand],
    ) -> Diagnostic {
        let types: Vec<_> = operands.iter().map(|operand| operand.ty()).collect();
        let mismatches = builtin.rank_mismatches(&self.module.types, &types, self.dialect());
        let closest = &mismatches[0];
        let mut error = match closest.arguments.first() {
            Some(&(index, _)) if closest.arity_difference == 0 || closest.is_resource_mismatch => {
                let message = format!("no overload of `{builtin}` takes these arguments");
                Diagnostic::error(self.get_span(call.arguments[index]), message)
            }
            _ => self.build_arity_error(builtin, call, &mismatches),
        };
        for &(index, ref choices) in &closest.arguments {
            let (argument, found) = (call.arguments[index], types[index]);
            let parameter @ Parameter { name, spelling, .. } = &closest.overload.parameters[index];
            let expected: Vec<_> = match choices.as_slice() {
                [] => spelling.split(" | ").map(|ty| format!("`{ty}`")).collect(),
                _ => choices.iter().map(|&ty| format!("`{}`", self.display_type(ty))).collect(),
            };
            let (expected, found_name) =
                (expected.join(" or "), self.format_type_of(argument, found));
            let label = format!("expected {expected} for `{name}`, found `{found_name}`");
            error = error.with_label(self.get_span(argument), label);
            error.help = error.help.or_else(|| {
                self.suggest_argument_fix(argument, found, choices, parameter).map(Into::into)
            });
        }
        error.with_note(format_candidates(builtin, &mismatches, self.dialect()))
    }

    fn build_arity_error(
        &self,
        builtin: Builtin,
        call: &Call,
        mismatches: &[OverloadMismatch],
    ) -> Diagnostic {
        let (overload, actual) = (mismatches[0].overload, call.arguments.len());
        let (min_count, max_count) = overload.arity().into_inner();
        let min_text =
            if min_count == max_count { String::new() } else { format!("{min_count} or ") };
        let has_other_arities =
            mismatches.iter().any(|other| other.overload.arity() != overload.arity());
        let subject = if has_other_arities { "the closest overload of " } else { "" };
        let max_text = format_count(max_count, "argument");
        let message =
            format!("{subject}`{builtin}` takes {min_text}{max_text}, but is given {actual}");
        let error = Diagnostic::error(call.span, message);
        if (builtin, actual) == (Builtin::Atan, 2) {
            return error.with_help("did you mean `atan2`?");
        }
        match (call.arguments.get(max_count), overload.parameters.get(actual)) {
            (Some(&extra), _) => error.with_label(self.get_span(extra), "not expected"),
            (_, Some(missing)) => {
                error.with_label(call.span, format!("`{}` is missing", missing.name))
            }
            _ => error,
        }
    }

    /// Suggests a fix for `argument`, which has type `found` where `parameter` accepts `choices`.
    fn suggest_argument_fix(
        &self,
        argument: ExprId,
        found: TypeId,
        choices: &[TypeId],
        parameter: &Parameter,
    ) -> Option<String> {
        let text = self.quote_expr(argument);
        if parameter.is_pointer() {
            return (!found.is_pointer()).then(|| self.suggest_pointer_argument(argument));
        }
        if found.is_pointer() && found.pointee().scalar().is_some() {
            let value = text.strip_prefix('&').map_or_else(|| format!("*{text}"), str::to_owned);
            return Some(format!("to pass the value, write `{value}`"));
        }
        let (&expected, scalar) = choices.first().zip(found.scalar())?;
        let purpose = match (found.component_count()?, expected.component_count()?) {
            // Suggesting a conversion of a float literal would hide the error.
            (from, to) if from == to && scalar != Scalar::AbstractFloat => "convert it",
            (1, _) if scalar.converts_to(expected.scalar()?) => "use it for every component",
            _ => return None,
        };
        Some(format!("to {purpose}, write `{}({text})`", self.display_type(expected)))
    }
}

/// Formats the closest overloads and the constraints on their type variables.
fn format_candidates(
    builtin: Builtin,
    mismatches: &[OverloadMismatch],
    dialect: Dialect,
) -> String {
    let (listed, unlisted) = mismatches.split_at(mismatches.len().min(MAX_LISTED_OVERLOADS));
    let mut lines = vec![match (listed, unlisted) {
        ([_], _) => "its signature is".to_owned(),
        (_, []) => "its overloads are".to_owned(),
        _ => format!("the closest of its {} overloads are", mismatches.len()),
    }];
    let mut variables = Vec::new();
    for OverloadMismatch { overload, .. } in listed {
        let signature = overload.to_string();
        for variable in overload.describe_type_variables(&signature, dialect) {
            if !variables.contains(&variable) {
                variables.push(variable);
            }
        }
        lines.push(format!("  {builtin}{signature}"));
    }
    if !variables.is_empty() {
        lines.push(format!("where {}", variables.join("; ")));
    }
    lines.join("\n")
}
