use std::io;

use crate::sent;

#[no_implicit_prelude]
mod bare {
    #![allow(dead_code, non_camel_case_types)]

    struct Result;
    struct Ok;
    struct Some;
    struct Clone;
    struct Duration;
    mod core {}
    mod tokio {}
    mod tracing {}

    #[derive(::retry_runtime::Classify)]
    pub enum Error {
        #[classify(transparent)]
        Io(::std::io::Error),
        #[classify(retry_after)]
        Slow(::std::time::Duration),
    }

    #[::retry_runtime::retry(
        max = retries, factor = 2u8 + 1, timeout = "1m", hedge = "9s", breaker, all_errors, generate_key = key,
        policy = ::retry_runtime::Policy::new(),
    )]
    pub async fn call(
        retries: u8,
        retry_call: ::std::string::String,
        retry_outcome: u32,
    ) -> ::std::result::Result<usize, ::retry_runtime::Failure<Error>> {
        let attempt = crate::flaky().await.map_err(Error::Io)?;
        ::std::result::Result::Ok(
            key.as_str().len() + retry_call.len() + (attempt + retry_outcome) as usize,
        )
    }
}

#[tokio::test(start_paused = true)]
async fn the_expansion_needs_no_prelude_and_takes_no_names() {
    assert_eq!(bare::call(3, "four".into(), 100).await.ok(), Some(143));
}

mod renamed {
    pub use retry_runtime as resilience;
}

#[tokio::test(start_paused = true)]
async fn crate_names_a_re_exported_runtime() {
    #[derive(Debug, renamed::resilience::Classify)]
    #[classify(crate = renamed::resilience, transient)]
    struct Blip;

    #[renamed::resilience::retry(crate = self::renamed::resilience, idempotent)]
    async fn call() -> Result<u32, Blip> {
        crate::flaky().await.map_err(|_| Blip)
    }
    assert_eq!(sent(call()).await, 3);
}

#[tokio::test(start_paused = true)]
async fn functions_written_by_macro_rules() {
    struct Counter(u32);

    macro_rules! method {
        ($name:ident, $max:literal, $base:expr, $this:ident, $arg:ident: $ty:ty, $result:ty, $body:block) => {
            #[$crate::hygiene::renamed::resilience::retry(
                crate = $crate::hygiene::renamed::resilience,
                max = $max, base = $base, jitter = "none", idempotent,
            )]
            async fn $name(&mut $this, $arg: $ty) -> $result $body
        };
    }
    macro_rules! retried {
        ($item:item) => {
            #[retry_runtime::retry(idempotent)]
            $item
        };
    }
    impl Counter {
        method!(bump, 2, "1s", self, calls: &mut u32, io::Result<u32>, {
            let this = self;
            this.0 += 1;
            *calls += 1;
            crate::flaky().await.map(|_| this.0)
        });
    }
    retried! {
        async fn whole(name: String) -> io::Result<String> {
            crate::flaky().await.and(Ok(name))
        }
    }

    let (start, mut calls) = (tokio::time::Instant::now(), 0);
    assert_eq!(sent(Counter(0).bump(&mut calls)).await, 3);
    assert_eq!((calls, start.elapsed().as_secs()), (3, 3));
    assert_eq!(sent(whole("w".into())).await, "w");
}
