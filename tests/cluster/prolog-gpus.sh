#!/bin/bash
# The prolog finds the job's own GPUs where the device files are not in PCI order.
# shellcheck source=tests/cluster/servers.sh
. "${top_srcdir:?}/tests/cluster/servers.sh"
require scontrol
# shellcheck source=tests/cluster/site.sh
. "$top_srcdir/tests/cluster/site.sh"
# shellcheck source=tests/cluster/start-slurm.sh
. "$top_srcdir/tests/cluster/start-slurm.sh"
cd "$scratch" || exit
write_slurm_conf
stage localhost 'exit 0'

# In PCI order, the minors are 2, 3, 0 and 1.
mount -t tmpfs none /proc/driver || exit 77
for gpu in 1a:2 3b:3 86:0 af:1; do
    mkdir -p "/proc/driver/nvidia/gpus/0000:${gpu%:*}:00.0"
    printf 'Device Minor: \t %s\nGPU Excluded:\t No\n' "${gpu#*:}" \
        >"/proc/driver/nvidia/gpus/0000:${gpu%:*}:00.0/information"
done

# Slurm's own scontrol expands the lists, but no controller is running to be asked.
cat >bin/scontrol <<END
#!/bin/sh
[ "\$2" != config ] || exec cat "$scratch/cgroup"
exec $(command -v scontrol) "\$@"
END
chmod +x bin/scontrol
echo 'ConstrainDevices        = yes' >cgroup

# checks SLURMS_LIST CUDAS_LIST GRES_LINE...
checks() {
    printf '%s\n' "${@:3}" >gres.conf
    run env -i SLURM_CONF="$SLURM_CONF" SLURMD_NODENAME=gpu2 SLURM_JOB_GPUS=0 \
        CUDA_VISIBLE_DEVICES="$1" "$examples/cuvet-prolog"
    expect_equal "$status$err $(sed -n '$s/.*devices=//p' calls/localhost)" "0 $2"
}

plain='Name=gpu File=/dev/nvidia[0-3]'
checks 0,3 2,1 "$plain"
checks 0,3 2,1 $'nodename = gpu[1-4] name=GPU \\\r\n  file="/dev/nvidia[0-3]"  # all\r'
checks 0,1 3,1 'NodeName=gpu2 Name=gpu File=/dev/nvidia3,/dev/nvidia1' "NodeName=gpu[3-4] $plain"
checks 0,1 1,3 'Name=gpu File=/dev/nvidia1 Links=0,-1' 'Name=gpu File=/dev/nvidia3 Links=-1,0'
checks 0,3 2,1 AutoDetect=nvidia
checks 0,3 0,3 AutoDetect=nvml
checks 0,3 0,3 AutoDetect=nvml "$plain"
checks 0,1 2,3 AutoDetect=nvml 'Name=gpu File=/dev/nvidia[0-1]'
checks 0,3 2,1 "NodeName=gpu2 AutoDetect=off $plain" AutoDetect=nvml
checks MIG-1,GPU-2 MIG-1,GPU-2 "$plain"
echo "$plain" >included.conf
checks 1 3 'Include included.conf'

# Without confinement, the job itself gives Slurm's numbers to CUDA.
echo 'ConstrainDevices        = no' >cgroup
checks 0,3 0,3 "$plain"

# slurmd keeps nothing that a script prints, so a mistake in its set-up must reach the syslog.
stage localhost 'echo "cuda-triage: no such option as --timout" >&2; exit 2'
run env -i SLURM_CONF="$SLURM_CONF" SLURMD_NODENAME=gpu2 SLURM_JOB_GPUS=0 "$examples/cuvet-prolog"
expect 'the complaint is logged' grep -q 'unchecked on gpu2, status 2: .*--timout' syslog
printf '#!/bin/sh\nexit 127\n' >bin/scontrol
run env -i SLURMD_NODENAME=gpu2 "$examples/cuvet-health-check"
expect_status 127
expect 'the lack of scontrol is logged' grep -q 'cannot read the state of gpu2' syslog
finish
