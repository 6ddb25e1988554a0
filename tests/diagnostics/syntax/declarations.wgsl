fn a(): f32 { return 1; }
fn b();
function c() {}
strcut D { a: f32 }
}
var<private> e: f32[4];
return;
import lighting::shade;
