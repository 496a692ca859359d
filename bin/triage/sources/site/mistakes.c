#include "mistakes.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LISTED = 20 };

void mistake_add(struct mistakes *mistakes, enum mistake_kind kind, int line, const char *format,
                 ...)
{
    va_list arguments;
    va_start(arguments, format);
    ARRAY_ADD(*mistakes, {line, kind, text_vformat(format, arguments)});
    va_end(arguments);
}

const char *quoted(const char *text)
{
    enum { MOST_SHOWN = 60 };
    return text_format("\"%.*s%s\"", MOST_SHOWN, text, strlen(text) > MOST_SHOWN ? "..." : "");
}

static int compare_lines(const void *a, const void *b)
{
    const struct mistake *one = a, *other = b;
    return one->line != other->line ? one->line - other->line : strcmp(one->text, other->text);
}

static struct strings describe(struct mistakes mistakes, enum mistake_kind kind, const char *path)
{
    struct strings lines = {0};
    size_t count = 0;
    FOR_EACH (mistake, mistakes)
        if (mistake->kind == kind && ++count <= MOST_LISTED)
            strings_add(&lines, "%s, line %d: %s", path, mistake->line, mistake->text);
    if (count > MOST_LISTED)
        strings_add(&lines, "%s has %zu more problems like these", path, count - MOST_LISTED);
    return lines;
}

static void record_lines(struct snapshot *snapshot, struct key key, struct strings lines)
{
    if (lines.count)
        snapshot_set(snapshot, key, text_join(lines, "\n"));
}

void mistakes_record(struct mistakes mistakes, const char *path, struct snapshot *snapshot)
{
    if (!mistakes.count)
        return;
    qsort(mistakes.items, mistakes.count, sizeof *mistakes.items, compare_lines);
    path = text_printable(path);
    struct strings lines = describe(mistakes, MISTAKE_UNREADABLE, path);
    if (lines.count) {
        snapshot_set(snapshot, FACT_SITE_MISTAKE, lines.items[0]);
        record_lines(snapshot, FACT_SITE_MORE_MISTAKES,
                     (struct strings){lines.items + 1, lines.count - 1});
    }
    record_lines(snapshot, FACT_SITE_NEAR_MISS, describe(mistakes, MISTAKE_NEAR_MISS, path));
    record_lines(snapshot, FACT_SITE_NO_EFFECT, describe(mistakes, MISTAKE_NO_EFFECT, path));
}
