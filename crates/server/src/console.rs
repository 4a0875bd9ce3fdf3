//! The wizard at the keyboard, or a script on standard input.

use std::io::{self, IsTerminal, Read, Write};
use std::pin::pin;
use std::thread;

use anyhow::{Context, Result, ensure};
use oxlair_engine::{Conversation, Engine, Input, LineSplitter, Output, Session, Source};
use oxlair_world::{MAX_LINE_BYTES, ObjectId};
use rustyline::error::ReadlineError;
use rustyline::{DefaultEditor, ExternalPrinter};
use tokio::sync::mpsc;

use crate::serve::Signals;
use crate::site::{Beginning, Site};
use crate::terminal::Terminal;

type Printer = Box<dyn FnMut(Vec<u8>) -> io::Result<()>>;

/// Runs the wizard's commands until standard input ends.
pub fn console(mut site: Site, beginning: Beginning) -> Result<()> {
    site.config.throttle.enabled = false;
    let (world, store) = site.open(beginning)?;
    if let Err(refusal) = world.check_settings() {
        eprintln!("warning: {refusal}");
    }
    oxlair_engine::runtime()?.block_on(async {
        let engine = site.start_engine(world, store)?;
        let mut signals = Signals::listen()?;
        let (mut keyboard, terminal, print) =
            match io::stdin().is_terminal() && io::stdout().is_terminal() {
                true => line_editor(&engine)?,
                false => pipe(&engine),
            };
        let stop = async {
            signals
                .stop_requested(&engine, || engine.request_stop())
                .await;
            engine.stop().await;
        };
        let attend = async {
            let outcome = attend(&engine, &mut keyboard, terminal, print).await;
            engine.request_stop();
            outcome
        };
        let ((), outcome) = tokio::join!(stop, attend);
        ensure!(
            engine.statistics().failed_commits == 0,
            "some changes could not be saved"
        );
        keyboard
            .fault
            .map_or(Ok(()), Err)
            .context("cannot read the commands")?;
        match outcome {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            other => other.context("cannot write the replies"),
        }
    })
}

async fn attend(
    engine: &Engine,
    keyboard: &mut Keyboard,
    terminal: Terminal,
    print: Printer,
) -> io::Result<()> {
    let session = engine.open_session();
    session.enter(ObjectId::WIZARD);
    let mut conversation = Conversation::new(&session, keyboard);
    let mut outcome = Ok(());
    let write = async { outcome = show(&session, terminal, print).await };
    session.attend(pin!(conversation.play()), pin!(write)).await;
    outcome
}

async fn show(session: &Session, terminal: Terminal, mut print: Printer) -> io::Result<()> {
    let mut shown = terminal;
    while let Some(outputs) = session.outputs().await {
        let mut out = Vec::new();
        for output in outputs {
            if let Some((kind, text)) = output.line() {
                shown.render(kind, text, "\n", &mut out);
            } else if let Output::Prose(prose) = &output {
                shown.render_prose(prose, "\n", &mut out);
            } else if let Output::Preferences(wanted) = output
                && io::stdout().is_terminal()
            {
                shown = terminal.adjusted(wanted);
            }
        }
        print(out)?;
    }
    Ok(())
}

/// Standard input, read on a thread of its own so that timers run meanwhile.
struct Keyboard {
    engine: Engine,
    inputs: mpsc::Receiver<io::Result<Input>>,
    /// Why the input ended, if not by reaching its end.
    fault: Option<io::Error>,
    /// Asks the line editor for a line, with this prompt. It does not read ahead, or it would be
    /// holding the terminal in raw mode when a command ends the program.
    prompts: Option<std::sync::mpsc::Sender<&'static str>>,
}

impl Source for &mut Keyboard {
    async fn next(&mut self) -> Option<Input> {
        self.engine.finish_proofs().await;
        if let Some(prompts) = &self.prompts {
            self.engine.durable().await;
            tokio::task::yield_now().await;
            let is_typing = self.engine.read(|world| world.is_typing(ObjectId::WIZARD));
            prompts.send(if is_typing { "| " } else { "> " }).ok()?;
        }
        let input = self.inputs.recv().await?;
        input.map_err(|error| self.fault = Some(error)).ok()
    }
}

fn pipe(engine: &Engine) -> (Keyboard, Terminal, Printer) {
    let (sender, inputs) = mpsc::channel(1024);
    thread::spawn(move || {
        let mut lines = LineSplitter::default();
        let mut buffer = [0; 16 << 10];
        loop {
            let length = match io::stdin().read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return drop(sender.blocking_send(Err(error))),
                Ok(length) => length,
            };
            lines.push(&buffer[..length]);
            if length == 0 {
                lines.finish();
            }
            let mut ready = std::iter::from_fn(|| lines.pop());
            if ready.any(|input| sender.blocking_send(Ok(input)).is_err()) || length == 0 {
                return;
            }
        }
    });
    let keyboard = Keyboard {
        engine: engine.clone(),
        inputs,
        fault: None,
        prompts: None,
    };
    let print = |bytes: Vec<u8>| io::stdout().write_all(&bytes);
    (keyboard, Terminal::default(), Box::new(print))
}

fn line_editor(engine: &Engine) -> Result<(Keyboard, Terminal, Printer)> {
    let mut editor = DefaultEditor::new()?;
    // A terminal too plain for line editing is treated as a pipe.
    let Ok(mut printer) = editor.create_external_printer() else {
        return Ok(pipe(engine));
    };
    let terminal = Terminal {
        width: editor.dimensions().map(|(columns, _)| columns),
        colour: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
        screen_reader: false,
    };
    let (sender, inputs) = mpsc::channel(1);
    let (prompts, wanted) = std::sync::mpsc::channel();
    thread::spawn(move || {
        // A paste arrives as one text of several lines.
        let mut lines = LineSplitter::default();
        for prompt in wanted {
            let input = lines.pop().or_else(|| {
                let text = read_line(&mut editor, prompt)?;
                lines.push((text + "\n").as_bytes());
                lines.pop()
            });
            if input.is_none_or(|input| sender.blocking_send(Ok(input)).is_err()) {
                return;
            }
        }
    });
    let keyboard = Keyboard {
        engine: engine.clone(),
        inputs,
        fault: None,
        prompts: Some(prompts),
    };
    let print = move |bytes: Vec<u8>| {
        let text = String::from_utf8_lossy_owned(bytes);
        printer.print(text).map_err(io::Error::other)
    };
    Ok((keyboard, terminal, Box::new(print)))
}

/// Ctrl-C abandons the line, as in a shell, and Ctrl-D ends the input.
fn read_line(editor: &mut DefaultEditor, prompt: &str) -> Option<String> {
    loop {
        match editor.readline(prompt) {
            Ok(line) => {
                if line.len() <= MAX_LINE_BYTES {
                    let _ = editor.add_history_entry(&line);
                }
                return Some(line);
            }
            Err(ReadlineError::Interrupted) => {}
            Err(_) => return None,
        }
    }
}
