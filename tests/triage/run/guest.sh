#!/bin/bash
# Under cuda-triage run, every kind of program loads the driver that it would have loaded alone.
# shellcheck disable=SC2016 # The inner shells expand these.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
# shellcheck source=tests/triage/run/compare.sh
. "$top_srcdir/tests/triage/run/compare.sh"
# shellcheck source=tests/triage/run/standin/build.sh
. "$top_srcdir/tests/triage/run/standin/build.sh"
# shellcheck source=tests/triage/run/waiting.sh
. "$top_srcdir/tests/triage/run/waiting.sh"
require readelf
cd "$scratch" || exit
[[ $(findmnt -no OPTIONS -T .) != *noexec* ]] || skip 'TMPDIR is mounted noexec'
[[ ! -e /proc/driver/nvidia ]] || skip 'a real driver would mix with the stand-in'
mkdir tmp foreign
build_driver usual
build_driver newer -DNEWER
build_program describe.c describe
unset "${!CUDA_@}"
export LD_LIBRARY_PATH=$scratch/usual TMPDIR=$scratch/tmp

# loads DRIVER COMMAND...
loads() {
    same_as_alone "${@:2}"
    expect "it loads the $1 driver" contains "$(printed job)" "$scratch/$1/libcuda.so.1, flag 7"
}
# The script sees the rest of the path as $rest, and our directory, if any, as $ours.
split='rest=${LD_LIBRARY_PATH##*:} ours=${LD_LIBRARY_PATH%"$rest"};'

loads usual "$scratch/describe"
run cuda-triage run -- sh -c 'echo "$LD_LIBRARY_PATH"'
expect 'one directory is added' test "${out#"$TMPDIR"/cuda-triage-??????/??????:}" = "$scratch/usual"
run cuda-triage run --no-core -- sh -c 'echo "$LD_LIBRARY_PATH"'
expect_equal "$out" "$scratch/usual"

# Linking, early and late, and while we run
for binding in now lazy; do
    build_program describe.c linked -DLINKED usual/libcuda.so.1 -Wl,-z,$binding
    loads usual "$scratch/linked"
done
loads usual sh -c '$CC -D_GNU_SOURCE -DLINKED "$0" -L"${LD_LIBRARY_PATH%%:*}" -l:libcuda.so.1 -ldl && ./a.out; rm a.out' \
    "$standin/describe.c"

# The job changes the path: the driver may then have more symbols than ours, or fewer.
loads newer sh -c "$split"'LD_LIBRARY_PATH=$ours$1:$rest "$0"' "$scratch"/{describe,newer}
expect 'a newer call is there' contains "$(printed job)" 'newer 1'
LD_LIBRARY_PATH=$scratch/newer loads usual sh -c "$split"'LD_LIBRARY_PATH=$ours$1 "$0"' "$scratch"/{describe,usual}
loads newer sh -c 'LD_LIBRARY_PATH=$1 "$0"' "$scratch"/{describe,newer}
{ head -c 18 usual/libcuda.so.1 && printf '\x15\0' && tail -c +21 usual/libcuda.so.1; } >foreign/libcuda.so.1
LD_LIBRARY_PATH=$scratch/foreign:$scratch/usual loads usual "$scratch/describe"

# A RUNPATH counts only for the file that asks for the driver, and an RPATH comes first.
only_ours="$split"'LD_LIBRARY_PATH=${ours%:} "$0"'
build_program describe.c runpath -Wl,--enable-new-dtags,-rpath,"$scratch/newer"
loads usual "$scratch/runpath"
loads newer sh -c "$only_ours" "$scratch/runpath"
build_program describe.c runpath -DLINKED usual/libcuda.so.1 -Wl,--enable-new-dtags,-rpath,"$scratch/newer"
loads newer sh -c "$only_ours" "$scratch/runpath"
build_program describe.c libdescribe.so -shared -fPIC -Wl,--enable-new-dtags,-rpath,"$scratch/usual"
$CC -x c /dev/null -x none "$scratch/libdescribe.so" -Wl,--enable-new-dtags,-rpath,"$scratch/newer" -o through-library
loads usual sh -c "$only_ours" "$scratch/through-library"
build_program describe.c rpath -Wl,--disable-new-dtags,-rpath,"$scratch/newer"
loads newer "$scratch/rpath"

# Where no driver loads, or it is not of a kind that we know, we stay out.
LD_LIBRARY_PATH='' same_as_alone "$scratch/describe"
if ! has_system_libcuda; then
    expect_status 35
    build_program job.c careful
    run cuda-triage run -- sh -c "$only_ours" ./careful
    expect 'a job that has lost its driver gets an error, and does not crash' test "$status" = 97
fi
mkdir cut versioned
head -c 3000 usual/libcuda.so.1 >cut/libcuda.so.1
echo 'CUDA { global: *; };' >versions
build_driver versioned -Wl,--version-script=versions
for kind in cut versioned; do
    LD_LIBRARY_PATH=$scratch/$kind:$scratch/usual same_as_alone sh -c 'echo "$LD_LIBRARY_PATH"'
done
run prlimit --fsize=100000 cuda-triage run -- ./describe
expect_equal "$status|$out" "0|$(./describe)"
mkdir 'a:b'
TMPDIR=$scratch/a:b same_as_alone sh -c 'echo "$LD_LIBRARY_PATH"'

# Other kinds of program
if build_program describe.c sanitized -fsanitize=address 2>/dev/null && natively ASan; then
    ASAN_OPTIONS=detect_leaks=0 loads usual "$scratch/sanitized"
fi
if build_program describe.c static -static 2>/dev/null; then
    same_as_alone "$scratch/static"
    expect 'a static program loads it' contains "$(printed job)" 'flag 7'
else
    echo 'SKIP: a static program, which cannot be built'
fi
if command -v go >/dev/null; then
    cp "$standin/describe.go" .
    GOCACHE=$scratch/cache GOPATH=$scratch/go go build -o in-go describe.go
    same_as_alone "$scratch/in-go"
    expect_equal "$(printed job)" 13000
else
    echo 'SKIP: Go, which is not installed'
fi

# A check inside the job sees the real driver.
same_as_alone sh -c 'cuda-triage --passive --capture=- --output=/dev/null | grep -i -e libcuda.so -e LIBRARY_PATH'
expect 'it names the file' contains "$(printed job)" "$scratch/usual/libcuda.so.1"

if unshare --mount true 2>/dev/null; then
    loads usual unshare --mount sh -c 'mount -t tmpfs none "$TMPDIR" && exec "$0"' "$scratch/describe"
    ldconfig -C cache.new "$scratch/newer"
    loads newer unshare --mount sh -c 'mount --bind "$1" /etc/ld.so.cache;'"$only_ours" "$scratch"/{describe,cache.new}
    run unshare --mount sh -c 'mount -t tmpfs -o noexec none "$TMPDIR" && cuda-triage run ./describe && ls -A "$TMPDIR"'
    expect_equal "$status|$out" "0|$(./describe)"
    run unshare --mount sh -c 'mount --bind cache.new /etc/ld.so.cache
        LD_LIBRARY_PATH= cuda-triage run sh -c "echo \"\$LD_LIBRARY_PATH\""'
    expect 'no empty entry is added' test -d "${out%/*/*}" -a "${out//[^:]/}" = ''
else
    echo 'SKIP: containers, which need root'
fi

mkfifo go
cuda-triage run -- sh -c '(read -r _ <go; ./describe; echo done) &' >late 2>&1
echo >go
eventually grep -q 'done' late
expect_equal "$(<late)" "$(./describe)"$'\ndone'

# The library asks for no more than glibc 2.17 has.
cuda-triage run -- sh -c 'readelf --dynamic --dyn-syms --version-info --wide "${LD_LIBRARY_PATH%%:*}/libcuda.so.1"' >library
expect_equal "$(grep -o 'NEEDED.*' library | grep -o 'lib[a-z]*\.so' | xargs)" 'libc.so libdl.so libpthread.so'
expect_equal "$(grep -cE 'GLIBC_|cudbg| UND (__isoc23|f?stat|gettid|strlcpy)' library)" 0
# glibc keeps some names only for old x86 programs, and the linker takes no such name.
awk '$7 == "UND" && $8 { print "extern char", $8 "; char *use_" $8, "= &" $8 ";" }' library >imports.c
run $CC -w -fno-builtin -shared -fPIC -nostdlib -Wl,-z,defs imports.c -l:libc.so.6 -l:libdl.so.2 -l:libpthread.so.0 -lgcc
expect_status 0
expect_equal "$(ls -A tmp)" ''
finish
