"""The installed library, used as its documentation says."""
import itertools
import json
import os
import re
import subprocess

import pytest

from programs import BUILD, ROOT


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def code_block(language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs/libsanki.md").read_text(), re.S)[1]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    output("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder)
    return folder


def test_the_documented_example_builds_and_runs(root):
    description, = root.rglob("libsanki.pc")
    library, = root.rglob("libsanki.so.0")
    flags = output("pkg-config", "--cflags", "--libs", "libsanki", env={
        **os.environ, "PKG_CONFIG_PATH": description.parent, "PKG_CONFIG_SYSROOT_DIR": root})
    # A library built with sanitizers needs the same compiler and sanitizers in its user.
    words = json.loads((BUILD / "compile_commands.json").read_text())[0]["command"].split()
    compiler = itertools.takewhile(lambda word: not word.startswith("-"), words)
    sanitizers = [word for word in words if word.startswith("-fsanitize=")]
    (root / "example.c").write_text(code_block("c"))
    output(*compiler, "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "example.c", "-o",
           "example", *flags.split(), *sanitizers, cwd=root)
    printed = output(root / "example", env={**os.environ, "LD_LIBRARY_PATH": library.parent})
    assert printed == code_block("text")


def test_the_library_exports_exactly_its_header(root):
    header, = root.rglob("sanki.h")
    library, = root.rglob("libsanki.so.0")
    declared = set(re.findall(r"\b(sanki_\w+)\(", header.read_text())) - {"sanki_find_ggn"}
    assert set(re.findall(r" T (\w+)", output("nm", "-D", library))) == declared
