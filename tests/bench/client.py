"""A visitor with no browser. It speaks Streamlit's own protocol, so that many fit beside the server on two cores."""

import gzip
import http.client
import json
import re
import time
import urllib.request
from contextlib import ExitStack
from urllib.parse import urlencode

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect


class Client:
    def __init__(self, server, page="", **query):
        self.server, self.page, self.query = server, page, urlencode(query, doseq=True)
        self._open, address = ExitStack(), f"{server.replace('http', 'ws')}/_stcore/stream"
        self.socket = self._open.enter_context(connect(address, max_size=None, proxy=None))
        self.widgets, self.tabs, self._in_tabs, self.faults, self.sent = {}, {}, "", [], 0
        self._known, self._posted = {}, time.monotonic()
        self.line = http.client.HTTPConnection(server.removeprefix("http://"), timeout=60)
        self.run()

    def close(self):
        self._open.close()
        self.line.close()

    def _receive(self):
        data = self.socket.recv(timeout=120)
        self.sent += len(data)
        return ForwardMsg.FromString(data)

    def run(self, prepare=None):
        """Seconds until the script has finished. `sent` is then the bytes that the server sent for it."""
        request = BackMsg()
        request.rerun_script.query_string, request.rerun_script.page_name = self.query, self.page
        if prepare:
            prepare(request.rerun_script)
        self._live, self.sent, start = None, 0, time.perf_counter()
        self.socket.send(request.SerializeToString())
        while True:
            message = self._receive()
            if message.HasField("new_session"):
                self.session = message.new_session.initialize.session_id
            self._note(message.delta)
            if message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return time.perf_counter() - start

    def _note(self, delta):
        element, block = delta.new_element, delta.add_block
        if block.HasField("tab_container"):
            self._in_tabs = block.tab_container.id  # Only the page's own tabs tell the server which is open.
        elif block.HasField("tab") and self._in_tabs:
            self.tabs[block.tab.label] = self._in_tabs
        kind = element.WhichOneof("type")
        if kind == "exception" or (kind == "alert" and element.alert.format == element.alert.ERROR):
            self.faults.append(str(element))
        elif kind == "html" and (heading := re.search("<h1>(.*)</h1>", element.html.body)):
            self.heading = heading[1]
        elif kind and (widget := getattr(getattr(element, kind), "id", "")):
            self.widgets[widget.split("-", 2)[2]] = widget, delta.fragment_id, getattr(element, kind)

    def post(self, message):
        """To the fast path."""
        channel = next(view["channel"] for view in self._views().values())
        headers = {"x-tok-key": channel["key"], "accept-encoding": "gzip"}
        if self.line.sock and time.monotonic() - self._posted > 4:  # The server drops an idle connection after 5 s.
            self.line.close()
        self._posted = time.monotonic()
        self.line.request("POST", f"/{channel['path']}", json.dumps(message), headers)
        return json.loads(gzip.decompress(self.line.getresponse().read()))

    def _views(self):
        if self._live is None:
            components = (key for key, (*_, proto) in self.widgets.items() if getattr(proto, "json", ""))
            self._live = {key: data for key in components if "channel" in (data := self.data(key))}
        return self._live

    def draft(self, text, box):
        return {"text": text, "revision": self.data(box)["revision"], "caret": len(text), "stamp": time.time_ns()}

    def type(self, text, box="tokenize-editor"):
        """Seconds until the page shows that text, and what each live view was given. It goes as editor.js sends it."""
        whole = typed = self.draft(text, box)
        revision, (known, base) = whole["revision"], self._known.get(box, ("", None))
        if len(known) > 2000 and text.startswith(known):
            end = len(known.encode("utf-16-le")) // 2
            typed = whole | {"text": text[len(known) :], "base": base, "start": end, "end": end}
        self._known[box] = text, whole["stamp"]
        views = [key for key, view in self._views().items() if revision.partition("-")[0] in view["stamps"]]
        start = time.perf_counter()
        answer = self.post({"box": box, "typed": typed, "views": views}) if views else {"views": {}, "rerun": True}
        if answer["rerun"]:
            self.set(box, json_value=json.dumps({"draft": whole}))
        return time.perf_counter() - start, answer["views"]

    def set(self, key, **value):
        """Seconds for the rerun that a widget's new value causes."""
        widget, fragment, _ = self.widgets[key]

        def prepare(rerun):
            rerun.fragment_id = fragment
            rerun.widget_states.widgets.add(id=widget, **value)

        return self.run(prepare)

    def totals(self, views):
        """Those views, once nothing is pending for them."""
        while ended := [view["ended"] for view in views.values() if view["ended"] is not None]:
            time.sleep(0.2)
            views = self.post({"views": list(views), "ended": min(ended)})["views"] or views
        return views

    def run_on(self, tab):
        return self.run(tab and (lambda rerun: rerun.widget_states.widgets.add(id=self.tabs[tab], string_value=tab)))

    def data(self, key):
        return json.loads(self.widgets[key][2].json)

    def shown(self, key):
        return self.data(key).get("shown", self.data(key))

    def upload(self, name, content):
        """The server must have its protection against forged requests off."""
        request = BackMsg()
        request.file_urls_request.session_id = self.session
        request.file_urls_request.file_names.append(name)
        self.socket.send(request.SerializeToString())
        while not (message := self._receive()).HasField("file_urls_response"):
            pass
        urls = message.file_urls_response.file_urls[0]
        head = f'--edge\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'.encode()
        headers = {"Content-Type": "multipart/form-data; boundary=edge"}
        put = urllib.request.Request(
            self.server + urls.upload_url, head + content + b"\r\n--edge--\r\n", headers, method="PUT"
        )
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(put, timeout=60).close()

        def prepare(rerun):
            state = rerun.widget_states.widgets.add(id=self.widgets["upload-0"][0]).file_uploader_state_value
            state.uploaded_file_info.add(name=name, size=len(content), file_id=urls.file_id).file_urls.CopyFrom(urls)

        return self.run(prepare)
