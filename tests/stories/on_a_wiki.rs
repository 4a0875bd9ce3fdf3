//! The wiki formats, saved to a real MediaWiki and played in Chromium.

use oxlair_publish::wikitext_to_html;

use crate::documentation::wiki_style_sheet;
use crate::playing::{Browser, Folder, Wiki, rooms_in};
use crate::support::{AWKWARD, GAME, HIDDEN, example, many_states};

#[test]
#[ignore = "needs MediaWiki, PHP, Chromium and chromedriver"]
fn pasted_games_are_won_by_clicking() {
    let (wiki, browser) = (Wiki::start(), Browser::start());
    let folder = Folder::with_game(example("overdue"));
    browser.open(&wiki.save(
        "Overdue",
        &folder.run("build game.dungeon --to wiki").succeeds(),
    ));
    browser.win_the_example(&folder.walkthrough(GAME));
    let styled = "(document.head.insertAdjacentHTML('beforeend', `<style>${arguments[0]}</style>`), \
        [...document.querySelectorAll('.oxlair-room')].filter(box => box.checkVisibility()).length)";
    assert_eq!(browser.evaluate(styled, &wiki_style_sheet()), 2);

    browser.open(
        &wiki.save(
            "Awkward",
            &Folder::with_game(AWKWARD)
                .run("build game.dungeon --to wiki")
                .succeeds(),
        ),
    );
    assert_eq!(
        browser.evaluate(
            "document.querySelectorAll('.mw-parser-output > .oxlair-room').length",
            ""
        ),
        6
    );
    browser.cross_the_awkward_game();

    let hidden = Folder::with_game(HIDDEN).run("build game.dungeon --to wiki");
    browser.open(&wiki.save("Hidden", &hidden.succeeds()));
    browser.follow_the_hidden_links(["4", "5"]);

    let folder = Folder::with_game(many_states().replace("0..1023", "0..1023 = 1"));
    folder
        .run("build game.dungeon --to wiki --page Maze -o out")
        .succeeds();
    assert!(folder.files("out").len() > 1);

    wiki.paste(&folder, "out");
    browser.open(&wiki.address("Maze"));
    folder
        .walkthrough(GAME)
        .iter()
        .for_each(|label| browser.click(label));
    browser.shows("All the levers are down.");
    assert!(browser.address().contains("Maze/"));
}

#[test]
#[ignore = "needs MediaWiki, PHP, Chromium and chromedriver"]
fn imported_games_are_won_by_clicking() {
    let (mut wiki, browser) = (Wiki::start(), Browser::start());
    let mut import = |source: &str, options: &str, title: &str| {
        let folder = Folder::with_game(source);
        let rooms = rooms_in(
            &folder
                .run(&format!("build game.dungeon --to json{options}"))
                .succeeds(),
        );
        let xml = folder
            .run(&format!(
                "build game.dungeon --to wiki-xml --page {title}{options}"
            ))
            .succeeds();
        assert_eq!(wiki.import(&xml), rooms.len() + 1);
        browser.open(&wiki.address(title));
        folder.walkthrough(GAME)
    };
    browser.win_the_example(&import(&example("overdue"), " --minimize", "Overdue"));
    import(AWKWARD, "", "Awkward");
    browser.cross_the_awkward_game();
}

#[test]
#[ignore = "needs MediaWiki and PHP"]
fn the_goto_form_makes_each_random_choice_for_itself() {
    let wiki = Wiki::with_settings("wfLoadExtension('ParserFunctions');\n");
    let folder = Folder::with_game(format!(
        "====\nA\n{}",
        "{{RandomChoose|heads|a=b}} ".repeat(60)
    ));
    folder
        .run("build game.dungeon --to wiki-goto -o game.wiki")
        .succeeds();
    // DPLforum is not among the extensions that come with MediaWiki.
    wiki.save("Template:Get", "0");
    wiki.save(
        "Template:RandomChoose",
        &folder.read("Template_RandomChoose.wiki"),
    );
    let html = wiki.html(&folder.read("game.wiki"));
    let [heads, tails] = ["heads", "a=b"].map(|side| html.matches(side).count());
    assert!(heads > 0 && tails > 0 && heads + tails == 60, "{html}");
}

/// What a reader gets from some HTML: its elements, their telling attributes, and its text.
const OUTLINE: &str = r#"((html) => {
    const outline = (node) => {
        if (node.nodeType === Node.TEXT_NODE) return node.parentElement?.closest("pre") ? node.data.replaceAll("\n", "⏎").replaceAll(" ", "·") : node.data;
        const inside = [...node.childNodes].map(outline).join("");
        if (!node.matches?.(":not(.mw-headline, span[id], .wiki-link, a.new, tbody)")) return inside;
        const attributes = ["href", "colspan", "title"].map((name) => node.getAttribute(name) ?? "").join("");
        return `<${node.localName} ${attributes}${node.style.color}>${inside}</${node.localName}>`;
    };
    const page = document.createElement("template");
    page.innerHTML = html;
    const blocks = / ?(<\/?(p|[uod]l|li|d[td]|h\d|hr|br|pre|t[rdh]|table|caption|div|blockquote|center)\b[^>]*>) ?/g;
    return outline(page.content).replace(/[ \n]+/g, " ").replace(blocks, "$1").trim();
})(arguments[0])"#;

#[test]
#[ignore = "needs MediaWiki, PHP, Chromium and chromedriver"]
fn our_renderer_agrees_with_the_wiki() {
    let (wiki, browser) = (Wiki::start(), Browser::start());
    let outline = |html: &str| browser.evaluate(OUTLINE, html).as_str().unwrap().to_owned();
    let samples = include_str!("wikitext-samples.txt").split("\n@@\n");
    let differences = samples.filter_map(|sample| {
        let (theirs, ours) = (
            outline(&wiki.html(sample.trim_end())),
            outline(&wikitext_to_html(sample)),
        );
        (theirs != ours).then(|| format!("{sample}\n  wiki: {theirs}\n  ours: {ours}\n"))
    });
    let differences: String = differences.collect();
    assert!(differences.is_empty(), "{differences}");
}
