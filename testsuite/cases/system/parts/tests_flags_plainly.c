#include <fenv.h>

int overflows(void (*function)(void))
{
    feclearexcept(FE_ALL_EXCEPT);
    function();
    return fetestexcept(FE_OVERFLOW) != 0;
}
