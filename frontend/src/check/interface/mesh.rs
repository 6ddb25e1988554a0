//! Validation of the output variable of a mesh shader.

use wgslc_ir::{
    AddressSpace, ArraySize, BuiltinValue, Diagnostic, Io, Member, MeshOutput, MeshTopology, Span,
    Stage, Type, TypeFlags, TypeId,
};

use super::io::{Direction, IoOwner, IoSlots};
use super::{InterfaceVariable, get_builtin_value};
use crate::check::{Checked, Checker, Reported};
use crate::message_format::format_list;
use crate::syntax::ExprId;

/// The built-in values of the members of the output variable.
const OUTPUT_MEMBERS: [BuiltinValue; 4] = [
    BuiltinValue::Vertices,
    BuiltinValue::Primitives,
    BuiltinValue::VertexCount,
    BuiltinValue::PrimitiveCount,
];

fn find_topology(value: BuiltinValue) -> Option<MeshTopology> {
    match value {
        BuiltinValue::PointIndex => Some(MeshTopology::Points),
        BuiltinValue::LineIndices => Some(MeshTopology::Lines),
        BuiltinValue::TriangleIndices => Some(MeshTopology::Triangles),
        _ => None,
    }
}

impl Checker<'_> {
    /// Checks `@mesh(expr)`.
    pub(super) fn check_mesh_output(&mut self, expr: ExprId) -> Checked<MeshOutput> {
        let variable = self.resolve_attribute_variable(expr, "mesh", AddressSpace::Workgroup)?;
        let [vertices, primitives, ..] =
            self.find_output_members(self.module.globals[variable].ty, self.get_span(expr))?;
        // Vertex and primitive outputs share one set of locations.
        let mut slots = IoSlots::default();
        let (vertex, max_vertices) =
            self.check_mesh_elements(&vertices, Direction::VertexOutput, &mut slots)?;
        let (primitive, max_primitives) =
            self.check_mesh_elements(&primitives, Direction::PrimitiveOutput, &mut slots)?;
        self.report_duplicate_slots(&mut slots, IoOwner::EntryPoint);
        let get_values = |ty| {
            self.module
                .types
                .members(ty)
                .iter()
                .filter_map(|member| member.io.and_then(get_builtin_value))
        };
        if !get_values(vertex).any(|value| value == BuiltinValue::Position) {
            return Err(self.report_error(
                vertices.span,
                "the vertices of a mesh need a `@builtin(position)` member",
            ));
        }
        let mut topologies = get_values(primitive).filter_map(find_topology);
        let (Some(topology), None) = (topologies.next(), topologies.next()) else {
            return Err(self.report_diagnostic(|| {
                Diagnostic::error(
                    primitives.span,
                    "the primitives of a mesh need exactly one member with vertex indices",
                )
                .with_note(
                    "its built-in value is `point_index`, `line_indices` or `triangle_indices`",
                )
            }));
        };
        Ok(MeshOutput { variable: Some(variable), topology, max_vertices, max_primitives })
    }

    /// The members of `ty` in the order of [`OUTPUT_MEMBERS`]. It must have no others.
    fn find_output_members(&self, ty: TypeId, span: Span) -> Checked<[Member; 4]> {
        if self.module.types.flags(ty).contains(TypeFlags::INVALID) {
            return Err(Reported);
        }
        let members = self.module.types.members(ty);
        let get_value = |member: &Member| member.io.and_then(get_builtin_value);
        let report = |problem: String| {
            self.report_diagnostic(|| {
                Diagnostic::error(span, format!("the output variable of a mesh shader {problem}"))
                    .with_note(format!(
                        "it is a structure whose members are the built-in values {}",
                        format_list(OUTPUT_MEMBERS)
                    ))
            })
        };
        if members.len() > OUTPUT_MEMBERS.len() {
            return Err(report(format!("has {} members", members.len())));
        }
        let find_member = |value| {
            let found = members.iter().find(|member| get_value(member) == Some(value));
            let Some(&member @ Member { io: Some(io @ Io::Builtin { .. }), .. }) = found else {
                return Err(report(format!("has no `@builtin({value})` member")));
            };
            match self
                .find_io_type_error(io, member.ty, || self.display_type(member.ty).to_string())
            {
                Some(message) => Err(self.report_error(member.span, message)),
                None => Ok(member),
            }
        };
        let [first, second, third, fourth] = OUTPUT_MEMBERS;
        Ok([find_member(first)?, find_member(second)?, find_member(third)?, find_member(fourth)?])
    }

    /// Checks the element structure of the array `member`, and returns it with the element count.
    fn check_mesh_elements(
        &mut self,
        member: &Member,
        direction: Direction,
        slots: &mut IoSlots,
    ) -> Checked<(TypeId, ArraySize)> {
        let Type::Array { element, count, .. } = self.module.types.get(member.ty) else {
            return Err(Reported);
        };
        let outer = InterfaceVariable { io: None, ty: element, span: member.span };
        self.check_interface_variables(&outer, Stage::Mesh, direction, slots)?;
        Ok((element, count))
    }
}
