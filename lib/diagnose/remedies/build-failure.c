#include "build-failure.h"

#include "boot.h"
#include "catalog/versions.h"
#include "driver-packages.h"
#include "kernel-packages.h"
#include "model/installation.h"
#include "platform.h"

#include <stdio.h>
#include <string.h>

struct failed_build {
    const struct machine *m;
    struct installation installed;
    struct finding *f;
    struct key item;  /* build.N */
    const char *line; /* the error that tells why */
};

static const char *field_of(const struct failed_build *build, struct key name)
{
    return fact_text(build->m, key_in(build->item, name));
}

static void advise_installing(const struct failed_build *build, const char *package)
{
    const char *install = build->installed.distribution->install;
    if (install)
        finding_fix(build->f, "%s %s", install, text_shell_word(package));
    else
        finding_fix(build->f, "Install %s.", package);
}

static void make_room(const struct failed_build *build)
{
    finding_fix(build->f,
                "Free space on the disk that is full: df -h /var /tmp /boot /lib/modules");
}

/* "gcc-c++ is needed by nvidia-kmod-...", perhaps after a date. */
static void install_dependency(const struct failed_build *build)
{
    const char *end = strstr(build->line, "is needed by");
    char *before = text_trim(text_format("%.*s", (int)(end - build->line), build->line));
    const char *label = strstr(before, ": ");
    advise_installing(build, label ? text_trim(before + (label - before) + 2) : before);
}

/* "/bin/sh: 1: gcc-12: not found". NULL if the line is about anything but a tool. */
static const char *missing_tool(const char *line)
{
    static const char *const tools[] = {"gcc", "g++", "clang", "make", "flex", "bison", "pahole"};
    struct strings parts = text_split(line, ":");
    if (parts.count < 2 || !(strstr(line, "not found") || strstr(line, "No such file")))
        return NULL;
    const char *name = basename(text_trim(text_copy(parts.items[parts.count - 2])));
    if (strstr(name, "-linux-gnu-"))
        name = strstr(name, "-linux-gnu-") + strlen("-linux-gnu-");
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (text_equals(name, tools[i]) ||
            (text_starts_with(name, text_format("%s-", tools[i])) && !strchr(name, '.')))
            return name;
    if (text_equals(name, "ld.lld"))
        return "lld";
    return text_equals(name, "cc") ? "gcc" : NULL;
}

static void install_tool(const struct failed_build *build)
{
    advise_installing(build, missing_tool(build->line));
}

static void install_build_tools(const struct failed_build *build)
{
    finding_fix(build->f, "%s", install_command(build->m, "gcc make"));
}

static void free_memory(const struct failed_build *build)
{
    finding_fix(build->f, "End the processes that hold the machine's memory, or add swap.");
}

static void check_compiler(const struct failed_build *build)
{
    finding_fix(build->f, "If it crashes again at the same line, update the compiler. If it "
                          "crashes elsewhere, test the machine's memory.");
}

static void install_elf_headers(const struct failed_build *build)
{
    advise_installing(build, uses_apt(build->m) ? "libelf-dev" : "elfutils-libelf-devel");
}

static void leave_real_time(const struct failed_build *build)
{
    finding_fix(build->f, "Boot a kernel without PREEMPT_RT, or build with "
                          "IGNORE_PREEMPT_RT_PRESENCE=1 in the environment.");
}

static void remove_nouveau(const struct failed_build *build)
{
    finding_fix(build->f,
                "First put \"blacklist nouveau\" in a .conf file in /etc/modprobe.d, and "
                "boot again after: %s",
                initramfs_remedy(build->m));
}

static void stop_desktop(const struct failed_build *build)
{
    finding_fix(build->f, "Save your work, and end the desktop from a text console: "
                          "sudo systemctl stop display-manager");
}

static void mend_headers(const struct failed_build *build)
{
    advise_fresh_headers(build->m, build->f);
}

static void install_extra_modules(const struct failed_build *build)
{
    advise_extra_modules(build->m, build->f);
}

static void match_packages(const struct failed_build *build)
{
    finding_fix(build->f, "Leave only one repository of the driver enabled, then: "
                          "sudo dnf distro-sync '*nvidia*'");
}

static void trust_module(const struct failed_build *build)
{
    finding_fix(build->f, "Switch Secure Boot off in the firmware, or have the module signed, and "
                          "enrol its key with mokutil --import.");
}

static void read_kernels_reason(const struct failed_build *build)
{
    finding_fix(build->f, "The kernel's reason is at the end of the log: less %s",
                text_shell_word(field_of(build, FACT_BUILD_N_PATH)));
}

/* "x86_64-linux-gnu-gcc-12 (Ubuntu 12.3.0-1) 12.3.0" gives 12, and anything but GCC 0. */
static int gcc_major(const char *compiler)
{
    const char *version = strstr(compiler, ") ");
    int major = 0;
    if (version && !strstr(compiler, "clang"))
        sscanf(version, ") %3d", &major);
    return major;
}

/* The first GCC that has the option of which the line complains, or 0. */
static int gcc_with_option(const char *line)
{
    static const struct {
        const char *option;
        int major;
    } options[] = {
        {"-fzero-call-used-regs", 11}, {"-ftrivial-auto-var-init", 12},  {"-mharden-sls", 12},
        {"-fstrict-flex-arrays", 13},  {"-fmin-function-alignment", 14},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (strstr(line, options[i].option))
            return options[i].major;
    return 0;
}

/* DKMS ignores CC, so the kernel's compiler has to become the default. */
static void match_compiler(const struct failed_build *build)
{
    const char *wanted = field_of(build, FACT_BUILD_N_KERNEL_COMPILER);
    if (!*wanted)
        wanted = fact_text(build->m, FACT_KERNEL_COMPILER);
    if (*wanted)
        finding_evidence(build->f, "the kernel was built by %s", wanted);
    if (*field_of(build, FACT_BUILD_N_COMPILER))
        finding_evidence(build->f, "the build used %s", field_of(build, FACT_BUILD_N_COMPILER));
    int major = *wanted ? gcc_major(wanted) : gcc_with_option(build->line);
    if (strstr(wanted, "clang")) {
        finding_fix(build->f, "Install clang, lld and llvm, and build with LLVM=1.");
    } else if (major > 0 && uses_apt(build->m)) {
        advise_installing(build, text_format("gcc-%d", major));
        finding_fix(build->f,
                    "Make it the default compiler: sudo update-alternatives --install /usr/bin/gcc "
                    "gcc /usr/bin/gcc-%d 100 && sudo update-alternatives --set gcc /usr/bin/gcc-%d",
                    major, major);
    } else {
        finding_fix(build->f, "Install %s, and make it the default compiler.",
                    major > 0 ? text_format("gcc %d", major)
                              : "the compiler that built the kernel");
    }
}

#define WRONG_COMPILER "the compiler is not the one that built the kernel", match_compiler
#define NO_HELPER "the module needs another kernel module", install_extra_modules
#define UNTRUSTED "the kernel demands a signature", trust_module
#define BAD_HEADERS "the kernel's headers are incomplete", mend_headers
#define KERNEL_TOO_NEW "the kernel is likely too new, and needs a newer driver", NULL

/* The first row that fits any error counts. No remedy means that this driver will not build. */
static const struct failure {
    const char *sign; /* NULL for a tool that is missing */
    const char *reason;
    void (*remedy)(const struct failed_build *build);
} failures[] = {
    {"No space left", "a disk was full", make_room},
    {"Killed signal terminated", "the compiler was killed, likely for lack of memory", free_memory},
    {"internal compiler error", "the compiler crashed", check_compiler},
    {"Nouveau kernel driver is", "nouveau was in use", remove_nouveau},
    {"running an X server", "an X server was running", stop_desktop},
    {"Unknown symbol drm_", NO_HELPER},
    {"Unknown symbol backlight_", NO_HELPER},
    {"load error: Key was rejected", UNTRUSTED},
    {"load error: Required key", UNTRUSTED},
    {"Secure boot is enabled", UNTRUSTED},
    {"find the development tool", "a tool is missing", install_build_tools},
    /* This message goes on to guess at several reasons, in the words of the rows below. */
    {"Unable to load the kernel module", "the kernel did not load the module", read_kernels_reason},
    {"nothing provides nvidia", "the driver's packages are of two releases", match_packages},
    {"is needed by", "a package that it needs is missing", install_dependency},
    {NULL, "a tool is missing", install_tool},
    {"libelf", "libelf's headers are missing", install_elf_headers},
    {"PREEMPT_RT", "the kernel is a real-time one", leave_real_time},
    {"unrecognized command", WRONG_COMPILER},
    {"unknown argument", WRONG_COMPILER},
    {"version check failed", WRONG_COMPILER},
    {"incompatible gcc", WRONG_COMPILER},
    {"Module.symvers", BAD_HEADERS},
    {"configuration is invalid", BAD_HEADERS},
    {"generated/autoconf.h", BAD_HEADERS},
    {"fatal error: generated/", BAD_HEADERS},
    {"kernel source", BAD_HEADERS},
    {"GPL-only symbol", KERNEL_TOO_NEW},
    {"undefined!", KERNEL_TOO_NEW},
    {"implicit declaration", KERNEL_TOO_NEW},
    {"incompatible pointer", KERNEL_TOO_NEW},
    {".c:", KERNEL_TOO_NEW},
    {".h:", KERNEL_TOO_NEW},
};

/* make's "*** [Makefile:147: Module.symvers] Error 1" names what was not made, and never why. */
static bool only_names_target(const char *line)
{
    return strstr(line, "*** [") && strstr(line, "] Error ");
}

static bool shows(const char *line, const struct failure *row)
{
    if (only_names_target(line))
        return false;
    return row->sign ? strstr(line, row->sign) : missing_tool(line);
}

static const struct failure *find_failure(struct failed_build *build)
{

    for (const struct failure *row = failures; row < failures + COUNT_OF(failures); row++) {
        for (int i = 0; *(build->line = field_of(build, key_at(FACT_BUILD_N_ERROR_N_TEXT, i))); i++)
            if (shows(build->line, row))
                return row;
    }
    static const struct failure other_compiler = {NULL, WRONG_COMPILER};
    build->line = field_of(build, key_at(FACT_BUILD_N_ERROR_N_TEXT, 0));
    bool differs = gcc_major(field_of(build, FACT_BUILD_N_COMPILER)) !=
                   gcc_major(field_of(build, FACT_BUILD_N_KERNEL_COMPILER));
    return differs ? &other_compiler : NULL;
}

/* A log of another kernel, another release or another way of installing is history. */
static bool is_current(const struct failed_build *build)
{
    const struct installation *installed = &build->installed;
    const char *path = field_of(build, FACT_BUILD_N_PATH),
               *title = field_of(build, FACT_BUILD_N_TITLE);
    if (!*field_of(build, FACT_BUILD_N_ERRORS) || *field_of(build, FACT_BUILD_N_COMPLETED))
        return false;
    if (strstr(path, "nvidia-installer"))
        return installed->builder == BUILDER_NONE &&
               (installed->origin == ORIGIN_RUN_FILE || !*installed->release);
    if (*title && !strstr(text_format("%s ", title), text_format("kernel %s ", installed->kernel)))
        return false;
    /* An akmod may be ahead of the rest of the driver. Its log's name starts with its release. */
    if (strstr(path, "/akmods/") && release_branch(basename(path)) &&
        strverscmp(basename(path), installed->release) > 0)
        return true;
    return strstr(path, *installed->dkms_release ? installed->dkms_release : installed->release);
}

enum build_failure explain_build_failure(const struct machine *m, struct finding *f)
{
    struct failed_build build = {.m = m, .installed = installation_of(m), .f = f};
    for (int i = 0; *fact_text(m, key_at(FACT_BUILD_N_PATH, i)); i++) {
        build.item = key_at(FACT_BUILD_N, i);
        if (!is_current(&build))
            continue;
        const struct failure *failure = find_failure(&build);
        finding_evidence(f, "%s: %s", field_of(&build, FACT_BUILD_N_PATH), build.line);
        if (!failure) {
            finding_fix(
                f, "Fix what stopped the last build, or update to a newer driver. The log: less %s",
                text_shell_word(field_of(&build, FACT_BUILD_N_PATH)));
            return BUILD_CAN_BE_RETRIED;
        }
        f->summary = text_format("%s; its build failed because %s", f->summary, failure->reason);
        if (failure->remedy) {
            failure->remedy(&build);
            return BUILD_CAN_BE_RETRIED;
        }
        advise_newer_driver(m, f);
        if (!m->for_other_kernel.is_present)
            finding_fix(f, "Or go back to an older kernel.");
        return BUILD_NEEDS_ANOTHER_DRIVER;
    }
    return BUILD_NOT_FAILED;
}
