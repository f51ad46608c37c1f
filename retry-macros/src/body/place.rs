//! Recognises expressions that reach into a variable, such as `self.queue.lock().unwrap()`.

use proc_macro2::Delimiter;

use super::token::{Kind, Token, text_at, text_before};

/// Methods that open shared state.
const LOCKS: [&str; 8] = [
    "lock",
    "try_lock",
    "blocking_lock",
    "lock_owned",
    "write",
    "try_write",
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

pub struct Place<'t> {
    pub root: &'t str,
    pub through_lock: bool,
    /// False for `root.field`, which a `let` would copy or move out.
    pub is_reference: bool,
}

/// `tokens` as a place, if they are nothing more.
pub fn parse(tokens: &[Token]) -> Option<Place<'_>> {
    let start = tokens.iter().position(|token| !matches!(&*token.text, "&" | "mut" | "*"))?;
    let mut place = match tokens[start].group(Delimiter::Parenthesis) {
        Some(inner) => parse(inner)?,
        None if tokens[start].is_word() => Place {
            root: &tokens[start].text,
            through_lock: false,
            is_reference: tokens.len() == 1,
        },
        None => return None,
    };
    place.is_reference |= tokens[0].text == "&";
    let mut index = start + 1;
    while let Some(token) = tokens.get(index) {
        index += if token.text == "?" || token.group(Delimiter::Bracket).is_some() {
            1
        } else if token.text != "." {
            return None;
        } else if is_call(tokens, index + 1) {
            let method = text_at(tokens, index + 1);
            let locks = LOCKS.contains(&method);
            if !locks && !ACCESSORS.contains(&method) && !method.ends_with("_mut") {
                return None;
            }
            place.through_lock |= locks;
            place.is_reference = true;
            3
        } else {
            2
        };
    }
    Some(place)
}

/// Whether the name at `index` is followed by arguments.
pub fn is_call(tokens: &[Token], index: usize) -> bool {
    tokens
        .get(index + 1)
        .is_some_and(|next| next.text == "::" || next.group(Delimiter::Parenthesis).is_some())
}

/// The receiver of the method call whose dot is at `dot`.
pub fn receiver(tokens: &[Token], dot: usize) -> &[Token] {
    let mut start = dot;
    while let Some(token) = start.checked_sub(1).map(|index| &tokens[index]) {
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
