// Messages between ranks. Sending never waits, and the messages from one rank to another keep their order.
// One thread uses it.
#pragma once

#include <memory>

#include "cluster/world.hpp"

namespace dynscan {

struct Message {
  int peer = 0;  // the rank that it goes to, or came from
  int kind = 0;
  Bytes body;
};

class Mailbox {
 public:
  explicit Mailbox(const World& world);
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox();

  void send(Message message);
  std::optional<Message> receive();
  // Collective. Drops whatever is still on its way.
  void close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace dynscan
