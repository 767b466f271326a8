#include "cluster/mailbox.hpp"

#include <deque>

#include "cluster/mpi.hpp"

namespace dynscan {

// Messages travel as 64-bit words, so that one can hold a grid of over 2 GB; the last word is the size.
struct Mailbox::State {
  struct Sending {
    Bytes words;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  const World& world;
  MPI_Comm ranks = MPI_COMM_NULL;
  std::deque<Message> to_self;
  std::deque<Sending> sending;
  std::vector<u64> sent;  // to each rank
  u64 received = 0;

  void forget_delivered() {
    for (int done = 1; !sending.empty() && done != 0;) {
      check_mpi(MPI_Test(&sending.front().request, &done, MPI_STATUS_IGNORE), "sending to another rank");
      if (done != 0) sending.pop_front();
    }
  }
};

Mailbox::Mailbox(const World& world) : state_(std::make_unique<State>(State{world})) {
  check_mpi(MPI_Comm_dup(MPI_COMM_WORLD, &state_->ranks), "connecting the ranks");
  state_->sent.resize(static_cast<std::size_t>(world.size()));
}

Mailbox::~Mailbox() = default;

void Mailbox::send(Message message) {
  if (message.peer == state_->world.rank()) return state_->to_self.push_back(std::move(message));
  State::Sending& entry = state_->sending.emplace_back(State::Sending{std::move(message.body)});
  const u64 size = entry.words.size();
  entry.words.resize(divide_up(size, sizeof(u64)) * sizeof(u64));
  entry.words += Packer().put(size).take();
  ++state_->sent[static_cast<std::size_t>(message.peer)];
  check_mpi(MPI_Isend(entry.words.data(), mpi_count(entry.words.size() / sizeof(u64)), MPI_UINT64_T,
                      message.peer, message.kind, state_->ranks, &entry.request),
            "sending to another rank");
}

std::optional<Message> Mailbox::receive() {
  if (!state_->to_self.empty()) {
    Message message = std::move(state_->to_self.front());
    state_->to_self.pop_front();
    return message;
  }
  if (state_->world.size() == 1) return std::nullopt;
  state_->forget_delivered();
  int found = 0;
  MPI_Message handle = MPI_MESSAGE_NULL;
  MPI_Status status;
  // A probe that finds nothing moves arrived messages to where the next one sees them.
  for (int tries = 0; tries < 2 && found == 0; ++tries) {
    check_mpi(MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, state_->ranks, &found, &handle, &status), "receiving");
  }
  if (found == 0) return std::nullopt;
  int words = 0;
  MPI_Get_count(&status, MPI_UINT64_T, &words);
  Message message{status.MPI_SOURCE, status.MPI_TAG,
                  Bytes(static_cast<std::size_t>(words) * sizeof(u64), '\0')};
  check_mpi(MPI_Mrecv(message.body.data(), words, MPI_UINT64_T, &handle, MPI_STATUS_IGNORE), "receiving");
  message.body.resize(
      Unpacker(std::string_view(message.body).substr(message.body.size() - sizeof(u64))).get<u64>());
  ++state_->received;
  return message;
}

void Mailbox::close() {
  u64 expected = 0;
  check_mpi(MPI_Reduce_scatter_block(state_->sent.data(), &expected, 1, MPI_UINT64_T, MPI_SUM, state_->ranks),
            "closing");
  while (state_->received < expected || !state_->sending.empty()) receive();
  MPI_Comm_free(&state_->ranks);
}

}  // namespace dynscan
