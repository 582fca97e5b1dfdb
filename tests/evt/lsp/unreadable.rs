//! Messages that cannot be read, sent as raw bytes.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn framed(body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

/// The responses to some input, which comes between an orderly start and end.
fn responses(input: &[u8]) -> Vec<Value> {
    let start = framed(r#"{"id":1,"method":"initialize","params":{"capabilities":{}}}"#);
    let end = [framed(r#"{"id":2,"method":"shutdown"}"#), framed(r#"{"method":"exit"}"#)].concat();
    let outcome = Sandbox::new().evt_with(&["lsp"], [&start, input, &end].concat()).exits(0);
    let bodies =
        outcome.stdout.split("Content-Length: ").filter_map(|it| it.split_once("\r\n\r\n"));
    let all: Vec<Value> = bodies.map(|(_, body)| serde_json::from_str(body).unwrap()).collect();
    assert!(all.iter().any(|it| it["id"] == 2 && it["error"].is_null()), "{all:?}");
    all.into_iter().filter(|it| it["id"] != 1 && it["id"] != 2 && it["method"].is_null()).collect()
}

#[test]
fn a_bad_body_gets_an_error_and_the_server_carries_on() {
    for (body, id, code) in [
        ("{oops", Value::Null, -32700),
        ("", Value::Null, -32700),
        (&"[".repeat(10_000), Value::Null, -32700),
        ("[]", Value::Null, -32600),
        (r#"[{"id":7,"method":"shutdown"}]"#, Value::Null, -32600),
        (r#"{"id":7}"#, json!(7), -32600),
        (r#"{"id":7,"method":5}"#, json!(7), -32600),
        (r#"{"id":99999999999,"method":"shutdown"}"#, json!(99_999_999_999_u64), -32600),
    ] {
        let [response] = &responses(&framed(body))[..] else { panic!("{body}") };
        assert_eq!((&response["id"], &response["error"]["code"]), (&id, &json!(code)), "{body}");
    }
    assert!(responses(&framed(r#"{"id":null,"error":{"code":1,"message":""}}"#)).is_empty());
}

#[test]
fn a_bad_header_is_passed_over() {
    for input in [
        &b"hello\n\xff\n\n"[..],
        b"Content-Length: many\r\n\r\n{}",
        b"Content-Length: 99999999999999\r\n\r\n{}",
        b"Content-Type: text\r\n\r\n{}",
        b"content-length:14\n\n{\"method\":\"x\"}",
    ] {
        assert!(responses(input).is_empty());
    }
    let cut_short = responses(b"Content-Length: 3\r\n\r\n{\"method\":\"x\"}");
    assert_eq!(cut_short[0]["error"]["code"], -32700);
}

#[test]
fn a_document_with_half_an_emoji_is_opened_with_its_positions() {
    for (written, units) in [(&br"\ud83d"[..], 1), (br"\ude00\ud83d\ude00\\ud83d", 9), (b"\xff", 1)]
    {
        let open = br#"{"method":"textDocument/didOpen","params":{"textDocument":
            {"uri":"untitled:1","languageId":"evt","version":1,"text":"param a: Text = \""#;
        let open = [open, written, br#"\"; type B: Thing"}}}"#].concat();
        let ask = r#"{"id":7,"method":"textDocument/documentSymbol","params":{"textDocument":{"uri":"untitled:1"}}}"#;
        let found = responses(&[framed(open), framed(ask)].concat());
        assert_eq!(found[0]["result"][1]["selectionRange"]["start"]["character"], 25 + units);
    }
}
