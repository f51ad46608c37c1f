//! `Policy` from configuration.

use std::sync::RwLock;
use std::time::Duration;

use retry_runtime::{Jitter, Policy, current_attempt, retry};

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// Files like these are stored by users, and every later release must read them.
#[test]
fn every_option_loads_from_toml_json_and_yaml() {
    const EXPECTED: Policy = Policy::new()
        .max(4)
        .base(ms(250))
        .factor(1.5)
        .cap(ms(90_000))
        .jitter(Jitter::Decorrelated)
        .timeout(ms(600_000))
        .attempt_timeout(ms(1500))
        .min_attempt(ms(20))
        .max_retry_after(ms(3_600_000))
        .hedge(ms(50))
        .reset_after(ms(1000))
        .retry_for(ms(300_000));
    assert_eq!(toml::from_str::<Policy>(include_str!("policy.toml")).unwrap(), EXPECTED);
    assert_eq!(serde_json::from_str::<Policy>(include_str!("policy.json")).unwrap(), EXPECTED);
    assert_eq!(serde_norway::from_str::<Policy>(include_str!("policy.yaml")).unwrap(), EXPECTED);
}

fn yaml(text: &str) -> Result<Policy, String> {
    serde_norway::from_str(text).map_err(|error| error.to_string())
}

#[test]
fn missing_and_null_keys_keep_their_defaults() {
    assert_eq!(toml::from_str::<Policy>("").unwrap(), Policy::default());
    assert_eq!(serde_json::from_str::<Policy>(r#"{"timeout": null}"#).unwrap(), Policy::new());
    assert_eq!(yaml("cap: 50ms\nbase:"), Ok(Policy::new().cap(ms(50))));
}

#[test]
fn spelling_does_not_matter() {
    let jitters = [("FULL", Jitter::Full), ("Equal", Jitter::Equal), ("' none '", Jitter::None)];
    for (text, jitter) in jitters {
        assert_eq!(yaml(&format!("jitter: {text}")), Ok(Policy::new().jitter(jitter)));
    }
    for key in [
        "attempt_timeout",
        "attempt-timeout",
        "ATTEMPT_TIMEOUT",
        "attemptTimeout",
        "' Attempt timeout'",
    ] {
        assert_eq!(yaml(&format!("{key}: 2 Seconds")), Ok(Policy::new().attempt_timeout(ms(2000))));
    }
    assert_eq!(yaml("max: '4'\nfactor: ' 3'"), yaml("max: 4.0\nfactor: 3"));
    assert_eq!(yaml("max: Unlimited"), Ok(Policy::new().unlimited()));
}

#[test]
fn mistakes_name_the_key_and_the_repair() {
    let cases = [
        (
            "tiemout: 1s",
            "unknown key `tiemout`: the keys are max, factor, jitter, base, cap, timeout,",
        ),
        ("maxAttempts: 5", "unknown key `maxAttempts`: write `max`, which counts the retries"),
        ("timeout: 1s\nTIMEOUT: 2s", "`timeout` is set twice"),
        (
            "timeout: 500",
            r#"`timeout` has no unit, and a guess could be wrong a thousandfold: write "500ms""#,
        ),
        ("timeout: 0s", "`timeout` is zero"),
        ("base: -1s", "it is negative"),
        ("base: 1M", "minutes or months"),
        ("base: soon", r#"`base = "soon"` is not a duration"#),
        ("base: 1,5s", r#"`base = "1,5s"` is not a duration"#),
        ("base: 0.5ns", "finer than a nanosecond"),
        ("max_delay: 1s", "write `cap`"),
        ("multiplier: 2", "write `factor`"),
        ("max_elapsed_time: 1m", "write `retry_for`"),
        ("per_try_timeout: 1s", "write `attempt_timeout`"),
        (
            "cap: 18446744073709551615s 1000ms",
            r#"`cap = "18446744073709551615s 1000ms"` is not a duration"#,
        ),
        ("cap: [1s]", "a number or a string for `cap`"),
        ("max: -1", "`max = -1` is negative"),
        ("max: 2.5", "`max = 2.5` is not a whole number"),
        ("factor: 0.5", "`factor = 0.5` would shorten"),
        ("factor: .nan", "`factor = NaN` is not a number"),
        ("factor: .inf", "`factor = inf` is not a number"),
        ("jitter: true", r#"`jitter = "true"` is unknown"#),
        ("base: 2s\ncap: 1s", "`base` (2s) is above `cap` (1s)"),
        ("timeout: 1s\nattempt_timeout: 2s", "`attempt_timeout` (2s) is above `timeout` (1s)"),
        ("timeout: 1s\nmin_attempt: 2s", "`min_attempt` (2s) is above `timeout` (1s)"),
        (
            "attempt_timeout: 1s\nmin_attempt: 2s",
            "`min_attempt` (2s) is above `attempt_timeout` (1s)",
        ),
        ("max: unlimited\nhedge: 1s", "remove `hedge`"),
        ("- 1", "a map of retry options"),
    ];
    for (text, expected) in cases {
        let error = yaml(text).unwrap_err();
        assert!(error.contains(expected), "{text:?} gave {error:?}");
    }
    assert!(yaml("base: 1s\ncap: 1s\nfactor: 1").is_ok());
}

#[test]
fn a_duration_has_up_to_64_characters_and_11_digits_in_a_row() {
    let longest = "1s ".repeat(20) + "10ms";
    assert_eq!(yaml(&format!("cap: {longest}")), Ok(Policy::new().cap(ms(20_010))));
    assert_eq!(yaml("cap: 10000000000ns"), Ok(Policy::new().cap(ms(10_000))));
    for text in [format!("1{longest}"), longest.repeat(9), "100000000000ns".into()] {
        assert!(yaml(&format!("cap: {text}")).unwrap_err().contains("it is too long"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_running_call_keeps_its_policy_and_the_next_one_gets_the_new() {
    static POLICY: RwLock<Policy> = RwLock::new(Policy::new().max(1));
    #[retry(policy = POLICY.read().unwrap(), when = |_| true, all_errors, idempotent)]
    async fn attempts() -> Result<(), retry_runtime::Failure<Option<u32>>> {
        *POLICY.write().unwrap() = toml::from_str("max = 5").unwrap();
        Err(current_attempt())
    }
    assert_eq!(tokio::spawn(attempts()).await.unwrap().unwrap_err().attempts(), 2);
    assert_eq!(attempts().await.unwrap_err().attempts(), 6);
}
