//! One request and its response: how long they may take, and what the caller is told.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue, Response, StatusCode};

use crate::context::{Frame, with_deadline};
use crate::integrations::grpc_timeout;
use crate::integrations::headers::{NO_RETRY, PUSHBACK, SHOULD_RETRY, lines, values, whole_number};
use crate::time::{Time, Timer};

const ENVOY_TIMEOUT: &str = "x-envoy-expected-rq-timeout-ms";
const GRPC_CONTENT_TYPE: &str = "application/grpc";
const GRPC_STATUS: &str = "grpc-status";

#[derive(Clone, Copy)]
pub(super) struct Exchange {
    /// Collects the marks of the calls that the handler makes.
    frame: Frame,
    end: Time,
    callers_end: Time,
    pub is_grpc: bool,
}

impl Exchange {
    pub fn begin(request: &HeaderMap, now: Time, limit: Duration) -> Self {
        let callers_end = callers_timeout(request).map_or(Time::Never, |timeout| now + timeout);
        let end = callers_end.min(now + limit);
        Self { frame: Frame::OUTSIDE, end, callers_end, is_grpc: is_grpc(request) }
    }

    /// The rest of the exchange, after the handler has returned. The server's limit would end
    /// every download and subscription, and a body that is already made has no work left to stop.
    pub fn for_body(self, is_streamed: bool) -> Self {
        Self { end: if is_streamed { self.callers_end } else { Time::Never }, ..self }
    }

    /// Runs some of the handler's code, unless time is up. It goes by the clock, because a timer
    /// fires up to a tick late.
    pub fn enter<R>(&mut self, now: Time, code: impl FnOnce() -> R) -> Option<R> {
        (now < self.end).then(|| with_deadline(self.end, || self.frame.enter(code)))
    }

    /// Polls the handler or its body. When time is up it drops `work` and gives `None`.
    pub fn poll<W, R>(
        &mut self,
        mut work: Pin<&mut Option<W>>,
        timer: Pin<&mut Timer>,
        cx: &mut Context<'_>,
        poll: impl FnOnce(Pin<&mut W>, &mut Context<'_>) -> Poll<R>,
    ) -> Poll<Option<R>> {
        match work.as_mut().as_pin_mut().and_then(|work| self.enter(Time::now(), || poll(work, cx)))
        {
            Some(Poll::Ready(output)) => Poll::Ready(Some(output)),
            Some(Poll::Pending) if timer.poll_until(self.end, cx).is_pending() => Poll::Pending,
            _ => {
                // In a copy of the frame, so that no destructor changes what the caller is told.
                let mut frame = self.frame;
                frame.enter(|| work.set(None));
                Poll::Ready(None)
            }
        }
    }

    /// The answer when the handler ran out of time.
    pub fn timed_out<B>(&self, body: B) -> Response<B> {
        let mut response = Response::new(body);
        if self.is_grpc {
            *response.headers_mut() = grpc_deadline_exceeded();
            response
                .headers_mut()
                .insert(CONTENT_TYPE, HeaderValue::from_static(GRPC_CONTENT_TYPE));
        } else {
            *response.status_mut() = StatusCode::GATEWAY_TIMEOUT;
        }
        response
    }

    /// Tells the caller not to retry an error response, if it must not.
    pub fn advise<B>(&self, response: &mut Response<B>) {
        if self.forbids_retry() && response.status().as_u16() >= 400 {
            response.headers_mut().insert(SHOULD_RETRY, HeaderValue::from_static("false"));
        }
        self.advise_grpc(response.headers_mut());
    }

    /// The same for a gRPC status, which is in the headers of a call that failed before its first
    /// message and in the trailers of any other.
    pub fn advise_grpc(&self, fields: &mut HeaderMap) {
        if self.forbids_retry() && lines(fields, GRPC_STATUS).any(|code| code != "0") {
            fields.insert(PUSHBACK, NO_RETRY);
        }
    }

    fn forbids_retry(&self) -> bool {
        self.frame.is_marked() || self.frame.key_generated()
    }
}

pub(super) fn grpc_deadline_exceeded() -> HeaderMap {
    let mut fields = HeaderMap::new();
    fields.insert(GRPC_STATUS, HeaderValue::from_static("4"));
    fields.insert("grpc-message", HeaderValue::from_static("deadline exceeded"));
    fields
}

fn callers_timeout(request: &HeaderMap) -> Option<Duration> {
    // To Envoy, 0 means no limit.
    let envoy = values(request, ENVOY_TIMEOUT).filter_map(whole_number).filter(|&ms| ms != 0);
    envoy.map(Duration::from_millis).chain(grpc_timeout::read(request)).min()
}

fn is_grpc(request: &HeaderMap) -> bool {
    lines(request, CONTENT_TYPE.as_str())
        .filter_map(|value| value.split(['+', ';']).next())
        .any(|media_type| media_type.trim_end().eq_ignore_ascii_case(GRPC_CONTENT_TYPE))
}
