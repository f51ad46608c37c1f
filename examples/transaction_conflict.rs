//! A transaction that loses a race is run again from its start, so that it reads afresh.

use retry_runtime::{current_attempt, retry};
use sqlx::SqlitePool;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode};

#[retry(
    idempotent = "a conflict rolls everything back, and SQLite has no network to lose a commit on",
    on_retry = |event| println!("{event}"),
)]
async fn withdraw(pool: &SqlitePool, cents: i64) -> sqlx::Result<i64> {
    let mut tx = pool.begin().await?;
    let balance: i64 = sqlx::query_scalar("SELECT cents FROM account").fetch_one(&mut *tx).await?;
    println!("read a balance of {balance}");
    if current_attempt() == Some(1) {
        println!("meanwhile, another connection deposits 50");
        sqlx::query("UPDATE account SET cents = cents + 50").execute(pool).await?;
    }
    sqlx::query("UPDATE account SET cents = ?").bind(balance - cents).execute(&mut *tx).await?;
    tx.commit().await?;
    Ok(balance - cents)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let directory = tempfile::tempdir()?;
    let file = SqliteConnectOptions::new().filename(directory.path().join("bank.db"));
    let options = file.create_if_missing(true).journal_mode(SqliteJournalMode::Wal);
    let pool = SqlitePool::connect_with(options).await?;
    sqlx::query("CREATE TABLE account AS SELECT 100 AS cents").execute(&pool).await?;

    let balance = withdraw(&pool, 30).await?;
    println!("withdrew 30, leaving {balance}: the second attempt saw the deposit");
    assert_eq!(balance, 120);
    pool.close().await;
    Ok(())
}
