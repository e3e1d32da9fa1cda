#!/bin/bash
# Installs what the testbed needs, on Debian, as root. Whatever is already there is skipped.
set -euo pipefail
source "$(dirname "$0")/paths.sh"

if [ "$(uname -s) $(id -u)" != "Linux 0" ]; then
  echo "The testbed needs Linux and root: it makes network namespaces and runs containerd." >&2
  exit 1
fi
if ! command -v micromamba >/dev/null; then
  echo "The testbed gets Kubernetes from conda-forge; put micromamba on PATH." >&2
  exit 1
fi

packages=(containerd runc containernetworking-plugins etcd-server iproute2 iptables busybox-static
  openssl procps curl)
installed=$(dpkg-query -W -f '${db:Status-Status}\n' "${packages[@]}" 2>/dev/null | grep -cx installed || true)
if [ "$installed" != "${#packages[@]}" ]; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
fi

# conda_env PREFIX PACKAGE…
conda_env() {
  if [ "$(cat "$1/.packages" 2>/dev/null)" != "${*:2}" ]; then
    rm -rf "$1"
    micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}"
    echo "${*:2}" >"$1/.packages"
  fi
}

conda_env "$TOOLS" kubernetes-server kubernetes-node kubernetes-client coredns minio-server
conda_env "$PROMETHEUS" prometheus
# It has no IPython on purpose: the runner must bring its own.
conda_env "$POD_ENV" python=3.12 pip scikit-learn pandas matplotlib-base
conda_env "$TESTBED/python3.9/opt" python=3.9

if [ ! -e "$METADATA/.installed" ]; then
  "$TESTBED/python3.9/opt/bin/python3" -m venv --clear "$METADATA"
  "$METADATA/bin/pip" install --quiet --disable-pip-version-check ml-metadata
  touch "$METADATA/.installed"
fi

# The build of PyTorch without MKL is 600 MB smaller.
conda_env "$TRAINING_ENV" python=3.12 pip 'pytorch=*=cpu_generic*'
if [ ! -e "$TRAINING_ENV/.tensorflow" ]; then
  pip=("$TRAINING_ENV/bin/pip" install --quiet --no-compile --root-user-action ignore)
  "${pip[@]}" tensorflow-cpu
  # conda-forge's optree needs a newer libstdc++ than the one that TensorFlow loads.
  "${pip[@]}" --force-reinstall --no-deps optree
  # Pods cannot write bytecode, and only what is imported is worth compiling.
  env -u PYTHONDONTWRITEBYTECODE "$TRAINING_ENV/bin/python3" -c 'import tensorflow, keras'
  touch "$TRAINING_ENV/.tensorflow"
fi
mkdir -p "$TESTBED/training-image/opt"
ln -sfn "$TRAINING_ENV/bin" "$TESTBED/training-image/opt/bin"

# Like a stock notebook image: the pod's Python with JupyterLab on top. kubeflow.sh adds Slipway.
if [ ! -e "$TESTBED/notebook/opt/bin/jupyter-lab" ]; then
  "$POD_ENV/bin/python3" -m venv --clear --system-site-packages "$TESTBED/notebook/opt"
  "$TESTBED/notebook/opt/bin/pip" install --quiet 'jupyterlab>=4.2,<5'
fi
