// Device code: a block's own copy of the start of an array that a region only adds to.

template <class T, int Bytes> struct ArrayReduction {
    typedef decltype(+T()) Bin; // the hardware adds nothing narrower than an int
    enum { BINS = Bytes / sizeof(Bin) };
    Bin bins[BINS];

    __device__ void clear()
    {
        for (u32 k = threadIdx.x; k < BINS; k += OFFLOAD_BLOCK_THREADS)
            bins[k] = neutral<OFFLOAD_SUM, Bin>();
    }

    // Returns false if the address has no bin.
    __device__ bool add(ptr origin, ptr address, T amount)
    {
        const u64 offset = address - origin;
        if (offset >= BINS * sizeof(T) || offset % sizeof(T))
            return false;
        Bin *bin = &bins[offset / sizeof(T)];
        if constexpr (IsInteger<T>::value && sizeof(T) == 8) { // the hardware adds 32 bits
            const u32 low = u32(amount), carry = atomicAdd((u32 *)bin, low) + low < low;
            if (const u32 high = u32(u64(amount) >> 32) + carry)
                atomicAdd((u32 *)bin + 1, high);
        } else {
            atomicAdd(bin, Bin(amount));
        }
        return true;
    }

    // Calls deliver(address, total) for the bins that changed, so it touches no other memory.
    template <class Deliver> __device__ void flush(ptr origin, Deliver deliver) const
    {
        for (u32 k = threadIdx.x; k < BINS; k += OFFLOAD_BLOCK_THREADS) {
            u64 total, untouched;
            to_words(&total, T(bins[k]));
            to_words(&untouched, neutral<OFFLOAD_SUM, T>());
            if (total != untouched)
                deliver(origin + k * sizeof(T), T(bins[k]));
        }
    }
};

// The same for addresses that have no common origin.  A bin goes to the first that asks for it.
template <class T, int Bytes> struct KeyedReduction {
    enum { KEYS = Bytes / 16 };
    u64 keys[KEYS];
    ArrayReduction<T, KEYS * sizeof(decltype(+T()))> sums;

    __device__ void clear()
    {
        for (u32 k = threadIdx.x; k < KEYS; k += OFFLOAD_BLOCK_THREADS)
            keys[k] = 0;
        sums.clear();
    }

    __device__ bool add(ptr /*origin*/, ptr address, T amount)
    {
        const u32 bin = u32(u64(address) / sizeof(T)) % KEYS;
        u64 key = *(volatile u64 *)&keys[bin];
        if (!key)
            key = atomicCAS(&keys[bin], u64(0), u64(address));
        return (!key || key == u64(address)) && sums.add(nullptr, ptr(bin * sizeof(T)), amount);
    }

    template <class Deliver> __device__ void flush(ptr /*origin*/, Deliver deliver) const
    {
        sums.flush(nullptr,
                   [&](ptr place, T total) { deliver(ptr(keys[u64(place) / sizeof(T)]), total); });
    }
};
