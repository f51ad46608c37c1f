//! The classes of `sqlx::Error`.

use std::io;

use sqlx::Error;
use sqlx::error::DatabaseError;

use crate::{Class, Classify, Interrupted};

/// Conflicts between transactions, lock timeouts, lost connections and a full server or pool are
/// transient. The rest is permanent. A conflict ends its transaction, so the function that retries
/// must be the whole of it.
#[diagnostic::do_not_recommend]
impl Classify for Error {
    fn classify(&self) -> Class {
        match self {
            Self::Io(error) => error.classify(),
            Self::PoolTimedOut => Class::Transient,
            Self::Database(error) if is_transient(&**error) => Class::Transient,
            _ => Class::Permanent,
        }
    }
}

/// Becomes [`Error::Io`]. The class survives the conversion.
impl From<Interrupted> for Error {
    fn from(interrupted: Interrupted) -> Self {
        io::Error::from(interrupted).into()
    }
}

fn is_transient(error: &(dyn DatabaseError + 'static)) -> bool {
    #[cfg(feature = "sqlx-mysql")]
    if let Some(mysql) = error.try_downcast_ref::<sqlx::mysql::MySqlDatabaseError>() {
        return is_transient_in_mysql(mysql.number());
    }
    // A SQLSTATE has five characters, and SQLite's codes have at most four digits.
    error.code().is_some_and(|code| match code.len() {
        5 => is_transient_sqlstate(&code),
        _ => code.parse().is_ok_and(is_transient_in_sqlite),
    })
}

fn is_transient_sqlstate(state: &str) -> bool {
    match state {
        // Serialization failure, unknown completion, deadlock, lock not available.
        "40001" | "40003" | "40P01" | "55P03" => true,
        // Too many connections; a server that ended the session, crashed or is starting.
        "53300" | "57P01" | "57P02" | "57P03" | "57P05" => true,
        // A protocol violation is the client's mistake, unlike the rest of its class.
        "08P01" => false,
        _ => state.starts_with("08"),
    }
}

fn is_transient_in_sqlite(extended_code: u32) -> bool {
    const BUSY: u32 = 5;
    const LOCKED: u32 = 6;
    matches!(extended_code & 0xff, BUSY | LOCKED)
}

/// MySQL's SQLSTATEs are too coarse: a lock timeout has the generic one, and a packet that is too
/// large shares its own with a lost connection.
#[cfg(feature = "sqlx-mysql")]
fn is_transient_in_mysql(number: u16) -> bool {
    matches!(
        number,
        // Row changed since the snapshot, lock timeout, deadlock, lock not available.
        1020 | 1205 | 1213 | 3572
        // Too many connections, shutting down, network failures, connection killed.
        | 1040 | 1203 | 1053 | 1158..=1161 | 1927
    )
}
