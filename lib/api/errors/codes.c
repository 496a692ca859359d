/* What is true of an error code wherever it occurs. */
#include "catalog/codes.h"
#include "catalog/advice.h"
#include "cuvet.h"
#include "latest.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* An overrun borrows CUDA's 700, but leaves the context unharmed. */
static bool is_guard_overrun(int code)
{
    return latest_cause_is(CAUSE_GUARD_OVERRUN) && code == latest_failure()->code;
}

const char *cuvet_error_name(int code)
{
    return code_name(code);
}

const char *cuvet_strerror(int code)
{
    return code_message(code);
}

/* The caller may keep the pointer, so each code's text is made once and never freed. */
static const char *paragraph_of(int code)
{
    enum { MOST_CODES_WITH_ADVICE = 1000 };
    static char *_Atomic paragraphs[MOST_CODES_WITH_ADVICE];
    struct advice advice = advice_of_code(code);
    if (!advice.meaning || code >= MOST_CODES_WITH_ADVICE)
        return "";
    POOL_SCOPE;
    char *text, *none = NULL;
    if (!paragraphs[code] &&
        asprintf(&text, "%s\nUsual causes: %s\nNext step: %s", advice.meaning, advice.usual_causes,
                 advice_steps(advice)) >= 0 &&
        !atomic_compare_exchange_strong(&paragraphs[code], &none, text))
        free(text);
    return paragraphs[code] ? paragraphs[code] : advice.meaning;
}

const char *cuvet_error_advice(int code)
{
    if (!is_guard_overrun(code))
        return paragraph_of(code);
    return "A write went into the guard zone next to an allocation. CUDA can still be used.\n"
           "Usual causes: A kernel that does not check its index, or a size in elements where "
           "bytes are meant.\nNext step: Run under compute-sanitizer, which names the line.";
}

int cuvet_error_is_sticky(int code)
{
    return code_is_sticky(code) && !is_guard_overrun(code);
}
