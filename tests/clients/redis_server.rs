//! redis against Redis. Each test has a server of its own, because they stop and reconfigure it.

use std::io;
use std::process::{Child, Command, Stdio};

use redis::aio::MultiplexedConnection;
use redis::{
    AsyncConnectionConfig, Client, ErrorKind, RedisError, RedisResult, ServerErrorKind, cmd, pipe,
};
use retry_runtime::Class::{Permanent, Transient};
use retry_runtime::retry;
use tempfile::TempDir;

use crate::support::{assert_class, closed_port, setting};

struct Redis {
    process: Child,
    port: u16,
    _directory: TempDir,
}

impl Redis {
    fn start(options: &[&str]) -> Self {
        let port = closed_port().1.port();
        Self::start_on(port, options)
    }

    fn start_on(port: u16, options: &[&str]) -> Self {
        let directory = TempDir::new().unwrap();
        let process = Command::new(setting("RETRY_TEST_REDIS_SERVER"))
            .args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", ""])
            .args(options)
            .current_dir(&directory)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        Self { process, port, _directory: directory }
    }

    /// Waits for the server to come up, as long as the errors are transient.
    #[retry(max = unlimited, retry_for = "2m", base = "5ms", cap = "100ms", idempotent)]
    async fn connect(&self, credentials: &str) -> RedisResult<MultiplexedConnection> {
        let patient =
            AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
        let client = Client::open(format!("redis://{credentials}127.0.0.1:{}", self.port))?;
        client.get_multiplexed_async_connection_with_config(&patient).await
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

async fn set(connection: &mut MultiplexedConnection) -> RedisResult<()> {
    cmd("SET").arg("name").arg("Ada").exec_async(connection).await
}

#[tokio::test]
#[ignore = "needs a server: run .ci/databases"]
async fn a_restart_is_transient() {
    let server = Redis::start(&[]);
    let (port, mut connection) = (server.port, server.connect("").await.unwrap());
    set(&mut connection).await.unwrap();
    drop(server);
    assert!(assert_class(set(&mut connection).await, Transient).is_connection_dropped());

    let server = Redis::start_on(port, &[]);
    set(&mut server.connect("").await.unwrap()).await.unwrap();
}

#[tokio::test]
#[ignore = "needs a server: run .ci/databases"]
async fn a_replica_is_transient_also_in_a_transaction() {
    let (_port, master) = closed_port();
    let server = Redis::start(&["--replicaof", "127.0.0.1", &master.port().to_string()]);
    let connection = &mut server.connect("").await.unwrap();
    let error = assert_class(set(connection).await, Transient);
    assert_eq!(error.kind(), ServerErrorKind::ReadOnly.into());
    assert_class(pipe().atomic().set("a", 1).exec_async(connection).await, Transient);
    assert_class(pipe().set("a", 1).cmd("NONSENSE").exec_async(connection).await, Permanent);

    let no_stale_data = ["SET", "replica-serve-stale-data", "no"];
    cmd("CONFIG").arg(&no_stale_data).exec_async(connection).await.unwrap();
    let error = assert_class(cmd("GET").arg("a").exec_async(connection).await, Transient);
    assert_eq!(error.kind(), ServerErrorKind::MasterDown.into());
}

#[tokio::test]
#[ignore = "needs a server: run .ci/databases"]
async fn a_wrong_password_and_a_wrong_type_are_permanent() {
    let server = Redis::start(&["--requirepass", "right"]);
    let connection = &mut server.connect(":right@").await.unwrap();
    let error = assert_class(server.connect(":wrong@").await, Permanent);
    assert_eq!(error.kind(), ErrorKind::AuthenticationFailed);

    set(connection).await.unwrap();
    assert_class(cmd("LPOP").arg("name").exec_async(connection).await, Permanent);
}

#[tokio::test]
#[ignore = "needs a server: run .ci/databases"]
async fn replies_of_a_passing_state_are_transient() {
    let server = Redis::start(&[]);
    let connection = &mut server.connect("").await.unwrap();
    for (code, class) in [
        ("LOADING", Transient),
        ("TRYAGAIN", Transient),
        ("CLUSTERDOWN", Transient),
        ("CROSSSLOT", Permanent),
    ] {
        let script = format!("return redis.error_reply('{code} as told')");
        let error =
            assert_class(cmd("EVAL").arg(script).arg(0).exec_async(connection).await, class);
        assert_eq!(error.code(), Some(code));
    }
}

/// The cluster client and the TLS connectors make these themselves.
#[test]
fn errors_that_no_reply_carries_have_their_classes() {
    let of_kind = |kind| RedisError::from((kind, "from the client"));
    let of_io = |kind, text| RedisError::from(io::Error::new(kind, text));
    for (error, class) in [
        (of_kind(ServerErrorKind::ClusterDown.into()), Transient),
        (of_kind(ServerErrorKind::CrossSlot.into()), Permanent),
        (of_kind(ErrorKind::ClusterConnectionNotFound), Transient),
        (of_io(io::ErrorKind::HostUnreachable, "no route"), Transient),
        (of_io(io::ErrorKind::PermissionDenied, "not your socket"), Permanent),
        (of_io(io::ErrorKind::ConnectionAborted, "certificate verify failed"), Permanent),
    ] {
        assert_class(Err::<(), _>(error), class);
    }
}
