//! Validation of `debugPrintf`: its format string, and the type of each argument.

use wgslc_ir::{Diagnostic, Op, Scalar, Span, TypeId, limits};

use crate::check::{Call, Checked, Checker, Operand};
use crate::message_format::format_count;
use crate::syntax::{ExprId, ExprKind};

/// A conversion specification in a format string, such as `%5.2f`.
#[derive(Clone, Copy)]
struct Specifier {
    span: Span,
    /// `F32` stands for every floating-point type.
    scalar: Scalar,
}

/// Parses `format`, which starts at the source offset `base`. The error is an invalid specifier.
fn parse_format(format: &str, base: u32) -> Result<Vec<Specifier>, Span> {
    let mut specifiers = Vec::new();
    let mut rest = format;
    let get_offset = |rest: &str| base + (format.len() - rest.len()) as u32;
    let is_digit = |character: char| character.is_ascii_digit();
    while let Some((_, after_percent)) = rest.split_once('%') {
        if let Some(after_escape) = after_percent.strip_prefix('%') {
            rest = after_escape;
            continue;
        }
        let after_width = after_percent.trim_start_matches(is_digit);
        let conversion = after_width
            .strip_prefix('.')
            .map_or(after_width, |precision| precision.trim_start_matches(is_digit));
        let mut characters = conversion.chars();
        let scalar = match characters.next() {
            Some('d' | 'i') => Some(Scalar::I32),
            Some('o' | 'u' | 'x' | 'X') => Some(Scalar::U32),
            Some('e' | 'E' | 'f' | 'F' | 'g' | 'G') => Some(Scalar::F32),
            Some('l') => match characters.next() {
                Some('d') => Some(Scalar::I64),
                Some('u' | 'x') => Some(Scalar::U64),
                _ => None,
            },
            _ => None,
        };
        rest = characters.as_str();
        let span = Span { start: get_offset(after_percent) - 1, end: get_offset(rest) };
        specifiers.push(Specifier { span, scalar: scalar.ok_or(span)? });
    }
    Ok(specifiers)
}

impl Checker<'_> {
    pub(super) fn check_debug_printf(
        &mut self,
        call: &Call,
        operands: &mut [Operand],
    ) -> Checked<Operand> {
        let first = call.arguments.first().map(|&expr| self.ast[expr]);
        let Some(quoted) =
            first.filter(|expr| matches!(expr.kind, ExprKind::FormatString)).map(|expr| expr.span)
        else {
            return Err(self.report_diagnostic(|| {
                Diagnostic::error(
                    first.map_or(call.span, |expr| expr.span),
                    "the first argument of `debugPrintf` must be a string",
                )
                .with_help("write it as in `debugPrintf(\"x = %f\", x)`")
            }));
        };
        let format = self
            .ast
            .source
            .get_text(wgslc_ir::Span { start: quoted.start + 1, end: quoted.end - 1 });
        if format.len() > limits::spirv::MAX_STRING_BYTES {
            let limit = limits::spirv::MAX_STRING_BYTES;
            return Err(self.report_error(
                self.get_span(call.callee),
                format_args!("a format string can have at most {limit} bytes"),
            ));
        }
        let specifiers = parse_format(format, quoted.start + 1).map_err(|span| {
            self.report_diagnostic(|| {
                Diagnostic::error(
                    span,
                    format!("unknown format specifier `{}`", self.quote_span(span)),
                )
                .with_help(
                    "write `%d` for `i32`, `%u` or `%x` for `u32`, `%f` for a float, `%ld` for \
                     `i64`, `%lu` for `u64`, or `%%`",
                )
            })
        })?;
        let (operands, exprs) = (&mut operands[1..], &call.arguments[1..]);
        if specifiers.len() != operands.len() {
            let (expected, actual) = (format_count(specifiers.len(), "value"), operands.len());
            return Err(self.report_error(
                quoted,
                format_args!("this format takes {expected}, but is given {actual}"),
            ));
        }
        for ((operand, &expr), specifier) in operands.iter_mut().zip(exprs).zip(specifiers) {
            *operand = self.convert_format_argument(*operand, expr, specifier)?;
        }
        let op = Op::DebugPrintf(self.module.names.add(format));
        let result = self.emit_variadic_instruction(op, TypeId::VOID, operands, call.span);
        Ok(Operand::from_runtime_value(TypeId::VOID, result))
    }

    fn convert_format_argument(
        &mut self,
        operand: Operand,
        expr: ExprId,
        specifier: Specifier,
    ) -> Checked<Operand> {
        let (found, expected, span) =
            (operand.ty(), TypeId::from_scalar(specifier.scalar), self.get_span(expr));
        if self.module.types.converts_to(found, expected) {
            return self.materialize_operand(operand, expected, span);
        }
        if specifier.scalar.is_float()
            && found.is_scalar()
            && found.scalar().is_some_and(Scalar::is_float)
        {
            return Ok(operand);
        }
        Err(self.report_diagnostic(|| {
            let message = format!(
                "expected `{}`, found `{}`",
                specifier.scalar,
                self.format_type_of(expr, found)
            );
            Diagnostic::error(span, message).with_label(specifier.span, "expected because of this")
        }))
    }
}
