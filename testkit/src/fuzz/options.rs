//! Decodes compiler options from an input's leading comment, so that a fuzzer mutates and minimizes
//! them with the source. Each byte encodes one option; `0`, or the end of the line, selects the
//! default.

use fastrand::Rng;
use wgslc::reflection::{Reflection, ResourceKind};
use wgslc::{
    Binding, BindingMap, Capability, DepthRange, Device, Dialect, Extension, ExternalPlanes,
    ExternalTextureLayout, Features, Flag, LanguageFeature, Options, Safety, SpirvVersion,
    Workarounds, WorkgroupLimits,
};

/// Splits `input` into its option comment, without the `//`, and the remaining source.
pub(super) fn split_option_comment(input: &str) -> (&str, &str) {
    input.strip_prefix("//").and_then(|rest| rest.split_once('\n')).unwrap_or(("", input))
}

/// Returns `input` with a new random option comment.
pub(super) fn randomize_options(input: &str, rng: &mut Rng) -> String {
    let comment: String = (0..64).map(|_| char::from(b'0' + rng.u8(..64))).collect();
    format!("//{comment}\n{}", split_option_comment(input).1)
}

/// Returns the dialect that `input` names, in a directive or in a comment.
pub(super) fn detect_dialect(input: &str) -> Dialect {
    const HINTS: [(&str, Dialect); 3] = [
        ("chromium", Dialect::Dawn),
        ("sized_binding_array", Dialect::Dawn),
        ("wgpu", Dialect::Wgpu),
    ];
    let hint = HINTS.into_iter().find(|(text, _)| input.contains(text));
    hint.map_or(Dialect::Webgpu, |(_, dialect)| dialect)
}

pub(super) struct OptionDecoder<'a>(std::str::Bytes<'a>);

impl<'a> OptionDecoder<'a> {
    pub fn new(input: &'a str) -> Self {
        Self(split_option_comment(input).0.bytes())
    }

    /// Decodes an index in `0..count`.
    pub fn next_index(&mut self, count: usize) -> usize {
        self.0.next().map_or(0, |byte| usize::from(byte.wrapping_sub(b'0')) % count.max(1))
    }

    /// Decodes a flag that is set with a probability of `1 / count`.
    pub fn next_flag(&mut self, count: usize) -> bool {
        self.next_index(count) == 1
    }

    fn choose<T: Copy>(&mut self, candidates: &[T]) -> T {
        candidates[self.next_index(candidates.len())]
    }

    /// Usually `Features::ALL`, since a disabled feature only causes shaders to be rejected.
    /// A standard shader is sometimes compiled in the other dialects too.
    pub fn decode_features(&mut self, dialect: Dialect) -> Features {
        let all = Features::ALL.with_dialect(dialect);
        match self.next_index(32) {
            1 => Features::NONE.with_dialect(dialect),
            2 => all.without(self.choose(Extension::ALL)),
            3 | 4 => all.without(self.choose(LanguageFeature::ALL)),
            5 | 6 if dialect != Dialect::Webgpu => all.without(self.choose(Capability::ALL)),
            22 | 23 if dialect == Dialect::Webgpu => all.with_dialect(Dialect::Dawn),
            24.. if dialect == Dialect::Webgpu => all.with_dialect(Dialect::Wgpu),
            _ => all,
        }
    }

    pub fn decode_options(&mut self, reflection: &Reflection) -> Options {
        let mut options = Options {
            version: self.choose(SpirvVersion::ALL),
            workgroup_limits: self.next_flag(8).then_some(WorkgroupLimits::WEBGPU),
            depth_range: self.decode_depth_range(),
            device: self.decode_flags(Device::FLAGS, true),
            safety: self.decode_flags(Safety::FLAGS, false),
            bindings: self.decode_bindings(reflection),
            ..self.decode_flags(Options::FLAGS, true)
        };
        self.decode_external_textures(reflection, &mut options);
        if self.next_flag(4) {
            let entry = reflection.entry_points.get(self.next_index(reflection.entry_points.len()));
            options.entry_point = entry.map(|entry| entry.name.clone());
        }
        for declaration in &reflection.overrides {
            let is_required = declaration.required && !options.specialization_constants;
            if is_required || self.next_flag(4) {
                let key =
                    declaration.id.map_or_else(|| declaration.name.clone(), |id| id.to_string());
                options.overrides.push((key, self.decode_override_value()));
            }
        }
        options.workarounds = match self.next_index(4) {
            0 => Workarounds::DEFAULT,
            1 => Workarounds::NONE,
            2 => Workarounds::ALL,
            _ => self.decode_flags(Workarounds::FLAGS, true),
        };
        options
    }

    /// Consumes bytes only if the shader has an external texture.
    fn decode_external_textures(&mut self, reflection: &Reflection, options: &mut Options) {
        let Some(texture) = (reflection.resources.iter())
            .find(|resource| matches!(resource.kind, ResourceKind::ExternalTexture { .. }))
        else {
            return;
        };
        let external = &mut options.external_textures;
        external.layout = self.choose(ExternalTextureLayout::ALL);
        external.planes = self.choose(ExternalPlanes::ALL);
        external.skip_color_conversion = self.next_flag(4);
        if self.next_flag(4) {
            external.planes_by_binding.insert(texture.declared, self.choose(ExternalPlanes::ALL));
        }
        if self.next_flag(8) {
            let binding = Binding { binding: self.next_index(16) as u32, ..texture.declared };
            options.bindings.external_plane2.insert(texture.declared, binding);
        }
    }

    fn decode_override_value(&mut self) -> f64 {
        const BOUNDARY_VALUES: [f64; 8] =
            [0.0, -1.0, 0.5, 65_504.0, 2_147_483_647.0, 4_294_967_295.0, 1e300, f64::NAN];
        if self.next_flag(4) {
            self.choose(&BOUNDARY_VALUES)
        } else {
            self.choose(&[4.0, 1.0, 2.0, 3.0, 8.0, 64.0])
        }
    }

    fn decode_depth_range(&mut self) -> DepthRange {
        match self.next_index(4) {
            0 => DepthRange::Unit,
            1 => DepthRange::Unclamped,
            _ => DepthRange::PushConstants {
                offset: self.choose(&[64, 0, 4, 12, 16, 120, 2, u32::MAX - 3]),
            },
        }
    }

    /// Sets each of `flags` to `value` with a probability of 1/3. The others keep their defaults.
    fn decode_flags<T: Default>(&mut self, flags: &[Flag<T>], value: bool) -> T {
        let mut target = T::default();
        for flag in flags {
            if self.next_flag(3) {
                flag.set(&mut target, value);
            }
        }
        target
    }

    fn decode_bindings(&mut self, reflection: &Reflection) -> BindingMap {
        let mut map = BindingMap::default();
        if self.next_flag(8)
            && let Some(resource) =
                reflection.resources.get(self.next_index(reflection.resources.len()))
        {
            let [group, binding] = [2, 4].map(|count| self.next_index(count) as u32);
            map.moved.insert(resource.declared, Binding { group, binding });
        }
        map
    }
}
