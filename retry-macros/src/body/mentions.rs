//! Notes how each variable of interest is used.

use proc_macro2::Delimiter;

use super::token::{Token, arguments, text_at, text_before};
use super::walk::{Walker, Within};
use super::{Mention, Replacer, Usage};

impl Walker<'_> {
    /// Notes a word that may be a variable.
    pub(super) fn note_word(&mut self, tokens: &[Token], index: usize, within: Within<'_>) {
        let Token { text: name, span, .. } = &tokens[index];
        if self.facts.variable(name).is_none() || !is_value(tokens, index, within) {
            return;
        }
        let mut fields = Vec::new();
        let mut end = index + 1;
        while text_at(tokens, end) == "."
            && arguments(tokens, end + 1).is_none()
            && text_at(tokens, end + 1) != "await"
        {
            // The lexer reads the `0.1` of `pair.0.1` as one number.
            fields.extend(text_at(tokens, end + 1).split('.').map(str::to_owned));
            end += 2;
        }
        if is_assigned(tokens, end) && self.scopes.shadows(name) > 0 {
            self.facts.replace(name, Replacer::Assignment(fields.clone()), *span);
        }
        if within.a_struct && text_before(tokens, index, 1) == ".." {
            self.note_struct_update(tokens, index, &fields);
        }
        self.mention(name, usage(tokens, index, end, within), fields, within);
    }

    /// Notes the fields that `Type { a: .., ..name.base }` does not take from its base.
    fn note_struct_update(&mut self, tokens: &[Token], index: usize, base: &[String]) {
        if text_before(tokens, index, 2) != "," {
            return;
        }
        for field in tokens[..index].split(|token| token.text == ",") {
            if let Some(label) = field.first().filter(|label| label.is_word()) {
                let fields = base.iter().chain([&label.text]).cloned().collect();
                self.facts.replace(&tokens[index].text, Replacer::Assignment(fields), label.span);
            }
        }
    }

    /// Notes the names in `{name}`, `{name:?}` and `{:name$}`.
    pub(super) fn note_format_string(&mut self, literal: &str, within: Within<'_>) {
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
        if !self.facts.variables.iter().any(|variable| literal.contains(&variable.name)) {
            return;
        }
        for placeholder in literal.replace("{{", "").split('{').skip(1) {
            let Some((inside, _)) = placeholder.split_once('}') else { continue };
            let (name, format) = inside.split_once(':').unwrap_or((inside, ""));
            let widths = format
                .split_inclusive('$')
                .filter_map(|part| part.strip_suffix('$')?.rsplit(|c| !is_name(c)).next());
            for name in widths.chain([name.trim()]) {
                self.mention(name, Usage::Formatted, Vec::new(), within);
            }
        }
    }

    fn mention(&mut self, name: &str, usage: Usage, fields: Vec<String>, within: Within<'_>) {
        if let Some(variable) = self.facts.variable_mut(name) {
            let shadows = self.scopes.shadows(name);
            variable.mentions.push(Mention { usage, fields, in_move: within.a_move, shadows });
        }
    }
}

/// Whether a word is not a member, a path, a lifetime, a macro or a label.
fn is_value(tokens: &[Token], index: usize, within: Within<'_>) -> bool {
    match (text_before(tokens, index, 1), text_at(tokens, index + 1)) {
        ("." | "::" | "'", _) | (_, "::" | "!") => false,
        // In a macro such as `json!`, what stands before a colon can be a value.
        (_, ":") => within.a_macro && !within.a_struct,
        // A named argument, as in `info!(key = 1)`.
        (before, "=") => !(within.a_macro && (index == 0 || before == ",")),
        _ => true,
    }
}

/// Whether `=`, `+=` or the like starts at `index`.
fn is_assigned(tokens: &[Token], index: usize) -> bool {
    let has_operator =
        matches!(text_at(tokens, index), "+" | "-" | "*" | "/" | "%" | "^" | "&" | "|");
    text_at(tokens, index + usize::from(has_operator)) == "="
}

/// How the variable at `index`, whose fields stop at `end`, is used.
fn usage(tokens: &[Token], index: usize, end: usize, within: Within<'_>) -> Usage {
    let before = text_before(tokens, index, 1);
    let has_ampersand = before == "&" || (before == "*" && text_before(tokens, index, 2) == "&");
    let is_called = tokens.get(end).is_some_and(|t| t.group(Delimiter::Parenthesis).is_some());
    if has_ampersand && !is_called && !matches!(text_at(tokens, end), "." | "?") {
        Usage::Borrowed
    } else if text_at(tokens, index + 1) == "." {
        let method = text_at(tokens, index + 2);
        let converts = end == index + 1 && (method == "into" || method.starts_with("into_"));
        if converts { Usage::GivenAway } else { Usage::Dotted }
    } else if stands_alone(tokens, index) && !within.a_macro && !within.a_matched_value {
        Usage::GivenAway
    } else {
        Usage::Whole
    }
}

fn stands_alone(tokens: &[Token], index: usize) -> bool {
    matches!(text_before(tokens, index, 1), "" | "," | ";" | ":" | "=" | "=>" | "return")
        && tokens.get(index + 1).is_none_or(|next| next.text == "," || next.text == ";")
}
