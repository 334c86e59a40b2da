# The half of a deploy that runs on the target. It needs only a POSIX shell and BusyBox's tools.
#
#   target.sh ACTION FOLDER PART [ARGUMENT...]
#
# A swap lives in .hassay/PART/open: the journal, new/N and old/N for its Nth entry, and a file
# pending.ID. Whoever first renames that file, to `keep` or `undo`, decides the outcome.
# File names are read from standard input or the journal, and always start with ./

action=$1 folder=$2 state=.hassay/$3 part=$3
shift 3
open=$state/open

fail() { printf '%s\n' "$*" >&2; exit 1; }
pause() { sleep 0.1 2>/dev/null || sleep 1; }
checksum() { if [ ! -e "$1" ]; then echo -; else $sha <"$1" | cut -c1-64; fi; }
tell() { printf '%s\n' "$*" >"$state/telling" && mv -f "$state/telling" "$state/outcome.$id"; }

# Commands with arguments that are shell text, from hassay.toml. The Supervisor's are the default.
has_command() { [ -n "$1" ] || command -v ha >/dev/null; }
run_command() { sh -c "${1:-ha core $2}" </dev/null; }

# The Supervisor refuses while another of its jobs runs, as the deploy's own restart may.
restart_when_free() {
    until_then=$(($(date +%s) + patience))
    until run_command "$restart" restart >"$state/errors" 2>&1; do
        grep -q 'Another job is running' "$state/errors" || return
        [ -z "$stopped" ] && [ "$(date +%s)" -le "$until_then" ] || return
        sleep 1
    done
}

is_watched() {
    watcher=$(cat "$state/lock" 2>/dev/null) && [ -n "$watcher" ] || return
    # After a reboot, the number may be another program's.
    if [ -d /proc/self ]; then
        grep -q target.sh "/proc/$watcher/cmdline" 2>/dev/null
    else
        kill -0 "$watcher" 2>/dev/null
    fi
}

each_entry() {
    while read -r n old new mode && IFS= read -r path; do
        "$1" || return
    done <"$open/journal"
}

prepare() {
    [ "$(checksum "$path")" = "$old" ] || { echo "$path was edited just now" >&2; return 1; }
    [ "$old" = - ] || cp -p "$path" "$open/old/$n" || return
    [ ! -x "$path" ] || echo "$n" >>"$open/executable"
    [ "$new" != - ] || return 0
    if [ "$old" != - ]; then # the new file takes the old one's owner and mode
        cp -p "$path" "$open/copy" && chmod u+w "$open/copy" &&
            cat "$open/new/$n" >"$open/copy" && mv -f "$open/copy" "$open/new/$n" || return
    fi
    [ "$mode" != x ] || chmod +x "$open/new/$n" || return
    [ "$(checksum "$open/new/$n")" = "$new" ] || { echo "$path arrived damaged" >&2; return 1; }
}

install() {
    if [ "$new" = - ]; then rm -f "$path"; return; fi
    parent=${path%/*}
    while [ ! -e "$parent" ]; do
        printf '%s\n' "$parent" >>"$open/made"
        parent=${parent%/*}
    done
    mkdir -p "${path%/*}" && touch "$open/new/$n" && mv -f "$open/new/$n" "$path"
}

restore() {
    now=$(checksum "$path")
    [ "$now" != "$old" ] || return 0
    if [ "$now" != "$new" ] && [ "$now" != - ]; then # edited since the swap
        mkdir -p "$state/rescued" && cp -p "$path" "$state/rescued/$id.$n.${path##*/}" || return
        echo "$path was edited meanwhile; that version is in $state/rescued" >&2
    fi
    if [ "$old" = - ]; then rm -f "$path"; else mv -f "$open/old/$n" "$path"; fi
}

swap() {
    mkdir "$open/old" && each_entry prepare || return
    find "$open" -type f -exec sync {} + 2>/dev/null
    : >"$open/swapping" && each_entry install
}

# Safe to run again after an interruption at any point.
settle() {
    if [ -e "$open/keep" ]; then
        rm -rf "$state/last" "$state/cut-off" && mv "$open" "$state/last"
        return
    fi
    if [ -e "$open/swapping" ]; then
        each_entry restore && rm "$open/swapping" || return
        [ ! -e "$open/made" ] || sort -r "$open/made" | while IFS= read -r made; do
            rmdir "$made" 2>/dev/null
        done
    fi
    rm -rf "$open"
}

# Waits while a file exists and the other side shows signs of life.
wait_on() {
    while [ -e "$1" ] && [ -z "$stopped" ]; do
        if [ -e "$state/beat" ]; then
            rm -f "$state/beat"
            deadline=$(($(date +%s) + seconds))
        fi
        [ "$(date +%s)" -le "$deadline" ] || return 0
        pause
    done
}

watch() {
    id=$1 seconds=$2 restart=$3 patience=$4 stopped=
    trap '' HUP PIPE
    trap 'stopped=yes' TERM INT
    if [ -e "$open" ] || ! (set -C && echo $$ >"$state/lock"); then
        rm -rf "$state/incoming.$id"
        tell "another deploy is under way"
        exit 1
    fi
    mv "$state/incoming.$id" "$open"
    rm -rf "$state"/incoming.* "$state"/outcome.*
    if swap 2>"$state/errors"; then
        tell swapped
        deadline=$(($(date +%s) + seconds))
        wait_on "$open/pending.$id"
    fi
    mv "$open/pending.$id" "$open/undo" && : >"$state/cut-off"
    if [ -e "$open/keep" ]; then verdict=kept; else verdict=undone; fi
    settle 2>>"$state/errors" || verdict=stuck
    tell "$verdict $(cat "$state/errors")"
    # Home Assistant may be running files that are no longer there.
    wait_on "$state/activating"
    if [ -e "$state/activating" ]; then
        mv "$state/activating" "$state/unactivated"
        has_command "$restart" && restart_when_free && rm "$state/unactivated"
    fi
    rm -f "$state/lock" "$state/errors" "$state/beat"
}

make_state() {
    mkdir -p "$state" || exit
    [ -e .hassay/.gitignore ] || echo '*' >.hassay/.gitignore
}

[ -d "$folder" ] || fail "there is no folder $folder"
cd "$folder" || exit
sha=sha256sum
command -v sha256sum >/dev/null || sha='shasum -a 256'

case $action in
status)
    if is_watched; then
        echo busy
    elif [ -e "$open" ] || [ -e "$state/lock" ]; then
        echo abandoned
    fi
    [ ! -e "$state/unactivated" ] || echo unactivated
    [ ! -e "$state/cut-off" ] || echo cut-off
    ! has_command "$1" || echo can-check
    ! has_command "$2" || echo can-restart
    ;;
writable)
    for place in "$state" .hassay .; do [ ! -e "$place" ] || break; done
    if [ -w "$place" ]; then echo yes; else echo no; fi
    ;;
kinds)
    while IFS= read -r path; do
        if [ -L "$path" ]; then echo link
        elif [ -f "$path" ]; then echo file
        elif [ -e "$path" ]; then echo other
        else echo none; fi
    done
    ;;
executable)
    while IFS= read -r path; do
        if [ -x "$path" ]; then echo yes; else echo no; fi
    done
    ;;
checksums)
    # shellcheck disable=SC2086
    tr '\n' '\0' | xargs -0 $sha
    ;;
fetch)
    while IFS= read -r path; do
        if [ -f "$path" ]; then base64 <"$path" || exit; else printf -- -; fi
        echo .
    done
    ;;
list)
    while IFS= read -r path; do
        [ ! -d "$path" ] || find "$path/" -name '*.yaml' ! -type d -print0 || exit
    done
    ;;
put)
    make_state
    (umask 077 && cat >"$state/putting.$$") || exit
    [ "$(checksum "$state/putting.$$")" = "$2" ] || fail "$1 arrived damaged"
    mv -f "$state/putting.$$" "$state/$1"
    ;;
begin)
    id=$1
    make_state
    mkdir -m 700 "$state/incoming.$id" || exit
    # The pending file comes last, so an archive that was cut off lacks it.
    if ! tar -xof - -C "$state/incoming.$id" || [ ! -e "$state/incoming.$id/pending.$id" ]; then
        rm -rf "$state/incoming.$id"
        fail "the files did not all arrive"
    fi
    detach=setsid
    command -v setsid >/dev/null || detach='nohup'
    $detach sh "$state/incoming.$id/target.sh" watch "$PWD" "$part" "$@" </dev/null >/dev/null 2>&1 &
    while [ ! -e "$state/outcome.$id" ] && kill -0 $! 2>/dev/null; do pause; done
    cat "$state/outcome.$id"
    ;;
watch) watch "$@" ;;
beat) [ ! -e "$state/lock" ] || : >"$state/beat" ;;
activating)
    [ -e "$open/pending.$1" ] || fail "the deploy took too long, and the target has undone it"
    : >"$state/activating"
    ;;
decide)
    id=$1
    if mv "$open/pending.$id" "$open/$2" 2>/dev/null && [ "$3" = activated ]; then
        rm -f "$state/activating" "$state/unactivated"
    fi
    while [ "$(cat "$state/outcome.$id")" = swapped ] && is_watched; do pause; done
    cat "$state/outcome.$id"
    ;;
release)
    if [ "$1" = activated ]; then
        rm -f "$state/activating" "$state/unactivated"
    elif [ -e "$state/activating" ]; then
        mv "$state/activating" "$state/unactivated"
    fi
    while [ ! -e "$open" ] && is_watched; do pause; done
    ;;
recover)
    ! is_watched || fail "another deploy is under way"
    id=recovered.$$
    [ ! -e "$open" ] || : >"$state/cut-off"
    [ ! -e "$open" ] || settle 2>&1 || fail "an interrupted deploy in $open could not be undone"
    [ ! -e "$state/activating" ] || mv "$state/activating" "$state/unactivated"
    rm -f "$state/lock"
    ;;
acknowledge) rm -f "$state/cut-off" ;;
check | restart) run_command "$1" "$action" >&2 || exit 1 ;;
*) fail "unknown action $action" ;;
esac
