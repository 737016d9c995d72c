"""Voilà's server, with a token, serving our slides. `ibp-lecture present` runs this module."""

import sys
import webbrowser
from html import escape
from pathlib import Path
from threading import Thread
from urllib.parse import urlencode

import voila.app
from tornado.ioloop import IOLoop
from voila.static_file_handler import AllowListFileHandler

from ibp_lecture.kit.present.deck import LECTURES
from ibp_lecture.kit.present.handlers import Files, routes
from ibp_lecture.kit.present.kernels import Kernels

_OWN_PAGE = {"template", "theme", "strip_sources", "show_margins", "classic_tree"}  # its options


class Voila(voila.app.Voila):  # options such as --port find their application by its class's name
    @property
    def display_url(self) -> str:
        """Voilà would print a configured token as three dots."""
        address, token = super().display_url.partition("?")[0], self.identity_provider.token
        return f"{address}?{urlencode({'token': token})}" if token else address

    def init_handlers(self) -> list[tuple[object, ...]]:
        theirs = [
            (pattern, Files if handler is AllowListFileHandler else handler, *rest)
            for pattern, handler, *rest in super().init_handlers()
        ]
        self.kernels = Kernels(self.kernel_manager)
        if asked := _OWN_PAGE & set(self.cli_config.VoilaConfiguration):
            self.log.info("Showing Voilà's own page, not slides, for --%s.", min(asked))
            return theirs
        folder = Path(self.root_dir).resolve()
        only = Path(self.notebook_path).name if self.notebook_path else None
        IOLoop.current().add_callback(self.kernels.warm_up, folder)
        ours = [
            (self.server_url.rstrip("/") + pattern, *rest)
            for pattern, *rest in routes(folder, only, self.kernels)
        ]
        return ours + theirs

    def launch_browser(self) -> None:
        """Voilà would leave the token out of the address, and the class would see a login page."""
        page = Path(self.connection_dir, "open.html")  # private, which a command line is not
        address = escape(self.display_url)
        page.write_text(f'<meta http-equiv="refresh" content="0;url={address}">', "utf-8")
        try:
            browser = webbrowser.get(self.browser) if self.browser else webbrowser
        except webbrowser.Error:
            return self.log.warning("Cannot start %s: open the address above.", self.browser)
        Thread(target=browser.open, args=[page.as_uri()]).start()

    def stop(self) -> None:
        self.ioloop.run_sync(self._close_kernels)  # or a running cell would end in a traceback
        super().stop()

    async def _close_kernels(self) -> None:
        for lecture in LECTURES.values():
            await lecture.close()
        await self.kernels.close()


if __name__ == "__main__":
    server = Voila.instance(auto_token=True)  # unlike Jupyter, Voilà has none by default
    try:
        server.initialize()
    except ValueError as error:
        sys.exit(f"ibp-lecture: {error}")
    server.start()
