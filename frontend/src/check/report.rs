//! The diagnostic sink, and the errors that several checks share.

use std::cell::RefMut;
use std::fmt::Display;

use wgslc_ir::{
    Diagnostic, Dialect, Extension, Feature, Module, Severity, Span, Type, TypeFlags, TypeId,
    limits,
};

use super::{Checked, Checker};
use crate::departures::{Departure, format_dialect_note};
use crate::message_format::{find_closest_match, format_list};
use crate::syntax::Ident;

/// Marks an error that is already in the [`DiagnosticSink`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reported;

#[derive(Default)]
pub struct DiagnosticSink {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    /// Each is reported once, because a single `enable` directive fixes every use.
    missing_extensions: Vec<Extension>,
    /// The messages about features of another dialect. Each is reported once, as one flag fixes
    /// every use.
    dialect_errors: Vec<String>,
}

impl DiagnosticSink {
    /// Also adds the extensions that the shader uses without a directive to those of `module`.
    pub fn drain_into(mut self, module: &mut Module, diagnostics: &mut Vec<Diagnostic>) {
        module.enabled_extensions.append(&mut self.missing_extensions);
        diagnostics.append(&mut self.errors);
        diagnostics.append(&mut self.warnings);
    }
}

impl Checker<'_> {
    fn borrow_sink(&self) -> RefMut<'_, DiagnosticSink> {
        RefMut::map(self.sink.borrow_mut(), |sink| sink.get_or_create())
    }

    fn count_errors(&self) -> usize {
        self.sink.borrow().get_if_created().map_or(0, |sink| sink.errors.len())
    }

    /// Records the error that `build` returns. Past `limits::MAX_ERRORS`, `build` is not called.
    #[cold]
    #[inline(never)]
    pub fn report_diagnostic(&self, build: impl FnOnce() -> Diagnostic) -> Reported {
        if !self.is_error_limit_exceeded() {
            let mut diagnostic = build();
            self.unify_type_spelling(&mut diagnostic);
            self.borrow_sink().errors.push(diagnostic);
        }
        Reported
    }

    /// The sink keeps one error over the limit, so that the caller can detect truncation.
    pub fn is_error_limit_exceeded(&self) -> bool {
        self.count_errors() > limits::MAX_ERRORS
    }

    /// Runs `check` on source text that is already checked, and drops the warnings that it repeats.
    pub fn without_warnings<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.borrow_sink().warnings.len();
        let result = check(self);
        self.borrow_sink().warnings.truncate(count);
        result
    }

    pub fn has_errors(&self) -> bool {
        self.count_errors() > 0
    }

    /// Records an error with no labels, notes or help.
    #[cold]
    #[inline(never)]
    pub fn report_error(&self, span: Span, message: impl Display) -> Reported {
        self.report_diagnostic(|| Diagnostic::error(span, message.to_string()))
    }

    #[cold]
    #[inline(never)]
    pub fn report_warning(
        &self,
        span: Span,
        message: &str,
        add_details: impl FnOnce(Diagnostic) -> Diagnostic,
    ) {
        let warnings = &mut self.borrow_sink().warnings;
        if warnings.len() < limits::MAX_ERRORS {
            warnings.push(add_details(Diagnostic::new(Severity::Warning, span, message)));
        }
    }

    /// Reports the error that `build` returns, as a warning if the dialect accepts `departure`. The
    /// caller then continues with the dialect's meaning.
    #[cold]
    #[inline(never)]
    pub fn report_departure(
        &self,
        departure: Departure,
        build: impl FnOnce() -> Diagnostic,
    ) -> Checked<()> {
        let annotate = || departure.annotate(self.dialect(), build());
        if !departure.is_accepted(self.dialect()) {
            return Err(self.report_diagnostic(annotate));
        }
        if self.borrow_sink().warnings.len() < limits::MAX_ERRORS {
            let warning = annotate();
            self.borrow_sink().warnings.push(warning);
        }
        Ok(())
    }

    /// Reports `subject` unless the shader's dialect includes `dialect`. Checking continues.
    #[inline]
    pub fn require_dialect(&self, dialect: Dialect, span: Span, subject: impl Display) {
        if !self.dialect().includes(dialect) {
            self.report_other_dialect(dialect, span, &subject);
        }
    }

    #[cold]
    fn report_other_dialect(&self, dialect: Dialect, span: Span, subject: &dyn Display) {
        let message = format!("{subject} is not standard WGSL");
        if !self.is_error_limit_exceeded() && !self.borrow_sink().dialect_errors.contains(&message)
        {
            self.borrow_sink().dialect_errors.push(message.clone());
            self.report_diagnostic(|| {
                Diagnostic::error(span, message).with_note(format_dialect_note(dialect))
            });
        }
    }

    /// Reports that `subject` needs `feature`, unless it is enabled.
    // WGSL: Enable Extensions; Language Extensions
    #[inline]
    pub fn require_feature(
        &self,
        feature: impl Into<Feature>,
        span: Span,
        subject: impl Display,
    ) -> Checked<()> {
        let feature = feature.into();
        if self.enabled_features.has(feature) {
            Ok(())
        } else {
            self.report_missing_feature(feature, span, &subject)
        }
    }

    #[cold]
    fn report_missing_feature(
        &self,
        feature: Feature,
        span: Span,
        subject: &dyn Display,
    ) -> Checked<()> {
        const DEPARTURE: Departure = Departure::ImplicitExtension;
        let is_supported = self.module.features.has(feature);
        let is_departure = is_supported
            && matches!(feature, Feature::Extension(Extension::Subgroups | Extension::WgpuF64));
        if let Feature::Extension(extension) = feature {
            let reported = &mut self.borrow_sink().missing_extensions;
            if reported.contains(&extension) {
                return if is_departure && DEPARTURE.is_accepted(self.dialect()) {
                    Ok(())
                } else {
                    Err(Reported)
                };
            }
            reported.push(extension);
        }
        let build_error = || match feature {
            Feature::Extension(name) => {
                let mut error =
                    Diagnostic::error(span, format!("{subject} needs the `{name}` extension"));
                if !is_departure && !self.dialect().includes(name.dialect()) {
                    error = error.with_note(format_dialect_note(name.dialect()));
                }
                match is_supported {
                    true => {
                        error.with_help(format!("add `enable {name};` at the top of the shader"))
                    }
                    false => error.with_note("the device does not support it"),
                }
            }
            Feature::Language(name) => {
                Diagnostic::error(span, format!("{subject} needs the `{name}` language feature"))
                    .with_note("the device does not support it")
            }
        };
        if is_departure {
            self.report_departure(DEPARTURE, build_error)
        } else {
            Err(self.report_diagnostic(build_error))
        }
    }

    /// Returns a note that says why `ty` is not constructible.
    #[cold]
    pub fn explain_not_constructible(&self, ty: TypeId) -> &'static str {
        let flags = self.module.types.flags(ty);
        if ty.is_pointer() {
            "a pointer can only be a `let` or a parameter"
        } else if flags.contains(TypeFlags::BINDING_ARRAY) {
            "a binding array can only be the entire type of a resource variable, and is used one \
             element at a time"
        } else if self.is_query_type(ty) {
            "a ray query or hit object can only be a `var` in a function, and is passed by pointer"
        } else if matches!(self.module.types.get(ty), Type::AccelerationStructure { .. }) {
            "an acceleration structure comes only from a module-scope variable with no address \
             space"
        } else if flags.contains(TypeFlags::ATOMIC) {
            "atomics exist only in storage or workgroup memory, and are accessed with functions \
             such as `atomicLoad`"
        } else if flags.contains(TypeFlags::BUFFER) {
            "a buffer can only be the entire type of a `storage`, `uniform` or `workgroup` \
             variable, and is accessed through `bufferView`"
        } else if flags.contains(TypeFlags::RUNTIME_SIZED) {
            "a runtime-sized array exists only in a storage buffer"
        } else if flags.contains(TypeFlags::OVERRIDE_SIZED) {
            "an array whose element count depends on an `override` can only be the entire type of \
             a `workgroup` variable"
        } else {
            "textures and samplers come only from module-scope variables with no address space"
        }
    }

    /// Reports that `subject` cannot have type `ty`, unless it is constructible.
    // WGSL: Constructible Types
    #[inline]
    pub fn require_constructible(&self, ty: TypeId, span: Span, subject: &str) -> Checked<()> {
        if self.module.types.flags(ty).is_constructible() {
            return Ok(());
        }
        Err(self.report_diagnostic(|| {
            Diagnostic::error(
                span,
                format!("{subject} cannot have type `{}`", self.display_type(ty)),
            )
            .with_note(self.explain_not_constructible(ty))
        }))
    }

    /// Finds the element of `candidates` for which `get_name` equals `name`.
    // WGSL: Context-Dependent Names
    #[inline]
    pub fn resolve_context_dependent_name<T: Copy>(
        &self,
        name: Ident,
        kind: &str,
        candidates: &[T],
        get_name: fn(T) -> &'static str,
    ) -> Checked<T> {
        self.resolve_dialect_name(name, kind, candidates, get_name, |_| Dialect::Webgpu)
    }

    /// Like [`Self::resolve_context_dependent_name`], where only the candidates that `get_dialect`
    /// maps into the shader's dialect are suggested.
    #[inline]
    pub fn resolve_dialect_name<T: Copy>(
        &self,
        name: Ident,
        kind: &str,
        candidates: &[T],
        get_name: fn(T) -> &'static str,
        get_dialect: fn(T) -> Dialect,
    ) -> Checked<T> {
        let text = self.ast.get_text(name.symbol);
        candidates.iter().copied().find(|&item| get_name(item) == text).ok_or_else(|| {
            let choices =
                candidates.iter().filter(|&&item| self.dialect().includes(get_dialect(item)));
            self.report_unknown_enumerant(name.span, kind, &mut choices.map(|&item| get_name(item)))
        })
    }

    /// Reports that the identifier at `span` is not one of `choices`.
    #[cold]
    pub fn report_unknown_enumerant(
        &self,
        span: Span,
        kind: &str,
        choices: &mut dyn Iterator<Item = &'static str>,
    ) -> Reported {
        self.report_diagnostic(|| {
            let text = self.quote_span(span);
            let choices: Vec<_> = choices.collect();
            let error = Diagnostic::error(span, format!("unknown {kind} `{text}`"));
            match (
                crate::suggestions::add_suggestion(&text, &error),
                find_closest_match(&text, choices.iter().copied()),
            ) {
                (Some(explained), _) => explained,
                (_, Some(suggestion)) => error.with_help(format!("did you mean `{suggestion}`?")),
                _ => error.with_help(format!("the choices are {}", format_list(choices))),
            }
        })
    }
}
