"""A running `dynscan explore`, and the questions that its page would ask."""

import http.client
import json
import os
import subprocess
import sys
from urllib.parse import parse_qs, urlsplit

import numpy as np

DYNSCAN = os.environ["DYNSCAN"]
ENVIRONMENT = os.environ | {"DYNSCAN_PYTHON": sys.executable}
HENON = """
system:
  type: map
  state: {x: 0.1, y: 0.1}
  parameters: {a: 1.4, b: 0.3, c: 1}
  equations: {x: c + y - a*x^2, y: b*x}
scan:
  a: {from: 0, to: 2, points: 65}
  b: {from: -0.5, to: 0.5, points: 33}
orbit: {steps: 2000, transient: 1000}
analysis: {period: {max: 32}}
"""


def command(*words):
    return subprocess.run([DYNSCAN, *map(str, words)], env=ENVIRONMENT, capture_output=True, text=True, check=False)


def span(name, first, last, count):
    return {"name": name, "first": first, "last": last, "count": count}


def decoded(body):
    length = int.from_bytes(body[:8], "little")
    answer, offset = json.loads(body[8 : 8 + length]), 8 + length + -length % 8
    for index, array in enumerate(answer["arrays"]):
        values = np.frombuffer(body, array["type"], int(np.prod(array["shape"])), offset).reshape(array["shape"])
        answer["arrays"][index] = values
        offset += values.nbytes + -values.nbytes % 8
    return answer


class Explorer:
    def __init__(self, *words):
        self.process = subprocess.Popen(
            [DYNSCAN, "explore", *map(str, words), "--no-browser"], env=ENVIRONMENT, stdout=subprocess.PIPE, text=True
        )
        self.address = self.process.stdout.readline().strip()
        parts = urlsplit(self.address)
        self.port, self.token = parts.port, parse_qs(parts.query)["token"][0]

    def send(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=100)
        connection.request(method, path, body, headers)
        return connection

    def begin(self, question, **request):
        return self.send("POST", f"/api/{question}", json.dumps(request), Authorization=f"token {self.token}")

    def ask(self, question, **request):
        response = self.begin(question, **request).getresponse()
        body = response.read()
        is_binary = response.headers["Content-Type"] == "application/octet-stream"
        return (decoded(body) if is_binary else json.loads(body)) | {"status": response.status}

    def close(self):
        self.process.terminate()
        self.process.stdout.close()
        return self.process.wait(20)
