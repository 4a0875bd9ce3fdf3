//! Names that the verbs within reach do not tell apart, such as `take` and `get`.
//!
//! A command reaches the same verbs by either, so the second needs trying only if a program reads `$verb`.

use hashbrown::HashMap;

use super::Attempts;
use super::attempts::Form;
use crate::db::ProgramId;

/// By the numbers of words.
#[derive(Default)]
pub struct Synonyms {
    /// For the first name of each group.
    others: HashMap<u32, Vec<u32>>,
}

impl Synonyms {
    /// `names` are those of the verbs that can be typed.
    pub(super) fn among(names: impl Iterator<Item = (u32, ProgramId)>) -> Self {
        let (mut order, mut verbs) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for (name, verb) in names {
            order.extend((!verbs.contains_key(&name)).then_some(name));
            verbs.entry(name).or_default().push(verb);
        }
        let (mut firsts, mut synonyms) = (HashMap::new(), Self::default());
        for name in order {
            let first = *firsts.entry(&verbs[&name]).or_insert(name);
            let others = synonyms.others.entry(first).or_default();
            others.extend((name != first).then_some(name));
        }
        synonyms
    }

    pub(super) fn is_first(&self, name: u32) -> bool {
        self.others.contains_key(&name)
    }

    /// The same command by each of its other names.
    pub fn of(&self, attempt: u32, attempts: &mut Attempts) -> Vec<u32> {
        let Some(form) = attempts[attempt].form else {
            return Vec::new();
        };
        let others = self.others.get(&form.verb).into_iter().flatten();
        others
            .map(|&verb| attempts.number(Form { verb, ..form }))
            .collect()
    }
}
