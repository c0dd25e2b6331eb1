"""The library, built and used as its documentation says."""
import itertools
import json
import os
import re
import shutil
import subprocess

import pytest

from programs import BUILD, ROOT

MANUAL = (ROOT / "docs/libsanki.md").read_text()
EXAMPLES = re.findall("```c\n(.*?)```.*?```text\n(.*?)```", MANUAL, re.S)


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def compiler_of(build):
    """A library built with sanitizers needs the same compiler and sanitizers in its user."""
    words = json.loads((build / "compile_commands.json").read_text())[0]["command"].split()
    return [*itertools.takewhile(lambda word: not word.startswith("-"), words),
            *(word for word in words if word.startswith("-fsanitize="))]


def check_examples(folder, build, **environment):
    environment = {**os.environ, **environment}
    flags = output("pkg-config", "--cflags", "--libs", "libsanki", env=environment)
    assert EXAMPLES
    for source, printed in EXAMPLES:
        (folder / "example.c").write_text(source)
        output(*compiler_of(build), "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror",
               "example.c", "-o", "example", *flags.split(), cwd=folder)
        assert output(folder / "example", env=environment) == printed


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    output("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder)
    return folder


def test_the_examples_run_on_the_installed_library(root):
    description, = root.rglob("libsanki.pc")
    library, = root.rglob("libsanki.so.0")
    check_examples(root, BUILD, PKG_CONFIG_LIBDIR=description.parent, PKG_CONFIG_SYSROOT_DIR=root,
                   LD_LIBRARY_PATH=library.parent)


def test_the_library_builds_alone_and_works_from_its_build_tree(tmp_path):
    build = tmp_path / "build"
    shutil.copy(output("pkg-config", "--variable=pcfiledir", "libcrypto").strip() + "/libcrypto.pc",
                tmp_path)
    output("meson", "setup", build, ROOT, "-Ddaemon=false", "-Dbuildtype=plain",
           env={**os.environ, "PKG_CONFIG_LIBDIR": tmp_path, "PKG_CONFIG_PATH": ""})
    output("ninja", "-C", build)
    found = json.loads(output("meson", "introspect", build, "--dependencies"))
    assert [each["name"] for each in found] == ["libcrypto"]
    check_examples(tmp_path, build, PKG_CONFIG_LIBDIR=build / "meson-uninstalled")


def test_the_library_exports_exactly_its_header(root):
    header, = root.rglob("sanki.h")
    library, = root.rglob("libsanki.so.0")
    declared = set(re.findall(r"\b(sanki_\w+)\(", header.read_text())) - {"sanki_find_ggn"}
    assert set(re.findall(r" T (\w+)", output("nm", "-D", library))) == declared
