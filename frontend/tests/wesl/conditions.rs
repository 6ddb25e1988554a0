//! `@if`, `@elif` and `@else`.

use super::{assert_error, assert_valid};

/// For no flag, `A`, `B` and both, `{value}` in `source` is the corresponding one of `values`.
#[track_caller]
fn assert_values(source: &str, values: [u32; 4]) {
    for (flags, value) in [&[][..], &["A"], &["B"], &["A", "B"]].into_iter().zip(values) {
        let substitute = |value: u32| source.replace("{value}", &value.to_string());
        assert_valid(&[("app::main", &substitute(value))], flags);
        assert_error(&[("app::main", &substitute(value + 1))], flags, "assertion is false");
    }
}

#[test]
fn the_first_true_node_of_a_chain_is_kept() {
    let source =
        "@if(A) const x = 1; @elif(B) const x = 2; @else const x = 3; const_assert x == {value};";
    assert_values(source, [3, 1, 2, 1]);
}

#[test]
fn conditions_have_logical_operators() {
    let format = |condition| {
        format!("@if({condition}) const x = 1; @else const x = 0; const_assert x == {{value}};")
    };
    assert_values(&format("A && !B"), [0, 1, 0, 0]);
    assert_values(&format("!(A || B) || (A && B && true)"), [1, 0, 0, 1]);
    assert_values(&format("!!B || false,"), [0, 0, 1, 1]);
}

#[test]
fn a_conditional_local_shadows_only_while_it_is_active() {
    let source = "const x = 1;
        fn f() { @if(A) const x = 2; { @if(B) const x = x * 10; const_assert x == {value}; } }";
    assert_values(source, [1, 2, 10, 20]);
}

#[test]
fn conditional_blocks_are_flattened() {
    let source = "@if(A) { const x = 1; @if(B) { const y = 10; } @else { const y = 20; } }
        @else { const x = 2; const y = 30; }
        fn f() { @if(B) { const z = 100; } @else { const z = 0; } const_assert x + y + z == {value}; }";
    assert_values(source, [32, 21, 132, 111]);
    assert_error(&[("app::main", "fn f() { @if(true) {{ let x = 1; }} _ = x; }")], &[], "unknown");
}

#[test]
fn members_and_parameters_are_conditional() {
    let source = "const p = 5;
        struct S { @if(A) a: u32, @align(4) @else a: f32, @if(B) b: array<u32, 2>, @else c: u32 }
        fn f(@if(A) p: u32, @if(B) q: u32) { @if(!A) const_assert p == 5; @else let x: u32 = p; }
        fn g() {
            @if(A && B) f(S(1, array(2, 3)).a, 2);
            @elif(A) f(S(1, 2).a);
            @elif(B) f(S(0.5, array(2, 3)).b[0]);
            @else f();
        }";
    for flags in [&[][..], &["A"], &["B"], &["A", "B"]] {
        assert_valid(&[("app::main", source)], flags);
    }
}

#[test]
fn every_kind_of_statement_is_conditional() {
    let source = "fn f(x: i32) {
            @if(A) if x > 0 { _ = bad; } else if x < 0 { _ = bad; } else { _ = bad; }
            switch x { @if(A) case 1, 2: { _ = bad; } @else case 1 {} @if(A) default { _ = bad; } @else default {} }
            for (@if(A) var i = bad; x < 1; @if(A) bad++) { @if(A) bad(); @else break; }
            loop { @if(A) continuing { _ = bad; } @else continuing { @if(A) break if bad; @else break if true; } }
            @if(A) @diagnostic(off, derivative_uniformity) { _ = bad; }
            @if(A) (*bad) = 1; @else return;
        }";
    assert_valid(&[("app::main", source)], &[]);
    let errors = super::check_program(&[("app::main", source)], &["A"]).unwrap_err();
    let is_reported =
        |offset| errors.iter().any(|error| error.span.unwrap().start as usize == offset);
    let missing: Vec<_> =
        source.match_indices("bad").filter(|&(offset, _)| !is_reported(offset)).collect();
    // The `break if` is in the `continuing` that `A` removes.
    assert_eq!(missing, [(source.find("if bad").unwrap() + 3, "bad")]);
}

#[test]
fn directives_and_imports_are_conditional() {
    let modules = [
        ("app::main", "@if(A) import super::missing::x; @else import super::one::x;
            @if(A) enable unknown; @else enable f16;
            @if(A) diagnostic(error, derivative_uniformity); @else diagnostic(off, derivative_uniformity);
            @fragment fn f(@location(0) v: f32) { if v > f32(f16(x)) { _ = dpdx(v); } }"),
        ("app::one", "const x = 1;"),
    ];
    assert_valid(&modules, &[]);
    assert_error(&modules, &["A"], "no module `app::missing`");
}

#[test]
fn invalid_conditions_are_errors() {
    for (source, expected) in [
        ("@else const x = 1;", "previous node"),
        ("@if(A) const x = 1; const y = 1; @elif(B) const z = 1;", "previous node"),
        ("@if(A) const x = 1; @else const x = 2; @else const x = 3;", "previous node"),
        ("@if(A) { @else {} }", "previous node"),
        ("@if(A) @if(B) const x = 1;", "only one condition"),
        ("@if(A && B || C) const x = 1;", "need parentheses"),
        ("@if(1) const x = 1;", "expected a flag"),
        ("@if(a::b) const x = 1;", "expected `)`"),
        ("fn f() @if(A) {}", "cannot be put here"),
        ("fn f() -> @if(A) u32 { return 1; }", "cannot be put here"),
        ("const x = max(1, @if(A) 2);", "cannot be put here"),
        ("const x = abs(@if(A) y);", "cannot be put here"),
        ("fn f() { for (; @if(A) true;) { break; } }", "cannot be put here"),
        ("fn f() { if true {} else @if(A) {} }", "cannot be put here"),
        ("fn f() { @if(A) }", "cannot be put here"),
        ("fn f() { @if(A) { let x = } 1; }", "expected `;`"),
        ("@if(A) { const x = 1;", "expected `}`"),
        ("@if(true) const x = 1; @if(true) const x = 2;", "declared twice"),
        ("fn f(@if(true) x: u32) { @if(true) { let x = 1; } }", "declared twice"),
        ("struct S { @if(A) a: u32 }", "every member"),
        ("fn f() { switch 1 { @if(A) default {} } }", "every clause"),
        (
            "fn f() { loop { @if(true) continuing {} @if(true) continuing {} } }",
            "only one `continuing`",
        ),
        ("fn f() { loop { continuing { break if true; @if(true) f(); } } }", "last statement"),
        ("@if(A) const x = ;", "expected"),
    ] {
        assert_error(&[("app::main", source)], &[], expected);
    }
}

#[test]
fn a_hidden_name_shows_its_condition() {
    let library =
        ("app::other", "@if(SHADOWS) const x = 1; @if(FAST) const a = 1; @else const y = 1;");
    for (source, expected) in [
        ("const z = package::other::x;", "`x` is hidden, because `@if(SHADOWS)` is false"),
        ("const z = package::other::y;", "`y` is hidden, because `@if(FAST)` is true"),
        ("@if(A) import package::other; const z = other::a;", "`@if(A)` is false"),
        ("fn f() { @if(B) let v = 1; _ = v; }", "`v` is hidden, because `@if(B)` is false"),
    ] {
        assert_error(&[("app::main", source), library], &["FAST"], expected);
    }
}
