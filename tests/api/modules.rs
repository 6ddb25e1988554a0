//! Parsing once, and compiling many times.

use wgslc::{Extension, Features, Module, Options, Severity};

fn get_contents(output: wgslc::Output) -> (Vec<u8>, wgslc::Reflection) {
    let bytes = output.words.iter().flat_map(|word| word.to_le_bytes()).collect();
    (bytes, (*output.reflection).clone())
}

#[test]
fn output_is_deterministic_across_threads_and_processes() {
    let temp_directory = tempfile::tempdir().unwrap();
    let [spirv, json] = ["out.spv", "out.json"].map(|name| temp_directory.path().join(name));
    let tests = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let files = ["golden", "seeds"]
        .into_iter()
        .flat_map(|directory| walkdir::WalkDir::new(tests.join(directory)));
    let files = files.map(|file| file.unwrap().into_path());
    let files: Vec<_> = files.filter(|path| path.extension() == Some("wgsl".as_ref())).collect();
    assert!(!files.is_empty());
    for (file, optimize) in files.iter().flat_map(|file| [(file, false), (file, true)]) {
        // Another process has other addresses, and so other seeds for its hash tables.
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_wgslc"));
        command.arg(file).arg("-o").arg(&spirv).arg("--reflect").arg(&json).arg("--dialect=wgpu");
        assert!(command.args(optimize.then_some("-O")).output().unwrap().status.success());
        let [words, reflection] = [&spirv, &json].map(|path| std::fs::read(path).unwrap());
        let expected = (words, serde_json::from_slice(&reflection).unwrap());

        let features = wgslc::Features::ALL.with_dialect(wgslc::Dialect::Wgpu);
        let module =
            Module::parse_with(&std::fs::read_to_string(file).unwrap(), &features).unwrap();
        let options = Options { optimize, ..Options::default() };
        let compare =
            || assert!(get_contents(module.compile(&options).unwrap()) == expected, "{file:?}");
        std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(compare)));
    }
}

#[test]
fn module_and_output_are_send_and_sync() {
    fn assert_send_sync<T: Send + Sync + 'static>(_: &T) {}
    let module = Module::parse("@fragment fn main() {}").unwrap();
    let output = module.compile(&Options::default());
    assert_send_sync(&module);
    assert_send_sync(&output);
    drop(module);
    assert_eq!(output.unwrap().reflection.entry_points[0].name, "main");
}

#[test]
fn an_extension_that_the_device_lacks_is_an_error() {
    let source = "\nenable f16;";
    assert!(Module::parse_with(source, &Features::NONE.with(Extension::F16)).is_ok());
    let error = Module::parse_with(source, &Features::ALL.without(Extension::F16)).unwrap_err();
    let location = error.diagnostics()[0].location.clone().unwrap();
    assert_eq!(&source[location.span], "f16");
    assert!(error.to_string().starts_with("error: 2:8: "), "{error}");
}

#[test]
fn warnings_come_with_the_module_and_with_each_pipeline() {
    let module = Module::parse("diagnostic(off, no_such_rule);").unwrap();
    assert_eq!(module.warnings()[0].severity, Severity::Warning);
    assert_eq!(module.compile(&Options::default()).unwrap().warnings, module.warnings());
}
