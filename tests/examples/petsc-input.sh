#!/bin/bash
# What petsc-solve makes of users' files and mistakes, and the file that it writes.
. tests/examples/common.sh
need_petsc

box square shape=quadrilateral n=3

refuses_mesh() { refuses "$1" petsc-solve -dm_plex_filename "$2.msh" "${@:3}"; }

solves_mirrored_cells() {
  for shape in triangle quadrilateral tetrahedron hexahedron; do
    box mirrored shape=$shape mirror=1
    solve_on mirrored -dirichlet left=0 -flux right=2
    near "$(value volume)" 1 1e-12
    near "$(value maximum)" 2 1e-9
  done
}

reads_crlf_and_odd_paths() {
  box bent shape=triangle curved=1
  solve_on bent -dirichlet left=0:top=1 -conductivity 'far half=5'
  local norm
  norm=$(value 'l2 norm')
  sed 's/$/\r/' "$scratch/bent.msh" >"$scratch/pièce 1.MSH"
  run petsc-solve -dm_plex_filename 'pièce 1.MSH' -dirichlet left=0:top=1 -conductivity 'far half=5'
  near "$(value 'l2 norm')" "$norm" 1e-12
}

# The tilted square is sqrt(2) long.
solves_on_a_surface() {
  box tilted shape=triangle tilt=1
  solve_on tilted -dirichlet left=0 -flux right=1
  near "$(value volume)" 1.414213562373095 1e-12
  near "$(value maximum)" 1.414213562373095 1e-9
  refuses_mesh 'surface in 3D' tilted -problem elasticity
}

names_tangled_cells() {
  box dented shape=quadrilateral n=3 push=-0.7
  refuses_mesh 'cell 0 (counted from 0)' dented
  box folded shape=triangle n=3 push=1.5
  refuses_mesh 'folded over a neighbour' folded
  box dented shape=hexahedron n=3 push=0.9
  ranks=2 refuses_mesh 'is tangled' dented
}

# The middle cell loses a corner.
refuses_mixed_cells() {
  sed -E 's/^(17) 3 (.*) [0-9]+$/\1 2 \2/' "$scratch/square.msh" >"$scratch/mixed.msh"
  refuses_mesh 'mixed cells (triangle x 1, quadrilateral x 8)' mixed
}

refuses_damaged_files() {
  refuses_mesh 'absent.msh is missing' absent
  : >"$scratch/empty.msh"
  refuses_mesh 'is empty' empty
  head -n 20 "$scratch/square.msh" >"$scratch/short.msh"
  refuses_mesh 'cut short' short
  head -c -20 "$scratch/square.msh" >"$scratch/short.msh"
  ranks=2 refuses_mesh 'cut short' short
  sed -E 's/^(1 1 2 [0-9]+ [0-9]+ 1) 5$/\1 16/' "$scratch/square.msh" >"$scratch/stray.msh"
  refuses_mesh 'cannot load the mesh stray.msh' stray
}

refuses_mistakes() {
  refuses_mesh '1 "left", 2 "right", 3 "bottom", 4 "top"' square -dirichlet inlet=0
  refuses_mesh '1 "near half", 2 "far half"' square -dirichlet 0 -conductivity left=2
  refuses_mesh "expected a number at 'hot'" square -dirichlet left=hot
  refuses_mesh 'needs 2 value(s)' square -problem elasticity -dirichlet left=0 -traction right=1
  refuses_mesh 'no unique solution' square -flux left=1
  refuses_mesh 'free to slide along y' square -problem elasticity -dirichlet left=0,free
  refuses_mesh 'must be below 0.5' square -problem elasticity -poisson_ratio 0.5
  refuses_mesh "not 'stokes'" square -problem stokes
  refuses_mesh "not '0'" square -degree 0
  refuses_mesh '-degre is not an option' square -degre 3
  refuses_mesh '-traction is not an option of -problem poisson' square -traction right=1
  refuses_mesh "'right=1' belongs to no option" square -dirichlet left=0 right=1
  refuses_mesh '-dirichlet is given 2 times' square -dirichlet left=0 -dirichlet right=1
  refuses_mesh /cpu/none square -ceed /cpu/none
  refuses_mesh 'cannot write missing/u.vtu' square -output missing/u.vtu
  run petsc-solve -help
  grep -q -e -dirichlet "$out"
}

reports_no_convergence() {
  refuses_mesh 'linear solver did not converge' square -ksp_max_it 1
  refuses_mesh "Newton's method did not converge" square -problem hyperelasticity -dirichlet left=0:right=1,0 -snes_max_it 1
  box crushed shape=quadrilateral n=1 nx=2
  refuses_mesh 'did not converge at 0.5' crushed -problem hyperelasticity -degree 1 -dirichlet free,0:left=0:right=-2,0
}

# With u = x, each point's value is its first coordinate; and the pieces, all the right way round, fill the cube.
writes_the_solution() {
  box cube shape=tetrahedron n=1
  ranks=2 solve_on cube -degree 7 -dirichlet left=0:right=1 -output u.vtu
  awk -F '[ "]+' '
    /<DataArray/ { name = $5; n = 0; next }
    /^</ { next }
    name == "position" { for (c = 0; c < 3; c++) x[n, c] = $(c + 1) }
    name == "u" { error += ($1 - x[n, 0]) ^ 2; count++ }
    name == "connectivity" && n % 4 == 0 { first = $1 }
    name == "connectivity" { for (c = 0; c < 3; c++) e[n % 4, c] = x[$1, c] - x[first, c] }
    name == "connectivity" && n % 4 == 3 {
      for (c = 0; c < 3; c++) volume += e[1, c] * (e[2, (c + 1) % 3] * e[3, (c + 2) % 3] - e[2, (c + 2) % 3] * e[3, (c + 1) % 3]) / 6
    }
    { n++ }
    END { printf "points: %d\nerror: %g\nvolume: %.12g\n", count, error, volume }' "$scratch/u.vtu" >"$out"
  holds "$(value points)" 'a >= 512'
  holds "$(value error)" 'a < 1e-16'
  near "$(value volume)" 1 1e-9
}

for name in solves_mirrored_cells reads_crlf_and_odd_paths solves_on_a_surface names_tangled_cells refuses_mixed_cells \
  refuses_damaged_files refuses_mistakes reports_no_convergence writes_the_solution; do
  check $name $name
done
