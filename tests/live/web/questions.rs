//! The panels and the workshop see and do what the typed commands do, and nothing more.

use serde_json::{Value, json};

use super::socket::{Socket, Visitor};
use crate::server::{Home, Server, eventually};

const VAULT: &str = r#".newclass vault
.string &vault.code swordfish
.private &vault.code
.verb &vault.crack this
.program &vault.crack
tell("Secret steps")
.end
.private &vault.crack
.verb &vault.knock this
.program &vault.knock
tell("An indiscreet first try")
.end
.program &vault.knock
tell("Knock")
.end
.create vault safe
.move safe to #0
"#;

fn join(server: &Server, name: &str) -> Socket {
    Visitor::of(server).signed_up(name).enter()
}

fn about(topic: &str, program: &str, source: &str, opened: &Value) -> Value {
    json!({"about": topic, "target": "&vault", "program": program, "source": source, "opened": opened})
}

fn last_written(socket: &mut Socket, program: &str) -> Value {
    let text = socket
        .ask(about("program", program, "", &json!(0)))
        .unwrap();
    text["versions"].as_array().unwrap().last().unwrap()["written"].clone()
}

#[test]
fn the_workshop_refuses_in_the_typed_commands_own_words() {
    let home = Home::with(VAULT);
    let server = home.serve("");
    let mut ada = join(&server, "Ada");
    let refuses_alike = |ada: &mut Socket, topic, program, typed: &str| {
        let refusal = ada.ask(about(topic, program, "tell(\"Mine\")", &json!(0)));
        assert_eq!(refusal, Err(ada.type_line(typed)));
    };
    refuses_alike(&mut ada, "classes", "", ".findclass");
    refuses_alike(&mut ada, "inspect", "", ".show &vault");
    refuses_alike(&mut ada, "program", "&vault.knock", ".list &vault.knock");
    refuses_alike(&mut ada, "save", "&vault.knock", ".program &vault.knock");

    server.wizard().ask(".set Ada.builder");
    eventually("the wizard to leave", || {
        ada.reply().contains("disconnected").then_some(())
    });
    refuses_alike(&mut ada, "program", "&vault.crack", ".list &vault.crack");
    refuses_alike(&mut ada, "program", "&vault.knok", ".list &vault.knok");
    for topic in ["review", "save"] {
        refuses_alike(&mut ada, topic, "&vault.knock", ".program &vault.knock");
    }

    let seen =
        |ada: &mut Socket, topic| ada.ask(about(topic, "safe.knock", "", &json!(0))).unwrap();
    let inspection = seen(&mut ada, "inspect").to_string();
    assert!(inspection.contains("code (string, private)") && !inspection.contains("swordfish"));
    let program = seen(&mut ada, "program");
    assert_eq!(program["may_change"], false);
    assert_eq!(program["versions"].as_array().unwrap().len(), 1);
    assert_eq!(program["versions"][0]["source"], "tell(\"Knock\")\n");
}

#[test]
fn a_review_places_errors_and_colours_by_the_editors_count_and_changes_nothing() {
    let home = Home::with(VAULT);
    let server = home.serve("");
    let mut wizard = Visitor::of(&server).logged_in("wizard").enter();
    let source = "tell(\"🦉é\" $this.cdoe) // why";
    let review = wizard
        .ask(about("review", "&vault.knock", source, &json!(0)))
        .unwrap();
    assert_eq!(
        review["highlights"],
        json!([
            [0, 4, "call"],
            [5, 10, "string"],
            [11, 16, "context"],
            [23, 29, "comment"]
        ])
    );
    let problem = &review["problems"][0];
    assert_eq!(
        (&problem["start"], &problem["end"]),
        (&json!(17), &json!(21))
    );
    assert_eq!(problem["hints"][0], "did you mean `code`?");
    let unclosed = wizard.ask(about(
        "review",
        "&vault.knock",
        "\nif (1) then\ntell(1)",
        &json!(0),
    ));
    assert!(
        unclosed
            .unwrap()
            .to_string()
            .contains("line 2: this is still open")
    );
    assert!(wizard.type_line(".mend").contains("no unfinished program"));

    for awkward in [
        "",
        "\u{0}\r\u{202e}(",
        &"(".repeat(60_000),
        &"x\n".repeat(40_000),
    ] {
        let review = wizard
            .ask(about("review", "&vault.knock", awkward, &json!(0)))
            .unwrap();
        assert_eq!(review["problems"] == json!([]), awkward.is_empty());
    }
}

#[test]
fn saving_is_programming_and_never_overwrites_unseen() {
    let home = Home::with(VAULT);
    let server = home.serve("");
    let mut wizard = Visitor::of(&server).logged_in("wizard").enter();
    let opened = last_written(&mut wizard, "&vault.knock");
    let save = |wizard: &mut Socket, source| {
        let outcome = wizard.ask(about("save", "&vault.knock", source, &opened));
        wizard.reply();
        outcome
    };
    assert_ne!(save(&mut wizard, "tel(1)").unwrap()["problems"], json!([]));
    assert_eq!(wizard.type_line("knock safe"), "Knock");
    assert!(wizard.type_line(".mend").contains("tel(1)"));

    assert_eq!(
        save(&mut wizard, "tell(\"Boom\")").unwrap()["problems"],
        json!([])
    );
    assert!(
        save(&mut wizard, "tell(\"Late\")")
            .unwrap_err()
            .contains("after you opened it")
    );
    assert_eq!(wizard.type_line("knock safe"), "Boom");
    wizard.type_line(".undo");
    assert_eq!(wizard.type_line("knock safe"), "Knock");

    save(&mut wizard, "tell(\"Lasting\")").unwrap();
    drop(server);
    assert_eq!(home.console("knock safe").lines().last(), Some("Lasting"));
}

#[test]
fn hints_name_public_verbs_and_spoil_no_puzzle() {
    let home = Home::with(VAULT);
    let server = home.serve("");
    let mut ada = join(&server, "Ada");
    let hints = |ada: &mut Socket| {
        let words = ada.ask(json!({"about": "words"})).unwrap().to_string();
        assert!(
            words.contains("\"page\"") && !words.contains(".create") && !words.contains("crack")
        );
        let actions = ada.ask(json!({"about": "actions", "thing": 2})).unwrap();
        (words.contains("knock"), actions)
    };
    assert_eq!(hints(&mut ada), (false, json!([])));
    let mut wizard = server.wizard();
    wizard.ask(".publish vault");
    assert_eq!(hints(&mut ada), (true, json!(["knock"])));
    wizard.ask(".move safe to me");
    assert_eq!(hints(&mut ada), (false, json!([])));
    assert_eq!(
        ada.ask(json!({"about": "actions", "thing": 99})),
        Ok(json!([]))
    );
}

#[test]
fn a_view_shows_what_the_room_says_and_a_bad_room_shows_and_changes_nothing() {
    let home = Home::with(&format!("{VAULT}.number #0.asked\n"));
    let server = home.serve("");
    let mut wizard = Visitor::of(&server).logged_in("wizard").enter();
    assert_eq!(
        wizard.view["room"]["things"]["shown"],
        json!([{"id": 2, "name": "safe"}])
    );
    wizard.type_line(".function #0.room_info()");
    let mut room_with = |code: &str| {
        for line in [".program #0.room_info", code] {
            wizard.type_line(line);
        }
        assert_eq!(wizard.type_line(".end"), "Programmed #0.room_info.");
        assert_eq!(wizard.type_line(".eval #0.asked"), "=> 0");
        let room = &wizard.view["room"];
        json!([room["name"], room["exits"], room["things"]["shown"]])
    };
    assert_eq!(
        room_with(
            r#"return {"name": "Dark", "exits": [{"name": "up", "to": #2}, 5], "things": [99]}"#
        ),
        json!(["Dark", [{"name": "up", "to": 2}], []])
    );
    for code in [
        "return 1 / #0.asked",
        "set(#0.asked, 1) tell(\"Psst\")",
        "for i in 1..9999999 let x = i endfor",
    ] {
        assert_eq!(room_with(code), json!(["the void", [], []]), "{code}");
    }
}
