//! The settings in `oxlair.toml`. The template beside this file explains each one.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use ipnet::IpNet;
use oxlair_engine::{PasswordSettings, Rate};
use oxlair_world::{Limits, PlayerSettings, Settings};
use serde::{Deserialize, Deserializer};

/// What a new world's settings file holds: every setting, commented out at its default.
pub const TEMPLATE: &str = include_str!("oxlair.toml");

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub world: Identity,
    pub limits: Limits,
    pub players: PlayerSettings,
    pub login: Login,
    pub passwords: PasswordSettings,
    pub network: Network,
    pub telnet: Telnet,
    pub tls: Tls,
    pub web: Web,
    pub throttle: Throttle,
    pub backups: Backups,
    pub monitor: Monitor,
    pub log: Log,
}

impl Config {
    pub fn world_settings(&self) -> Settings {
        Settings {
            limits: self.limits.clone(),
            players: self.players.clone(),
        }
    }
}

/// Declares a table of settings with each default beside its field.
macro_rules! section {
    ($name:ident { $($field:ident: $type:ty = $default:expr,)* }) => {
        #[derive(Clone, Debug, Deserialize, PartialEq)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name { $(pub $field: $type,)* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}

section!(Identity {
    name: String = "oxlair".into(),
    welcome: String = String::new(),
});

section!(Login {
    registration: bool = true,
    guests: bool = false,
    timeout_seconds: NonZeroU32 = count(300),
});

section!(Network {
    allow_plain_text: bool = false,
    trusted_proxies: Vec<AddressRange> = Vec::new(),
    max_connections: NonZeroU32 = count(20_000),
    stalled_seconds: NonZeroU32 = count(60),
});

section!(Telnet {
    listen: Listen = Listen::loopback(7777),
    negotiate: bool = true,
    compress: bool = true,
    proxy_protocol: bool = false,
});

section!(Tls {
    listen: Listen = Listen(None),
    certificate: PathBuf = "certificate.pem".into(),
    key: PathBuf = "key.pem".into(),
});

section!(Web {
    listen: Listen = Listen::loopback(8080),
    tls: bool = false,
    origins: Vec<Origin> = Vec::new(),
});

section!(Throttle {
    enabled: bool = true,
    commands_per_second: NonZeroU32 = count(200),
    command_burst: NonZeroU32 = count(2000),
    connections_per_address: NonZeroU32 = count(50),
    connections_per_minute: NonZeroU32 = count(200),
    failed_logins_per_minute: NonZeroU32 = count(6),
    accounts_per_hour: NonZeroU32 = count(30),
});

section!(Backups {
    every_hours: Hours = Hours(Duration::from_secs(24 * 3600)),
    keep: NonZeroU32 = count(14),
});

section!(Monitor {
    listen: Listen = Listen(None),
});

section!(Log {
    format: LogFormat = LogFormat::Text,
    level: LogLevel = LogLevel::Info,
});

const fn count(number: u32) -> NonZeroU32 {
    NonZeroU32::new(number).expect("defaults are not zero")
}

pub fn seconds(count: NonZeroU32) -> Duration {
    Duration::from_secs(count.get().into())
}

impl Throttle {
    pub fn command_rate(&self) -> Option<Rate> {
        self.enabled.then(|| Rate {
            burst: self.command_burst.get(),
            interval: Duration::from_secs(1) / self.commands_per_second.get(),
        })
    }
}

impl Network {
    pub fn trusts(&self, address: IpAddr) -> bool {
        let mut proxies = self.trusted_proxies.iter();
        proxies.any(|range| range.0.contains(&address.to_canonical()))
    }

    /// Who made an HTTP request, given its `X-Forwarded-For` list. Each proxy adds the address it
    /// heard from, so only the entries that trusted proxies added can be believed.
    pub fn client_address(&self, peer: IpAddr, forwarded_for: &str) -> IpAddr {
        let mut client = peer;
        for entry in forwarded_for.rsplit(',') {
            match entry.trim().parse() {
                Ok(earlier) if self.trusts(client) => client = earlier,
                _ => break,
            }
        }
        client.to_canonical()
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum LogLevel {
    Error,
    Warn,
    Info,
    Debug,
}

/// Where to listen: `HOST:PORT`, a bare port on loopback, or `off`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Listen(pub Option<SocketAddr>);

impl Listen {
    fn loopback(port: u16) -> Self {
        Self(Some((Ipv4Addr::LOCALHOST, port).into()))
    }
}

impl<'de> Deserialize<'de> for Listen {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(text) => text,
            other => other.to_string(),
        };
        if text == "off" {
            return Ok(Self(None));
        }
        let port = text.trim_prefix("localhost:").parse();
        let address = text.parse().map(|address| Self(Some(address)));
        port.map(Self::loopback).or(address).map_err(|_| {
            serde::de::Error::custom(format!(
                "`{text}` is not an address to listen on; write 127.0.0.1:7777, [::]:7777 or off"
            ))
        })
    }
}

/// One address, or a network such as `10.0.0.0/8`.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(try_from = "String")]
pub struct AddressRange(IpNet);

impl TryFrom<String> for AddressRange {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let single = text.parse::<IpAddr>().map(IpNet::from);
        let range = single.or_else(|_| text.parse());
        range
            .map(Self)
            .map_err(|_| format!("`{text}` is neither an address nor a network such as 10.0.0.0/8"))
    }
}

/// Where a page comes from, spelt as a browser's `Origin` header spells it.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(try_from = "String")]
pub struct Origin(pub String);

impl TryFrom<String> for Origin {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let address = text
            .trim()
            .to_ascii_lowercase()
            .parse::<axum::http::Uri>()
            .ok();
        let spell = |address: axum::http::Uri| {
            let (scheme, place) = (address.scheme_str()?, address.authority()?.as_str());
            let usual_port = match scheme {
                "http" => ":80",
                "https" => ":443",
                _ => return None,
            };
            Some(Self(format!(
                "{scheme}://{}",
                place.trim_end_matches(usual_port)
            )))
        };
        address
            .and_then(spell)
            .ok_or_else(|| format!("`{text}` is not a web address such as https://moo.example.org"))
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(try_from = "f64")]
pub struct Hours(pub Duration);

impl TryFrom<f64> for Hours {
    type Error = &'static str;

    fn try_from(hours: f64) -> Result<Self, Self::Error> {
        let time = Duration::try_from_secs_f64(hours * 3600.0);
        time.map(Self)
            .map_err(|_| "expected a number of hours, or 0 for never")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Config {
        oxlair_engine::settings::parse("oxlair.toml", text, &[]).unwrap()
    }

    #[test]
    fn the_template_shows_the_real_defaults() {
        let is_setting = |line: &&str| line.starts_with(|c: char| c.is_ascii_lowercase());
        let lines = TEMPLATE.lines();
        let lines = lines.map(|line| line.strip_prefix('#').filter(is_setting).unwrap_or(line));
        let uncommented = parse(&lines.collect::<Vec<_>>().join("\n"));
        assert_eq!(
            format!("{uncommented:?}"),
            format!("{:?}", Config::default())
        );
    }

    #[test]
    fn only_trusted_proxies_are_believed() {
        let network = parse("network.trusted_proxies = ['127.0.0.1', '10.0.0.0/8']").network;
        let client = |peer: &str, header| {
            let client = network.client_address(peer.parse().unwrap(), header);
            client.to_string()
        };
        assert_eq!(client("192.0.2.1", "192.0.2.9"), "192.0.2.1");
        assert_eq!(client("127.0.0.1", ""), "127.0.0.1");
        assert_eq!(client("::ffff:127.0.0.1", "192.0.2.9"), "192.0.2.9");
        assert_eq!(
            client("127.0.0.1", "10.9.9.9, 192.0.2.9, 10.0.0.2"),
            "192.0.2.9"
        );
    }
}
