//! Small operations on raw tokens.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Expr, Type};

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

/// The token as a group with this delimiter, also inside the invisible group of a `macro_rules!`.
pub fn as_group(token: &TokenTree, delimiter: Delimiter) -> Option<Group> {
    let TokenTree::Group(group) = token else { return None };
    if group.delimiter() != Delimiter::None {
        return (group.delimiter() == delimiter).then(|| group.clone());
    }
    let mut inner = group.stream().into_iter();
    inner.next().filter(|_| inner.next().is_none()).and_then(|only| as_group(&only, delimiter))
}

/// `like`, with other contents.
pub fn regroup(like: &Group, contents: TokenStream) -> Group {
    let mut group = Group::new(like.delimiter(), contents);
    group.set_span(like.span());
    group
}

pub fn ungroup_expr(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => ungroup_expr(&group.expr),
        Expr::Paren(paren) => ungroup_expr(&paren.expr),
        other => other,
    }
}

pub fn ungroup_type(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungroup_type(&group.elem),
        Type::Paren(paren) => ungroup_type(&paren.elem),
        other => other,
    }
}

/// The expression as one plain name.
pub fn as_name(expr: &Expr) -> Option<&Ident> {
    let Expr::Path(path) = ungroup_expr(expr) else { return None };
    path.path.get_ident().filter(|_| path.qself.is_none())
}

/// Whether a name is spelt like a variable, and not like a constant, a static or a variant.
pub fn is_variable(name: &str) -> bool {
    !name.starts_with(char::is_uppercase)
}

/// Whether `tokens` use `name` other than as a field or a method.
pub fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    let mut dots = 0;
    tokens.into_iter().any(|token| {
        // Two dots are a range.
        let is_member = dots == 1;
        dots = if is_punct(&token, '.') { dots + 1 } else { 0 };
        match token {
            TokenTree::Ident(ident) => ident == *name && !is_member,
            TokenTree::Group(group) => mentions(group.stream(), name),
            _ => false,
        }
    })
}

/// Makes an error in generated `tokens` underline all of `place`. Lints still see generated code.
pub fn point_at(place: &impl ToTokens, tokens: TokenStream) -> TokenStream {
    let mut spans = place.to_token_stream().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    let last = spans.last().unwrap_or(first);
    let mut tokens: Vec<_> = tokens.into_iter().collect();
    let count = tokens.len();
    for (index, token) in tokens.iter_mut().enumerate() {
        token.set_span(token.span().located_at(if index + 1 == count { last } else { first }));
    }
    tokens.into_iter().collect()
}

/// Replaces the value `self`, leaving alone `self::` paths, `use` items, nested functions, and the
/// name of a macro's `self = ..` argument.
pub fn rename_self(tokens: TokenStream, to: &Ident) -> TokenStream {
    let mut tokens: Vec<_> = tokens.into_iter().collect();
    let mut in_item = false;
    for index in 0..tokens.len() {
        let next = tokens.get(index + 1);
        let starts_path = next.is_some_and(|next| is_punct(next, ':'));
        let is_label = index > 0
            && is_punct(&tokens[index - 1], ',')
            && next.is_some_and(|next| is_punct(next, '='))
            && !tokens.get(index + 2).is_some_and(|second| is_punct(second, '='));
        let is_named = matches!(next, Some(TokenTree::Ident(_)));
        let token = &mut tokens[index];
        if in_item {
            in_item = !is_punct(token, ';') && as_group(token, Delimiter::Brace).is_none();
        } else if is_word(token, "use") || (is_word(token, "fn") && is_named) {
            in_item = true;
        } else if is_word(token, "self") && !starts_path && !is_label {
            let mut renamed = to.clone();
            renamed.set_span(to.span().located_at(token.span()));
            *token = renamed.into();
        } else if let TokenTree::Group(group) = token {
            *group = regroup(group, rename_self(group.stream(), to));
        }
    }
    tokens.into_iter().collect()
}

/// A type with `_` for each `impl Trait`, which only a signature may contain.
pub fn infer_impl_trait(ty: TokenStream) -> TokenStream {
    let mut output = Vec::new();
    // Inside the bounds of an `impl`: how many `<` are open.
    let mut depth = None;
    let mut after_dash = false;
    for token in ty {
        let closes = is_punct(&token, '>') && !after_dash;
        after_dash = is_punct(&token, '-');
        depth = match depth {
            Some(0) if closes || is_punct(&token, ',') || is_punct(&token, ';') => None,
            Some(open) if closes => Some(open - 1),
            Some(open) => Some(open + usize::from(is_punct(&token, '<'))),
            None => None,
        };
        match token {
            _ if depth.is_some() => {}
            TokenTree::Ident(ident) if ident == "impl" => {
                output.push(Ident::new("_", ident.span()).into());
                depth = Some(0);
            }
            TokenTree::Group(group) => {
                output.push(regroup(&group, infer_impl_trait(group.stream())).into());
            }
            other => output.push(other),
        }
    }
    TokenStream::from_iter::<Vec<TokenTree>>(output)
}

/// Whether a type visibly borrows, through `&` or a lifetime other than `'static`.
pub fn borrows(ty: TokenStream) -> bool {
    let tokens: Vec<_> = ty.into_iter().collect();
    tokens.iter().enumerate().any(|(index, token)| match token {
        TokenTree::Group(group) => borrows(group.stream()),
        _ if is_punct(token, '&') => !tokens.get(index + 1).is_some_and(|t| is_punct(t, '\'')),
        _ if is_punct(token, '\'') => !tokens.get(index + 1).is_some_and(|t| is_word(t, "static")),
        _ => false,
    })
}

/// An expression or a type as the user would write it in a message.
pub fn spelling(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().replace(' ', "").replace("__self", "self")
}

/// `order` of `order.id`, with `id` added to `fields`.
pub fn variable_and_fields<'e>(place: &'e Expr, fields: &mut Vec<String>) -> Option<&'e Ident> {
    match ungroup_expr(place) {
        Expr::Reference(reference) => variable_and_fields(&reference.expr, fields),
        Expr::Field(field) => {
            let root = variable_and_fields(&field.base, fields);
            fields.push(spelling(&field.member).trim_start_matches("r#").to_owned());
            root
        }
        other => as_name(other),
    }
}

#[cfg(test)]
mod tests;
