"""Drive JupyterLab and Voilà in Chromium, for the browser tests and the benchmarks."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)
COMMAND = shutil.which("ibp-lecture", path=Path(sys.executable).parent)
CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
HEADLESS_SHELL = shutil.which("chromium-headless-shell")  # the same engine, for less time
_SETTINGS = {
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},  # keep every cell
    "@jupyterlab/docmanager-extension/plugin": {"autosave": False},
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}
_KERNEL_ERROR = re.compile(r'"msg_type": ?"error"|"name": ?"stderr"')

# Milliseconds from the next key press or click until another picture in `output` is decoded.
_WATCH = """(output, mayRepeat) => {
    const values = () => mayRepeat ? output.querySelector('.ibp-values')?.textContent : '';
    const source = () => output.querySelector('img')?.src.concat(values()), before = source();
    let start;
    for (const type of ['keydown', 'click'])
        addEventListener(type, event => start = event.timeStamp, {capture: true, once: true});
    window.nextPicture = new Promise((resolve, reject) => {
        const observer = new MutationObserver(() => {
            if (!source() || source() === before) return;
            observer.disconnect();
            const done = () => resolve(performance.now() - start);
            output.querySelector('img').decode().then(done, done);
        });
        observer.observe(output, {subtree: true, childList: true, attributeFilter: ['src']});
        setTimeout(() => reject(new Error('the picture did not change')), 30000);
    });
    window.nextPicture.catch(() => {});
}"""


@contextmanager
def serve(command, folder, home, token="..."):
    """Start a server with settings of its own under `home`. Yield the address that it prints."""
    for name, settings in _SETTINGS.items():
        path = home / f"settings/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    places = {
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
        "IPYTHONDIR": "ipython",
    }
    environment = os.environ | {name: str(home / place) for name, place in places.items()}
    environment["BROWSER"] = "echo opening %s"  # the log then says what a browser would be sent to
    environment["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"  # or a new kernel writes to stderr
    log = home / "server.log"
    with log.open("wb") as file:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=file, stderr=file)
    try:
        for _ in range(1800):
            text = log.read_text(encoding="utf-8", errors="replace")
            text = text.replace("token=...", f"token={token}")  # as bare Voilà prints a given one
            if address := re.search(r"http://(localhost|127\.0\.0\.1):\d+/\S*token=\w+\s", text):
                break
            assert server.poll() is None, text
            time.sleep(0.1)
        assert address, text
        yield address[0].strip()
    finally:
        server.terminate()
        server.wait(60)


def serve_lab(folder, home):
    options = [f"--notebook-dir={folder}", f"--port={free_port()}", "--expose-app-in-browser"]
    options += ["--JupyterNotebookApp.expose_app_in_browser=True"]
    return serve([COMMAND, *options, "--LabApp.extension_manager=readonly"], folder, home)


def present(folder, home, *options):
    return serve([COMMAND, "present", "--port", str(free_port()), *options], folder, home)


def free_port():
    """Tests run side by side, and two servers that start at once can pick the same port."""
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        return placeholder.getsockname()[1]


@contextmanager
def chromium(command=CHROMIUM):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=command, args=["--disable-gpu"])


class Tab:
    """A page on a server, with every error that it or its kernel reports."""

    def __init__(self, browser, address, path, **screen):
        self.page = browser.new_page(**{"viewport": {"width": 1280, "height": 720}} | screen)
        self.page.set_default_timeout(180_000)
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("websocket", lambda socket: socket.on("framereceived", self._listen))
        root, token = re.fullmatch(r"(http://[^/]+).*(token=\w+)", address).groups()
        self.page.goto(f"{root}/{path}{'&' if '?' in path else '?'}{token}")

    def _listen(self, frame):
        text = frame if isinstance(frame, str) else frame[:5000].decode(errors="replace")
        # JupyterLab asks each new kernel for its widgets, before ipywidgets is there to answer.
        if _KERNEL_ERROR.search(text) and "No such comm" not in text:
            self.errors.append(text)

    def problems(self):
        shown = ".ibp-error, .jupyter-widgets-error-widget, [data-mime-type$='stderr'], mjx-merror"
        return self.errors + self.page.locator(shown).filter(visible=True).all_inner_texts()

    def figures(self):
        # XPath is the browser's own, and far quicker than Playwright's CSS in a long notebook.
        return self.page.locator("xpath=//div[contains(@class, 'ibp-figure')]").all()

    def change(self, output, action, may_repeat=False):
        """Do `action`, wait for a new picture in `output`, and return the milliseconds taken.

        With `may_repeat`, the same picture will do if it is for new values.
        """
        output.evaluate(_WATCH, may_repeat)
        action()
        return self.page.evaluate("window.nextPicture")

    def step(self, output, slider, key, may_repeat=False):
        slider.focus()
        return self.change(output, lambda: self.page.keyboard.press(key), may_repeat)


class Notebook(Tab):
    """A notebook in JupyterLab, or in Notebook 7 if `app` is "notebooks"."""

    def __init__(self, browser, address, name, app="lab/tree", **screen):
        super().__init__(browser, address, f"{app}/{name}?reset", **screen)
        self.name = name
        self.wait_for_kernel()

    def wait_for_kernel(self):
        self.page.wait_for_function(f"() => {self._KERNEL}?.status === 'idle'")

    _PANEL = "window.jupyterapp?.shell.currentWidget"
    _KERNEL = f"{_PANEL}?.sessionContext?.session?.kernel"

    def switch_to(self, name):
        """Close this notebook unsaved and open another, which is quicker than a new page."""
        self.page.evaluate(
            f"""async () => {{
                const panel = {self._PANEL};
                await panel.sessionContext.shutdown();
                panel.dispose();
                // JupyterLab 4.4 now reports any question of its debugger's that was cut short.
                await new Promise(requestAnimationFrame);
                await new Promise(setTimeout);
            }}"""
        )
        self.errors.clear()
        self.name = name
        self.command("docmanager:open", path=name)
        self.wait_for_kernel()

    def run_all(self):
        self.command("notebook:run-all-cells")
        self.settle()

    def start_over(self, *cells):
        """Replace the cells and forget their names, which is much quicker than a new kernel."""
        self.page.evaluate(
            f"""async sources => {{
                const notebook = {self._PANEL}.model.sharedModel;
                notebook.deleteCellRange(0, notebook.cells.length);
                notebook.insertCells(0, sources.map(source => ({{cell_type: 'code', source}})));
                const code = 'get_ipython().reset()';
                await {self._KERNEL}.requestExecute({{code, silent: true}}).done;
            }}""",
            cells,
        )
        self.page.mouse.move(0, 0)
        self.errors.clear()

    def command(self, name, **arguments):
        execute = "async ([name, given]) => { await jupyterapp.commands.execute(name, given) }"
        self.page.evaluate(execute, [name, arguments])

    def restart_kernel(self):
        self.page.evaluate(f"async () => {{ await {self._PANEL}.sessionContext.restartKernel() }}")

    def interrupt(self):
        self.page.evaluate(f"() => {self._KERNEL}.interrupt()")

    def start(self, code):
        """Send `code` as a cell, without waiting for it."""
        self.page.evaluate(f"code => {{ {self._KERNEL}.requestExecute({{code}}) }}", code)

    def settle(self):
        """Wait until the kernel has nothing left to answer, and every picture is on show."""
        self.value_of("0")
        self.page.wait_for_function(
            """() => !document.body.textContent.includes('Loading widget')
            && !document.querySelector('.ibp-waiting, .ibp-draft')
            && document.querySelectorAll('.ibp-figure').length
                >= document.querySelectorAll('.ibp-resting').length
            && [...document.querySelectorAll('.ibp-figure')]
                .every(f => f.querySelector('img')?.naturalWidth)""",
            polling=100,
        )

    def value_of(self, expression):
        reply = self.page.evaluate(
            f"""async value => (await {self._KERNEL}.requestExecute(
                {{code: '', silent: true, user_expressions: {{value}}}}).done).content""",
            expression,
        )
        return json.loads(reply["user_expressions"]["value"]["data"]["text/plain"])

    def close(self):
        self.page.evaluate(f"() => {self._PANEL}.sessionContext.shutdown()")
        self.page.close()


def write_notebook(path, *cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    code = [nbformat.v4.new_code_cell(cell) for cell in cells]
    nbformat.write(nbformat.v4.new_notebook(cells=code, metadata={"kernelspec": kernel}), path)


def sliders(output):
    return output.get_by_role("slider").all()


def longer_way(slider):
    """The arrow key towards the slider's further end, and the number of steps to that end."""
    now, top = slider.evaluate(
        "s => [s.value ?? s.ariaValueNow, s.max ?? s.ariaValueMax].map(Number)"
    )
    return ("ArrowRight", top - now) if 2 * now <= top else ("ArrowLeft", now)


def picture(output):
    """The pixels on show, as text."""
    return output.locator("img").evaluate(
        """async image => {
            await image.decode();
            const canvas = document.createElement('canvas');
            [canvas.width, canvas.height] = [image.naturalWidth, image.naturalHeight];
            canvas.getContext('2d').drawImage(image, 0, 0);
            return canvas.toDataURL();
        }"""
    )
