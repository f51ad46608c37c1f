//! Loads a [`Policy`] from configuration.

use std::fmt;
use std::time::Duration;

use heck::ToSnakeCase;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};

use super::{Jitter, Policy};

/// The same source that checks the attribute, so that the two cannot disagree.
mod values {
    retry_macros::value_rules!();
}

type Setter = fn(Policy, Duration) -> Policy;

const DURATIONS: [(&str, Setter); 9] = [
    ("base", Policy::base),
    ("cap", Policy::cap),
    ("timeout", Policy::timeout),
    ("attempt_timeout", Policy::attempt_timeout),
    ("min_attempt", Policy::min_attempt),
    ("max_retry_after", Policy::max_retry_after),
    ("hedge", Policy::hedge),
    ("reset_after", Policy::reset_after),
    ("retry_for", Policy::retry_for),
];

/// Reads a map with the attribute's option names and values, from any self-describing format. A
/// key that is missing or null keeps its default.
///
/// ```
/// use retry_runtime::Policy;
/// use std::time::Duration;
///
/// let policy: Policy = toml::from_str("max = 4\ntimeout = '1m 30s'").unwrap();
/// assert_eq!(policy, Policy::new().max(4).timeout(Duration::from_secs(90)));
///
/// let error = toml::from_str::<Policy>("base = '2s'\ncap = '1s'").unwrap_err();
/// assert!(error.to_string().contains("`base` (2s) is above `cap` (1s)"));
/// ```
impl<'de> Deserialize<'de> for Policy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Loader::default())
    }
}

#[derive(Default)]
struct Loader {
    policy: Policy,
    seen: Vec<String>,
    durations: Vec<(&'static str, Duration)>,
}

impl Loader {
    fn set(&mut self, written: &str, value: Option<&str>) -> Result<(), String> {
        let key = written.to_snake_case();
        let duration = DURATIONS.iter().find(|(name, _)| *name == key);
        if duration.is_none() && !["max", "factor", "jitter"].contains(&&*key) {
            let names = DURATIONS.map(|(name, _)| name).join(", ");
            let repair = values::translate_option(&key)
                .map_or_else(|| format!("the keys are max, factor, jitter, {names}"), String::from);
            return Err(format!("unknown key `{}`: {repair}", written.escape_debug()));
        }
        if self.seen.contains(&key) {
            return Err(format!("`{key}` is set twice: remove one"));
        }
        self.seen.push(key.clone());
        let Some(text) = value else { return Ok(()) };
        self.policy = match (duration, &*key) {
            (Some(&(name, set)), _) => {
                let duration = values::parse_duration(name, text)?;
                self.durations.push((name, duration));
                set(self.policy, duration)
            }
            (None, "max") => match values::parse_max(text)? {
                Some(retries) => self.policy.max(retries),
                None => self.policy.unlimited(),
            },
            (None, "factor") => self.policy.factor(values::parse_factor(text)?),
            (None, _) => self.policy.jitter(JITTERS[values::parse_jitter(text)?]),
        };
        Ok(())
    }
}

/// In the order of `values::JITTERS`.
const JITTERS: [Jitter; values::JITTERS.len()] =
    [Jitter::Full, Jitter::Equal, Jitter::Decorrelated, Jitter::None];

impl<'de> Visitor<'de> for Loader {
    type Value = Policy;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map of retry options, such as `max` and `timeout`")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Policy, A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            let value = map.next_value_seed(Scalar(&key))?;
            self.set(&key, value.as_deref()).map_err(Error::custom)?;
        }
        let max = (!self.policy.unlimited).then_some(self.policy.max);
        match values::find_contradiction(max, &self.durations) {
            Some((_, message)) => Err(Error::custom(message)),
            None => Ok(self.policy),
        }
    }
}

/// Reads the value of the named key as text, so that `4` and `"4"` are the same.
struct Scalar<'a>(&'a str);

impl<'de> serde::de::DeserializeSeed<'de> for Scalar<'_> {
    type Value = Option<String>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_as_text {
    ($($method:ident($type:ty)),*) => {$(
        fn $method<E: Error>(self, value: $type) -> Result<Self::Value, E> {
            Ok(Some(value.to_string()))
        }
    )*};
}

impl Visitor<'_> for Scalar<'_> {
    type Value = Option<String>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a number or a string for `{}`", self.0.escape_debug())
    }

    visit_as_text!(
        visit_str(&str),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_bool(bool)
    );

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(None)
    }
}
