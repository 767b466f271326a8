// Messages between ranks. Sending never waits, and the messages from one rank to another keep their order.
// One thread uses it.
#pragma once

#include <deque>
#include <optional>

#include "base/bytes.hpp"

namespace dynscan {

struct Message {
  int peer = 0;  // the rank that it goes to, or came from
  int kind = 0;
  Bytes body;
};

// That of a rank which is alone, and writes only to itself.
class Mailbox {
 public:
  virtual ~Mailbox() = default;

  virtual void send(Message message) { to_self_.push_back(std::move(message)); }
  virtual std::optional<Message> receive() {
    if (to_self_.empty()) return std::nullopt;
    Message message = std::move(to_self_.front());
    to_self_.pop_front();
    return message;
  }
  // Whether a large message is under way, which moves only while receive() is called.
  virtual bool is_busy() const { return false; }
  // Collective. Drops whatever is still on its way.
  virtual void close() {}

 private:
  std::deque<Message> to_self_;
};

}  // namespace dynscan
