//! Changes made from the command line, whether or not the world is being served.
//!
//! A server takes them over a Unix socket in the data folder, as one JSON request and one reply.
//! Whoever may open that socket could write the database itself, so it asks for no login.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use oxlair_engine::Engine;
use oxlair_store::Folder;
use oxlair_world::Refusal;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};

use crate::operation::{Done, Operation, Reply};
use crate::site::{Beginning, Site, create};

impl Site {
    /// Does `operation` durably, through the server if there is one. With no world yet, makes one
    /// if given a `beginning` and the operation works on it.
    pub fn operate(&self, operation: Operation, beginning: Option<Beginning>) -> Result<Done> {
        let folder = self.folder.as_ref().context("that needs a data folder")?;
        let summary = operation.summary();
        let done = if let Ok(server) = at_socket(folder, std::os::unix::net::UnixStream::connect) {
            if self.is_overridden && matches!(operation, Operation::Load { .. }) {
                bail!(
                    "the running server keeps its own settings; leave out --set, or stop it first"
                );
            }
            ask(server, &operation).context("the server did not answer")??
        } else if beginning.is_some() && !folder.has_world() {
            let mut world = self.new_world(beginning);
            let done = operation.apply(&mut world)?;
            create(folder, &mut world)?;
            done
        } else {
            let (mut world, mut store) = self.open_existing(folder)?;
            let done = operation.apply(&mut world)?;
            store.save(&mut world)?;
            done
        };
        record(folder, &summary);
        Ok(done)
    }
}

/// Notes in the audit log something that the command line has done.
pub fn record(folder: &Folder, deed: &str) {
    if let Err(error) = folder.audit(&format!("command line: {deed}")) {
        eprintln!("warning: done, but not recorded: {error}");
    }
}

fn ask(mut server: std::os::unix::net::UnixStream, operation: &Operation) -> Result<Reply> {
    server.write_all(&serde_json::to_vec(operation)?)?;
    server.shutdown(std::net::Shutdown::Write)?;
    Ok(serde_json::from_reader(io::BufReader::new(server))?)
}

/// The listening end. Dropping it removes the socket.
pub struct Control {
    listener: UnixListener,
    path: PathBuf,
}

impl Control {
    /// The caller holds the folder's lock, so a socket that is already there is a dead server's.
    pub fn bind(folder: &Folder) -> io::Result<Self> {
        let path = folder.control_socket();
        let _ = fs::remove_file(&path);
        // It listens only once it is private, so nobody can slip in before.
        let socket = tokio::net::UnixSocket::new_stream()?;
        at_socket(folder, |path| socket.bind(path))?;
        fs::set_permissions(&path, Permissions::from_mode(0o600))?;
        let listener = socket.listen(16)?;
        Ok(Self { listener, path })
    }

    pub async fn serve(self, engine: Engine) {
        loop {
            match self.listener.accept().await {
                Ok((stream, _)) => drop(tokio::task::spawn_local(answer(engine.clone(), stream))),
                Err(_) => tokio::time::sleep(std::time::Duration::from_secs(1)).await,
            }
        }
    }
}

impl Drop for Control {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

async fn answer(engine: Engine, mut stream: UnixStream) -> io::Result<()> {
    let mut request = Vec::new();
    stream.read_to_end(&mut request).await?;
    let reply: Reply = match serde_json::from_slice::<Operation>(&request) {
        Ok(operation) => engine.change(|world| operation.apply(world)).await,
        Err(_) => Err(Refusal("the server is another version of oxlair; restart it".into()).into()),
    };
    stream.write_all(&serde_json::to_vec(&reply)?).await
}

/// A socket's path may be only about 100 bytes long. On Linux an open folder has a short name.
fn at_socket<T>(folder: &Folder, action: impl FnOnce(PathBuf) -> io::Result<T>) -> io::Result<T> {
    let path = folder.control_socket();
    if std::os::unix::net::SocketAddr::from_pathname(&path).is_ok() {
        return action(path);
    }
    let open = File::open(folder.path())?;
    let short = Folder::new(format!("/proc/self/fd/{}", open.as_raw_fd()));
    action(short.control_socket())
}
