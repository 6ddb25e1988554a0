//! `Options::debug_info`, as an independent debugger reads it.

mod reader;

use reader::{Listing, Stop};
use testkit::gpu::{Buffer, Shader};
use testkit::{round_trip, spirv};
use wgslc::wesl::{MemoryResolver, Packages};
use wgslc::{Features, Module, Options, SpirvVersion};

const MAIN: &str = include_str!("sample/main.wesl");
const GEOMETRY: &str = include_str!("sample/geometry.wesl");
const EXTENSION: &str = "SPV_KHR_non_semantic_info";

fn link_modules(main: &str, geometry: &str) -> Module {
    let mut packages = Packages::new();
    let resolver = MemoryResolver::from_iter([("main", main), ("geometry", geometry)]);
    packages.add_package("app", resolver).unwrap();
    packages.link("app::main", &[], &Features::ALL).unwrap()
}

fn create_options(optimize: bool) -> Options {
    Options { debug_info: true, optimize, ..Options::default() }
}

fn compile_listing(module: &Module, optimize: bool) -> Listing {
    let words = module.compile(&create_options(optimize)).unwrap().words;
    spirv::assert_valid(&words);
    assert_eq!(round_trip::check_round_trip(&words, &wgslc::disassemble(&words).unwrap()), Ok(()));
    Listing::parse(&spirv::disassemble(&words).unwrap())
}

fn trace_sample(optimize: bool) -> Vec<Stop> {
    compile_listing(&link_modules(MAIN, GEOMETRY), optimize).trace_entry_point()
}

/// The variables at each stop at `location`, as `name@declaration line=value`.
fn format_variables(stops: &[Stop], location: &str) -> Vec<String> {
    let format_stop = |stop: &Stop| {
        let variables = stop.variables.iter();
        let variables = variables.map(|(name, (line, value))| format!("{name}@{line}={value}"));
        variables.collect::<Vec<_>>().join(" ")
    };
    stops.iter().filter(|stop| stop.location == location).map(format_stop).collect()
}

fn list_names<'a>(listing: &'a Listing, op: &str) -> Vec<&'a str> {
    let names =
        listing.find_all(op).map(|instruction| listing.get_string(&instruction.operands[0]));
    let mut names: Vec<_> = names.collect();
    names.sort_unstable();
    names
}

#[test]
fn each_statement_is_a_step() {
    let stops = trace_sample(false);
    let locations: Vec<_> =
        stops.iter().map(|stop| stop.location.replace("main.wesl:", "")).collect();
    let expected = "11 12 13 14 15 16 17 18 19 20 23 18 19 20 21 18 19 20 23 18 26 27 28 \
        geometry.wesl:7 geometry.wesl:8 geometry.wesl:9 geometry.wesl:10 29 30 7 31 32";
    assert_eq!(locations.join(" "), expected);
    let values = [15, 16, 17].map(|line| {
        let stop = stops.iter().find(|stop| stop.location == format!("main.wesl:{line}")).unwrap();
        &*stop.variables["overwritten"].1
    });
    assert_eq!(values, ["1", "2", "3"]);
}

#[test]
fn locals_have_their_name_line_and_value() {
    for optimize in [false, true] {
        let stops = trace_sample(optimize);
        let format_iteration = |base, i, total| {
            format!(
                "base@19={base} i@18={i} index@11=0 overwritten@14=3 total@17={total} unused@13=21"
            )
        };
        assert_eq!(
            format_variables(&stops, "main.wesl:23"),
            [format_iteration(0, 0, 0), format_iteration(20, 2, 100)]
        );
        assert_eq!(
            format_variables(&stops, "main.wesl:32"),
            ["base@12=7 copy@27=[7, 5, 6] counter@29=227 index@11=0 overwritten@14=3 size@28=226 \
              table@26=[7, 5, 6] total@17=120 unused@13=21"]
        );
        assert_eq!(format_variables(&stops, "main.wesl:7"), ["counter@6=226"]);
        assert_eq!(
            format_variables(&stops, "geometry.wesl:9"),
            ["doubled@8=113 length@7=113 range@6=Range(start: 7, end: 120)"]
        );
        let stop = stops.iter().find(|stop| stop.location == "geometry.wesl:9").unwrap();
        assert_eq!(stop.call_stack, ["main", "measure"]);
    }
}

#[test]
fn optimization_still_inlines_and_promotes() {
    let module = link_modules(MAIN, GEOMETRY);
    let count = |optimize, op| compile_listing(&module, optimize).find_all(op).count();
    assert_eq!([false, true].map(|optimize| count(optimize, "OpFunction")), [3, 1]);
    assert!(count(true, "OpVariable") < count(false, "OpVariable"));
}

#[test]
fn pointers_and_unwritten_copies_have_values() {
    let module = Module::parse(
        "@group(0) @binding(0) var<storage, read_write> items: array<u32, 12>;
        fn add(item: ptr<storage, u32, read_write>) {
            *item += 1;
        }
        @compute @workgroup_size(1) fn main() {
            let second = &items[1];
            *second = 4;
            var copy = items;
            add(second);
            return;
        }",
    );
    let stops = compile_listing(&module.unwrap(), false).trace_entry_point();
    assert_eq!(format_variables(&stops, "shader.wgsl:3"), ["item@2=4"]);
    assert_eq!(
        format_variables(&stops, "shader.wgsl:10"),
        ["copy@8=[0, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0] second@6=5"]
    );
}

#[test]
fn declarations_that_linking_renames_keep_their_source_names() {
    let declarations = "struct Pair { a: u32, @align(16) b: u32 }
        var<private> pair: Pair;
        fn update() { pair.b++; }";
    let main = format!(
        "{declarations} @compute @workgroup_size(1) fn main() {{ update(); package::geometry::update(); }}"
    );
    let listing = compile_listing(&link_modules(&main, declarations), false);
    assert_eq!(list_names(&listing, "DebugFunction"), ["main", "update", "update"]);
    assert_eq!(list_names(&listing, "DebugGlobalVariable"), ["pair", "pair"]);
    assert_eq!(list_names(&listing, "DebugTypeComposite"), ["Pair", "Pair"]);
    let members = listing.find_all("DebugTypeMember");
    let offsets: Vec<_> = members.map(|member| listing.get_number(&member.operands[5])).collect();
    assert_eq!(offsets, [0, 128, 0, 128]);
    let entry_point = listing.find_all("DebugEntryPoint").next().unwrap();
    let function = listing.get_definition(&entry_point.operands[0]);
    assert_eq!(listing.get_string(&function.operands[0]), "main");
}

#[test]
fn long_source_is_continued() {
    let source = format!(
        "//{}\n@compute @workgroup_size(1) fn main() {{ let a = 1; }}\n",
        "𝑥".repeat(70_000)
    );
    let listing = compile_listing(&Module::parse(&source).unwrap(), false);
    let parts = listing.find_all("DebugSource").chain(listing.find_all("DebugSourceContinued"));
    let parts: Vec<_> =
        parts.map(|part| listing.get_string(part.operands.last().unwrap())).collect();
    assert!(parts.len() > 1 && parts.concat() == source);
}

#[test]
fn reflection_lists_the_extension_where_it_is_not_core() {
    let module = link_modules(MAIN, GEOMETRY);
    let has_extension = |options: Options| {
        let output = module.compile(&options).unwrap();
        output.reflection.extensions.iter().any(|extension| extension == EXTENSION)
    };
    assert!(has_extension(create_options(false)));
    assert!(!has_extension(Options { version: SpirvVersion::V1_6, ..create_options(false) }));
    assert!(!has_extension(Options { debug_lines: true, ..Options::default() }));
}

#[test]
fn wgpu_descriptor_has_symbols_only_in_spirv_1_6() {
    let source = "@compute @workgroup_size(1) fn main() { let a = 1; }";
    let disassemble = |descriptor: wgslc::wgpu::Descriptor| {
        let words = descriptor.spirv.unwrap();
        spirv::validate_for(spirv::get_min_environment(&words), &words).unwrap();
        let text = spirv::disassemble(&words).unwrap();
        [EXTENSION, "DebugLocalVariable", "OpSource WGSL 0 %"].map(|pattern| text.contains(pattern))
    };
    let shader = wgslc::wgpu::compile(source, &create_options(false)).unwrap();
    assert_eq!(disassemble(shader.descriptor), [false, false, true]);
    let output = wgslc::compile(source, &create_options(false)).unwrap();
    assert_eq!(disassemble(shader.layout.descriptor(&output).unwrap()), [false; 3]);
    let options = Options { version: SpirvVersion::V1_6, ..create_options(false) };
    let shader = wgslc::wgpu::compile(source, &options).unwrap();
    assert_eq!(disassemble(shader.descriptor), [false, true, false]);
}

#[test]
fn dispatch_gives_the_same_result_at_each_level() {
    let module = link_modules(MAIN, GEOMETRY);
    for options in [Options::default(), create_options(false), create_options(true)] {
        let (words, output) = (module.compile(&options).unwrap().words, Buffer::zeroed::<u32>(4));
        let shader = Shader::try_from_words(spirv::get_min_environment(&words), words).unwrap();
        shader.bind(0, 0, output.as_storage()).dispatch([1, 1, 1]);
        assert_eq!(output.read::<u32>(), [120, 226, 227, 5]);
    }
}
