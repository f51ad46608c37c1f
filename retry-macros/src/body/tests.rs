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
            "format!(\"{x}\")",
            "format!(\"{a:x$}\")",
            "format!(\"{a:>1$.x$}\")",
            "format!(\"{{{x}\")",
            "format!(\"{ x }\")",
            "let mut a = 1; x = 2;",
            "f!(a; x = 1)",
            "a != x",
            "a..x",
            "{ let x = 1; } x",
            "for x in x {}",
            "for x in a {} x",
            "while let Some(x) = a {} x",
            "if a && let Some(x) = b {} x",
            "let Some(x) = a else { return x };",
            "let a: [u8; 2] = b; x",
            "let (#[cfg(x)] a,) = b; x",
            "let A { x: a } = b; x",
            "let x::A(a) = b; x",
            "let x!(a) = b; x",
            "let f: fn(u8) = x;",
            "f(g as fn(u8), x)",
            "fn f() {} x",
            "use a; x",
            "let f: &dyn for<'a> Fn(&'a u8) = g(x); for a in b {}",
            "a | x | b",
            "f(|x| 1, x)",
            "let f = |x| 1; x",
            "f(|a: x| x)",
            "f(|| x, |b| b)",
            "f(|x)",
            "match a { A(x) => 1, B => x }",
            "match a { A => {} B { y } if x => 1 }",
            "match a { A if x => 1 }",
            "match x {}",
            "match a { A(x) => if b {} else {} B => x }",
            "f::<A<B<C>>, D>(x)",
            "a::b < x && c > d",
            "r#x",
            "f!(let x = 1 let y = 2); x",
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
            "a.x",
            "a::x",
            "x::a",
            "x!()",
            "'x: loop { break 'x; }",
            "f!('x)",
            "f!(a, x = 1)",
            "f(\"{x}\")",
            "format!(\"{{x}}\")",
            "format!(\"x {a:x} {b:_x$} {c:ax$}\")",
            "let x = 1; x",
            "let (a, [x]) = b; x",
            "let ref mut x = a; x",
            "let A { a: x } = b; x",
            "let a: Map<K, V = u8> = { let x = 1; x };",
            "for x in a { x }",
            "while let Some(x) = a { x }",
            "if a && let Some(x) = b { x }",
            "if let Some(a) = b && let Some(x) = a { x }",
            "fn f(x: u8) { x }",
            "impl<T> A for T { const B: u8 = x; }",
            "use ::a::{x};",
            "let f = |x| x;",
            "A { f: |x| x }",
            "return |x| x",
            "f(async |x| x)",
            "f(move |a, x| x)",
            "match a { A => |x| x }",
            "match a { A(x) => x }",
            "match a { A => 1, B(x) if x => x }",
            "match a { A => {} B(x) => x }",
            "match a { A(x) => { x } B => 0 }",
            "match a { A => { let b = 1; } B => b, C(x) => x }",
            "match a { A(x) => if b { 1 } else if c { 2 } else { x } B => 0 }",
            "match a { A(x) => { 1 }.max(x), B => 0 }",
            "match if a { b } else { c } { A(x) => x }",
            "f::<x>()",
            "f::<A<B<C>>, x>()",
            "f::<A<B>, fn() -> x>()",
            "f!(let x = 1 let y = x)",
        ],
    );
}

#[test]
fn giving_a_variable_away_is_told_from_lending_it() {
    assert_splits(
        |facts| facts.has_use(&x(), &[Usage::GivenAway]),
        &[
            "f(x)",
            "f(x, 1)",
            "Ok(Session { client: x })",
            "let y = x;",
            "let mut y = x;",
            "x.into_parts()",
            "x.into()",
            "x",
            "for a in x {}",
            "if !(f(x)) {}",
            "a = !(f(x))",
            "match f(x) { A => 1 }",
        ],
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
fn a_borrow_is_of_the_variable_and_not_of_what_a_call_returns() {
    assert_splits(
        |facts| facts.has_use(&x(), &[Usage::Borrowed]),
        &["f(&x)", "f(&*x)", "f(&x.a.0)", "f(&x[0])"],
        &[
            "f(*x)",
            "f(a * x)",
            "f(&-x)",
            "f(&x.a())",
            "f(&x(1))",
            "f(&x?)",
            "f(&x.await)",
            "f(&mut x)",
        ],
    );
}

#[test]
fn a_fragment_of_a_declarative_macro_is_read_like_any_other_code() {
    let fragment = Group::new(Delimiter::None, quote::quote!(x));
    let body = Group::new(Delimiter::Brace, quote::quote!(f(&#fragment)));
    assert!(Facts::of(&body, [&x()]).has_use(&x(), &[Usage::Borrowed]));
}

#[test]
fn a_use_knows_its_fields() {
    let fields = |body| facts(body).uses(&x()).next().unwrap().fields.join(" ");
    assert_eq!(
        ["x", "x.a.r#type.len()", "x.0.1.b", "x.a.await.b"].map(fields),
        ["", "a type", "0 1 b", "a"]
    );
}

#[test]
fn move_closures_and_blocks_take_what_they_use() {
    assert_splits(
        |facts| facts.is_moved_into_closure(&x()),
        &["f(move || x)", "async move { f(&x) }", "f(move |a| g(|| x))", "async move { || x }"],
        &["f(|| x)", "async { x }", "f(move || a, x)", "f(move |x| x)"],
    );
}

#[test]
fn only_a_mut_copy_of_the_old_value_may_change() {
    assert_splits(
        |facts| {
            facts
                .replacements(&x())
                .iter()
                .any(|replacement| matches!(replacement.by, Replacer::LetMut))
        },
        &["let mut x = x.clone();", "let x = x.clone(); let mut x = x.clone();"],
        &["let x = x.clone();", "let mut y = x.clone();"],
    );
}

#[test]
fn a_receiver_is_read_up_to_its_limit() {
    let drains = |start: &str| {
        !facts(&format!("a; {start}{}.drain(..)", ".a".repeat(31))).emptyings.is_empty()
    };
    assert_eq!(["x", "x?", "x??", "x???"].map(drains), [true, true, false, false]);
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
            "x.split_off(1)",
            "mem::replace(&mut x.a, b)",
            "mem::take(x)",
            "(&mut x.a).drain(..)",
            "(*x).a.drain(..)",
            "x.0.drain(..)",
            "x.a[0].drain(..)",
            "Arc::clone(&x).lock().drain(..)",
            "std::sync::Arc::clone(&x.a).lock().drain(..)",
            "if a {} x.drain(..)",
            "if a {} (x).drain(..)",
            "a + x.drain(..)",
            "return (x).drain(..)",
            "f(1) as T; x.drain(..)",
            "let a = x; a.drain(..)",
            "let Some(a) = x.get_mut(0) else { return }; a.drain(..)",
            "if let Some(a) = x.get_mut(0) { a.drain(..) }",
            "let (a, b,) = (fresh(), &mut x.b); b.drain(..)",
            "if let (a, b) = (fresh(), &mut x.b) { b.drain(..) }",
            "let (a, ..) = (&mut x.a, 1, 2); x.drain(..)",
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
            "x.drain",
            "x.take(&mut x.a)",
            "x.replace(a, b)",
            "a.drain(&mut x.a)",
            "drain(&mut x.a)",
            "Cell::take(&mut x.a)",
            "Option::take(x)",
            "take(x)",
            "take(&x.a)",
            "x.iter_mut().map(Option::take)",
            "x.iter_mut().any(|a| a.drain(..))",
            "x.iter_mut(); map(|a| a.drain(..))",
            "x.items.map(|a| a.drain(..))",
            "let mut rest = &x; mem::take(&mut rest)",
            "let mut a = x.a[0]; a.drain(..)",
            "let mut a = x.get_mut()[0]; a.drain(..)",
            "let mut a = x.a; a.drain(..)",
            "clone(x).lock().drain(..)",
            "Vec::from(x).lock().drain(..)",
            "x.a.filter(f).drain(..)",
            "x.write(a).drain(..)",
            "let x = vec![]; x.drain(..)",
            "let (a, b) = (&mut x.a, fresh()); b.drain(..)",
            "match x.a { A(ref b) => b.drain(..) }",
            "match x.a { A(mut b) => b.drain(..) }",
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
            "let x = x.clone(); x = fresh();",
            "log(x); let x = fresh();",
            "if let Some(x) = fresh() {}",
        ],
        &[
            "let x = x.trim(); let x = format!(\"{x}\");",
            "let mut x = x.clone(); x.cents = 1; x.id == other; x.id <= other",
            "send(Order { cents: 1, ..x })",
            "send(Page { id: 1, rows: ..x })",
            "x.id = 1;",
            "for x in fresh() {}",
            "f(id, ..x)",
            "send(Order { id: 1, x })",
            "send(Order { id: 1, x, ..base })",
            "send(Order { cents: id, ..x })",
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
