object #0
    name: "system"
    parent: #1
    owner: #3
    readable: true

    verb do_login_command (this none this) owner: #3 flags: "rxd"
        return length(args) == 3 ? #3 | 0;
    endverb
endobject

object #1
    name: "root"
    owner: #3
    readable: true
endobject

object #2
    name: "start"
    parent: #1
    owner: #3
endobject

object #3
    name: "wizard"
    parent: #1
    location: #2
    owner: #3
    player: true
    wizard: true
    programmer: true

    verb run (any any any) owner: #3 flags: "rd"
        {is_compiled, result} = eval(argstr);
        load_server_options();
        notify(player, is_compiled && !result ? "Done." | toliteral(result));
    endverb
endobject
