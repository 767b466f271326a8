#include "scan/former_defaults.hpp"

#include <algorithm>

namespace dynscan {
namespace {

struct FormerDefault {
  Names holder;  // the keys that lead to the map which has the setting
  std::string key;
  std::string value;  // as a resolved config spells it
};

// Null if a key on the way is missing.
template <class Tree>
Tree* descend(Tree& root, const Names& keys) {
  Tree* setting = &root;
  for (const std::string& key : keys) setting = setting != nullptr ? setting->find(key) : nullptr;
  return setting;
}

// Those that `scan` has stored.
std::vector<FormerDefault> former_defaults_in(const Scan& scan) {
  const bool single = scan.single_precision;
  const bool flow = scan.system.is<Ode>();
  std::vector<FormerDefault> all{{{"orbit"}, "atol", single ? "1e-07" : "1e-10"},
                                 {{"analysis", "period"},
                                  "tolerance",
                                  single                    ? "0.0001"
                                  : scan.system.has_rates() ? "1e-06"
                                                            : "1e-09"},
                                 {{"analysis", "period"}, "refine", "false"},
                                 {{"analysis", "attractors"},
                                  "tolerance",
                                  flow && single   ? "0.001"
                                  : flow || single ? "0.0001"
                                                   : "1e-06"}};
  if (const Setting* grid = descend(scan.resolved, {"analysis", "bandcount", "grid"})) {
    const Names bins_by_rank{"1000", "256", "64", "8"};
    for (const Setting& axis : grid->items) {
      all.push_back({{"analysis", "bandcount", "grid", axis.key.value},
                     "bins",
                     bins_by_rank[std::min(grid->items.size(), bins_by_rank.size()) - 1]});
    }
  }
  std::erase_if(all, [&](const FormerDefault& former) {
    const Setting* holder = descend(scan.resolved, former.holder);
    const Setting* stored = holder != nullptr ? holder->find(former.key) : nullptr;
    return stored == nullptr || stored->text.value != former.value;
  });
  return all;
}

}  // namespace

Names adopt_former_defaults(const Scan& stored, Setting& wanted) {
  Names adopted;
  for (const FormerDefault& former : former_defaults_in(stored)) {
    Setting* holder = descend(wanted, former.holder);
    Setting* setting = holder != nullptr ? holder->find(former.key) : nullptr;
    if (setting == nullptr || !setting->is_default || setting->text.value == former.value) continue;
    setting->text.value = former.value;
    adopted.push_back(setting->path + " = " + former.value);
  }
  return adopted;
}

Setting without_former_defaults(const Scan& stored) {
  Setting config = stored.resolved;
  for (const FormerDefault& former : former_defaults_in(stored))
    descend(config, former.holder)->erase(former.key);
  return config;
}

}  // namespace dynscan
