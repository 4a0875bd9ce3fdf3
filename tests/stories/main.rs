//! Dungeons from source to browser. The tests marked `ignore` drive real programs.

mod cases;
mod commands;
mod documentation;
mod formats;
mod in_a_browser;
mod limits;
mod on_a_wiki;
#[path = "../playing/mod.rs"]
mod playing;
mod proofs;
mod random_game;
mod served;
mod shapes;
mod support;
