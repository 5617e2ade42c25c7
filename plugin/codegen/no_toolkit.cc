// Without the CUDA Toolkit there is no device code, and regions run on CPU threads.
#include "codegen/device_compiler.h"

namespace offload {

DeviceCode compile_device_source(const string & /*source*/, bool /*relocatable*/)
{
    if (!options.architectures.empty() || !options.keep.empty())
        error("%<arch%> and %<keep%> need device code, but the offload plugin was built without "
              "the CUDA Toolkit");
    return {};
}

void keep_device_code(const string &source, const string & /*ptx*/)
{
    compile_device_source(source, true);
}

} // namespace offload
