//! What every connection shares, and who may come in.

use std::cell::Cell;
use std::future::poll_fn;
use std::net::IpAddr;
use std::pin::Pin;
use std::rc::Rc;
use std::task::Poll;

use oxlair_engine::{Engine, Session, unix_ms};
use oxlair_world::{ObjectId, Refusal};
use tokio::sync::Semaphore;
use tokio::time::{error::Elapsed, timeout};

use crate::config::{Config, seconds};
use crate::gate::{Gate, Pass};

/// Files kept back from connections, so that a full house cannot stop a backup or a commit.
const SPARE_FILES: u64 = 64;

/// A guess is charged only once it has one of these places. Otherwise a crowd behind one address,
/// all with the right passwords, would use up its allowance just by arriving together.
const LOGINS_AT_ONCE: usize = 4;

/// Each takes some 300 KB, so a crowd that all want compression has to share.
const COMPRESSORS_AT_ONCE: usize = 256;

pub const GUEST: &str = "guest";

pub struct Host {
    pub engine: Engine,
    pub config: Config,
    pub started_unix_seconds: u64,
    pub(crate) gate: Rc<Gate>,
    pub(crate) compressors: Semaphore,
    /// Empty, and still in the processor's cache from the last reply.
    pub(crate) spare_buffer: Cell<Vec<u8>>,
    logins: Semaphore,
}

impl Host {
    /// Gives up on a write that the client will not take. Nearly all finish at once, and need no timer.
    pub async fn unless_stalled<T>(
        &self,
        mut write: impl Future<Output = T> + Unpin,
    ) -> Result<T, Elapsed> {
        if let Poll::Ready(done) =
            poll_fn(|context| Poll::Ready(Pin::new(&mut write).poll(context))).await
        {
            return Ok(done);
        }
        Box::pin(timeout(seconds(self.config.network.stalled_seconds), write)).await
    }

    pub(crate) fn new(engine: Engine, config: Config) -> Rc<Self> {
        let wanted = u64::from(config.network.max_connections.get());
        let files = rlimit::increase_nofile_limit(wanted + SPARE_FILES).unwrap_or(u64::MAX);
        let capacity = wanted.min(files.saturating_sub(SPARE_FILES));
        if capacity < wanted {
            tracing::debug!(capacity, "the limit on open files caps the connections");
        }
        Rc::new(Self {
            engine,
            gate: Gate::new(config.throttle.clone(), capacity as usize),
            config,
            started_unix_seconds: unix_ms() / 1000,
            compressors: Semaphore::new(COMPRESSORS_AT_ONCE),
            spare_buffer: Cell::default(),
            logins: Semaphore::new(LOGINS_AT_ONCE),
        })
    }

    /// Lets a connection in, or says why not. Keep the pass for as long as it is open.
    pub fn admit(&self, address: IpAddr) -> Result<Pass, Refusal> {
        self.gate.admit(address).inspect_err(|refusal| {
            tracing::debug!(%address, %refusal, "connection refused");
        })
    }

    pub(crate) fn is_full(&self) -> bool {
        self.gate.is_full()
    }

    /// Finds the player that a name and password belong to.
    pub async fn log_in(
        &self,
        address: IpAddr,
        name: &str,
        password: &str,
    ) -> Result<ObjectId, Refusal> {
        let _place = self.logins.acquire().await;
        let account = || {
            self.engine.read(|world| {
                let player = world.find_player(name)?;
                Some((player, world.password_hash(player)?.to_owned()))
            })
        };
        let before = account();
        let player = before.as_ref().map(|(player, _)| *player);
        self.gate.charge_guess(address, player)?;
        // Names are public, so an unknown one need not take as long to refuse as a known one.
        if let Some((player, hash)) = before.clone()
            && self.engine.passwords().matches(password.into(), hash).await
            && account() == before
        {
            self.gate.forgive_guess(address, player);
            return self.check_welcome(Some(player), address).map(|()| player);
        }
        // The name as typed is not logged, since people type passwords in its place.
        let player = player.map(tracing::field::display);
        tracing::warn!(%address, player, "failed login");
        Err(Refusal("That name and password do not match.".into()))
    }

    /// Says whether [`Self::sign_up`] could work, before anyone is asked for a password.
    pub fn check_sign_up(&self, name: &str) -> Result<(), Refusal> {
        if !self.config.login.registration {
            let text = "Registration is closed. Ask a wizard to make you a character.";
            return Err(Refusal(text.into()));
        }
        self.engine.read(|world| world.check_player_name(name))
    }

    /// Makes a new player, who is on disk by the time this returns.
    pub async fn sign_up(
        &self,
        address: IpAddr,
        name: &str,
        password: &str,
    ) -> Result<ObjectId, Refusal> {
        self.check_sign_up(name)?;
        self.check_welcome(None, address)?;
        self.gate.charge_sign_up(address)?;
        let hash = self.engine.passwords().hash(password.into()).await?;
        let player = self
            .engine
            .change(|world| world.create_player(name, Some(hash)))
            .await?;
        tracing::info!(%address, %player, name, "character created");
        Ok(player)
    }

    /// Makes a guest for this session. [`Self::enter`] must follow without a wait.
    pub fn make_guest(&self, session: &Session, address: IpAddr) -> Result<ObjectId, Refusal> {
        if !self.config.login.guests {
            return Err(Refusal("This world does not take guests.".into()));
        }
        self.check_welcome(None, address)?;
        session.create_guest()
    }

    /// Connects a player whom one of the methods above has vouched for.
    pub fn enter(&self, session: &Session, address: IpAddr, player: ObjectId) {
        if let Err(refusal) = self.check_welcome(Some(player), address) {
            return session.close(Some(&refusal.0));
        }
        let name = self.engine.read(|world| world.name(player).to_owned());
        tracing::info!(%address, %player, name, "connected");
        session.enter(player);
        session.note_address(address);
    }

    /// Refuses a banned player, and anyone from a banned address.
    pub fn check_welcome(&self, player: Option<ObjectId>, address: IpAddr) -> Result<(), Refusal> {
        self.engine
            .read(|world| world.check_welcome(player, address))
    }
}
