//! Recognises expressions that reach into a variable, such as `self.queue.lock().unwrap()`.

use proc_macro2::Delimiter;

use super::token::{Kind, Token, arguments, text_at, text_before};

/// Methods that open shared state, when they take no arguments.
const LOCKS: [&str; 9] = [
    "lock",
    "try_lock",
    "blocking_lock",
    "lock_owned",
    "write",
    "try_write",
    "blocking_write",
    "write_owned",
    "borrow_mut",
];

/// Methods that pass a reference on. So does any whose name ends in `_mut`.
const ACCESSORS: [&str; 10] = [
    "unwrap",
    "expect",
    "unwrap_or_else",
    "map_err",
    "ok_or",
    "ok_or_else",
    "entry",
    "or_default",
    "or_insert",
    "or_insert_with",
];

/// Methods that pass a reference on after an accessor, and are common names anywhere else.
const ADAPTERS: [&str; 6] = ["context", "with_context", "enumerate", "filter", "flatten", "rev"];

/// How far back a receiver is read, so that a long chain of calls takes linear time.
const LONGEST_RECEIVER: usize = 64;

/// How a value is related to the variable that it came from.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Changing it changes the variable.
    Direct,
    /// A copy, a shared borrow or a method's result. Only a lock inside it leads back.
    Detached,
    /// Changing it changes the variable and all its copies.
    Locked,
}

pub struct Place<'t> {
    pub root: &'t str,
    /// `None` if it reaches as far as its root does.
    pub reach: Option<Reach>,
    /// False for `root.field`, which a `let` would copy or move out.
    pub is_reference: bool,
}

/// `tokens` as a place, if they are nothing more.
pub fn parse(tokens: &[Token]) -> Option<Place<'_>> {
    let start = tokens.iter().position(|token| !matches!(&*token.text, "&" | "mut" | "*"))?;
    let (mut place, mut index) = root_at(tokens, start)?;
    while let Some(token) = tokens.get(index) {
        let member = text_at(tokens, index + 1);
        index += if token.text == "?" {
            1
        } else if token.group(Delimiter::Bracket).is_some() {
            place.is_reference = false;
            1
        } else if token.text != "." {
            return None;
        } else if let Some(arguments) = arguments(tokens, index + 1) {
            place.call(member, arguments, text_at(tokens, index + 4) == "await");
            3
        } else {
            place.is_reference &= member == "await";
            2
        };
    }
    match (text_at(tokens, 0), text_at(tokens, 1)) {
        ("&", "mut") => place.is_reference = true,
        ("&", _) => place.reach = Some(Reach::Detached),
        ("*", _) => place.is_reference = false,
        _ => {}
    }
    Some(place)
}

/// `name`, `(place)` or `Arc::clone(place)`, and the index after it.
fn root_at(tokens: &[Token], start: usize) -> Option<(Place<'_>, usize)> {
    if let Some(inner) = tokens[start].group(Delimiter::Parenthesis) {
        return Some((parse(inner)?, start + 1));
    }
    let mut last = start;
    while text_at(tokens, last + 1) == "::" {
        last += 2;
    }
    if last > start && text_at(tokens, last) == "clone" {
        let original = parse(arguments(tokens, last)?)?;
        return Some((Place { reach: Some(Reach::Detached), ..original }, last + 2));
    }
    let is_reference = start + 1 == tokens.len();
    let place = Place { root: &tokens[start].text, reach: None, is_reference };
    tokens[start].is_word().then_some((place, start + 1))
}

impl Place<'_> {
    fn call(&mut self, method: &str, arguments: &[Token], is_awaited: bool) {
        let passes_on =
            ACCESSORS.contains(&method) || (self.is_reference && ADAPTERS.contains(&method));
        if arguments.is_empty() && LOCKS.contains(&method) {
            self.reach = Some(Reach::Locked);
        } else if !method.ends_with("_mut") && (is_awaited || !passes_on) {
            self.reach = Some(Reach::Detached);
        }
        self.is_reference = true;
    }
}

/// The receiver of the method call whose dot is at `dot`.
pub fn receiver(tokens: &[Token], dot: usize) -> &[Token] {
    let mut start = dot;
    while let Some(token) = start.checked_sub(1).map(|index| &tokens[index]) {
        if dot - start >= LONGEST_RECEIVER {
            return &[];
        }
        let is_name = matches!(token.kind, Kind::Word | Kind::Literal);
        let is_keyword = matches!(&*token.text, "in" | "return" | "match" | "if" | "while" | "mut");
        let is_suffix = matches!(&*token.text, "" | "." | "?" | "::") && !token.is_block();
        if is_keyword || !(is_name || is_suffix) {
            break;
        }
        start -= 1;
        if is_name && !matches!(text_before(tokens, start, 1), "." | "::") {
            break;
        }
    }
    &tokens[start..dot]
}
