//! Names that the hub hands out: of tabs, and of MCP processes' agents.

use anyhow::Result;
use protocol::names::first_unused;

use super::database::Store;

const ADJECTIVES: &str = "agile amber azure bold brave brisk calm civil clear coral crisp deft eager early fair fleet fond \
    frank glad gold grand green hardy hazel ivory jade jolly keen kind light lilac lively loyal lucid lunar mellow merry \
    mild misty neat nimble noble olive plum polar proud quick quiet rapid rosy royal ruby sandy sharp silver sleek solar \
    steady sunny swift teal tidy vivid warm";
const ANIMALS: &str = "badger bear bee bison carp cat cod crab crane crow deer dingo dove duck eagle eel elk falcon finch \
    fox frog gecko goat goose gull hare hawk heron horse ibis jay kiwi koala lark lemur lion llama lynx mole moose moth \
    mouse newt orca otter owl panda pike puma quail raven robin seal shark swan tapir tern tiger toad trout whale wolf wren yak";

pub fn two_words() -> String {
    let pick = |words: &'static str, byte: u8| {
        let words: Vec<_> = words.split_whitespace().collect();
        words[usize::from(byte) % words.len()]
    };
    let random = uuid::Uuid::new_v4().into_bytes();
    format!("{}-{}", pick(ADJECTIVES, random[0]), pick(ANIMALS, random[1]))
}

impl Store {
    /// Notes that a tab has had this name, and says whether it is the first.
    pub fn use_tab_name(&self, name: &str) -> Result<bool> {
        Ok(self.execute("INSERT OR IGNORE INTO tab_names VALUES (?)", [name])? == 1)
    }

    /// Two words, and a number once most pairs have been used.
    pub fn new_tab_name(&self) -> Result<String> {
        let mut attempt = 0;
        loop {
            let name = if attempt < 50 { two_words() } else { format!("{}-{}", two_words(), attempt - 48) };
            if self.use_tab_name(&name)? {
                return Ok(name);
            }
            attempt += 1;
        }
    }

    /// Each process's instance id and agent name.
    pub fn processes(&self) -> Result<Vec<(String, String)>> {
        self.rows("SELECT instance, agent FROM processes", [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    pub fn name_process(&self, instance: &str, wanted: &str) -> Result<String> {
        let known = self.processes()?;
        let kept = known.iter().find(|(other, _)| other == instance).map(|(_, agent)| agent.clone());
        let name = kept.unwrap_or_else(|| first_unused(wanted, |name| known.iter().any(|(_, agent)| agent == name)));
        self.execute("INSERT OR IGNORE INTO processes VALUES (?, ?)", [instance, &name])?;
        Ok(name)
    }

    pub fn forget_process(&self, instance: &str) -> Result<()> {
        // The next process of that name is another agent, and must not carry on in this one's tab.
        self.execute(
            "DELETE FROM current_tabs WHERE agent IN (SELECT agent FROM processes WHERE instance = ?)",
            [instance],
        )?;
        self.execute("DELETE FROM processes WHERE instance = ?", [instance]).map(drop)
    }
}
