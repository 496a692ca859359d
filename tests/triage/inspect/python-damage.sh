#!/bin/bash
# A file of an environment that is damaged, or was not read, prevents an all-clear.
# shellcheck source=tests/support/harness.sh
. "${top_srcdir:?}/tests/support/harness.sh"
# shellcheck source=tests/triage/inspect/stage.sh
. "$top_srcdir/tests/triage/inspect/stage.sh"

judges() { finds "$1" "$2" --arch=A100 --driver-cuda=550 "$venv"; }
lists() { expect_json '[.files[0].python.packages[].name] | join(" ")' "$1"; }
for_another_torch=$(kernels 80 && uses _ZN3c104cuda9SetDeviceEab)

new_environment
add_torch
whole=$venv

# An extension's own module. A link to itself stands for a file that even root cannot read.
cut_short() { truncate -s 1000 "$1"; }
empty() { : >"$1"; }
make_unreadable() { ln -sf "${1##*/}" "$1"; }
for way in cut_short:damaged empty:damaged rm:missing make_unreadable:missing; do
    copy_environment "$whole"
    "${way%:*}" "$site/torchvision/_C.so"
    judges 1 "error library-${way#*:}"
    lists "torch torchvision"
    expect_out "install --force-reinstall --no-deps torchvision==0.20.1"

    # Nothing else says whether this package uses PyTorch.
    copy_environment "$whole"
    add_extension fused-ops 1.0 ''
    "${way%:*}" "$site/fused_ops/_C.so"
    judges 0 "warning package-damaged"
    expect_out "$site/fused_ops/_C.so"
done

# A file that only has a library's name, and is as it was installed.
copy_environment "$whole"
write torchtools/libstub.so 'INPUT(-lc)'
wheel torchtools 1.0
echo torchtools/libstub.so,sha256=0,11 >"$site/torchtools-1.0.dist-info/RECORD"
judges 0 ""

# An extension whose list of files is gone, too large, or cut.
too_large() { truncate -s 65M "$1"; }
for way in rm too_large; do
    copy_environment "$whole"
    add_extension flash-attn 2.7.4 "$(kernels 80)"
    "$way" "$site/flash_attn-2.7.4.dist-info/RECORD"
    judges 0 "warning package-damaged"
    expect_out "flash_attn-2.7.4.dist-info/RECORD: "
    expect_out "install --ignore-installed --no-deps --no-build-isolation flash-attn==2.7.4"
    library "$site/flash_attn/_C.so" "$for_another_torch" "$site/torch/lib/libc10.so"
    judges 1 "error extension-mismatch warning package-damaged"
    mv "$site"/flash_attn{,_under_another_name}
    judges 0 "warning package-damaged"
done
copy_environment "$whole"
add_extension flash-attn 2.7.4 "$for_another_torch"
empty "$site/flash_attn-2.7.4.dist-info/RECORD"
judges 1 "error extension-mismatch"

# Without the list, nothing shows that a module is gone.
for way in empty rm; do
    copy_environment "$whole"
    write flash_attn/__init__.py ''
    wheel flash-attn 2.7.4 flash_attn/__init__.py flash_attn-2.7.4.dist-info/RECORD torch
    judges 0 ""
    "$way" "$site/flash_attn-2.7.4.dist-info/RECORD"
    judges 0 "warning package-damaged"
    expect_out "flash-attn==2.7.4"
done

# A source tree may hold modules that were built for other systems and Pythons.
copy_environment "$whole"
wheel fused-ops 1.0 torch
echo '{"dir_info": {"editable": true}}' >"$site/fused_ops-1.0.dist-info/direct_url.json"
echo fused_ops-1.0.dist-info/RECORD,, >"$site/fused_ops-1.0.dist-info/RECORD"
machine=$("${cc[@]}" -dumpmachine | cut -d- -f1)
for tag in 312-darwin {311,312t}-"$machine"-linux-gnu; do
    write "fused_ops/_C.cpython-$tag.so" 'not ELF'
done
judges 0 ""
write "fused_ops/_C.cpython-312-$machine-linux-gnu.so" 'not ELF'
judges 1 "error library-damaged"

# A framework's metadata may outlive its files.
copy_environment "$whole"
echo torch/__init__.py,sha256=0,0 >>"$site/torch-2.5.1.dist-info/RECORD"
for lost in torch/__init__.py torch/version.py torch; do
    rm -r "${site:?}/$lost"
    judges 0 "warning package-damaged"
    expect_out "$site/torch/__init__.py is missing"
    expect_out "install --force-reinstall --no-deps torch==2.5.1"
done
for name in tensorflow onnxruntime-gpu jaxlib; do
    new_environment
    wheel "$name" 1.0
    judges 0 "warning package-damaged"
    expect_out "install --force-reinstall --no-deps $name==1.0"
    echo '{"dir_info": {"editable": true}}' >"$site/${name/-/_}-1.0.dist-info/direct_url.json"
    judges 0 ""
done
new_environment
wheel cupy-cuda12x 14.0.1
library "$site/nvidia/cuda_nvrtc/lib/libnvrtc.so.12" ''
judges 0 "warning package-damaged"
expect_out "install --force-reinstall --no-deps cupy-cuda12x==14.0.1"

# A system's packages have no such list, and a framework from pip has one.
copy_environment "$whole"
rm "$site"/torchvision*.dist-info/{RECORD,INSTALLER}
judges 0 ""
lists "torch torchvision"
rm "$site/torchvision/_C.so"
judges 0 "warning package-damaged"
copy_environment "$whole"
rm "$site"/torch-*.dist-info/RECORD "$site/torch/_C.cpython-312.so"
judges 0 "warning package-damaged"

# An egg, as setup.py install leaves it.
copy_environment "$whole"
egg=apex-0.1-py3.12-linux-x86_64.egg
write easy-install.pth "./$egg"
write "$egg/EGG-INFO/native_libs.txt" amp_C.so
library "$site/$egg/amp_C.so" "$(kernels 80)" "$site/torch/lib/libc10.so"
judges 0 ""
lists "torch torchvision apex"
library "$site/$egg/amp_C.so" "$for_another_torch" "$site/torch/lib/libc10.so"
judges 1 "error extension-mismatch"
expect_out "in a clean copy of its source"
rm "$site/$egg/amp_C.so"
judges 0 "warning package-damaged"
expect_out "again from its original source"
rm -r "${site:?}/$egg"
write "$egg" PK EGG-INFO/PKG-INFO
judges 0 ""
write "$egg" PK EGG-INFO/native_libs.txt
judges 0 "warning package-damaged"
expect_out "a zipped egg is not opened"
make_unreadable "$site/easy-install.pth"
judges 0 "warning package-damaged"
expect_out "easy-install.pth: Too many levels"

finish
