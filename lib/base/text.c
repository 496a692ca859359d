#include "text.h"

#include <ctype.h>
#include <regex.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static char *empty(void)
{
    static _Thread_local char nothing[1];
    return nothing;
}

char *text_vformat(const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    /* Most texts fit here, and are formatted only once. */
    char start[256];
    int length = vsnprintf(start, sizeof start, format, arguments);
    char *text = length > 0 ? pool_alloc((size_t)length + 1) : NULL;
    if (text && (size_t)length < sizeof start)
        memcpy(text, start, (size_t)length + 1);
    else if (text)
        vsnprintf(text, (size_t)length + 1, format, again);
    va_end(again);
    return text ? text : empty();
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

char *text_copy(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = pool_alloc(size);
    return copy ? memcpy(copy, text, size) : empty();
}

char *text_replace(const char *text, const char *old, const char *replacement)
{
    struct strings parts = {0};
    for (const char *at; *old && (at = strstr(text, old)); text = at + strlen(old))
        strings_add(&parts, "%.*s", (int)(at - text), text);
    ARRAY_ADD(parts, text);
    return text_join(parts, replacement);
}

/* The length of the UTF-8 character at text, or 0 if there is none. mbrtowc would need a locale. */
static size_t decode(const unsigned char *text, unsigned *character)
{
    static const unsigned smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    *character = text[0];
    if (text[0] < 0x80)
        return 1;
    if (text[0] < 0xc0 || text[0] >= 0xf8)
        return 0;
    size_t length = 2 + (text[0] >= 0xe0) + (text[0] >= 0xf0);
    *character &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *character = *character << 6 | (text[i] & 0x3f);
    }
    bool surrogate = *character >= 0xd800 && *character <= 0xdfff;
    return *character < smallest[length] || *character > 0x10ffff || surrogate ? 0 : length;
}

/* C0, C1, and the marks that break a line or reverse its direction. */
static bool is_control(unsigned character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0) ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static char *escape(const char *text, bool controls_too)
{
    char *escaped = pool_alloc(strlen(text) * strlen("\\xNN") + 1), *end = escaped;
    while (escaped && *text) {
        unsigned character;
        size_t length = decode((const unsigned char *)text, &character);
        if (!length || (controls_too && is_control(character))) {
            end += sprintf(end, "\\x%02x", (unsigned char)*text++);
        } else {
            end = mempcpy(end, text, length);
            text += length;
        }
    }
    return escaped ? escaped : empty();
}

char *text_valid_utf8(const char *text)
{
    return escape(text, false);
}

char *text_printable(const char *text)
{
    return escape(text, true);
}

char *text_shell_word(const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+.,:/@%";
    if (*text && !text[strspn(text, plain)])
        return text_copy(text);
    if (text_equals(text_printable(text), text))
        return text_format("'%s'", text_replace(text, "'", "'\\''"));
    /* Between $' and ', the shell turns each \xNN back into its byte. */
    const char *quoted = text_replace(text_replace(text, "\\", "\\\\"), "'", "\\'");
    return text_format("$'%s'", text_printable(quoted));
}

char *text_bytes(unsigned long long bytes)
{
    static const char prefixes[] = "KMGTPE";
    if (bytes < 1024)
        return text_format("%llu byte%s", bytes, text_plural((long long)bytes));
    double scaled = (double)bytes / 1024;
    int prefix = 0;
    for (; scaled >= 1024; prefix++)
        scaled /= 1024;
    /* In tenths, because %f would follow the calling program's locale. */
    int tenths = (int)(scaled * 10 + 0.5); // NOLINT(bugprone-incorrect-roundings): never negative
    if (tenths % 10 == 0)
        return text_format("%d %ciB", tenths / 10, prefixes[prefix]);
    return text_format("%d.%d %ciB", tenths / 10, tenths % 10, prefixes[prefix]);
}

char *text_duration(long long seconds)
{
    static const struct {
        const char *name;
        long long seconds;
    } units[] = {{"days", 86400}, {"hours", 3600}, {"minutes", 60}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (seconds >= 2 * units[i].seconds)
            return text_format("%lld %s", seconds / units[i].seconds, units[i].name);
    return text_format("%lld second%s", seconds, text_plural(seconds));
}

bool text_equals(const char *text, const char *other)
{
    return strcmp(text, other) == 0;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && text_equals(text + length - suffix_length, suffix);
}

bool text_has_form(const char *text, const char *pattern)
{
    regex_t compiled;
    if (regcomp(&compiled, text_format("^(%s)$", pattern), REG_EXTENDED | REG_ICASE | REG_NOSUB))
        return false;
    bool matches = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return matches;
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    char *end = text + strlen(text);
    while (end > text && isspace((unsigned char)end[-1]))
        *--end = '\0';
    return text;
}

const char *text_plural(long long count)
{
    return count == 1 ? "" : "s";
}

void strings_add(struct strings *strings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ARRAY_ADD(*strings, text_vformat(format, arguments));
    va_end(arguments);
}

bool strings_have(struct strings strings, const char *text)
{
    FOR_EACH (string, strings)
        if (text_equals(*string, text))
            return true;
    return false;
}

struct strings text_split(const char *text, const char *separators)
{
    struct strings parts = {0};
    for (char *rest = text && *text ? text_copy(text) : NULL; rest;)
        ARRAY_ADD(parts, strsep(&rest, separators));
    return parts;
}

char *text_join(struct strings strings, const char *separator)
{
    size_t size = 1;
    FOR_EACH (string, strings)
        size += strlen(*string) + strlen(separator);
    char *joined = pool_alloc(size), *end = joined;
    if (!joined)
        return empty();
    FOR_EACH (string, strings)
        end = stpcpy(stpcpy(end, string == strings.items ? "" : separator), *string);
    return joined;
}

char *text_date(long long seconds)
{
    static const long long end_of_year_9999 = 253402300799;
    char text[32] = "";
    struct tm parts;
    if (seconds > 0 && seconds <= end_of_year_9999 && gmtime_r(&(time_t){seconds}, &parts))
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return text_copy(text);
}
