#!/bin/bash
# petsc-solve's answers, against exact solutions and rates.
. tests/examples/common.sh
need_petsc

# converges SHAPE PROBLEM DEGREE CELLS: on a curved mesh, and on one twice as fine.
converges() {
  local errors=()
  for n in "$4" $((2 * $4)); do
    box bent shape="$1" curved=1 n="$n"
    solve_on bent -problem "$2" -degree "$3"
    near "$(value volume)" 1.11 1e-11
    errors+=("$(value 'l2 error')")
  done
  holds "${errors[0]}" "log(a / b) / log(2) > $3 + 0.7" "${errors[1]}"
}

# Refining gives the very mesh that is written with twice the cells.
refinement_keeps_curved_cells() {
  local error
  box bent shape="$1" curved=1 n=4
  solve_on bent
  error=$(value 'l2 error')
  box bent shape="$1" curved=1 n=1
  solve_on bent -dm_refine 2
  near "$(value volume)" 1.11 1e-11
  # A tetrahedron can be split along any of three diagonals.
  [ "$1" = tetrahedron ] || near "$(value 'l2 error')" "$error" 1e-8
}

# reaches SHAPE DEGREE ERROR
reaches() {
  box bent shape="$1" curved=1
  solve_on bent -degree "$2"
  holds "$(value 'l2 error')" 'a < b' "$3"
}

# A flux of 6 through conductivities 2 and 3, half a unit thick each, raises the value by 2.5.
conducts_in_series() {
  box layers shape="$1"
  solve_on layers -dirichlet left=1 -flux 2=6 -conductivity '2:far half=3'
  near "$(value maximum)" 3.5 1e-9
  near "$(value minimum)" 1 1e-9
}

# -u'' = 8 between two zeros peaks at 1. A mass problem divides by the density.
takes_sources() {
  box square shape=quadrilateral
  solve_on square -dirichlet left=0:right=0 -source 8
  near "$(value maximum)" 1 1e-9
  solve_on square -problem mass -source 6 -density 4
  near "$(value 'l2 norm')" 1.5 1e-9
}

# The tip of a beam of length L and unit section, under a load P, sinks by 4 P L^3 / E.
bends_as_beam_theory_says() {
  box beam shape=hexahedron n=1 nx=10 length_x=20
  solve_on beam -problem elasticity -degree 3 -young 2e11 -dirichlet left=0 -traction right=0,-1000,0
  near "$(value minimum 2)" -1.6e-4 0.02
}

# On rollers, with lambda = 0 and mu = 1, a stretch s takes the traction s - 1/s. With lambda = mu = 1 in plane strain, and the
# sides held, it takes s + (log(s) - 1)/s.
stretches_as_neo_hooke_says() {
  box block shape=tetrahedron n=1
  solve_on block -problem hyperelasticity -young 2 -poisson_ratio 0 -dirichlet left=0 -traction right=1.5,0,0
  near "$(value maximum 1)" 1 1e-8
  box sheet shape=quadrilateral
  solve_on sheet -problem hyperelasticity -young 2.5 -poisson_ratio 0.25 -dirichlet left=0,free:bottom=free,0:top=free,0 \
    -traction right=1.8465735902799727,0
  near "$(value maximum 1)" 1 1e-8
}

# The load would move the tip of a linear beam by its whole length, and one Newton solve cannot get there.
load_steps_do_not_change_the_answer() {
  local options=(strip -problem hyperelasticity -dirichlet left=0 -traction 'right=0,-0.008') tip
  box strip shape=quadrilateral n=1 nx=8 length_x=8
  solve_on "${options[@]}" -load_steps 10
  tip=$(value minimum 2)
  holds "$tip" 'a < -4 && a > -8'
  solve_on "${options[@]}" -load_steps 1
  near "$(value minimum 2)" "$tip" 1e-7
}

# The order is estimated from the last three residuals that are well above rounding.
newton_converges_quadratically() {
  box strip shape="$1" n=1 nx=4 length_x=4
  solve_on strip -problem hyperelasticity -load_steps 1 -dirichlet "left=0:right=$2" -snes_monitor
  holds "$(awk '/SNES Function/ && $NF > 1e-12 { a = b; b = c; c = log($NF) } END { print (c - b) / (b - a) }' "$out")" 'a > 1.7'
}

multigrid_needs_few_iterations() {
  local options=(-dm_plex_dim 3 -degree "$1" -ksp_rtol 1e-8) iterations
  run petsc-solve "${options[@]}" -dm_plex_box_faces "$2"
  iterations=$(value iterations)
  holds "$iterations" 'a <= 20'
  run petsc-solve "${options[@]}" -dm_plex_box_faces "$3"
  holds "$(value iterations)" 'a <= b' "$iterations"
}

# same_error NAME OPTION... -- VARIANT...: each variant, a list of options or ranks=N, gives the error of the plain run.
same_error() {
  local options=() error
  while [ "$1" != -- ]; do options+=("$1") && shift; done
  solve_on "${options[@]}"
  error=$(value 'l2 error')
  for variant in "${@:2}"; do
    # shellcheck disable=SC2086
    if [[ $variant == ranks=* ]]; then ranks=${variant#*=} solve_on "${options[@]}"; else solve_on "${options[@]}" $variant; fi
    near "$(value 'l2 error')" "$error" 1e-8
  done
}

for shape in triangle quadrilateral tetrahedron hexahedron; do
  check "poisson_converges_on_$shape" converges $shape poisson 3 3
  check "flux_and_conductivity_on_$shape" conducts_in_series $shape
  check "refinement_keeps_a_curved_$shape" refinement_keeps_curved_cells $shape
done
check degree_8_on_hexahedra reaches hexahedron 8 1e-7
check degree_16_on_quadrilaterals reaches quadrilateral 16 1e-10
check degree_12_on_triangles reaches triangle 12 1e-8
check mass_converges converges quadrilateral mass 1 4
check elasticity_converges_in_2d converges triangle elasticity 3 3
check elasticity_converges_in_3d converges hexahedron elasticity 2 2
check hyperelasticity_converges_in_2d converges quadrilateral hyperelasticity 3 3
check hyperelasticity_converges_in_3d converges hexahedron hyperelasticity 2 2
check load_steps_do_not_change_the_answer load_steps_do_not_change_the_answer
check takes_sources takes_sources
check bends_as_beam_theory_says bends_as_beam_theory_says
check stretches_as_neo_hooke_says stretches_as_neo_hooke_says
check newton_converges_quadratically_in_2d newton_converges_quadratically triangle 1,1.5
check newton_converges_quadratically_in_3d newton_converges_quadratically hexahedron 1,1.5,0.5
check multigrid_needs_few_iterations_at_degree_2 multigrid_needs_few_iterations 2 6,6,6 13,13,13
check multigrid_needs_few_iterations_at_degree_4 multigrid_needs_few_iterations 4 4,4,4 9,9,8

box hexahedra shape=hexahedron curved=1 n=3
box tetrahedra shape=tetrahedron curved=1
box pair shape=triangle curved=1 n=1
check ranks_agree_on_hexahedra same_error hexahedra -degree 3 -- ranks=2 ranks=4
check ranks_agree_on_a_solid same_error tetrahedra -problem hyperelasticity -load_steps 1 -- ranks=2
check ranks_agree_with_overlap same_error tetrahedra -dm_distribute_overlap 1 -dm_refine 1 -- ranks=2
check ranks_may_have_no_cell same_error pair -degree 4 -dm_refine 1 -- ranks=4
check other_solvers_agree same_error hexahedra -- '-pc_type jacobi' '-pc_type lu -ksp_type preonly' '-pc_type gamg' '-mg_coarse_pc_type lu' \
  '-ksp_type fgmres'
for resource in $RESOURCES; do
  check "petsc_solve_agrees on $resource" same_error pair -problem hyperelasticity -degree 1 -dm_refine 1 -load_steps 1 -- "-ceed $resource"
done
