//! What comes before the loop: the function's statics, and a call with the options' values.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote};

use super::{Arguments, generated_key, local};
use crate::options::{Guard, GuardSource, Options, Safety, Value};
use crate::tokens::{as_name, point_at};

pub fn statements(options: &Options, arguments: &Arguments, call: &Ident) -> TokenStream {
    let runtime = options.runtime();
    let site = match &options.name {
        Some(name) => {
            quote!(static __RETRY_SITE: #runtime::__private::Site = #runtime::__private::Site::named(#name);)
        }
        None => quote! {
            enum __RetryHere {}
            static __RETRY_SITE: #runtime::__private::Site = #runtime::__private::Site::around::<__RetryHere>();
        },
    };
    let key = generated_key(options);
    let policy = policy(options, &runtime);
    // What the call borrows is declared before it, so that it is dropped after it.
    let mut held = TokenStream::new();
    let mut settings = Vec::new();
    for guard in &options.guards {
        settings.push(self::guard(guard, arguments, &runtime, &mut held));
    }
    if let Some(source) = &options.deadline_from {
        let borrow = point_at(source, quote!(&(#source)));
        let read = point_at(source, quote!(#runtime::HasDeadline::deadline(#borrow)));
        settings.push(quote!(deadline(#read)));
    }
    let key_place = match &options.safety {
        Some(Safety::Key(key)) => Some(quote!(#key)),
        Some(Safety::GeneratedKey(key)) => Some(quote!(#key)),
        _ => None,
    };
    if let Some(key) = key_place {
        let borrow = point_at(&key, quote!(&(#key)));
        let checked =
            point_at(&key, quote!(#runtime::requirements::KeyIsDisplay::borrow_key(#borrow)));
        settings.push(quote!(keyed(#checked)));
    }
    settings.extend(options.has("retry_nested").then(|| quote!(retry_nested())));
    settings.extend((options.has("all_errors") || options.has("until")).then(|| quote!(measure())));
    settings.extend((options.has("policy") && !options.has("hedge")).then(|| quote!(no_hedging())));
    quote! {
        #site #key #held
        let mut #call = #runtime::__private::Call::new(&__RETRY_SITE, #policy);
        #(#call.#settings;)*
        #call.begin();
    }
}

fn policy(options: &Options, runtime: &TokenStream) -> TokenStream {
    let start = match &options.policy {
        Some(policy) => {
            let borrow = point_at(policy, quote!(&(#policy)));
            quote!(<#runtime::Policy as #runtime::__private::Clone>::clone(#borrow))
        }
        None => quote!(#runtime::Policy::new()),
    };
    let setters = options.settings.iter().map(|(name, value)| {
        let argument = match value {
            Value::Max(None) => return quote!(unlimited()),
            Value::Max(Some(retries)) => quote!(#retries),
            Value::Factor(factor) => quote!(#factor),
            Value::Jitter(variant) => {
                let variant = Ident::new(variant, Span::call_site());
                quote!(#runtime::Jitter::#variant)
            }
            Value::Duration(duration) => {
                let (seconds, nanos) =
                    (duration.as_secs(), Literal::u32_suffixed(duration.subsec_nanos()));
                quote!(#runtime::__private::Duration::new(#seconds, #nanos))
            }
            Value::Expr(expr) if *name == "max" => {
                point_at(expr, quote!(#runtime::requirements::RetryCount::retries(#expr)))
            }
            Value::Expr(expr) if *name == "factor" => {
                point_at(expr, quote!(#runtime::__private::From::from(#expr)))
            }
            Value::Expr(expr) => quote!(#expr),
        };
        let setter = Ident::new(name, Span::call_site());
        quote!(#setter(#argument))
    });
    quote!(#start #(.#setters)*)
}

/// The setter call for a budget or a breaker. Whatever it needs declared is added to `held`.
fn guard(
    guard: &Guard,
    arguments: &Arguments,
    runtime: &TokenStream,
    held: &mut TokenStream,
) -> TokenStream {
    let option = guard.kind.option();
    let (setter, ty) = (format_ident!("{option}"), format_ident!("{}", guard.kind.type_name()));
    let shareable = |expr: &syn::Expr, value: &Ident| {
        let borrow = point_at(expr, quote!(&(#value)));
        let requirement = quote!(#runtime::requirements::SharedBetweenCalls::<#runtime::#ty>);
        let lend = point_at(expr, quote!(#requirement::lend));
        quote!(#lend(#borrow, &__RETRY_SITE))
    };
    let lent = match &guard.source {
        GuardSource::Off => return quote!(no_budget()),
        GuardSource::Own(inline) => {
            let name = format_ident!("__RETRY_{}", option.to_uppercase());
            let value =
                inline.as_ref().map_or_else(|| quote!(#runtime::#ty::new()), |expr| quote!(#expr));
            held.extend(quote!(static #name: #runtime::#ty = #value;));
            quote!(#runtime::__private::Lent::own(&#name))
        }
        GuardSource::Place(place) => match as_name(place).filter(|name| arguments.is_owned(name)) {
            Some(parameter) => shareable(place, parameter),
            None => {
                let mut borrow = point_at(place, quote!(&(#place)));
                if matches!(place, syn::Expr::Path(_)) && guard.borrowed_variable().is_none() {
                    // The compiler explains here why a `const`, new at each use, must be a `static`.
                    borrow = point_at(place, quote!(&*const { #borrow }));
                }
                quote!(#runtime::__private::Lent::Shared(#borrow))
            }
        },
        GuardSource::Computed(expr) => {
            let value = local(&format!("retry_{option}"));
            // As an argument, a borrowed temporary is an error, where a `let` would keep it alive.
            held.extend(quote!(let #value = #runtime::__private::identity(#expr);));
            shareable(expr, &value)
        }
    };
    quote!(#setter(#lent))
}
