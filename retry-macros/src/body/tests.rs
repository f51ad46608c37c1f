use proc_macro2::{Delimiter, Group, Ident, Span};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::{Facts, Replacer, Usage};

fn x() -> Ident {
    Ident::new("x", Span::call_site())
}

fn facts(body: &str) -> Facts {
    Facts::of(&Group::new(Delimiter::Brace, body.parse().unwrap()), [&x()])
}

/// Asserts that `test` holds for each of `yes` and for none of `no`.
fn assert_splits(test: impl Fn(&Facts) -> bool, yes: &[&str], no: &[&str]) {
    let wrong = |bodies: &[&str], expected| {
        let wrong = bodies.iter().filter(|body| test(&facts(body)) != expected);
        wrong.map(|body| body.to_string()).collect::<Vec<_>>()
    };
    assert_eq!((wrong(yes, true), wrong(no, false)), (vec![], vec![]));
}

#[test]
fn a_use_is_told_from_a_namesake() {
    assert_splits(
        |facts| facts.uses(&x()).next().is_some(),
        &[
            "match a { A => query::<_, Row>(sql).bind(x), B => 0 }",
            "match a { A => |p, q| x, B => f }",
            "match a { A => <Map<K, V>>::from(x), B => 0 }",
            "match a { A(x) => {} B => x }",
            "impl Drop for G {} if ready(x) {} for y in z {}",
            "json!({ x: 1 })",
            "info!(x = x)",
            "if let Some(x) = a {} else { x }",
            "let a = if let Some(b) = c { 1 } else { x };",
        ],
        &[
            "info!(x = 1, \"sent\")",
            "vec![Request { x: 1 }]",
            "if !(Request { x: 1 }.is_empty() || has(\"{x}\")) {}",
            "use module::{x, y};",
            "f(|x| parse::<A, B>(x))",
            "f(|x| -> Result<A, B> { x })",
            "f(|a: Map<K, V>, x| x)",
            "f(&mut |x| x)",
        ],
    );
}

#[test]
fn giving_a_variable_away_is_told_from_lending_it() {
    assert_splits(
        |facts| facts.has_use(&x(), &[Usage::GivenAway]),
        &["f(x)", "Ok(Session { client: x })", "let y = x;", "x.into_parts()", "x"],
        &[
            "f(&x)",
            "f(&mut x)",
            "match x { A(a) => a }",
            "let A { a } = x;",
            "x.a.into()",
            "x[0]",
            "info!(\"{}\", x)",
        ],
    );
}

#[test]
fn emptying_is_followed_through_aliases_and_locks() {
    assert_splits(
        |facts| facts.emptyings.iter().any(|emptying| emptying.is_of(&x())),
        &[
            "match x.queues.get_mut(k) { Some(queue) => queue.drain(..), None => return }",
            "match x { Idle => {} Buffering(bytes) => mem::take(bytes) }",
            "match x.state { Buffering(ref mut bytes) => mem::take(bytes) }",
            "let (a, b) = (&mut y.a, &mut x.b); b.drain(..)",
            "for (i, queue) in x.queues.iter_mut().enumerate() { queue.drain(..) }",
            "x.queues.values_mut().flat_map(|queue| queue.drain(..))",
            "x.pending.as_mut().map(std::mem::take)",
            "x.queues.get_mut(k).context(\"none\")?.drain(..)",
            "mem::take::<Vec<u8>>(&mut x.bytes)",
            "Vec::drain(&mut x.bytes, ..)",
            "take(&mut x.bytes)",
            "let queue = x.queue.clone(); queue.lock().await.drain(..)",
            "let queue = Arc::clone(&x.queue); let mut all = queue.lock().unwrap(); all.drain(..)",
            "let queue = &x.queue; mem::take(&mut *queue.lock())",
            "x.shard(k).lock().unwrap().drain(..)",
            "let queue: &mut dyn Queue<Item = u8> = &mut x.queue; queue.drain(..)",
        ],
        &[
            "let mut reply = x.client.write(request).await?; reply.rows.drain(..)",
            "let mut entry = x.store.entry(id).await?; mem::take(&mut entry.body)",
            "let mut rest = &x.bytes[..]; mem::take(&mut rest)",
            "let mut count = *x.count.lock(); mem::replace(&mut count, 0)",
            "let mut count = x.state.lock().count; mem::replace(&mut count, 0)",
            "let mut copy = x.queue.lock().clone(); copy.drain(..)",
            "let (a, b) = (fresh(), &mut x.b); a.drain(..)",
            "match x.fetch().await { Ok(mut rows) => rows.drain(..) }",
            "x.map(|mut chunk| chunk.split_off(4))",
            "x.names.iter().take(3)",
            "let mut copy = Vec::clone(x); copy.drain(..)",
            "x.queues.iter_mut().map(|queue| |mut other| other.drain(..))",
        ],
    );
}

#[test]
fn a_new_value_under_the_same_name_is_a_replacement() {
    let replaces_id = |facts: &Facts| {
        facts.replacements(&x()).iter().any(|replacement| match &replacement.by {
            Replacer::Let => true,
            Replacer::LetMut => false,
            Replacer::Assignment(fields) => fields.first().is_none_or(|field| field == "id"),
        })
    };
    assert_splits(
        replaces_id,
        &[
            "let x = match generate() { Ok(x) => x, Err(_) => return };",
            "let x = generate().map(|x| x.to_string());",
            "let mut x = x.clone(); x.id = generate();",
            "let mut x = x.clone(); x.id += 1;",
            "send(Order { id: generate(), ..x })",
            "send(Order { cents: 1, id, ..x.clone() })",
        ],
        &[
            "let x = x.trim(); let x = format!(\"{x}\");",
            "let mut x = x.clone(); x.cents = 1; x.id == other; x.id <= other",
            "send(Order { cents: 1, ..x })",
            "send(Page { id: 1, rows: ..x })",
        ],
    );
}

#[test]
fn half_typed_bodies_cause_no_panic_and_invent_no_use() {
    const PIECES: &str = "x y X let if else while for in match fn impl use move mut ref mem take \
        drain lock map clone await = => -> : :: ; , . .. | || & * ! < > ? # 0.1 \"{x}\" \"{:y$\"";
    fn soup(pieces: &[&str], depth: u32, random: &mut StdRng) -> String {
        let piece = |random: &mut StdRng| match random.random_range(0..12) {
            0 if depth > 0 => format!("({})", soup(pieces, depth - 1, random)),
            1 if depth > 0 => format!("{{{}}}", soup(pieces, depth - 1, random)),
            _ => pieces[random.random_range(0..pieces.len())].to_owned(),
        };
        (0..random.random_range(0..14)).map(|_| piece(random) + " ").collect()
    }
    let pieces: Vec<_> = PIECES.split_whitespace().collect();
    let mut random = StdRng::seed_from_u64(1);
    for _ in 0..20_000 {
        let body = soup(&pieces, 3, &mut random);
        assert!(facts(&body).uses(&x()).count() <= body.matches('x').count(), "{body}");
    }
}

#[test]
fn long_bodies_need_neither_a_deep_stack_nor_quadratic_time() {
    for piece in ["x.map(|a| a).drain(..).", "let a = x, ", "for x ", "match x {} ", "a::<x, "] {
        assert!(facts(&piece.repeat(20_000)).uses(&x()).next().is_some(), "{piece}");
    }
}
