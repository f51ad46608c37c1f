use std::cell::Cell;
use std::io;
use std::pin::{Pin, pin};
use std::sync::Arc;

use retry_runtime::retry;

use crate::{flaky, sent};

/// `Send`, but neither `Sync` nor `Clone`.
#[derive(Default)]
struct Connection {
    uses: Cell<u32>,
}

fn count_use(connection: impl std::borrow::BorrowMut<Connection>) {
    connection.borrow().uses.update(|uses| uses + 1);
}

impl Connection {
    #[retry(idempotent)]
    async fn open() -> io::Result<Self> {
        Ok(Self { uses: flaky().await?.into() })
    }

    #[retry(idempotent)]
    async fn by_mut(&mut self) -> io::Result<u32> {
        self.uses.update(|uses| uses + 1);
        flaky().await?;
        Ok(self.uses.get())
    }

    #[retry(idempotent)]
    async fn moves_the_reference(&mut self) -> io::Result<u32> {
        struct Nested;
        impl Nested {
            fn own_self(self) -> Self {
                self
            }
        }
        Nested.own_self();
        self::count_use(self);
        flaky().await
    }

    #[retry(idempotent)]
    async fn by_value(self) -> io::Result<u32> {
        self.uses.update(|uses| uses + 1);
        flaky().await?;
        Ok(self.uses.get())
    }

    #[retry(idempotent)]
    async fn boxed(mut self: Box<Self>) -> io::Result<u32> {
        *self.uses.get_mut() += 1;
        flaky().await?;
        Ok(self.uses.get())
    }

    #[retry(idempotent)]
    async fn pinned(self: Pin<&mut Self>) -> io::Result<u32> {
        let this = self.get_mut();
        *this.uses.get_mut() += 1;
        flaky().await?;
        Ok(this.uses.get())
    }
}

#[derive(Debug)]
struct Client {
    name: String,
    retries: usize,
}

impl Client {
    #[retry(max = self.retries, idempotent)]
    async fn by_ref(&self) -> io::Result<&str> {
        flaky().await?;
        Ok(&self.name)
    }

    #[retry(idempotent)]
    async fn borrows_without_changing(&mut self) -> io::Result<&str> {
        flaky().await?;
        Ok(&self.name)
    }

    #[retry(idempotent)]
    async fn formats_itself(&mut self) -> io::Result<String> {
        self.retries += 1;
        flaky().await?;
        Ok(format!("{self:?}"))
    }

    #[retry(idempotent)]
    async fn shared(self: Arc<Self>) -> io::Result<String> {
        let name = tokio::spawn(async move { self.name.clone() }).await?;
        flaky().await.map(|_| name)
    }

    #[retry(when = |_| self.retries > 0, on_retry = |_| self.retries += 1, idempotent)]
    async fn options_borrow_in_turn(&mut self) -> io::Result<usize> {
        self.name.push('!');
        flaky().await.map(|_| self.retries)
    }
}

fn client() -> Client {
    Client { name: "ada".into(), retries: 2 }
}

#[tokio::test(start_paused = true)]
async fn self_is_lent_and_need_not_be_sync() {
    assert_eq!(sent(Connection::open()).await.uses.get(), 3);
    assert_eq!(sent(Connection::default().by_mut()).await, 3);
    assert_eq!(sent(Connection::default().by_value()).await, 3);
    assert_eq!(sent(Box::<Connection>::default().boxed()).await, 3);
    assert_eq!(sent(pin!(Connection::default()).pinned()).await, 3);
}

#[tokio::test(start_paused = true)]
async fn a_body_may_move_a_reference_to_self() {
    let mut connection = Connection::default();
    sent(connection.moves_the_reference()).await;
    assert_eq!(connection.uses.get(), 3);
    assert_eq!(sent(Arc::new(client()).shared()).await, "ada");
}

#[tokio::test(start_paused = true)]
async fn a_method_returns_a_borrow_of_self() {
    assert_eq!(sent(client().by_ref()).await, "ada");
    assert_eq!(sent(client().borrows_without_changing()).await, "ada");
}

#[tokio::test(start_paused = true)]
async fn format_strings_and_options_see_self() {
    assert_eq!(sent(client().formats_itself()).await, r#"Client { name: "ada", retries: 5 }"#);
    assert_eq!(sent(client().options_borrow_in_turn()).await, 4);
    assert!(Client { retries: 1, ..client() }.by_ref().await.is_err());
}

#[tokio::test(start_paused = true)]
async fn a_self_that_the_body_consumes_is_cloned_for_each_attempt() {
    #[derive(Clone, Debug, PartialEq)]
    enum Request {
        Put(String),
    }
    impl Request {
        fn into_text(self) -> String {
            let Self::Put(text) = self;
            text
        }

        #[retry(idempotent)]
        async fn passed_on(self) -> io::Result<String> {
            let text = Self::into_text(self);
            flaky().await.map(|_| text)
        }

        #[retry(idempotent)]
        async fn converted(self) -> io::Result<String> {
            let text = self.into_text();
            flaky().await.map(|_| text)
        }

        #[retry(idempotent)]
        async fn changed_and_returned(mut self) -> io::Result<Self> {
            let Self::Put(text) = &mut self;
            text.push('!');
            flaky().await?;
            Ok(self)
        }
    }
    let put = |text: &str| Request::Put(text.into());
    assert_eq!(sent(put("a").passed_on()).await, "a");
    assert_eq!(sent(put("a").converted()).await, "a");
    assert_eq!(sent(put("a").changed_and_returned()).await, put("a!"));
}

#[tokio::test(start_paused = true)]
async fn a_self_that_is_only_matched_needs_no_clone() {
    enum Source<'a> {
        Named(&'a str),
    }
    impl Source<'_> {
        #[retry(idempotent)]
        async fn length(self) -> io::Result<usize> {
            match self {
                Self::Named(name) => flaky().await.map(|_| name.len()),
            }
        }
    }
    assert_eq!(sent(Source::Named("four").length()).await, 4);
}

#[derive(Clone, Debug, Default)]
struct Tally(u32);

impl Tally {
    fn add_one(&mut self) {
        self.0 += 1;
    }

    #[retry(idempotent)]
    async fn through_a_mut_arc(mut self: Arc<Self>) -> io::Result<u32> {
        Arc::make_mut(&mut self).add_one();
        flaky().await.map(|_| self.0)
    }

    #[retry(idempotent)]
    async fn quotes(&mut self) -> io::Result<&'static str> {
        self.add_one();
        flaky().await.map(|_| stringify!(self.0))
    }

    #[retry(idempotent)]
    async fn formats_itself(&mut self) -> io::Result<String> {
        Self::add_one(self);
        let text = format!("{self:?}");
        Self::add_one(self);
        flaky().await.map(|_| text)
    }
}

#[tokio::test(start_paused = true)]
async fn changes_through_a_mut_arc_carry_over() {
    assert_eq!(sent(Arc::new(Tally(0)).through_a_mut_arc()).await, 3);
}

#[tokio::test(start_paused = true)]
async fn a_format_string_may_name_a_self_that_is_also_passed_on() {
    assert_eq!(sent(Tally(0).formats_itself()).await, "Tally(5)");
}

#[tokio::test(start_paused = true)]
async fn assertions_quote_self_by_its_name() {
    assert_eq!(sent(Tally(0).quotes()).await, "self.0");
}
