"""An exported filter.h, compiled with the system's C compiler and called from Python."""

import ctypes
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np

from gazeleak.arrays import FloatArray

DRIVER = """
#include "filter.h"
void run(const uint8_t *key, uint64_t session, uint64_t recording, gl_sample *rows, long count) {
    static gl_filter filter;
    gl_init(&filter, key, session, recording, GL_RATE);
    for (long i = 0; i < count; i++) rows[i] = gl_step(&filter, rows[i]);
}
"""
STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-O2"]


def compiled(folder: Path) -> Callable[[FloatArray, bytes, int, int], FloatArray]:
    """For the filter.h in a folder: a function of rows (n, 7), a key, a session and a recording."""
    (folder / "driver.c").write_text(DRIVER)
    command = ["cc", *STRICT, "-shared", "-fPIC", "driver.c", "-o", "driver.so", "-lm"]
    subprocess.run(command, cwd=folder, check=True)
    library = ctypes.CDLL(str(folder / "driver.so"))

    def run(rows: FloatArray, key: bytes, session: int, recording: int) -> FloatArray:
        out, place = (
            np.array(rows, np.float64, order="C"),
            map(ctypes.c_uint64, (session, recording)),
        )
        library.run(key, *place, ctypes.c_void_p(out.ctypes.data), ctypes.c_long(len(out)))
        return out

    return run
