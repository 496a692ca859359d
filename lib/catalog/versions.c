#include "versions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void release_find(char release[RELEASE_SIZE], const char *text)
{
    static const char spaces[] = " \t\r\n";
    *release = '\0';
    for (text += strspn(text, spaces); *text; text += strspn(text, spaces)) {
        size_t length = strcspn(text, spaces);
        if (length > 4 && length < RELEASE_SIZE && strspn(text, "0123456789.") == length &&
            strcspn(text, ".") == 3) {
            snprintf(release, RELEASE_SIZE, "%.*s", (int)length, text);
            return;
        }
        text += length;
    }
}

static unsigned long next_part(const char **release)
{
    unsigned long part = strtoul(*release, NULL, 10);
    *release += strcspn(*release, ".");
    *release += **release == '.';
    return part;
}

int release_compare(const char *a, const char *b)
{
    while (*a || *b) {
        unsigned long first = next_part(&a), second = next_part(&b);
        if (first != second)
            return first < second ? -1 : 1;
    }
    return 0;
}

int release_branch(const char *release)
{
    return (int)next_part(&release);
}

/* Since branch 450, each release for data centres has had three parts. Some others have too. */
bool release_is_for_desktops(const char *release)
{
    return release_branch(release) >= 450 && strchr(release, '.') == strrchr(release, '.');
}

char *cuda_version_text(int version)
{
    return text_format("%d.%d", cuda_major(version), cuda_minor(version));
}

const struct cuda_release *cuda_release_find(int major)
{
    FOR_EACH (release, cuda_table)
        if (release->major == major)
            return release;
    return NULL;
}

int newest_known_cuda(void)
{
    int newest = 0;
    FOR_EACH (release, cuda_table)
        newest = MAX(newest, release->major);
    return newest;
}

int cuda_oldest_branch(int version)
{
    const struct cuda_release *release = cuda_release_find(cuda_major(version));
    return release ? release->first_branch : 0;
}

int cuda_version_parse(const char *text)
{
    unsigned long major = next_part(&text), minor = next_part(&text);
    return major > 0 && major < 100 && minor < 100 ? (int)(1000 * major + 10 * minor) : 0;
}

int cuda_of_build(const char *text)
{
    const char *mark = strstr(text, "+cu") ?: strstr(text, "cuda") ?: strstr(text, "_cu");
    const char *digits = mark ? mark + strcspn(mark, "0123456789") : "";
    size_t length = strspn(digits, "0123456789");
    if (!mark || digits - mark > (ptrdiff_t)strlen("+cuda") || length < 2)
        return 0;
    return cuda_version_parse(length == 3 ? text_format("%.2s.%c", digits, digits[2]) : digits);
}

bool branch_is_newer_than_known(int branch)
{
    FOR_EACH (known, branch_table)
        if (known->number >= branch)
            return false;
    return true;
}

int cuda_of_branch(int branch)
{
    int cuda = 0;
    FOR_EACH (known, branch_table)
        if (known->number <= branch)
            cuda = MAX(cuda, known->cuda);
    return branch_is_newer_than_known(branch) ? 0 : cuda;
}

int first_branch_of_cuda(int version)
{
    int branch = 0;
    FOR_EACH (known, branch_table)
        if (known->cuda <= version)
            branch = MAX(branch, known->number);
    return branch;
}

const struct architecture *architecture_find(int arch)
{
    FOR_EACH (entry, architecture_table)
        if (arch >= entry->archs.first && arch <= entry->archs.last)
            return entry;
    return NULL;
}

int cuda_first_for_arch(int arch)
{
    const struct architecture *entry = architecture_find(arch);
    return entry && cuda_major(entry->first_cuda) >= OLDEST_KNOWN_CUDA ? entry->first_cuda : 0;
}

int cuda_last_major_for_arch(int arch)
{
    const struct architecture *entry = architecture_find(arch);
    return entry ? cuda_major(entry->last_cuda) : 0;
}
