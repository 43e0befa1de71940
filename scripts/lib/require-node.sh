# Sourced by the entry points. In shell, because a missing or old Node cannot run the check itself.
node_version=$(node --version 2>/dev/null) || node_version=
case $node_version in
  '' | v?.* | v1?.* | v20.?.* | v20.1[0-8].*)
    echo "rankwatch needs Node 20.19 or newer, but found ${node_version:-no node on PATH}." >&2
    echo "Get it from https://nodejs.org/en/download (unpacking it in your home folder is enough)." >&2
    exit 1
    ;;
esac
