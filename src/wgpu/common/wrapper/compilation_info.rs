//! Converts diagnostics to the result of `ShaderModule::get_compilation_info`.

use super::wgpu::{self, CompilationMessageType};
use crate::{Diagnostic, Location, Renderer, Severity, SourceFile};

/// Without `file`, the messages have no location.
pub(super) fn convert_diagnostics(
    file: Option<SourceFile>,
    diagnostics: &[Diagnostic],
) -> wgpu::CompilationInfo {
    let renderer = file.map(|file| Renderer::for_files(&[file]));
    let convert = |diagnostic: &Diagnostic| wgpu::CompilationMessage {
        message: match &renderer {
            Some(renderer) => renderer.render(std::slice::from_ref(diagnostic)),
            None => diagnostic.message.clone(),
        },
        message_type: match diagnostic.severity {
            Severity::Error => CompilationMessageType::Error,
            Severity::Warning => CompilationMessageType::Warning,
            Severity::Info => CompilationMessageType::Info,
        },
        location: file
            .zip(diagnostic.location.as_ref())
            .map(|(file, location)| convert_location(file.text, location)),
    };
    wgpu::CompilationInfo { messages: diagnostics.iter().map(convert).collect() }
}

/// wgpu counts bytes, where WebGPU and [`Location::column`] count UTF-16 code units.
fn convert_location(text: &str, location: &Location) -> wgpu::SourceLocation {
    let mut unit_count = 1;
    let line_prefix = text[..location.span.start].chars().rev().take_while(|character| {
        unit_count += character.len_utf16() as u32;
        unit_count <= location.column
    });
    wgpu::SourceLocation {
        line_number: location.line,
        line_position: line_prefix.map(char::len_utf8).sum::<usize>() as u32 + 1,
        offset: location.span.start as u32,
        length: location.span.len() as u32,
    }
}
