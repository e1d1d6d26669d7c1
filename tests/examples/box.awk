# Writes a Gmsh 2.2 mesh of a box: awk -f box.awk -v shape=triangle|quadrilateral|tetrahedron|hexahedron [-v NAME=VALUE]...
#   n, nx     cells along each direction, and along x       length_x  the box's length; its other sides are 1
#   curved=1  second-order cells of a bent unit box, whose volume is 1.11
#   mirror=1  x changes sign, so 2D cells run clockwise     tilt=1    a 2D mesh is lifted to the plane z = x
#   push=D    the node (1, 1) moves by D cells along x and y
# Groups: faces 1 "left" and 2 "right" at the ends, 3 "bottom", 4 "top"; cells 1 "near half" and 2 "far half". Entities have other tags.

function node(i, j, k) { return 1 + i + (order * nx + 1) * (j + (order * n + 1) * k) }

# `corners` lists corners of the cube at (i, j, k) by their bits. Each word of `nodes` lists those that a node lies between.
function element(type, tag, i, j, k, corners, nodes,    corner, word, count, w, m, bits, at, size, line) {
  split(corners, corner, " ")
  count = split(nodes, word, " ")
  for (w = 1; w <= count && (curved || length(word[w]) == 1); w++) {
    size = length(word[w])
    at[0] = at[1] = at[2] = 0
    for (m = 1; m <= size; m++) {
      bits = corner[substr(word[w], m, 1) + 1]
      at[0] += bits % 2; at[1] += int(bits / 2) % 2; at[2] += int(bits / 4)
    }
    line = line " " node(order * (i + at[0] / size), order * (j + at[1] / size), order * (k + at[2] / size))
  }
  elements[++num_elements] = type " 2 " tag " " (5 - tag) line
}

function triangle(tag, i, j, k, corners) { element(curved ? 9 : 2, tag, i, j, k, corners, "0 1 2 01 12 20") }

# The square with the corners a, b, c, d in turn, whole or cut along a-c.
function square(tag, i, j, k, a, b, c, d) {
  if (!is_simplex) return element(curved ? 10 : 3, tag, i, j, k, a " " b " " c " " d, "0 1 2 3 01 12 23 30 02")
  triangle(tag, i, j, k, a " " b " " c)
  triangle(tag, i, j, k, a " " c " " d)
}

function face(tag, i, j, k, a, b) {
  if (dim == 2) element(curved ? 8 : 1, tag, i, j, k, a " " b, "0 1 01")
  else square(tag, i, j, k, a, b, b + 4, a + 4)
}

function cell(tag, i, j, k,    path, t) {
  if (dim == 2) return square(tag, i, j, k, 0, 1, 3, 2)
  if (!is_simplex) {
    return element(curved ? 12 : 5, tag, i, j, k, "0 1 3 2 4 5 7 6", "0 1 2 3 4 5 6 7 01 03 04 12 15 23 26 37 45 47 56 67 02 05 07 16 27 46 06")
  }
  split("1 3,3 2,2 6,6 4,4 5,5 1", path, ",")
  for (t = 1; t <= 6; t++) element(curved ? 11 : 4, tag, i, j, k, "0 " path[t] " 7", "0 1 2 3 01 12 20 30 32 31")
}

BEGIN {
  dim = shape ~ /hedron/ ? 3 : 2; is_simplex = shape ~ /^t/; order = curved ? 2 : 1
  n = n ? n : 2; nx = nx ? nx : n; nz = dim == 3 ? n : 0; length_x = length_x ? length_x : 1
  print "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n6"
  split("left right bottom top", names, " ")
  for (tag = 1; tag <= 4; tag++) printf "%d %d \"%s\"\n", dim - 1, tag, names[tag]
  printf "%d 1 \"near half\"\n%d 2 \"far half\"\n$EndPhysicalNames\n", dim, dim
  print "$Nodes\n" node(order * nx, order * n, order * nz)
  for (k = 0; k <= order * nz; k++) for (j = 0; j <= order * n; j++) for (i = 0; i <= order * nx; i++) {
    moved = i == 1 && j == 1 ? push : 0
    s = (i + moved) / (order * nx); t = (j + moved) / (order * n); x = s * length_x; y = t; z = k / (order * n)
    if (curved) { x += 0.2 * t * t; y += 0.3 * s * t; z += dim == 3 ? 0.1 * s * s : 0 }
    printf "%d %.17g %.17g %.17g\n", node(i, j, k), mirror ? -x : x, y, tilt ? x : z
  }
  for (k = 0; k < (nz ? nz : 1); k++) {
    for (j = 0; j < n; j++) { face(1, 0, j, k, 0, 2); face(2, nx - 1, j, k, 1, 3) }
    for (i = 0; i < nx; i++) { face(3, i, 0, k, 0, 1); face(4, i, n - 1, k, 2, 3) }
  }
  for (k = 0; k < (nz ? nz : 1); k++) for (j = 0; j < n; j++) for (i = 0; i < nx; i++) cell(2 * i < nx ? 1 : 2, i, j, k)
  print "$EndNodes\n$Elements\n" num_elements
  for (e = 1; e <= num_elements; e++) print e, elements[e]
  print "$EndElements"
}
