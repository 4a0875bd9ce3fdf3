;;for name in ({"server_options", "chamber", "widget", "person", "people", "leaf"}) add_property(#0, name, {}, {#3, "r"}); endfor
;;$server_options = create(#1); add_property($server_options, "fg_ticks", 2000000000, {#3, "r"}); add_property($server_options, "fg_seconds", 600, {#3, "r"}); add_property($server_options, "name_lookup_timeout", 0, {#3, "r"}); add_property($server_options, "no_name_lookup", 1, {#3, "r"});
;;$chamber = create(#1); add_property($chamber, "description", "Bare walls, a worn floor, and one high window that lets in the day.", {#3, "r"}); add_verb($chamber, {#3, "rd", "look"}, {"none", "none", "none"}); add_verb($chamber, {#3, "rd", "say"}, {"any", "any", "any"});
;;$widget = create(#1); add_property($widget, "weight", 0, {#3, "r"}); add_property($widget, "aliases", {}, {#3, "r"}); for name in ({"take", "drop"}) add_verb($widget, {#3, "rd", name}, {"this", "none", "none"}); endfor
;;$person = create(#1); add_property($person, "score", 0, {#3, "r"}); add_verb($person, {#3, "rd", "bump"}, {"none", "none", "none"}); add_verb($person, {#3, "rxd", "tell"}, {"this", "none", "this"}); set_verb_code($person, "tell", {"notify(this, args[1]);"});
;;base = create(#1); add_property(base, "count", 0, {#3, "r"}); add_verb(base, {#3, "rxd", "echo"}, {"this", "none", "this"}); set_verb_code(base, "echo", {"return args[1];"}); $leaf = create(create(create(base)));
;add_verb(#3, {#3, "rd", "populate"}, {"any", "none", "none"})
program #0:do_login_command
if (length(args) == 3)
  return args[2] == "wizard" ? #3 | $people[toint(args[2][7..$]) + 1];
endif
.
program $chamber:look
player:tell(this.name);
player:tell(this.description);
for it in (this.contents)
  is_player(it) || player:tell("You see " + it.name + " here.");
endfor
player:tell("Exits: none.");
.
program $chamber:say
heard = player.name + " says, \"" + argstr + "\"";
for it in (this.contents)
  it:tell(it == player ? "You say, \"" + argstr + "\"" | heard);
endfor
.
program $person:bump
player:tell(tostr("Score ", this.score = this.score + 1, "."));
.
program $widget:take
if (this.location == player.location)
  move(this, player);
  player:tell("Taken.");
endif
.
program $widget:drop
if (this.location == player)
  move(this, player.location);
  player:tell("Dropped.");
endif
.
program #3:populate
kind = create($widget);
place = create($chamber);
for i in [toint(argstr) * 1000..toint(argstr) * 1000 + 999]
  it = create(kind);
  it.name = tostr("specimen", 10000000 + i);
  it.weight = i;
  move(it, place);
endfor
notify(player, "OK");
.
;;for n in [0..10200] if (n % 10 == 0 && n <= 10000) place = create($chamber); place.name = tostr("Room ", n / 10); endif if (n < 10000) it = create($widget); it.name = tostr("widget", n); move(it, place); endif it = create($person); it.name = tostr("Player", n); set_player_flag(it, 1); move(it, place); $people = {@$people, it}; endfor
