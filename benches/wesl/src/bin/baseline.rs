//! The baseline as a process: `baseline PACKAGES ROOT OUTPUT [FLAG]...`

use anyhow::{Result, bail};
use wgslc_bench_wesl::{Linker, compile_with_naga};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let [directory, root, output_path, flags @ ..] = &arguments[..] else {
        bail!("usage: baseline PACKAGES ROOT OUTPUT [FLAG]...");
    };
    let words = compile_with_naga(&Linker::new(directory.into(), root).link_with_defaults(flags)?)?;
    let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    Ok(std::fs::write(output_path, bytes)?)
}
