import functools

import pytest
from scans import logistic

import dynscan


@functools.cache
def gpu_refusal():
    try:
        dynscan.run(logistic(), backend="cuda")
    except dynscan.ConfigError as error:
        return str(error)
    return ""


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    if request.param == "cuda" and gpu_refusal():
        pytest.skip(gpu_refusal())
    return request.param


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path
