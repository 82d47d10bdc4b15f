"""Attaches dfpeek to Beam when a Python process imports it.

Every Python process under `dfpeek run` loads this module, so it does little and uses no recent
syntax.
"""

import importlib.machinery
import importlib.util
import os
import sys
import types

DIRECTORY = os.path.dirname(os.path.abspath(__file__))


class BeamFinder:
    """Lets the other finders locate Beam, and patches Beam after its import."""

    def find_spec(self, name: str, *_: object) -> "importlib.machinery.ModuleSpec | None":
        if name != "apache_beam":
            return None
        specs = (
            finder.find_spec(name, None)
            for finder in sys.meta_path
            if finder is not self and hasattr(finder, "find_spec")
        )
        spec = next(filter(None, specs), None)
        if spec is None or not hasattr(spec.loader, "exec_module"):
            return spec
        execute_module = spec.loader.exec_module  # type: ignore[union-attr]

        def execute_and_patch(module: types.ModuleType) -> None:
            execute_module(module)
            # A zip archive has one loader for all its modules.
            if module is sys.modules.get("apache_beam") and "dfpeek_runners" not in sys.modules:
                # The program may have replaced sys.path.
                if DIRECTORY not in sys.path:
                    sys.path.append(DIRECTORY)
                importlib.import_module("dfpeek_runners").patch_beam()

        spec.loader.exec_module = execute_and_patch  # type: ignore[method-assign,union-attr]
        return spec


def run_next_sitecustomize() -> None:
    """Runs the module that this one hides, such as Debian's or a coverage tool's."""
    paths = [path for path in sys.path if not os.path.exists(f"{path}/dfpeek_runners.py")]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", paths)
    if spec is not None and spec.loader is not None:
        module = sys.modules["sitecustomize"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


sys.meta_path.insert(0, BeamFinder())  # type: ignore[arg-type]
run_next_sitecustomize()
