// wgslc -D SHADOWS
import package::lighting::shadows;

fn shade() -> u32 {
    return shadows::get_cascade() + shadows::sample_shadow(1);
}
