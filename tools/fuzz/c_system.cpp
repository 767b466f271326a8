// Seeds: configs/antgpu/*.c configs/ant/*.cpp tools/fuzz/seeds/*.c tools/fuzz/seeds/*.cc
#include "model/c_system.hpp"

#include "fuzz.hpp"

void dynscan::fuzz(const std::shared_ptr<const Source>& source) {
  const CSystemShape shape{
      .variables = 3, .parameters = 4, .single_precision = source->text.size() % 2 == 0, .step_size = 3};
  const CSystem system = read_c_system(source, shape);
  // A new comment must not keep a scan from resuming.
  const auto commented = std::make_shared<const Source>(Source{"input", "// a note\n" + source->text});
  if (read_c_system(commented, shape).meaning != system.meaning) std::abort();
}
