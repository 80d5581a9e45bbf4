"""An application that draws figures without a screen."""

import os
from importlib.resources import files
from pathlib import Path

from PySide6.QtGui import QFont, QFontDatabase, QFontMetrics
from PySide6.QtWidgets import QApplication

from . import app

# Windows's usual face, and then those that it uses for symbols, Chinese, Japanese and Korean.
_WINDOWS_FONTS = "segoeui.ttf", "seguisym.ttf", "msyh.ttc", "msgothic.ttc", "malgun.ttf"


def application() -> QApplication:
    """The one application, made for no screen if there is none yet, and sure to have a font."""
    if not QApplication.instance():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    drawing = app.application()
    # Qt's offscreen platform finds no fonts on Windows, and would draw every letter as a box.
    if not QFontMetrics(drawing.font()).inFontUcs4(ord("a")):
        loaded = [QFontDatabase.addApplicationFont(str(file)) for file in _font_files()]
        font = QFont(drawing.font())
        font.setFamilies(
            [name for id in loaded for name in QFontDatabase.applicationFontFamilies(id)]
        )
        drawing.setFont(font)
    return drawing


def _font_files() -> list[Path]:
    """Those of Windows that exist, and the one that comes with vispy for a system with none."""
    system = Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "Fonts")
    bundled = Path(str(files("vispy") / "util/fonts/data/OpenSans-Regular.ttf"))
    return [
        file for file in (*(system / name for name in _WINDOWS_FONTS), bundled) if file.exists()
    ]
