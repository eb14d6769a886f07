# shellcheck shell=bash
# Where the environment is, and the variables that put a process in it.

SEARCH_PATHS=(AMENT_PREFIX_PATH CMAKE_PREFIX_PATH LD_LIBRARY_PATH PATH PYTHONPATH)
CHOOSE_A_FOLDER="Set AFFECT_SENSING_ENV_HOME to a folder that you can write in."

say() {
  printf 'affect_sensing: %s\n' "$*" >&2
}

fail() {
  say "$@"
  exit 1
}

prepend() {
  export "$1=$2${!1:+:${!1}}"
}

# Prints the prefix of a ROS package that the caller has sourced, or fails.
sourced_prefix() {
  local prefix prefixes
  IFS=: read -ra prefixes <<<"${AMENT_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do
    if [[ -e $prefix/share/ament_index/resource_index/packages/$1 ]]; then
      echo "$prefix"
      return
    fi
  done
  return 1
}

# Undoes an enclosing with-env, whose wheels would pass for a sourced ROS.
leave_environment() {
  [[ -n ${AFFECT_SENSING_ENV:-} ]] || return 0
  local name entry entries kept
  for name in "${SEARCH_PATHS[@]}"; do
    IFS=: read -ra entries <<<"${!name:-}"
    kept=
    for entry in "${entries[@]}"; do
      [[ $entry == "$AFFECT_SENSING_ENV"/* ]] || kept+=${kept:+:}$entry
    done
    export "$name=$kept"
  done
}

# Sets env, venv, underlay (a sourced ROS), wheels (the distribution otherwise) and interfaces.
locate_environment() {
  local home key
  home=${AFFECT_SENSING_ENV_HOME:-${XDG_CACHE_HOME:-${HOME:-}/.cache}/affect_sensing/envs}
  [[ $home != /.cache/* ]] || fail "HOME is not set. $CHOOSE_A_FOLDER"
  if [[ $home != /* || $home == *[[:space:]:\;]* ]]; then
    fail "ROS cannot build in '$home'." \
      "Set AFFECT_SENSING_ENV_HOME to an absolute path without spaces, colons or semicolons."
  fi

  wheels=
  if ! underlay=$(sourced_prefix rclpy); then
    wheels=${AFFECT_SENSING_ROS:-jazzy}
    [[ $wheels =~ ^(jazzy|kilted)$ ]] || fail "AFFECT_SENSING_ROS is '$wheels', not jazzy or kilted."
  fi

  key=$(sha256sum <<<"${root:?} $underlay ${AFFECT_SENSING_PYTHON:-}")
  env=${home%/}/${wheels:-sourced}-${key:0:12}
  venv=$env/venv
  # An environment that is ready is only read.
  [[ -d $env ]] || { mkdir -p "$home" 2>/dev/null && [[ -w $home ]]; } ||
    fail "cannot set up an environment in $home. $CHOOSE_A_FOLDER"

  interfaces=(affect_sensing_msgs)
  local package
  for package in audio_common_msgs hri_msgs speech_recognition_msgs whisper_msgs; do
    sourced_prefix "$package" >/dev/null || interfaces+=("$package")
  done
}

enter_prefix() {
  prepend AMENT_PREFIX_PATH "$1"
  prepend CMAKE_PREFIX_PATH "$1"
  prepend LD_LIBRARY_PATH "$1/lib"
}

# Python and ROS, without this project's own packages.
enter_ros() {
  export VIRTUAL_ENV=$venv
  prepend PATH "$venv/bin"
  [[ -n $wheels ]] || return 0

  local libraries
  for libraries in "$venv"/lib/python3*/site-packages/ros_*.libs; do
    prepend LD_LIBRARY_PATH "$libraries"
  done
  enter_prefix "$venv"
  export ROS_DISTRO=$wheels ROS_VERSION=2 ROS_PYTHON_VERSION=3
  # Without this, the wheels start every Python twice to set the library path.
  export _ROS_WHEELS_BOOTSTRAP_COMPLETE=1
}

enter_environment() {
  enter_ros
  local package
  for package in "${interfaces[@]}" affect_sensing; do
    enter_prefix "$env/install/$package"
    prepend PYTHONPATH "$env/install/$package/python"
  done
  export AFFECT_SENSING_ENV=$env
}
