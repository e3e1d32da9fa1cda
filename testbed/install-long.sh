#!/bin/bash
# Fetches what the long tier needs, since nothing inside the testbed reaches the internet: R's
# kernel, a kernel with Transformers, which no image has, and a small model from Hugging Face.
set -euo pipefail
source "$(dirname "$0")/paths.sh"
top=$TESTBED/fine-tuning

if [ ! -e "$TESTBED/r/share/jupyter/kernels/ir" ]; then
  micromamba create --yes --quiet --prefix "$TESTBED/r" --override-channels --channel conda-forge r-irkernel
fi

if [ ! -e "$top/.installed" ]; then
  "$TRAINING_ENV/bin/python3" -m venv --clear --system-site-packages "$top/kernel"
  "$top/kernel/bin/pip" install --quiet --disable-pip-version-check ipython transformers accelerate
  HF_HOME=$top/models/huggingface HF_HUB_DISABLE_TELEMETRY=1 "$top/kernel/bin/python3" - <<'PYTHON'
from transformers import AutoModel, AutoTokenizer

for kind in (AutoModel, AutoTokenizer):
    kind.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
PYTHON
  chmod -R a+rwX "$top/models"
  touch "$top/.installed"
fi
