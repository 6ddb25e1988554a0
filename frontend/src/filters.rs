//! Diagnostic filters: a step function from source offset to the severity of each rule.
//!
//! WGSL: Diagnostic Filtering

use wgslc_ir::{Diagnostic, Dialect, LazyVec, Severity, Span, named_enum};

use crate::message_format::truncate_text;

named_enum! {
    /// WGSL: Filterable Triggering Rules
    pub enum TriggeringRule {
        DerivativeUniformity = "derivative_uniformity",
        SubgroupUniformity = "subgroup_uniformity",
        SubgroupMatrixUniformity = "chromium.subgroup_matrix_uniformity",
    }
}

impl TriggeringRule {
    /// Whether `dialect` has the rule. Each dialect other than the specification's has matrices.
    pub(crate) fn is_defined_in(self, dialect: Dialect) -> bool {
        self != Self::SubgroupMatrixUniformity || dialect != Dialect::Webgpu
    }

    /// The rule of `dialect` that is named `name`, or `name.suffix`.
    pub(crate) fn from_tokens(name: &str, suffix: Option<&str>, dialect: Dialect) -> Option<Self> {
        let rule = match (name, suffix) {
            // Tint's name, and the proposal's.
            ("chromium", Some("subgroup_matrix_uniformity"))
            | ("subgroup_matrix_uniformity", None) => Some(Self::SubgroupMatrixUniformity),
            (_, None) => Self::from_name(name),
            (_, Some(_)) => None,
        };
        rule.filter(|rule| rule.is_defined_in(dialect))
    }
}

/// The diagnostic filters of a module.
///
/// The parser begins and ends their ranges in source order. Ranges nest.
#[derive(Debug, Default)]
pub struct DiagnosticFilters {
    /// Sorted by offset. The last of several steps at one offset takes effect.
    steps: LazyVec<(u32, Severities)>,
    /// The global diagnostic filters. They apply to every file of the module.
    pub(crate) directives: LazyVec<Directive>,
    /// The rule name and the whole of each directive for another implementation's rule.
    pub(crate) unknown_directives: LazyVec<(Span, Span)>,
}

/// A `diagnostic` directive.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Directive {
    pub rule: TriggeringRule,
    pub severity: SeverityControl,
    pub span: Span,
}

#[cold]
pub(crate) fn describe_conflict(rule: &str, span: Span, other: Span) -> Diagnostic {
    let message = format!("two filters set the severity of `{}`", truncate_text(rule));
    Diagnostic::error(span, message).with_label(other, "the other filter")
}

/// The severity that a filter sets. `None` is `off`.
type SeverityControl = Option<Severity>;

/// For each rule, the severity control of the innermost filter at one offset, if any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Severities([Option<SeverityControl>; TriggeringRule::ALL.len()]);

impl DiagnosticFilters {
    /// The severity of `rule` when it is triggered at `span`, or `None` if it is off there.
    pub fn get_severity(&self, rule: TriggeringRule, span: Span) -> Option<Severity> {
        let step_count = self.steps.partition_point(|&(offset, _)| offset <= span.start);
        let local = self.steps[..step_count].last().and_then(|step| step.1.0[rule as usize]);
        local.or_else(|| Some(self.find_directive(rule)?.severity)).unwrap_or(Some(Severity::Error))
    }

    fn find_directive(&self, rule: TriggeringRule) -> Option<&Directive> {
        self.directives.iter().find(|directive| directive.rule == rule)
    }

    /// Adds a directive of another module. The error is the span of one that conflicts with it.
    pub(crate) fn add_directive(
        &mut self,
        rule: TriggeringRule,
        severity: SeverityControl,
        span: Span,
    ) -> Result<(), Span> {
        match self.find_directive(rule) {
            Some(other) if other.severity != severity => return Err(other.span),
            Some(_) => {}
            None => self.directives.push(Directive { rule, severity, span }),
        }
        Ok(())
    }

    /// Adds the attribute filters of a module whose text is at `offset`, after all earlier text.
    pub(crate) fn append_ranges(&mut self, module: &Self, offset: u32) {
        self.steps
            .extend(module.steps.iter().map(|&(start, severities)| (start + offset, severities)));
    }

    /// The severities in effect after the last step.
    #[inline]
    pub(crate) fn get_current(&self) -> Severities {
        let last_step = self.steps.get_if_created().and_then(|steps| steps.last());
        last_step.map_or_else(Severities::default, |step| step.1)
    }

    /// Begins the range of a filter at `offset`.
    pub(crate) fn begin_range(
        &mut self,
        offset: u32,
        rule: TriggeringRule,
        severity: SeverityControl,
    ) {
        let mut severities = self.get_current();
        severities.0[rule as usize] = Some(severity);
        self.steps.push((offset, severities));
    }

    /// Ends at `offset` every range that began after [`Self::get_current`] returned `outer`.
    #[inline]
    pub(crate) fn end_ranges(&mut self, offset: u32, outer: Severities) {
        if self.get_current() != outer {
            self.steps.push((offset, outer));
        }
    }
}
