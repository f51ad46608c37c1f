//! Makes an error's text safe to repeat in a log or in another error.

use std::fmt::{self, Display, Write};

const LONGEST_QUOTE: usize = 512;

/// The start of `error`'s text on one line, with no credentials or query in any URL.
pub(crate) fn quote(error: &dyn Display) -> String {
    let mut start = Start(String::new());
    // `#` makes anyhow and eyre add the causes. The only failure is `Start` refusing more.
    let whole = write!(start, "{error:#}").is_ok();
    let text = without_spaced_passwords(&start.0, whole);
    let mut quoted = String::with_capacity(text.len());
    let mut words = text.split_inclusive(' ').peekable();
    while let Some(word) = words.next() {
        match word.split_once("://") {
            // What is left of a URL that was cut may be a password that has lost its `@`.
            Some(_) if !whole && words.peek().is_none() => {}
            Some((scheme, rest)) => {
                push_escaped(&mut quoted, scheme);
                push_without_secrets(&mut quoted, rest);
            }
            None => push_escaped(&mut quoted, word),
        }
    }
    if !whole {
        quoted.push('…');
    }
    quoted
}

/// A password with a space in it runs on past its word, up to a later `@`.
fn without_spaced_passwords(text: &str, whole: bool) -> String {
    let mut parts = text.split("://");
    let mut kept = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (url, later_words) = part.split_once(' ').unwrap_or((part, ""));
        let from_host = without_credentials(url);
        // `host:80` and `me:pw@host` are whole URLs as well, and the later `@` may be an address's.
        let runs_on_to =
            |host| from_host.is_empty() || (!from_host.contains('/') && has_port_or_path(host));
        kept.push_str("://");
        match later_words.rsplit_once('@') {
            Some((_, host)) if authority(url).contains(':') && runs_on_to(host) => {
                kept.extend(["…", host])
            }
            // Its `@` may have been cut off.
            None if !whole && from_host.is_empty() => {}
            _ => kept.push_str(part),
        }
    }
    kept
}

fn has_port_or_path(from_host: &str) -> bool {
    let word = from_host.split(' ').next().unwrap_or_default();
    word.trim_end_matches(':').contains([':', '/'])
}

/// `urls` is the rest of a word after its first `://`. A list may hold more of them.
fn push_without_secrets(quoted: &mut String, urls: &str) {
    let trimmed = urls.trim_end_matches([' ', ')', ']', '>', '"', '\'', '`', ',', ':', ';']);
    for url in trimmed.split("://") {
        let url = without_credentials(url);
        let before_query = url.split(['?', '#']).next().unwrap_or_default();
        quoted.push_str("://");
        push_escaped(quoted, before_query);
        if before_query.len() < url.len() {
            break;
        }
    }
    quoted.push_str(&urls[trimmed.len()..]);
}

fn authority(url: &str) -> &str {
    url.split(['/', '?', '#']).next().unwrap_or_default()
}

fn without_credentials(url: &str) -> &str {
    let authority = authority(url);
    let host_start = authority.rfind('@').map_or(0, |at| at + 1);
    let after_ipv6 = authority[host_start..].rsplit(']').next().unwrap_or_default();
    let port =
        after_ipv6.split_once(':').and_then(|(_, rest)| rest.split([',', ';', '"', '\'']).next());
    if port.is_none_or(|port| port.parse::<u16>().is_ok()) {
        &url[host_start..]
    } else {
        // That was no port, but the start of a password with an unescaped `/`, `?` or `#`.
        url.rsplit_once('@').map_or("", |(_, from_host)| from_host)
    }
}

fn push_escaped(quoted: &mut String, text: &str) {
    for character in text.chars() {
        if character.is_control() || matches!(character, '\u{2028}' | '\u{2029}') {
            quoted.extend(character.escape_default());
        } else {
            quoted.push(character);
        }
    }
}

/// Stops the formatting once it holds enough, so a huge error costs no more than a small one.
struct Start(String);

impl Write for Start {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.floor_char_boundary(LONGEST_QUOTE - self.0.len());
        self.0.push_str(&text[..fits]);
        if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}
