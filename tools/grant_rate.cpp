// Measures how many batches a second rank 0 can hand out. It runs the real coordinator, with checkpoints,
// on a scan of 10^15 points; the other ranks stand in for workers whose batches take no time.
//
//   mpirun -n 9 grant_rate [WORKERS]      WORKERS in all, 20,000 by default
#include <fmt/core.h>

#include "base/clock.hpp"
#include "cluster/launcher.hpp"
#include "run/coordinator.hpp"

namespace dynscan {
namespace {

constexpr double measured_seconds = 3;
constexpr Appetite appetite{1'000'000, 500'000, 1'000'000};

void serve(const World& world, Mailbox& mailbox, u64 workers) {
  const Temporary folder = Temporary::folder();
  const Path slots = folder.path() / "slots";
  write_file(slots, Bytes(2 * slot_bytes, '\0'));
  Scan scan;
  scan.layout.points = 1'000'000'000'000'000;
  const Record record{.unfinished = {{{0, scan.layout.points}, {}}}, .history = {{}}};
  Coordinator coordinator(scan, {Checkpoint(slots, 0, scan.layout), record, {}}, {.checkpoint_seconds = 4},
                          mailbox, world.size(), workers);
  const double started = now();
  while (now() - started < measured_seconds) {
    coordinator.tick();
    for (int i = 0; i < 256; ++i) {
      if (const auto message = mailbox.receive()) coordinator.handle(*message);
    }
  }
  fmt::print("{:.0f} grants a second to {} workers on {} ranks; at most {} entries in the ledger\n",
             static_cast<double>(coordinator.ending().grants) / (now() - started), workers, world.size() - 1,
             coordinator.ending().most_entries);
  for (int rank = 1; rank < world.size(); ++rank) mailbox.send(make_message(rank, Topic::leave));
}

// Only a few of its workers ask at one time, as in a real run; the others hold their batches.
void ask(Mailbox& mailbox, u64 workers) {
  constexpr u64 asking = 8;
  std::deque<Job> held;
  for (u64 i = 0; i < asking; ++i) mailbox.send(to_root(Topic::request, Request{0, appetite}));
  while (true) {
    const auto message = mailbox.receive();
    if (!message) continue;
    if (static_cast<Topic>(message->kind) != Topic::grant) return;
    Unpacker body(message->body);
    body.get<u64>();
    held.push_back(body.get<Job>());
    if (held.size() + asking > workers) {
      mailbox.send(to_root(Topic::completed, Completion{held.front()}));
      held.pop_front();
    }
    mailbox.send(to_root(Topic::request, Request{0, appetite}));
  }
}

}  // namespace
}  // namespace dynscan

int main(int argc, char** argv) try {
  using namespace dynscan;
  const std::unique_ptr<World> started = start_world();
  const World& world = *started;
  if (world.size() < 2) throw std::runtime_error("start it with at least 2 ranks");
  const u64 workers = argc > 1 ? std::stoull(argv[1]) : 20'000;
  const std::unique_ptr<Mailbox> mailbox = world.open_mailbox();
  world.is_root() ? serve(world, *mailbox, workers)
                  : ask(*mailbox, workers / static_cast<u64>(world.size() - 1));
  mailbox->close();
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
