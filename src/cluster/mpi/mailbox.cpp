#include <list>
#include <map>

#include "cluster/mpi/mpi.hpp"
#include "cluster/mpi/parts.hpp"

namespace dynscan {
namespace {

// Messages travel as 64-bit words, so that one can hold a grid of over 2 GB; the last word is the size.
class MpiMailbox final : public Mailbox {
 public:
  explicit MpiMailbox(const World& world) : world_(world), sent_(static_cast<std::size_t>(world.size())) {
    check_mpi(MPI_Comm_dup(MPI_COMM_WORLD, &ranks_), "connecting the ranks");
  }

  void send(Message message) override {
    if (message.peer == world_.rank()) return Mailbox::send(std::move(message));
    Sending& entry = sending_.emplace_back(Sending{std::move(message.body)});
    const u64 size = entry.words.size();
    entry.words.resize(divide_up(size, sizeof(u64)) * sizeof(u64));
    entry.words += Packer().put(size).take();
    ++sent_[static_cast<std::size_t>(message.peer)];
    check_mpi(MPI_Isend(entry.words.data(), mpi_count(entry.words.size() / sizeof(u64)), MPI_UINT64_T,
                        message.peer, message.kind, ranks_, &entry.request),
              "sending to another rank");
  }

  std::optional<Message> receive() override {
    if (std::optional<Message> own = Mailbox::receive()) return own;
    if (world_.size() == 1) return std::nullopt;
    forget_delivered();
    begin_receiving();
    return take_arrived();
  }

  bool is_busy() const override { return !sending_.empty() || !arriving_.empty(); }

  void close() override {
    u64 expected = 0;
    check_mpi(MPI_Reduce_scatter_block(sent_.data(), &expected, 1, MPI_UINT64_T, MPI_SUM, ranks_), "closing");
    while (received_ < expected || !sending_.empty()) receive();
    MPI_Comm_free(&ranks_);
  }

 private:
  struct Sending {
    Bytes words;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  struct Arriving {
    Message message;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  static bool has_ended(MPI_Request& request) {
    int done = 0;
    check_mpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "talking to another rank");
    return done != 0;
  }

  void forget_delivered() {
    while (!sending_.empty() && has_ended(sending_.front().request)) sending_.pop_front();
  }

  // Nothing waits for a message's end, since a grid takes a while, and its sender may die meanwhile.
  void begin_receiving() {
    int found = 0;
    MPI_Message handle = MPI_MESSAGE_NULL;
    MPI_Status status;
    // A probe that finds nothing moves arrived messages to where the next one sees them.
    for (int tries = 0; tries < 2 && found == 0; ++tries) {
      check_mpi(MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, ranks_, &found, &handle, &status), "receiving");
    }
    if (found == 0) return;
    int words = 0;
    MPI_Get_count(&status, MPI_UINT64_T, &words);
    Arriving& entry = arriving_[status.MPI_SOURCE].emplace_back(Arriving{
        {status.MPI_SOURCE, status.MPI_TAG, Bytes(static_cast<std::size_t>(words) * sizeof(u64), '\0')}});
    check_mpi(MPI_Imrecv(entry.message.body.data(), words, MPI_UINT64_T, &handle, &entry.request),
              "receiving");
  }

  std::optional<Message> take_arrived() {
    for (auto from = arriving_.begin(); from != arriving_.end(); ++from) {
      std::list<Arriving>& queue = from->second;
      if (!has_ended(queue.front().request)) continue;
      Message message = std::move(queue.front().message);
      queue.pop_front();
      if (queue.empty()) arriving_.erase(from);
      message.body.resize(
          Unpacker(std::string_view(message.body).substr(message.body.size() - sizeof(u64))).get<u64>());
      ++received_;
      return message;
    }
    return std::nullopt;
  }

  const World& world_;
  MPI_Comm ranks_ = MPI_COMM_NULL;
  std::deque<Sending> sending_;
  std::map<int, std::list<Arriving>> arriving_;  // from each rank, in order
  std::vector<u64> sent_;                        // to each rank
  u64 received_ = 0;
};

}  // namespace

std::unique_ptr<Mailbox> open_mpi_mailbox(const World& world) { return std::make_unique<MpiMailbox>(world); }

}  // namespace dynscan
