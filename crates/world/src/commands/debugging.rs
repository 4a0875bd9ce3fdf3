//! Trying code out, and seeing what has failed.

use super::Typed;
use crate::World;
use crate::background::until_finished;
use crate::rules::{Names, WorldScope};
use crate::turn::Frame;
use oxlair_diagnostic::{Sources, Span};
use oxlair_lang::{Holder, Outcome, compile_snippet};

pub(super) fn eval(world: &mut World, typed: &Typed) -> Outcome<()> {
    let (source, player) = (typed.required()?, typed.player);
    let mut sources = Sources::default();
    let whole = Span::new(sources.add(".eval", source), 0..source.len());
    let mut scope =
        WorldScope::new(world, Names::Near(player, None)).on(Holder::Object(player), None);
    let code = match compile_snippet(source, whole, &mut scope) {
        Ok(compiled) => compiled.code,
        Err(errors) => {
            world.show_errors(&errors, &sources, "nothing was run.");
            return Ok(());
        }
    };
    until_finished(
        world
            .run_in(
                Frame {
                    this: player,
                    ..Frame::of(player)
                },
                &code,
                &mut [],
            )
            .map(|value| {
                world.reply(value.map_or_else(
                    || "Done.".to_owned(),
                    |value| format!("=> {}", value.cut_to(crate::MAX_LINE_BYTES)),
                ));
            }),
    )
}

pub(super) fn errors(world: &mut World, typed: &Typed) -> Outcome<()> {
    let failures = world
        .db
        .account(typed.player)
        .map(|account| account.failures.clone())
        .unwrap_or_default();
    match typed.rest {
        "" if failures.is_empty() => world.reply("None of your programs has failed."),
        "" => {
            for failure in failures {
                let times = if failure.times > 1 {
                    format!("{} times, last ", failure.times)
                } else {
                    String::new()
                };
                world.reply(format!(
                    "{} ({times}{} ago)",
                    failure.report,
                    world.since(failure.last)
                ));
            }
            if !world.saving.read_only {
                world.db.update_account(typed.player, |account| {
                    account
                        .failures
                        .iter_mut()
                        .for_each(|failure| failure.seen = true)
                });
            }
        }
        "clear" => {
            world
                .db
                .update_account(typed.player, |account| account.failures.clear());
            world.reply("Your errors are forgotten.");
        }
        _ => return typed.misused(),
    }
    Ok(())
}
