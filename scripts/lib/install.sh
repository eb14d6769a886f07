# shellcheck shell=bash disable=SC2154  # with-env and environment.sh set the variables.
# The set-up steps. Each can be repeated, and none writes to the checkout.

TORCH_CPU_INDEX=https://download.pytorch.org/whl/cpu

# Runs a command with its output in the log, and shows the log's end if it fails.
logged() {
  "$@" >"$env/log" 2>&1 && return
  tail -n 25 "$env/log"
  fail "set-up failed. The whole output is in $env/log"
}

# The marker outlives only a pip that was killed, and makes the next set-up start afresh.
pip_install() {
  local status=0
  touch "$env/installing"
  _ROS_WHEELS_BOOTSTRAP_COMPLETE=1 "$venv/bin/python" -m pip install \
    --disable-pip-version-check --no-input --constraint "$env/constraints.txt" "$@" || status=$?
  ((status > 128)) || rm "$env/installing"
  return "$status"
}

create_venv() {
  local python
  python=$(find_python)
  check_system "$python"
  say "setting up $env. This takes a few minutes, once."
  touch "$env/installing"
  rm -rf "$env"/{build,done,install,venv}
  mkdir "$env/done"
  logged "$python" -m venv ${underlay:+--system-site-packages} "$venv"
  rm "$env/installing"
}

# Holds a sourced ROS's NumPy at its version, which its compiled packages were built against.
write_constraints() {
  : >"$env/constraints.txt"
  [[ -n $underlay ]] || return 0
  local numpy
  numpy=$("$venv/bin/python" -c 'import numpy; print(numpy.__version__)' 2>/dev/null) ||
    fail "the sourced ROS 2 has no NumPy. On Debian or Ubuntu: sudo apt install python3-numpy"
  {
    echo "numpy==$numpy"
    [[ $numpy != 1.* ]] || cat "$root/requirements/numpy-1.txt"
    [[ $numpy != 1.21.* ]] || cat "$root/requirements/numpy-1.21.txt"
  } >"$env/constraints.txt"
}

install_ros() {
  write_constraints
  logged pip_install -r "$root/requirements/build.txt"
  [[ -n $wheels ]] || return 0
  say "installing the ROS 2 $wheels wheels"
  logged pip_install -r "$root/requirements/$wheels.txt"
  # These name include folders of the machine that built the wheels, which CMake refuses.
  sed -i -E '/INTERFACE_INCLUDE_DIRECTORIES/ s#/opt/python/[^;"]*;?##g' \
    "$venv"/share/*/cmake/*Export.cmake
}

# Installs through links, so that the source stays live but launch/ and test/ are not importable.
install_package() {
  local extras=opensmile,plots,webrtc${1:+,$1} prefix=$env/install/affect_sensing
  say "installing affect_sensing[$extras]"
  write_constraints
  mkdir -p "$prefix/python"
  ln -sfn -t "$prefix/python" "$root"/{affect_sensing,package.xml,resource,setup.py}
  logged pip_install --use-pep517 --no-build-isolation --editable "$prefix/python[$extras]"
  (
    cd "$prefix/python" || exit
    logged "$venv/bin/python" setup.py install_scripts --install-dir "$prefix/lib/affect_sensing"
  )
}

# A link for each file, because ros2 launch does not look into linked folders.
install_share() {
  local folder share=$env/install/affect_sensing/share
  rm -rf "$share"
  mkdir -p "$share"/{affect_sensing,ament_index/resource_index/packages}
  touch "$share/ament_index/resource_index/packages/affect_sensing"
  for folder in "$root"/{config,launch,package.xml,samples}; do
    [[ ! -e $folder ]] || cp --recursive --symbolic-link "$folder" "$share/affect_sensing"
  done
}

# Builds from a copy, because ROS's generators trip over unusual paths.
install_interface() (
  local build=$env/build/$1 prefix=$env/install/$1
  say "building $1"
  rm -rf "$build" "$prefix"
  mkdir -p "$build"
  cp --recursive "$(interface_source "$1")" "$build/source"
  enter_ros
  logged cmake -S "$build/source" -B "$build" -DBUILD_TESTING=OFF \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib -DPYTHON_INSTALL_DIR=python \
    -DPython3_EXECUTABLE="$venv/bin/python" -DPYTHON_EXECUTABLE="$venv/bin/python"
  logged cmake --build "$build" --parallel "$(nproc)" --target install
  rm -rf "$build"
)

install_adapt() {
  say "installing the libraries for adapting and scoring"
  logged pip_install -r "$root/requirements/adapt.txt"
}

install_torch_for_cpu() {
  local torch=(--no-deps -r "$root/requirements/torch-cpu.txt")
  pip_install "${torch[@]}" ||
    pip_install "${torch[@]}" --index-url "$TORCH_CPU_INDEX" --retries 1 --timeout 15
}

install_train() {
  if ! "$venv/bin/python" -m pip show --quiet torch >/dev/null 2>&1; then
    say "installing PyTorch"
    install_torch_for_cpu >"$env/log" 2>&1 ||
      say "found no CPU build of PyTorch. The default build may take several gigabytes."
  fi
  install_package train
}

install_dev() {
  say "installing the linters and pytest"
  logged pip_install -r "$root/requirements/dev.txt"
}
