#ifndef SCANBITS_TEST_DEVICE_BUFFER_CUH
#define SCANBITS_TEST_DEVICE_BUFFER_CUH

#include <cuda_runtime.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

inline std::string describe(cudaError_t status)
{
    return std::string(cudaGetErrorName(status)) + ": " + cudaGetErrorString(status);
}

// Throws, because ASSERT_* cannot end a case from a helper. GoogleTest reports it as a failure.
inline void check(cudaError_t status, const char *action)
{
    if (status != cudaSuccess)
        throw std::runtime_error(std::string(action) + ": " + describe(status));
}

// A bad launch is reported at once, but a fault inside the kernel only when it is waited for.
inline void finish_kernel()
{
    check(cudaGetLastError(), "kernel launch");
    check(cudaDeviceSynchronize(), "kernel");
}

// Unlike thrust::device_vector, this never throws while freeing. After a fault every CUDA call
// fails, and an exception from a destructor would abort the program and lose the later cases.
template <class T>
class DeviceBuffer
{
public:
    explicit DeviceBuffer(const std::vector<T> &host) : size_(host.size())
    {
        if (size_ == 0)
            return;
        T *memory = nullptr;
        check(cudaMalloc(&memory, size_ * sizeof(T)), "cudaMalloc");
        memory_.reset(memory);
        check(cudaMemcpy(memory, host.data(), size_ * sizeof(T), cudaMemcpyHostToDevice), "upload");
    }

    T *begin() const
    {
        return memory_.get();
    }

    T *end() const
    {
        return begin() + size_;
    }

    std::vector<T> to_host() const
    {
        std::vector<T> host(size_);
        if (size_ > 0)
            check(cudaMemcpy(host.data(), begin(), size_ * sizeof(T), cudaMemcpyDeviceToHost),
                  "download");
        return host;
    }

private:
    struct Free {
        void operator()(T *memory) const
        {
            const cudaError_t status = cudaFree(memory);
            if (status != cudaSuccess)
                ADD_FAILURE() << "cudaFree: " << describe(status);
        }
    };

    std::size_t size_;
    std::unique_ptr<T, Free> memory_;
};

#endif
