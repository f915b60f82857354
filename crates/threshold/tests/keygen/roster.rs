//! Which thresholds, addresses and identities make a roster.

use quorate_channel::PublicIdentity;
use quorate_threshold::committee::{Error, MAX_URL_BYTES, Roster};
use quorate_threshold::sharing::Party;

use crate::support::{members, party};

fn with_urls(first: &str, second: &str) -> Result<Roster, Error> {
    let mut members = members(2);
    (members[0].url, members[1].url) = (first.into(), second.into());
    Roster::new(2, members)
}

#[test]
fn numbers_sizes_and_thresholds_have_limits() {
    assert_eq!(
        [0, 1, 32, 33, 257].map(|n| Party::new(n).is_ok()),
        [false, true, true, false, false]
    );
    assert!(Roster::new(32, members(32)).is_ok());
    for threshold in [0, 1, 4] {
        assert_eq!(
            Roster::new(threshold, members(3)),
            Err(Error::Threshold { threshold, size: 3 })
        );
    }
    for size in [0, 1, 33] {
        let members = members(2).into_iter().cycle().take(size).collect();
        assert_eq!(Roster::new(2, members), Err(Error::Size(size)));
    }
}

#[test]
fn ordinary_addresses_are_accepted() {
    let longest = format!("{:a<MAX_URL_BYTES$}", "wss://a.example/");
    for url in [
        "ws://127.0.0.1:8001",
        "ws://[::1]",
        "ws://[::1]:65535/",
        "ws://issuer_1",
        "wss://Issuer.Example/quorate/v1",
        "wss://xn--bcher-kva.example/a%20b",
        "wss://other.example/second",
        "wss://other.example:444",
        &longest,
    ] {
        assert!(with_urls("wss://other.example", url).is_ok(), "{url}");
    }
}

#[test]
fn other_addresses_are_refused_with_the_rule_that_they_break() {
    let too_long = format!("{:a<MAX_URL_BYTES$}a", "wss://a.example/");
    for (rule, urls) in [
        (
            "ws:// or wss://",
            &["", "a.example", "https://a.example", "javascript://a", " ws://a"][..],
        ),
        (
            "host",
            &[
                "ws://", "ws://:80", "ws:///a", "ws://a b", "ws://a\n", "ws://é", "ws://[a]",
                "ws://::1",
            ],
        ),
        ("port", &["ws://a:", "ws://a:0", "ws://a:65536", "ws://a:+1", "ws://a:b"]),
        ("user name", &["ws://user@a", "ws://a?b", "ws://a/#b"]),
        ("path", &["ws://a/<b>", "ws://a/b c", "ws://a/\\b"]),
        ("512", &[&too_long]),
    ] {
        for url in urls {
            let error = with_urls("wss://other.example", url).unwrap_err();
            assert!(
                matches!(error, Error::Url(who, why) if who == party(2) && why.contains(rule)),
                "{url}: {error}"
            );
        }
    }
}

#[test]
fn two_spellings_of_one_address_are_refused() {
    for (first, second) in [
        ("wss://a.example", "wss://a.example"),
        ("wss://a.example", "wss://A.example:443/"),
        ("ws://[::1]:80/x", "ws://[0:0::1]/x/"),
    ] {
        assert_eq!(with_urls(first, second), Err(Error::SameUrl(party(1), party(2))));
    }
}

#[test]
fn two_members_cannot_share_either_key() {
    for shared in [0..64, 0..32, 32..64] {
        let mut members = members(3);
        let mut keys = members[2].identity.to_bytes();
        keys[shared.clone()].copy_from_slice(&members[0].identity.to_bytes()[shared]);
        members[2].identity = PublicIdentity::from_bytes(&keys).unwrap();
        assert_eq!(Roster::new(2, members), Err(Error::SameIdentity(party(1), party(3))));
    }
}

#[test]
fn replicas_are_few_valid_and_distinct_from_every_other_address() {
    let with_replicas = |urls: &[&str]| {
        let mut members = members(3);
        members[0].replicas = vec!["wss://spare.example".into()];
        members[1].replicas = urls.iter().map(|&url| url.into()).collect();
        Roster::new(2, members).err()
    };
    let many: Vec<_> = (1..=8).map(|port| format!("wss://a.example:{port}")).collect();
    let many: Vec<_> = many.iter().map(String::as_str).collect();
    assert_eq!(with_replicas(&many[..7]), None);
    assert_eq!(with_replicas(&many), Some(Error::Replicas(party(2))));
    let error = with_replicas(&["wss://a.example", "https://b.example"]);
    assert!(matches!(error, Some(Error::ReplicaUrl(who, 3, _)) if who == party(2)));
    for (url, error) in [
        ("wss://issuer-1.example", Error::SameUrl(party(1), party(2))),
        ("wss://SPARE.example/", Error::SameUrl(party(1), party(2))),
        ("wss://issuer-2.example", Error::RepeatedUrl(party(2))),
        ("wss://issuer-3.example", Error::SameUrl(party(2), party(3))),
    ] {
        assert_eq!(with_replicas(&[url]), Some(error));
    }
}
