//! The classes of `redis::RedisError`.

use std::io;

use redis::{ErrorKind, RedisError, ServerErrorKind};

use super::transport::is_misconfigured;
use crate::causes::{chain, find_cause};
use crate::{Class, Classify, Interrupted};

/// Network trouble, and a server that is loading, read-only or failing over, are transient. The
/// rest is permanent, a wrong password included. A pipeline or transaction is transient when all
/// of its errors are.
#[diagnostic::do_not_recommend]
impl Classify for RedisError {
    fn classify(&self) -> Class {
        let own = || if is_transient(self) { Class::Transient } else { Class::Permanent };
        find_cause(self, &[]).0.unwrap_or_else(own)
    }
}

/// Becomes an error of kind [`ErrorKind::Io`]. The class survives the conversion.
impl From<Interrupted> for RedisError {
    fn from(interrupted: Interrupted) -> Self {
        io::Error::from(interrupted).into()
    }
}

/// `RedisError::retry_method` is no guide: it says to reconnect after a wrong password.
fn is_transient(error: &RedisError) -> bool {
    // `kind` tells only of a pipeline's first error, and of none in an aborted transaction.
    if let Some(replies) = error.clone().into_server_errors().filter(|all| !all.is_empty()) {
        return replies.iter().all(|(_, reply)| reply.kind().is_some_and(is_passing_state));
    }
    match error.kind() {
        ErrorKind::Server(kind) => is_passing_state(kind),
        ErrorKind::ClusterConnectionNotFound => true,
        ErrorKind::Io if is_misconfigured(error) => false,
        ErrorKind::Io => {
            let io = chain(error).find_map(|link| link.downcast_ref::<io::Error>());
            error.is_connection_dropped() || io.is_some_and(|io| io.classify() == Class::Transient)
        }
        _ => false,
    }
}

fn is_passing_state(kind: ServerErrorKind) -> bool {
    use ServerErrorKind::{BusyLoading, ClusterDown, MasterDown, ReadOnly, TryAgain};
    matches!(kind, BusyLoading | ClusterDown | MasterDown | ReadOnly | TryAgain)
}
