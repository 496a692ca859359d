# shellcheck shell=sh disable=SC2034,SC2154 # It shares variables with the scripts that include it.
# cuvet_check OPTION...: sets $status and $line. Without a verdict the line also has the complaints,
# such as that of a mistyped option, which slurmd would throw away.
cuvet_check() {
    line=$("$triage" --node --format=line "$@" 2>&1)
    status=$?
    [ "$status" -gt 1 ] || line=$(printf '%s\n' "$line" | grep -E '^(ok|warning|error)[ :]')
    line=$(printf '%s\n' "$line" | paste -sd ' ')
}

# cuvet_read_node NODE: sets $state, $next_state, $comment, $reason, and $since, the reason's time.
cuvet_read_node() {
    record=$(SLURM_TIME_FORMAT=%s scontrol show node "$1") || {
        failure=$?
        logger -t "${0##*/}" -p daemon.warning \
            "cannot read the state of $1: scontrol gave status $failure; check PATH and SLURM_CONF in $0"
        return $failure
    }
    state=$(printf '%s\n' "$record" | sed -n 's/^ *State=\([^ ]*\).*/\1/p')
    next_state=$(printf '%s\n' "$record" | sed -n 's/^ *NextState=//p')
    comment=$(printf '%s\n' "$record" | sed -n '/^ *Comment=/{s/^ *Comment=//; /^(null)$/d; p; q}')
    # Slurm prints the reason as "TEXT [USER@TIME]".
    reason=$(printf '%s\n' "$record" | sed -n '/^ *Reason=/{s/^ *Reason=//; p; q}')
    since=$(printf '%s\n' "$reason" | sed -n 's/.*@\([0-9]*\)\]$/\1/p')
    since=${since:-$(date +%s)}
    reason=${reason% \[*@*\]}
}

# cuvet_ids CAUSE: the sorted ids in "ID: SUMMARY - also ID, ID", whatever was added after that.
cuvet_ids() {
    printf '%s\n' "$1" | sed 's/ [[(:].*//; s/:.* - also /,/; s/:.*//' | tr -s ', ' '\n' | sort -u
}

# cuvet_addresses CAUSE: the PCI addresses that it names.
cuvet_addresses() {
    printf '%s\n' "$1" | grep -Eo '[0-9a-f]{4,}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-9]'
}

# cuvet_lacks CAUSE OTHER: the devices that OTHER names or counts and CAUSE does not, worded to
# follow a summary. If a reason lost one, a reset of the others would clear its fault.
cuvet_lacks() {
    cuvet_addresses "$2" | sort -u | while read -r address; do
        case $1 in
        *"$address"*) ;;
        *) printf ', other faults at %s' "$address" ;;
        esac
    done
    printf '%s\n' "$1" | grep -Eq ', and [0-9]+ more' ||
        printf '%s\n' "$2" | sed -n 's/.*\(, and [0-9][0-9]* more\).*/\1/p'
}
