//! What comes before the loop: the function's statics, and a call with the options' values.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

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
    let mut values = Values::default();
    let policy = policy(options, &runtime, &mut values);
    let mut settings: Vec<_> = options
        .guards
        .iter()
        .map(|guard| self::guard(guard, arguments, &runtime, &mut values))
        .collect();

    if let Some(source) = &options.deadline_from {
        let borrow = point_at(source, quote!(&(#source)));
        let read = point_at(source, quote!(#runtime::HasDeadline::deadline(#borrow)));
        let deadline = values.evaluate("deadline", &read);
        settings.push(quote!(deadline(#deadline)));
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
        let key = values.evaluate("key", &checked);
        settings.push(quote!(keyed(#key)));
    }
    settings.extend(options.has("retry_nested").then(|| quote!(retry_nested())));
    settings
        .extend((options.has("all_errors") || options.has("until")).then(|| quote!(measured())));
    let Values(values) = values;
    let slot = if options.is_timed() { quote!(Timed<'_>) } else { quote!(Untimed) };
    quote! {
        #site #key #values
        let mut #call = #runtime::__private::Call::<_, #runtime::__private::#slot>::new(move || {
            #runtime::__private::Settings::new(&__RETRY_SITE, #policy) #(.#settings)*
        });
        #call.begin();
    }
}

/// The statements that evaluate the user's expressions. The closure that makes the settings runs
/// many times, so it only names their variables.
#[derive(Default)]
struct Values(TokenStream);

impl Values {
    fn evaluate(&mut self, name: &str, expr: &TokenStream) -> Ident {
        let variable = local(&format!("retry_{name}"));
        self.0.extend(quote!(let #variable = #expr;));
        variable
    }

    /// An assignment, because a `let` would keep alive a temporary that `expr` borrows.
    fn evaluate_as(&mut self, name: &str, ty: &TokenStream, expr: &impl ToTokens) -> Ident {
        let variable = local(&format!("retry_{name}"));
        self.0.extend(quote!(let #variable: #ty; #variable = #expr;));
        variable
    }
}

fn policy(options: &Options, runtime: &TokenStream, values: &mut Values) -> TokenStream {
    let mut policy = match &options.policy {
        Some(policy) => {
            let borrow = point_at(policy, quote!(&(#policy)));
            let copy = quote!(<#runtime::Policy as #runtime::__private::Clone>::clone(#borrow));
            let policy = values.evaluate("policy", &copy);
            if !options.has("hedge") {
                values.0.extend(quote!(__RETRY_SITE.warn_of_hedge(&#policy);));
            }
            quote!(#policy)
        }
        None => quote!(#runtime::Policy::new()),
    };
    for (name, value) in &options.settings {
        let argument = match value {
            Value::Max(None) => {
                policy.extend(quote!(.unlimited()));
                continue;
            }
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
            Value::Expr(expr) => {
                let (ty, expr) = match *name {
                    "max" => (
                        quote!(_),
                        point_at(expr, quote!(#runtime::requirements::RetryCount::retries(#expr))),
                    ),
                    "factor" => (
                        quote!(#runtime::__private::f64),
                        point_at(expr, quote!(#runtime::__private::From::from(#expr))),
                    ),
                    "jitter" => (quote!(#runtime::Jitter), quote!(#expr)),
                    _ => (quote!(#runtime::__private::Duration), quote!(#expr)),
                };
                values.evaluate_as(name, &ty, &expr).to_token_stream()
            }
        };
        let setter = Ident::new(name, Span::call_site());
        policy.extend(quote!(.#setter(#argument)));
    }
    policy
}

/// The setter call for a budget or a breaker.
fn guard(
    guard: &Guard,
    arguments: &Arguments,
    runtime: &TokenStream,
    values: &mut Values,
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
            values.0.extend(quote!(static #name: #runtime::#ty = #value;));
            return quote!(#setter(&#runtime::__private::Lent::own(&#name)));
        }
        GuardSource::Place(place) => match as_name(place).filter(|name| arguments.is_owned(name)) {
            Some(parameter) => shareable(place, parameter),
            None => {
                let mut borrow = point_at(place, quote!(&(#place)));
                if matches!(place, syn::Expr::Path(_)) && guard.borrowed_variable().is_none() {
                    // The compiler explains here why a `const`, new at each use, must be a `static`.
                    borrow = point_at(place, quote!(&*const { #borrow }));
                }
                let held =
                    values.evaluate_as(&format!("held_{option}"), &quote!(&#runtime::#ty), &borrow);
                quote!(#runtime::__private::Lent::Shared(#held))
            }
        },
        GuardSource::Computed(expr) => {
            // As an argument, a borrowed temporary is an error, where a `let` would keep it alive.
            let held = quote!(#runtime::__private::identity(#expr));
            let value = values.evaluate(&format!("held_{option}"), &held);
            shareable(expr, &value)
        }
    };
    let lent = values.evaluate(option, &lent);
    quote!(#setter(&#lent))
}
