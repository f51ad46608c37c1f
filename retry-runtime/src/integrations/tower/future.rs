//! A handler under its deadline.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use http::Response;
use http_body::Body;
use pin_project_lite::pin_project;

use super::ResponseBody;
use super::exchange::Exchange;
use crate::time::Timer;

pin_project! {
    /// The future of a [`DeadlineService`](super::DeadlineService). It allocates nothing while the
    /// handler is in time.
    pub struct ResponseFuture<F> {
        // `None` when time is up.
        #[pin]
        handler: Option<F>,
        #[pin]
        timer: Timer,
        exchange: Exchange,
    }
}

impl<F> ResponseFuture<F> {
    pub(super) fn new(handler: Option<F>, exchange: Exchange) -> Self {
        Self { handler, timer: Timer::unset(), exchange }
    }
}

impl<F, B, E> Future for ResponseFuture<F>
where
    F: Future<Output = Result<Response<B>, E>>,
    B: Body,
{
    type Output = Result<Response<ResponseBody<B>>, E>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        let exchange = this.exchange;
        let mut response = match ready!(exchange.poll(this.handler, this.timer, cx, F::poll)) {
            Some(answer) => answer?.map(Some),
            None => exchange.timed_out(None),
        };
        exchange.advise(&mut response);
        Poll::Ready(Ok(response.map(|body| ResponseBody::new(body, *exchange))))
    }
}

impl<F> fmt::Debug for ResponseFuture<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResponseFuture").finish_non_exhaustive()
    }
}
