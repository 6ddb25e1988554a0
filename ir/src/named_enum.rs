//! A macro for enums that map to and from strings, such as the enumerants of WGSL.

/// Declares an enum whose variants each have a fixed spelling.
#[macro_export]
macro_rules! named_enum {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident {
            $($(#[$variant_attribute:meta])* $variant:ident = $text:literal,)*
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility enum $name {
            $(#[doc = concat!("`", $text, "`")] $(#[$variant_attribute])* $variant,)*
        }

        impl $name {
            /// Every variant, in order of declaration.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The spelling of the variant.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }

            /// The variant whose spelling is `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

/// Counts the variants of a `named_enum!` that satisfy a predicate, in a constant context.
///
/// Code that handles only some variants asserts their count, so that a new one fails to build there.
#[macro_export]
macro_rules! count_variants {
    ($enum:ty, |$variant:ident| $predicate:expr) => {{
        let (mut remaining, mut count) = (<$enum>::ALL, 0);
        while let [$variant, rest @ ..] = remaining {
            count += $predicate as usize;
            remaining = rest;
        }
        count
    }};
}
