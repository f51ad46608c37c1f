use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use retry_runtime::test_util::TestScope;
use retry_runtime::{Deadline, HasDeadline, current_attempt, retry};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio::sync::Notify;

struct Ctx {
    deadline: Deadline,
    failed: Notify,
}

impl HasDeadline for Ctx {
    fn deadline(&self) -> Option<Deadline> {
        Some(self.deadline)
    }
}

#[retry(max = 4, jitter = "full", deadline_from = ctx, idempotent, on_retry = |_| ctx.failed.notify_one())]
async fn fetch(ctx: &Ctx, addr: SocketAddr) -> io::Result<String> {
    let mut greeting = [0; 5];
    TcpStream::connect(addr).await?.read_exact(&mut greeting).await?;
    Ok(format!("{} on attempt {:?}", String::from_utf8_lossy(&greeting), current_attempt()))
}

#[tokio::test]
async fn a_server_that_refuses_then_hangs_up_then_recovers() -> io::Result<()> {
    let socket = TcpSocket::new_v4()?;
    socket.bind(([127, 0, 0, 1], 0).into())?;
    let addr = socket.local_addr()?;
    let ctx = Ctx { deadline: Deadline::after(Duration::from_secs(600)), failed: Notify::new() };
    let server = async {
        ctx.failed.notified().await;
        let listener = socket.listen(8)?;
        listener.accept().await?.0.write_all(b"he").await?;
        listener.accept().await?.0.write_all(b"hello").await
    };
    let (greeting, ()) =
        tokio::try_join!(biased; TestScope::new().skip_waits().run(fetch(&ctx, addr)), server)?;
    assert_eq!(greeting, "hello on attempt Some(3)");
    Ok(())
}
