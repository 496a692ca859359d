# shellcheck shell=sh disable=SC2034,SC2154 # It shares variables with the scripts that include it.
cuvet_is_only_drained() {
    case $state in
    *REBOOT* | *FAIL* | *COMPLETING*) return 1 ;;
    IDLE*DRAIN*) return 0 ;;
    *) return 1 ;;
    esac
}

# The resumes are kept in the node's comment, since a node without a disk forgets all at a reboot.
cuvet_resumes() {
    printf '%s\n' "$comment" | grep -Eo 'cuvet-resumed:([a-z0-9-]+@[0-9]{1,11},?)+' | sed 's/.*://; q'
}

# cuvet_note_resume NODE CAUSE: adds one to those of the last week, and keeps the admin's own text.
cuvet_note_resume() (
    now=$(date +%s)
    ids=$(cuvet_ids "$2")
    # The reason of a node that was held no longer has the id that kept coming back.
    case $ids in
    *fault-keeps-returning*) ids=$(cuvet_resumes | tr , '\n' | sed 's/@.*//' | sort | uniq -c |
        sort -rn | awk 'NR == 1 { most = $1 } $1 == most { print $2 }') ;;
    esac
    resumes=$({ cuvet_resumes | tr , '\n' && echo "$ids" | sed "s/\$/@$now/"; } |
        awk -F@ -v now="$now" '$1 ~ /^[a-z0-9-]+$/ && $1 != "left-over-process" && $2 > now - 604800' |
        tail -n 32 | paste -sd,)
    [ -n "$resumes" ] || exit 0
    own=$(printf '%s\n' "$comment" | sed 's/ *cuvet-resumed:[a-z0-9@,-]*//')
    scontrol update NodeName="$1" Comment="${own:+$own }cuvet-resumed:$resumes"
)

# cuvet_recheck OPTION...: checks a node that was drained for $reason. Sets $line and $status, and
# $objection, which is empty only after a strict full pass. Both verdicts come from one capture, so
# that a fault which comes and goes cannot slip between them.
cuvet_recheck() {
    line='unknown: cannot make a temporary file' status=3 objection='the check did not pass'
    capture=$(mktemp) || return
    cuvet_check --capture="$capture" --drained-for="$reason" --drained-at="$since" \
        --resumes="$(cuvet_resumes)" "$@"
    case "$status $* " in
    0*' --passive '*) objection='the check was passive' ;;
    0*)
        objection="the strict check says $("$triage" --node --format=line --strict \
            --replay="$capture")" && objection=''
        ;;
    esac
    rm -f "$capture"
}

# cuvet_update OLD_CAUSE NEW_CAUSE: prints the new one, with the devices of both. While the first id
# is the same it keeps the old summary, which names the GPU even when a check no longer sees the fault.
cuvet_update() (
    summary=${2% - also *}
    [ "${1%%:*}" != "${2%%:*}" ] ||
        summary=$(printf '%s\n' "$1" | sed 's/  *[[(:].*//; s/ - also .*//')
    printf '%s' "$summary$(cuvet_lacks "$summary" "$1 $2")"
    printf '%s\n' "$2" | sed -n 's/.* - also / - also /p'
)

# cuvet_is_news OLD_CAUSE NEW_CAUSE: whether the reason must be rewritten. That changes its time,
# from which a reset or reboot counts, so it is done only for other ids, for further devices, or
# after a reboot.
cuvet_is_news() {
    [ "$(cuvet_ids "$1")" != "$(cuvet_ids "$2")" ] || [ -n "$(cuvet_lacks "$1" "$2")" ] ||
        [ "$since" -lt "$(sed -n 's/^btime //p' /proc/stat)" ]
}
