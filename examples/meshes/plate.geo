// A steel plate with a hole and a copper insert, in curved triangles: gmsh -2 plate.geo
SetFactory("OpenCASCADE");
Rectangle(1) = {0, 0, 0, 2, 1};
Disk(2) = {0.55, 0.5, 0, 0.2};
Disk(3) = {1.3, 0.4, 0, 0.3};
BooleanDifference(4) = {Surface{1}; Delete;}{Surface{2}; Delete;};
BooleanDifference(5) = {Surface{4}; Delete;}{Surface{3};};
Coherence;

Physical Surface("copper") = {3};
Physical Surface("steel") = {5};
Physical Curve("hole") = Curve In BoundingBox{0.3, 0.25, -1, 0.8, 0.75, 1};
Physical Curve("right") = Curve In BoundingBox{1.9, -1, -1, 2.1, 2, 1};

Mesh.MeshSizeMax = 0.08;
Mesh.ElementOrder = 2;
