# shellcheck shell=bash
# Repeats a command until it succeeds, for at most `patience` seconds.
await() {
  local deadline=$((SECONDS + ${patience:-90}))
  until "$@"; do
    [[ $SECONDS -lt $deadline ]] || { echo "gave up waiting for: $*" >&2 && return 1; }
    sleep 0.1
  done
}
