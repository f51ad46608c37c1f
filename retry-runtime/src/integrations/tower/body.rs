//! A response's body under its caller's deadline.

use std::error::Error;
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use http_body::{Body, Frame, SizeHint};
use pin_project_lite::pin_project;

use super::exchange::{Exchange, grpc_deadline_exceeded};
use crate::Interrupted;
use crate::time::Timer;

pin_project! {
    /// The body of a response from a [`DeadlineService`](super::DeadlineService).
    ///
    /// One of unknown length ends at the caller's deadline: a gRPC stream with `DEADLINE_EXCEEDED`,
    /// any other with an error, so that the client cannot take it for whole.
    pub struct ResponseBody<B> {
        // `None` when nothing more is to be sent.
        #[pin]
        inner: Option<B>,
        #[pin]
        timer: Timer,
        exchange: Exchange,
    }
}

impl<B: Body> ResponseBody<B> {
    pub(super) fn new(inner: Option<B>, exchange: Exchange) -> Self {
        let is_streamed = inner.as_ref().is_some_and(|body| body.size_hint().exact().is_none());
        Self { inner, timer: Timer::unset(), exchange: exchange.for_body(is_streamed) }
    }
}

impl<B> Body for ResponseBody<B>
where
    B: Body<Error: Into<Box<dyn Error + Send + Sync>>>,
{
    type Data = B::Data;
    type Error = Box<dyn Error + Send + Sync>;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<B::Data>, Self::Error>>> {
        let mut this = self.project();
        if this.inner.is_none() {
            return Poll::Ready(None);
        }
        let exchange = this.exchange;
        let next = match ready!(exchange.poll(this.inner.as_mut(), this.timer, cx, B::poll_frame)) {
            Some(next) => next.map(|frame| frame.map_err(Into::into)),
            None if exchange.is_grpc => Some(Ok(Frame::trailers(grpc_deadline_exceeded()))),
            None => {
                Some(Err(Interrupted::DeadlineExceeded { attempts: 1, last_error: None }.into()))
            }
        };
        Poll::Ready(match next {
            Some(Ok(mut frame)) => {
                if let Some(trailers) = frame.trailers_mut() {
                    exchange.advise_grpc(trailers);
                    // Or a deadline that came now would send a second status.
                    this.inner.set(None);
                }
                Some(Ok(frame))
            }
            end => end,
        })
    }

    fn is_end_stream(&self) -> bool {
        self.inner.as_ref().is_none_or(B::is_end_stream)
    }

    fn size_hint(&self) -> SizeHint {
        self.inner.as_ref().map_or(SizeHint::with_exact(0), B::size_hint)
    }
}

impl<B> fmt::Debug for ResponseBody<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResponseBody").finish_non_exhaustive()
    }
}
