//! Every built-in command, with its usage line and help.

use oxlair_lang::Types;

use super::headers::Part;
use super::{
    BuiltIn, Rank, classes, debugging, editor, find, headers, moderation, objects, oversight,
    player, preferences, programs, properties, sharing, show, undo, wizard,
};
use crate::help;

/// A row is: usage, other names, `undo` if `.undo` can take it back, help, and what it runs.
macro_rules! commands {
    ($($rank:ident { $($usage:literal $(| $alias:literal)* $($undo:ident)?, $help:literal => $run:expr;)* })*) => {
        &[$($(BuiltIn {
            usage: $usage,
            aliases: &[$($alias),*],
            rank: Rank::$rank,
            help: $help,
            can_be_undone: !<[&str]>::is_empty(&[$(stringify!($undo))?]),
            run: $run,
        },)*)*]
    };
}

pub(crate) static COMMANDS: &[BuiltIn] = commands! {
    Player {
        "say TEXT" | "\"", "Speaks to everyone in earshot. A line that starts with \" does the same." => player::say;
        ": TEXT", "Acts something out: `:waves.` shows your name and then \"waves.\"" => player::pose;
        "page PLAYER TEXT", "Speaks to one player, wherever they are." => player::page;
        "help [TOPIC]", "Explains a command, a built-in function or a topic." => help::help;
        "home", "Takes you home. Nothing can prevent it." => player::home;
        ".sethome [PLACE]", "Makes this place, or another that is public or yours, your home. `.sethome none` goes back to the start room." => player::sethome;
        "WHO", "Lists who is connected." => player::who;
        "QUIT", "Disconnects." => player::quit;
        ".password OLD NEW", "Changes your password." => player::password;
        "recall [COUNT | TEXT]", "Repeats the latest speech and pages that you heard, or those that hold the text." => preferences::recall;
        "ignore [PLAYER]", "Spares you all that a player says and does, but for coming and going. Alone, lists whom you ignore." => preferences::ignore;
        "unignore PLAYER", "Lets you hear a player again." => preferences::unignore;
        "brief [on | off]", "Leaves out a place's description when you arrive. Looking still shows it." => preferences::brief;
        "screenreader [on | off | auto]", "Turns off colour, wrapping and drawn lines, for reading aloud." => preferences::screen_reader;
        ".colour [on | off | auto]" | ".color", "Chooses whether you get colour. With auto, your client decides." => preferences::colour;
        ".width COLUMNS | off | auto", "Chooses where long lines are wrapped. With auto, your window decides." => preferences::width;
        ".settings", "Shows your settings, which are kept between visits." => preferences::settings;
        ".eject THING", "Sends away a thing or a player that is inside something of yours, or in your hands." => objects::eject;
        ".sweep", "Lists everything that can hear you, dark or not." => player::sweep;
        ".whence [TEXT]", "Shows which object sent each of your latest lines, or each that holds the text." => player::whence;
        ".feature [THING [0]]", "Adds an object, public or yours, whose verbs then go with you, such as mail; with 0, removes it. Alone, lists yours." => player::feature;
        ".offer TARGET to PLAYER", "Offers an object or class of yours to another owner. Offer it to `me` to take the offer back." => sharing::offer;
        ".accept [TARGET]", "Becomes the owner of what was offered to you. Alone, lists the offers." => sharing::accept;
    }
    Builder {
        ".newclass NAME [PARENT]" undo, "Makes a class, below `root` unless you name a parent that is public, shared or yours." => classes::new_class;
        ".create CLASS NAME [= HANDLES]" undo, "Makes an object of the class, in your hands. Its handles are the words of its name unless you give others. To make it a room: .move #n to #0" => objects::create;
        ".show TARGET", "Shows all of an object or class that is not private." => show::show;
        ".string TARGET.PROP [DEFAULT]" undo, "Defines a property that holds text." => |w, t| properties::define(w, t, Some(Types::STRING));
        ".number TARGET.PROP [DEFAULT]" undo, "Defines a property that holds a whole number." => |w, t| properties::define(w, t, Some(Types::NUMBER));
        ".property TARGET.PROP TYPE [DEFAULT]" undo, "Defines a property of any type: number, float, string, object, class, list or map." => |w, t| properties::define(w, t, None);
        ".set THING.PROP [VALUE]" undo, "Sets a property, a pseudo-property or a flag. `.set lamp.dark` sets a flag and `.set lamp.dark 0` clears it." => properties::set;
        ".unset TARGET.PROP" undo, "Drops its own value for a property or flag, so that it follows the default again." => properties::unset;
        ".default TARGET.PROP VALUE" undo, "Sets a default, which at once reaches every object that has no value of its own. On a class it also sets flags and the lookverb." => properties::default;
        ".compose TARGET.PROP", "Takes the lines that follow, up to .end, as the value: a list gets one item a line, and a string gets them joined." => editor::compose;
        ".rmprop TARGET.PROP" undo, "Removes a property's definition, and every value that it has." => properties::remove;
        ".verb TARGET.VERB[;ALIAS...] [DOBJ [PREP IOBJ]]" undo, "Adds a verb. DOBJ and IOBJ are each none, any, this, a class, fail, ambiguous or text. See `help verbs`." => headers::verb;
        ".function TARGET.NAME(PARAMS)" undo, "Adds a function, for programs to call as thing:name(...). See `help functions`." => headers::function;
        ".dobject TARGET.VERB SPEC" | ".dobj" undo, "Changes what a verb takes as its direct object." => |w, t| headers::change(w, t, Part::Dobj);
        ".iobject TARGET.VERB SPEC" | ".iobj" undo, "Changes what a verb takes as its indirect object." => |w, t| headers::change(w, t, Part::Iobj);
        ".preposition TARGET.VERB SPEC" | ".prep" undo, "Changes a verb's preposition: none, any, or one from `help prepositions`." => |w, t| headers::change(w, t, Part::Preposition);
        ".program TARGET.VERB", "Takes the lines that follow, up to .end, as the program of a verb or function. Lines that begin with say, : or page are still chat. TARGET.VERB/2 is the second verb of that name." => editor::program;
        ".load NAME [--force]", "Takes the lines that follow, up to .endload, as an area file, and loads it with your rights. See `help areas`." => editor::load;
        ".end" | ".endload", "Finishes a .program, .compose or .load. A program with errors leaves the old one running, and is kept for .mend." => editor::not_typing;
        ".abort", "Leaves a .program, .compose or .load, changing nothing." => editor::not_typing;
        ".mend [LINE [TEXT]]" undo, "Replaces one line of your last program that had errors, and tries it again. With no text it removes the line; alone, it shows the program." => programs::mend;
        ".list TARGET.VERB", "Shows the program of a verb or function, as it was typed." => programs::list;
        ".history TARGET.VERB [VERSION]", "Lists a program's last ten versions, or shows one." => programs::history;
        ".revert TARGET.VERB [VERSION]" undo, "Brings back an earlier version of a program: the one before this, unless you name another." => programs::revert;
        ".rmverb TARGET.VERB" | ".rmfunction" undo, "Removes a verb or function." => programs::remove;
        ".private TARGET.NAME [0]" undo, "Hides a property's values, or a program's source, from other builders and their code; with 0, shows it again." => sharing::private;
        ".public TARGET.FUNCTION [0]" undo, "Lets anyone's code call a function; with 0, only code with the same rights." => sharing::public;
        ".move THING to DEST" undo, "Moves an object, if you have the right. See `help rights`." => objects::move_thing;
        ".find [TEXT]", "Lists the objects that you control, or those whose name holds the text." => find::find;
        ".findclass [CLASS]", "Shows the tree of classes, or the part from one class down." => show::find_class;
        ".recycle THING" undo, "Destroys an object. What it held goes to its owners, players go home, and its timers end." => objects::recycle;
        ".rmclass CLASS" undo, "Removes a class that has no instances and no subclasses." => classes::remove;
        ".reparent TARGET to CLASS" undo, "Gives an object another class, or a class another parent. Values of properties that it no longer inherits are dropped." => classes::reparent;
        ".share CLASS [0]" undo, "Lets others use your class, while it and the rights of its code stay yours; with 0, stops new uses." => classes::share;
        ".eval CODE", "Runs an expression or statements with your own rights, and shows the result." => debugging::eval;
        ".prove [ROOM]", "Tries all that a new player could do from this room, or the one named, in a copy of the world. Reports whether they can win or get stuck. See `help proofs`." => crate::rehearsal::prove;
        ".errors [clear]", "Shows what has failed in your programs lately." => debugging::errors;
        ".undo", "Takes back your last building command, unless what it touched has changed since." => undo::undo;
        ".quota [PLAYER [objects N | bytes N | timers N | default]]", "Shows how much of your quotas you use. A wizard can see and change anyone's." => oversight::quota;
    }
    Wizard {
        ".chown THING to PLAYER" undo, "Gives an object or a class to another owner. Its programs keep their authors' rights." => wizard::chown;
        ".publish CLASS" undo, "Makes a class public. Its code then runs with the rights of each instance's owner, so read it first." => wizard::publish;
        ".wall TEXT", "Tells every connected player." => wizard::wall;
        ".boot PLAYER [REASON]", "Disconnects a player, who may come back." => moderation::boot;
        ".ban [PLAYER | ADDRESS [REASON]]", "Disconnects and keeps out a player, an address, or a network such as 192.0.2.0/24. Wizards are exempt. Alone, lists the bans." => moderation::ban;
        ".unban PLAYER | ADDRESS", "Lifts a ban." => moderation::unban;
        ".addresses", "Lists where each connected player is connected from." => moderation::addresses;
        ".mute PLAYER", "Stops all that a player says and does from reaching anyone but wizards." => |w, t| moderation::mute(w, t, true);
        ".unmute PLAYER", "Lets a muted player be heard again." => |w, t| moderation::mute(w, t, false);
        ".newplayer NAME [PASSWORD]", "Makes a player, even while registration is closed. Without a password, one is made up and shown." => moderation::new_player;
        ".newpassword PLAYER [PASSWORD]", "Sets a player's password. Without one, one is made up and shown." => moderation::new_password;
        ".rmplayer PLAYER [to HEIR | recycle]", "Deletes an account for good. What they own goes to the heir, or is recycled; their classes are kept either way." => moderation::remove_player;
        ".top [reset]", "Names the programs and owners that have used the most steps since the server started." => oversight::top;
        ".audit [COUNT]", "Shows the end of the record of what wizards have done." => oversight::audit;
        ".dump", "Writes a checked backup while the world runs. Saving never depends on it." => wizard::dump;
        ".shutdown", "Stops the server." => wizard::shutdown;
    }
};
