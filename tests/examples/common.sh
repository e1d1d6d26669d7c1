# What the examples' test scripts source.
. tests/harness/harness.sh

programs=$(cd "$BUILD/examples" && pwd)
out=$scratch/out
export OPENBLAS_NUM_THREADS=1

# run PROGRAM ARGUMENT...: runs an example from the scratch folder, on $ranks MPI ranks if that is set, with its output in $out.
run() {
  local status=0 program=$programs/$1
  shift
  (cd "$scratch" && timeout 200 ${ranks:+${MPIEXEC:-mpiexec} -n $ranks} "$program" "$@") >"$out" 2>&1 || status=$?
  echo "$program $*"
  cat "$out"
  return $status
}

# value NAME [COLUMN]: what the last run last printed after "NAME:".
value() { sed -n "s/^$1: //p" "$out" | tail -n 1 | cut -d ' ' -f "${2:-1}"; }

# holds A CONDITION [B]: tests an awk condition on the numbers a and b.
holds() {
  echo "a = $1, b = ${3:-0}, wanted $2"
  [[ $1 =~ ^-?[0-9] && ${3:-0} =~ ^-?[0-9] ]] && awk -v a="$1" -v b="${3:-0}" "BEGIN { exit !($2) }"
}

# near A B RELATIVE_TOLERANCE
near() { holds "$1" "(a - b) ^ 2 <= ($3 * b) ^ 2" "$2"; }

# refuses TEXT PROGRAM ARGUMENT...: the program fails, without a signal or a traceback, and says this.
refuses() {
  local text=$1 status=0
  shift
  run "$@" || status=$?
  [ $status = 1 ] && grep -q -F -e "$text" "$out" && ! grep -q 'PETSC ERROR' "$out"
}

# box NAME SETTING...: writes the mesh NAME.msh in the scratch folder. box.awk lists the settings.
box() {
  local name=$1
  shift
  awk "${@/#/-v}" -f tests/examples/box.awk >"$scratch/$name.msh"
}

# solve_on NAME ARGUMENT...
solve_on() { run petsc-solve -dm_plex_filename "$1.msh" "${@:2}"; }

need_petsc() {
  [ -x "$programs/petsc-solve" ] || { skip_missing "$(basename "$0" .sh)" PETSc; exit 0; }
  # Open MPI must be told that it may run in a container, on fewer cores than ranks, and needs no network. It leaks on purpose.
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
  export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_ess_singleton_isolated=1
  export HWLOC_COMPONENTS=-opencl ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0
  # A PETSc with CUDA or HIP stops if its MPI cannot take device memory.
  export PETSC_OPTIONS="-use_gpu_aware_mpi 0 ${PETSC_OPTIONS:-}"
}
