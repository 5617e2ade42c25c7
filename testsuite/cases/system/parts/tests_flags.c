#include <fenv.h>

int has_overflowed(void)
{
    return fetestexcept(FE_OVERFLOW) != 0;
}
