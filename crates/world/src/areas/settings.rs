//! What a file says of its area as a whole: its name, its owner and how players begin in it.

use oxlair_diagnostic::Diagnostic;
use oxlair_lang::{ObjectId, Types};

use super::keys::{LOOSE, PLAYERS};
use super::load::{File, Load};
use crate::commands::Rank;
use crate::db::{Area, Counter};

impl Load<'_> {
    pub fn claim_areas(&mut self, files: &[File]) {
        for (index, file) in files.iter().enumerate() {
            if let Some(twin) = files[..index]
                .iter()
                .find(|earlier| earlier.name == file.name)
            {
                let error = Diagnostic::error(
                    file.span,
                    format!("two files hold the area `{}`", file.name),
                );
                self.fail(error.note(twin.span, "the other is here"));
            }
            let owner = self.area_owner(&file.name);
            if owner != self.loader && !self.is_wizard {
                let error = Diagnostic::error(
                    file.span,
                    format!(
                        "the area `{}` belongs to {}",
                        file.name,
                        self.world.db.name(owner)
                    ),
                );
                self.fail(error.hint("give yours another name: `area NAME`"));
            }
            for setting in file
                .area
                .settings
                .iter()
                .filter(|setting| matches!(setting.name, "entrance" | "reserve"))
            {
                self.check(
                    setting.span,
                    self.world
                        .check_rank(Rank::Wizard, &format!("use `{}`", setting.name)),
                );
            }
        }
    }

    /// Who owns what the area's file gives no owner.
    fn area_owner(&self, name: &str) -> ObjectId {
        match name {
            LOOSE => self.loader,
            PLAYERS => ObjectId::WIZARD,
            _ => self
                .world
                .db
                .meta()
                .areas
                .get(name)
                .map(|area| area.owner)
                .filter(|&owner| self.world.db.is_player(owner))
                .unwrap_or(self.loader),
        }
    }

    pub fn declared_owner(&mut self, file: &File) -> ObjectId {
        let named = file
            .area
            .settings
            .iter()
            .find(|setting| setting.name == "owner")
            .and_then(|setting| self.only_value(setting));
        self.named_player(&file.name, named)
            .unwrap_or_else(|| self.area_owner(&file.name))
    }

    pub fn record_area(&mut self, file: &File) {
        let (name, comment) = (&file.name, file.area.comment.clone());
        let mut area = Area {
            owner: self.declared_owner(file),
            comment,
            start: None,
            carry: Vec::new(),
            player_class: None,
            features: Vec::new(),
            claims_entrance: false,
        };
        let mut is_entrance = false;
        for setting in &file.area.settings {
            match setting.name {
                "start" => {
                    area.start = self
                        .only_value(setting)
                        .and_then(|span| self.object(name, span))
                }
                "players" => {
                    area.player_class = self
                        .only_value(setting)
                        .and_then(|span| self.value(name, span, Types::CLASS)?.class().ok())
                }
                "carry" => area.carry = self.objects(name, setting),
                "features" => area.features = self.objects(name, setting),
                "entrance" => is_entrance = true,
                _ => {}
            }
        }
        let was_entrance = self.world.db.meta().entrance.as_ref() == Some(name);
        if was_entrance || (name == LOOSE && !file.area.settings.is_empty()) {
            self.check(
                file.span,
                self.world
                    .check_rank(Rank::Wizard, "change how new players begin"),
            );
        }
        if name != LOOSE || self.is_wizard {
            self.world.db.update_meta(|meta| {
                // Loading the library again must not take the entrance back from an area that replaced it.
                let is_first_claim = !meta.areas.get(name).is_some_and(|old| old.claims_entrance);
                if is_entrance && (is_first_claim || meta.entrance.is_none()) {
                    meta.entrance = Some(name.clone());
                } else if was_entrance && !is_entrance {
                    meta.entrance = None;
                }
                meta.areas.insert(
                    name.clone(),
                    Area {
                        claims_entrance: is_entrance,
                        ..area
                    },
                );
            });
        }
    }

    pub fn reserve_numbers(&mut self, file: &File) {
        for &span in file
            .area
            .settings
            .iter()
            .filter(|setting| setting.name == "reserve")
            .flat_map(|setting| &setting.values)
        {
            let counter = if self.text(span).starts_with('&') {
                Counter::Class
            } else {
                Counter::Object
            };
            match self.text(span)[1..].parse() {
                Ok(number) => self.skip_past(counter, number, span),
                Err(_) => self.fail(Diagnostic::error(
                    span,
                    "`reserve` takes numbers, such as `#500, &20`",
                )),
            }
        }
    }
}
