//! A progress bar on standard error, if that is a terminal.
//!
//! `indicatif` would link libm, and loading that takes longer than compiling a small shader.

use anstream::AutoStream;
use std::io::{self, IsTerminal, Write};

const WIDTH: usize = 30;
const CLEAR_LINE: &str = "\r\x1b[2K";

#[derive(Default)]
pub struct ProgressBar {
    is_visible: bool,
}

impl ProgressBar {
    pub fn show(&mut self, done_count: usize, total_count: usize) {
        let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        if io::stderr().is_terminal() && !is_dumb {
            let filled = "=".repeat(WIDTH * done_count / total_count);
            draw_line(&format!("Compiling [{filled:WIDTH$}] {done_count}/{total_count}"));
            self.is_visible = true;
        }
    }

    pub fn clear(&mut self) {
        if std::mem::take(&mut self.is_visible) {
            draw_line("");
        }
    }
}

fn draw_line(line: &str) {
    let mut terminal = AutoStream::always_ansi(io::stderr());
    _ = terminal.write_all(format!("{CLEAR_LINE}{line}").as_bytes());
}
