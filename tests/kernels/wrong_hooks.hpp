// Analyses with the mistakes that must not compile. tests/CMakeLists.txt compiles this file once for each,
// and looks for the message.
#include "kernels/orbit/hooks.hpp"

namespace dyn {

struct Mistaken {
  void reset();
  void serialise();
  void finish();
#if defined(MISSPELT)
  static constexpr Hooks hooks = observer;
  void obsreve();
#elif defined(UNLISTED)
  static constexpr Hooks hooks = observer;
  void observe();
  void settle();
#elif defined(SKIPS_STEPS)
  static constexpr Hooks hooks = keeps_state | Hook::follow | Hook::finish;
  void follow();
#endif
};

AnalysisList<Mistaken> analyses;

}  // namespace dyn
