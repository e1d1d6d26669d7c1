// Defines the kernel table KERNELS, for vectors of LANE_BYTES bytes. One file for each instruction set includes it.
#pragma once

#include "backends/cpu/kernels/move.h"
#include "backends/cpu/kernels/product.h"
#include "backends/cpu/kernels/split.h"

const Kernels KERNELS = {
    .name      = KERNELS_NAME,
    .options   = (const char *const[]){KERNELS_OPTIONS},
    .lanes     = LANES,
    .move      = {move_gather, move_scatter},
    .stripes   = {stripes_gather, stripes_scatter},
    .orienting = orienting_apply,
    .product   = product_apply,
    .sum       = sum_apply,
    .interp    = {INTERP_SIZES(INTERP_ENTRY)},
    .grad      = {GRAD_SIZES(GRAD_ENTRY)},
};
