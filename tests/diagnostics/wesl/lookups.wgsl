// wgslc -D FAST
import package::lighting::shadows::{sample_shadow, BIAS};

fn shade() {
    _ = sample_shadow();
    _ = BIAS;
    _ = package::lighting::shadows::get_cascde();
    _ = package::lighting::shadow::get_cascade();
    _ = lighting::shadows::get_cascade();
    @if(!FAST) let samples = 16;
    _ = samples;
}
