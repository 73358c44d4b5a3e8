"""A scripted editor: editor.py 'SERVER COMMAND' 'STEP'...

  open FILE                 opens it
  new NAME LANGUAGE FILE    opens a buffer that is not on the disk, with the text of FILE
  close FILE                closes it
  write FILE TEXT           writes it on the disk, as another program would
  send TEXT                 sends that as a message
  replace FILE OLD NEW      changes its text, without saving
  show FILE                 prints its diagnostics
  show-next FILE            waits until diagnostics are published for it, and prints them
  hurry FILE OLD NEW        sends two changes with a hover between them, and prints the hover's fate
  apply FILE TITLE          applies the code action whose title has that text
  fix-all FILE              applies what an editor asks for on saving
  hover FILE TEXT           prints the hover at that text
  print FILE                prints its text
  message                   waits for a message to the user, and prints it
  error                     waits for the answer to what was no request, and prints its code

With NO_WATCHING in the environment, it does not offer to watch files.
"""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

Json = dict[str, Any]


def uri_of(name: str) -> str:
    return name if ":" in name else Path(name).absolute().as_uri()


def offset_of(text: str, position: Json) -> int:
    lines = text.split("\n")
    units = lines[position["line"]].encode("utf-16-le")[: 2 * position["character"]]
    above = sum(len(line) + 1 for line in lines[: position["line"]])
    return above + len(units.decode("utf-16-le"))


def places_of(diagnostics: list[Json]) -> str:
    return ", ".join(
        "{line}:{character} ".format(**each["range"]["start"]) + each["code"]
        for each in diagnostics
    )


class Editor:
    def __init__(self, command: str) -> None:
        pipe = subprocess.PIPE
        self.server = subprocess.Popen(shlex.split(command), stdin=pipe, stdout=pipe)
        self.texts: dict[str, str] = {}
        self.versions: dict[str, int] = {}
        self.is_cudalint = "lsp" in shlex.split(command)
        self.watched: list[str] = []
        self.diagnostics: dict[str, list[Json]] = {}
        actions = {"codeActionLiteralSupport": {}, "resolveSupport": {"properties": ["edit"]}}
        capabilities = {
            "textDocument": {
                "codeAction": actions,
                "publishDiagnostics": {"relatedInformation": True},
            },
            "workspace": {
                "didChangeWatchedFiles": {"dynamicRegistration": "NO_WATCHING" not in os.environ}
            },
        }
        self.request("initialize", rootUri=uri_of("."), capabilities=capabilities)
        self.notify("initialized")

    def send(self, **message: Any) -> None:
        self.do_send(json.dumps({"jsonrpc": "2.0", **message}))

    def do_send(self, text: str) -> None:
        assert self.server.stdin
        body = text.encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> Json:
        assert self.server.stdout
        length = int(self.server.stdout.readline().split(b":")[1])
        self.server.stdout.readline()
        message: Json = json.loads(self.server.stdout.read(length))
        if message.get("method") == "textDocument/publishDiagnostics":
            params = message["params"]
            if params.get("version") == self.versions.get(params["uri"]):
                self.diagnostics[params["uri"]] = params["diagnostics"]
        if message.get("method") == "client/registerCapability":
            for each in message["params"]["registrations"]:
                self.watched += [w["globPattern"] for w in each["registerOptions"]["watchers"]]
            self.send(id=message["id"], result=None)
        return message

    def notify(self, method: str, **params: Any) -> None:
        self.send(method=method, params=params)

    def request(self, method: str, **params: Any) -> Any:
        self.send(id="asked", method=method, params=params)
        while "method" in (reply := self.receive()) or reply["id"] != "asked":
            pass
        return reply["result"]

    def change(self, uri: str, text: str) -> None:
        self.texts[uri] = text
        self.versions[uri] += 1
        self.diagnostics.pop(uri, None)
        document = {"uri": uri, "version": self.versions[uri]}
        changes = [{"text": text}]
        self.notify("textDocument/didChange", textDocument=document, contentChanges=changes)

    def settle(self) -> None:
        """cudalint publishes all that has changed before it answers a hover."""
        start = {"line": 0, "character": 0}
        self.request("textDocument/hover", textDocument={"uri": uri_of(".")}, position=start)

    def findings(self, name: str) -> list[Json]:
        if self.is_cudalint:
            self.settle()
        while not self.is_cudalint and uri_of(name) not in self.diagnostics:
            self.receive()
        sources = ("cudalint", "clang-tidy")
        return [each for each in self.diagnostics[uri_of(name)] if each.get("source") in sources]

    def actions(self, name: str, **context: Any) -> list[Json]:
        first = self.findings(name)[0]
        found: list[Json] = self.request(
            "textDocument/codeAction",
            textDocument={"uri": uri_of(name)},
            range=first["range"],
            context={"diagnostics": [first], **context},
        )
        return found

    def perform(self, action: Json) -> None:
        if "edit" not in action:
            action = self.request("codeAction/resolve", **action)
        for uri, edits in action["edit"]["changes"].items():
            if uri not in self.texts:
                self.do_open(os.path.relpath(unquote(urlparse(uri).path)))
            text = old = self.texts[uri]
            edits.sort(key=lambda edit: offset_of(old, edit["range"]["start"]))
            for edit in reversed(edits):
                start, end = (offset_of(old, edit["range"][side]) for side in ("start", "end"))
                text = text[:start] + edit["newText"] + text[end:]
            self.change(uri, text)

    def do_open(self, name: str) -> None:
        self.do_new(name, "", name)

    def do_new(self, name: str, language: str, source: str) -> None:
        uri = uri_of(name)
        encoding = "utf-16" if Path(source).read_bytes().startswith(b"\xff\xfe") else "utf-8"
        self.texts[uri], self.versions[uri] = Path(source).read_text(encoding=encoding), 1
        self.diagnostics.pop(uri, None)
        document = {"uri": uri, "languageId": language, "version": 1, "text": self.texts[uri]}
        self.notify("textDocument/didOpen", textDocument=document)

    def do_close(self, name: str) -> None:
        del self.texts[uri_of(name)], self.versions[uri_of(name)]
        self.notify("textDocument/didClose", textDocument={"uri": uri_of(name)})

    def do_write(self, name: str, text: str) -> None:
        self.settle()
        change = {"uri": uri_of(name), "type": 2 if Path(name).exists() else 1}
        Path(name).write_text(text + "\n")
        if any(Path(name).absolute().match(pattern) for pattern in self.watched):
            self.notify("workspace/didChangeWatchedFiles", changes=[change])

    def do_replace(self, name: str, old: str, new: str) -> None:
        self.change(uri_of(name), self.texts[uri_of(name)].replace(old, new))

    def do_show(self, name: str) -> None:
        print(f"{name}: [{places_of(self.findings(name))}]")

    def do_show_next(self, name: str) -> None:
        self.diagnostics.pop(uri_of(name), None)
        while uri_of(name) not in self.diagnostics:
            self.receive()
        print(f"{name}: [{places_of(self.diagnostics[uri_of(name)])}]")

    def do_hurry(self, name: str, old: str, new: str) -> None:
        self.settle()
        self.server.send_signal(signal.SIGSTOP)
        self.change(uri_of(name), self.texts[uri_of(name)] + "// typing\n")
        start = {"line": 0, "character": 0}
        hover = {"textDocument": {"uri": uri_of(name)}, "position": start}
        self.send(id="hurried", method="textDocument/hover", params=hover)
        self.do_replace(name, old, new)
        self.server.send_signal(signal.SIGCONT)
        while (reply := self.receive()).get("id") != "hurried":
            print("before the answer:", reply["method"])
        print("answer:", reply.get("error", {}).get("code"))

    def do_apply(self, name: str, title: str) -> None:
        self.perform(next(each for each in self.actions(name) if title in each["title"]))

    def do_fix_all(self, name: str) -> None:
        (action,) = self.actions(name, only=["source.fixAll"])
        self.perform(action)

    def do_hover(self, name: str, word: str) -> None:
        before = self.texts[uri_of(name)].partition(word)[0].split("\n")
        position = {"line": len(before) - 1, "character": len(before[-1].encode("utf-16-le")) // 2}
        hover = self.request(
            "textDocument/hover", textDocument={"uri": uri_of(name)}, position=position
        )
        print(hover["contents"]["value"] if hover else "no hover")

    def do_print(self, name: str) -> None:
        print(self.texts[uri_of(name)], end="")

    def do_message(self) -> None:
        while (message := self.receive()).get("method") != "window/showMessage":
            pass
        print(message["params"]["message"])

    def do_error(self) -> None:
        while "error" not in (message := self.receive()):
            pass
        print(message["error"]["code"])

    def quit(self) -> int:
        self.request("shutdown")
        self.notify("exit")
        return self.server.wait()


if __name__ == "__main__":
    editor = Editor(sys.argv[1])
    for verb, *operands in map(shlex.split, sys.argv[2:]):
        getattr(editor, "do_" + verb.replace("-", "_"))(*operands)
    sys.exit(editor.quit())
