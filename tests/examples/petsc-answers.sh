#!/bin/bash
# petsc-solve's pressure, convection, reactions, flux and stress, against exact values.
. tests/examples/common.sh
need_petsc

# lists NAME VALUE...: the last run printed these numbers after "NAME:".
lists() {
  local column=0
  for expected in "${@:2}"; do
    column=$((column + 1))
    holds "$(value "$1" $column)" '(a - b) ^ 2 < 1e-15' "$expected"
  done
}

# everywhere NAME EXPRESSION...: at each node of u.vtu, the array has these components, which are awk expressions of x and y.
everywhere() {
  local name=$1 column=0 squares=0
  for expected in "${@:2}"; do squares+=" + (\$$((++column)) - ($expected)) ^ 2"; done
  holds "$(awk -F '[ "]+' -v wanted="$name" -v width=$column '
    /<DataArray/ { name = $5; n = 0; next }
    /^</ { next }
    name == "position" { xs[n] = $1; ys[n] = $2 }
    name == wanted && NF == width { x = xs[n]; y = ys[n]; error += '"$squares"'; count++ }
    { n++ }
    END { if (count) print error / count }' "$scratch/u.vtu")" 'a < 1e-15'
}

# -2 u'' = 8 with u(0) = 1, and -2 u'(1) = 4 (u(1) - 0.5), gives u = 1 + 7 x / 3 - 2 x^2.
convects() {
  box slab shape="$1"
  solve_on slab -degree 3 -conductivity 2 -source 8 -dirichlet left=1 -convection 'right=9,9:right=4,0.5' -output u.vtu "${@:2}"
  everywhere u '1 + 7 * x / 3 - 2 * x * x'
  everywhere flux '8 * x - 14 / 3' 0 0
  lists 'reaction left' -4.666666666667
}

# Between the ambient values 10 and 1, the resistances 1/2, 1/2, 1/4 and 1/4 let 6 through.
convects_with_nothing_fixed() {
  box wall shape=hexahedron
  solve_on wall -conductivity '1:far half=2' -convection left=2,10:right=4,1 -output u.vtu "$@"
  lists maximum 7
  lists minimum 2.5
  everywhere flux 6 0 0
  holds "$(value iterations)" 'a < 20'
}

# The flux runs down the tilted square, which is sqrt(2) long.
finds_the_flux_on_a_surface() {
  box tilted shape=quadrilateral tilt=1
  solve_on tilted -dirichlet left=0:right=1 -output u.vtu
  everywhere flux -0.5 0 -0.5
  lists 'reaction left' -0.707106781187
  lists 'reaction right' 0.707106781187
}

# The bent right face has the area vector (1.3, -0.2, 0), whose x a mirror turns round. The volume is 1.11.
balances_a_pressure() {
  local z=
  [[ $1 == *hedron ]] && z=,0
  box bent shape="$1" curved=1 mirror="$2"
  solve_on bent -problem elasticity -degree 3 -dirichlet left=0 -pressure right=1.5:right=0.5 -body_force "0,1$z"
  lists 'reaction left' "$([ "$2" = 1 ] && echo -2.6 || echo 2.6)" -1.51 ${z#,}
}

# In plane strain, the stress across the plane is 0.3 times the sum of the others.
finds_the_stress_in_a_plane() {
  box sheet shape=triangle
  solve_on sheet -problem elasticity -young 7 -dirichlet left=0,free:bottom=free,0 -pressure right=2:top=-1 -output u.vtu
  everywhere stress -2 1 -0.3 0 0 0
  everywhere von_mises 'sqrt(6.79)'
  lists 'reaction left' 2 0
  lists 'reaction bottom' 0 -1
}

# shears FIXED_FACE TRACTIONS STRESS...: simple shear of PETSc's box, whose faces 1 to 6 are -z, +z, -y, +y, +x and -x.
shears() {
  run petsc-solve -dm_plex_dim 3 -dm_plex_box_faces 2,2,2 -problem elasticity -output u.vtu -dirichlet "$1=0" -traction "$2"
  everywhere stress "${@:3}"
  everywhere von_mises 'sqrt(30)'
}

finds_the_shear_stresses() {
  shears 6 5=0,1,3:4=1,0,0:3=-1,0,0:2=3,0,0:1=-3,0,0 0 0 0 1 0 3
  lists 'reaction 6' 0 -1 -3
  shears 3 4=1,0,3:5=0,1,0:6=0,-1,0:2=0,3,0:1=0,-3,0 0 0 0 1 3 0
}

# With lambda = 0 and mu = 1, an equal stretch s in d directions takes the Cauchy stress (s^2 - 1) / s^d, on faces that have grown.
follows_the_faces() {
  local material=(-problem hyperelasticity -young 2 -poisson_ratio 0 -output u.vtu)
  box sheet shape=triangle mirror=1
  solve_on sheet "${material[@]}" -dirichlet left=0,free:bottom=free,0 -pressure right=-0.75:top=-0.75 "$@"
  everywhere u x y 0
  everywhere stress 0.75 0.75 0 0 0 0
  lists 'reaction bottom' 0 -1.5
}

follows_the_faces_in_3d() {
  run petsc-solve -dm_plex_dim 3 -dm_plex_box_faces 2,1,1 -problem hyperelasticity -young 2 -poisson_ratio 0 -output u.vtu -load_steps 1 \
    -dirichlet 6=0,free,free:3=free,0,free:1=free,free,0 -pressure -0.288
  lists maximum 0.25 0.25 0.25
  everywhere stress 0.288 0.288 0.288 0 0 0
  # On the fixed faces, the pressure itself does all that the supports would.
  lists 'reaction 6' 0 0 0
}

# With no tangent for the pressure, each iteration would gain about one digit.
newton_converges_quadratically_under_pressure() {
  box strip shape="$1" n=1 nx=4 length_x=4
  solve_on strip -problem hyperelasticity -load_steps 1 -dirichlet left=0 -pressure top=0.005 -snes_monitor
  holds "$(awk '/SNES Function/ { a = b; b = c; c = $NF } END { print c / a }' "$out")" 'a < 1e-6'
}

# A node that several ranks share has the same mean on each.
ranks_agree() {
  local options=(bent -problem elasticity -dirichlet left=0:bottom=free,0 -pressure top=1 -output u.vtu) stresses=() reactions=()
  box bent shape=quadrilateral curved=1 n="$1"
  for ranks in 1 3; do
    solve_on "${options[@]}" "${@:2}"
    stresses+=("$(awk '/von_mises/ { on = 1; next } /^</ { on = 0 } on { printf "%.6e\n", $1 }' "$scratch/u.vtu" | sort -u | cksum)")
    reactions+=("$(value 'reaction bottom' 2)")
  done
  [ "${stresses[0]}" = "${stresses[1]}" ]
  near "${reactions[@]}" 1e-8
}

refuses_mistakes() {
  local square=(petsc-solve -dm_plex_filename square.msh)
  box square shape=quadrilateral
  refuses 'two values for each group' "${square[@]}" -convection left=1
  refuses 'at least 0, not -1' "${square[@]}" -convection left=-1,0
  refuses 'no unique solution' "${square[@]}" -convection left=0,5
  refuses '-pressure is not an option' "${square[@]}" -pressure 1
  refuses 'one value for each group' "${square[@]}" -problem elasticity -pressure 1,0
  sed -i -E 's/^(1 1 2 [0-9]+ [0-9]+) 1 4$/\1 2 5/' "$scratch/square.msh"
  refuses 'inside the body' "${square[@]}" -problem elasticity -dirichlet right=0 -pressure left=1
}

for shape in triangle quadrilateral tetrahedron hexahedron; do
  check "convects_on_$shape" convects $shape
  check "balances_a_pressure_on_$shape" balances_a_pressure $shape 0
  check "balances_a_pressure_on_a_mirrored_$shape" balances_a_pressure $shape 1
done
ranks=2 check convects_on_two_ranks convects tetrahedron
check convects_with_nothing_fixed convects_with_nothing_fixed
check convects_at_degree_1 convects_with_nothing_fixed -degree 1
check ranks_agree_with_overlap ranks_agree 4 -dm_distribute_overlap 1
check ranks_agree_where_one_has_no_cell ranks_agree 1
check newton_converges_quadratically_under_pressure_in_2d newton_converges_quadratically_under_pressure triangle
check newton_converges_quadratically_under_pressure_in_3d newton_converges_quadratically_under_pressure hexahedron
for name in finds_the_flux_on_a_surface finds_the_stress_in_a_plane finds_the_shear_stresses follows_the_faces follows_the_faces_in_3d \
  refuses_mistakes; do
  check $name $name
done
if [[ " $RESOURCES " == *" /cpu/opencl "* ]]; then
  check convects_on_a_device convects quadrilateral -ceed /cpu/opencl -pc_type jacobi
  check follows_the_faces_on_a_device follows_the_faces -ceed /cpu/opencl -degree 1
fi
