//! What becomes of an error's text when a log or another error repeats it.

use std::future::pending;
use std::io;

use retry_runtime::{Interrupted, current_attempt, retrying};

async fn quoted(text: &str) -> String {
    let call = retrying!(timeout = "1s", idempotent, async {
        if current_attempt() == Some(2) {
            pending::<()>().await;
        }
        Err::<(), _>(io::Error::new(io::ErrorKind::TimedOut, text))
    });
    call.await.unwrap_err().downcast::<Interrupted>().unwrap().last_error().unwrap().to_owned()
}

#[tokio::test(start_paused = true)]
async fn it_stays_on_one_line() {
    assert_eq!(quoted("a\nb\u{1b}[0m\u{2028}").await, r"a\nb\u{1b}[0m\u{2028}");
}

#[tokio::test(start_paused = true)]
async fn urls_lose_their_secrets() {
    assert_eq!(
        quoted("for url (https://me:pw@host/a?token=s#f): no").await,
        "for url (https://host/a): no"
    );
    assert_eq!(
        quoted("at https://host/users/me@example.org now").await,
        "at https://host/users/me@example.org now"
    );
    assert_eq!(quoted("https://host/a?to=me@example.org&token=s").await, "https://host/a");
    assert_eq!(quoted("https://host?to=me@example.org&next=https://s").await, "https://host");
    assert_eq!(quoted(r#"["db://a:pw@one","db://b:pw@two"]"#).await, r#"["db://one","db://two"]"#);
    assert_eq!(quoted("db://me:p?w#d@host/db").await, "db://host/db");
    assert_eq!(quoted("db://me:aB3/xY+Q==@host:5432/db").await, "db://host:5432/db");
    assert_eq!(quoted("db://me:hun?t=er2@host").await, "db://host");
    assert_eq!(
        quoted("http://[::1]:80/a@b, db://a:1,b:2/c").await,
        "http://[::1]:80/a@b, db://a:1,b:2/c"
    );
}

#[tokio::test(start_paused = true)]
async fn a_password_may_hold_spaces() {
    for password in ["open sesame", " x", "12 34", "a@b c", "a/b c d", "a b@c d"] {
        let text = format!("no db://me:{password}@host/db?tls=1 or db://other/db");
        assert_eq!(quoted(&text).await, "no db://…host/db or db://other/db");
    }
    for harmless in [
        "db://host refused me@example.org/a",
        "db://host:1/a refused me@example.org/a",
        "db://host:1 refused me@example.org: see /var/log",
    ] {
        assert_eq!(quoted(harmless).await, harmless);
    }
    assert_eq!(quoted("db://me:open sesame@host").await, "db://…host");
    assert_eq!(quoted("db://me:pw@db refused me@10.0.0.7").await, "db://db refused me@10.0.0.7");
    assert_eq!(quoted("db://me:pw refused").await, "db:// refused");
    let padding = " x".repeat(300);
    assert_eq!(quoted(&format!("no db://me:open sesame{padding}@host")).await, "no …");
    assert!(
        quoted(&format!("db://host:1 refused{padding}")).await.starts_with("db://host:1 refused x")
    );
}

#[tokio::test(start_paused = true)]
async fn a_long_text_is_cut() {
    assert_eq!(quoted(&"é".repeat(100_000)).await, "é".repeat(256) + "…");
    let in_pieces = std::fmt::from_fn(|f| (0..100_000).try_for_each(|_| f.write_str("x")));
    let call = retrying!(max = 0, when = |_| true, all_errors, idempotent, async {
        Err::<(), _>(&in_pieces)
    });
    assert!(call.await.unwrap_err().to_string().ends_with(&format!(": {}…", "x".repeat(512))));
    let cut_in_a_password = "x".repeat(495) + " db://me:password@host";
    assert!(!quoted(&cut_in_a_password).await.contains("pass"));
}
