# shellcheck shell=bash
# Shared by the scripts. All that it prints goes to standard error and it reads no input, so that
# the program's own streams stay clean.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
# shellcheck disable=SC2034
build_packages=(g++ cmake make pkg-config libgmp-dev libcli11-dev libfmt-dev nlohmann-json3-dev
  libprimesieve-dev libssl-dev libmicrohttpd-dev)

say() { printf 'modlane: %s\n' "$*" >&2; }

# Both ends of a pipeline may be here at once. The lock lasts until the subshell ends.
take_turn() {
  mkdir -p "$root/build"
  exec </dev/null 9>"$root/build/.lock"
  flock 9
}

# Runs an apt-get command, and tries again for ten minutes while another program holds one of apt's
# locks, as updates do on a machine that has just started. apt's own time-out covers only dpkg's.
when_apt_is_free() {
  local log deadline=$((SECONDS + 600)) told=
  until log=$("$@" 2>&1); do
    if [[ $log != *"Could not get lock"* ]] || ((SECONDS > deadline)); then
      printf '%s\n' "$log" >&2
      return 1
    fi
    [[ $told ]] || say "waiting for another program that is using apt"
    told=1
    sleep 2
  done
}

# Installs the missing packages on Debian and Ubuntu. Where it cannot, it lists them and carries on,
# as they may have come from somewhere else.
install_packages() (
  local package apt missing=() as_root=()
  take_turn
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    [[ -x $root/build/modlane ]] || say "this needs your system's equivalents of these Debian packages: $*"
    return
  fi
  for package; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  say "installing with apt-get: ${missing[*]}"
  {
    apt=("${as_root[@]}" env LC_ALL=C DEBIAN_FRONTEND=noninteractive apt-get -qq)
    when_apt_is_free "${apt[@]}" update || true
    when_apt_is_free "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
  } >&2 9>&- || say "that failed; as root, run: apt-get install ${missing[*]}"
)

# provide_nvcc ENVIRONMENT puts nvcc on the PATH. If the machine has none, it goes into that Python
# environment.
provide_nvcc() {
  local toolkit
  PATH=$PATH:/usr/local/cuda/bin
  if command -v nvcc >/dev/null; then return; fi
  say "installing nvcc with pip, into $1"
  "$1/bin/pip" install --quiet 'cuda-toolkit[nvcc,nvvm,crt,cudart,cccl]==13.0.2'
  toolkit=$(echo "$1"/lib/python3*/site-packages/nvidia/cu13)
  # CMake looks for the names that the full toolkit has.
  ln -sfn lib "$toolkit/lib64"
  ln -sf libcudart.so.13 "$toolkit/lib/libcudart.so"
  PATH=$PATH:$toolkit/bin
}

# Turns the lines of Make and Ninja into a percentage: in place on a terminal, and otherwise a line
# for each tenth. A build of a few seconds says nothing.
show_progress() {
  local line percent shown=0 start=$SECONDS
  while read -r line; do
    if [[ $line =~ ^\[\ *([0-9]+)%\] ]]; then
      percent=${BASH_REMATCH[1]}
    elif [[ $line =~ ^\[([0-9]+)/([0-9]+)\]\ (Building|Linking) ]]; then
      percent=$((100 * BASH_REMATCH[1] / BASH_REMATCH[2]))
    else
      continue
    fi
    ((SECONDS - start >= 5)) || continue
    if [[ -t 2 ]]; then
      printf '\rmodlane: %d%% built' "$percent" >&2
      shown=$percent
    elif ((percent / 10 > shown / 10)); then
      say "$percent% built"
      shown=$percent
    fi
  done
  [[ ! -t 2 ]] || ((shown == 0)) || printf '\r\033[K' >&2
}

# build TARGET [CMAKE OPTION...] builds in build/, and shows the log only if that fails.
build() (
  local target=$1 log=$root/build/build.log
  shift
  set -o pipefail
  take_turn
  [[ -x $root/build/modlane ]] || say "building, which takes a few minutes"
  {
    if (($#)) || [[ ! -x $root/build/modlane ]]; then
      cmake -S "$root" -B "$root/build" "$@"
    fi && cmake --build "$root/build" --target "$target" --parallel "$(nproc)"
  } 2>&1 | tee "$log" | show_progress || {
    tail -n 40 "$log" >&2
    say "the build failed; the whole log is in $log"
    exit 2
  }
)
