//! WESL packages: caching, sharing, hot reload, dependencies and limits.

use std::sync::{Arc, Mutex};
use wgslc::wesl::{
    Dependency, LoadError, MemoryResolver, ModuleSource, Package, Packages, Resolver,
};
use wgslc::{Error, ErrorKind, Features, Module, Options, Renderer};
use wgslc_ir::limits::{MAX_MODULES, MAX_SOURCE_BYTES};

const MAIN: &str = "import package::tile::WIDTH;\n@compute @workgroup_size(WIDTH) fn main() {}";
const TILE: &str = "@if(WIDE) const WIDTH = 64; @else const WIDTH = 8;";

fn create_resolver(modules: &[(&str, &str)]) -> MemoryResolver {
    modules.iter().copied().collect()
}

fn create_packages(package: impl Into<Package>) -> Packages {
    let mut packages = Packages::new();
    packages.add_package("app", package).unwrap();
    packages
}

/// Returns the packages, and the log of the resolver's calls.
fn create_logged_packages(modules: &[(&str, &str)]) -> (Packages, Arc<Mutex<Vec<String>>>) {
    let (resolver, log) = (create_resolver(modules), Arc::new(Mutex::new(Vec::new())));
    let shared_log = Arc::clone(&log);
    let packages = create_packages(move |path: &str| {
        shared_log.lock().unwrap().push(path.to_owned());
        resolver.load_module(path)
    });
    (packages, log)
}

fn link_main(packages: &Packages, flags: &[&str]) -> Result<Module, Error> {
    packages.link("app::main", flags, &Features::ALL)
}

fn get_width(module: &Module) -> u32 {
    let output = module.compile(&Options::default()).unwrap();
    testkit::spirv::assert_valid(&output.words);
    output.reflection.entry_points[0].workgroup_size.unwrap()[0]
}

fn list_modules(dependencies: &[Dependency]) -> Vec<(&str, bool)> {
    dependencies.iter().map(|dependency| (&*dependency.module, dependency.exists)).collect()
}

#[test]
fn threads_share_one_load_of_each_reached_module() {
    let (packages, log) =
        create_logged_packages(&[("main", MAIN), ("tile", TILE), ("unused", "?")]);
    std::thread::scope(|scope| {
        for (flags, expected) in [(&["WIDE"][..], 64), (&[], 8)].into_iter().cycle().take(8) {
            let packages = &packages;
            scope.spawn(move || {
                assert_eq!(get_width(&link_main(packages, flags).unwrap()), expected)
            });
        }
    });
    assert_eq!(*log.lock().unwrap(), ["main", "tile"]);
}

#[test]
fn permutations_share_their_sources() {
    let packages = create_packages(create_resolver(&[("main", MAIN), ("tile", TILE)]));
    let [narrow, wide] = [&[][..], &["WIDE"]].map(|flags| link_main(&packages, flags).unwrap());
    assert_eq!(wide.files()[1].text, TILE);
    assert!(std::ptr::eq(narrow.files()[1].text, wide.files()[1].text));
}

#[test]
fn replacing_a_module_affects_only_later_links() {
    let (packages, log) = create_logged_packages(&[("main", MAIN), ("tile", TILE)]);
    let before = link_main(&packages, &[]).unwrap();
    packages
        .replace_module("app::tile", ModuleSource::new("new.wesl", "const WIDTH = 3;"))
        .unwrap();
    assert_eq!(get_width(&link_main(&packages, &[]).unwrap()), 3);
    assert_eq!(get_width(&before), 8);
    packages.invalidate_module("app::tile").unwrap();
    assert_eq!(get_width(&link_main(&packages, &[]).unwrap()), 8);
    assert_eq!(*log.lock().unwrap(), ["main", "tile", "tile"]);
    assert_eq!(list_modules(before.dependencies()), [("app::main", true), ("app::tile", true)]);
}

#[test]
fn a_missing_module_is_a_dependency_of_the_error() {
    let packages = create_packages(create_resolver(&[("main", MAIN), ("tiles", TILE)]));
    let error = link_main(&packages, &[]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ShaderCreation);
    assert_eq!(
        list_modules(error.dependencies())[..2],
        [("app::main", true), ("app::tile", false)]
    );
    assert!(error.to_string().contains("tiles`"), "{error}");
    packages.replace_module("app::tile", ModuleSource::new("tile.wesl", TILE)).unwrap();
    assert_eq!(get_width(&link_main(&packages, &[]).unwrap()), 8);
}

#[test]
fn a_resolver_error_is_reported_at_the_import() {
    let packages = create_packages(|path: &str| match path {
        "main" => Ok(Some(ModuleSource::new("main.wesl", MAIN))),
        _ => Err(LoadError::new("the archive is corrupt")),
    });
    let error = link_main(&packages, &[]).unwrap_err();
    assert!(error.is_load_error());
    let text = error.to_string();
    assert!(
        text.starts_with("error: main.wesl:") && text.contains("the archive is corrupt"),
        "{text}"
    );
}

#[test]
fn errors_of_both_phases_render_the_imported_file() {
    let packages = create_packages(create_resolver(&[
        ("main", MAIN),
        ("tile", "\n@if(BROKEN) const WIDTH = missing;\n@else const WIDTH = 1;"),
    ]));
    let error = link_main(&packages, &["BROKEN"]).unwrap_err();
    let text = Renderer::for_files(&error.files()).render(error.diagnostics());
    assert!(text.contains("--> tile.wesl:2:27"), "{text}");

    let source = ModuleSource::new("tile.wesl", "override D = 0u;\noverride WIDTH = 8u / D;");
    packages.replace_module("app::tile", source).unwrap();
    let error = link_main(&packages, &[]).unwrap().compile(&Options::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::PipelineCreation);
    assert!(error.to_string().starts_with("error: tile.wesl:2:"), "{error}");
}

#[test]
fn visibility_and_aliases_are_set_for_each_package() {
    let link = |library: Package| {
        let main = "@compute @workgroup_size(renamed::WIDTH) fn main() {}";
        let app = Package::new(create_resolver(&[("main", main)]));
        let mut packages = create_packages(app.with_dependency("renamed", "library"));
        packages.add_package("library", library).unwrap();
        link_main(&packages, &[])
    };
    let create_library = |text| Package::new(create_resolver(&[("", text)]));
    assert_eq!(get_width(&link(create_library("const WIDTH = 5;")).unwrap()), 5);
    assert!(link(create_library("const WIDTH = 5;").with_strict_visibility()).is_err());
    let public = create_library("public const WIDTH = 6;").with_strict_visibility();
    assert_eq!(get_width(&link(public).unwrap()), 6);
}

#[test]
fn invalid_package_names_and_roots_are_errors() {
    let mut packages = create_packages(MemoryResolver::default());
    for name in ["app", "", "a-b", "a::b", "package", "super", "fn", "1st"] {
        let error = packages.add_package(name, MemoryResolver::default()).unwrap_err();
        assert!(error.to_string().contains(&format!("cannot name a package `{name}`")), "{error}");
    }
    for root in ["app::main", "other::main"] {
        let error = packages.link(root, &[], &Features::ALL).unwrap_err();
        assert!(error.is_load_error());
        assert!(error.to_string().contains(root), "{error}");
    }
}

/// A chain of `module_count` modules, each with `padding` bytes of comment.
fn link_chain(module_count: usize, padding: usize) -> Result<Module, Error> {
    let packages = create_packages(move |path: &str| {
        let next =
            path.strip_prefix('m').and_then(|index| index.parse().ok()).unwrap_or(0usize) + 1;
        let value =
            if next < module_count { format!("package::m{next}::VALUE") } else { "1".into() };
        let text = format!("const VALUE = {value}; //{}", " ".repeat(padding));
        Ok(Some(ModuleSource::new(path, text)))
    });
    link_main(&packages, &[])
}

#[test]
fn module_count_and_total_size_are_limited() {
    assert_eq!(link_chain(MAX_MODULES, 0).unwrap().dependencies().len(), MAX_MODULES);
    assert!(link_chain(3, MAX_SOURCE_BYTES / 4).is_ok());
    for (result, limit) in [
        (link_chain(usize::MAX, 0), MAX_MODULES),
        (link_chain(usize::MAX, MAX_SOURCE_BYTES / 4), MAX_SOURCE_BYTES),
        (link_chain(1, MAX_SOURCE_BYTES), MAX_SOURCE_BYTES),
    ] {
        let error = result.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::ShaderCreation);
        assert!(error.to_string().contains(&limit.to_string()), "{error}");
    }
}
