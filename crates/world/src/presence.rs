//! Players' comings and goings.

use crate::event::counted;
use crate::session::Session;
use crate::{Kind, World};
use oxlair_lang::ObjectId;

impl World {
    /// A second login takes over the first one's session.
    pub fn connect(&mut self, player: ObjectId) {
        if !self.db.is_player(player) {
            return;
        }
        let is_new = !self.sessions.contains_key(&player);
        self.stop_typing(player);
        self.sessions
            .entry(player)
            .or_insert_with(|| Session::new(self.now));
        self.db.set_connected(player, true);
        self.look_again(player);
        self.follow_up();
        if is_new {
            self.mark_presence(player, "connected");
        }
        let unseen = self.db.account(player).map_or(0, |account| {
            account
                .failures
                .iter()
                .filter(|failure| !failure.seen)
                .count()
        });
        if unseen > 0 {
            let line = format!(
                "Your programs met {} while you were away. Type .errors to see.",
                counted(unseen, "error")
            );
            self.notice(player, Kind::Plain, line);
        }
    }

    pub fn disconnect(&mut self, player: ObjectId) {
        self.stop_typing(player);
        if self.sessions.remove(&player).is_none() {
            return;
        }
        self.db.set_connected(player, false);
        self.mark_presence(player, "disconnected");
        if self.db.account(player).is_some_and(|account| account.guest) {
            self.remove_guest(player);
        }
    }

    fn mark_presence(&mut self, player: ObjectId, hook: &'static str) {
        self.command(player, |world| {
            let place = world.db.location(player);
            world.tell_room_of(player, place, hook);
            let features: Vec<_> = world.features(player).collect();
            for object in [player, place].into_iter().chain(features) {
                world.hook(object, hook, || vec![player.into()]);
            }
            Ok(())
        });
    }
}
