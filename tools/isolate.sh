#!/bin/sh
# Runs a command with loopback as its only network, an empty environment but for PATH, GUARD_EVAL and AGENTS,
# and no machine-wide agent settings. Everything that it starts ends with it. It needs Linux, unshare and ip.
exec env -i PATH="$PATH" LANG=C.UTF-8 PYTHONDONTWRITEBYTECODE=1 GUARD_EVAL="$GUARD_EVAL" AGENTS="$AGENTS" \
  unshare --map-root-user --net --mount --pid --fork --kill-child --mount-proc sh -ec '
  ip link set lo up
  for folder in /etc/claude-code /etc/codex /etc/gemini-cli; do
    [ ! -d $folder ] || mount -t tmpfs none $folder
  done
  exec "$@"' sh "$@"
