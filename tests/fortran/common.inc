! What every test subroutine starts with. CHECK, OK and REFUSED fail the C test that called it.
#ifndef CHECK
#define CHECK(condition) call check(logical(condition), __LINE__, __FILE__)
#define OK(statement) statement; CHECK(err == 0)
#define REFUSED(statement, code) statement; CHECK(err == code)
#define NEAR(a, b) CHECK(all(abs([(a) - (b)]) < 1000 * epsilon(1._rk)))
#define FOURTEEN(x) x, x, x, x, x, x, x, x, x, x, x, x, x, x
#endif
implicit none
include 'ceedf.h'
#ifdef SUMFACT_SINGLE_PRECISION
integer, parameter :: rk = 4
#else
integer, parameter :: rk = 8
#endif
integer, parameter :: host = ceed_mem_host, now = ceed_request_immediate
integer, parameter :: error_minor = 1, error_dimension = 2, error_access = 5, error_backend = -2
integer*8, parameter :: start = 0
