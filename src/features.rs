//! Sets of optional WGSL features.

use crate::{Capability, Dialect, Extension, LanguageFeature};
use wgslc_ir as ir;

/// An optional WGSL feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Feature {
    /// An enable-extension.
    Extension(Extension),
    /// A language extension.
    Language(LanguageFeature),
    /// A device feature that a dialect's construct requires.
    Capability(Capability),
}

impl Feature {
    /// Returns every feature. An extension and a capability may have the same name.
    pub fn list_all() -> impl Iterator<Item = Self> {
        let extensions = Extension::ALL.iter().copied().map(Self::Extension);
        let language_features = LanguageFeature::ALL.iter().copied().map(Self::Language);
        let capabilities = Capability::ALL.iter().copied().map(Self::Capability);
        extensions.chain(language_features).chain(capabilities)
    }

    /// Returns the spelling.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Extension(extension) => extension.name(),
            Self::Language(feature) => feature.name(),
            Self::Capability(capability) => capability.name(),
        }
    }
}

impl From<Capability> for Feature {
    fn from(capability: Capability) -> Self {
        Self::Capability(capability)
    }
}

impl From<Extension> for Feature {
    fn from(extension: Extension) -> Self {
        Self::Extension(extension)
    }
}

impl From<LanguageFeature> for Feature {
    fn from(feature: LanguageFeature) -> Self {
        Self::Language(feature)
    }
}

/// A dialect, and the features that the device supports. The default is [`Features::ALL`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features(pub(crate) ir::Features);

impl Features {
    /// Core WGSL only.
    pub const NONE: Self = Self(ir::Features::NONE);
    /// Every feature that the compiler supports, in the `webgpu` dialect.
    pub const ALL: Self = Self(ir::Features::ALL);

    /// Returns this set with `feature` added.
    #[must_use]
    pub fn with(self, feature: impl Into<Feature>) -> Self {
        Self(match feature.into() {
            Feature::Extension(extension) => self.0.with(extension.to_ir()),
            Feature::Language(feature) => self.0.with(feature.to_ir()),
            Feature::Capability(capability) => self.0.with_capability(capability.to_ir()),
        })
    }

    /// Returns this set with `feature` removed.
    #[must_use]
    pub fn without(self, feature: impl Into<Feature>) -> Self {
        Self(match feature.into() {
            Feature::Extension(extension) => self.0.without(extension.to_ir()),
            Feature::Language(feature) => self.0.without(feature.to_ir()),
            Feature::Capability(capability) => self.0.without_capability(capability.to_ir()),
        })
    }

    /// Whether this set contains `feature`, whatever its dialect.
    pub fn has(self, feature: impl Into<Feature>) -> bool {
        match feature.into() {
            Feature::Extension(extension) => self.0.has(extension.to_ir()),
            Feature::Language(feature) => self.0.has(feature.to_ir()),
            Feature::Capability(capability) => self.0.capabilities.has(capability.to_ir()),
        }
    }

    /// Returns this set with its dialect replaced.
    ///
    /// ```
    /// use wgslc::{Capability, Dialect, Features, Module};
    ///
    /// let source = "var<private> total: u64;";
    /// let features = Features::ALL.with_dialect(Dialect::Wgpu);
    /// assert!(Module::parse_with(source, &features).is_ok());
    /// assert!(Module::parse_with(source, &features.without(Capability::Int64)).is_err());
    /// assert!(Module::parse(source).is_err());
    /// ```
    #[must_use]
    pub const fn with_dialect(self, dialect: Dialect) -> Self {
        Self(self.0.with_dialect(dialect))
    }

    /// The dialect in which a shader is parsed.
    pub const fn dialect(self) -> Dialect {
        self.0.dialect
    }
}
