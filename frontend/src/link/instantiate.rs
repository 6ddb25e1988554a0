//! Copies a declaration from its module's AST to the program's, without its inactive nodes.
//!
//! A condition can remove a local, so the locals are resolved again, with a shadowing stack.

use std::cell::Cell;
use std::sync::Arc;

use wgslc_ir::{Diagnostic, Id, IndexVec, List, Span};

use super::{LinkedModule, Linker, ModuleId, Origin};
use crate::syntax::{
    Ast, Attribute, AttributeKind, Block, Case, Decl, DeclId, DeclKind, Expr, ExprId, ExprKind,
    ForLoop, Function, GlobalReference, Ident, IfArm, Local, LocalId, LocalKind, Member, Parameter,
    Selector, Stmt, StmtKind, Symbol, ValueDecl, Var, describe_redeclaration,
};

/// The state that is reused between declarations.
#[derive(Default)]
pub(super) struct Scopes {
    /// The local that each symbol of the current module names.
    bindings: IndexVec<Symbol, Option<LocalId>>,
    /// The locals in scope, each with its symbol and the local that it shadows.
    shadowed: Vec<(Symbol, Option<LocalId>)>,
    /// The last declaration that has each of the program's symbols among its references.
    last_referrers: IndexVec<Symbol, Option<DeclId>>,
    pending_statements: Vec<Stmt>,
    unknown_name_count: Cell<usize>,
}

impl Scopes {
    /// Returns the number of unknown names so far, including this one.
    pub fn count_unknown_name(&self) -> usize {
        self.unknown_name_count.replace(self.unknown_name_count.get() + 1) + 1
    }
}

pub(super) fn rebase_ident(module: &LinkedModule, Ident { symbol, span }: Ident) -> Ident {
    Ident { symbol: module.rebase_symbol(symbol), span: module.rebase(span) }
}

impl Linker<'_> {
    /// The checker compares members by symbol, so all modules need the same one for a name.
    fn intern_member_name(&mut self, module: ModuleId, symbol: Symbol) -> Symbol {
        let module = &mut self.modules[module];
        let own_symbol = module.rebase_symbol(symbol);
        let shared_symbol = &mut module.member_names[symbol];
        if *shared_symbol == Symbol::NONE {
            let text = module.parsed.get_symbol_text(symbol);
            *shared_symbol = *self.member_names.entry_ref(text).or_insert(own_symbol);
        }
        *shared_symbol
    }

    pub(super) fn instantiate_next_declaration(&mut self) {
        let id = self.ast.decls.next_id();
        let Origin { module, decl } = self.declarations[id].origin;
        let parsed = Arc::clone(&self.modules[module].parsed);
        self.scopes.bindings.get_or_grow(Symbol::from_index(parsed.ast.globals.len()));
        let decl = &parsed.ast[decl];
        self.declarations[id].is_hidden_override =
            matches!(decl.kind, DeclKind::Override { .. }) && !self.is_visible_to_host(id);
        let first_local = self.ast.locals.next_id();
        let decl = Instantiation { linker: self, module, source: &parsed.ast, id, first_local }
            .copy_decl(decl);
        self.ast.decls.push(decl);
    }
}

struct Instantiation<'a, 'l> {
    linker: &'a mut Linker<'l>,
    module: ModuleId,
    source: &'a Ast<'static>,
    /// The new declaration.
    id: DeclId,
    /// A local with this id or a higher one is in the innermost scope.
    first_local: LocalId,
}

impl<'a> Instantiation<'a, '_> {
    fn get_module(&self) -> &LinkedModule {
        &self.linker.modules[self.module]
    }

    fn rebase(&self, span: Span) -> Span {
        self.get_module().rebase(span)
    }

    fn is_active(&self, span: Span) -> bool {
        self.get_module().inactive.is_active(span)
    }

    fn copy_ident(&self, ident: Ident) -> Ident {
        rebase_ident(self.get_module(), ident)
    }

    fn report(&mut self, span: Span, message: &str) {
        let span = self.rebase(span);
        self.linker.report(|_| Diagnostic::error(span, message));
    }

    fn copy_decl(&mut self, decl: &Decl) -> Decl {
        let first_reference = self.linker.ast.references.item_count();
        let attributes = self.copy_attributes(decl.attributes);
        let kind = match decl.kind {
            DeclKind::Var(var) => DeclKind::Var(self.copy_var(var)),
            DeclKind::Const(value) => DeclKind::Const(self.copy_value(value)),
            DeclKind::Override { ty, initializer } => DeclKind::Override {
                ty: self.copy_optional(ty),
                initializer: self.copy_optional(initializer),
            },
            DeclKind::Alias(ty) => DeclKind::Alias(self.copy_expr(ty)),
            DeclKind::Struct(members) => DeclKind::Struct(self.copy_members(decl.name, members)),
            DeclKind::Function(function) => {
                DeclKind::Function(self.with_scope(decl.span, |this| this.copy_function(function)))
            }
            DeclKind::ConstAssert(condition) => DeclKind::ConstAssert(self.copy_expr(condition)),
            DeclKind::Invalid => DeclKind::Invalid,
        };
        let name = Ident {
            symbol: self.linker.declarations[self.id].symbol,
            span: self.rebase(decl.name.span),
        };
        let references = self.linker.ast.references.list_since(first_reference);
        Decl { name, kind, attributes, references, span: self.rebase(decl.span) }
    }

    fn copy_members(&mut self, structure: Ident, members: List<Member>) -> List<Member> {
        let first = self.linker.ast.members.item_count();
        for member in &self.source[members] {
            if self.is_active(member.name.span) {
                let (attributes, ty) =
                    (self.copy_attributes(member.attributes), self.copy_expr(member.ty));
                let symbol = self.linker.intern_member_name(self.module, member.name.symbol);
                let name = Ident { symbol, span: self.rebase(member.name.span) };
                self.linker.ast.members.push(Member { name, ty, attributes });
            }
        }
        let members = self.linker.ast.members.list_since(first);
        if members.is_empty() {
            self.report(structure.span, "conditions remove every member of this structure");
        }
        members
    }

    fn copy_function(&mut self, function: Function) -> Function {
        let (source, first) = (self.source, self.linker.ast.parameters.item_count());
        let mut names = Vec::new();
        for parameter in &source[function.parameters] {
            let name = source[parameter.local].name;
            if self.is_active(name.span) {
                let (attributes, ty) =
                    (self.copy_attributes(parameter.attributes), self.copy_expr(parameter.ty));
                let local = self.add_local(name, LocalKind::Parameter);
                self.linker.ast.parameters.push(Parameter { local, ty, attributes });
                names.push((local, parameter.local));
            }
        }
        let parameters = self.linker.ast.parameters.list_since(first);
        let return_attributes = self.copy_attributes(function.return_attributes);
        let return_type = self.copy_optional(function.return_type);
        // The parameters are not in scope in the signature.
        names.into_iter().for_each(|(local, original)| self.bind_local(local, original));
        let body = function.body.map(|body| self.copy_statements(body));
        Function { parameters, return_type, return_attributes, body, ..function }
    }

    fn copy_attributes(&mut self, attributes: List<Attribute>) -> List<Attribute> {
        use AttributeKind as A;
        let first = self.linker.ast.attributes.item_count();
        for &Attribute { mut kind, span } in &self.source[attributes] {
            match &mut kind {
                A::Id(_) if self.linker.declarations[self.id].is_hidden_override => continue,
                A::Align(expr)
                | A::Size(expr)
                | A::BlendSrc(expr)
                | A::Location(expr)
                | A::Binding(expr)
                | A::Group(expr)
                | A::Id(expr)
                | A::Mesh(expr)
                | A::Payload(expr)
                | A::IncomingPayload(expr)
                | A::SubgroupSize(expr) => *expr = self.copy_expr(*expr),
                A::WorkgroupSize(sizes) => *sizes = self.copy_expr_list(*sizes),
                A::Builtin { value: first, depth_mode: second }
                | A::Interpolate { kind: first, sampling: second } => {
                    (*first, *second) =
                        (self.copy_ident(*first), second.map(|name| self.copy_ident(name)));
                }
                A::EarlyDepthTest(name) => *name = self.copy_ident(*name),
                A::Invariant
                | A::PerPrimitive
                | A::Coherent
                | A::Volatile
                | A::Compute
                | A::Fragment
                | A::Vertex
                | A::Task
                | A::RayGeneration
                | A::AnyHit
                | A::ClosestHit
                | A::Miss
                | A::MustUse => {}
            }
            let span = self.rebase(span);
            self.linker.ast.attributes.push(Attribute { kind, span });
        }
        self.linker.ast.attributes.list_since(first)
    }

    fn copy_var(&mut self, Var { template, ty, initializer }: Var) -> Var {
        Var {
            template: self.copy_expr_list(template),
            ty: self.copy_optional(ty),
            initializer: self.copy_optional(initializer),
        }
    }

    fn copy_value(&mut self, ValueDecl { ty, initializer }: ValueDecl) -> ValueDecl {
        ValueDecl { ty: self.copy_optional(ty), initializer: self.copy_expr(initializer) }
    }

    /// Runs `copy` in a new scope, which ends where `span` does.
    fn with_scope<T>(&mut self, span: Span, copy: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.first_local, self.linker.ast.locals.next_id());
        let outer_len = self.linker.scopes.shadowed.len();
        let result = copy(self);
        let end = self.rebase(span).end;
        let Scopes { bindings, shadowed, .. } = &mut self.linker.scopes;
        for (symbol, previous) in shadowed.drain(outer_len..).rev() {
            let local =
                std::mem::replace(&mut bindings[symbol], previous).expect("the symbol is bound");
            self.linker.ast.locals[local].scope.end = end;
        }
        self.first_local = outer;
        result
    }

    fn add_local(&mut self, name: Ident, kind: LocalKind) -> LocalId {
        let name = self.copy_ident(name);
        self.linker.ast.locals.push(Local { name, kind, scope: Span::NONE })
    }

    /// `original` is the local in the module of which `local` is the copy.
    fn bind_local(&mut self, local: LocalId, original: LocalId) {
        let Local { name, scope, .. } = self.source[original];
        self.linker.ast.locals[local].scope = self.rebase(scope);
        let previous = self.linker.scopes.bindings[name.symbol].replace(local);
        self.linker.scopes.shadowed.push((name.symbol, previous));
        if let Some(previous) = previous.filter(|&previous| previous >= self.first_local) {
            let module = self.module;
            self.linker.report(|linker| {
                let [span, previous] = [local, previous].map(|id| linker.ast[id].name.span);
                describe_redeclaration(
                    linker.modules[module].parsed.get_text(name.span),
                    span,
                    previous,
                )
            });
        }
    }

    fn copy_block(&mut self, block: Block) -> Block {
        let Some(last) = self.source[block].last() else { return List::EMPTY };
        self.with_scope(last.span, |this| this.copy_statements(block))
    }

    fn copy_statements(&mut self, block: Block) -> Block {
        let first = self.linker.scopes.pending_statements.len();
        let mut break_if = None;
        for statement in &self.source[block] {
            if self.is_active(statement.span) {
                if let Some(span) = break_if.take() {
                    self.report(span, crate::syntax::MISPLACED_BREAK_IF);
                }
                break_if = matches!(statement.kind, StmtKind::BreakIf(_)).then_some(statement.span);
                let statement = self.copy_statement(statement);
                self.linker.scopes.pending_statements.push(statement);
            }
        }
        self.linker
            .ast
            .statements
            .add_list_from_stack(&mut self.linker.scopes.pending_statements, first)
    }

    fn copy_statement(&mut self, &Stmt { mut kind, span }: &Stmt) -> Stmt {
        match &mut kind {
            StmtKind::Block(block) => *block = self.copy_block(*block),
            StmtKind::Declare(local) => *local = self.copy_local(*local),
            StmtKind::Assign { target, value, .. } => {
                (*target, *value) = (self.copy_expr(*target), self.copy_expr(*value))
            }
            StmtKind::Phony(expr)
            | StmtKind::Increment(expr)
            | StmtKind::Decrement(expr)
            | StmtKind::Call(expr)
            | StmtKind::BreakIf(expr)
            | StmtKind::Return(Some(expr))
            | StmtKind::ConstAssert(expr) => *expr = self.copy_expr(*expr),
            StmtKind::If { arms, else_block } => {
                (*arms, *else_block) = (self.copy_arms(*arms), self.copy_block(*else_block))
            }
            StmtKind::Switch { selector, cases } => {
                (*selector, *cases) = (self.copy_expr(*selector), self.copy_cases(*cases, span))
            }
            StmtKind::Loop { body, continuing } => {
                (*body, *continuing) = self.with_scope(span, |this| {
                    (this.copy_statements(*body), this.copy_continuing(*continuing))
                });
            }
            StmtKind::For(id) => {
                let copy = self.with_scope(span, |this| this.copy_for_loop(&this.source[*id]));
                *id = self.linker.ast.for_loops.push(copy);
            }
            StmtKind::While { condition, body } => {
                (*condition, *body) = (self.copy_expr(*condition), self.copy_block(*body))
            }
            StmtKind::Break | StmtKind::Continue | StmtKind::Return(None) | StmtKind::Discard => {}
        }
        Stmt { kind, span: self.rebase(span) }
    }

    fn copy_local(&mut self, original: LocalId) -> LocalId {
        let Local { name, kind, .. } = self.source[original];
        let kind = match kind {
            LocalKind::Let(value) => LocalKind::Let(self.copy_value(value)),
            LocalKind::Const(value) => LocalKind::Const(self.copy_value(value)),
            LocalKind::Var(var) => LocalKind::Var(self.copy_var(var)),
            LocalKind::Parameter | LocalKind::Invalid => kind,
        };
        let local = self.add_local(name, kind);
        self.bind_local(local, original);
        local
    }

    #[inline(never)]
    fn copy_arms(&mut self, arms: List<IfArm>) -> List<IfArm> {
        let source = self.source;
        let copy = |arm: &IfArm| IfArm {
            condition: self.copy_expr(arm.condition),
            body: self.copy_block(arm.body),
        };
        let arms: Vec<IfArm> = source[arms].iter().map(copy).collect();
        self.linker.ast.if_arms.add_list(arms)
    }

    #[inline(never)]
    fn copy_cases(&mut self, cases: List<Case>, switch: Span) -> List<Case> {
        let (source, mut copies) = (self.source, Vec::new());
        for case in &source[cases] {
            let selectors = &source[case.selectors];
            let first_span = match selectors[0] {
                Selector::Default(span) => span,
                Selector::Value(expr) => source[expr].span,
            };
            if self.is_active(first_span) {
                let first = self.linker.ast.selectors.item_count();
                for &selector in selectors {
                    let selector = match selector {
                        Selector::Default(span) => Selector::Default(self.rebase(span)),
                        Selector::Value(expr) => Selector::Value(self.copy_expr(expr)),
                    };
                    self.linker.ast.selectors.push(selector);
                }
                let selectors = self.linker.ast.selectors.list_since(first);
                copies.push(Case { selectors, body: self.copy_block(case.body) });
            }
        }
        if copies.is_empty() {
            self.report(switch, "conditions remove every clause of this `switch`");
        }
        self.linker.ast.cases.add_list(copies)
    }

    /// In a WESL module, `alternatives` has a block statement for each `continuing`.
    fn copy_continuing(&mut self, alternatives: Block) -> Block {
        let mut copy = None;
        for alternative in &self.source[alternatives] {
            if let StmtKind::Block(block) = alternative.kind
                && self.is_active(alternative.span)
                && copy.replace(self.copy_block(block)).is_some()
            {
                self.report(alternative.span, "a loop can have only one `continuing` block");
            }
        }
        copy.unwrap_or(List::EMPTY)
    }

    #[inline(never)]
    fn copy_for_loop(&mut self, original: &ForLoop) -> ForLoop {
        let copy_clause = |this: &mut Self, clause: Option<Stmt>| {
            clause
                .filter(|clause| this.is_active(clause.span))
                .map(|clause| this.copy_statement(&clause))
        };
        ForLoop {
            initializer: copy_clause(self, original.initializer),
            condition: self.copy_optional(original.condition),
            update: copy_clause(self, original.update),
            body: self.copy_block(original.body),
        }
    }

    fn copy_optional(&mut self, expr: Option<ExprId>) -> Option<ExprId> {
        expr.map(|expr| self.copy_expr(expr))
    }

    fn copy_expr_list(&mut self, list: List<ExprId>) -> List<ExprId> {
        let source = self.source;
        let copies: Vec<ExprId> = source[list].iter().map(|&expr| self.copy_expr(expr)).collect();
        self.linker.ast.expr_lists.add_list(copies)
    }

    /// The parser numbers a tree's nodes consecutively in postorder, so this needs no recursion.
    fn copy_expr(&mut self, root: ExprId) -> ExprId {
        let source = self.source;
        let get_first_child = |&expr: &ExprId| match source[expr].kind {
            ExprKind::Templated { name: first, .. } | ExprKind::Call { callee: first, .. } => {
                Some(first)
            }
            kind => kind.first_operand(),
        };
        let first =
            std::iter::successors(Some(root), get_first_child).last().unwrap_or(root).index();
        let first_copy = self.linker.ast.exprs.len();
        let relocate = |expr: ExprId| ExprId::from_index(expr.index() - first + first_copy);
        for &Expr { mut kind, span } in &source.exprs.as_slice()[first..=root.index()] {
            match &mut kind {
                ExprKind::Literal(..) | ExprKind::FormatString => {}
                ExprKind::Local(local) => kind = self.resolve_use(source[*local].name.symbol, span),
                ExprKind::Name(symbol) => kind = self.resolve_use(*symbol, span),
                ExprKind::Templated { name: head, arguments }
                | ExprKind::Call { callee: head, arguments } => {
                    *head = relocate(*head);
                    *arguments = self
                        .linker
                        .ast
                        .expr_lists
                        .add_list(source[*arguments].iter().copied().map(relocate));
                }
                ExprKind::Unary { operand, .. }
                | ExprKind::AddressOf(operand)
                | ExprKind::Deref(operand) => *operand = relocate(*operand),
                ExprKind::Binary { left, right, .. }
                | ExprKind::Index { base: left, index: right } => {
                    (*left, *right) = (relocate(*left), relocate(*right));
                }
                ExprKind::Member { base, member } => {
                    (*base, *member) =
                        (relocate(*base), self.linker.intern_member_name(self.module, *member))
                }
            }
            let span = self.rebase(span);
            self.linker.ast.exprs.push(Expr { kind, span });
        }
        relocate(root)
    }

    /// Resolves the next expression, and records it if it is the declaration's first use of a name.
    #[inline]
    fn resolve_use(&mut self, symbol: Symbol, span: Span) -> ExprKind {
        if let Some(local) = self.linker.scopes.bindings[symbol] {
            return ExprKind::Local(local);
        }
        let symbol = self.linker.resolve_name(self.module, symbol, span);
        if self.linker.scopes.last_referrers.get_or_grow(symbol).replace(self.id) != Some(self.id) {
            let expr = self.linker.ast.exprs.next_id();
            self.linker.ast.references.push(GlobalReference { symbol, expr });
        }
        ExprKind::Name(symbol)
    }
}
