/* The forms of a marked loop in C++.
 * flags: -std=c++20 -O2 -Wall -Wextra
 * flags: -std=c++20 -O0 -g
 */
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdio>
#include <span>
#include <vector>

constexpr int N = 300;

template <class Range> static void show(const char *name, const Range &range)
{
    double sum = 0, weight = 0;
    for (auto item : range)
        sum += double(item) * ++weight;
    std::printf("%s %.4f\n", name, sum);
}

template <class T> static T dot(const std::vector<T> &a, const std::vector<T> &b)
{
    T sum = 0, product;
#pragma offload reduction(+ : sum) private(product)
    for (size_t i = 0; i < a.size(); i++) {
        product = a[i] * b[i];
        sum += product;
    }
    return sum;
}

template <class Body> void for_all(int count, Body body)
{
#pragma offload
    for (int i = 0; i < count; i++)
        body(i);
}

template <class T> void relax(std::span<T> cells)
{
#pragma offload
    {
        for (T &cell : cells)
            cell /= 2;
        for (size_t i = 0; i < cells.size(); i++)
            cells[i] += 1;
    }
    for (size_t i = 1; i < cells.size(); i++)
        cells[i] += cells[i - 1] / 4;
}

struct Point {
    double x, y;
    Point operator+(const Point &other) const { return {x + other.x, y + other.y}; }
};

// It is returned in place, and knows its own address.
struct Anchored {
    explicit Anchored(double value) : value(value), self(this) {}
    Anchored(const Anchored &other) : value(other.value), self(this) {}
    double value;
    const Anchored *self;
};

static Anchored anchored(double value)
{
    return Anchored(value);
}

struct Matrix {
    Matrix(int rows, int columns) : columns(columns), cells(size_t(rows * columns))
    {
#pragma offload collapse(2)
        for (int i = 0; i < rows; i++)
            for (int j = 0; j < columns; j++) {
                std::array<int, 2> place = {i, j};
                (*this)(i, j) = place[0] - std::max(place[1], 3);
            }
    }
    double &operator()(int i, int j)
    {
        return cells[size_t(i * columns + j)];
    }
    int columns;
    std::vector<double> cells;
};

constexpr int triangle(int n)
{
    int sum = 0;
#pragma offload
    for (int i = 0; i <= n; i++)
        sum += i;
    return sum;
}
static_assert(triangle(4) == 10);

int main(int argc, char **)
{
    std::vector<double> a(N), b(N);
    std::vector<int> counts(N, 2);
    std::array<float, N> small;
#pragma offload
    for (int i = 0; i < N; i++) {
        a[i] = std::sqrt(double(i));
        small[i] = std::min(float(i), 100.0F);
    }
    show("counted", a);

#pragma offload
    for (double &x : a)
        x = std::abs(x - 5);
#pragma offload
    for (auto &x : small)
        x += 1;
    show("ranges", a);
    show("array", small);

#pragma offload
    for (auto at = b.begin(); at != b.end(); ++at)
        *at = 3;
    double *first = b.data(), *p;
    if (argc > 0)
#pragma offload
        for (p = first; p < first + N / 2; p++)
            *p += 1;
#pragma offload
    for (auto at = b.begin(); at < b.end(); at += 2)
        *at += 1;
    double largest = 0, least = 100;
#pragma offload
    for (int i = 0; i < N; i++) {
        largest = std::max(largest, std::clamp(a[i], 1.0, b[i] + 7));
        least = std::min(a[i] + b[i], least);
    }
    std::printf("extremes %.4f %.4f\n", largest, least);
    show("iterators", b);
    std::printf("templates %.4f %d\n", dot(a, b), dot(counts, counts));

    double scale = argc + 0.5, total = 0;
    for_all(N, [&](int i) { b[i] += scale * a[i]; });
    for_all(N, [=](int i) { first[i] -= scale; });
    for_all(N, [&](int i) { total += b[i]; });
    auto twice = [](auto &range) {
#pragma offload
        for (auto &item : range)
            item *= 2;
    };
    twice(b);
    twice(counts);
    show("lambdas", b);
    std::printf("%.4f %d\n", total, counts[7]);

    relax(std::span<double>(b).subspan(10, 200));
    show("span", b);

    std::vector<Point> points(N, {1, 2});
    std::vector<std::complex<double>> waves(N, {1, 1});
#pragma offload
    for (int i = 0; i < N; i++) {
        points[i] = points[i] + Point{anchored(a[i]).self->value, 1};
        waves[i] *= std::complex<double>(a[i], 1);
    }
#pragma offload
    for (auto &[x, y] : points)
        y -= x;
    std::printf("structs %.4f %.4f\n", points[77].y, waves[77].imag());

    std::vector<std::vector<int>> rows(20, std::vector<int>(30, 1));
#pragma offload
    for (size_t i = 0; i < rows.size(); i++)
        for (int cell : rows[i])
            counts[i] += cell;
    show("rows", counts);
    show("constructor", Matrix(20, 30).cells);
    std::printf("constexpr %d\n", triangle(100 + argc));
}
