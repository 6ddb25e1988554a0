//! Validation of the `enable` and `requires` directives.
//!
//! WGSL: Enable Extensions; Language Extensions

use wgslc_ir::{Diagnostic, Extension, Feature, Features, LanguageFeature};

use super::{Checked, Checker};
use crate::syntax::Ident;

impl Checker<'_> {
    pub fn check_directives(&mut self) {
        let remove_extension = |features: Features, &extension| features.without(extension);
        self.enabled_features = Extension::ALL.iter().fold(self.module.features, remove_extension);
        for &name in self.ast.enables.iter() {
            if let Ok(extension) = self.resolve_extension(name) {
                self.require_dialect(
                    extension.dialect(),
                    name.span,
                    format_args!("the `{extension}` extension"),
                );
                self.check_feature_supported(extension.into(), name);
                self.enable_extension(extension);
            }
        }
        for &name in self.ast.requires.iter() {
            if let Ok(feature) = self.resolve_language_feature(name) {
                let subject = format_args!("the `{feature}` language feature");
                self.require_dialect(feature.dialect(), name.span, subject);
                self.check_feature_supported(feature.into(), name);
                // Enable it even if unsupported, so that each use does not repeat the error.
                self.enabled_features = self.enabled_features.with(feature);
            }
        }
    }

    fn enable_extension(&mut self, extension: Extension) {
        if !self.enabled_features.has(extension) {
            self.enabled_features = self.enabled_features.with(extension);
            self.module.enabled_extensions.push(extension);
        }
        if matches!(
            extension,
            Extension::SubgroupSizeControl | Extension::ChromiumExperimentalSubgroupMatrix
        ) {
            self.enable_extension(Extension::Subgroups);
        }
    }

    fn resolve_extension(&self, name: Ident) -> Checked<Extension> {
        if let Some(feature) = LanguageFeature::from_name(self.ast.get_text(name.symbol)) {
            return Err(self.report_diagnostic(|| {
                Diagnostic::error(
                    name.span,
                    format!("`{feature}` is a language feature, which is never enabled"),
                )
                .with_help(format!("write `requires {feature};`, or remove it"))
            }));
        }
        self.resolve_dialect_name(
            name,
            "extension",
            Extension::ALL,
            Extension::name,
            Extension::dialect,
        )
    }

    fn resolve_language_feature(&self, name: Ident) -> Checked<LanguageFeature> {
        if let Some(extension) = Extension::from_name(self.ast.get_text(name.symbol)) {
            return Err(self.report_diagnostic(|| {
                Diagnostic::error(
                    name.span,
                    format!("`{extension}` is an extension, which must be enabled"),
                )
                .with_help(format!("write `enable {extension};`"))
            }));
        }
        self.resolve_dialect_name(
            name,
            "language feature",
            LanguageFeature::ALL,
            LanguageFeature::name,
            LanguageFeature::dialect,
        )
    }

    fn check_feature_supported(&self, feature: Feature, name: Ident) {
        if !self.module.features.has(feature) {
            self.report_error(
                name.span,
                format_args!("the device does not support `{}`", self.quote_span(name.span)),
            );
        }
    }
}
