//! The table of departures: violations of the WGSL specification that a dialect accepts.
//!
//! A check builds the specification's error whatever the dialect. [`Departure::annotate`] makes it
//! a warning in the dialect that accepts it, and adds the flag of that dialect in any other.

use wgslc_ir::{Diagnostic, Dialect, Severity};

macro_rules! define_departures {
    ($($(#[$doc:meta])* $variant:ident: $dialect:ident, $meaning:literal, $help:expr;)*) => {
        /// A kind of invalid WGSL to which a dialect gives a meaning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Departure {
            $($(#[$doc])* $variant,)*
        }

        impl Departure {
            /// Every departure, in order of declaration.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The dialect that accepts the departure.
            pub const fn dialect(self) -> Dialect {
                match self {
                    $(Self::$variant => Dialect::$dialect,)*
                }
            }

            /// What that dialect does, as the predicate of a sentence.
            pub const fn meaning(self) -> &'static str {
                match self {
                    $(Self::$variant => $meaning,)*
                }
            }

            /// The standard spelling, for an error that has no more specific help.
            const fn default_help(self) -> Option<&'static str> {
                match self {
                    $(Self::$variant => $help,)*
                }
            }
        }
    };
}

define_departures! {
    /// `a * b >> c`
    MixedOperators: Wgpu, "applies C's operator precedence", None;
    /// `@workgroup_size(1) fn helper() {}`
    MisplacedAttribute: Wgpu, "ignores the attribute", Some("remove the attribute");
    /// `subgroupAdd(x)` without `enable subgroups;`, or `f64` without its extension, as in naga 30
    ImplicitExtension: Wgpu, "enables the extension on first use", None;
    /// `3.40282347e38`
    RoundedFloatLimit: Wgpu, "rounds the value to the finite limit", None;
    /// `let mask = 0xFFFFFFFF;`
    LargeAbstractInteger: Wgpu, "makes the value a `u32` if it fits, and otherwise an `f32`",
        Some("give the value a type, with a suffix such as `u`");
    /// `bitcast<f32>(0x7F800000u)`
    NonFiniteBitcast: Wgpu, "keeps the bit pattern",
        Some("put the bits in a `let` first, so that the `bitcast` is a run-time expression");
    /// `bitcast<u32>(-1i) << 4u`
    RuntimeEvaluation: Wgpu, "evaluates the expression at run time, unless it must be constant",
        Some("put an operand in a `let` first, so that this is a run-time expression");
    /// `clamp(x, 1.0, 0.0)`
    ConstantArgument: Wgpu, "treats the arguments as run-time values",
        Some("correct the argument, or put it in a `let` first");
    /// `textureSample(t, s, uv, vec2(8, 0))`
    TexelOffset: Wgpu, "passes the offset to the device, which may not support it",
        Some("add the offset, divided by the texture's size, to the coordinates");
    /// `textureGather(0, depth_texture, s, uv)`
    DepthGatherComponent: Wgpu, "ignores the component", Some("remove the first argument");
    /// `subgroupBallot()`
    BallotWithoutPredicate: Wgpu, "passes `true`", Some("write `subgroupBallot(true)`");
    /// `counter = 0u;`
    AtomicAssignment: Wgpu, "stores the value atomically", None;
    /// `var<storage, read> counter: atomic<u32>;`
    ReadOnlyAtomic: Wgpu, "allows `atomicLoad` on read-only memory", None;
    /// `swap(&a, &a)`
    AliasedPointers: Wgpu, "lets both names refer to the same memory",
        Some("pass a pointer to a copy, and assign the copy back after the call");
    /// `let one = 1; switch x { case one {} default {} }`
    LetCaseSelector: Wgpu, "uses the constant value of the `let`",
        Some("declare it with `const` instead");
    /// `loop {}`
    LoopWithoutExit: Wgpu, "runs the loop until a `discard`, or forever", None;
    /// `fn shade() -> vec4f { discard; }`
    MissingReturn: Wgpu, "returns a zero value after a final `discard` or `break`",
        Some("add a `return` statement at the end of the function");
    /// A derivative, barrier or subgroup operation in non-uniform control flow.
    NonUniformCall: Wgpu, "compiles the call, which is undefined if the invocations diverge", None;
    /// `@workgroup_size(8u, 8i)`
    MixedWorkgroupSize: Wgpu, "converts each size to `u32`",
        Some("give all the sizes one type, as in `u32(size)`");
    /// `struct Camera { @location(0) view: mat4x4f }`
    UnusedIoAttribute: Wgpu, "ignores the attribute unless an entry point uses the structure",
        Some("remove the attribute");
    /// A `var<storage, read_write>` that a vertex shader uses.
    VertexWritableStorage: Wgpu, "allows the writes, on a device that supports them",
        Some("declare the resource with the access mode `read`, and write it in another stage");
}

impl Departure {
    /// Whether a shader in `dialect` may contain the departure.
    #[inline]
    pub const fn is_accepted(self, dialect: Dialect) -> bool {
        dialect.includes(self.dialect())
    }

    /// Turns the specification's `error` into the diagnostic for a shader in `dialect`.
    #[cold]
    pub(crate) fn annotate(self, dialect: Dialect, mut error: Diagnostic) -> Diagnostic {
        let (accepting, meaning) = (self.dialect(), self.meaning());
        if !self.is_accepted(dialect) {
            return error.with_note(format!("`--dialect {accepting}` accepts this: it {meaning}"));
        }
        error.severity = Severity::Warning;
        error.message.insert_str(0, "not standard WGSL: ");
        error.help = error.help.or_else(|| self.default_help().map(Into::into));
        error.with_note(format!("a browser rejects this; the `{accepting}` dialect {meaning}"))
    }
}

/// The note for an error about a feature that only `dialect` has.
#[cold]
pub(crate) fn format_dialect_note(dialect: Dialect) -> String {
    format!("this is part of {dialect}'s dialect of WGSL, which `--dialect {dialect}` selects")
}
