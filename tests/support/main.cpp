#include <gtest/gtest.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

namespace {

// mpirun listens on every interface, and has no option against it. Where the system allows, the tests
// get a network of their own that has nothing but loopback.
void isolate_network() {
  if (unshare(CLONE_NEWNET) != 0) return;
  ifreq request{.ifr_ifrn = {"lo"}, .ifr_ifru = {.ifru_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING}};
  const int handle = socket(AF_INET, SOCK_DGRAM, 0);
  ioctl(handle, SIOCSIFFLAGS, &request);
  close(handle);
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  isolate_network();
  return RUN_ALL_TESTS();
}
