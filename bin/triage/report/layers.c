#include "layers.h"

#include "catalog/causes.h"
#include "catalog/codes.h"
#include "model/gpus.h"
#include "model/libcuda.h"
#include "model/workers.h"
#include "triage/model/job-check.h"
#include "triage/rules/site/expected.h"

struct line {
    enum layer_state state;
    const char *text;
    bool is_absent;
};

#define LINE(state, ...) ((struct line){state, .text = text_format(__VA_ARGS__)})
#define ADD(line, ...) ((line).text = text_format("%s, %s", (line).text, text_format(__VA_ARGS__)))

static struct line not_observed(const struct machine *m, enum source source)
{
    static const char *const reasons[] = {
        [COVERAGE_NOT_IN_INPUT] = "it is not in this input",
        [COVERAGE_OBSERVED] = "it cannot be read",
        [COVERAGE_ABSENT] = "there is none",
        [COVERAGE_REFUSED] = "this user cannot read it",
        [COVERAGE_TIMED_OUT] = "no answer in time",
    };
    return (struct line){LAYER_NOT_CHECKED, .text = reasons[coverage_of(m->snapshot, source)]};
}

static bool was_tried(const struct machine *m, enum source source)
{
    enum source_coverage coverage = coverage_of(m->snapshot, source);
    return coverage != COVERAGE_NOT_IN_INPUT && coverage != COVERAGE_TIMED_OUT;
}

static struct line describe_platform(const struct machine *m)
{
    if (!*fact_text(m, FACT_KERNEL_RELEASE))
        return not_observed(m, SOURCE_PROCESS);
    struct line line = LINE(LAYER_OK, "Linux %s", fact_text(m, FACT_KERNEL_RELEASE));
    if (m->on_wsl || m->on_jetson)
        ADD(line, m->on_wsl ? "WSL" : "Jetson");
    if (m->in_container)
        ADD(line, "in a container");
    if (m->in_job)
        ADD(line, "Slurm job %s", fact_variable(m, "SLURM_JOB_ID"));
    return line;
}

static struct line describe_pci(const struct machine *m)
{
    if (!was_tried(m, SOURCE_PCI))
        return not_observed(m, SOURCE_PCI);
    if (!m->pci_was_read || m->on_wsl || m->on_jetson)
        return LINE(LAYER_NOT_CHECKED, "GPUs are not listed on the PCI bus on this platform");
    int count = 0;
    FOR_EACH_GPU (m, gpu)
        count += gpu->pci_index != NOT_KNOWN;
    if (!count)
        return LINE(LAYER_FAILED, "no NVIDIA GPU");
    struct line line = LINE(LAYER_OK, "%d NVIDIA GPU%s", count, text_plural(count));
    if (m->nvswitches.count)
        ADD(line, "%zu NVSwitch", m->nvswitches.count);
    return line;
}

static struct line describe_module(const struct machine *m)
{
    if (m->loaded.is_open || m->loaded.is_proprietary)
        return LINE(LAYER_OK, "%s, %s", m->loaded.release,
                    m->loaded.is_open ? "open" : "proprietary");
    if (m->loaded.is_present)
        return LINE(LAYER_OK, "%s", m->loaded.release);
    if (m->on_wsl)
        return LINE(LAYER_NOT_CHECKED, "Windows has the driver");
    if (!m->module_was_checked || m->init_code == 0)
        return not_observed(m, SOURCE_MODULE);
    return LINE(LAYER_FAILED, "not loaded");
}

static struct line describe_device_files(const struct machine *m)
{
    if (m->on_wsl)
        return LINE(LAYER_NOT_CHECKED, "WSL uses /dev/dxg");
    if (!m->device_files_were_checked)
        return not_observed(m, SOURCE_DEVICE_FILES);
    int open = 0, count = (int)m->gpu_files.count;
    if (!m->control_file.path && !count)
        return LINE(LAYER_FAILED, "none");
    FOR_EACH (file, m->gpu_files)
        open += file->error == 0;
    struct line line =
        LINE(open ? LAYER_OK : LAYER_FAILED, "%d of %d GPU device file%s can be opened", open,
             count, text_plural(count));
    if (!m->control_file.path || m->control_file.error)
        ADD(line, "no nvidiactl");
    if (!m->uvm_file.path || m->uvm_file.error)
        ADD(line, "no nvidia-uvm");
    return line;
}

static struct line describe_libcuda(const struct machine *m)
{
    if (*m->libcuda_error)
        return LINE(LAYER_FAILED, libcuda_is_absent(m) ? "not found" : "does not load");
    if (!*m->libcuda.path)
        return not_observed(m, SOURCE_LIBCUDA);
    struct line line = LINE(LAYER_OK, "%s", m->libcuda.file);
    if (m->libcuda_version)
        ADD(line, "CUDA %s", cuda_version_text(m->libcuda_version));
    return line;
}

static struct line describe_toolkit(const struct machine *m)
{
    if (m->toolkit_version)
        return LINE(LAYER_OK, "CUDA %s at %s", cuda_version_text(m->toolkit_version),
                    fact_text(m, FACT_TOOLKIT_ROOT));
    if (*fact_text(m, FACT_PROGRAM_NVCC))
        return LINE(LAYER_NOT_CHECKED, "%s, of an unknown version",
                    fact_text(m, FACT_PROGRAM_NVCC));
    if (!was_tried(m, SOURCE_PROCESS))
        return not_observed(m, SOURCE_PROCESS);
    return LINE(LAYER_NOT_CHECKED, "none is loaded; running a program needs none");
}

static struct line describe_environment(const struct machine *m)
{
    static const char *const names[] = {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"};
    if (!*fact_text(m, FACT_LIMIT_ADDRESS_SPACE))
        return not_observed(m, SOURCE_PROCESS);
    struct strings settings = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (fact_variable(m, names[i]))
            strings_add(&settings, "%s=%s", names[i], text_shell_word(fact_variable(m, names[i])));
    long long limit = fact_number(m, FACT_LIMIT_ADDRESS_SPACE);
    if (limit > 0)
        strings_add(&settings, "%s of address space", text_bytes(limit));
    return LINE(LAYER_OK, "%s",
                settings.count ? text_join(settings, ", ") : "no variable selects GPUs");
}

static struct line describe_python(const struct machine *m)
{
    const char *why_not = why_python_is_unchecked(m);
    return *why_not ? (struct line){LAYER_NOT_CHECKED, .text = why_not}
                    : (struct line){LAYER_OK, .text = python_description(m)};
}

static struct line describe_health(const struct machine *m)
{
    int count = 0;
    FOR_EACH_GPU (m, gpu)
        count += gpu->nvml_index != NOT_KNOWN && nvml_number(m, gpu, FACT_NVML_GPU_N_ERROR) <= 0;
    int attached = fact_int(m, FACT_NVML_COUNT);
    if (!was_tried(m, SOURCE_NVML) || worker_timed_out(worker_named(m, "nvml")))
        return m->nvml_code == 0 ? LINE(LAYER_NOT_CHECKED, "NVML stopped answering")
                                 : not_observed(m, SOURCE_NVML);
    if (m->is_imported && count && count < attached)
        return LINE(LAYER_OK, "NVML answered for %d of %d GPUs", count, attached);
    if (count)
        return LINE(LAYER_OK, "NVML answered for %d GPU%s", count, text_plural(count));
    if (m->nvml_code > 0)
        return LINE(LAYER_NOT_CHECKED, "NVML does not start (its error %d)", m->nvml_code);
    if (m->nvml_errors.count)
        return LINE(LAYER_NOT_CHECKED, "NVML gives only errors");
    return LINE(LAYER_NOT_CHECKED, m->nvml_code == 0 ? "NVML shows no GPU" : "there is no NVML");
}

static struct line describe_log(const struct machine *m)
{
    if (!m->log_was_read)
        return not_observed(m, SOURCE_LOG);
    long long count = 0, dropped = fact_number(m, FACT_LOG_DROPPED);
    FOR_EACH (line, m->log)
        count += line->kind == LOG_XID || line->kind == LOG_SXID ? line->count : 0;
    struct line line = count ? LINE(LAYER_OK, "%lld Xid line%s", count, text_plural(count))
                             : LINE(LAYER_OK, "no Xid");
    if (dropped > 0)
        ADD(line, "%lld older line%s not kept", dropped, text_plural(dropped));
    return line;
}

static struct line describe_cuda(const struct machine *m)
{
    int code = m->init_code, count = (int)m->devices.count;
    if (code > 0)
        return LINE(LAYER_FAILED, "%s", code_label(code));
    if (code == 0)
        return LINE(LAYER_OK, "starts, and sees %d device%s", count, text_plural(count));
    if (m->is_imported)
        return not_observed(m, SOURCE_CUDA);
    if (m->is_passive && *fact_text(m, FACT_BURN_TESTS))
        return LINE(LAYER_NOT_CHECKED, "not started again after the burn");
    if (m->is_passive)
        return LINE(LAYER_NOT_CHECKED, "not started, under --passive");
    return LINE(LAYER_NOT_CHECKED,
                *m->libcuda.path ? "it never finished starting" : "there is no libcuda to start");
}

static struct line describe_site(const struct machine *m)
{
    struct line line = LINE(LAYER_OK, "%s", fact_text(m, FACT_SITE_FILE));
    if (*fact_text(m, FACT_SITE_MISTAKE))
        return line;
    const char *groups = fact_text(m, FACT_SITE_GROUPS);
    ADD(line, "%s%s", *groups ? "as a host of " : "with this host in no group", groups);
    struct strings unchecked = unchecked_expectations(m);
    if (unchecked.count)
        return LINE(LAYER_OK, "%s; not checked: %s", line.text, text_join(unchecked, ", "));
    return line;
}

static struct line describe_device(const struct device *device)
{
    const char *label = gpu_label(device->gpu);
    if (device->is_verified)
        return LINE(LAYER_OK, "%s ran a kernel correctly", label);
    if (device->wrong_elements > 0)
        return LINE(LAYER_FAILED, "%s computed wrongly", label);
    if (device->code == CODE_JIT_NOT_FOUND || device->code == CODE_JIT_DISABLED)
        return LINE(LAYER_NOT_CHECKED, "%s can allocate memory, but no kernel could be compiled",
                    label);
    if (device->code > 0)
        return LINE(LAYER_FAILED, "%s: %s gave %s", label, device->step, code_label(device->code));
    return LINE(LAYER_NOT_CHECKED, "%s: no kernel was run", label);
}

static void add_layer(struct report *report, const char *name, const char *title, struct line line,
                      bool is_of_a_device)
{
    ARRAY_ADD(report->layers,
              {name, title, line.state, text_printable(line.text), line.is_absent, is_of_a_device});
}

static enum layer_state state_of(const struct finding *finding)
{
    static const enum layer_state states[] = {LAYER_OK, LAYER_WARNING, LAYER_FAILED};
    return states[finding->severity];
}

static enum layer layer_of(const struct finding *finding)
{
    bool is_of_package = finding->subject.kind == SUBJECT_PACKAGE;
    return is_of_package ? LAYER_PYTHON : cause_entry(finding->cause)->layer;
}

/* A line is no better than the worst finding about its layer. */
static struct line with_findings(struct line line, const struct report *report, enum layer layer)
{
    /* Something absent is no failure until a rule says that it matters. */
    line.is_absent = line.state == LAYER_FAILED && !count_findings(report, SEVERITY_ERROR);
    if (line.is_absent)
        line.state = LAYER_NOT_CHECKED;
    FOR_EACH (finding, report->findings) {
        bool has_line_of_its_own = layer == LAYER_CUDA && finding->subject.kind == SUBJECT_GPU;
        if (layer_of(finding) != layer || has_line_of_its_own)
            continue;
        if (state_of(finding) <= line.state)
            continue;
        /* The fault showed elsewhere, so why this layer was not read no longer matters. */
        if (line.state == LAYER_NOT_CHECKED)
            line.text = "see the findings";
        else if (line.state == LAYER_OK)
            line.text = text_format("%s; see the findings", line.text);
        line.state = state_of(finding);
    }
    return line;
}

void describe_layers(const struct machine *m, struct report *report)
{
    static const struct {
        const char *name;
        struct line (*describe)(const struct machine *m);
        const char *title; /* if the text does not show the name */
    } layers[LAYER_COUNT] = {
        [LAYER_PLATFORM] = {"platform", describe_platform},
        [LAYER_PCI] = {"pci", describe_pci},
        [LAYER_MODULE] = {"module", describe_module},
        /* On a cluster, "nodes" would read as hosts. */
        [LAYER_DEVICE_FILES] = {"nodes", describe_device_files, "device files"},
        [LAYER_LIBCUDA] = {"libcuda", describe_libcuda},
        [LAYER_TOOLKIT] = {"toolkit", describe_toolkit},
        [LAYER_ENVIRONMENT] = {"environment", describe_environment},
        [LAYER_PYTHON] = {"python", describe_python},
        [LAYER_HEALTH] = {"health", describe_health},
        [LAYER_LOG] = {"kernel log", describe_log},
        [LAYER_CUDA] = {"cuda", describe_cuda},
        [LAYER_SITE] = {"site", describe_site},
    };
    for (enum layer layer = 0; layer < LAYER_COUNT; layer++)
        if (layer != LAYER_SITE || *fact_text(m, FACT_SITE_FILE))
            add_layer(report, layers[layer].name, layers[layer].title ?: layers[layer].name,
                      with_findings(layers[layer].describe(m), report, layer), false);
    for (size_t i = 0; i < m->devices.count; i++) {
        const char *name = text_format("gpu %zu", i);
        add_layer(report, name, name, describe_device(&m->devices.items[i]), true);
    }
}
