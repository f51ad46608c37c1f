//! The points at which a test scope can step in. Without `test-util` they are plain defaults.

use crate::Policy;
#[cfg(feature = "test-util")]
use crate::test_util::with_current;

/// Uniform in `0.0..1.0`.
pub(crate) fn random_draw() -> f64 {
    #[cfg(feature = "test-util")]
    if let Some(draw) = with_current(|scope| scope.seeded_draw()) {
        return draw;
    }
    rand::random()
}

pub(crate) fn skips_waits() -> bool {
    #[cfg(feature = "test-util")]
    if let Some(skips) = with_current(|scope| Some(scope.skip_waits)) {
        return skips;
    }
    false
}

#[inline]
pub(crate) fn limit_attempts(policy: Policy) -> Policy {
    #[cfg(feature = "test-util")]
    if let Some(attempts) = with_current(|scope| scope.max_attempts) {
        // `reset_after` would start the count afresh.
        let mut limited = policy.max(policy.max.min(attempts.saturating_sub(1)));
        limited.reset_after = crate::time::Span::NONE;
        return limited;
    }
    policy
}
