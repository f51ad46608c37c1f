//! Notes the calls that empty something or write over HTTP.

use super::Emptying;
use super::place::{self, Reach};
use super::scopes::Origin;
use super::token::{Token, arguments, text_at, text_before};
use super::walk::{Walker, Within};

impl<'t> Walker<'t> {
    pub(super) fn note_effect(&mut self, tokens: &'t [Token], index: usize, within: Within<'t>) {
        match &*tokens[index].text {
            "post" | "POST" => self.note_http_write(tokens, index, "POST"),
            "patch" | "PATCH" => self.note_http_write(tokens, index, "PATCH"),
            "drain" | "split_off" => self.note_emptying(tokens, index, "", within),
            "take" | "replace" => self.note_emptying(tokens, index, "mem::", within),
            _ => {}
        }
    }

    /// What the closure that is the argument at `index` is handed, as in `queues.iter_mut().map(..)`.
    pub(super) fn item_origin(&self, tokens: &'t [Token], index: usize) -> Option<Origin<'t>> {
        let visits_items = matches!(
            text_before(tokens, index, 1),
            "map" | "flat_map" | "filter_map" | "and_then" | "for_each" | "try_for_each"
        );
        if !visits_items || text_before(tokens, index, 2) != "." {
            return None;
        }
        let receiver = place::receiver(tokens, index - 2);
        // The items of a bare `stream.map(..)` are not parts of it.
        let place = place::parse(receiver).filter(|p| p.is_reference && receiver.len() > 1)?;
        self.scopes.origin(&place)
    }

    fn note_http_write(&mut self, tokens: &[Token], index: usize, method: &'static str) {
        let is_request = match text_before(tokens, index, 1) {
            "." => arguments(tokens, index).is_some(),
            "::" => text_before(tokens, index, 2) == "Method",
            _ => false,
        };
        if is_request {
            self.facts.http_write.get_or_insert((method, tokens[index].span));
        }
    }

    /// `module` is empty for a method.
    fn note_emptying(
        &mut self,
        tokens: &'t [Token],
        index: usize,
        module: &str,
        within: Within<'t>,
    ) {
        let origin_of = |target| self.scopes.origin(&place::parse(target)?);
        let first = arguments(tokens, index).and_then(|all| all.split(|t| t.text == ",").next());
        let (is_method, owner) = (module.is_empty(), text_before(tokens, index, 2));
        let origin = match (text_before(tokens, index, 1), first) {
            (".", Some(_)) if is_method => origin_of(place::receiver(tokens, index - 1)),
            (".", _) => None,
            ("::", Some(first)) if owner == "mem" => origin_of(first),
            ("::", None) if owner == "mem" => within.item,
            // Of other spellings, only these are likely to be the standard library's.
            (before, Some(first))
                if (before == "::") == is_method && text_at(first, 1) == "mut" =>
            {
                origin_of(first)
            }
            _ => None,
        };
        if let Some(origin) = origin.filter(|origin| origin.reach != Reach::Detached) {
            self.facts.emptyings.push(Emptying {
                variable: origin.variable.to_owned(),
                is_shared: origin.reach == Reach::Locked,
                operation: format!("{module}{}", tokens[index].text),
                span: tokens[index].span,
            });
        }
    }
}
