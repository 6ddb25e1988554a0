//! Value parsers for flags. Each error message states the expected syntax.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::num::NonZeroU32;
use std::path::PathBuf;
use wgslc::{
    Binding, DepthRange, Dialect, ExternalBindings, ExternalPlanes, ExternalTextureLayout,
    SpirvVersion, TaskLimits, WorkgroupLimits,
};

type ParseResult<T> = Result<T, String>;

pub fn parse_override(text: &str) -> ParseResult<(String, f64)> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    let number = match value {
        "true" => 1.0,
        "false" => 0.0,
        _ => value.parse().map_err(|_| format!("`{value}` is not a number, `true` or `false`"))?,
    };
    Ok((name.to_owned(), number))
}

pub fn parse_package(text: &str) -> ParseResult<(String, PathBuf)> {
    let parts = text.split_once('=').filter(|(name, path)| !name.is_empty() && !path.is_empty());
    parts.map(|(name, path)| (name.into(), path.into())).ok_or("expected NAME=PATH".into())
}

pub fn parse_flag(text: &str) -> ParseResult<(String, bool)> {
    let (name, value) = text.split_once('=').unwrap_or((text, "true"));
    if !wgslc_frontend::syntax::wesl::is_path_segment(name) {
        return Err(format!("`{name}` is not an identifier, or is a keyword"));
    }
    let value = value.parse().map_err(|_| "expected FLAG, FLAG=true or FLAG=false")?;
    Ok((name.into(), value))
}

pub fn parse_identifier(text: &str) -> ParseResult<String> {
    let is_identifier = text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    let expected = "expected ASCII letters, digits and `_`, with no digit first";
    if is_identifier { Ok(text.into()) } else { Err(expected.into()) }
}

pub fn parse_spirv_version(text: &str) -> ParseResult<SpirvVersion> {
    SpirvVersion::from_name(text).ok_or_else(|| {
        let names: Vec<_> = SpirvVersion::ALL.iter().map(|version| version.name()).collect();
        format!("expected one of {}", names.join(", "))
    })
}

pub fn create_dialect_parser() -> impl TypedValueParser<Value = Dialect> {
    PossibleValuesParser::new(Dialect::ALL.iter().map(|dialect| dialect.name()))
        .map(|name| Dialect::from_name(&name).expect("clap accepts only the listed names"))
}

pub fn parse_task_limits(text: &str) -> ParseResult<TaskLimits> {
    let [workgroups_per_dimension, workgroup_count] =
        parse_integers(text, ',').ok_or("expected two numbers: PER_DIMENSION,TOTAL")?;
    Ok(TaskLimits { workgroups_per_dimension, workgroup_count })
}

pub fn parse_workgroup_limits(text: &str) -> ParseResult<WorkgroupLimits> {
    match parse_integers(text, ',') {
        Some([x, y, z, invocations, storage_bytes]) => {
            Ok(WorkgroupLimits { size: [x, y, z], invocations, storage_bytes })
        }
        None if text == "webgpu" => Ok(WorkgroupLimits::WEBGPU),
        None => Err("expected `webgpu`, or five numbers: X,Y,Z,INVOCATIONS,BYTES".into()),
    }
}

pub fn parse_depth_range(text: &str) -> ParseResult<DepthRange> {
    match (text, text.strip_prefix("push-constants=").map(str::parse)) {
        ("unit", _) => Ok(DepthRange::Unit),
        ("unclamped", _) => Ok(DepthRange::Unclamped),
        (_, Some(Ok(offset))) => Ok(DepthRange::PushConstants { offset }),
        _ => Err("expected `unit`, `unclamped` or `push-constants=OFFSET`".into()),
    }
}

pub fn parse_moved_binding(text: &str) -> ParseResult<(Binding, Binding)> {
    text.split_once('=')
        .and_then(|(declared, emitted)| parse_binding(declared).zip(parse_binding(emitted)))
        .ok_or("expected GROUP:BINDING=GROUP:BINDING".into())
}

/// The value of `--external-binding`.
#[derive(Clone, Copy)]
pub struct ExternalMapping {
    pub texture: Binding,
    pub bindings: ExternalBindings,
    pub plane2: Option<Binding>,
}

pub fn parse_external_binding(text: &str) -> ParseResult<ExternalMapping> {
    let mapping = text.split_once('=').and_then(|(texture, additional)| {
        let additional: Option<Vec<_>> = additional.split(',').map(parse_binding).collect();
        let (plane1, params, plane2) = match additional?[..] {
            [plane1, params] => (plane1, params, None),
            [plane1, params, plane2] => (plane1, params, Some(plane2)),
            _ => return None,
        };
        let bindings = ExternalBindings { plane1, params };
        Some(ExternalMapping { texture: parse_binding(texture)?, bindings, plane2 })
    });
    mapping.ok_or("expected TEXTURE=PLANE1,PARAMS[,PLANE2], each as GROUP:BINDING".into())
}

pub fn parse_external_layout(text: &str) -> ParseResult<ExternalTextureLayout> {
    ExternalTextureLayout::from_name(text).ok_or_else(|| {
        let names: Vec<_> = ExternalTextureLayout::ALL.iter().map(|layout| layout.name()).collect();
        format!("expected one of {}", names.join(", "))
    })
}

/// Returns the planes, and the declared binding if they apply to only one texture.
pub fn parse_external_planes(text: &str) -> ParseResult<(Option<Binding>, ExternalPlanes)> {
    let (texture, name) = match text.split_once('=') {
        Some((texture, name)) => {
            (Some(parse_binding(texture).ok_or("expected GROUP:BINDING before `=`")?), name)
        }
        None => (None, text),
    };
    let names: Vec<_> =
        ExternalPlanes::ALL.iter().map(|planes| planes.name().replace('_', "-")).collect();
    match names.iter().position(|candidate| candidate == name) {
        Some(index) => Ok((texture, ExternalPlanes::ALL[index])),
        None => Err(format!("expected one of {}", names.join(", "))),
    }
}

pub fn parse_array_count(text: &str) -> ParseResult<(Binding, NonZeroU32)> {
    text.split_once('=')
        .and_then(|(declared, count)| parse_binding(declared).zip(count.parse().ok()))
        .ok_or("expected GROUP:BINDING=COUNT, with a count of at least 1".into())
}

fn parse_binding(text: &str) -> Option<Binding> {
    parse_integers(text, ':').map(|[group, binding]| Binding { group, binding })
}

fn parse_integers<const N: usize>(text: &str, separator: char) -> Option<[u32; N]> {
    let integers: Option<Vec<u32>> =
        text.split(separator).map(|digits| digits.parse().ok()).collect();
    integers?.try_into().ok()
}
