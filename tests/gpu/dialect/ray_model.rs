//! The scene that the ray tests share, and its intersections on the CPU. Each ray starts in the
//! plane z = 0 and points along +z.

use testkit::gpu::{Geometry, Instance};

/// The halves of a square, with opposite windings.
pub const TRIANGLES: [[[f32; 3]; 3]; 2] = [
    [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]],
    [[4.0, 4.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]],
];

const SQUARE: Geometry = Geometry::Triangles(&TRIANGLES);

/// In order of distance. They overlap where x is from 2 to 4.
pub const INSTANCES: [Instance; 2] = [
    Instance { geometry: SQUARE, translation: [0.0, 0.0, 2.0], custom_data: 7, mask: 1 },
    Instance { geometry: SQUARE, translation: [2.0, 0.0, 5.0], custom_data: 9, mask: 2 },
];

pub const RAY_COUNT: usize = 32;

/// Declares `create_ray`, which returns the ray at `index`.
pub const RAY_FUNCTION: &str = "
    fn create_ray(index: u32, flags: u32, mask: u32) -> RayDesc {
        let origin = vec3(f32(index % 8) + 0.25, f32(index / 8) + 0.5, 0);
        return RayDesc(flags, mask, 0.5, 100, origin, vec3(0, 0, 1));
    }";

#[derive(Clone, Copy)]
pub struct Hit {
    pub instance_index: usize,
    pub primitive_index: usize,
    pub t: f32,
    pub barycentrics: [f32; 2],
    pub is_front_face: bool,
}

impl Hit {
    pub fn instance(self) -> Instance<'static> {
        INSTANCES[self.instance_index]
    }
}

pub fn get_ray_origin(index: usize) -> [f32; 2] {
    [(index % 8) as f32 + 0.25, (index / 8) as f32 + 0.5]
}

/// Every intersection of the ray at `ray_index`, nearest first.
pub fn list_hits(ray_index: usize) -> impl Iterator<Item = Hit> {
    let [x, y] = get_ray_origin(ray_index);
    let primitives = (0..INSTANCES.len()).flat_map(|instance| [(instance, 0), (instance, 1)]);
    primitives.filter_map(move |(instance_index, primitive_index)| {
        let [offset_x, offset_y, t] = INSTANCES[instance_index].translation;
        let [a, b, c] = TRIANGLES[primitive_index];
        let point = [x - offset_x, y - offset_y, 0.0];
        let compute_area = |p: [f32; 3], q: [f32; 3]| {
            (p[0] - a[0]) * (q[1] - a[1]) - (p[1] - a[1]) * (q[0] - a[0])
        };
        let area = compute_area(b, c);
        let barycentrics @ [u, v] = [compute_area(point, c) / area, compute_area(b, point) / area];
        // Vulkan: Ray Face Culling
        let hit =
            Hit { instance_index, primitive_index, t, barycentrics, is_front_face: area < 0.0 };
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then_some(hit)
    })
}
