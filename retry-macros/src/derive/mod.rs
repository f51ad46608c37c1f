//! `#[derive(Classify)]`: one `match` with an arm for each variant.

mod attribute;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Data, DeriveInput, Error, Field, Fields, Member, Result, WherePredicate, parse_quote};

use self::attribute::{Attributes, Rule};
use crate::options::runtime_path;
use crate::tokens::{mentions, point_at};

pub fn expand(input: &DeriveInput) -> TokenStream {
    let (attributes, parsed) = Attributes::parse(&input.attrs);
    let runtime = runtime_path(attributes.runtime.as_ref());
    let mut derive =
        Derive { input, runtime: &runtime, default: attributes.rule, bounds: Vec::new() };
    // After a mistake the impl is still emitted, so that functions that need it report nothing.
    let body = parsed.and_then(|()| derive.body()).unwrap_or_else(Error::into_compile_error);

    let mut generics = input.generics.clone();
    generics.make_where_clause().predicates.extend(derive.bounds);
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let name = &input.ident;
    quote! {
        #[automatically_derived]
        impl #impl_generics #runtime::Classify for #name #type_generics #where_clause {
            fn classify(&self) -> #runtime::Class {
                #body
            }
        }
    }
}

struct Derive<'d> {
    input: &'d DeriveInput,
    runtime: &'d TokenStream,
    default: Option<Rule>,
    bounds: Vec<WherePredicate>,
}

impl Derive<'_> {
    fn body(&mut self) -> Result<TokenStream> {
        let input = self.input;
        let arms = match &input.data {
            Data::Struct(data) => self.arm(&quote!(Self), &input.ident, &data.fields, None)?,
            Data::Enum(data) => data
                .variants
                .iter()
                .map(|variant| {
                    let (attributes, parsed) = Attributes::parse(&variant.attrs);
                    let name = &variant.ident;
                    parsed.and_then(|()| {
                        self.arm(&quote!(Self::#name), name, &variant.fields, attributes.rule)
                    })
                })
                .collect::<Result<_>>()?,
            Data::Union(data) => {
                return Err(Error::new_spanned(
                    data.union_token,
                    "a union has no variants to classify: implement `Classify` by hand",
                ));
            }
        };
        Ok(quote!(match *self { #arms }))
    }

    fn arm(
        &mut self,
        path: &TokenStream,
        name: &Ident,
        fields: &Fields,
        rule: Option<Rule>,
    ) -> Result<TokenStream> {
        let runtime = self.runtime;
        if let Some(misplaced) =
            fields.iter().flat_map(|field| &field.attrs).find(|a| a.path().is_ident("classify"))
        {
            return Err(Error::new_spanned(
                misplaced,
                format!("a field has no class: put this on `{name}`"),
            ));
        }
        let rule = rule.or_else(|| self.default.clone()).ok_or_else(|| unclassified(name))?;
        let ((member, field), requirement, method) = match &rule {
            Rule::Transient => return Ok(quote!(#path { .. } => #runtime::Class::Transient,)),
            Rule::Permanent => return Ok(quote!(#path { .. } => #runtime::Class::Permanent,)),
            Rule::RetryAfter(named) => (
                hint_field(name, fields, named.as_ref())?,
                quote!(#runtime::requirements::DurationOrOption),
                quote!(class),
            ),
            Rule::Transparent => {
                (source_field(name, fields)?, quote!(#runtime::Classify), quote!(classify))
            }
        };
        let ty = &field.ty;
        if self
            .input
            .generics
            .type_params()
            .any(|param| mentions(ty.to_token_stream(), &param.ident))
        {
            self.bounds.push(parse_quote!(#ty: #requirement));
        }
        let value = Ident::new("retry_field", Span::mixed_site());
        let ask = point_at(ty, quote!(#requirement));
        Ok(quote!(#path { #member: ref #value, .. } => <#ty as #ask>::#method(#value),))
    }
}

fn unclassified(name: &Ident) -> Error {
    let message = format!(
        "`{name}` has no class, and a guess could repeat a declined payment or give up on a blip: \
         add `#[classify(transient)]`, `permanent`, `retry_after` or `transparent` to it, or to the \
         type as the default"
    );
    Error::new(name.span(), message)
}

/// The only field, or the one that passes `test`.
fn pick(fields: &Fields, test: impl Fn(&Member, &Field) -> bool) -> Option<(Member, &Field)> {
    fields.members().zip(fields).find(|(member, field)| fields.len() == 1 || test(member, field))
}

fn hint_field<'f>(
    name: &Ident,
    fields: &'f Fields,
    named: Option<&Member>,
) -> Result<(Member, &'f Field)> {
    let Some(named) = named else {
        let is_hint = |_: &Member, field: &Field| {
            field.ident.as_ref().is_some_and(|name| name == "retry_after")
        };
        return pick(fields, is_hint).ok_or_else(|| {
            let message = format!(
                "`retry_after` needs the field of `{name}` that holds the server's hint: give it one \
                 `Duration` field, or name it, as in `#[classify(retry_after = wait)]`"
            );
            Error::new(name.span(), message)
        });
    };
    fields.members().zip(fields).find(|(member, _)| member == named).ok_or_else(|| {
        Error::new_spanned(named, format!("`{name}` has no field `{}`", named.to_token_stream()))
    })
}

fn source_field<'f>(name: &Ident, fields: &'f Fields) -> Result<(Member, &'f Field)> {
    let is_marked = |_: &Member, field: &Field| {
        field
            .attrs
            .iter()
            .any(|attr| attr.path().is_ident("source") || attr.path().is_ident("from"))
    };
    let is_named =
        |_: &Member, field: &Field| field.ident.as_ref().is_some_and(|name| name == "source");
    pick(fields, is_marked).or_else(|| pick(fields, is_named)).ok_or_else(|| {
        let message = format!(
            "`transparent` asks the error inside `{name}`, but it has neither one field nor a \
             source: name a field `source`, or give it a class of its own"
        );
        Error::new(name.span(), message)
    })
}
