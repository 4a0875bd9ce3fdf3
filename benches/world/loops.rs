//! The W4 loops in each language. Each leaves its answer in `x`.

pub struct Loop {
    pub name: &'static str,
    pub turns: f64,
    pub answer: i64,
    pub oxlair: &'static str,
    pub moo: &'static str,
    pub needs_maps: bool,
    pub lua: &'static str,
}

/// `leaf` inherits `count` and `echo` from three levels up, as in the other two.
pub const LUA_PRELUDE: &str = "
local leaf = {count = 0, echo = function(_, value) return value end}
for _ = 1, 3 do leaf = setmetatable({}, {__index = leaf}) end
local x = 0";

pub const LOOPS: [Loop; 6] = [
    Loop {
        name: "integer",
        turns: 4e6,
        answer: 3 * 4_000_000 * 4_000_001 / 2 % 65521,
        oxlair: "let x = 0 for i in 1..4000000 x = (x + i * 3) % 65521 endfor",
        moo: "x = 0; for i in [1..4000000] x = (x + i * 3) % 65521; endfor",
        needs_maps: false,
        lua: "for i = 1, 4000000 do x = (x + i * 3) % 65521 end",
    },
    Loop {
        name: "property",
        turns: 2e6,
        answer: 2_000_000,
        oxlair: "let o = #2 set(o.count, 0) for i in 1..2000000 set(o.count, o.count + 1) endfor let x = o.count",
        moo: "o = $leaf; o.count = 0; for i in [1..2000000] o.count = o.count + 1; endfor x = o.count;",
        needs_maps: false,
        lua: "for _ = 1, 2000000 do leaf.count = leaf.count + 1 end x = leaf.count",
    },
    Loop {
        name: "call",
        turns: 1e6,
        answer: 1_000_000,
        oxlair: "let o = #2 let x = 0 for i in 1..1000000 x = o:echo(i) endfor",
        moo: "o = $leaf; for i in [1..1000000] x = o:echo(i); endfor",
        needs_maps: false,
        lua: "for i = 1, 1000000 do x = leaf:echo(i) end",
    },
    Loop {
        name: "string",
        turns: 1e6,
        answer: 1000,
        oxlair: r#"let x = 0 for r in 1..1000 let s = "" for i in 1..1000 s = s "x" endfor x = length(s) endfor"#,
        moo: r#"for r in [1..1000] s = ""; for i in [1..1000] s = s + "x"; endfor x = length(s); endfor"#,
        needs_maps: false,
        lua: r#"for _ = 1, 1000 do local s = "" for _ = 1, 1000 do s = s .. "x" end x = #s end"#,
    },
    Loop {
        name: "list",
        turns: 1e6,
        answer: 1000,
        oxlair: "let x = 0 for r in 1..1000 let l = [] for i in 1..1000 l = l + [i] endfor x = length(l) endfor",
        moo: "for r in [1..1000] l = {}; for i in [1..1000] l = {@l, i}; endfor x = length(l); endfor",
        needs_maps: false,
        lua: "for _ = 1, 1000 do local l = {} for i = 1, 1000 do l[#l + 1] = i end x = #l end",
    },
    // The keys are spread out, or Lua would keep them in an array.
    Loop {
        name: "map",
        turns: 1e6,
        answer: 1000,
        oxlair: "let x = 0 for r in 1..1000 let m = {} for i in 1..1000 m[i * 7919] = i x = m[i * 7919] endfor endfor",
        moo: "for r in [1..1000] m = []; for i in [1..1000] m[i * 7919] = i; x = m[i * 7919]; endfor endfor",
        needs_maps: true,
        lua: "for _ = 1, 1000 do local m = {} for i = 1, 1000 do m[i * 7919] = i x = m[i * 7919] end end",
    },
];
