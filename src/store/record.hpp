// The record of what a scan has done.
#pragma once

#include "scan/scan.hpp"
#include "store/tally.hpp"

namespace dynscan {

// A stretch of a file in the restart folder; none if the id is 0.
struct RestartEntry {
  u64 id = 0;  // of the file
  u64 bytes = 0;
  u64 offset = 0;

  explicit operator bool() const { return id != 0; }
  bool operator==(const RestartEntry&) const = default;
};

// Raise it with any change that gives a stored scan other bits, such as another order of a sum or another
// formula for a derivative. A run that takes up the work of another revision then warns.
constexpr u64 arithmetic_revision = 4;
// That of outputs which name none.
constexpr u64 first_revision = 1;

// One or more runs in a row that computed in the same way.
struct Provenance {
  std::string version;
  std::string backend;
  std::string arithmetic;  // where library functions came from
  std::string device;
  std::string started;
  u64 runs = 1;
  u64 revision = arithmetic_revision;
};

// What a refined scan has inferred and checked, in sites.
struct Audit {
  u64 inferred = 0;
  u64 sampled = 0;  // They were inferred, and then computed...
  u64 wrong = 0;    // ...with another outcome.
};

// Of a scan whose rows are put together from stages; see src/stages/staged_run.hpp.
struct Staging {
  u64 counted = 0;     // The points before this one are in the tally, whether or not they are written.
  std::string reuses;  // the path of an earlier output
  u64 reused = 0;      // points
  Audit audit;
};

struct Record {
  struct Unfinished {
    Range units;
    RestartEntry orbits;  // where they stand; without it they start anew
  };
  // A bundle whose orbits are spread over workers. Its grid holds exactly its units that are not unfinished.
  struct SharedBundle {
    u64 bundle = 0;
    Pass pass = Pass::main;
    RestartEntry grid;
    Tally tally{};  // joins the record's when the bundle is finished
    // Units that are in the grid, with the rows that wait for it to be whole. The label pass has them
    // unfinished.
    std::vector<Unfinished> held;
  };

  u64 sequence = 0;
  std::vector<Unfinished> unfinished;  // in order
  std::vector<SharedBundle> shared;
  Tally tally{};
  std::vector<Provenance> history;

  Staging staging;
  bool lacks_late_results = false;

  bool has_all_points() const { return unfinished.empty() && shared.empty(); }
  bool complete() const { return has_all_points() && !lacks_late_results; }
  u64 points_done(const Layout& layout) const;
  std::vector<RestartEntry> entries() const;
};

// That of a scan which has yet to begin.
Record fresh_record(const Scan& scan);

// JSON, with these fields. Those after `history` may be missing.
//
//   sequence            rises with each checkpoint
//   unfinished          sorted, half-open ranges of row-major point indices: [begin, end], or
//                       [begin, end, ENTRY] if their orbits are saved
//   shared              for each SharedBundle: `bundle`, `pass` (survey, main or label), `grid` (an ENTRY),
//                       its own tally, failures and warnings, and perhaps `held`, ranges with an ENTRY each
//   tally               finished points, indexed by status
//   history             a list of Provenance
//   failures            for each way of failing that occurred: `count`, and the `first` and `last` point
//   warnings            points or bundles behind each warning, by name; older records have a list, `doubts`
//   staging             see Staging
//   lacks_late_results  true until families, entropies and a refined scan's shares are written
//
// An ENTRY is {"id": ..., "bytes": ..., "offset": ...}; a missing offset is 0.
std::string encode_record(const Record& record, const Layout& layout);
Record decode_record(std::string_view text, const Layout& layout);

}  // namespace dynscan
