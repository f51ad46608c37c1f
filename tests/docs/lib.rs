//! Runs the code in the README and the manual as doctests.

#![cfg(doctest)]

macro_rules! pages {
    ($($(#[$needs:meta])? $name:ident: $path:literal,)*) => {$(
        $(#[$needs])?
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    architecture: "docs/architecture.md",
    deadlines: "docs/deadlines.md",
    #[cfg(feature = "serde")]
    operating: "docs/operating.md",
    #[cfg(feature = "clients")]
    errors: "docs/errors.md",
    #[cfg(feature = "clients")]
    services: "docs/services.md",
    overload: "docs/overload.md",
    policy: "docs/policy.md",
    recipes: "docs/recipes.md",
    testing: "docs/testing.md",
}
