#version 450
#import lighting::{
    shade,
}
#include "common.wgsl"
#define SIZE 64
#ifdef FAST
fn main() { shade(SIZE); }
