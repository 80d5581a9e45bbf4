"""Studies, results and the window, in a real Jupyter kernel."""

import base64
import pickle
import re
import subprocess
import sys
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from jupyter_client.manager import run_kernel
from PIL import Image

import variscope
from variscope import InputError
from variscope.gui import notebook

TURNS = np.linspace(0, 2 * np.pi, 60, endpoint=False)
FRAME = pd.DataFrame({"a": np.cos(TURNS), "b": np.sin(TURNS)}, pd.RangeIndex(100, 220, 2, name="n"))


def run(kernel, code):
    """What the cell shows, by MIME type."""
    shown = {}
    reply = kernel.execute_interactive(
        code, timeout=240, output_hook=lambda out: shown.update(out["content"].get("data", {}))
    )
    assert reply["content"]["status"] == "ok", reply["content"]
    return shown


@pytest.mark.skipif(sys.platform != "linux", reason="needs an X screen")
def test_a_notebook_shows_plots_and_carries_on_beside_the_window(screen, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    FRAME.to_csv(tmp_path / "<b>ring.csv", index=False)
    with run_kernel(cwd=tmp_path) as kernel:
        page = run(kernel, "import sys, variscope; (study := variscope.analyse('<b>ring.csv'))")
        assert "Betti numbers 1, 1" in page["text/html"] and "<b>ring" not in page["text/html"]
        pictures = re.findall(r'src="data:image/png;base64,([^"]+)', page["text/html"])
        assert len(pictures) >= 2
        assert all(np.std(Image.open(BytesIO(base64.b64decode(p)))) > 5 for p in pictures)
        assert "<sup>2</sup>" in run(kernel, "study.result('equations')")["text/html"]
        run(kernel, "window = variscope.show(study)")
        try:
            state = run(kernel, "window.is_open, 'PySide6' in sys.modules")["text/plain"]
            assert state == "(True, False)"
            # The star in the title says that a sample has arrived, and is not yet saved.
            pid = run(kernel, "window._process.pid")["text/plain"]
            search = "xdotool", "search", "--sync", "--all", "--pid", pid, "--name", r"Untitled\*"
            subprocess.run(search, check=True, timeout=240, capture_output=True)
        finally:
            assert "closed" in run(kernel, "window.close(); window")["text/plain"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
def test_with_no_screen_show_says_what_to_do(monkeypatch):
    for name in "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM":
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(InputError, match="no screen"):
        variscope.show(FRAME)


def test_without_qt_the_words_still_show(monkeypatch):
    def fail(*_):
        raise ImportError("libGL.so.1")

    monkeypatch.setattr(notebook._painters, "call", fail)
    page = variscope.global_dimension(FRAME, "twonn")._repr_html_()
    assert "Global dimension" in page and "libGL.so.1" in page


def test_frames_keep_the_index_when_rows_are_dropped():
    holed = FRAME.copy()
    holed.iloc[3, 0] = np.nan
    result = variscope.analyse(holed, drop_bad_rows=True).result("local", method="pca")
    frame = pickle.loads(pickle.dumps(result)).to_frame()
    assert frame.index.equals(FRAME.index.delete(3))
    assert np.array_equal(frame["dimension"], result.dimension)
    with pytest.raises(InputError, match="no value for each point"):
        variscope.global_dimension(FRAME, "twonn").to_frame()
