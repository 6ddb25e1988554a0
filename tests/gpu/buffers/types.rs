//! Random host-shareable types, with a reference implementation of WGSL's memory layout.

use std::fmt::Write;
use std::ops::Range;

use crate::generate_random_bits;

/// A deterministic random number generator.
pub struct Rng(Box<dyn Iterator<Item = u32>>);

impl Rng {
    pub fn new(seed: u32) -> Self {
        Self(Box::new(generate_random_bits(seed).skip(2)))
    }

    pub fn next_index(&mut self, count: usize) -> usize {
        (self.0.next().unwrap() >> 8) as usize % count
    }

    pub fn next_flag(&mut self, count: usize) -> bool {
        self.next_index(count) == 0
    }

    pub fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.next_index(choices.len())]
    }
}

#[derive(Clone)]
pub struct Type {
    pub name: String,
    pub size: usize,
    pub align: usize,
    pub kind: Kind,
    /// Components, columns, elements or members, each with its offset. Member `n` is named `m<n>`.
    pub elements: Vec<(usize, Type)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Scalar,
    Vector,
    Matrix,
    Array,
    Struct,
}

impl Type {
    pub fn scalar(name: &str) -> Self {
        let size = if name == "f16" { 2 } else { 4 };
        Self { name: name.into(), size, align: size, kind: Kind::Scalar, elements: Vec::new() }
    }

    pub fn vector(scalar: &str, component_count: usize) -> Self {
        let vector = Self::scalar(scalar).repeat_element(
            component_count,
            Kind::Vector,
            format!("vec{component_count}<{scalar}>"),
        );
        Self { align: vector.align * component_count.next_power_of_two(), ..vector }
    }

    pub fn matrix(scalar: &str, columns: usize, rows: usize) -> Self {
        Self::vector(scalar, rows).repeat_element(
            columns,
            Kind::Matrix,
            format!("mat{columns}x{rows}<{scalar}>"),
        )
    }

    pub fn array(&self, count: usize) -> Self {
        self.repeat_element(count, Kind::Array, format!("array<{}, {count}>", self.name))
    }

    fn repeat_element(&self, count: usize, kind: Kind, name: String) -> Self {
        let elements = (0..count).map(|index| (index * self.stride(), self.clone())).collect();
        Self { name, size: count * self.stride(), align: self.align, kind, elements }
    }

    fn stride(&self) -> usize {
        self.size.next_multiple_of(self.align)
    }

    /// Returns the byte range of each scalar in a value at `offset`. Other bytes are padding.
    pub fn get_scalar_ranges(&self, offset: usize) -> Vec<Range<usize>> {
        match self.kind {
            Kind::Scalar => std::iter::once(offset..offset + self.size).collect(),
            _ => self
                .elements
                .iter()
                .flat_map(|(element_offset, element)| {
                    element.get_scalar_ranges(offset + element_offset)
                })
                .collect(),
        }
    }
}

/// Restricts the generated types.
#[derive(Clone, Copy, PartialEq)]
pub enum TypeConstraint {
    /// No restriction. In a uniform buffer, most types need `uniform_buffer_standard_layout`.
    Any,
    /// Types that are valid in a uniform buffer without that feature.
    Std140,
    /// Types that are valid in a `var<immediate>`.
    Immediate,
}

pub struct Generator {
    pub rng: Rng,
    constraint: TypeConstraint,
    /// The structure declarations generated so far.
    pub declarations: String,
    struct_count: usize,
}

impl Generator {
    pub fn new(seed: u32, constraint: TypeConstraint) -> Self {
        Self { rng: Rng::new(seed), constraint, declarations: String::new(), struct_count: 0 }
    }

    /// A type that nests arrays and structures at most `depth` deep.
    pub fn generate_type(&mut self, depth: usize) -> Type {
        let floats = ["f32", "f16"];
        let scalar = self.rng.choose(&["i32", "u32", floats[0], floats[1], floats[1]]);
        let [columns, rows] = [(); 2].map(|_| 2 + self.rng.next_index(3));
        match self.rng.next_index(if depth == 0 { 4 } else { 8 }) {
            0 => Type::scalar(scalar),
            1 => Type::vector(scalar, rows),
            2 | 3 => Type::matrix(self.rng.choose(&floats), columns, rows),
            4 | 5 if self.constraint != TypeConstraint::Immediate => {
                // The compiler copies a long array with a loop.
                let count =
                    self.rng.choose(if depth == 1 { &[1, 3, 9, 40] } else { &[1, 2, 2, 3] });
                let element = self.generate_type(depth - 1);
                self.make_array(element, count)
            }
            _ => self.generate_struct(depth),
        }
    }

    pub fn generate_struct(&mut self, depth: usize) -> Type {
        let members = (0..=self.rng.next_index(4)).map(|_| self.generate_type(depth - 1)).collect();
        self.declare_struct(members, false)
    }

    pub fn make_array(&mut self, element: Type, count: usize) -> Type {
        if self.constraint == TypeConstraint::Std140 && !element.stride().is_multiple_of(16) {
            return self.declare_struct(vec![element], true).array(count);
        }
        element.array(count)
    }

    /// A structure of `members`, some with `@align` or `@size`.
    pub fn declare_struct(&mut self, members: Vec<Type>, mut aligns_next_to_16: bool) -> Type {
        let (mut text, mut elements, mut end, mut max_align) =
            (String::new(), Vec::new(), 0usize, 1);
        for (index, member) in members.into_iter().enumerate() {
            let (mut size, mut align) = (member.size, member.align);
            let needs_16_byte_alignment = self.constraint == TypeConstraint::Std140
                && matches!(member.kind, Kind::Array | Kind::Struct);
            if self.rng.next_flag(6) {
                align <<= 1 + self.rng.next_index(2);
            }
            if std::mem::replace(&mut aligns_next_to_16, needs_16_byte_alignment)
                || needs_16_byte_alignment
            {
                align = align.max(16);
            }
            if align != member.align {
                write!(text, "@align({align}) ").unwrap();
            }
            if self.rng.next_flag(6) {
                size += self.rng.next_index(20);
                write!(text, "@size({size}) ").unwrap();
            }
            write!(text, "m{index}: {}, ", member.name).unwrap();
            let offset = end.next_multiple_of(align);
            (end, max_align) = (offset + size, align.max(max_align));
            elements.push((offset, member));
        }
        let name = format!("S{}", self.struct_count);
        self.struct_count += 1;
        writeln!(self.declarations, "struct {name} {{ {text}}}").unwrap();
        Type {
            name,
            size: end.next_multiple_of(max_align),
            align: max_align,
            kind: Kind::Struct,
            elements,
        }
    }
}
