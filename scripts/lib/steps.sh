# shellcheck shell=bash disable=SC2154  # with-env and environment.sh set the variables.
# Decides which set-up steps are due, and runs them. install.sh has the steps themselves.

interface_source() {
  case $1 in
    affect_sensing_msgs) echo "$root/$1" ;;
    *) echo "$root/scripts/interfaces/$1" ;;
  esac
}

# A step is due when this differs from what it was after the step last succeeded.
fingerprint() (
  shopt -s nullglob
  cd "$root" || exit
  {
    cat scripts/lib/install.sh requirements/build.txt ${wheels:+"requirements/$wheels.txt"}
    case $1 in
      package | train) cat setup.py requirements/numpy-*.txt ;;
      adapt | dev) cat "requirements/$1.txt" ;;
      share) printf '%s\n' {config,launch,samples}/*.* ;;
      *_msgs) cd "$(interface_source "$1")" && sha256sum CMakeLists.txt package.xml {msg,srv}/* ;;
    esac
  } | sha256sum
)

is_done() {
  [[ -f $env/done/$1 && $(<"$env/done/$1") == "$(fingerprint "$1")" ]]
}

# False after a killed pip, which may leave half a package, or once the base Python is gone.
is_intact() {
  [[ -x $venv/bin/python && ! -e $env/installing ]]
}

all_done() {
  local step
  for step; do
    is_done "$step" || return
  done
}

run_steps() (
  # shellcheck source=scripts/lib/install.sh
  source "$root/scripts/lib/install.sh"
  # shellcheck source=scripts/lib/system.sh
  source "$root/scripts/lib/system.sh"
  trap 'exit 130' INT

  command -v flock >/dev/null || fail "flock is missing. Install the package util-linux."
  mkdir -p "$env"
  exec 9>"$env/lock"
  if ! flock --nonblock 9; then
    say "waiting for another set-up of $env"
    flock 9
  fi

  is_intact || create_venv
  local step inputs
  for step; do
    is_done "$step" && continue
    inputs=$(fingerprint "$step")
    rm -f "$env/done/$step"
    case $step in
      *_msgs) install_interface "$step" ;;
      *) "install_$step" ;;
    esac
    echo "$inputs" >"$env/done/$step"
  done
)

# Takes the extras. A ready environment takes no lock, so it never waits for another's extras.
set_up() {
  local extra steps=(ros package share "${interfaces[@]}" "$@")
  for extra; do
    [[ $extra =~ ^(adapt|train|dev)$ ]] ||
      fail "AFFECT_SENSING_EXTRAS has '$extra', not adapt, train or dev."
    # Only the tests enter this one, as it has the name of another package.
    [[ $extra != dev ]] || steps+=(mgonzs13_audio_common_msgs)
  done
  if ! { [[ -x $venv/bin/python ]] && all_done "${steps[@]}"; }; then
    run_steps "${steps[@]}"
  fi
}
