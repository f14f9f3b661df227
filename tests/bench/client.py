"""A visitor with no browser. It speaks Streamlit's own protocol, so that many fit beside the server on two cores."""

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
        self.sent, start = 0, time.perf_counter()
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

    def edit(self, text, component="highlight"):
        """Seconds until the component's new content has arrived, and that content. It goes as editor.js sends it."""
        shown = self.shown(component)
        draft = {"text": text, "revision": shown["revision"], "caret": len(text), "stamp": time.time_ns()}
        start = time.perf_counter()
        self.line.request(
            "POST", f"/{shown['channel']['path']}", json.dumps(draft), {"x-tok-key": shown["channel"]["key"]}
        )
        answer = json.load(self.line.getresponse())
        return time.perf_counter() - start, answer

    def run_on(self, tab):
        return self.run(tab and (lambda rerun: rerun.widget_states.widgets.add(id=self.tabs[tab], string_value=tab)))

    def shown(self, key):
        return json.loads(self.widgets[key][2].json)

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
