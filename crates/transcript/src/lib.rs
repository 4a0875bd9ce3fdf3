//! Tests a world by replaying what players type and comparing what each of them receives.
//!
//! `docs/transcripts.md` describes the format.

mod compare;
mod script;
mod stage;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use compare::Mismatch;
use script::{Case, Script, Step};
use stage::Stage;

/// As much as a main thread has, since that is where a served world runs.
const STACK_BYTES: usize = 8 << 20;

/// How much of a failing line is shown.
const QUOTED_BYTES: usize = 200;

pub struct Transcript {
    pub path: PathBuf,
    pub text: String,
}

/// Reads the file that an `@load` names, or says why it cannot.
pub type Reader = fn(&Path) -> Result<String, String>;

#[derive(Clone, Copy, Debug)]
pub struct Mode {
    /// Keep the world in a database, and read it back after every change.
    pub reload: bool,
    /// Take what is received as right, and rewrite the expected lines.
    pub update: bool,
    pub read: Reader,
}

/// How one transcript fared.
#[derive(Debug, Default)]
pub struct Report {
    pub passed: usize,
    /// One for each case that failed, or just one if the transcript could not be read.
    pub failures: Vec<String>,
    /// The transcript's new text, if updating changed it.
    pub updated: Option<String>,
}

/// Something that stops a case, at a line counted from 0.
struct Fault {
    line: usize,
    message: String,
}

type Outcome = Result<Vec<Mismatch>, Fault>;

/// Runs every case of every transcript, on all cores. The reports are in the same order.
pub fn run(transcripts: &[Transcript], mode: Mode) -> Vec<Report> {
    let scripts: Vec<_> = transcripts.iter().map(Script::parse).collect();
    let mut jobs = Vec::new();
    for (transcript, script) in transcripts.iter().zip(&scripts) {
        let Ok(Script { prelude, cases }) = script else {
            continue;
        };
        for (index, case) in cases.iter().enumerate() {
            // The prelude plays out the same in every case, so only the first reloads within it.
            let reload_from = if index == 0 { 0 } else { case.line };
            jobs.push((
                &*transcript.path,
                prelude,
                case,
                reload_from,
                Ok(Vec::new()),
            ));
        }
    }
    in_parallel(&mut jobs, |(path, prelude, case, reload_from, outcome)| {
        *outcome = run_case(path, prelude, case, mode, *reload_from);
    });
    let mut outcomes = jobs.into_iter().map(|(.., outcome)| outcome);
    let report = |(transcript, script): (_, &Result<Script, _>)| match script {
        Ok(script) => summarize(transcript, script.cases.iter().zip(&mut outcomes), mode),
        Err(fault) => Report {
            failures: vec![locate(transcript, None, fault)],
            ..Report::default()
        },
    };
    transcripts.iter().zip(&scripts).map(report).collect()
}

fn in_parallel<T: Send>(jobs: &mut [T], work: impl Fn(&mut T) + Sync) {
    let queue = Mutex::new(jobs.iter_mut());
    let next = || queue.lock().ok()?.next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, || std::iter::from_fn(next).for_each(&work))
                .expect("the system can start a thread");
        }
    });
}

fn run_case(path: &Path, prelude: &[Step], case: &Case, mode: Mode, reload_from: usize) -> Outcome {
    let mut line = case.line;
    let mut mismatches = Vec::new();
    let play = AssertUnwindSafe(|| {
        let mut stage = Stage::set(path, mode.read, case)?;
        for step in prelude.iter().chain(&case.steps) {
            line = step.line;
            if mode.reload && line >= reload_from {
                stage.move_to_disk()?;
            }
            let received = stage.run(step)?;
            mismatches.extend(compare::check(step, received));
            if !mismatches.is_empty() && !mode.update {
                return Ok(());
            }
        }
        stage.finish()
    });
    let message = match catch_unwind(play) {
        Ok(Ok(())) => return Ok(mismatches),
        Ok(Err(message)) => message,
        Err(_) => "oxlair panicked, which is a bug".into(),
    };
    Err(Fault { line, message })
}

fn summarize<'a>(
    transcript: &Transcript,
    outcomes: impl Iterator<Item = (&'a Case, Outcome)>,
    mode: Mode,
) -> Report {
    let mut report = Report::default();
    let mut corrections = Vec::new();
    for (case, outcome) in outcomes {
        let fault = match outcome {
            Ok(mismatches) if mode.update || mismatches.is_empty() => {
                corrections.extend(mismatches);
                report.passed += 1;
                continue;
            }
            Ok(mismatches) => mismatches[0].to_fault(),
            Err(fault) => fault,
        };
        report.failures.push(locate(transcript, Some(case), &fault));
    }
    if !corrections.is_empty() {
        report.updated = Some(compare::correct(&transcript.text, &corrections));
    }
    report
}

fn locate(transcript: &Transcript, case: Option<&Case>, fault: &Fault) -> String {
    let name = case.and_then(|case| case.name.as_deref());
    let case = name.map_or(String::new(), |name| format!(" in `{name}`:"));
    let source = transcript.text.lines().nth(fault.line).unwrap_or_default();
    let source = &source[..source.floor_char_boundary(QUOTED_BYTES)];
    let (headline, details) = fault
        .message
        .split_once('\n')
        .unwrap_or((&fault.message, ""));
    let (path, line) = (transcript.path.display(), fault.line + 1);
    let mut text = format!("{path}:{line}:{case} {headline}\n    {source}\n{details}");
    text.retain(|c| c == '\n' || !c.is_control());
    text.trim_end().into()
}
