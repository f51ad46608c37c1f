//! The annotated function, taken apart around the code that is to be retried.
//!
//! The body stays as tokens. That is quicker than parsing it, and an editor can still complete a
//! half-typed one.

mod future;
mod instrument;

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Error, Result, ReturnType, Signature, Stmt, Token, Type, Visibility};

use crate::tokens::{as_group, is_punct, regroup};

pub struct Function {
    /// The attributes and the visibility.
    head: TokenStream,
    pub signature: Signature,
    braces: Group,
    inner_attributes: TokenStream,
    /// Statements that run once, whose `let`s the body sees like parameters.
    pub prelude: Vec<Stmt>,
    pub body: Group,
    /// The type of the body, where it is written.
    pub result: Option<Type>,
    pub shape: Shape,
}

pub enum Shape {
    /// The function's whole body is retried, in an `async fn` or a blocking one.
    Plain,
    /// The function is not `async`, and its `async` block is retried.
    Future(future::Surroundings),
}

impl Function {
    pub fn parse(item: TokenStream) -> Result<Self> {
        let not_a_function = || {
            Error::new(
                proc_macro2::Span::call_site(),
                "`#[retry]` goes on a function with a body: in a trait, put it on each \
                 implementation; around a few lines, use `retrying!`",
            )
        };
        let mut tokens: Vec<_> = item.into_iter().collect();
        // A `$item:item` arrives in an invisible group.
        if let [TokenTree::Group(whole)] = &tokens[..] {
            tokens = whole.stream().into_iter().collect();
        }
        let braces = tokens.pop().and_then(|last| as_group(&last, Delimiter::Brace));
        let braces = braces.ok_or_else(not_a_function)?;
        let (head, signature) =
            parse_head.parse2(tokens.into_iter().collect()).map_err(|_| not_a_function())?;
        let (inner_attributes, body) = split_inner_attributes(&braces);
        let result = match &signature.output {
            ReturnType::Type(_, ty) => Some((**ty).clone()),
            ReturnType::Default => None,
        };
        let prelude = Vec::new();
        Ok(Self {
            head,
            signature,
            braces,
            inner_attributes,
            prelude,
            body,
            result,
            shape: Shape::Plain,
        })
    }

    pub fn is_async(&self) -> bool {
        self.signature.asyncness.is_some() || matches!(self.shape, Shape::Future(_))
    }

    /// Looks through what other attributes have already made of the function, and returns the part
    /// of the body that the user wrote.
    pub fn find_retried_code(&mut self, all_errors: bool) -> Group {
        if self.signature.asyncness.is_none() {
            future::look_inside(self);
        }
        let mut moves = Vec::new();
        let wrapper = instrument::borrow_instead_of_moving(&mut self.body, &mut moves);
        if let (Shape::Future(surroundings), false) = (&mut self.shape, moves.is_empty()) {
            surroundings.prelude_is_inside = true;
            self.prelude = moves;
        }
        if all_errors && wrapper.is_some() {
            self.body = instrument::without_result_type(&self.body);
        }
        wrapper.unwrap_or_else(|| self.body.clone())
    }

    /// What the body calls `self`, if `#[async_trait]` has renamed it.
    pub fn renamed_self(&mut self) -> Option<Ident> {
        let bindings = crate::binding::collect(&mut self.signature, &mut self.prelude);
        bindings.into_iter().map(|binding| binding.ident).find(|ident| ident == "__self")
    }

    /// The function, with `statements` in place of the retried code.
    pub fn rebuild(&self, statements: TokenStream) -> TokenStream {
        let Self { head, signature, inner_attributes, .. } = self;
        let statements = match &self.shape {
            Shape::Plain => statements,
            Shape::Future(surroundings) => surroundings.around(&self.prelude, &statements),
        };
        let braces = regroup(&self.braces, quote!(#inner_attributes #statements));
        quote!(#head #signature #braces)
    }
}

fn parse_head(input: ParseStream<'_>) -> Result<(TokenStream, Signature)> {
    let attributes = input.call(Attribute::parse_outer)?;
    let visibility: Visibility = input.parse()?;
    let default: Option<Token![default]> = input.parse()?;
    Ok((quote!(#(#attributes)* #visibility #default), input.parse()?))
}

fn split_inner_attributes(braces: &Group) -> (TokenStream, Group) {
    let mut tokens = braces.stream().into_iter();
    let mut attributes = TokenStream::new();
    loop {
        let mut ahead = tokens.clone();
        match [ahead.next(), ahead.next(), ahead.next()] {
            [Some(hash), Some(bang), Some(list)]
                if is_punct(&hash, '#') && is_punct(&bang, '!') =>
            {
                quote!(#hash #bang #list).to_tokens(&mut attributes);
                tokens = ahead;
            }
            _ if attributes.is_empty() => return (attributes, braces.clone()),
            _ => return (attributes, regroup(braces, tokens.collect())),
        }
    }
}
