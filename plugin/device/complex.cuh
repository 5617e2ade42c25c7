// Device code: C's complex arithmetic, and <complex.h>.

template <class T> INLINE T infinity()
{
    return from_word<float>(0x7f800000);
}
template <class T> INLINE int c_finite(T x)
{
    return fabs(x) < infinity<T>();
}
template <class T> INLINE int c_isinf(T x)
{
    return x == infinity<T>() ? 1 : -(x == -infinity<T>());
}

template <class T> struct Complex {
    T re, im;

    Complex() = default;
    __device__ Complex(T re, T im) : re(re), im(im) {}
    template <class U>
    __device__ explicit Complex(Complex<U> other) : re(T(other.re)), im(T(other.im))
    {
    }
};

typedef Complex<float> c32;
typedef Complex<double> c64;

template <class T> INLINE Complex<T> make_complex(T re, T im)
{
    return {re, im};
}
template <class T> INLINE Complex<T> conjugate(Complex<T> z)
{
    return {z.re, -z.im};
}
template <class T> INLINE Complex<T> operator-(Complex<T> z)
{
    return {-z.re, -z.im};
}
template <class T> INLINE Complex<T> operator+(Complex<T> a, Complex<T> b)
{
    return {a.re + b.re, a.im + b.im};
}
template <class T> INLINE Complex<T> operator-(Complex<T> a, Complex<T> b)
{
    return {a.re - b.re, a.im - b.im};
}
template <class T> INLINE bool operator==(Complex<T> a, Complex<T> b)
{
    return a.re == b.re && a.im == b.im;
}
template <class T> INLINE bool operator!=(Complex<T> a, Complex<T> b)
{
    return !(a == b);
}

template <class T> INLINE bool is_finite(Complex<T> z)
{
    return c_finite(z.re) && c_finite(z.im);
}

// C's Annex G: a number with an infinite part is infinite, even if the other part is a NaN.
template <class T> INLINE bool is_infinite(Complex<T> z)
{
    return c_isinf(z.re) || c_isinf(z.im);
}

template <class T> INLINE bool is_lost(Complex<T> z)
{
    return z.re != z.re && z.im != z.im;
}

// An infinite number as a finite one in the same direction; in any other, NaNs become zeros.
template <class T> INLINE Complex<T> direction(Complex<T> z)
{
    auto part = [&](T x) {
        return c_isinf(x) ? copysign(T(1), x) : is_infinite(z) || x != x ? copysign(T(0), x) : x;
    };
    return {part(z.re), part(z.im)};
}

template <class T> INLINE Complex<T> plain_product(Complex<T> a, Complex<T> b)
{
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class T> INLINE Complex<T> scaled(Complex<T> z, T factor)
{
    return {z.re * factor, z.im * factor};
}

template <class T> INLINE Complex<T> operator*(Complex<T> a, Complex<T> b)
{
    Complex<T> product = plain_product(a, b);
    if (is_lost(product) && (is_infinite(a) || is_infinite(b)))
        return scaled(plain_product(direction(a), direction(b)), infinity<T>());
    return product;
}

// Smith's method, which scales by the divisor's larger part so as not to overflow.
template <class T> INLINE Complex<T> plain_quotient(Complex<T> a, Complex<T> b)
{
    if (fabs(b.re) < fabs(b.im)) {
        T ratio = b.re / b.im, scale = b.re * ratio + b.im;
        return {(a.re * ratio + a.im) / scale, (a.im * ratio - a.re) / scale};
    }
    T ratio = b.im / b.re, scale = b.im * ratio + b.re;
    return {(a.im * ratio + a.re) / scale, (a.im - a.re * ratio) / scale};
}

template <class T> INLINE Complex<T> operator/(Complex<T> a, Complex<T> b)
{
    Complex<T> quotient = plain_quotient(a, b);
    if (!is_lost(quotient))
        return quotient;
    if (b.re == 0 && b.im == 0)
        return scaled(a, copysign(infinity<T>(), b.re));
    Complex<T> way = plain_product(direction(a), conjugate(direction(b)));
    if (is_infinite(a) && is_finite(b))
        return scaled(way, infinity<T>());
    return is_infinite(b) && is_finite(a) ? scaled(way, T(0)) : quotient;
}

template <class T> INLINE Complex<T> c_conj(Complex<T> z)
{
    return conjugate(z);
}
template <class T> INLINE T c_creal(Complex<T> z)
{
    return z.re;
}
template <class T> INLINE T c_cimag(Complex<T> z)
{
    return z.im;
}
template <class T> INLINE T c_cabs(Complex<T> z)
{
    return hypot(z.re, z.im);
}
template <class T> INLINE T c_carg(Complex<T> z)
{
    return atan2(z.im, z.re);
}
template <class T> INLINE Complex<T> c_cproj(Complex<T> z)
{
    return is_infinite(z) ? Complex<T>(infinity<T>(), copysign(T(0), z.im)) : z;
}

template <class T> INLINE Complex<T> c_clog(Complex<T> z)
{
    T size = c_cabs(z), large = fmax(fabs(z.re), fabs(z.im)), small = fmin(fabs(z.re), fabs(z.im));
    bool near_one = size > T(0.5) && size < 2; // where log(size) would lose digits
    return {near_one ? T(log1p((large - 1) * (large + 1) + small * small) / 2) : log(size),
            c_carg(z)};
}

template <class T> INLINE Complex<T> c_cexpi(T angle)
{
    return {cos(angle), sin(angle)};
}

template <class T> INLINE Complex<T> c_cexp(Complex<T> z)
{
    T size = exp(z.re);
    if (z.im == 0)
        return {size, z.im};
    if (c_isinf(z.re) && !c_finite(z.im))
        return {size, size == 0 ? copysign(size, z.im) : z.im - z.im};
    return scaled(c_cexpi(z.im), size);
}

template <class T> INLINE Complex<T> c_cpow(Complex<T> base, Complex<T> exponent)
{
    return c_cexp(exponent * c_clog(base));
}

template <class T> INLINE Complex<T> c_csqrt(Complex<T> z)
{
    if (c_isinf(z.im))
        return {infinity<T>(), z.im};
    T shrink = fabs(z.re) > 1 || fabs(z.im) > 1 ? T(0.5) : T(2); // away from overflow and underflow
    Complex<T> safe = scaled(z, shrink * shrink);
    T larger = sqrt((c_cabs(safe) + fabs(safe.re)) / 2) / shrink,
      smaller = larger == 0 ? 0 : fabs(z.im) / (2 * larger);
    return z.re >= 0 ? Complex<T>(larger, copysign(smaller, z.im))
                     : Complex<T>(smaller, copysign(larger, z.im));
}

// A zero stays exact beside an infinity.
template <class T> INLINE T times(T a, T b)
{
    return a == 0 || b == 0 ? copysign(T(0), a) * copysign(T(1), b) : a * b;
}

// From here on, an infinite or NaN argument gets the value that Annex G lists.
template <class T> INLINE Complex<T> c_csinh(Complex<T> z)
{
    if (!c_finite(z.im) && (z.re == 0 || c_isinf(z.re)))
        return {z.re, z.im - z.im};
    return {times<T>(sinh(z.re), cos(z.im)), times<T>(cosh(z.re), sin(z.im))};
}

template <class T> INLINE Complex<T> c_ccosh(Complex<T> z)
{
    if (!c_finite(z.im) && c_isinf(z.re))
        return {infinity<T>(), z.im - z.im};
    return {times<T>(cosh(z.re), cos(z.im)), times<T>(sinh(z.re), sin(z.im))};
}

// This and the inverse functions follow Kahan, "Branch Cuts for Complex Elementary Functions".
template <class T> INLINE Complex<T> c_ctanh(Complex<T> z)
{
    if (c_isinf(z.re) && !c_finite(z.im))
        return {copysign(T(1), z.re), copysign(T(0), z.im)};
    if ((z.re != z.re && z.im == 0) || (z.re == 0 && !c_finite(z.im)))
        return {z.re, z.im == 0 ? z.im : z.im - z.im};
    if (!c_finite(z.im))
        return {z.im - z.im, z.im - z.im};
    if (fabs(z.re) > 20) // tanh is 1 to the last bit
        return {copysign(T(1), z.re), 4 * sin(z.im) * cos(z.im) * exp(-2 * fabs(z.re))};
    double t = tan(double(z.im)), s = sinh(double(z.re)), b = 1 + t * t, divisor = 1 + b * s * s;
    return {T(b * sqrt(1 + s * s) * s / divisor), T(t / divisor)};
}

template <class T> INLINE T right_angle()
{
    return T(1.57079632679489661923);
}

template <class T> INLINE Complex<T> c_casin(Complex<T> z)
{
    if (is_infinite(z))
        return {atan2(z.re, fabs(z.im)), copysign(infinity<T>(), z.im)};
    if (z.re == 0 && z.im != z.im)
        return z;
    Complex<T> a = c_csqrt(Complex<T>(1 - z.re, -z.im)), b = c_csqrt(Complex<T>(1 + z.re, z.im));
    return {atan2(z.re, a.re * b.re - a.im * b.im), T(asinh(a.re * b.im - a.im * b.re))};
}

template <class T> INLINE Complex<T> c_cacos(Complex<T> z)
{
    if (is_infinite(z))
        return {atan2(fabs(z.im), z.re), -copysign(infinity<T>(), z.im)};
    if (z.re == 0 && z.im != z.im)
        return {right_angle<T>(), z.im};
    Complex<T> a = c_csqrt(Complex<T>(1 - z.re, -z.im)), b = c_csqrt(Complex<T>(1 + z.re, z.im));
    return {2 * atan2(a.re, b.re), T(asinh(b.re * a.im - b.im * a.re))};
}

template <class T> INLINE Complex<T> c_cacosh(Complex<T> z)
{
    Complex<T> angle = c_cacos(z);
    return {fabs(angle.im), copysign(angle.re, z.im)};
}

template <class T> INLINE Complex<T> c_catanh(Complex<T> z)
{
    if (is_infinite(z) || (z.re == 0 && z.im != z.im))
        return {copysign(T(0), z.re), z.im != z.im ? z.im : copysign(right_angle<T>(), z.im)};
    double x = fabs(z.re), y = z.im;
    return {copysign(T(log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4), z.re),
            T(atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2)};
}

// The rest are those above, turned by a right angle.
template <class T> INLINE Complex<T> times_i(Complex<T> z)
{
    return {-z.im, z.re};
}
template <class T> INLINE Complex<T> c_ccos(Complex<T> z)
{
    return c_ccosh(times_i(z));
}
template <class T> INLINE Complex<T> c_csin(Complex<T> z)
{
    return -times_i(c_csinh(times_i(z)));
}
template <class T> INLINE Complex<T> c_ctan(Complex<T> z)
{
    return -times_i(c_ctanh(times_i(z)));
}
template <class T> INLINE Complex<T> c_casinh(Complex<T> z)
{
    return -times_i(c_casin(times_i(z)));
}
template <class T> INLINE Complex<T> c_catan(Complex<T> z)
{
    return -times_i(c_catanh(times_i(z)));
}
