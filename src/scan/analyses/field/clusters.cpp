// A lattice's connected groups of equal cells.
#include "kernels/analyses/field/clusters.hpp"

#include "scan/analyses/shared.hpp"

namespace dynscan {

void plan_field_clusters(Setting& options, Planner& planner) {
  Scan& scan = planner.scan;
  System& system = scan.system;
  if (!system.is<Lattice>() || system.field().network)
    options.fail_at_key("clusters is for lattices, whose cells have neighbours and can be equal");
  Setting& of = options.as_map({"of"}).get("of", system.variables[0]);
  const Node term = planner.scope.real(of.expression(), of.title());
  KernelPart part{.type = "FieldClusters", .header = "field/clusters.hpp"};
  planner.set_begin(part, options);
  part.settings.set(dyn::FieldClusterKeys::term, {term});
  part.settings.set(dyn::FieldClusterKeys::term_means, means_of(system.field(), system.graph, {term}));
  part.settings.set(dyn::FieldClusterKeys::clusters_result,
                    planner.add_result({"clusters",
                                        "connected groups of equal cells other than 0, at the end; -1 failed",
                                        {.long_name = "clusters", .codes = {{-1, "failed"}}},
                                        ValueType::i32}));
  scan.plan.field_bytes += (sizeof(double) + sizeof(dyn::u32)) * system.field().padded_sites();
  scan.plan.parts.push_back(part);
}

}  // namespace dynscan
