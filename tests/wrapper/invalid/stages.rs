//! Modules, entry points, constants, workgroups and the size of immediates.

use super::descriptor::VERTEX_SHADER;
use super::*;

const MAIN: &str = "@compute @workgroup_size(1) fn main() {}";

fn select_entry_point(run: &Run, extra: &str, entry_point: Option<&'static str>) {
    Descriptor { entry_point, ..Descriptor::new(format!("{MAIN} {extra}")) }.create_compute(run);
}

/// Creates a compute pipeline whose entry point has `size` and `body`.
fn create_kernel(
    run: &Run,
    declarations: &str,
    (size, body): (&str, &str),
    constants: &[(&'static str, f64)],
) -> wgpu::ComputePipeline {
    let source = format!("{declarations} @compute @workgroup_size({size}) fn main() {{ {body} }}");
    Descriptor { constants: constants.to_vec(), ..Descriptor::new(source) }.create_compute(run)
}

fn set_constants(run: &Run, declaration: &str, constants: &[(&'static str, f64)]) {
    let declarations = format!("{declaration}; var<private> sink: f32;");
    create_kernel(run, &declarations, ("1", "sink = f32(count);"), constants);
}

fn set_workgroup_size(run: &Run, size: &str) {
    create_kernel(run, "", (size, ""), &[]);
}

invalid_cases! { CreateShaderModule:
    syntax_error, "expected", |run| {
        create_kernel(run, "", ("1", run.pick("let a = 1;", "let a = ;")), &[])
    };
    type_error, "u32", |run| {
        create_kernel(run, "", ("1", run.pick("let a: u32 = 1u;", "let a: u32 = 1f;")), &[])
    };
    extension_without_feature, "primitive_index", |run| {
        create_kernel(run, run.pick("enable f16;", "enable primitive_index;"), ("1", ""), &[])
    };
    subgroups_without_feature, "subgroup", |run| {
        create_kernel(run, "", ("1", run.pick("_ = abs(1u);", "_ = subgroupAdd(1u);")), &[])
    };
}

invalid_cases! { CreatePipeline:
    unknown_entry_point, "no entry point named `mian`", |run| {
        select_entry_point(run, "", Some(run.pick("main", "mian")))
    };
    entry_point_of_another_stage, "`vs` is a vertex entry point", |run| {
        select_entry_point(run, VERTEX_SHADER, Some(run.pick("main", "vs")))
    };
    ambiguous_entry_point, "more than one compute entry point", |run| {
        let other = "@compute @workgroup_size(1) fn other() {}";
        select_entry_point(run, other, run.pick(Some("main"), None))
    };
    no_compute_entry_point, "no compute entry point", |run| {
        Descriptor::new(run.pick(MAIN, VERTEX_SHADER)).create_compute(run)
    };
    no_vertex_entry_point, "no vertex entry point", |run| {
        Descriptor::new(run.pick(VERTEX_SHADER, MAIN)).create_render(run)
    };
    vertex_shader_as_fragment_stage, "uses it for the fragment stage", |run| {
        let descriptor = Descriptor::new(format!("{VERTEX_SHADER} @fragment fn fs() {{}}"));
        Descriptor { entry_point: Some(run.pick("fs", "vs")), ..descriptor }.create_render(run)
    };

    missing_constant, "count", |run| {
        set_constants(run, "override count: u32", run.pick(&[("count", 1.0)], &[]))
    };
    unknown_constant, "cuont", |run| {
        set_constants(run, "override count = 1u", &[(run.pick("count", "cuont"), 2.0)])
    };
    constant_with_id_by_name, "count", |run| {
        set_constants(run, "@id(7) override count: u32", &[(run.pick("7", "count"), 2.0)])
    };
    constant_out_of_range, "count", |run| {
        set_constants(run, "override count: u32", &[("count", run.pick(1.0, -1.0))])
    };
    constant_is_not_finite, "count", |run| {
        set_constants(run, "override count: f32", &[("count", run.pick(1.0, f64::NAN))])
    };
    override_divides_by_zero, "zero", |run| {
        let declarations = "override divisor: u32; override count = 8 / divisor";
        set_constants(run, declarations, &[("divisor", run.pick(2.0, 0.0))])
    };

    workgroup_too_wide, "257", |run| set_workgroup_size(run, run.pick("256", "257"));
    workgroup_too_high, "257", |run| set_workgroup_size(run, run.pick("1, 256", "1, 257"));
    workgroup_too_deep, "65", |run| set_workgroup_size(run, run.pick("1, 1, 64", "1, 1, 65"));
    too_many_invocations, "272", |run| set_workgroup_size(run, run.pick("16, 16", "16, 17"));
    overridden_workgroup_too_wide, "257", |run| {
        create_kernel(run, "override n: u32;", ("n", ""), &[("n", run.pick(256.0, 257.0))])
    };
    overridden_workgroup_is_empty, "workgroup", |run| {
        create_kernel(run, "override n: u32;", ("n", ""), &[("n", run.pick(1.0, 0.0))])
    };
    too_much_workgroup_memory, "16400", |run| {
        let count = run.pick(4092, 4093);
        let variables = format!("var<workgroup> a: array<u32, {count}>; var<workgroup> b: u32;");
        create_kernel(run, &variables, ("1", "a[0] = b;"), &[])
    };
    too_much_overridden_workgroup_memory, "16400", |run| {
        let variables = "override n: u32; var<workgroup> a: array<u32, n>;";
        create_kernel(run, variables, ("1", "a[0] = 1;"), &[("n", run.pick(4096.0, 4097.0))])
    };

    immediates_exceed_the_layout, "16 bytes of immediate data for `tint`", |run| {
        let source = "var<immediate> tint: vec4f;
            @compute @workgroup_size(1) fn main() { let value = tint; }";
        let layout = run.create_layout(&[], run.pick(16, 12));
        Descriptor::new(source).with_layout(layout).create_compute(run)
    };
    immediates_exceed_the_limit, "`max_immediate_size` is 64", |run| {
        let size = run.pick(64, 68);
        let declarations = format!("struct S {{ @size({size}) a: u32 }} var<immediate> data: S;");
        create_kernel(run, &declarations, ("1", "let value = data.a;"), &[])
    };
}
