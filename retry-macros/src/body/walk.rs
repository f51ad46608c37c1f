//! One pass over the body that follows its scopes and gathers the [`Facts`].

use proc_macro2::Delimiter;

use super::scopes::{Name, Origin, Scopes, names_in};
use super::token::{Kind, Token, find, text_at, text_before};
use super::{Facts, Replacer};
use crate::tokens::is_variable;

pub fn walk(body: &[Token], facts: Facts) -> Facts {
    let mut walker = Walker { facts, scopes: Scopes::default() };
    walker.scope(&[], body, Within::default());
    walker.facts
}

pub struct Walker<'t> {
    pub facts: Facts,
    pub scopes: Scopes<'t>,
}

#[derive(Clone, Copy, Default)]
pub struct Within<'t> {
    pub a_macro: bool,
    pub a_move: bool,
    /// Directly between the braces of `Type { .. }`.
    pub a_struct: bool,
    /// Directly in a value that a pattern takes apart, perhaps without moving any of it.
    pub a_matched_value: bool,
    /// Directly in the argument of `.map(..)` or the like: where its items come from.
    pub item: Option<Origin<'t>>,
}

impl<'t> Walker<'t> {
    /// Walks `tokens` with `names` in scope.
    fn scope(&mut self, names: &[Name<'t>], tokens: &'t [Token], within: Within<'t>) {
        let entered = self.scopes.enter();
        self.scopes.declare(names);
        let mut index = 0;
        while index < tokens.len() {
            index = self.step(tokens, index, within);
        }
        self.scopes.leave(entered);
    }

    /// Takes in what starts at `index`, and returns the index after it.
    fn step(&mut self, tokens: &'t [Token], index: usize, within: Within<'t>) -> usize {
        let token = &tokens[index];
        match &token.kind {
            Kind::Word => return self.word(tokens, index, within),
            Kind::Group(_, inner) => {
                self.scope(&[], inner, self.inside_group(tokens, index, within));
            }
            Kind::Literal if within.a_macro => self.note_format_string(&token.text, within),
            Kind::Operator if starts_closure(tokens, index) => {
                return self.closure(tokens, index, within);
            }
            _ => {}
        }
        index + 1
    }

    fn inside_group(&self, tokens: &'t [Token], index: usize, within: Within<'t>) -> Within<'t> {
        let before = text_before(tokens, index, 1);
        let is_macro = before == "!"
            && index.checked_sub(2).is_some_and(|name| tokens[name].is_word())
            && !matches!(text_before(tokens, index, 2), "if" | "while" | "match" | "return");
        Within {
            a_macro: within.a_macro || is_macro,
            a_move: within.a_move || before == "move",
            a_struct: tokens[index].is_block() && !is_variable(before),
            a_matched_value: false,
            item: self.item_origin(tokens, index),
        }
    }

    fn word(&mut self, tokens: &'t [Token], index: usize, within: Within<'t>) -> usize {
        match &*tokens[index].text {
            "let" if matches!(text_before(tokens, index, 1), "if" | "while" | "&") => {
                self.header(tokens, index, "=", within)
            }
            "let" => {
                let end = end_of_let(tokens, index);
                self.binding(&tokens[index + 1..end], "=", within);
                end
            }
            "for" => self.header(tokens, index, "in", within),
            "match" => self.match_expression(tokens, index, within),
            // A nested item sees none of our variables.
            "fn" | "impl" | "use" if starts_item(tokens, index) => {
                find(tokens, index, |token| token.is_block() || token.text == ";") + 1
            }
            _ => {
                self.note_effect(tokens, index, within);
                self.note_word(tokens, index, within);
                index + 1
            }
        }
    }

    /// `pattern = value` or `pattern in value`. Its names stay in scope.
    fn binding(&mut self, tokens: &'t [Token], separator: &str, within: Within<'t>) {
        let (left, right) = tokens.split_at(find_outside_generics(tokens, separator));
        let pattern = &left[..find(left, 0, |token| token.text == ":")];
        let value = right.get(1..).unwrap_or_default();
        let before_else = &value[..find(value, 0, |token| token.text == "else")];
        let names = self.scopes.bind(pattern, before_else);
        let mentions_before: Vec<_> = names
            .iter()
            .map(|name| Some(self.facts.variable(&name.token.text)?.mentions.len()))
            .collect();
        let a_matched_value = separator == "=" && !pattern.iter().all(Token::is_word);
        self.scope(&[], value, Within { a_matched_value, ..within });
        for (name, before) in names.iter().zip(mentions_before) {
            if let Some(before) = before.filter(|_| separator == "=") {
                self.note_let(name, before);
            }
        }
        self.scopes.declare(&names);
    }

    /// Notes a `let` of `name`, whose value made the mentions from `first_mention` on.
    fn note_let(&mut self, name: &Name<'_>, first_mention: usize) {
        let Token { text, span, .. } = name.token;
        let shadows = self.scopes.shadows(text);
        let comes_from_old = self.facts.variable(text).is_some_and(|variable| {
            variable.mentions[first_mention..].iter().any(|mention| mention.shadows == shadows)
        });
        if !comes_from_old {
            self.facts.replace(text, Replacer::Let, *span);
        } else if name.is_mut {
            self.facts.replace(text, Replacer::LetMut, *span);
        }
    }

    /// The `let` of an `if` or a `while`, or a `for`, whose names reach to the end of its block.
    fn header(
        &mut self,
        tokens: &'t [Token],
        index: usize,
        separator: &str,
        within: Within<'t>,
    ) -> usize {
        let value = find(tokens, index + 1, |token| {
            token.text == separator || matches!(&*token.text, ";" | "for" | "let")
        });
        if text_at(tokens, value) != separator {
            return index + 1;
        }
        let end = find(tokens, value, |token| token.is_block() || token.text == "let");
        let entered = self.scopes.enter();
        self.binding(&tokens[index + 1..end], separator, within);
        let next = if end < tokens.len() { self.step(tokens, end, within) } else { end };
        self.scopes.leave(entered);
        next
    }

    fn closure(&mut self, tokens: &'t [Token], index: usize, within: Within<'t>) -> usize {
        let has_parameters = tokens[index].text == "|";
        let bar =
            if has_parameters { find(tokens, index + 1, |token| token.text == "|") } else { index };
        if bar == tokens.len() {
            return index + 1;
        }
        let mut names = Vec::new();
        let mut parameters = &tokens[index..bar];
        while !parameters.is_empty() {
            let (first, rest) = parameters.split_at(find_outside_generics(parameters, ","));
            names.append(&mut names_in(&first[..find(first, 0, |token| token.text == ":")]));
            parameters = rest.get(1..).unwrap_or_default();
        }
        names.iter_mut().for_each(|name| name.origin = within.item);
        // The block of `|x| -> Result<A, B> { .. }` comes after a comma.
        let has_type = text_at(tokens, bar + 1) == "->";
        let body = if has_type { find(tokens, bar, Token::is_block) } else { bar + 1 };
        let end = find(tokens, body, |token| token.text == "," || token.text == ";");
        let a_move = within.a_move || text_before(tokens, index, 1) == "move";
        self.scope(&names, &tokens[body..end], Within { a_move, item: None, ..within });
        end
    }

    fn match_expression(&mut self, tokens: &'t [Token], index: usize, within: Within<'t>) -> usize {
        let has_arms = |token: &Token| {
            token.group(Delimiter::Brace).is_some_and(|arms| arms.iter().any(|t| t.text == "=>"))
        };
        let block = find(tokens, index + 1, |t| has_arms(t) || matches!(&*t.text, ";" | "match"));
        let Some(mut arms) = tokens.get(block).and_then(|token| token.group(Delimiter::Brace))
        else {
            return index + 1;
        };
        let value = &tokens[index + 1..block];
        self.scope(&[], value, Within { a_matched_value: true, ..within });
        while let Some(arrow) = arms.iter().position(|token| token.text == "=>") {
            let guard = find(&arms[..arrow], 0, |token| token.text == "if");
            let end = end_of_arm(arms, arrow);
            let start = usize::from(text_at(arms, 0) == ",");
            let names = self.scopes.bind(&arms[start..guard], value);
            self.scope(&names, &arms[guard..end], within);
            arms = &arms[end..];
        }
        block + 1
    }
}

fn starts_closure(tokens: &[Token], index: usize) -> bool {
    matches!(&*tokens[index].text, "|" | "||")
        && (index == 0
            || matches!(
                text_before(tokens, index, 1),
                "," | ";" | "=" | ":" | "=>" | "&" | "mut" | "move" | "async" | "return"
            ))
}

/// Whether the keyword at `index` starts an item, and not a type such as `fn(u8)`.
fn starts_item(tokens: &[Token], index: usize) -> bool {
    tokens.get(index + 1).is_some_and(|next| next.is_word() || matches!(&*next.text, "<" | "::"))
}

/// Its semicolon or, in a macro whose syntax has none, the next `let` that is no condition.
fn end_of_let(tokens: &[Token], start: usize) -> usize {
    let mut end = start;
    loop {
        end = find(tokens, end + 1, |token| token.text == ";" || token.text == "let");
        let is_condition = matches!(text_before(tokens, end, 1), "if" | "while" | "&");
        if text_at(tokens, end) != "let" || !is_condition {
            return end;
        }
    }
}

/// The first `text` that is not inside the `<..>` of a type, or the length.
fn find_outside_generics(tokens: &[Token], text: &str) -> usize {
    let mut open = 0usize;
    let found = tokens.iter().position(|token| {
        match &*token.text {
            "<" => open += 1,
            ">" => open = open.saturating_sub(1),
            _ => {}
        }
        open == 0 && token.text == text
    });
    found.unwrap_or(tokens.len())
}

/// An arm's value may have commas of its own, as in `|a, b| ..`, and the next pattern has none.
fn end_of_arm(arms: &[Token], arrow: usize) -> usize {
    let next = find(arms, arrow + 1, |token| token.text == "=>");
    if next == arms.len() {
        return next;
    }
    let arms = &arms[..next];
    if let Some(comma) = arms[arrow..].iter().rposition(|token| token.text == ",") {
        return arrow + comma;
    }
    // Without a comma it is `{ .. }`, or `if .. { .. } else { .. }`.
    let mut end = find(arms, arrow + 1, Token::is_block);
    while text_at(arms, end + 1) == "else" {
        end = find(arms, end + 1, Token::is_block);
    }
    next.min(end + 1)
}
