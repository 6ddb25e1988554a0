//! Parsing of diagnostic directives and attributes.
//!
//! WGSL: Diagnostic Filtering

use wgslc_ir::{Diagnostic, LazyBTreeMap, Severity, Span};

use super::{ParseResult, Parser};
use crate::filters::{Directive, TriggeringRule, describe_conflict};
use crate::message_format::truncate_text;
use crate::syntax::Symbol;
use crate::syntax::token::{Token, TokenKind};

/// The filters that have the same range, keyed by the one or two tokens of the rule name.
pub(super) type FilterSet = LazyBTreeMap<(Symbol, Option<Symbol>), (Option<Severity>, Span)>;

impl Parser<'_> {
    /// Parses `(severity, rule)` and begins the filter's range. `first` is the attribute's `@`, or
    /// the directive's keyword.
    pub(super) fn parse_filter(&mut self, first: Token, set: &mut FilterSet) -> ParseResult<()> {
        let open_delimiter = self.expect(TokenKind::OpenParen)?.span;
        let severity = self.parse_severity()?;
        self.expect(TokenKind::Comma)?;
        let name = self.parse_ident("the name of a diagnostic rule")?;
        let suffix = self
            .eat(TokenKind::Dot)
            .then(|| self.parse_ident("the rest of the rule's name"))
            .transpose()?;
        let rule_span = self.get_span_from(name.span.start);
        self.eat(TokenKind::Comma);
        self.expect_closing(open_delimiter, TokenKind::CloseParen)?;

        let span = self.get_span_from(first.span.start);
        let text = self.get_text(rule_span);
        let suffix_text = suffix.map(|suffix| self.get_text(suffix.span));
        let rule = TriggeringRule::from_tokens(self.get_text(name.span), suffix_text, self.dialect);
        let key = match (rule, suffix) {
            // Both names of a rule end in the same token.
            (Some(_), Some(suffix)) => (suffix.symbol, None),
            _ => (name.symbol, suffix.map(|suffix| suffix.symbol)),
        };
        if let Some((previous_severity, previous_span)) = set.insert(key, (severity, span)) {
            // Identical directives are allowed, but duplicate attributes are not.
            if previous_severity != severity || first.kind == TokenKind::At {
                self.errors.report(|| describe_conflict(text, span, previous_span));
            }
            return Ok(());
        }
        if rule.is_none() && first.kind != TokenKind::At {
            self.ast.filters.unknown_directives.push((rule_span, span));
        }
        let dialect = self.dialect;
        match rule {
            Some(rule) if first.kind == TokenKind::At => {
                self.ast.filters.begin_range(span.start, rule, severity);
            }
            Some(rule) => self.ast.filters.directives.push(Directive { rule, severity, span }),
            // An unrecognized two-token rule name belongs to another implementation.
            None if suffix.is_some() => {}
            None => self.warnings.report(|| {
                let message = format!("unknown diagnostic rule `{}`", truncate_text(text));
                let rules = TriggeringRule::ALL.iter().filter(|rule| rule.is_defined_in(dialect));
                Diagnostic::new(Severity::Warning, rule_span, message).with_help(format!(
                    "the rules are {}",
                    crate::message_format::format_list(rules)
                ))
            }),
        }
        Ok(())
    }

    /// Returns `None` for `off`.
    fn parse_severity(&mut self) -> ParseResult<Option<Severity>> {
        let span = self.parse_ident("a severity")?.span;
        match self.get_text(span) {
            "off" => Ok(None),
            other => Severity::from_name(other).map(Some).ok_or_else(|| {
                self.report_error(|| {
                    Diagnostic::error(span, format!("unknown severity `{}`", truncate_text(other)))
                        .with_help("the severities are `error`, `warning`, `info` and `off`")
                })
            }),
        }
    }
}
