//! Runs a recorded dispatch on the device.

use anyhow::{Result, anyhow, bail};

use super::dispatch::{BufferKind, Dispatch};
use crate::gpu::{Buffer, Shader};

const MAX_REPORTED_MISMATCHES: usize = 8;

impl Dispatch {
    /// Validates `words` for `environment`, runs them, and compares the buffers with the checks.
    pub fn check_module(&self, environment: &str, words: Vec<u32>) -> Result<()> {
        let shader = Shader::try_from_words(environment, words);
        let mut mismatches =
            self.replay(shader.map_err(|error| anyhow!("invalid SPIR-V: {error}"))?);
        if mismatches.is_empty() {
            return Ok(());
        }
        if mismatches.len() > MAX_REPORTED_MISMATCHES {
            let omitted_count = mismatches.drain(MAX_REPORTED_MISMATCHES..).len();
            mismatches.push(format!("and {omitted_count} more"));
        }
        bail!("wrong result\n{}", mismatches.join("\n"))
    }

    /// Runs `shader` on the recorded buffers, and describes each check that fails.
    fn replay(&self, mut shader: Shader) -> Vec<String> {
        let mut buffers = Vec::new();
        for recorded in &self.buffers {
            let mut contents = recorded.data.clone();
            contents.resize(recorded.size, 0);
            let buffer = Buffer::new(&contents);
            let binding = match recorded.kind {
                BufferKind::Uniform => buffer.as_uniform(),
                BufferKind::Storage => buffer.as_storage(),
                BufferKind::ReadOnlyStorage => buffer.as_read_only_storage(),
            };
            shader = shader.bind(recorded.group, recorded.binding, binding);
            buffers.push(buffer);
        }
        shader.dispatch(self.workgroups);
        self.find_mismatches(&buffers.iter().map(Buffer::read).collect::<Vec<_>>())
    }
}
