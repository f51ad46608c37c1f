use std::error::Error;
use std::fmt::Display;
use std::io;
use std::rc::Rc;

use anyhow::{Context, bail};
use retry_runtime::{current_attempt, retry};

use crate::{flaky, sent};

#[tokio::test(start_paused = true)]
async fn return_bail_and_question_mark_end_only_the_attempt() {
    #[retry(max = 5, when = |_| true, idempotent)]
    async fn each_way() -> anyhow::Result<u32> {
        match current_attempt() {
            Some(1) => return Err(anyhow::anyhow!("returned")),
            Some(2) => bail!("bailed"),
            Some(3) => None.context("missing")?,
            _ => {}
        }
        flaky().await.context("flaky")
    }
    assert_eq!(sent(each_way()).await, 4);
}

#[tokio::test(start_paused = true)]
async fn a_question_mark_in_a_closure_or_block_stays_there() {
    #[retry(idempotent)]
    async fn parse(text: &str) -> io::Result<(Option<u32>, bool, u32)> {
        let number = |text: &str| Some(text.parse::<u32>().ok()? + 1);
        let inner = async { Ok::<_, std::num::ParseIntError>(text.parse::<u32>()? + 1) };
        Ok((number(text), inner.await.is_ok(), flaky().await?))
    }
    assert_eq!(sent(parse("x")).await, (None, false, 3));
}

#[tokio::test(start_paused = true)]
async fn values_coerce_to_the_result_type() {
    #[retry(when = |_| true, idempotent)]
    async fn boxed(early: bool) -> Result<Box<dyn Display + Send>, Box<dyn Error + Send + Sync>> {
        let attempt = flaky().await?;
        if early {
            return Ok(Box::new("early"));
        }
        Ok(Box::new(attempt))
    }
    assert_eq!(sent(boxed(true)).await.to_string(), "early");
    assert_eq!(sent(boxed(false)).await.to_string(), "3");
}

#[tokio::test(start_paused = true)]
async fn a_value_or_error_that_is_not_send_leaves_the_future_send() {
    #[retry(timeout = "1m", causes(io::Error), idempotent)]
    async fn sequential() -> Result<Rc<u32>, Box<dyn Error>> {
        let attempt = flaky().await?;
        Ok(Rc::new(attempt))
    }
    #[retry(hedge = "1s", when = |_| true, until = |value| **value > 3, idempotent)]
    async fn hedged() -> Result<Rc<u32>, Rc<io::Error>> {
        flaky().await.map(Rc::new).map_err(Rc::new)
    }
    assert_eq!(*sent(sequential()).await, 3);
    assert_eq!(*sent(hedged()).await, 4);
}

#[tokio::test(start_paused = true)]
async fn a_body_that_is_not_send_works_too() {
    #[retry(idempotent)]
    async fn local(shared: Rc<u32>) -> io::Result<u32> {
        Ok(flaky().await? + *shared)
    }
    assert_eq!(local(Rc::new(1)).await.unwrap(), 4);
}

#[tokio::test(start_paused = true)]
async fn a_body_may_diverge() {
    #[retry(idempotent)]
    async fn only_leaves_by_error() -> io::Result<std::convert::Infallible> {
        loop {
            if flaky().await? == 3 {
                return Err(io::Error::other(format!("attempt {:?}", current_attempt())));
            }
        }
    }
    assert_eq!(only_leaves_by_error().await.unwrap_err().to_string(), "attempt Some(3)");
}

#[tokio::test(start_paused = true)]
async fn recursion_goes_through_box_pin() {
    #[retry(idempotent)]
    async fn depth(levels: u32) -> io::Result<u32> {
        if levels == 0 { flaky().await } else { Ok(Box::pin(depth(levels - 1)).await? + 10) }
    }
    assert_eq!(sent(depth(2)).await, 23);
}

#[tokio::test(start_paused = true)]
async fn the_future_stores_the_body_once() {
    macro_rules! size_of_call {
        ($($option:tt)*) => {{
            #[retry($($option)* idempotent)]
            async fn big() -> io::Result<u8> {
                let buffer = [1u8; 10_000];
                flaky().await?;
                Ok(std::hint::black_box(&buffer)[0])
            }
            assert_eq!(big().await.unwrap(), 1);
            size_of_val(&big())
        }};
    }
    for size in [size_of_call!(), size_of_call!(timeout = "1m", breaker, hedge = "1s",)] {
        assert!((10_000..10_600).contains(&size), "{size} bytes");
    }
}

#[test]
fn a_function_with_no_time_limit_carries_no_timer() {
    #[retry(max = 5, base = "1s", idempotent)]
    async fn retried() -> io::Result<u32> {
        flaky().await
    }
    let added = size_of_val(&retried()) - size_of_val(&flaky());
    assert!(added <= 48, "{added} bytes");
}
