//! Prints a linked WESL program as one standard WGSL file.

mod collect;
mod declaration;
mod names;
mod text;

use wgslc_ir::Diagnostic;

use crate::link::Program;
use crate::message_format::truncate_text;

/// Returns the WGSL of `program`, which must have linked without errors. It need not be checked.
///
/// Fails if a name by which the host selects a declaration is unavailable in a single scope.
pub fn print_wgsl(program: &Program) -> Result<String, Box<Diagnostic>> {
    let declarations = collect::collect_declarations(program);
    let names = names::assign_names(&declarations).map_err(|index| {
        let declaration = &declarations[index];
        let message = format!(
            "cannot emit WGSL: another module uses the name `{}` for a predeclared object, \
             an entry point, a resource or an override",
            truncate_text(declaration.name)
        );
        let help = "rename this declaration; it is not renamed automatically, since the host uses its name";
        Box::new(Diagnostic::error(declaration.name_span, message).with_help(help))
    })?;
    Ok(text::write_program(&collect::collect_directives(program), &declarations, &names))
}
