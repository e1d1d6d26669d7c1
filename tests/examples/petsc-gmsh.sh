#!/bin/bash
# petsc-solve on each of Gmsh's formats, whole and damaged.
. tests/examples/common.sh
need_petsc

# sample NAME FORMAT OPTION...: formats.py describes the mesh and lists the options.
sample() { "$PYTHON" tests/examples/formats.py "$scratch/$1.msh" "${@:2}"; }

# edit NAME SCRIPT: writes edited.msh.
edit() { sed -E "$2" "$scratch/$1.msh" >"$scratch/edited.msh"; }

refuses_mesh() { refuses "$1" petsc-solve -dm_plex_filename "$2.msh" "${@:3}"; }

# A flux of 6 through conductivities 2 and 3, half a unit thick each, raises the value by 2.5.
conducts() {
  solve_on "$1" -degree 1 -dirichlet left=0 -flux 2=6 -conductivity all=3:near=2 "${@:2}"
  near "$(value maximum)" 2.5 1e-9
  holds "$(grep -c warning "$out")" 'a == 0'
}

# Gluing the top to the bottom leaves 2 columns of 3 free nodes.
reads_format() {
  sample square "$@"
  conducts square -dm_plex_gmsh_periodic
  holds "$(value dofs)" 'a == 6'
}

reads_what_editors_save() {
  sample square "$1"
  edit square '1s/^/\xef\xbb\xbf/; s/$/ \r/'
  ranks=2 conducts edited
  tr '\n' '\r' <"$scratch/square.msh" >"$scratch/edited.msh"
  conducts edited
  iconv -t UTF-16 <"$scratch/square.msh" >"$scratch/edited.msh"
  refuses_mesh 'is in UTF-16' edited
}

takes_entities_only_where_there_is_no_group() {
  sample square 2.2
  refuses_mesh 'The groups of faces are: 1 "left", 2 "right"' square -dirichlet 4=0
  refuses_mesh 'It is a group of surfaces' square -dirichlet near=0
  edit square 's/^([0-9]+ 1 2) 2 /\1 0 /'
  refuses_mesh 'puts nothing in it' edited -dirichlet right=0
  sample square 2.2 unnamed
  solve_on square -dirichlet 2=0:3=0 -flux 1=1:4=1
  near "$(value maximum)" 1 1e-9
}

warns_of_cells_with_no_material() {
  box halves shape=quadrilateral
  ranks=2 solve_on halves -dirichlet left=0 -flux right=2 -conductivity 'near half=2'
  grep -q -x 'petsc-solve: warning: -conductivity leaves cells of these groups at the default, 1: 2 "far half"' "$out"
  near "$(value maximum)" 1.5 1e-9
  edit halves 's/^([0-9]+ 3 2) 2 /\1 0 /'
  solve_on edited -problem elasticity -dirichlet left=0 -young '5:near half=2' -poisson_ratio 'near half=0.2'
  grep -q -e '-poisson_ratio leaves 2 cells of no group at the default, 0.3' "$out"
  holds "$(grep -c warning "$out")" 'a == 1'
}

names_the_damage_in_text() {
  sample old 2.2
  sample new 4.1
  while IFS='|' read -r name script message; do
    edit "$name" "$script"
    refuses_mesh "$message" edited </dev/null
  done <<'END'
old|s/^12$/13/|$Nodes promises 13 nodes, but holds 12
old|s/^18$/17/|$Elements promises 17 elements, but holds 18
old|s/^893 /900 /|two nodes with the tag 900
old|s/^893 /5 /|line 32, in $Elements: there is no node 893
old|s/^872 0.5/872 0,5/|line 21, in $Nodes: expected a number, not '0,5'
old|s/^18 3 /18 99 /|type 99
old|s/^2.2 /3 /|format 3
new|s/^1 12 1 900/1 9 1 900/|$Nodes promises 9 nodes, but holds 12
new|s/^2 1 0 12/2 1 0 15/|Either that is wrong, or a count before it
new|s/^2 1 3 3/2 7 3 3/|no entity 7 of dimension 2
new|s/Comments/PartitionedEntities/|is partitioned
END
}

names_the_damage_in_binary_data() {
  sample square 4.1 binary
  for length in 24 300 800 1100 1600; do
    head -c $length "$scratch/square.msh" >"$scratch/edited.msh"
    refuses_mesh 'cut short' edited
  done
  edit square 's/$/\r/'
  refuses_mesh 'change to CRLF' edited
}

for format in 2.2 4 4.1; do
  for options in '' binary parametric 'binary swapped parametric'; do
    # shellcheck disable=SC2086
    check "reads_format $format $options" reads_format $format $options
  done
done
check reads_counts_of_four_bytes reads_format 4.1 binary narrow
check reads_what_editors_save_in_format_2 reads_what_editors_save 2.2
check reads_what_editors_save_in_format_4 reads_what_editors_save 4.1
for name in takes_entities_only_where_there_is_no_group warns_of_cells_with_no_material names_the_damage_in_text \
  names_the_damage_in_binary_data; do
  check $name $name
done
