/* A time loop over std::vector moves its arrays once each way, though it swaps them, allocates,
 * prints its progress and stands in a try block.  The rest of the traffic is the vectors' headers.
 * flags: -O2
 * flags: -O0 -g -D_GLIBCXX_ASSERTIONS -fno-pie -no-pie
 * report: gpu_iterations > 0 and cpu_iterations == 0
 * report: 160000 <= bytes_to_device < 2 * 160000 + 8000
 * report: 160000 <= bytes_to_host < 160000 + 8000
 */
#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

class Rod {
public:
    explicit Rod(size_t cells) : now(cells), next(cells)
    {
        for (size_t i = 0; i < cells; i++)
            now[i] = next[i] = double(i % 17);
    }

    void step()
    {
#pragma offload
        for (size_t i = 1; i < now.size() - 1; i++)
            next[i] = (now[i - 1] + 2 * now[i] + now[i + 1]) / 4;
        now.swap(next);
    }

    double heat() const
    {
        double sum = 0;
#pragma offload
        for (double cell : now)
            sum += cell;
        return sum;
    }

    const std::vector<double> &cells() const
    {
        return now;
    }

private:
    std::vector<double> now, next;
};

int main()
{
    Rod rod(20000);
    std::vector<double> history;
    try {
        for (int step = 0; step < 12; step++) {
            rod.step();
            auto heat = std::make_unique<double>(rod.heat());
            if (*heat < 0)
                throw std::runtime_error("the rod is too cold");
            history.push_back(*heat);
            std::cout << "step " << step << ": " << *heat / 1e6 << std::endl;
        }
    } catch (const std::exception &error) {
        std::cout << error.what() << '\n';
    }
    double weighted = 0;
    for (size_t i = 0; i < rod.cells().size(); i++)
        weighted += rod.cells()[i] * double(i % 5);
    std::cout << weighted / 1e6 << ' ' << history.size() << '\n';
}
