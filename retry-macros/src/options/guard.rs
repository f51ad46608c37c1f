//! Where a `budget` or a `breaker` comes from.

use proc_macro2::Ident;
use syn::Expr;

use crate::tokens::{as_name, is_variable, ungroup_expr};

pub struct Guard {
    pub kind: GuardKind,
    pub source: GuardSource,
}

#[derive(Clone, Copy)]
pub enum GuardKind {
    Budget,
    Breaker,
}

pub enum GuardSource {
    Off,
    /// The function's own, with the defaults or built inline.
    Own(Option<Expr>),
    /// A `static`, a variable, or a field of one.
    Place(Expr),
    /// Anything else, which must turn out to be a reference or an `Arc`.
    Computed(Expr),
}

impl GuardKind {
    pub fn option(self) -> &'static str {
        match self {
            Self::Budget => "budget",
            Self::Breaker => "breaker",
        }
    }

    pub fn type_name(self) -> &'static str {
        match self {
            Self::Budget => "Budget",
            Self::Breaker => "Breaker",
        }
    }
}

impl Guard {
    pub fn switched(kind: GuardKind, on: bool) -> Self {
        Self { kind, source: if on { GuardSource::Own(None) } else { GuardSource::Off } }
    }

    pub fn from_expr(kind: GuardKind, written: &Expr) -> Self {
        let mut expr = match ungroup_expr(written) {
            Expr::Reference(reference) => ungroup_expr(&reference.expr).clone(),
            other => other.clone(),
        };
        let source = if let Some(constructor) = inline_constructor(&mut expr, kind) {
            // `default` is not `const`.
            *constructor = Ident::new("new", constructor.span());
            GuardSource::Own(Some(expr))
        } else if matches!(expr, Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Unary(_)) {
            GuardSource::Place(expr)
        } else {
            GuardSource::Computed(expr)
        };
        Self { kind, source }
    }

    pub fn expr(&self) -> Option<&Expr> {
        match &self.source {
            GuardSource::Off | GuardSource::Own(None) => None,
            GuardSource::Own(Some(expr))
            | GuardSource::Place(expr)
            | GuardSource::Computed(expr) => Some(expr),
        }
    }

    /// The variable of which the guard is a part, and which the call therefore borrows.
    pub fn borrowed_variable(&self) -> Option<&Ident> {
        let GuardSource::Place(place) = &self.source else { return None };
        as_name(root_of(place)).filter(|name| is_variable(&name.to_string()))
    }
}

fn root_of(place: &Expr) -> &Expr {
    match ungroup_expr(place) {
        Expr::Field(field) => root_of(&field.base),
        Expr::Index(index) => root_of(&index.expr),
        Expr::Unary(deref) => root_of(&deref.expr),
        root => root,
    }
}

/// The `new` of `Breaker::new().setter(..)`.
fn inline_constructor(expr: &mut Expr, kind: GuardKind) -> Option<&mut Ident> {
    match expr {
        Expr::MethodCall(setter) => inline_constructor(&mut setter.receiver, kind),
        Expr::Call(call) => {
            let Expr::Path(function) = &mut *call.func else { return None };
            let mut segments =
                function.path.segments.iter_mut().rev().map(|segment| &mut segment.ident);
            let constructor =
                segments.next().filter(|name| *name == "new" || *name == "default")?;
            segments.next().filter(|ty| *ty == kind.type_name()).map(|_| constructor)
        }
        _ => None,
    }
}
