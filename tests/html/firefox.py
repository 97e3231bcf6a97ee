"""Drives Firefox with Selenium. Debian has no geckodriver, but Firefox's own Marionette takes
WebDriver's commands under other names."""

import contextlib
import json
import socket
import subprocess
import time

from selenium import webdriver

COMMANDS = {
    "newSession": "NewSession",
    "get": "Navigate",
    "getCurrentUrl": "GetCurrentURL",
    "goBack": "Back",
    "w3cExecuteScript": "ExecuteScript",
    "w3cExecuteScriptAsync": "ExecuteAsyncScript",
    "findChildElement": "FindElement",
    "sendKeysToElement": "ElementSendKeys",
    "clickElement": "ElementClick",
    "clearElement": "ElementClear",
    "w3cGetActiveElement": "GetActiveElement",
    "actions": "PerformActions",
    "getElementValueOfCssProperty": "GetElementCSSValue",
    "screenshot": "TakeScreenshot",
}
PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "app.normandy.enabled": False,
    "app.shield.optoutstudies.enabled": False,
    "nimbus.rollouts.enabled": False,
}


class Marionette:
    def __init__(self, port):
        self.stream = socket.create_connection(("127.0.0.1", port)).makefile("rwb")
        self.receive()

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def execute(self, command, parameters):
        if command == "findChildElement":
            parameters["element"] = parameters.pop("id")
        name = COMMANDS.get(command, command[0].upper() + command[1:])
        sent = json.dumps([0, 0, f"WebDriver:{name}", {} if name == "NewSession" else parameters])
        self.stream.write(f"{len(sent)}:{sent}".encode())
        self.stream.flush()
        _, _, error, result = self.receive()
        assert error is None, error
        return result if isinstance(result, dict) and "value" in result else {"value": result}


@contextlib.contextmanager
def start_firefox(profile):
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = ["firefox-esr", "--headless", "--marionette", "--offline", "--profile", profile]
    process = subprocess.Popen(["env", f"HOME={profile}", *command])
    try:
        port = profile / "MarionetteActivePort"
        while not (port.exists() and port.read_text()):
            assert process.poll() is None
            time.sleep(0.1)
        connection = Marionette(int(port.read_text()))
        yield webdriver.Remote(connection, options=webdriver.FirefoxOptions())
    finally:
        process.terminate()
        process.wait()
