use std::io;

use policy_lint::{Transaction, send};
use retry_runtime::retry;

async fn debit(transaction: &mut Transaction) -> io::Result<()> {
    send(transaction).await
}

#[retry(idempotent)]
pub async fn transfer() -> io::Result<()> {
    debit(&mut Transaction).await
}
