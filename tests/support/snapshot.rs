//! `insta` snapshots that are stored next to their input files.

use std::path::Path;

/// Compares `text` with the snapshot `NAME.KIND.snap` next to `NAME.wgsl`, or with `NAME.snap` if
/// `kind` is empty.
#[track_caller]
pub fn assert_adjacent_snapshot(input: &Path, kind: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(input.parent().expect("a file has a parent directory"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.remove_snapshot_suffix();
    settings.remove_input_file();
    let name = input.with_extension(kind);
    let name = name.file_name().expect("a file has a name").to_string_lossy();
    settings.bind(|| insta::assert_snapshot!(&*name, text));
}
