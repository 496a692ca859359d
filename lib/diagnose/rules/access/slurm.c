/* What Slurm gave a job, and whether it keeps the job to that. */
#include "diagnose/rules/list.h"
#include "model/gpus.h"

static bool opens_every_gpu(const struct machine *m)
{
    FOR_EACH_GPU (m, gpu)
        if (!gpu_file_gives(gpu, 0))
            return false;
    return m->gpu_count > 0;
}

static void judge_job_without_gpu(const struct machine *m, struct findings *findings)
{
    if (!m->job_lacks_gpu || (m->call_code && m->init_code == 0))
        return;
    struct finding *f =
        finding_add(findings, CAUSE_JOB_WITHOUT_GPU, subject_host(),
                    "Slurm job %s was given no GPU", fact_variable(m, "SLURM_JOB_ID"));
    finding_evidence(f, "SLURM_JOB_GPUS, SLURM_STEP_GPUS and SLURM_GPUS_ON_NODE name none");
    finding_fix(f, "Ask for one: srun --gres=gpu:1, or in a script: #SBATCH --gres=gpu:1");
    if (!opens_every_gpu(m))
        return;
    finding_evidence(f, "it can still open the GPUs, but they may belong to other jobs");
    if (fact_int(m, FACT_SLURM_ERRNO) != 0)
        finding_fix(
            f, "If this cluster has no GRES, set SLURM_CONF to a slurm.conf that you may read.");
}

static void judge_constraint(const struct machine *m, struct findings *findings)
{
    int given = fact_int(m, key_named(FACT_ENV_NAME, "SLURM_GPUS_ON_NODE"));
    /* Root runs the prolog, outside the job's cgroup. And libcuvet does not try the files. */
    if (!m->in_job || fact_int(m, FACT_PROCESS_UID) == 0 || m->call_code)
        return;
    if (given <= 0 || given >= m->gpu_count || !opens_every_gpu(m))
        return;
    struct finding *f = finding_add(findings, CAUSE_JOB_UNCONSTRAINED, subject_host(),
                                    "this job was given %d GPU%s, but can open all %d", given,
                                    text_plural(given), m->gpu_count);
    finding_fix(f, "Leave CUDA_VISIBLE_DEVICES as Slurm set it: nothing else keeps jobs apart.");
    finding_fix(f, "The admin can set ConstrainDevices=yes in cgroup.conf, with "
                   "TaskPlugin=task/cgroup in slurm.conf.");
}

void judge_slurm(const struct machine *m, struct findings *findings)
{
    judge_job_without_gpu(m, findings);
    judge_constraint(m, findings);
}
