//! A refused connection and a reset one are both transient.

use std::io;
use std::net::SocketAddr;

use retry_runtime::retry;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio::sync::Notify;

static FAILED: Notify = Notify::const_new();

#[retry(max = 5, idempotent, on_retry = |event| { println!("{event}"); FAILED.notify_one() })]
async fn read_motd(address: SocketAddr) -> io::Result<String> {
    let mut text = String::new();
    TcpStream::connect(address).await?.read_to_string(&mut text).await?;
    Ok(text)
}

/// Refuses until the client has failed once, then resets a connection, then works.
async fn start_late(socket: TcpSocket) -> io::Result<()> {
    FAILED.notified().await;
    let listener = socket.listen(8)?;
    listener.accept().await?.0.set_zero_linger()?;
    listener.accept().await?.0.write_all(b"back in service").await
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> io::Result<()> {
    let socket = TcpSocket::new_v4()?;
    socket.bind(([127, 0, 0, 1], 0).into())?;
    let address = socket.local_addr()?;
    tokio::spawn(start_late(socket));

    println!("{}: network errors are transient, so both were retried", read_motd(address).await?);
    Ok(())
}
