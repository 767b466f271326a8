"""The examples and links in the README and in every page of docs/."""

import functools
import os
import re
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
WALKS = [ROOT / "README.md", ROOT / "docs/tutorial.md"]
DYNSCAN = Path(os.environ["DYNSCAN"])
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
NO_COMPILER = "/no/such/compiler"
# What a page's examples take for granted, and what its fragments of a config are put into.
MODEL = "dv/dt=I-v\npar I=1\ndone\n"
HOSTS = [
    {
        "system": f"system: {{type: {kind}, state: {{x: 0.1, y: 0}}, parameters: {{r: 3, a: 1, b: 0}}, {rule}}}\n",
        "orbit": f"orbit: {{{length}: 10000}}\n",
        "analysis": "analysis: {statistics: [mean]}\n",
    }
    for kind, length, rule in [
        ("map", "steps", "equations: {x: r*x*(1 - x), y: a*x + b*y}"),
        ("ode", "time", "equations: {x: y, y: r*b - a*x}"),
    ]
]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def blocks(page):
    """Each fenced block's language and text, and the file that the prose before it says to save it as."""
    parts = FENCE.split(page.read_text(encoding="utf-8"))
    for prose, language, text in zip(parts[0::3], parts[1::3], parts[2::3], strict=False):
        saved = re.search(r"as\s+`([\w.]+)`:\s*$", prose)
        yield language, text, saved and saved[1]


def lines_of(script):
    return [line for line in script.replace("\\\n", " ").splitlines() if shlex.split(line, comments=True)]


def commands_of(script):
    """The arguments of each call of dynscan, also under a launcher."""
    for line in lines_of(script):
        words = shlex.split(line, comments=True)
        if "dynscan" in words[:-1]:
            yield words[words.index("dynscan") + 1 :]


def pages_with(*languages):
    return [page for page in PAGES if any(language in languages for language, _, _ in blocks(page))]


def call(words, folder, **variables):
    environment = os.environ | {"DYNSCAN_PYTHON": sys.executable} | variables
    return subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True, check=False)


def refusal(arguments, folder):
    """Empty if the program reads its input and gets as far as the compiler, which would take seconds."""
    result = call(
        [DYNSCAN, *arguments], folder, DYNSCAN_CXX=NO_COMPILER, DYNSCAN_CACHE="empty", CUDA_VISIBLE_DEVICES=""
    )
    return "" if result.returncode == 1 and NO_COMPILER in result.stderr else f"{result.returncode}: {result.stderr}"


@functools.cache
def options_of(command):
    result = call([DYNSCAN, command, "--help"], ROOT)
    assert result.returncode == 0 and f"dynscan {command}" in result.stdout
    return set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", result.stdout))


def furnish(folder):
    for name, target in [("configs", ROOT / "configs"), ("build", DYNSCAN.parent)]:
        (folder / name).symlink_to(target)
    return folder


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    """Follows a page once, as a reader would, and gives the folder in which that ends."""

    @functools.cache
    def follow(page):
        folder, path = furnish(tmp_path_factory.mktemp(page.stem)), os.environ["PATH"]
        for language, text, saved in blocks(page):
            if saved:
                (folder / saved).write_text(text, encoding="utf-8")
            elif language == "python":
                run_python(text, folder)
            elif language == "sh":
                # The scripts make the build that is under test.
                for line in (line for line in lines_of(text) if not line.startswith("scripts/")):
                    script = f'{line}\ncode=$?; printf "\\n%s\\n%s" "$PWD" "$PATH"; exit $code'
                    result = call(["bash", "-c", script], folder, PATH=path)
                    expected = re.search(r"# exits with (\d+)", line)
                    assert result.returncode == (int(expected[1]) if expected else 0), f"{line}\n{result.stderr}"
                    *_, place, path = result.stdout.split("\n")
                    folder = Path(place)
                    for name in re.findall(r"(?:-o|# writes|# draws) ([\w.]+)", line):
                        assert (folder / name).stat().st_size > 0
        return folder

    return follow


def run_python(text, folder):
    if "dynscan.run(" in text and not find_spec("dynscan._native"):
        pytest.skip("the Python module is not built")
    result = call([sys.executable, "-c", text], folder, MPLBACKEND="agg")
    assert result.returncode == 0, result.stderr
    for promised in re.findall(r"# prints (.*)", text):
        assert promised in result.stdout.splitlines()


@each(WALKS)
def test_a_reader_can_follow_the_page_to_a_picture(page, walk):
    assert {file.suffix for file in walk(page).iterdir()} >= {".yaml", ".h5", ".png"}


@each([page for page in pages_with("python") if page not in WALKS])
def test_python_reads_the_readmes_output(page, walk):
    for language, text, _ in blocks(page):
        if language == "python":
            run_python(text, walk(ROOT / "README.md"))


@each(pages_with("yaml", "c"))
def test_configs_and_system_files_are_accepted(page, tmp_path):
    furnish(tmp_path)
    for language, text, saved in blocks(page):
        if saved:
            (tmp_path / saved).write_text(text, encoding="utf-8")
        if language == "yaml":
            refusals = []
            for host in HOSTS:
                missing = [part for key, part in host.items() if not re.search(f"^{key}:", text, re.MULTILINE)]
                (tmp_path / "example.yaml").write_text(text + "".join(missing), encoding="utf-8")
                refusals.append(refusal(["check", "example.yaml"], tmp_path))
                if not refusals[-1]:
                    break
            assert not refusals[-1], "\n".join([text, *refusals])
        elif language == "c":
            # Only the compiler can tell whether this is C.
            (tmp_path / "example.c").write_text(text, encoding="utf-8")
            system = re.sub(r"equations: \{.*?\}", "source: example.c", "".join(HOSTS[0].values()))
            (tmp_path / "example.yaml").write_text(system, encoding="utf-8")
            result = call([DYNSCAN, "check", "example.yaml"], tmp_path)
            assert result.returncode == 0, result.stderr


@each([page for page in pages_with("sh") if page not in WALKS])
def test_commands_are_accepted(page, tmp_path):
    furnish(tmp_path)
    for language, text, saved in blocks(page):
        if saved:
            (tmp_path / saved).write_text(text, encoding="utf-8")
        for arguments in commands_of(text) if language == "sh" else []:
            if arguments[0] in ("run", "check"):
                assert not refusal(arguments, tmp_path), arguments
            elif arguments[0] == "convert":
                if not (tmp_path / arguments[1]).exists():
                    (tmp_path / arguments[1]).write_text(MODEL, encoding="utf-8")
                result = call([DYNSCAN, *arguments], tmp_path)
                assert result.returncode == 0, result.stderr
            else:
                assert {word for word in arguments if re.match(r"--?[a-z]", word)} <= options_of(arguments[0])


def prose_of(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """The file and the anchor of each relative link."""
    for link in re.findall(r"\]\(([^):]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page))):
        name, _, anchor = link.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def test_links_resolve():
    broken = [
        f"{page.name}: {target}#{anchor}"
        for page in PAGES
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert not broken


def test_the_readme_leads_to_every_page():
    assert {target for target, _ in links_of(PAGES[0])} >= set(PAGES[1:])
