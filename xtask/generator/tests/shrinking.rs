//! The shrinker's time limit.

use std::time::Duration;

use generator::{Dialect, TestCase, shrink_case};

#[test]
fn shrinking_stops_at_the_time_limit_and_keeps_accepted_edits() {
    let time_limit = Duration::from_secs(1);
    let mut candidates = Vec::new();
    let result = shrink_case(TestCase::new(0, Dialect::Webgpu, false), time_limit, |candidate| {
        candidates.push(candidate.to_string());
        std::thread::sleep(time_limit);
        true
    });
    assert_eq!(candidates, [result.to_string()]);
}
