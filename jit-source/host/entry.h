// The entry point of a compiled QFunction. It follows the wrapper, which defines `sumfact_points`.

// The client's own function, if there is one. The library sets it.
SUMFACT_EXPORT int (*sumfact_pointer)(SUMFACT_PARAMETERS);

// On x86-64, vectorised code evaluates both sides of a branch, so it must not run while the thread traps on floating-point exceptions.
SUMFACT_C_LINKAGE SUMFACT_EXPORT int sumfact_qfunction(SUMFACT_PARAMETERS) {
#ifdef __x86_64__
  const unsigned all_masked = 0x1f80, control = __builtin_ia32_stmxcsr();
  if ((control & all_masked) != all_masked) {
    if (sumfact_pointer) return sumfact_pointer(context, count, in, out);
    __builtin_ia32_ldmxcsr(control | all_masked);
    const int status = sumfact_points(context, count, in, out);
    __builtin_ia32_ldmxcsr(control);
    return status;
  }
#endif
  return sumfact_points(context, count, in, out);
}
