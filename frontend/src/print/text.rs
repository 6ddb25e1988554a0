//! Writes a program by editing its source text, which preserves formatting and comments.

use super::declaration::{Declaration, Edit};
use super::names::Names;

const INDENTATION: [char; 2] = [' ', '\t'];

pub(super) fn write_program(
    directives: &[String],
    declarations: &[Declaration],
    names: &Names,
) -> String {
    let mut output = String::new();
    for directive in directives {
        output.extend([directive, ";\n"]);
    }
    for (index, declaration) in declarations.iter().enumerate() {
        if !output.is_empty() {
            output.push('\n');
        }
        write_declaration(&mut output, index, declaration, names);
    }
    output
}

fn write_declaration(output: &mut String, index: usize, declaration: &Declaration, names: &Names) {
    let Declaration { text, edits, .. } = declaration;
    let mut offset = 0;
    for (range, edit) in edits {
        output.push_str(&text[offset..range.start]);
        offset = range.end;
        let original = &text[range.clone()];
        match *edit {
            Edit::Remove => offset += close_gap(output, &text[offset..]),
            Edit::Global(target) => output.push_str(&names.globals[target]),
            Edit::Predeclared => output.push_str(original),
            Edit::Local => {
                output.push_str(names.locals.get(&(index, original)).map_or(original, |name| name));
            }
        }
    }
    output.extend([&text[offset..], "\n"]);
}

/// Joins `output` to the text that follows a removal. Returns the length of blankspace to skip.
fn close_gap(output: &mut String, following: &str) -> usize {
    let next = following.trim_start_matches(INDENTATION);
    let previous = output.trim_end_matches(INDENTATION);
    let next_line = next.strip_prefix('\n').or_else(|| next.strip_prefix("\r\n"));
    if let Some(next_line) = next_line {
        let is_whole_line = previous.is_empty() || previous.ends_with('\n');
        output.truncate(previous.len());
        return following.len() - if is_whole_line { next_line.len() } else { next.len() };
    }
    // The tokens on either side must not merge.
    if previous.len() == output.len() && !output.is_empty() && !output.ends_with(['\n', '(']) {
        output.push(' ');
    }
    following.len() - next.len()
}
