//! Writes the loop. `docs/architecture.md` shows a whole expansion.
//!
//! The body appears once, in an `async` block, so `?`, `return` and `bail!` end the attempt with
//! no rewriting. Nothing that an attempt returns lives past the end of a turn of the loop, so a
//! `!Send` error does not make the future `!Send`.

mod arguments;
mod setup;

pub use arguments::Arguments;

use proc_macro2::{Group, Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::Type;

use crate::options::{Options, Safety};
use crate::tokens::{infer_impl_trait, point_at};

/// Everything that the loop is written from.
pub struct Loop<'l> {
    pub options: &'l Options,
    pub arguments: Arguments,
    pub body: &'l Group,
    /// The type that the whole call returns, where it is written.
    pub result: Option<&'l Type>,
}

/// A variable that the user's code cannot see.
fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

impl Loop<'_> {
    /// Statements that end in the loop, which leaves by `return`.
    pub fn statements(&self) -> TokenStream {
        let options = self.options;
        let runtime = options.runtime();
        let [call, outcome, result, race, errors] =
            ["retry_call", "retry_outcome", "retry_result", "retry_race", "retry_errors"]
                .map(local);
        let mut setup = setup::statements(options, &self.arguments, &call);

        let attempt = self.attempt();
        let run = if options.has("blocking") {
            quote!(#call.run_blocking(#attempt))
        } else if options.has("hedge") {
            setup.extend(quote!(let mut #race = #runtime::__private::pin!(#runtime::__private::Race::EMPTY);));
            quote!(#call.race(#race.as_mut(), #attempt).await)
        } else {
            quote!(#call.run(#attempt).await)
        };

        let (body_type, finish, requirement) = if options.has("all_errors") {
            setup.extend(quote!(let mut #errors = #runtime::__private::Errors::NONE;));
            (quote!(_), quote!(collect(&mut #errors)), "IsResultOfFailure")
        } else {
            (self.result_type(), quote!(finish()), "IsResult")
        };
        // Through the trait, so that a wrong return type is one error and not also a mismatch.
        let returned = match self.result {
            Some(_) => self.requirement(requirement, &quote!(wrap(#result))),
            None => quote!(#result),
        };
        let (copies, steps) = (&self.arguments.before_attempt, self.steps());
        quote! {
            #setup
            loop {
                #copies
                let #outcome = #run;
                if let #runtime::__private::Some(#result) =
                    <#body_type as #runtime::requirements::IsResult<_, _>>::turn(#outcome.text(), #outcome, &mut #call)
                        #steps.#finish
                {
                    return #returned;
                }
            }
        }
    }

    /// What stands in for the loop after a mistake. The body means what it would have meant, so
    /// that the mistake is the only error.
    pub fn stand_in(&self) -> TokenStream {
        let (key, body, runtime) = (generated_key(self.options), self.body, self.options.runtime());
        let used = match &self.options.safety {
            Some(Safety::GeneratedKey(key)) => quote!(let _ = #key;),
            _ => quote!(),
        };
        if self.options.has("all_errors") {
            let attempt = self.attempt();
            quote!(#key #used let _ = #attempt; #runtime::__private::never())
        } else {
            quote!(#key #used match () { () => #body })
        }
    }

    /// The body as a future, or for `blocking` a closure.
    fn attempt(&self) -> TokenStream {
        let runtime = self.options.runtime();
        // A `return` fixes the block's type first, so that the body's values coerce to it.
        let type_hint = self.result.map(|_| {
            let value = if self.options.has("all_errors") {
                self.requirement("IsResultOfFailure", &quote!(body_type()))
            } else {
                let result = self.result_type();
                quote!(#runtime::__private::never::<#result>())
            };
            quote!(if false { return #value; })
        });
        let opening = if self.options.has("blocking") { quote!(||) } else { quote!(async) };
        let (arguments, body) = (&self.arguments.in_attempt, self.body);
        // The arm drops the body's temporaries before the arguments, as a function does.
        quote!(#opening { #type_hint #arguments match () { () => #body } })
    }

    /// The user's closures, each made where it is used.
    fn steps(&self) -> TokenStream {
        let options = self.options;
        let runtime = options.runtime();
        let mut steps = TokenStream::new();
        if options.can_interrupt() && !options.has("all_errors") {
            let convert = self.at_result(quote!(#runtime::requirements::FromInterrupted::convert));
            steps.extend(quote!(.interruptible(#convert)));
        }
        steps.extend(options.until.iter().map(|until| quote!(.until(#until))));
        steps.extend(match (&options.when, &options.causes[..]) {
            (Some(when), _) => quote!(.when(#when)),
            (None, []) => {
                let classify = self.at_result(quote!(#runtime::Classify::classify));
                quote!(.classify(#classify))
            }
            (None, causes) => {
                let error = local("retry_error");
                let borrow = self.at_result(quote!(&(*#error)));
                let outermost = quote!(#runtime::requirements::ErasedError::outermost(#borrow));
                let outermost = self.at_result(outermost);
                let listed = causes.iter().map(|cause| {
                    let classify = quote!(<#cause as #runtime::Classify>::classify);
                    quote!(|#error| #runtime::__private::class_as::<#cause>(#error, #classify))
                });
                quote!(.when(|#error| #runtime::__private::find_cause(#outermost, &[#(#listed),*])))
            }
        });
        steps.extend(options.on_retry.iter().map(|observe| quote!(.on_retry(#observe))));
        steps
    }

    fn result_type(&self) -> TokenStream {
        self.result.map_or_else(|| quote!(_), |result| infer_impl_trait(result.to_token_stream()))
    }

    /// A call on one of the result type's requirements.
    fn requirement(&self, name: &str, call: &TokenStream) -> TokenStream {
        let (runtime, result, name) =
            (self.options.runtime(), self.result_type(), Ident::new(name, Span::call_site()));
        quote!(<#result as #runtime::requirements::#name<_, _>>::#call)
    }

    /// Makes a type error in `tokens` underline the result type.
    fn at_result(&self, tokens: TokenStream) -> TokenStream {
        match self.result {
            Some(result) => point_at(result, tokens),
            None => tokens,
        }
    }
}

fn generated_key(options: &Options) -> Option<TokenStream> {
    let Some(Safety::GeneratedKey(key)) = &options.safety else { return None };
    let runtime = options.runtime();
    Some(quote!(let #key = &#runtime::IdempotencyKey::generate();))
}
