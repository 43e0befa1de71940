#!/bin/sh
# Runs rankwatch on the Node that came with it.
root=$(dirname "$(dirname "$(readlink -f "$0")")")
exec "$root/node/bin/node" "$root/bin/rankwatch.js" "$@"
