//! sqlx against SQLite, which needs no server.

use std::time::Duration;

use retry_runtime::Class::{Permanent, Transient};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions};
use sqlx::{ConnectOptions, Executor, SqliteConnection};
use tempfile::TempDir;

use crate::support::assert_class;

async fn two_connections() -> (TempDir, SqliteConnection, SqliteConnection) {
    let directory = TempDir::new().unwrap();
    let options = SqliteConnectOptions::new()
        .filename(directory.path().join("db"))
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal)
        .busy_timeout(Duration::ZERO);
    let mut a = options.connect().await.unwrap();
    a.execute("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)").await.unwrap();
    (directory, a, options.connect().await.unwrap())
}

fn code(error: sqlx::Error) -> String {
    error.as_database_error().unwrap().code().unwrap().into()
}

#[tokio::test]
async fn a_locked_database_is_transient() {
    let (_directory, mut a, mut b) = two_connections().await;
    a.execute("BEGIN IMMEDIATE").await.unwrap();
    assert_eq!(code(assert_class(b.execute("DELETE FROM t").await, Transient)), "5");
}

#[tokio::test]
async fn a_stale_snapshot_is_transient() {
    let (_directory, mut a, mut b) = two_connections().await;
    a.execute("BEGIN; SELECT * FROM t").await.unwrap();
    b.execute("INSERT INTO t VALUES (2)").await.unwrap();
    assert_eq!(code(assert_class(a.execute("DELETE FROM t").await, Transient)), "517");
}

#[tokio::test]
async fn mistakes_are_permanent() {
    let (_directory, mut a, _) = two_connections().await;
    assert_eq!(code(assert_class(a.execute("INSERT INTO t VALUES (1)").await, Permanent)), "1555");
    assert_class(a.execute("SELECT * FROM missing").await, Permanent);
    assert_class(a.fetch_one("SELECT * FROM t WHERE id = 9").await, Permanent);
}

#[tokio::test]
async fn a_full_pool_is_transient_and_a_closed_one_permanent() {
    let pool =
        SqlitePoolOptions::new().max_connections(1).connect("sqlite::memory:").await.unwrap();
    let held = pool.acquire().await.unwrap();
    tokio::time::pause();
    assert!(matches!(assert_class(pool.acquire().await, Transient), sqlx::Error::PoolTimedOut));
    tokio::time::resume();
    drop(held);
    pool.close().await;
    assert_class(pool.acquire().await, Permanent);
}
