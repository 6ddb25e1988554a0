//! Validates that the shaders of a ray tracing pipeline have one payload type.

use super::{Shader, ensure};
use crate::reflection::{Struct, Type};
use crate::{Error, Reflection};
use std::collections::{HashMap, HashSet};

/// A pipeline has one miss shader, which any ray can invoke, so all payloads must match.
pub(super) fn check_ray_payloads(shaders: &[Shader<'_>]) -> Result<(), Error> {
    let mut payloads = shaders.iter().flat_map(|shader| {
        let entry_point = shader.entry_point;
        let payloads = entry_point.incoming_ray_payload.iter().chain(&entry_point.ray_payloads);
        payloads.map(move |payload| (shader, payload))
    });
    let Some((first_shader, first)) = payloads.next() else { return Ok(()) };
    let first_structs = index_structs(first_shader.reflection);
    for (shader, payload) in payloads {
        let structs = [&first_structs, &index_structs(shader.reflection)];
        ensure!(
            TypeComparison { structs, visited: HashSet::new() }.is_equal(&first.ty, &payload.ty),
            "the ray payload `{}` of `{}` has another type than `{}` of `{}`",
            payload.name,
            shader.entry_point.name,
            first.name,
            first_shader.entry_point.name
        );
    }
    Ok(())
}

fn index_structs(reflection: &Reflection) -> HashMap<&str, &Struct> {
    reflection.structs.iter().map(|declaration| (&*declaration.name, declaration)).collect()
}

/// Compares types of two modules by their layout, ignoring names.
struct TypeComparison<'a> {
    structs: [&'a HashMap<&'a str, &'a Struct>; 2],
    /// Pairs of structures that need no second comparison, which could take exponential time.
    visited: HashSet<(&'a str, &'a str)>,
}

impl<'a> TypeComparison<'a> {
    /// The recursion depth is the nesting depth, which the checker limits.
    fn is_equal(&mut self, left: &'a Type, right: &'a Type) -> bool {
        match (left, right) {
            (Type::Struct { name: left }, Type::Struct { name: right }) => {
                !self.visited.insert((left, right)) || self.is_struct_equal(left, right)
            }
            (
                Type::Array { element: left, count, stride },
                Type::Array { element: right, count: right_count, stride: right_stride },
            ) => (count, stride) == (right_count, right_stride) && self.is_equal(left, right),
            _ => left == right,
        }
    }

    fn is_struct_equal(&mut self, left: &str, right: &str) -> bool {
        let (Some(left), Some(right)) = (self.structs[0].get(left), self.structs[1].get(right))
        else {
            return false;
        };
        (left.size, left.members.len()) == (right.size, right.members.len())
            && (left.members.iter().zip(&right.members)).all(|(left, right)| {
                left.offset == right.offset && self.is_equal(&left.ty, &right.ty)
            })
    }
}
