// Device code: C's complex arithmetic.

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

template <class T> INLINE Complex<T> operator*(Complex<T> a, Complex<T> b)
{
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// Smith's method, which scales by the divisor's larger part so as not to overflow.
template <class T> INLINE Complex<T> operator/(Complex<T> a, Complex<T> b)
{
    if (b.re == 0 && b.im == 0)
        return {a.re / b.re, a.im / b.re};
    if (fabs(b.re) < fabs(b.im)) {
        T ratio = b.re / b.im, scale = b.re * ratio + b.im;
        return {(a.re * ratio + a.im) / scale, (a.im * ratio - a.re) / scale};
    }
    T ratio = b.im / b.re, scale = b.im * ratio + b.re;
    return {(a.im * ratio + a.re) / scale, (a.im - a.re * ratio) / scale};
}

template <class T> INLINE T c_cabs(Complex<T> z)
{
    return hypot(z.re, z.im);
}
template <class T> INLINE T c_carg(Complex<T> z)
{
    return atan2(z.im, z.re);
}
template <class T> INLINE Complex<T> c_clog(Complex<T> z)
{
    return {log(c_cabs(z)), c_carg(z)};
}

template <class T> INLINE Complex<T> c_cexp(Complex<T> z)
{
    T size = exp(z.re);
    return {size * cos(z.im), z.im == 0 ? z.im : size * sin(z.im)};
}

template <class T> INLINE Complex<T> c_csqrt(Complex<T> z)
{
    T larger = sqrt((c_cabs(z) + fabs(z.re)) / 2),
      smaller = larger == 0 ? 0 : fabs(z.im) / (2 * larger);
    return z.re >= 0 ? Complex<T>(larger, copysign(smaller, z.im))
                     : Complex<T>(smaller, copysign(larger, z.im));
}
