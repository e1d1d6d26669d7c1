// An angle bracket with a bore, in curved tetrahedra and in millimetres: gmsh -3 bracket.geo
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 80, 30, 8};
Box(2) = {0, 0, 0, 8, 30, 40};
Cylinder(3) = {62, 15, -1, 0, 0, 10, 8};
BooleanUnion(4) = {Volume{1}; Delete;}{Volume{2}; Delete;};
BooleanDifference(5) = {Volume{4}; Delete;}{Volume{3}; Delete;};

Physical Volume("bracket") = {5};
Physical Surface("wall") = Surface In BoundingBox{-1, -1, -1, 1, 31, 41};
Physical Surface("bore") = Surface In BoundingBox{53, 6, -1, 71, 24, 9};

Mesh.MeshSizeMax = 5;
Mesh.ElementOrder = 2;
