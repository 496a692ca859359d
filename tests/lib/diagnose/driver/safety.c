/* Over seeded machines, GPUs and distributions, no fix does harm or fails to parse. */
#include "catalog/versions.h"
#include "lib/diagnose/staged.h"
#include "model/machine.h"
#include "model/read.h"
#include "support/random.h"

#include <stdio.h>
#include <stdlib.h>

enum { SEEDS = 8, MACHINES = 500 };

/* From NVIDIA's lists of supported GPUs, and not from the catalogue that is under test. */
static const struct card {
    const char *id;
    int first_branch, last_branch;
    bool takes_open, takes_proprietary;
} cards[] = {
    {"0x1091", 0, 390, false, true},   /* Tesla M2090 */
    {"0x102d", 0, 470, false, true},   /* Tesla K80 */
    {"0x1db4", 0, 580, false, true},   /* V100 */
    {"0x1eb8", 410, 999, true, true},  /* T4 */
    {"0x2684", 520, 999, true, true},  /* RTX 4090 */
    {"0x2342", 515, 999, true, false}, /* GH200 */
    {"0x2b85", 570, 999, true, false}, /* RTX 5090 */
    {"0x3182", 580, 999, true, false}, /* B300 */
};

static const char *const systems[] = {
    "debian|os.version-id=11",
    "debian|os.version-id=12",
    "debian|os.version-id=13",
    "debian",
    "ubuntu|os.version-id=22.04",
    "linuxmint|os.id-like=ubuntu debian|os.version-id=22",
    "centos|os.id-like=rhel|os.version-id=7",
    "amzn|os.version-id=2023",
    "rhel|os.version-id=8",
    "rocky|os.id-like=rhel|os.version-id=9",
    "rhel|os.version-id=10",
    "fedora|os.version-id=42",
    "fedora|os.version-id=44",
    "sles|os.id-like=suse|os.version-id=15",
    "opensuse-tumbleweed|os.id-like=suse",
    "arch",
    "nixos",
};
static const char *const releases[] = {"390.157",   "470.256.02", "535.183.01",
                                       "570.86.15", "580.95.05",  "595.58.03"};
static const char *const kernels[] = {"6.1.0-28-amd64", "6.8.12-4-pve", "6.6.1-1-lts",
                                      "6.1 it's;("};
static const char *const ways[] = {
    "",
    "trace.0.path=/usr/bin/nvidia-uninstall",
    "trace.0.path=/usr/src/nvidia-@/dkms.conf",
    "trace.0.path=/usr/src/akmods/nvidia-kmod.latest",
    "package.0.name=cuda-drivers|package.0.status=hold ok installed",
    "package.0.name=linux-modules-nvidia-535-server-generic",
    "package.0.name=nvidia-dkms|package.0.version=@|trace.0.path=/usr/bin/nvidia-uninstall",
    "package.0.name=nvidia-dkms|package.0.status=hold ok unpacked",
};
static const char *const places[] = {
    "", "", "exists./etc/slurm=1", CONTAINER, "exists./run/nvidia/driver/usr=1",
};
static const char *const states[] = {
    UNLOADED NO_LIBCUDA "|-disk.0",
    UNLOADED,
    UNLOADED "|disk.0.kernel=5.0",
    UNLOADED "|pci.0.driver=nouveau|pci.1.driver=nouveau",
    UNLOADED "|modprobe.0.file=/etc/modprobe.d/it's.conf|modprobe.0.text=blacklist nvidia",
    UNLOADED LOG(0, "nvidia: version magic"),
    FAILS(100) "|firmware.files=0",
    FAILS(100) "|node.0.errno=5" LOG(0, "NVRM: BAR1 is 0M @ 0x0"),
    FAILS(100) "|node.0.errno=5" LOG(0, "NVRM: Cannot initialize GSP"),
    FAILS(3),
    FAILS(999) "|-node.3|-major.nvidia-uvm|major.nvidia=195" LOG(0, "nvidia_uvm: version magic"),
    FAILS(999) "|-node.3|-major.nvidia-uvm|major.nvidia=195" LOG(
        0, "nvidia_uvm: Unknown symbol a (err -2)"),
    FAILS(100) "|node.0.errno=5|virtual-machine=1" LOG(0,
                                                       "NVRM: RmInitAdapter failed! (0x23:0x56:1)"),
    UNLOADED NO_LIBCUDA "|-disk.0|pci.0.driver=nouveau|pci.1.driver=nouveau",
    FAILS(34) "|libcuda.version-code=34",
    FAILS(803) UPGRADED("550.90.07"),
    FAILS(803) UPGRADED("550.90.07") "|disk.0.version=550.90.07",
    FAILS(803) UPGRADED("525.60.13") "|-disk.|-nvml.",
    FAILS(34) "|libcuda.version-code=34|copy.1.path=/c/libcuda.so.1|copy.1.size=9"
              "|copy.1.file=/c/libcuda.so.560.35.03|copy.1.origin=none",
    NO_LIBCUDA,
};
static const char *const errors[] = {"cc: error: unrecognized command",
                                     "nv.c:1:1: error: x",
                                     "a; b is needed by c",
                                     "Module.symvers",
                                     "Unknown symbol drm_read",
                                     "error: odd"};

#define PICK(table) (table)[random_below(state, COUNT_OF(table))]

static const char *random_machine(uint64_t *state, const struct card *card)
{
    const char *kernel = PICK(kernels), *release = PICK(releases);
    bool is_open = release_branch(release) >= 515 && random_below(state, 2);
    const char *log =
        random_below(state, 4) ? "build.0.path=/@/make.log" : "build.0.path=/nvidia-installer.log";
    struct strings edits = {0};
    strings_add(&edits, "pci.0.device=%s|pci.1.device=%s", card->id, card->id);
    strings_add(&edits, "os.id=%s", PICK(systems));
    strings_add(&edits, "kernel.release=%s|kernel.compiler=gcc (G) 12.1", kernel);
    strings_add(&edits, "kernel.has-headers=%u", random_below(state, 2));
    strings_add(&edits, "secure-boot=%u", random_below(state, 2));
    strings_add(&edits, UPGRADED("@") ON_DISK("@") "|disk.0.kernel=%s", kernel);
    strings_add(&edits, "module.banner=NVRM version: %s Kernel Module @", is_open ? "Open" : "");
    strings_add(&edits, "disk.0.license=%s", is_open ? "Dual MIT/GPL" : "NVIDIA");
    if (random_below(state, 2))
        strings_add(&edits, "%s|build.0.errors=1|build.0.error.0.text=%s", log, PICK(errors));
    ARRAY_ADD(edits, PICK(ways));
    ARRAY_ADD(edits, PICK(places));
    ARRAY_ADD(edits, PICK(states));
    return text_replace(text_join(edits, "|"), "@", release);
}

/* The command in a line of a fix, which may follow some words and a colon; or NULL. */
static const char *command_in(const char *line)
{
    FOR_EACH (start, text_split("sudo,echo ,export ,df ,less ", ",")) {
        if (text_starts_with(line, *start))
            return line;
        const char *found = strstr(line, text_format(": %s", *start));
        if (found)
            return found + 2;
    }
    return NULL;
}

static bool names_driver(const char *line)
{
    FOR_EACH (word,
              text_split("install,AUR,Install NVIDIA,would work,.run installer of branch", ","))
        if (strstr(line, *word))
            return !strstr(line, "--reinstall") && !strstr(line, "dkms install") &&
                   !strstr(line, "Or run without that firmware");
    return false;
}

static const char *wrong_driver(const char *line, const struct card *card)
{
    for (const char *at = line + 1; *at; at++) {
        bool is_branch = strspn(at, "0123456789") == 3 && strchr("-: ", at[-1]) && *at >= '3';
        int branch = (int)strtol(at, NULL, 10);
        if (is_branch && (branch < card->first_branch || branch > card->last_branch))
            return "picks a branch that cannot run the GPU";
    }
    if (!card->takes_open && strstr(line, "open"))
        return "picks the open module";
    FOR_EACH (word, text_split("proprietary,cuda-drivers,nvidia-kernel-dkms,0-dkms,G06-kmp", ","))
        if (!card->takes_proprietary && strstr(line, *word))
            return "picks the proprietary module";
    return NULL;
}

/* What is wrong with the line, or NULL. No machine here has two working copies of libcuda. */
static const char *harm_of(const struct machine *m, const struct card *card, const char *line)
{
    const char *command = command_in(line);
    if (strstr(line, "(null)") || strstr(line, "{branch}") || strstr(line, "{suite}") ||
        strstr(line, "{kernel}"))
        return "has a gap";
    if (strstr(line, "rm "))
        return "deletes the only copy";
    if (m->has_slurm && strstr(line, "sudo reboot") && !strstr(line, "Drain"))
        return "reboots without draining";
    bool installs = command && (strstr(command, "install") || strstr(command, "pacman"));
    if (installs && (m->in_container || m->has_operator_driver))
        return "installs where no package belongs";
    /* What is taken off hold is what goes, not what comes. */
    if (text_starts_with(line, "sudo apt-mark unhold"))
        line = strstr(line, "&&");
    return names_driver(line) ? wrong_driver(line, card) : NULL;
}

static void check_fixes(const char *edits, const struct card *card, FILE *shell)
{
    struct snapshot snapshot = {0};
    stage(&snapshot, edits);
    const struct machine *m = machine_read(&snapshot);
    FOR_EACH (f, diagnose(&snapshot)->findings) {
        const char *fix = text_join(f->fix, "\n");
        ck_assert_msg(f->fix.count <= 6 && (f->fix.count || f->severity == SEVERITY_NOTE),
                      "%s has %zu lines:\n%s", cause_id(f->cause), f->fix.count, fix);
        FOR_EACH (line, f->fix) {
            const char *harm = harm_of(m, card, *line);
            ck_assert_msg(!harm, "for %s, %s %s:\n%s", card->id, cause_id(f->cause), harm, fix);
            if (command_in(*line))
                fprintf(shell, "{ %s\n}\n", command_in(*line));
        }
    }
    snapshot_clear(&snapshot);
}

START_TEST(no_fix_does_harm)
{
    uint64_t seed = (uint64_t)_i, *state = &seed;
    FILE *shell = popen("sh -n", "w"); // NOLINT(cert-env33-c): it only parses
    ck_assert_ptr_nonnull(shell);
    for (int i = 0; i < MACHINES; i++) {
        POOL_SCOPE;
        const struct card *card = &PICK(cards);
        check_fixes(random_machine(state, card), card, shell);
    }
    ck_assert_msg(pclose(shell) == 0, "a command is not valid shell");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, no_fix_does_harm, 0, SEEDS);
}
