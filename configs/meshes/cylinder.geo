// A cylinder of height 1 along z. Make its mesh with: gmsh -3 cylinder.geo
SetFactory("OpenCASCADE");
Cylinder(1) = {0, 0, 0, 0, 0, 1, 0.5};
Physical Surface("side") = {1};
Physical Surface("outlet") = {2};
Physical Surface("inlet") = {3};
Physical Volume("fluid") = {1};
Mesh.MeshSizeMax = 0.14;
