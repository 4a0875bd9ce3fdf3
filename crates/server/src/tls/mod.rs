//! The server's certificate, which can be renewed without a restart.

mod stream;

use std::cell::RefCell;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::timeout;

use rustls::ServerConfig;
use rustls::crypto::aws_lc_rs;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use crate::config;
use crate::listen::OPENING_TIME;
use stream::TlsStream;

pub struct Tls {
    certificate: PathBuf,
    key: PathBuf,
    config: RefCell<Arc<ServerConfig>>,
}

impl Tls {
    pub fn load(settings: &config::Tls, folder: &Path) -> Result<Self> {
        let certificate = folder.join(&settings.certificate);
        let key = folder.join(&settings.key);
        Ok(Self {
            config: RefCell::new(read(&certificate, &key)?),
            certificate,
            key,
        })
    }

    /// Reads the files again. If they are unusable, the old certificate stays in use.
    pub fn reload(&self) -> Result<()> {
        self.config.replace(read(&self.certificate, &self.key)?);
        Ok(())
    }

    /// None if the handshake fails or takes too long.
    pub async fn accept<S>(&self, stream: S, address: IpAddr) -> Option<Box<TlsStream<S>>>
    where
        S: AsyncRead + AsyncWrite + Unpin,
    {
        let handshake = TlsStream::accept(self.config.borrow().clone(), stream);
        let outcome = timeout(OPENING_TIME, handshake).await.ok()?;
        let note = |error: &_| tracing::debug!(%address, %error, "no TLS handshake");
        outcome.inspect_err(note).ok()
    }
}

fn read(certificate: &Path, key: &Path) -> Result<Arc<ServerConfig>> {
    let (certificate_name, key_name) = (certificate.display(), key.display());
    let chain: Vec<_> = CertificateDer::pem_file_iter(certificate)
        .and_then(Iterator::collect)
        .with_context(|| format!("cannot read the TLS certificate {certificate_name}"))?;
    ensure!(
        !chain.is_empty(),
        "{certificate_name} holds no PEM certificate"
    );
    let key = PrivateKeyDer::from_pem_file(key)
        .with_context(|| format!("cannot read the TLS key {key_name}"))?;
    let config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(chain, key)
        .with_context(|| format!("cannot use {key_name} with {certificate_name}"))?;
    Ok(Arc::new(config))
}
