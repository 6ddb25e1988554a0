//! Diagnostics as plain data. Line and column numbers are computed only for rendering.

/// A range of bytes in the source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The span of compiler-generated code.
    pub const NONE: Self = Self { start: 0, end: 0 };

    /// From the start of this span to the end of `last`.
    #[inline]
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

crate::named_enum! {
    /// The severity of a diagnostic. Only an error fails compilation.
    pub enum Severity {
        Info = "info",
        Warning = "warning",
        Error = "error",
    }
}

/// One message about a shader or a pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// `None` if the cause is in the options and not in the source.
    pub span: Option<Span>,
    /// Labels on source spans. One whose span equals `span` is the primary label.
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
    /// A suggested fix.
    pub help: Option<Box<str>>,
    /// The name of the override that has no value, if that is the error.
    pub missing_override: Option<Box<str>>,
    /// Whether it reports a bug in the compiler, not an error in the input.
    pub is_internal: bool,
}

impl Diagnostic {
    #[cold]
    pub fn new(
        severity: Severity,
        span: impl Into<Option<Span>>,
        message: impl Into<String>,
    ) -> Self {
        Self {
            severity,
            message: message.into(),
            span: span.into(),
            labels: Vec::new(),
            notes: Vec::new(),
            help: None,
            missing_override: None,
            is_internal: false,
        }
    }

    #[cold]
    pub fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    /// An internal compiler error.
    #[cold]
    pub fn internal(span: impl Into<Option<Span>>, description: impl std::fmt::Display) -> Self {
        let span = span.into().filter(|&span| span != Span::NONE);
        Self {
            is_internal: true,
            ..Self::error(span, format!("internal compiler error: {description}"))
        }
        .with_help("this is a bug in wgslc; please report it, with the shader and the options")
    }

    #[must_use]
    pub fn with_label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    #[must_use]
    pub fn with_note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(text.into());
        self
    }

    #[must_use]
    pub fn with_help(mut self, text: impl Into<String>) -> Self {
        self.help = Some(text.into().into());
        self
    }

    #[must_use]
    pub fn with_missing_override(mut self, name: &str) -> Self {
        self.missing_override = Some(name.into());
        self
    }
}
