// The functions of the gallery, for each file that compiles them.
#pragma once

#include <ceed/jit-source/gallery/ceed-identity-to-scalar.h>
#include <ceed/jit-source/gallery/ceed-identity.h>
#include <ceed/jit-source/gallery/ceed-mass1dbuild.h>
#include <ceed/jit-source/gallery/ceed-mass2dbuild.h>
#include <ceed/jit-source/gallery/ceed-mass3dbuild.h>
#include <ceed/jit-source/gallery/ceed-massapply.h>
#include <ceed/jit-source/gallery/ceed-poisson1dapply.h>
#include <ceed/jit-source/gallery/ceed-poisson1dbuild.h>
#include <ceed/jit-source/gallery/ceed-poisson2dapply.h>
#include <ceed/jit-source/gallery/ceed-poisson2dbuild.h>
#include <ceed/jit-source/gallery/ceed-poisson3dapply.h>
#include <ceed/jit-source/gallery/ceed-poisson3dbuild.h>
#include <ceed/jit-source/gallery/ceed-scale-scalar.h>
#include <ceed/jit-source/gallery/ceed-scale.h>
#include <ceed/jit-source/gallery/ceed-vectormassapply.h>
#include <ceed/jit-source/gallery/ceed-vectorpoisson1dapply.h>
#include <ceed/jit-source/gallery/ceed-vectorpoisson2dapply.h>
#include <ceed/jit-source/gallery/ceed-vectorpoisson3dapply.h>

// clang-format off
#define GALLERY_FUNCTIONS(X) \
  X(Mass1DBuild) X(Mass2DBuild) X(Mass3DBuild) X(Poisson1DBuild) X(Poisson2DBuild) \
  X(Poisson3DBuild) X(MassApply) X(Vector3MassApply) X(Poisson1DApply) X(Poisson2DApply) \
  X(Poisson3DApply) X(Vector3Poisson1DApply) X(Vector3Poisson2DApply) X(Vector3Poisson3DApply) X(Identity) \
  X(IdentityScalar) X(Scale) X(ScaleScalar)
// clang-format on
