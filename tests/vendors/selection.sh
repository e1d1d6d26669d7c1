#!/bin/bash
# Which device a resource string gets, or why it gets none. The test doubles supply machines with several devices, and with bad ones.
. tests/harness/harness.sh

# picks RESOURCE DEVICE and refuses RESOURCE PHRASE... run on the double in $double, if that is set.
start() { CEED_DEBUG=1 CEED_ERROR_HANDLER=exit ${double:+tests/doubles/with "$double"} "$BUILD/tests/open" "$1" 2>&1; }
picks() { start "$1" | tee /dev/stderr | grep -q "Device: $2"; }
refuses() {
  local output
  if output=$(start "$1"); then echo "$1 started" && return 1; fi
  echo "$output"
  for phrase in "${@:2}"; do grep -qF -- "$phrase" <<<"$output"; done
}

is_single() { "$BUILD/bin/sumfact-info" | grep "single precision" >/dev/null; }

unusable_devices_are_passed_over() {
  SIMULATOR_DEVICES=bbg picks "$resource" "Simulated GPU 2"
  SIMULATOR_DEVICES=bg refuses "$resource:device_id=0" "cannot compile a trivial kernel" "the simulated compiler refuses"
  SIMULATOR_DEVICES=b refuses "$resource" "cannot compile a trivial kernel"
  is_single && SIMULATOR_DEVICES=fg picks "$resource" "Simulated GPU 0" && return
  SIMULATOR_DEVICES=fg picks "$resource" "Simulated GPU 1"
  SIMULATOR_DEVICES=fg refuses "$resource:device_id=0" "has no FP64"
}

a_bad_device_id_says_how_many_there_are() {
  SIMULATOR_DEVICES=gg picks "$resource:device_id=1" "Simulated GPU 1"
  SIMULATOR_DEVICES=gg refuses "$resource:device_id=2" "device_id is 2" "has 2 devices"
}

the_list_gives_the_reason_for_an_unusable_device() {
  SIMULATOR_DEVICES=gb tests/doubles/with "$double" "$BUILD/bin/sumfact-info" | tee "$scratch/info"
  grep -A 1 "resource: $resource:device_id=0" "$scratch/info" | grep -q "usable: yes"
  grep -A 1 "resource: $resource:device_id=1" "$scratch/info" | grep -q "usable: no: .* cannot compile"
  grep -qx "  $resource/gen" "$scratch/info"
}

the_selector_filters_and_renumbers_the_sycl_names() {
  export SIMULATOR_DEVICES=ggg
  picks /gpu/sycl "Simulated GPU 0, through level-zero"
  ONEAPI_DEVICE_SELECTOR='level_zero:2' picks /gpu/sycl/gen "Simulated GPU 2"
  ONEAPI_DEVICE_SELECTOR='!level_zero:0' picks /gpu/sycl:device_id=1 "Simulated GPU 2"
  ONEAPI_DEVICE_SELECTOR='*:gpu;!*:0,2' refuses /gpu/sycl:device_id=1 "has 1 device"
  ONEAPI_DEVICE_SELECTOR='opencl:cpu' refuses /gpu/sycl "ONEAPI_DEVICE_SELECTOR=opencl:cpu excludes"
  ONEAPI_DEVICE_SELECTOR='*:gpu' refuses /cpu/sycl "excludes every CPU"
  ONEAPI_DEVICE_SELECTOR='level-zero:0' refuses /gpu/sycl "'level-zero', which is not level_zero"
  ONEAPI_DEVICE_SELECTOR='opencl:*' picks /gpu/level-zero "Simulated GPU 0"
}

the_selector_picks_tiles() {
  export SIMULATOR_DEVICES=gt
  ONEAPI_DEVICE_SELECTOR='level_zero:1.1' picks /gpu/sycl "Simulated GPU 1.1,"
  ONEAPI_DEVICE_SELECTOR='level_zero:0,*.*' picks /gpu/sycl:device_id=1 "Simulated GPU 1.0,"
  ONEAPI_DEVICE_SELECTOR='level_zero:0.1' refuses /gpu/sycl "level_zero:0.1 excludes"
  picks /gpu/sycl:device_id=1 "Simulated GPU 1,"
  tests/doubles/with level-zero "$BUILD/bin/sumfact-info" | grep "sub-devices: 2"
}

either_way_to_start_a_new_loader_works() {
  export LD_LIBRARY_PATH=$PWD/.deps/level-zero/lib
  SIMULATOR_STARTS_BY=zeInitDrivers picks /gpu/level-zero "Simulated GPU 0"
  SIMULATOR_STARTS_BY=zeInit picks /gpu/level-zero "Simulated GPU 0"
}

an_opencl_accelerator_is_no_gpu() {
  export SIMULATOR_DEVICES=a
  refuses /gpu/opencl "finds no GPU"
  refuses /cpu/opencl "finds no CPU"
  tests/doubles/with opencl "$BUILD/bin/sumfact-info" | grep "usable: no: .* is neither a GPU nor a CPU"
}

an_opencl_device_with_no_fp64_serves_single_precision() {
  export SIMULATOR_DEVICES=f
  if is_single; then picks /cpu/opencl .; else refuses /cpu/opencl "has no FP64"; fi
}

the_selector_picks_parts_of_an_opencl_device() {
  SIMULATOR_DEVICES=t ONEAPI_DEVICE_SELECTOR='opencl:0.1' picks /cpu/sycl "part,"
  SIMULATOR_DEVICES=t ONEAPI_DEVICE_SELECTOR='opencl:0.2' refuses /cpu/sycl "excludes every CPU"
}

an_opencl_context_of_two_devices_is_adopted() {
  POCL_DEVICES="basic pthread" SUMFACT_CACHE_MB=0 "$BUILD/tests/vendors" --each /cpu/opencl several_devices | tee /dev/stderr | grep '^ok'
}

# A file that is no library hides the real one.
a_missing_library_is_named_with_its_package() {
  mkdir "$scratch/hidden" && touch "$scratch"/hidden/{libcuda.so.1,libamdhip64.so.5,libamdhip64.so.6,libze_loader.so.1,libOpenCL.so.1}
  export LD_LIBRARY_PATH=$scratch/hidden
  refuses /gpu/cuda libcuda "install the"
  refuses /gpu/level-zero libze_loader "libze"
  refuses /gpu/opencl libOpenCL ocl-icd
  refuses /gpu/sycl libze_loader libOpenCL
  [ -e "${ROCM_PATH:-/opt/rocm}" ] || refuses /gpu/hip libamdhip64 "Debian's libamdhip64"
}

a_missing_spirv_compiler_is_named_with_its_package() {
  ! tests/doubles/with level-zero env PATH=/nonexistent CEED_ERROR_HANDLER=exit "$BUILD/tests/open" /gpu/level-zero 2>"$scratch/error" || return
  grep "no ocloc on the PATH.*intel-opencl-icd" "$scratch/error"
}

for double in level-zero hip; do
  resource=/gpu/$double
  tests/doubles/with $double true 2>/dev/null || { skip_missing "selection_on_$double" "the $double double" && continue; }
  for name in unusable_devices_are_passed_over a_bad_device_id_says_how_many_there_are the_list_gives_the_reason_for_an_unusable_device; do
    check "${name}_on_$double" $name
  done
  [ $double = level-zero ] || continue
  for name in the_selector_filters_and_renumbers_the_sycl_names the_selector_picks_tiles a_missing_spirv_compiler_is_named_with_its_package; do
    check $name $name
  done
  name=either_way_to_start_a_new_loader_works
  if [ -e .deps/level-zero/lib ]; then check $name $name; else skip_missing $name "a recent Level Zero loader"; fi
done
double=opencl
for name in an_opencl_accelerator_is_no_gpu an_opencl_device_with_no_fp64_serves_single_precision \
  the_selector_picks_parts_of_an_opencl_device an_opencl_context_of_two_devices_is_adopted; do
  if start /cpu/opencl >/dev/null; then check $name $name; else skip_missing $name "PoCL or the opencl double"; fi
done
double=
check a_missing_library_is_named_with_its_package a_missing_library_is_named_with_its_package
