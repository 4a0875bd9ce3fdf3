//! Each limit of `docs/limits.md` on the world: at it the thing works, and just past it is refused.

use oxlair_world::{Kind, Settings};

use crate::bench::{ADA, Bench};

/// The limit, a part of the refusal, and the lines that ask for so much of it.
type Case = (usize, &'static str, fn(usize) -> String);

fn each(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((1..=count).map(item)).join(separator)
}

fn program(source: &str) -> String {
    format!(".verb me.v\n.program me.v\n{source}\n.end")
}

#[rustfmt::skip]
const CASES: &[Case] = &[
    (10_000, "quota of 10000 objects", |count| each(count - 1, "\n", |_| ".create root pin".into())),
    (1_000, "quota of 1000 timers", |count| format!(".function me.f()\n.eval for i in 1..{count} after(9, me:f()) endfor")),
    (31, "quota of 33554432 bytes", |count| each(count, "\n", |n| format!(".string me.s{n}\n.eval me.s{n} = repeat(\"x\", 1024 * 1024)"))),
    (16 << 10, "longer than 16 KiB", |bytes| format!("say {}", "x".repeat(bytes - 4))),
    (64, "64 KiB", |kib| program(&each(kib, "\n", |_| "/".repeat(1023)))),
    (1024, "1024 KiB", |kib| format!(".load a.area\n{}\n{:1023}\n.endload", each(kib - 1, "\n", |_| "/".repeat(1023)), "area a")),
    (2262, "% of what can be loaded", |count| format!(".load a.area\n{}\n.endload", each(count, "\n", |n| format!("object @o{n:04}\nendobject")))),
    (15, "16 MiB", |mib| format!(".eval let s = repeat(\"x\", 1024 * 1024) let l = [] for i in 1..{mib} l += [s] endfor")),
    (32, "32 deep", |depth| format!(".eval let l = 0 for i in 1..{depth} l = [l] endfor")),
    (32, "more than 32", |count| each(count, "\n", |n| format!(".create root t{n}x")) + "\n" + &program(&each(count, "\n", |n| format!("tell(t{n}x.name)")))),
    (255, "too many variables", |count| program(&each(count, "\n", |n| format!("let v{n} = 1")))),
    (50, "50 deep", |depth| format!(
        ".newclass link\n.function &link.f(n)\n.program &link.f\nif n > 2 then create(&link, \"l\"):f(n - 1) endif\n.end\n.create link l\n.verb me.v\n.program me.v\nl:f({depth})\n.end\nv")),
    (200, "200 deep", |depth| format!(".eval let box = #0 for i in 1..{depth} let inner = create(&root, \"box\") move(inner, box) box = inner endfor")),
    (40, "40 containers", |depth| format!(
        ".newclass box\n.default box.accessible 0\n.verb box.*\n.program box.*\ndeliver()\n.end\n.create root gem\n.verb gem.rub this\n\
         .eval let last = me for i in 1..{depth} let inner = create(&box, \"crate\") move(inner, last) last = inner endfor move(gem, last)\nrub gem")),
    (100, "100 deep", |depth| ".newclass c1\n".to_owned() + &each(depth - 2, "\n", |n| format!(".newclass c{} c{n}", n + 1))),
    (315_576_000, "ten years", |seconds| format!(".function me.f()\n.eval after({seconds}, me:f())")),
    (1_000, "1000 bytes", |bytes| format!(".eval matches(\"\", repeat(\"a\", {bytes}))")),
    (200, "200 bytes", |bytes| format!(".create root {}", "x".repeat(bytes))),
    (400, "400 bytes", |bytes| format!(".create root pin = {}", "x".repeat(bytes))),
    (24, "24 characters", |letters| format!(".set me.name {}", "é".repeat(letters))),
    (64, "64", |bytes| format!(".newclass {}", "x".repeat(bytes))),
    (64, "64", |bytes| format!(".verb me.{}", "x".repeat(bytes))),
    (16, "16", |count| format!(".verb me.{}", each(count, ";", |n| format!("v{n}")))),
    (16, "16", |count| format!(".function me.f({})", each(count, ", ", |n| format!("p{n}")))),
    (32, "32 features", |count| each(count, "\n", |n| format!(".create root t{n}x\n.feature t{n}x"))),
    (100, "100", |count| each(count, "\n", |n| format!(".create root t{n}x\n.offer t{n}x to Bob"))),
];

/// A program's errors come as a listing.
fn errors(lines: &str) -> Vec<String> {
    let mut bench = Bench::with(Settings::default(), 0);
    let messages = bench.type_lines(ADA, lines).into_iter();
    let errors = messages.filter(|message| matches!(message.kind, Kind::Error | Kind::Listing));
    errors.map(|error| error.text.as_str().to_owned()).collect()
}

#[test]
fn each_limit_is_exact_and_its_refusal_names_it() {
    let is_wrong = |(limit, refusal, lines): &Case| {
        let (at, past) = (errors(&lines(*limit)), errors(&lines(limit + 1)));
        let is_right = at.is_empty() && past.iter().any(|error| error.contains(refusal));
        (!is_right).then(|| format!("{limit}, {refusal}: at it {at:?}, past it {past:?}"))
    };
    let wrong: Vec<_> = CASES.iter().filter_map(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
