#include "guarded.h"

#include "catalog/causes.h"
#include "catalog/exceptions.h"

#include <stdlib.h>
#include <string.h>

enum { GPU_PAGE = 4096, WIDEST_ACCESS = 32 };

struct guarded guarded_read(const struct machine *m, struct key item)
{
    return (struct guarded){
        strtoull(fact_text(m, key_in(item, FACT_FAULT_N_GUARDED_START)), NULL, 0),
        fact_number(m, key_in(item, FACT_FAULT_N_GUARDED_SIZE)),
        fact_int(m, key_in(item, FACT_FAULT_N_GUARDED_IS_FREED)) == 1,
        fact_text(m, key_in(item, FACT_FAULT_N_GUARDED_MADE)),
        fact_text(m, key_in(item, FACT_FAULT_N_GUARDED_FREED))};
}

const char *place_words(const char *place)
{
    return text_format("%s %s", text_ends_with(place, ")") ? "in" : "at", place);
}

void add_guarded_places(struct guarded guarded, struct finding *f)
{
    if (*guarded.made)
        finding_evidence(f, "it was allocated %s%s", place_words(guarded.made),
                         text_ends_with(guarded.made, ")") ? "; build with -g to see the line"
                                                           : "");
    if (*guarded.freed)
        finding_evidence(f, "it was freed %s", place_words(guarded.freed));
}

static unsigned long long address_of(const struct kernel_fault *fault, struct key field)
{
    return strtoull(fault_text(fault, field), NULL, 0);
}

/* At CUDA's usual alignment, the address would have been better aligned than it is. */
static bool exact_caused_it(const struct kernel_fault *fault, struct guarded guarded)
{
    unsigned long long address = address_of(fault, FACT_FAULT_N_OPERAND),
                       offset = address - guarded.start;
    if (!text_equals(fact_text(fault->m, FACT_GUARD_MODE), "exact") ||
        offset >= (unsigned long long)guarded.size)
        return false;
    return __builtin_ctzll(offset | WIDEST_ACCESS) > __builtin_ctzll(address | WIDEST_ACCESS);
}

static void set_cause(struct finding *f, enum cause cause, const char *summary)
{
    f->cause = cause;
    f->who = cause_entry(cause)->who;
    f->summary = text_printable(summary);
}

static void explain_bad_address(const struct kernel_fault *fault, const char *culprit,
                                struct guarded guarded, struct finding *f)
{
    static const char *const verbs[] = {"read", "wrote", "made an atomic access"};
    unsigned long long access = address_of(fault, FACT_FAULT_N_ACCESS),
                       end = guarded.start + (unsigned long long)guarded.size;
    unsigned long long changed = address_of(fault, FACT_FAULT_N_SLACK_ADDRESS),
                       page = address_of(fault, FACT_FAULT_N_PAGE);
    const char *verb = verbs[access < 2 ? access : 2];
    bool is_before = !changed && page + GPU_PAGE <= guarded.start;
    unsigned long long distance = changed      ? 0
                                  : is_before  ? guarded.start - page - GPU_PAGE
                                  : page > end ? page - end
                                               : 0;
    if (guarded.is_freed) {
        set_cause(f, CAUSE_USE_AFTER_FREE,
                  text_format("%s %s %s an allocation of %lld bytes that had been freed", culprit,
                              verb, access ? "to" : "from", guarded.size));
        return;
    }
    set_cause(
        f, CAUSE_OUT_OF_BOUNDS,
        text_format("%s %s %s %s of an allocation of %lld bytes", culprit, verb,
                    distance < GPU_PAGE ? "just" : text_format("about %s", text_bytes(distance)),
                    is_before ? "before the start" : "past the end", guarded.size));
    if (changed)
        finding_evidence(f, "the first byte that it overwrote is at offset %llu",
                         changed - guarded.start);
    if (is_before)
        finding_fix(
            f, "Look for an index there that can be negative, such as i - 1 in the first thread.");
}

bool explain_guarded_fault(const struct kernel_fault *fault, const char *culprit, struct finding *f)
{
    struct guarded guarded = guarded_read(fault->m, key_at(FACT_FAULT_N, fault->record));
    const struct exception_kind *kind = exception_find(fault->exception);
    if (guarded.size == NOT_KNOWN)
        return false;
    if (kind == exception_find(EXCEPTION_MISALIGNED) && exact_caused_it(fault, guarded))
        set_cause(f, CAUSE_GUARD_MISALIGNED,
                  text_format("--guard=exact itself made %s use a misaligned address, in an "
                              "allocation of %lld bytes",
                              culprit, guarded.size));
    else if (kind == exception_find(EXCEPTION_BAD_ADDRESS) && *fault_text(fault, FACT_FAULT_N_PAGE))
        explain_bad_address(fault, culprit, guarded, f);
    else
        return false;
    add_guarded_places(guarded, f);
    if (!f->fix.count)
        finding_fix(f, "%s", cause_entry(f->cause)->fix);
    return true;
}
