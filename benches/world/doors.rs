//! The ways into a served world.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rustls::crypto::aws_lc_rs;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use crate::connection::{Connection, Socket, Wire};
use crate::contender::{Contender, log_in};
use crate::measure::process::Process;
use crate::web;

#[derive(Clone, Copy)]
pub enum Door {
    Telnet,
    Tls,
    Web,
    SecureWeb,
}

pub struct Served {
    pub server: Process,
    door: Door,
    tls: Option<Arc<ClientConfig>>,
}

impl Door {
    pub const ALL: [Self; 4] = [Self::Telnet, Self::Tls, Self::Web, Self::SecureWeb];

    pub fn name(self) -> &'static str {
        match self {
            Self::Telnet => "telnet",
            Self::Tls => "TLS",
            Self::Web => "WebSocket",
            Self::SecureWeb => "WebSocket in HTTPS",
        }
    }
    pub fn open(self, contender: &Contender, folder: &Path) -> Result<Served> {
        let (options, tls) = match self {
            Self::Telnet => ("", None),
            Self::Tls => ("--tls 0", Some(certify(folder)?)),
            Self::Web => ("--web 0", None),
            Self::SecureWeb => ("--web 0 --set web.tls=true", Some(certify(folder)?)),
        };
        Ok(Served {
            server: contender.start(folder, options)?,
            door: self,
            tls,
        })
    }
}

impl Served {
    pub fn log_in(&self, name: &str) -> Result<Connection> {
        let (port, tls) = (self.server.port, self.tls.as_ref());
        match self.door {
            Door::Web | Door::SecureWeb => web::log_in(port, tls, name),
            Door::Telnet | Door::Tls => {
                log_in(Connection::open(port, |socket| secured(socket, tls))?, name)
            }
        }
    }
}

/// The socket inside TLS, if there is a client for that.
pub fn secured(socket: Socket, tls: Option<&Arc<ClientConfig>>) -> Result<Box<dyn Wire>> {
    let Some(config) = tls else {
        return Ok(Box::new(socket));
    };
    let client = ClientConnection::new(config.clone(), "localhost".try_into()?)?;
    Ok(Box::new(StreamOwned::new(client, socket)))
}

/// Gives the folder a certificate, and returns a client that trusts it.
pub fn certify(folder: &Path) -> Result<Arc<ClientConfig>> {
    let issued = rcgen::generate_simple_self_signed(["localhost".into()])?;
    std::fs::write(folder.join("certificate.pem"), issued.cert.pem())?;
    std::fs::write(folder.join("key.pem"), issued.signing_key.serialize_pem())?;
    let mut trusted = RootCertStore::empty();
    trusted.add(issued.cert.der().clone())?;
    let config = ClientConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()));
    let config = config.with_safe_default_protocol_versions()?;
    Ok(Arc::new(
        config.with_root_certificates(trusted).with_no_client_auth(),
    ))
}
