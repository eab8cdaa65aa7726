# Only exit code 2 denies a call, so every failure of proctor is turned into that.
if command -v proctor >/dev/null; then
  proctor hook || exit 2
  exit 0
fi

# Without proctor, work in a study stops and work elsewhere goes on.
folder=$PWD
while [ -n "$folder" ]; do
  if [ -d "$folder/.proctor" ]; then
    echo "This is a proctor study, and proctor is not on PATH. Ask the user to put it there." >&2
    exit 2
  fi
  folder=${folder%/*}
done
