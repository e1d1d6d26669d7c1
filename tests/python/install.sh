#!/bin/sh
# Installs the package in each way into a new environment, and runs an example there. pip needs a package index for it.
. tests/harness/harness.sh

# Only the packaging is under test, so the library is built as cheaply as it can be.
export OPT=-O0 PATH="/usr/lib/ccache:$PATH" PIP_DISABLE_PIP_VERSION_CHECK=1
unset BUILD LIBDIR SUMFACT_DIR PYTHONPATH
pip="$scratch/env/bin/python -m pip --quiet"

prepare() {
  mkdir "$scratch/repository"
  git ls-files -z --cached --others --exclude-standard | tar --null --ignore-failed-read -cT - | tar -xC "$scratch/repository"
  cd "$scratch/repository"
  git init -q .
  git add .
  git -c user.name=test -c user.email=test@example.com commit -qm test
  "$PYTHON" -m build --sdist --outdir "$scratch/dist" .
  "$PYTHON" -m venv "$scratch/env"
  $pip wheel --no-deps --wheel-dir "$scratch/dist" .
}

example_runs() {
  cd "$scratch"
  [ "$(env/bin/python repository/python/examples/mass.py)" = "mass: 8.000000" ]
}

installs() {
  $pip uninstall --yes sumfact
  $pip install --no-compile "$1"
  example_runs
  test -f "$scratch"/env/lib/python*/site-packages/sumfact/include/ceed/types.h
}

# The README's program, with the file that it writes read back.
solves_the_plate() {
  installs "$1"
  cp repository/examples/meshes/plate.msh .
  sed -n '/^```python/,/^```$/{/^```/!p;}' repository/README.md >plate.py
  rm -f plate.vtu
  env/bin/python plate.py
  env/bin/python -c 'import meshio; assert abs(meshio.read("plate.vtu").point_data["u"].min() - 20) < 1e-6'
}

uses_another_library() {
  package=$(echo "$scratch"/env/lib/python*/site-packages/sumfact)
  mkdir "$scratch/other prefix"
  mv "$package/lib" "$package/include" "$scratch/other prefix"
  example_runs 2>&1 | grep SUMFACT_DIR
  export SUMFACT_DIR="$scratch/other prefix"
  example_runs
}

if ! git rev-parse --git-dir >/dev/null 2>&1; then
  skip install "this is not a git checkout"
elif [ ! -x .deps/python/bin/python ]; then
  skip_missing install "the Python environment"
else
  check packages_build prepare
  check wheel_installs solves_the_plate "$(echo "$scratch"/dist/*.whl)[symbolic,fem]"
  check source_package_installs installs "$(echo "$scratch"/dist/*.tar.gz)"
  check git_url_installs solves_the_plate "sumfact[fem] @ git+file://localhost$scratch/repository"
  check package_uses_an_installed_library uses_another_library
fi
