/* Softened Newtonian gravity and small vector helpers.
 * Exercises: functions called from regions in another file, structs passed and
 * returned by value, a global that main sets at run time. */
#include "body.h"
#include <math.h>

double softening = 0.0;

double norm2(vec3 v)
{
    return v.x * v.x + v.y * v.y + v.z * v.z;
}

void add_scaled(vec3 *v, double a, vec3 w)
{
    v->x += a * w.x;
    v->y += a * w.y;
    v->z += a * w.z;
}

/* Acceleration of `on` per unit mass of `from`. */
vec3 pull(const body *on, const body *from)
{
    vec3 d = from->pos;
    add_scaled(&d, -1.0, on->pos);
    double r2 = norm2(d) + softening * softening;
    double s = 1.0 / (r2 * sqrt(r2));
    return (vec3){s * d.x, s * d.y, s * d.z};
}
