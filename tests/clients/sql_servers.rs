//! sqlx against PostgreSQL and MariaDB.

use retry_runtime::Class::{Permanent, Transient};
use sqlx::mysql::MySqlDatabaseError;
use sqlx::{AssertSqlSafe, Connection, Error, Executor, MySqlConnection, PgConnection};

use crate::support::{assert_class, setting};

/// PostgreSQL's SQLSTATE, or MariaDB's number.
fn code(error: Error) -> String {
    let error = error.into_database_error().unwrap();
    let number = error.try_downcast_ref().map(|error: &MySqlDatabaseError| error.number());
    number.map_or_else(|| error.code().unwrap().into(), |number| number.to_string())
}

/// The same tests for both servers, in each one's dialect.
macro_rules! server_tests {
    ($server:ident: $connection:ty, $url:literal, $dialect:expr) => {
        mod $server {
            use super::*;

            const DIALECT: Dialect = $dialect;

            /// Two connections to a schema of their own, whose table `t` has the rows 1 and 2.
            pub async fn connect(schema: &str) -> ($connection, $connection) {
                // So that the tests can run again on the same server.
                let schema = format!("{schema}_{}", std::process::id());
                let mut a = <$connection>::connect(&setting($url)).await.unwrap();
                let mut b = <$connection>::connect(&setting($url)).await.unwrap();
                a.execute(AssertSqlSafe(format!("CREATE SCHEMA {schema}"))).await.unwrap();
                for connection in [&mut a, &mut b] {
                    let enter = format!("{} {schema}", DIALECT.enter_schema);
                    connection.execute(AssertSqlSafe(enter)).await.unwrap();
                }
                a.execute("CREATE TABLE t (id INT PRIMARY KEY, n INT)").await.unwrap();
                a.execute("INSERT INTO t VALUES (1, 0), (2, 0)").await.unwrap();
                (a, b)
            }

            #[tokio::test]
            #[ignore = "needs a server: run .ci/databases"]
            async fn a_serialization_failure_is_transient() {
                let (mut a, mut b) = connect("serialization").await;
                let (begin, expected) = DIALECT.snapshot;
                a.execute(begin).await.unwrap();
                a.execute("SELECT * FROM t").await.unwrap();
                b.execute("UPDATE t SET n = 1").await.unwrap();
                let stale = a.execute("UPDATE t SET n = 2").await;
                assert_eq!(code(assert_class(stale, Transient)), expected);
            }

            #[tokio::test]
            #[ignore = "needs a server: run .ci/databases"]
            async fn a_deadlock_is_transient() {
                let (mut a, mut b) = connect("deadlock").await;
                a.execute("BEGIN; UPDATE t SET n = 1 WHERE id = 1").await.unwrap();
                b.execute("BEGIN; UPDATE t SET n = 1 WHERE id = 2").await.unwrap();
                let (a, b) = tokio::join!(
                    a.execute("UPDATE t SET n = 2 WHERE id = 2"),
                    b.execute("UPDATE t SET n = 2 WHERE id = 1"),
                );
                assert_eq!(code(assert_class(a.and(b), Transient)), DIALECT.deadlock);
            }

            #[tokio::test]
            #[ignore = "needs a server: run .ci/databases"]
            async fn a_lock_timeout_is_transient() {
                let (mut a, mut b) = connect("lock_wait").await;
                let (impatience, expected) = DIALECT.lock_timeout;
                a.execute("BEGIN; UPDATE t SET n = 1").await.unwrap();
                b.execute(impatience).await.unwrap();
                let blocked = b.execute("UPDATE t SET n = 2").await;
                assert_eq!(code(assert_class(blocked, Transient)), expected);
            }

            #[tokio::test]
            #[ignore = "needs a server: run .ci/databases"]
            async fn a_killed_connection_is_transient() {
                let (mut a, _) = connect("killed").await;
                let (kill, expected) = DIALECT.kill;
                assert_eq!(code(assert_class(a.execute(kill).await, Transient)), expected);
                assert!(matches!(
                    assert_class(a.execute("SELECT 1").await, Transient),
                    Error::Io(_)
                ));
            }

            #[tokio::test]
            #[ignore = "needs a server: run .ci/databases"]
            async fn a_constraint_violation_and_an_unknown_database_are_permanent() {
                let (mut a, _) = connect("violation").await;
                let error = assert_class(a.execute("INSERT INTO t VALUES (1, 0)").await, Permanent);
                assert!(error.as_database_error().unwrap().is_unique_violation());
                assert_class(
                    <$connection>::connect(&(setting($url) + "_missing")).await,
                    Permanent,
                );
            }
        }
    };
}

/// Statements, each with the code of the error that it leads to.
struct Dialect {
    enter_schema: &'static str,
    snapshot: (&'static str, &'static str),
    lock_timeout: (&'static str, &'static str),
    kill: (&'static str, &'static str),
    deadlock: &'static str,
}

server_tests!(postgres: PgConnection, "RETRY_TEST_POSTGRES", Dialect {
    enter_schema: "SET search_path TO",
    snapshot: ("BEGIN ISOLATION LEVEL SERIALIZABLE", "40001"),
    lock_timeout: ("SET lock_timeout = 1", "55P03"),
    kill: ("SELECT pg_terminate_backend(pg_backend_pid())", "57P01"),
    deadlock: "40P01",
});

server_tests!(mariadb: MySqlConnection, "RETRY_TEST_MARIADB", Dialect {
    enter_schema: "USE",
    snapshot: ("SET innodb_snapshot_isolation = ON; BEGIN", "1020"),
    lock_timeout: ("SET innodb_lock_wait_timeout = 1", "1205"),
    kill: ("KILL CONNECTION_ID()", "1927"),
    deadlock: "1213",
});

#[tokio::test]
#[ignore = "needs a server: run .ci/databases"]
async fn a_sqlstate_of_digits_is_not_read_as_a_sqlite_code() {
    let (mut a, _) = postgres::connect("digits").await;
    let invalid_text = sqlx::query("SELECT $1::text").bind("\0").execute(&mut a).await;
    // The low byte of 22021 is SQLite's "busy".
    assert_eq!(code(assert_class(invalid_text, Permanent)), "22021");
}

// The states behind these codes are hard to bring about, so each server is told to raise them.

#[tokio::test]
#[ignore = "needs a server: run .ci/databases"]
async fn postgres_codes_of_a_passing_state_are_transient() {
    let (mut a, _) = postgres::connect("raised").await;
    let transient = ["40003", "53300", "57P02", "57P03", "57P05", "08000", "08006"];
    for state in transient.into_iter().chain(["08P01", "53100", "57014"]) {
        let raise = format!("DO $$ BEGIN RAISE EXCEPTION USING ERRCODE = '{state}'; END $$");
        let class = if transient.contains(&state) { Transient } else { Permanent };
        assert_eq!(code(assert_class(a.execute(AssertSqlSafe(raise)).await, class)), state);
    }
}

#[tokio::test]
#[ignore = "needs a server: run .ci/databases"]
async fn mariadb_numbers_of_a_passing_state_are_transient() {
    let (mut a, _) = mariadb::connect("raised").await;
    let transient = [1040, 1053, 1158, 1161, 1203, 3572];
    for number in transient.into_iter().chain([1153, 1157, 1162]) {
        let raise = format!("SIGNAL SQLSTATE '08S01' SET MYSQL_ERRNO = {number}");
        let class = if transient.contains(&number) { Transient } else { Permanent };
        assert_eq!(
            code(assert_class(a.execute(AssertSqlSafe(raise)).await, class)),
            number.to_string()
        );
    }
}
