//! The classes of `std::io::Error`.

use std::io::{Error, ErrorKind};

use crate::causes::find_cause;
use crate::{Class, Classify, Interrupted};

/// A failed DNS look-up has no `ErrorKind`, only this message from the standard library.
const DNS_FAILURE: &str = "failed to lookup address information";

/// Network trouble, timeouts, busy resources and failed DNS look-ups are transient. The rest is
/// permanent.
#[diagnostic::do_not_recommend]
impl Classify for Error {
    fn classify(&self) -> Class {
        if let Some(class) = find_cause(self, &[]).0 {
            return class;
        }
        match self.kind() {
            ErrorKind::ConnectionRefused
            | ErrorKind::ConnectionReset
            | ErrorKind::ConnectionAborted
            | ErrorKind::NotConnected
            | ErrorKind::BrokenPipe
            | ErrorKind::TimedOut
            | ErrorKind::UnexpectedEof
            | ErrorKind::Interrupted
            | ErrorKind::WouldBlock
            | ErrorKind::ResourceBusy
            | ErrorKind::AddrNotAvailable
            | ErrorKind::HostUnreachable
            | ErrorKind::NetworkUnreachable
            | ErrorKind::NetworkDown => Class::Transient,
            _ if self.to_string().starts_with(DNS_FAILURE) => Class::Transient,
            _ => Class::Permanent,
        }
    }
}

/// The two timeouts become [`ErrorKind::TimedOut`]. The class survives the conversion.
impl From<Interrupted> for Error {
    fn from(interrupted: Interrupted) -> Self {
        let kind = match interrupted {
            Interrupted::CircuitOpen { .. } => ErrorKind::Other,
            _ => ErrorKind::TimedOut,
        };
        Self::new(kind, interrupted)
    }
}
