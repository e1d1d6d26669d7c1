c The constants, as a fixed-form client sees them.
      subroutine constants(values)
      implicit none
      include 'ceedf.h'
      integer values(28)

      values = [ceed_mem_host, ceed_mem_device, ceed_scalar_fp32,
     &  ceed_scalar_fp64, ceed_copy_values, ceed_use_pointer,
     &  ceed_own_pointer, ceed_norm_1, ceed_norm_2, ceed_norm_max,
     &  ceed_notranspose, ceed_transpose, ceed_eval_none,
     &  ceed_eval_interp, ceed_eval_grad, ceed_eval_div, ceed_eval_curl,
     &  ceed_eval_weight, ceed_gauss, ceed_gauss_lobatto, ceed_line,
     &  ceed_triangle, ceed_quad, ceed_tet, ceed_pyramid, ceed_pryamid,
     &  ceed_prism, ceed_hex]
      end
