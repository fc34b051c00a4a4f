// Compares the scans with Thrust's on the GPU, and runs the bit-field functions in kernels.
#include "device_buffer.cuh"
#include "inputs.hpp"
#include "reference.hpp"
#include "same_elements.hpp"

#include <scanbits/bit_field.hpp>
#include <scanbits/scan_by_key.hpp>

#include <gtest/gtest.h>
#include <thrust/execution_policy.h>
#include <thrust/scan.h>

#include <cstdint>
#include <cstdlib>
#include <vector>

namespace
{

using Keys = std::vector<int>;

// From less than a warp to many thread blocks, between which Thrust has to carry its sums.
constexpr std::size_t sizes[] = {1, 31, 33, 1'025, 100'003};

enum class Output { separate, in_place };

template <class T>
void expect_inclusive_agrees(const Keys &keys, std::vector<T> values, Output output)
{
    const bool in_place = output == Output::in_place;
    std::vector<T> spare(values.size());
    const DeviceBuffer<int> gpu_keys(keys);
    const DeviceBuffer<T> gpu_values(values), gpu_spare(spare);
    auto &out = in_place ? values : spare;
    auto &gpu_out = in_place ? gpu_values : gpu_spare;

    scanbits::inclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), out.begin());
    thrust::inclusive_scan_by_key(thrust::device, gpu_keys.begin(), gpu_keys.end(),
                                  gpu_values.begin(), gpu_out.begin());
    finish_kernel();
    EXPECT_TRUE(same_elements(out, gpu_out.to_host()));
}

template <class T>
void expect_exclusive_agrees(const Keys &keys, std::vector<T> values, Output output)
{
    const T init = 3;
    const bool in_place = output == Output::in_place;
    std::vector<T> spare(values.size());
    const DeviceBuffer<int> gpu_keys(keys);
    const DeviceBuffer<T> gpu_values(values), gpu_spare(spare);
    auto &out = in_place ? values : spare;
    auto &gpu_out = in_place ? gpu_values : gpu_spare;

    scanbits::exclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), out.begin(), init);
    thrust::exclusive_scan_by_key(thrust::device, gpu_keys.begin(), gpu_keys.end(),
                                  gpu_values.begin(), gpu_out.begin(), init);
    finish_kernel();
    EXPECT_TRUE(same_elements(out, gpu_out.to_host()));
}

template <class T>
void expect_scans_agree(const Keys &keys, const std::vector<T> &values)
{
    expect_inclusive_agrees(keys, values, Output::separate);
    expect_exclusive_agrees(keys, values, Output::separate);
}

enum class Op { mask, extract, insert, reverse };

template <class T>
struct Call {
    Op op;
    T word = 0;
    inputs::Field field = {};
    T bits = 0;
};

template <class T>
__global__ void evaluate(const Call<T> *calls, T *results, unsigned count)
{
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    const Call<T> call = calls[i];
    switch (call.op) {
    case Op::mask:
        results[i] = scanbits::bit_mask<T>(call.field.offset, call.field.width);
        break;
    case Op::extract:
        results[i] = scanbits::bit_extract(call.word, call.field.offset, call.field.width);
        break;
    case Op::insert:
        results[i] =
            scanbits::bit_insert(call.word, call.bits, call.field.offset, call.field.width);
        break;
    case Op::reverse:
        results[i] = scanbits::bit_reverse(call.word);
        break;
    }
}

// Collects calls, so that thousands of them cost one launch.
template <class T>
class Batch
{
public:
    void add(Call<T> call, T expected)
    {
        calls_.push_back(call);
        expected_.push_back(expected);
    }

    testing::AssertionResult holds_on_device() const
    {
        constexpr unsigned block = 256;
        const auto count = static_cast<unsigned>(calls_.size());
        const DeviceBuffer<Call<T>> calls(calls_);
        const DeviceBuffer<T> results{std::vector<T>(count)};
        evaluate<<<(count + block - 1) / block, block>>>(calls.begin(), results.begin(), count);
        finish_kernel();
        return same_elements(results.to_host(), expected_);
    }

private:
    std::vector<Call<T>> calls_;
    std::vector<T> expected_;
};

class DeviceRuntime : public testing::Test
{
protected:
    // Without a working GPU a case fails here, even one whose input gives the GPU nothing to do.
    void SetUp() override
    {
        const cudaError_t status = cudaDeviceSynchronize();
        ASSERT_TRUE(status == cudaSuccess) << "CUDA is unusable: " << describe(status);
    }
};

__global__ void store(int *target, int value)
{
    *target = value;
}

TEST_F(DeviceRuntime, CopiesBothWays)
{
    const std::vector<int> host{1, 2, 3};
    EXPECT_TRUE(same_elements(DeviceBuffer<int>(host).to_host(), host));
}

// SCANBITS_PLANT_FAULT shows what one bad kernel does to a test program: CUDA's error is sticky,
// so every later case fails too, though each would pass in a fresh process.
TEST_F(DeviceRuntime, KernelWritesMemory)
{
    const DeviceBuffer<int> cell(std::vector<int>{0});
    int *target = std::getenv("SCANBITS_PLANT_FAULT") ? nullptr : cell.begin();
    store<<<1, 1>>>(target, 42);
    finish_kernel();
    EXPECT_TRUE(same_elements(cell.to_host(), {42}));
}

template <class T>
class Device : public DeviceRuntime
{
};

// Add types at the end: a case's name holds its type's position, and filters rely on the name.
using Integers = testing::Types<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                                std::uint16_t, std::uint32_t, std::uint64_t>;
TYPED_TEST_SUITE(Device, Integers);

TYPED_TEST(Device, ScanEmptyInput)
{
    expect_scans_agree<TypeParam>({}, {});
}

TYPED_TEST(Device, ScanOneSegment)
{
    expect_scans_agree<TypeParam>({7, 7, 7, 7}, {1, 2, 3, 4});
}

TYPED_TEST(Device, ScanDistinctKeys)
{
    expect_scans_agree<TypeParam>({4, 3, 2, 1}, {1, 2, 3, 4});
}

TYPED_TEST(Device, ScanReturningKey)
{
    expect_scans_agree<TypeParam>({1, 1, 2, 1, 1}, {1, 2, 3, 4, 5});
}

TYPED_TEST(Device, InclusiveMatchesThrust)
{
    for (std::size_t size : sizes)
        expect_inclusive_agrees(inputs::keys(size), inputs::values<TypeParam>(size),
                                Output::separate);
}

TYPED_TEST(Device, InclusiveInPlaceMatchesThrust)
{
    for (std::size_t size : sizes)
        expect_inclusive_agrees(inputs::keys(size), inputs::values<TypeParam>(size),
                                Output::in_place);
}

TYPED_TEST(Device, ExclusiveMatchesThrust)
{
    for (std::size_t size : sizes)
        expect_exclusive_agrees(inputs::keys(size), inputs::values<TypeParam>(size),
                                Output::separate);
}

TYPED_TEST(Device, ExclusiveInPlaceMatchesThrust)
{
    for (std::size_t size : sizes)
        expect_exclusive_agrees(inputs::keys(size), inputs::values<TypeParam>(size),
                                Output::in_place);
}

TYPED_TEST(Device, BitFieldKnownValues)
{
    Batch<TypeParam> batch;
    batch.add({Op::mask, 0, {2, 3}}, 0b0001'1100);
    batch.add({Op::extract, 0b0110'1101, {2, 3}}, 0b011);
    batch.add({Op::insert, 0b0110'1001, {2, 3}, 0b101}, 0b0111'0101);
    batch.add({Op::reverse, 1},
              static_cast<TypeParam>(1ull << (scanbits::bit_count<TypeParam> - 1)));
    EXPECT_TRUE(batch.holds_on_device());
}

// GPUs and CPUs treat an oversized shift differently, so the two extreme widths get cases here too.
TYPED_TEST(Device, BitFieldZeroWidth)
{
    Batch<TypeParam> batch;
    for (unsigned offset = 0; offset <= scanbits::bit_count<TypeParam>; ++offset) {
        batch.add({Op::mask, 0, {offset, 0}}, 0);
        batch.add({Op::extract, 0x5a, {offset, 0}}, 0);
        batch.add({Op::insert, 0x5a, {offset, 0}, 0x7f}, 0x5a);
    }
    EXPECT_TRUE(batch.holds_on_device());
}

TYPED_TEST(Device, BitFieldFullWidth)
{
    const inputs::Field whole{0, scanbits::bit_count<TypeParam>};
    Batch<TypeParam> batch;
    batch.add({Op::mask, 0, whole}, static_cast<TypeParam>(-1));
    for (TypeParam word : inputs::words<TypeParam>(4)) {
        batch.add({Op::extract, word, whole}, word);
        batch.add({Op::insert, 0x5a, whole, word}, word);
    }
    EXPECT_TRUE(batch.holds_on_device());
}

TYPED_TEST(Device, MaskMatchesReference)
{
    Batch<TypeParam> batch;
    for (inputs::Field field : inputs::fields<TypeParam>())
        batch.add({Op::mask, 0, field}, reference::bit_mask<TypeParam>(field.offset, field.width));
    EXPECT_TRUE(batch.holds_on_device());
}

TYPED_TEST(Device, ExtractMatchesReference)
{
    Batch<TypeParam> batch;
    for (TypeParam word : inputs::words<TypeParam>(4))
        for (inputs::Field field : inputs::fields<TypeParam>())
            batch.add({Op::extract, word, field},
                      reference::bit_extract(word, field.offset, field.width));
    EXPECT_TRUE(batch.holds_on_device());
}

TYPED_TEST(Device, InsertMatchesReference)
{
    const auto base = static_cast<TypeParam>(0x0123'4567'89ab'cd5a);
    Batch<TypeParam> batch;
    for (TypeParam word : inputs::words<TypeParam>(4))
        for (inputs::Field field : inputs::fields<TypeParam>())
            batch.add({Op::insert, base, field, word},
                      reference::bit_insert(base, word, field.offset, field.width));
    EXPECT_TRUE(batch.holds_on_device());
}

TYPED_TEST(Device, ReverseMatchesReference)
{
    Batch<TypeParam> batch;
    for (TypeParam word : inputs::words<TypeParam>(1000))
        batch.add({Op::reverse, word}, reference::bit_reverse(word));
    EXPECT_TRUE(batch.holds_on_device());
}

} // namespace
