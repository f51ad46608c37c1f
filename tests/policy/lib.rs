//! The policy lint. Each rule has a mistake (`rules/NAME.rs`), the one error that it gets
//! (`NAME.stderr`), and the corrected form, which compiles (`NAME.fixed.rs`).
//!
//! After changing a message, run the tests with `TRYBUILD=overwrite` and read the difference.
//! This file holds what the cases share.

use std::io;

#[derive(Clone)]
pub struct Order {
    pub id: String,
    pub cents: u64,
}

pub struct Transaction;

pub struct Http;

impl Http {
    pub async fn post(&self, _url: &str) -> io::Result<()> {
        Ok(())
    }
}

pub async fn ping() -> io::Result<()> {
    Ok(())
}

pub async fn send<T>(_request: T) -> io::Result<()> {
    Ok(())
}

#[cfg(test)]
extern crate self as policy_lint;

#[cfg(test)]
#[expect(dead_code, reason = "the corrected forms only have to compile")]
mod fixed {
    include!(concat!(env!("OUT_DIR"), "/fixed.rs"));
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::PathBuf;

    fn mistakes() -> Vec<PathBuf> {
        let files = fs::read_dir("rules").unwrap().map(|entry| entry.unwrap().path());
        let is_mistake = |name: &str| name.ends_with(".rs") && !name.ends_with(".fixed.rs");
        let mistakes: Vec<_> = files.filter(|path| is_mistake(path.to_str().unwrap())).collect();
        assert!(!mistakes.is_empty());
        mistakes
    }

    #[test]
    fn each_mistake_gets_its_error() {
        let cases = trybuild::TestCases::new();
        mistakes().into_iter().for_each(|path| cases.compile_fail(path));
    }

    #[test]
    fn each_mistake_has_a_repair_and_one_message_with_no_internal_name() {
        for path in mistakes() {
            assert!(path.with_extension("fixed.rs").exists(), "{path:?} has no corrected form");
            let output = fs::read_to_string(path.with_extension("stderr")).unwrap();
            let is_message = |line: &&str| line.starts_with("error") || line.starts_with("warning");
            assert_eq!(output.lines().filter(is_message).count(), 1, "{path:?}");
            for internal in ["__", "retry_call", "retry_argument", "$RUST"] {
                assert!(!output.contains(internal), "{path:?} shows `{internal}`");
            }
        }
    }
}
