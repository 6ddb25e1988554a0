var<workgroup> total: u32;

fn f(p: ptr<function, f32>) {
    _ = workgroupUniformLoad(total);
    _ = sqrt(p);
}
