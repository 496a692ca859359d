#include "codes.h"

#include "base/text.h"

const struct error_code *code_find(int code)
{
    FOR_EACH (entry, error_table)
        if (entry->code == code)
            return entry;
    return NULL;
}

const char *code_name(int code)
{
    const struct error_code *entry = code_find(code);
    if (!entry)
        return "unrecognized";
    return entry->runtime_name ? entry->runtime_name : entry->driver_name;
}

const char *code_message(int code)
{
    const struct error_code *entry = code_find(code);
    return entry ? entry->message : "unrecognized error code";
}

bool code_is_kernel_fault(int code)
{
    return code_find(code) && code_find(code)->is_kernel_fault;
}

bool code_is_sticky(int code)
{
    return code_find(code) && code_find(code)->is_sticky;
}

const char *code_label(int code)
{
    return text_format("error %d (%s)", code, code_name(code));
}
