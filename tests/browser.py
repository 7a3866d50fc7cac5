"""Open a page in headless Chromium, with its tables unfolded, and list what is wrong with it."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

# The page lies in a frame, since a window cannot be as narrow as a phone.
WATCH = "<script>faults = []; onerror = (message) => faults.push(message)</script>"
INSPECT = """
const frame = document.querySelector("iframe").contentWindow, page = frame.document;
const faults = frame.faults, links = [...page.links].map((link) => link.getAttribute("href"));
page.querySelectorAll("details").forEach((part) => part.open = true);
const root = page.documentElement;
if (root.scrollWidth > root.clientWidth) faults.push(`overflow to ${root.scrollWidth}`);
faults.push(...links.filter((link) => link[0] == "#" && !page.getElementById(link.slice(1))));
for (const image of page.images) if (!image.naturalWidth) faults.push("a broken picture");
document.body.textContent = JSON.stringify([faults, links.filter((link) => link[0] != "#")]);
"""
OFFLINE = [
    *["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
    *["--disable-background-networking", "--disable-component-update"],
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


def faults_of(page, width, scratch):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("it needs chromium")
    source = html.escape(page.read_text().replace("<", f"{WATCH}<", 1))
    frame = f'<iframe width="{width}" height="800" srcdoc="{source}"></iframe>'
    harness = scratch / "harness.html"
    harness.write_text(
        f'<meta charset="utf-8">{frame}<script>onload = () => {{{INSPECT}}}</script>'
    )
    options = [*OFFLINE, f"--user-data-dir={scratch / 'profile'}", "--dump-dom"]
    options += ["--no-sandbox"] * (os.geteuid() == 0)
    ran = subprocess.run(
        [chromium, *options, harness.as_uri()], capture_output=True, text=True, timeout=120
    )
    faults, links = json.loads(html.unescape(re.search("<body>(.*)</body>", ran.stdout)[1]))
    return faults + [link for link in links if not (page.parent / link).is_file()]
