//! Doing what a command asks of the server. The world has already checked the player's right to it.

use std::time::Duration;

use oxlair_store::Occasion;
use oxlair_world::{Kind, ObjectId, Refusal, Request};

use crate::outbox::Output;
use crate::pace::REST;
use crate::passwords::Passwords;
use crate::play::{DISCONNECTED, STOPPING};
use crate::session::Session;

/// Somebody at an unattended keyboard should not get to guess the password at full speed.
const WRONG_PASSWORD_PAUSE: Duration = Duration::from_secs(1);

impl Session {
    pub(crate) async fn grant(&self, player: ObjectId, request: Request) {
        match self.carry_out(player, request).await {
            Ok(lines) => lines.iter().for_each(|line| self.tell(Kind::Plain, line)),
            Err(refusal) => self.refuse(&refusal),
        }
    }

    async fn carry_out(&self, asker: ObjectId, request: Request) -> Result<Vec<String>, Refusal> {
        let engine = &self.engine;
        Ok(match request {
            Request::Quit => vec![DISCONNECTED.into()],
            Request::Shutdown => {
                engine.request_stop();
                vec![STOPPING.into()]
            }
            Request::Dump => {
                let path = engine.back_up(Occasion::Dump, usize::MAX).await?;
                vec![format!("Backup written and checked: {}", path.display())]
            }
            Request::ChangePassword { old, new } => {
                self.check_password(asker, old).await?;
                self.set_password(asker, new).await?;
                vec!["Your password has been changed.".into()]
            }
            Request::SetPassword { player, password } => {
                let made_up = password.is_none().then(Passwords::generate);
                self.set_password(player, password.or(made_up.clone()).unwrap_or_default())
                    .await?;
                let name = engine.read(|world| world.name(player).to_owned());
                vec![match made_up {
                    Some(password) => format!("The password of {name} is now: {password}"),
                    None => format!("The password of {name} has been set."),
                }]
            }
            Request::Boot { player, reason } => {
                engine.with_state(|state| {
                    if let Some(outbox) = state.outbox_of(player) {
                        state.close(&outbox, Some(&reason));
                    }
                });
                Vec::new()
            }
            Request::ApplyPreferences => {
                self.send(Output::Preferences(
                    engine.read(|world| world.preferences(asker)),
                ));
                Vec::new()
            }
            Request::ShowAudit { lines } => {
                let none = || Refusal("A scratch world keeps no audit log.".into());
                let latest = engine.folder().ok_or_else(none)?.latest_audit(lines);
                latest
                    .map_err(|error| Refusal(format!("The audit log cannot be read: {error}.")))?
            }
            Request::Prove { room } => {
                engine.start_proof(asker, room)?;
                let name = engine.read(|world| world.name(room).to_owned());
                vec![format!("Proving from {name}. The report will follow.")]
            }
            Request::SearchOn(search) => {
                let mut rest = Some(search);
                while let Some(search) = rest {
                    tokio::time::sleep(REST).await;
                    (rest, _) = engine
                        .with_state(|state| state.run(|world| world.search_on(asker, search)));
                }
                Vec::new()
            }
            // The engine has written it already.
            Request::Audit(_) => Vec::new(),
        })
    }

    async fn check_password(&self, player: ObjectId, password: String) -> Result<(), Refusal> {
        let engine = &self.engine;
        let stored = engine.read(|world| world.password_hash(player).map(str::to_owned));
        if let Some(stored) = stored
            && !engine.passwords().matches(password, stored).await
        {
            if engine.command_rate().is_some() {
                tokio::time::sleep(WRONG_PASSWORD_PAUSE).await;
            }
            return Err(Refusal("That is not your present password.".into()));
        }
        Ok(())
    }

    async fn set_password(&self, player: ObjectId, password: String) -> Result<(), Refusal> {
        let hash = self.engine.passwords().hash(password).await?;
        self.engine
            .change(|world| world.set_password_hash(player, hash))
            .await?;
        tracing::info!(%player, "password changed");
        Ok(())
    }
}
