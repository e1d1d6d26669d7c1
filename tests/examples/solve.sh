#!/bin/bash
# The examples that need only the library.
. tests/examples/common.sh

area_is_three_pi() {
  run area "$1"
  near "$(value area)" 9.42477796076938 1e-9
}

poisson_is_accurate() {
  run poisson "$1"
  holds "$(value 'largest error')" 'a < 1e-5'
  holds "$(value iterations)" 'a <= 7'
  grep -q '^POINTS 1089 ' "$scratch/pipe.vtk"
}

torsion_is_exact() {
  run torsion "$1"
  near "$(value peak)" 1 1e-4
}

# The run is from another folder, and a failed compilation is an error, so a device must find the QFunctions' source.
agrees_with_plain_loops() {
  run solve --ceed /cpu/self/ref "${@:2}"
  local error iterations
  error=$(value 'l2 error') iterations=$(value iterations)
  run solve --ceed "$1" "${@:2}"
  near "$(value 'l2 error')" "$error" 1e-5
  holds "$(value iterations)" 'a <= b + 1' "$iterations"
}

converges_at_order() {
  run solve --problem "$1" --dim "$2" --degree "$3" --dofs "$4" --study 2
  holds "$(value order)" 'a > b + 0.7 && a < b + 1.3' "$3"
}

preconditioners_agree() {
  local error='' iterations=1e9
  for preconditioner in none jacobi multigrid; do
    run solve --dim 2 --dofs 1000 --preconditioner $preconditioner
    near "$(value 'l2 error')" "${error:=$(value 'l2 error')}" 1e-4
    holds "$(value iterations)" 'a < b' $iterations
    iterations=$(value iterations)
  done
}

multigrid_needs_few_iterations() {
  for degree in 1 2 3 5 8; do
    run solve --degree $degree --dofs 3000
    holds "$(value iterations)" 'a <= 12'
  done
  run solve --dim 2 --degree 2 --dofs 1e5
  holds "$(value iterations)" 'a <= 10'
}

# The map's kinks lie on faces, so the order is kept. Flat and skewed cells cost iterations.
kershaw_mesh_converges() {
  run solve --kershaw 1 --dim 2 --degree 2 --dofs 4e4
  local iterations
  iterations=$(value iterations)
  run solve --kershaw 0.3 --dim 2 --degree 2 --dofs 4e4 --study 2
  holds "$(value order)" 'a > 2.6 && a < 3.3'
  holds "$(value iterations)" 'a > 2 * b && a < 10 * b' "$iterations"
}

# The last values in the file are the nodal errors.
writes_every_node() {
  run solve --dim 2 --dofs 1000 --output 'é u.vtk'
  grep -q "^POINTS $(value dofs) " "$scratch/é u.vtk"
  holds "$(tail -n "$(value dofs)" "$scratch/é u.vtk" | awk '{ sum += $1 * $1 } END { print sum }')" 'a > 0 && a < 1e-7'
}

refuses_mistakes() {
  refuses "not '0'" solve --degree 0
  refuses "not '2.5'" solve --degree 2.5
  refuses "not '0'" solve --kershaw 0
  refuses "not 'many'" solve --dofs many
  refuses "not 'bp7'" solve --problem bp7
  refuses "not 'ilu'" solve --preconditioner ilu
  refuses --colour solve --colour
  refuses "'mesh.msh' is not an option" solve mesh.msh
  refuses /cpu/none solve --ceed /cpu/none
  refuses 'cannot write missing/u.vtk' solve --output missing/u.vtk
  refuses 'did not converge: after 2 iterations' solve --dofs 1000 --max-iterations 2
  refuses stagnated solve --dofs 1000 --tolerance 1e-16
  run solve --help
  grep -q -e --preconditioner "$out"
}

for resource in $RESOURCES; do
  check "area_is_three_pi on $resource" area_is_three_pi "$resource"
  check "poisson_is_accurate on $resource" poisson_is_accurate "$resource"
  check "torsion_is_exact on $resource" torsion_is_exact "$resource"
  check "solve_agrees_with_plain_loops on $resource" agrees_with_plain_loops "$resource" --dim 2 --degree 2 --dofs 50
done
# From 20 cells a side, a device preconditions with other operators than a host.
if [[ " $RESOURCES " == *" /cpu/opencl "* ]]; then
  check solve_on_a_fine_mesh_agrees_with_plain_loops agrees_with_plain_loops /cpu/opencl --dim 2 --degree 1 --dofs 700
fi
for problem in bp1 bp2 bp3 bp4 bp5 bp6; do
  check "${problem}_converges_in_1d" converges_at_order $problem 1 4 200
  check "${problem}_converges_in_2d" converges_at_order $problem 2 3 8000
  check "${problem}_converges_in_3d" converges_at_order $problem 3 1 10000
done
check bp3_converges_in_3d_at_degree_4 converges_at_order bp3 3 4 15000
check solve_with_no_free_unknown run solve --degree 1 --dofs 1
check preconditioners_agree preconditioners_agree
check multigrid_needs_few_iterations multigrid_needs_few_iterations
check kershaw_mesh_converges kershaw_mesh_converges
check solve_writes_every_node writes_every_node
check solve_refuses_mistakes refuses_mistakes
