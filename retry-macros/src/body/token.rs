//! The body's tokens in a form that is quick to look back and ahead in.

use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};

const PAIRS: [&str; 7] = ["::", "..", "=>", "->", "==", "!=", "||"];

pub struct Token {
    /// A word without its `r#`, an operator, or a literal as written. Empty for a group.
    pub text: String,
    pub kind: Kind,
    pub span: Span,
}

pub enum Kind {
    Word,
    Operator,
    Literal,
    Group(Delimiter, Vec<Token>),
}

impl Token {
    pub fn is_word(&self) -> bool {
        matches!(self.kind, Kind::Word)
    }

    pub fn group(&self, delimiter: Delimiter) -> Option<&[Token]> {
        match &self.kind {
            Kind::Group(found, inner) if *found == delimiter => Some(inner),
            _ => None,
        }
    }

    pub fn is_block(&self) -> bool {
        self.group(Delimiter::Brace).is_some()
    }
}

/// The text of the token at `index`, which may be out of range on either side.
pub fn text_at(tokens: &[Token], index: usize) -> &str {
    if index < tokens.len() { &tokens[index].text } else { "" }
}

/// The text of the token `distance` before `index`.
pub fn text_before(tokens: &[Token], index: usize, distance: usize) -> &str {
    text_at(tokens, index.wrapping_sub(distance))
}

/// The first index from `start` whose token passes `test`, or the length.
pub fn find(tokens: &[Token], start: usize, test: impl Fn(&Token) -> bool) -> usize {
    let mut index = start;
    while index < tokens.len() && !test(&tokens[index]) {
        index += 1;
    }
    index.min(tokens.len())
}

/// The arguments that follow the name at `index`, if it is called.
pub fn arguments(tokens: &[Token], index: usize) -> Option<&[Token]> {
    tokens.get(index + 1)?.group(Delimiter::Parenthesis)
}

/// Leaves out each `::<..>`: it names no variable, and its commas would seem to end an expression.
pub fn read(stream: TokenStream) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut joined = false;
    // Where the `::<` being read starts, and how many `<` are open.
    let (mut generics, mut open) = (0, 0usize);
    for tree in stream {
        let span = tree.span();
        let continues = std::mem::take(&mut joined);
        let (text, kind) = match tree {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                tokens.append(&mut read(group.stream()));
                continue;
            }
            TokenTree::Group(group) => {
                (String::new(), Kind::Group(group.delimiter(), read(group.stream())))
            }
            TokenTree::Ident(ident) => (name_of(&ident), Kind::Word),
            TokenTree::Literal(literal) => (literal.to_string(), Kind::Literal),
            TokenTree::Punct(punct) => {
                if let Some(last) = tokens.last_mut().filter(|_| continues) {
                    last.text.push(punct.as_char());
                    if PAIRS.contains(&&*last.text) {
                        continue;
                    }
                    last.text.pop();
                }
                match punct.as_char() {
                    '<' if open > 0 => open += 1,
                    '<' if text_before(&tokens, tokens.len(), 1) == "::" => {
                        (generics, open) = (tokens.len() - 1, 1);
                    }
                    '>' if open == 1 => {
                        tokens.truncate(generics);
                        open = 0;
                        continue;
                    }
                    '>' => open = open.saturating_sub(1),
                    _ => {}
                }
                joined = punct.spacing() == Spacing::Joint;
                (String::from(punct.as_char()), Kind::Operator)
            }
        };
        tokens.push(Token { text, kind, span });
    }
    tokens
}

pub fn name_of(ident: &proc_macro2::Ident) -> String {
    let text = ident.to_string();
    text.strip_prefix("r#").map(str::to_owned).unwrap_or(text)
}
