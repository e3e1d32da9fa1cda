"""Writes the small wheels that standard input describes into a folder."""

import json
import sys
import zipfile
from pathlib import Path

for wheel in json.load(sys.stdin):
    name, version, tag = wheel["name"], wheel["version"], wheel.get("tag", "py3-none-any")
    record = f"{name}-{version}.dist-info"
    needs = "".join(f"Requires-Dist: {need}\n" for need in wheel.get("needs", []))
    files = {
        f"{name}/__init__.py": f"VERSION, TAG = {version!r}, {tag!r}\n"
        f"def main(): print('{name} command', VERSION)\n",
        f"{record}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
        f"{record}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        f"{record}/entry_points.txt": f"[console_scripts]\n{name}-cli = {name}:main\n",
    }
    files[f"{record}/RECORD"] = "".join(f"{file},,\n" for file in [*files, f"{record}/RECORD"])
    with zipfile.ZipFile(Path(sys.argv[1], f"{name}-{version}-{tag}.whl"), "w") as archive:
        for file, text in files.items():
            archive.writestr(file, text)
