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
    int found = 0;
    MPI_Message handle = MPI_MESSAGE_NULL;
    MPI_Status status;
    // A probe that finds nothing moves arrived messages to where the next one sees them.
    for (int tries = 0; tries < 2 && found == 0; ++tries) {
      check_mpi(MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, ranks_, &found, &handle, &status), "receiving");
    }
    if (found == 0) return std::nullopt;
    int words = 0;
    MPI_Get_count(&status, MPI_UINT64_T, &words);
    Message message{status.MPI_SOURCE, status.MPI_TAG,
                    Bytes(static_cast<std::size_t>(words) * sizeof(u64), '\0')};
    check_mpi(MPI_Mrecv(message.body.data(), words, MPI_UINT64_T, &handle, MPI_STATUS_IGNORE), "receiving");
    message.body.resize(
        Unpacker(std::string_view(message.body).substr(message.body.size() - sizeof(u64))).get<u64>());
    ++received_;
    return message;
  }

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

  void forget_delivered() {
    for (int done = 1; !sending_.empty() && done != 0;) {
      check_mpi(MPI_Test(&sending_.front().request, &done, MPI_STATUS_IGNORE), "sending to another rank");
      if (done != 0) sending_.pop_front();
    }
  }

  const World& world_;
  MPI_Comm ranks_ = MPI_COMM_NULL;
  std::deque<Sending> sending_;
  std::vector<u64> sent_;  // to each rank
  u64 received_ = 0;
};

}  // namespace

std::unique_ptr<Mailbox> open_mpi_mailbox(const World& world) { return std::make_unique<MpiMailbox>(world); }

}  // namespace dynscan
