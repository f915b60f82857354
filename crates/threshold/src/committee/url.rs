//! The addresses that a roster may hold. Wallets and peers dial them and print them in messages,
//! so the rules are narrower than those of URLs in general.

use std::net::Ipv6Addr;
use std::num::NonZeroU16;

/// The longest URL of a member.
pub const MAX_URL_BYTES: usize = 512;

/// Where a URL leads. Different spellings of one host name, port or path compare equal.
#[derive(PartialEq)]
pub(super) struct Endpoint<'a> {
    host: String,
    port: u16,
    path: &'a str,
}

impl<'a> Endpoint<'a> {
    /// Reads `ws[s]://host[:port][/path]`. An error completes the sentence "the url ...".
    pub(super) fn parse(url: &'a str) -> Result<Self, &'static str> {
        if url.len() > MAX_URL_BYTES {
            return Err("is longer than 512 bytes");
        }
        let (default_port, rest) = match url.split_once("://") {
            Some(("ws", rest)) => (80, rest),
            Some(("wss", rest)) => (443, rest),
            _ => return Err("must start with ws:// or wss://"),
        };
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        if authority.contains('@') || rest.contains(['?', '#']) {
            return Err("must not have a user name, a query or a fragment");
        }
        if !only_alphanumeric_or(path, "/-._~%") {
            return Err("has a character in its path that must be percent-encoded");
        }
        let (host, port) = match authority.rsplit_once(':') {
            Some((host, port)) if !authority.ends_with(']') => (host, parse_port(port)?),
            _ => (authority, default_port),
        };
        let host = parse_host(host).ok_or("must have an ASCII host name or an IP address")?;
        Ok(Self { host, port, path: path.trim_end_matches('/') })
    }
}

fn parse_port(text: &str) -> Result<u16, &'static str> {
    let port = text.parse::<NonZeroU16>().ok().filter(|_| !text.starts_with('+'));
    port.map(u16::from).ok_or("must have a port from 1 to 65535")
}

fn parse_host(text: &str) -> Option<String> {
    if let Some(bracketed) = text.strip_prefix('[') {
        return Some(bracketed.strip_suffix(']')?.parse::<Ipv6Addr>().ok()?.to_string());
    }
    (!text.is_empty() && only_alphanumeric_or(text, "-._")).then(|| text.to_ascii_lowercase())
}

fn only_alphanumeric_or(text: &str, others: &str) -> bool {
    text.chars().all(|character| character.is_ascii_alphanumeric() || others.contains(character))
}
