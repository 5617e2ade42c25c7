/* What a region cannot take draws a warning, and gives the sequential result.  A loop that may
 * throw is a region up to the iteration that does.
 * flags: -std=c++20 -O2
 * report: sum(region["gpu_iterations"] > 0 for region in regions) == 2
 */
#include <cstdio>
#include <iostream>
#include <list>
#include <stdexcept>
#include <vector>

struct Shape {
    virtual double area() const { return 1; }
};

struct Square : Shape {
    double area() const override { return 4; }
};

static double add_areas(const std::vector<Shape *> &shapes)
{
    double sum = 0;
#pragma offload
    for (const Shape *shape : shapes)
        sum += shape->area(); /* warning: a call to a virtual function */
    return sum;
}

int main()
{
    Square square;
    std::printf("%.1f\n", add_areas({&square, &square}));

    std::vector<int> numbers(50, 1), grown;
    try {
#pragma offload
        for (int i = 0; i < 50; i++) {
            if (i == 30)
                throw i;
            numbers[i] = i;
        }
    } catch (int at) {
        std::printf("thrown at %d: %d %d\n", at, numbers[29], numbers[31]);
    }
    try {
#pragma offload
        for (int i = 0; i < 60; i++)
            numbers.at(i) += 1;
    } catch (const std::out_of_range &) {
        std::printf("out of range: %d\n", numbers[49]);
    }

#pragma offload
    for (int number : numbers)
        grown.push_back(number); /* warning: runs in order on the host */
    std::list<int> list(grown.begin(), grown.end());
#pragma offload
    for (int &item : list) /* warning: runs in order on the host */
        item *= 3;
#pragma offload
    for (int i = 0; i < 3; i++)
        std::cout << numbers[i] + list.back() << '\n'; /* warning: operator<< */
}
