//! The typed conversation before login, for any protocol that carries lines.

use std::net::IpAddr;

use oxlair_engine::{Conversation, DISCONNECTED, Input, Output, Session, Source};
use oxlair_world::{Kind, ObjectId, Refusal, World};

use crate::config::seconds;
use crate::host::{GUEST, Host};

/// Clients and bots watch for this line.
pub const CONNECTED: &str = "*** Connected ***";
const CREATED: &str = "*** Created ***";

enum Step {
    Stay,
    Enter(ObjectId),
    Quit,
}

impl Host {
    /// Greets a session, logs it in, and runs its commands until it ends.
    pub async fn converse(&self, session: &Session, source: impl Source, address: IpAddr) {
        let mut conversation = Conversation::new(session, source);
        let patience = seconds(self.config.login.timeout_seconds);
        let login = Login {
            host: self,
            conversation: &mut conversation,
            address,
        };
        // Boxed, so that its space is given back for the rest of the connection.
        match Box::pin(tokio::time::timeout(patience, login.run())).await {
            Ok(()) if session.player().is_some() => conversation.play().await,
            Ok(()) => {}
            Err(_) => session.close(Some("You took too long to log in.")),
        }
    }
}

struct Login<'a, 's, S> {
    host: &'a Host,
    conversation: &'a mut Conversation<'s, S>,
    address: IpAddr,
}

impl<S: Source> Login<'_, '_, S> {
    async fn run(mut self) {
        let session = self.conversation.session();
        self.greet();
        while let Some(input) = self.conversation.next_input().await {
            if matches!(&input, Input::Line(line) if self.conversation.set_marker(line)) {
                continue;
            }
            self.conversation.begin_reply();
            let step = self.answer(input).await.unwrap_or_else(|refusal| {
                session.refuse(&refusal);
                Step::Stay
            });
            match step {
                Step::Stay => {}
                Step::Enter(player) => {
                    session.tell(Kind::Listing, CONNECTED);
                    self.host.enter(session, self.address, player);
                }
                Step::Quit => session.tell(Kind::Listing, DISCONNECTED),
            }
            self.conversation.end_reply();
            if !matches!(step, Step::Stay) {
                return;
            }
            self.conversation.end_turn();
            self.conversation.pay().await;
        }
    }

    async fn answer(&mut self, input: Input) -> Result<Step, Refusal> {
        let line = match input {
            Input::Line(line) => line,
            Input::Click(_) => return Err(Refusal("Log in first.".into())),
            Input::TooLong => {
                self.conversation.refuse_long_line();
                return Ok(Step::Stay);
            }
        };
        let (command, rest) = first_word(&line);
        let (name, password) = first_word(rest);
        match command.to_ascii_lowercase().as_str() {
            "" => {}
            "connect" | "co" => return self.connect(name, password).await,
            "create" | "cr" => return self.create(name, password).await,
            "upload" => {
                let login = (name, password);
                self.host
                    .take_upload(self.conversation, self.address, login)
                    .await;
                return Ok(Step::Quit);
            }
            "quit" => return Ok(Step::Quit),
            // Any site can make a browser post lines to this port, so nothing after this is run.
            _ if password.starts_with("HTTP/1.") => {
                let text = "This port is for MUD clients. Browsers use the world's web address.";
                self.conversation.session().tell(Kind::Error, text);
                return Ok(Step::Quit);
            }
            "who" => self.conversation.list(World::who),
            "help" => self.explain(),
            _ => {
                let text = "You are not logged in yet. Type connect NAME PASSWORD, or help.";
                return Err(Refusal(text.into()));
            }
        }
        Ok(Step::Stay)
    }

    async fn connect(&mut self, name: &str, password: &str) -> Result<Step, Refusal> {
        if name.is_empty() {
            return Err(Refusal("Usage: connect NAME PASSWORD".into()));
        }
        if name.eq_ignore_ascii_case(GUEST) {
            let session = self.conversation.session();
            return self.host.make_guest(session, self.address).map(Step::Enter);
        }
        let password = match password {
            "" => self.ask_passwords(["Password:"]).await?.concat(),
            given => given.into(),
        };
        let player = self.host.log_in(self.address, name, &password).await?;
        Ok(Step::Enter(player))
    }

    async fn create(&mut self, name: &str, password: &str) -> Result<Step, Refusal> {
        if name.is_empty() {
            return Err(Refusal("Usage: create NAME PASSWORD".into()));
        }
        self.host.check_sign_up(name)?;
        let password = match password {
            "" => self.choose_password().await?,
            given => given.into(),
        };
        let player = self.host.sign_up(self.address, name, &password).await?;
        self.conversation.session().tell(Kind::Listing, CREATED);
        Ok(Step::Enter(player))
    }

    async fn choose_password(&mut self) -> Result<String, Refusal> {
        let prompts = ["Choose a password:", "Type it again:"];
        let [password, again] = self.ask_passwords(prompts).await?;
        if again != password {
            let text = "Those two passwords differ, so no character was made.";
            return Err(Refusal(text.into()));
        }
        Ok(password)
    }

    /// Input stays hidden from one to the next, or a quick typist would see the start of the second.
    async fn ask_passwords<const N: usize>(
        &mut self,
        prompts: [&'static str; N],
    ) -> Result<[String; N], Refusal> {
        let session = self.conversation.session();
        let mut passwords = Vec::new();
        for prompt in prompts {
            session.send(Output::AskPassword { prompt });
            match self.conversation.next_input().await {
                Some(Input::Line(line)) if !line.trim().is_empty() => passwords.push(line),
                _ => break,
            }
        }
        session.send(Output::PasswordTaken);
        (passwords.try_into()).map_err(|_| Refusal("No password was given.".into()))
    }

    fn greet(&self) {
        let world = &self.host.config.world;
        let session = self.conversation.session();
        session.tell(Kind::Plain, &format!("Welcome to {}.", world.name));
        self.list(&world.welcome.lines().collect::<Vec<_>>());
        self.explain();
    }

    fn explain(&self) {
        let login = &self.host.config.login;
        let choices = [
            (true, "connect NAME PASSWORD", "to come back"),
            (
                login.registration,
                "create NAME PASSWORD",
                "to make a character",
            ),
            (login.guests, "connect guest", "to look around"),
            (true, "WHO", "to see who is here"),
            (true, "QUIT", "to leave"),
        ];
        let offered = choices.iter().filter(|(offered, ..)| *offered);
        let lines = offered.map(|(_, command, purpose)| format!("  {command:22} {purpose}"));
        self.list(&lines.collect::<Vec<_>>());
        let hint = "Leave PASSWORD out to type it unseen.";
        self.conversation.session().tell(Kind::Plain, hint);
    }

    fn list(&self, lines: &[impl AsRef<str>]) {
        for line in lines {
            let session = self.conversation.session();
            session.tell(Kind::Listing, line.as_ref());
        }
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}
