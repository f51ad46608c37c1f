//! One pass over the body that follows its scopes and gathers the [`Facts`].

use std::collections::HashMap;

use proc_macro2::Delimiter;

use super::place::{self, is_call};
use super::token::{Kind, Token, find, text_at, text_before};
use super::{Emptying, Facts, Mention, Usage};
use crate::tokens::is_variable;

pub fn walk(body: &[Token]) -> Facts {
    let mut walker = Walker::default();
    walker.scope(body, Within::default());
    walker.facts
}

#[derive(Default)]
struct Walker<'t> {
    facts: Facts,
    /// For each local name in scope, innermost last: the outer variable that it reaches into.
    locals: HashMap<&'t str, Vec<Option<Origin<'t>>>>,
    declared: Vec<&'t str>,
}

#[derive(Clone, Copy)]
struct Origin<'t> {
    variable: &'t str,
    through_lock: bool,
}

#[derive(Clone, Copy, Default)]
struct Within {
    a_macro: bool,
    a_move: bool,
}

impl<'t> Walker<'t> {
    fn scope(&mut self, tokens: &'t [Token], within: Within) {
        self.scope_with(&[], tokens, within);
    }

    /// Walks `tokens` with the names of `pattern` in scope.
    fn scope_with(&mut self, pattern: &'t [Token], tokens: &'t [Token], within: Within) {
        let outer = self.declared.len();
        self.declare(pattern, None);
        let mut index = 0;
        while index < tokens.len() {
            index = self.step(tokens, index, within);
        }
        self.leave(outer);
    }

    fn leave(&mut self, outer: usize) {
        for name in self.declared.drain(outer..) {
            self.locals.get_mut(name).and_then(Vec::pop);
        }
    }

    /// Takes in what starts at `index`, and returns the index after it.
    fn step(&mut self, tokens: &'t [Token], index: usize, within: Within) -> usize {
        let token = &tokens[index];
        let before = text_before(tokens, index, 1);
        match (&token.kind, &*token.text) {
            (Kind::Group(_, inner), _) => {
                let a_macro = within.a_macro || before == "!";
                self.scope(inner, Within { a_macro, a_move: within.a_move || before == "move" });
            }
            (Kind::Literal, text) if within.a_macro && text.contains(['{', '$']) => {
                self.format_string(text, within)
            }
            (Kind::Operator, "|" | "||")
                if index == 0
                    || matches!(before, "," | "=" | ":" | "=>" | "move" | "async" | "return") =>
            {
                return self.closure(tokens, index, within);
            }
            (Kind::Word, "let") if !matches!(before, "if" | "while" | "&") => {
                let end = find(tokens, index, |token| token.text == ";");
                self.binding(&tokens[index + 1..end], "=", within);
                return end;
            }
            (Kind::Word, "let") => return self.header(tokens, index, "=", within),
            (Kind::Word, "for") if text_at(tokens, index + 1) != "<" => {
                return self.header(tokens, index, "in", within);
            }
            (Kind::Word, "match") => return self.match_expression(tokens, index, within),
            // A nested function sees none of our variables.
            (Kind::Word, "fn") if tokens.get(index + 1).is_some_and(Token::is_word) => {
                return find(tokens, index, |token| token.is_block() || token.text == ";") + 1;
            }
            (Kind::Word, _) => {
                self.operation(tokens, index);
                self.variable(tokens, index, within);
            }
            _ => {}
        }
        index + 1
    }

    /// `pattern = value` or `pattern in value`. Its names stay in scope.
    fn binding(&mut self, tokens: &'t [Token], separator: &str, within: Within) {
        let (left, right) = tokens.split_at(find(tokens, 0, |token| token.text == separator));
        let pattern = &left[..find(left, 0, |token| token.text == ":")];
        let value = right.get(1..).unwrap_or_default();
        let names = names_in(pattern);
        let count =
            |facts: &Facts, name: &Token| facts.mentions.get(&name.text).map_or(0, Vec::len);
        let counts: Vec<_> = names.iter().map(|name| count(&self.facts, name)).collect();
        self.scope(value, within);
        for (name, count_before) in names.into_iter().zip(counts) {
            if separator == "=" && count(&self.facts, name) == count_before {
                self.facts.replacements.push((name.text.clone(), name.span));
            }
        }
        let value = &value[..find(value, 0, |token| token.text == "else")];
        let place = place::parse(value).filter(|place| place.is_reference);
        self.declare(pattern, place.and_then(|place| self.origin(&place)));
    }

    /// The `let` of an `if` or a `while`, or a `for`, whose names reach to the end of its block.
    fn header(
        &mut self,
        tokens: &'t [Token],
        index: usize,
        separator: &str,
        within: Within,
    ) -> usize {
        let value = find(tokens, index, |token| token.text == separator || token.text == ";");
        if text_at(tokens, value) != separator {
            return index + 1;
        }
        let end = find(tokens, value, |token| token.is_block() || token.text == "let");
        let outer = self.declared.len();
        self.binding(&tokens[index + 1..end], separator, within);
        let next = if end < tokens.len() { self.step(tokens, end, within) } else { end };
        self.leave(outer);
        next
    }

    fn closure(&mut self, tokens: &'t [Token], index: usize, within: Within) -> usize {
        let has_parameters = tokens[index].text == "|";
        let bar =
            if has_parameters { find(tokens, index + 1, |token| token.text == "|") } else { index };
        if bar == tokens.len() {
            return index + 1;
        }
        let end = find(tokens, bar, |token| token.text == "," || token.text == ";");
        let a_move = within.a_move || text_before(tokens, index, 1) == "move";
        let outer = self.declared.len();
        for parameter in tokens[index..bar].split(|token| token.text == ",") {
            self.declare(&parameter[..find(parameter, 0, |token| token.text == ":")], None);
        }
        self.scope(&tokens[bar + 1..end], Within { a_move, ..within });
        self.leave(outer);
        end
    }

    fn match_expression(&mut self, tokens: &'t [Token], index: usize, within: Within) -> usize {
        let has_arms = |token: &Token| {
            token.group(Delimiter::Brace).is_some_and(|arms| arms.iter().any(|t| t.text == "=>"))
        };
        let block = find(tokens, index, |token| has_arms(token) || token.text == ";");
        let Some(mut arms) = tokens.get(block).and_then(|token| token.group(Delimiter::Brace))
        else {
            return index + 1;
        };
        self.scope(&tokens[index + 1..block], within);
        while let Some(arrow) = arms.iter().position(|token| token.text == "=>") {
            let guard = find(&arms[..arrow], 0, |token| token.text == "if");
            // Without a comma an arm ends at its last block, just before the next pattern.
            let next = find(arms, arrow + 1, |token| token.text == "," || token.text == "=>");
            let end = if text_at(arms, next) == "=>" {
                end_of_blocks(&arms[..next], arrow)
            } else {
                next
            };
            self.scope_with(&arms[..guard], &arms[guard..end], within);
            arms = &arms[end..];
        }
        block + 1
    }

    fn declare(&mut self, pattern: &'t [Token], origin: Option<Origin<'t>>) {
        for name in names_in(pattern) {
            self.locals.entry(&name.text).or_default().push(origin);
            self.declared.push(&name.text);
        }
    }

    fn origin(&self, place: &place::Place<'t>) -> Option<Origin<'t>> {
        let outer = Origin { variable: place.root, through_lock: false };
        let origin = self
            .locals
            .get(place.root)
            .and_then(|all| all.last())
            .map_or(Some(outer), |local| *local)?;
        Some(Origin { through_lock: origin.through_lock || place.through_lock, ..origin })
    }

    /// Notes a word that empties something or writes over HTTP.
    fn operation(&mut self, tokens: &'t [Token], index: usize) {
        let token = &tokens[index];
        let (before, owner) = (text_before(tokens, index, 1), text_before(tokens, index, 2));
        let is_method = before == "." && is_call(tokens, index);
        let is_constant = before == "::" && owner == "Method";
        let method = match &*token.text {
            "post" | "POST" => "POST",
            "patch" | "PATCH" => "PATCH",
            "drain" | "split_off" if is_method => {
                return self.emptied(place::receiver(tokens, index - 1), token, "");
            }
            "take" | "replace" if before != "." && (before != "::" || owner == "mem") => {
                let arguments =
                    tokens.get(index + 1).and_then(|next| next.group(Delimiter::Parenthesis));
                let first = arguments.and_then(|list| list.split(|token| token.text == ",").next());
                // Without `mem::`, only `take(&mut ..)` is likely to be the standard library's.
                let first = first.filter(|first| before == "::" || text_at(first, 1) == "mut");
                return self.emptied(first.unwrap_or_default(), token, "mem::");
            }
            _ => return,
        };
        if is_method || is_constant {
            self.facts.http_write.get_or_insert((method, token.span));
        }
    }

    fn emptied(&mut self, target: &'t [Token], operation: &Token, path: &str) {
        if let Some(origin) = place::parse(target).and_then(|place| self.origin(&place)) {
            self.facts.emptyings.push(Emptying {
                variable: origin.variable.to_owned(),
                is_shared: origin.through_lock,
                operation: format!("{path}{}", operation.text),
                span: operation.span,
            });
        }
    }

    /// Notes a word that may be a variable.
    fn variable(&mut self, tokens: &[Token], index: usize, within: Within) {
        let (before, after) = (text_before(tokens, index, 1), text_at(tokens, index + 1));
        // In a macro such as `json!`, what stands before a colon can be a value.
        let is_label = after == ":" && !within.a_macro;
        if matches!(before, "." | "::" | "'") || matches!(after, "::" | "!") || is_label {
            return;
        }
        let mut fields = Vec::new();
        let mut end = index + 1;
        while text_at(tokens, end) == "."
            && !is_call(tokens, end + 1)
            && text_at(tokens, end + 1) != "await"
        {
            // The lexer reads the `0.1` of `pair.0.1` as one number.
            fields.extend(text_at(tokens, end + 1).split('.').map(str::to_owned));
            end += 2;
        }
        let has_ampersand =
            before == "&" || (before == "*" && text_before(tokens, index, 2) == "&");
        let is_called =
            tokens.get(end).is_some_and(|next| next.group(Delimiter::Parenthesis).is_some());
        let usage = if has_ampersand && !is_called && !matches!(text_at(tokens, end), "." | "?") {
            Usage::Borrowed
        } else if after == "." {
            Usage::Dotted
        } else {
            Usage::Whole
        };
        self.mention(&tokens[index].text, usage, fields, within);
    }

    /// Notes the names in `{name}`, `{name:?}` and `{:name$}`.
    fn format_string(&mut self, literal: &str, within: Within) {
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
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

    fn mention(&mut self, name: &str, usage: Usage, fields: Vec<String>, within: Within) {
        let shadowed = self.locals.get(name).is_some_and(|all| !all.is_empty());
        let mention = Mention { usage, fields, in_move: within.a_move, shadowed };
        self.facts.mentions.entry(name.to_owned()).or_default().push(mention);
    }
}

/// The end of `{ .. }` or `if .. { .. } else { .. }`, which starts after `from`.
fn end_of_blocks(tokens: &[Token], from: usize) -> usize {
    let mut end = find(tokens, from + 1, Token::is_block);
    while text_at(tokens, end + 1) == "else" {
        end = find(tokens, end + 1, Token::is_block);
    }
    tokens.len().min(end + 1)
}

/// The variables that a pattern declares.
fn names_in(pattern: &[Token]) -> Vec<&Token> {
    let mut names = Vec::new();
    for (index, token) in pattern.iter().enumerate() {
        let is_label = matches!(text_at(pattern, index + 1), ":" | "::" | "!");
        match &token.kind {
            Kind::Group(_, inner) if text_before(pattern, index, 1) != "#" => {
                names.extend(names_in(inner))
            }
            Kind::Word
                if is_variable(&token.text)
                    && !is_label
                    && !matches!(&*token.text, "mut" | "ref" | "_") =>
            {
                names.push(token);
            }
            _ => {}
        }
    }
    names
}
