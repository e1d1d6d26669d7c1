// A quarter of a ring, in very few curved cells. Each ring-*.msh beside this file was made as in
//   gmsh -3 -order 4 -setnumber solid 1 -setnumber tensor 0 ring.geo -o ring-tetrahedron-4.msh
// The other words in their names stand for -format msh22 (old), -bin, -save_all and -setnumber Mesh.SecondOrderIncomplete 1.
Point(1) = {0, 0, 0};
Point(2) = {1, 0, 0};
Point(3) = {2, 0, 0};
Point(4) = {0, 2, 0};
Point(5) = {0, 1, 0};
Line(1) = {2, 3};
Circle(2) = {3, 1, 4};
Line(3) = {4, 5};
Circle(4) = {5, 1, 2};
Curve Loop(1) = {1, 2, 3, 4};
Plane Surface(1) = {1};
Transfinite Curve{1, 3} = 2;
Transfinite Curve{2, 4} = 3;
Transfinite Surface{1};
If (tensor)
  Recombine Surface{1};
EndIf

// The two groups have one tag, which is no entity's.
If (solid)
  If (tensor)
    made[] = Extrude{0, 0, 1}{Surface{1}; Layers{1}; Recombine;};
  Else
    made[] = Extrude{0, 0, 1}{Surface{1}; Layers{1};};
  EndIf
  Physical Volume("ring", 77) = {made[1]};
  Physical Surface("outer", 77) = {made[3]};
Else
  Physical Surface("ring", 77) = {1};
  Physical Curve("outer", 77) = {2};
  // These overlap the others. One has no name, and one has the name of a group of cells.
  Physical Surface(78) = {1};
  Physical Curve("ring", 79) = {2, 4};
EndIf
