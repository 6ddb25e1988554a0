//! The interface that hosts rely on. Each line of `NAME.expect` is a regular expression that must
//! match somewhere in Khronos's listing of the default output for `NAME.wgsl`.

#[test]
fn seeds_match_their_patterns() {
    insta::glob!("*.wgsl", |path| {
        let source = std::fs::read_to_string(path).unwrap();
        let words = wgslc::compile(&source, &wgslc::Options::default()).unwrap().words;
        testkit::spirv::assert_valid(&words);
        let listing = testkit::spirv::disassemble(&words).unwrap();
        let patterns = std::fs::read_to_string(path.with_extension("expect")).unwrap();
        assert!(!patterns.is_empty());
        let is_missing =
            |pattern: &&str| !regex_lite::Regex::new(pattern).unwrap().is_match(&listing);
        let missing: Vec<_> = patterns.lines().filter(is_missing).collect();
        assert!(missing.is_empty(), "{}: no match for {missing:#?} in\n{listing}", path.display());
    });
}
