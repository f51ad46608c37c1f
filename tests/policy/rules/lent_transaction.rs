use std::io;

use policy_lint::{Transaction, send};
use retry_runtime::retry;

#[retry(idempotent)]
async fn debit(transaction: &mut Transaction) -> io::Result<()> {
    send(transaction).await
}

pub async fn transfer() -> io::Result<()> {
    debit(&mut Transaction).await
}

fn main() {}
