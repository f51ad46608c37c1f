//! Fetches a greeting from a server that drops its first three connections.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use retry_runtime::{Deadline, current_attempt, retry};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

#[retry(
    max = 4,
    jitter = "full",
    deadline_from = deadline,
    idempotent,
    on_retry = |event| println!("  {event}"),
)]
async fn fetch(deadline: Deadline, addr: SocketAddr) -> io::Result<String> {
    println!("attempt {}, with {:.2?} left", current_attempt().unwrap_or(1), deadline.remaining());
    let stream = TcpStream::connect(addr).await?;
    let line = BufReader::new(stream).lines().next_line().await?;
    line.ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> io::Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let addr = listener.local_addr()?;
    tokio::spawn(recover_slowly(listener));

    let greeting = fetch(Deadline::after(Duration::from_secs(3)), addr).await?;
    println!("the server says: {greeting}");
    Ok(())
}

async fn recover_slowly(listener: TcpListener) -> io::Result<()> {
    for _ in 0..3 {
        listener.accept().await?;
    }
    listener.accept().await?.0.write_all(b"hello\n").await
}
